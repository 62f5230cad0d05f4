// Package section reads the parts of an experiment file, with errors that name their line
// and their keys. Each kind of workload and testbed uses it for its own part.
package section

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"harness/internal/quantity"
	"harness/internal/suggest"
)

// A document is being read. It keeps its first error, so that readers need not check each step.
type document struct {
	anchors  map[string]ast.Node
	err      error
	warnings []string
	assumed  []assumption
	// concealed is by path.
	concealed map[string]string
}

// A Node is one value of the file, with the keys that lead to it.
type Node struct {
	doc  *document
	ast  ast.Node
	path string
	line int
}

// Parse returns the top of a file that holds one document.
func Parse(text []byte) (Node, error) {
	tokens := lexer.Tokenize(string(text))
	if err := checkNesting(tokens); err != nil {
		return Node{}, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		cause := syntax.GetMessage()
		if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
			cause += fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", 1+bytes.Count(before, []byte("\n")))
		}
		return Node{}, fmt.Errorf("line %d: not valid YAML: %s", syntax.GetToken().Position.Line, cause)
	} else if err != nil {
		return Node{}, err
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(docs) != 1 {
		return Node{}, fmt.Errorf("the file holds %d experiments instead of one; `harnessctl init` prints an example", len(docs))
	}
	doc := &document{anchors: map[string]ast.Node{}, concealed: map[string]string{}}
	for _, found := range ast.Filter(ast.AnchorType, docs[0].Body) {
		anchor := found.(*ast.AnchorNode)
		doc.anchors[anchor.Name.GetToken().Value] = anchor.Value
	}
	return Node{doc: doc}.child(docs[0].Body, "", docs[0].Body), nil
}

// child wraps a value, which errors locate by the line of where.
func (n Node) child(value ast.Node, path string, where ast.Node) Node {
	c := Node{doc: n.doc, ast: value, path: path, line: where.GetToken().Position.Line}
	switch v := value.(type) {
	case *ast.AnchorNode:
		c.ast = v.Value
	case *ast.AliasNode:
		c.ast = n.doc.anchors[v.Value.GetToken().Value]
		if c.ast == nil {
			c.Fail("*" + v.Value.GetToken().Value + " names no anchor")
		}
	}
	return c
}

// Err is the first error anywhere in the file.
func (n Node) Err() error { return n.doc.err }

// Warn notes something about this value that is no error.
func (n Node) Warn(message string) { n.doc.warnings = append(n.doc.warnings, n.path+" "+message) }

// Warnings is those of the whole file.
func (n Node) Warnings() []string { return n.doc.warnings }

// Fail is Check with a message.
func (n Node) Fail(message string) { n.Check(errors.New(message)) }

// Check records an error at this node.
func (n Node) Check(err error) {
	if err == nil || n.doc.err != nil {
		return
	}
	if n.path != "" {
		err = fmt.Errorf("%s: %w", n.path, err)
	}
	n.doc.err = fmt.Errorf("line %d: %w", n.line, err)
}

// Present is false for a key that is left out or has no value.
func (n Node) Present() bool { return n.ast != nil && n.ast.Type() != ast.NullType }

func (n Node) IsMapping() bool {
	_, ok := n.ast.(ast.MapNode)
	return ok
}

func (n Node) IsList() bool {
	_, ok := n.ast.(*ast.SequenceNode)
	return ok
}

// Entries visits a mapping in the file's order.
func (n Node) Entries(visit func(key string, value Node)) {
	mapping, ok := n.ast.(ast.MapNode)
	if !ok {
		if n.Present() {
			n.Fail("expected keys with values, such as {key: value}")
		}
		return
	}
	for entry := mapping.MapRange(); entry.Next() && n.doc.err == nil; {
		key := entry.Key().GetToken().Value
		visit(key, n.child(entry.Value(), strings.TrimPrefix(n.path+"."+key, "."), entry.Key()))
	}
}

// Fields maps the keys that a mapping may have to their readers.
type Fields map[string]func(Node)

func (n Node) Read(known Fields) {
	n.Entries(func(key string, value Node) {
		if read, ok := known[key]; ok {
			read(value)
			return
		}
		value.path = n.path
		value.Fail(fmt.Sprintf("unknown key %q; %s", key, suggest.Nearest(key, slices.Sorted(maps.Keys(known)))))
	})
}

// Get returns one key's value, which is absent if the key is.
func (n Node) Get(wanted string) Node {
	found := Node{doc: n.doc, path: strings.TrimPrefix(n.path+"."+wanted, "."), line: n.line}
	n.Entries(func(key string, value Node) {
		if key == wanted {
			found = value
		}
	})
	return found
}

// Items takes a lone value as a list of one.
func (n Node) Items() []Node {
	sequence, ok := n.ast.(*ast.SequenceNode)
	if !ok {
		if n.Present() {
			return []Node{n}
		}
		return nil
	}
	items := make([]Node, len(sequence.Values))
	for i, value := range sequence.Values {
		items[i] = n.child(value, n.path, value)
	}
	return items
}

// Text is a scalar as it was typed, whatever type YAML would give it.
func (n Node) Text() string {
	switch v := n.ast.(type) {
	case *ast.LiteralNode:
		return v.Value.Value
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return v.GetToken().Value
	}
	if n.Present() {
		n.Fail("expected a single value; put text with brackets, braces or colons in quotes")
	} else {
		n.Fail("has no value")
	}
	return ""
}

func (n Node) Texts() (all []string) {
	for _, item := range n.Items() {
		all = append(all, item.Text())
	}
	return all
}

// Parsed reads a scalar with a parser of text.
func Parsed[T any](n Node, parse func(string) (T, error)) T {
	value, err := parse(n.Text())
	n.Check(err)
	return value
}

// OneOf reads a choice.
func OneOf[T ~string](n Node, choices ...T) T {
	chosen := T(n.Text())
	if !slices.Contains(choices, chosen) {
		n.Fail(fmt.Sprintf("%q is not known; %s", chosen, suggest.Nearest(chosen, choices)))
	}
	return chosen
}

func (n Node) Integer(low, high int) int {
	value, err := strconv.Atoi(n.Text())
	if err != nil || value < low || value > high {
		n.Fail(fmt.Sprintf("%q is not a whole number from %d to %d", n.Text(), low, high))
	}
	return value
}

// Number takes no unit.
func (n Node) Number() float64 {
	value, err := strconv.ParseFloat(n.Text(), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		n.Fail(fmt.Sprintf("%q is not a plain number", n.Text()))
	}
	return value
}

func (n Node) Flag() bool {
	on, ok := quantity.ParseBool(n.Text())
	if !ok {
		n.Fail(fmt.Sprintf("%q is neither true nor false", n.Text()))
	}
	return on
}

func (n Node) Duration(least time.Duration) time.Duration {
	d, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(n.Text()))
	if err != nil {
		n.Fail(fmt.Sprintf("%q is not a duration; write it with a unit, such as 15s, 3m or 2h", n.Text()))
	} else if d < least {
		n.Fail(fmt.Sprintf("%v is below the minimum of %v", d, least))
	}
	return d
}

// SpellDuration writes 10m, and not 10m0s.
func SpellDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func (n Node) Percentage() quantity.Fraction {
	f := Parsed(n, quantity.ParseFraction)
	if f <= 0 || f >= 1 {
		n.Fail(fmt.Sprintf("%v is not between 0%% and 100%%", f))
	}
	return f
}
