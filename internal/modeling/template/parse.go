package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"harness/internal/dataset"
)

var (
	headingLine = regexp.MustCompile(`(?i)^\s*(\d+[:.]?\s+)?(TEMPLATE|CLUE)\b`)
	lineNumber  = regexp.MustCompile(`^\s*\d+[:.]?(\s|$)`)
	goodName    = regexp.MustCompile(`^([\pL\pN][\pL\pN_.-]{0,99}|<\pL+>)$`)
)

// File is a text that has been parsed, before its names are checked against a space.
type File struct{ definitions []*definition }

// Parse checks all that can be checked without a space. An error starts with its line and column.
func Parse(text string) (File, error) {
	if len(text) > int(MaxSize) {
		return File{}, errTooLarge
	}
	text = withoutLineNumbers(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err := checkLimits(text); err != nil {
		return File{}, err
	}
	parsed, err := grammar.ParseString("", text)
	if err != nil {
		return File{}, explain(err)
	}
	seen := map[string]bool{}
	for i, d := range parsed.Definitions {
		name := d.name()
		switch key := strings.ToLower(name.Text); {
		case i == MaxDefinitions:
			return File{}, errorAt(d.Pos, "this is past the limit of %d templates and clues; keep only those that this space needs", MaxDefinitions)
		case !goodName.MatchString(name.Text):
			return File{}, errorAt(name.Pos, "%.60q cannot be a name; use up to 100 letters, digits, dots, dashes and underscores", name.Text)
		case seen[key]:
			return File{}, errorAt(name.Pos, "the name %s is used twice; give each template and clue its own", name.Text)
		default:
			seen[key] = true
		}
		if err := d.checkKind(); err != nil {
			return File{}, err
		}
	}
	return File{parsed.Definitions}, nil
}

// Names lists the templates and the clues.
func (f File) Names() (templates, clues []string) {
	for _, d := range f.definitions {
		if d.Clue != nil {
			clues = append(clues, d.name().Text)
		} else {
			templates = append(templates, d.name().Text)
		}
	}
	return templates, clues
}

func (d *definition) name() word {
	if d.Clue != nil {
		return d.Clue.Name
	}
	return d.Name
}

// checkKind refuses an unknown action, and an unknown relation that has no formula.
func (d *definition) checkKind() error {
	if d.Clue != nil {
		_, err := d.Clue.Action.among("action", []string{string(Prune), string(CacheEquivalence)})
		return err
	}
	if isPlaceholder(d.Relation.Name.Text) || slices.ContainsFunc(d.Relation.Block.conjuncts(), isEquation) {
		return nil
	}
	if _, err := d.Relation.Name.among("relation", relations()); err != nil {
		return fmt.Errorf("%w (a relation of your own needs a formula, such as y = a + b / x)", err)
	}
	return nil
}

func (w word) among(what string, choices []string) (string, error) {
	if i := dataset.Index(choices, w.Text); i >= 0 {
		return choices[i], nil
	}
	return "", errorAt(w.Pos, "there is no %s %.60q; %s", what, w.Text, Nearest(w.Text, choices))
}

func isPlaceholder(text string) bool { return strings.HasPrefix(text, "<") }

// withoutLineNumbers blanks the numbers of a printed listing, which is one whose heading has a number.
func withoutLineNumbers(text string) string {
	var plain strings.Builder
	numbered := false
	for line := range strings.SplitSeq(text, "\n") {
		if heading := headingLine.FindStringSubmatch(line); heading != nil {
			numbered = heading[1] != ""
		}
		if number := lineNumber.FindString(line); numbered {
			line = strings.Repeat(" ", len(number)) + line[len(number):]
		}
		plain.WriteString(line + "\n")
	}
	return strings.TrimSuffix(plain.String(), "\n")
}

// checkLimits runs before the parser, whose recursion it bounds.
func checkLimits(text string) error {
	all, err := grammar.Lex("", strings.NewReader(text))
	if err != nil {
		return explain(err)
	}
	depth, count := 0, 0
	for _, token := range all {
		count++
		switch token.Value {
		case "(":
			depth++
		case ")":
			depth--
		case "{", "}":
			count = 0
		case "'", `"`, "‘", "’", "“", "”":
			return errorAt(token.Pos, "this quote is not closed on its line; add the other")
		}
		if depth > MaxDepth {
			return errorAt(token.Pos, "parentheses nest deeper than the limit of %d; flatten the expression", MaxDepth)
		}
		if count > MaxTokens {
			return errorAt(token.Pos, "this block is past the limit of %d names, numbers and signs; shorten it", MaxTokens)
		}
	}
	return nil
}

// explain adds the language's shape to an error of the parser.
func explain(err error) error {
	const shape = "write TEMPLATE name RELATION name(x, y) {...} CONTEXT (a) {...}, or CLUE name ACTION name CONDITION (a) {...}"
	unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		if located, ok := errors.AsType[participle.Error](err); ok {
			return errorAt(located.Position(), "%s; %s", located.Message(), shape)
		}
		return err
	}
	found := fmt.Sprintf("%.60q is not expected here", unexpected.Unexpected.Value)
	if unexpected.Unexpected.EOF() {
		found = "the text ends too soon"
	}
	// The parser lists all that may follow. Only the first of it helps.
	_, expected, _ := strings.Cut(strings.TrimPrefix(unexpected.Message(), fmt.Sprintf("unexpected token %q", unexpected.Unexpected)), "(expected ")
	first, _, _ := strings.Cut(strings.TrimSuffix(expected, ")"), " ")
	advice := map[string]string{
		"Word": "a name is missing", "Clue": "a name is missing", "Relation": "a name is missing", "<word>": "write .name or .value",
		"Operand": "a value is missing", "Value": "a value is missing", "Expression": "a value is missing", "Block": `"{" is missing`,
	}[first]
	if strings.HasPrefix(first, `"`) {
		advice = first + " is missing"
	}
	return errorAt(unexpected.Position(), "%s; %s", found, cmp.Or(advice, shape))
}

func errorAt(pos lexer.Position, format string, args ...any) error {
	return fmt.Errorf("line %d, column %d: %s", pos.Line, pos.Column, fmt.Sprintf(format, args...))
}
