package script

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"harness/internal/formula"
	"harness/internal/sqltext"
)

type action int

const (
	runStatement action = iota
	setVariable
	sleep
	// skipUnless goes on from its target if its formula does not hold, and skip always does.
	skipUnless
	skip
)

// A step is one thing that a script does.
type step struct {
	action  action
	line    int
	formula formula.Formula
	// slot is the variable that is set, and target the index of a step.
	slot, target int
	// unit is a sleep's, in seconds.
	unit      float64
	statement *statement
}

// bracket is what a statement does to its connection's transaction.
type bracket int

const (
	inside bracket = iota
	opens
	closes
)

type statement struct {
	// number is unique in its mix.
	number int
	text   string
	// arguments has the slot of each parameter.
	arguments []int
	bracket   bracket
	// keeps says that \gset follows, with this prefix.
	keeps  bool
	prefix string
	// deferred says that it may use what an earlier statement creates, and so cannot be prepared beforehand.
	deferred bool
}

// A parser reads one script of a mix.
type parser struct {
	*Mix
	steps []step
	// branches has each \if that is open.
	branches []branch
	// unterminated is the last piece, if it was a statement that only \gset may follow.
	unterminated *statement
	creates      bool
	// reads and quoted are the variables that the script names, outside and inside quotes.
	reads, quoted []mention
}

type mention struct {
	name string
	line int
}

type branch struct {
	line int
	// condition is the step that skips the current arm, or -1 after \else. exits skip from the end of each earlier arm.
	condition int
	exits     []int
}

func (p *parser) parse(text string) error {
	scanner := sqltext.NewScanner(strings.NewReader(text), p.syntax)
	scanner.FindsVariables = true
	for {
		piece, err := scanner.Next()
		switch {
		case errors.Is(err, io.EOF) && len(p.branches) > 0:
			return sqltext.Errorf(p.branches[len(p.branches)-1].line, `\if has no \endif`)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case piece.IsCommand:
			err = p.command(piece)
		default:
			err = p.statement(piece)
		}
		if err != nil {
			return &sqltext.Error{Line: piece.Line, Err: err}
		}
	}
}

func (p *parser) read(name string, line int) int {
	p.reads = append(p.reads, mention{name, line})
	return p.slot(name)
}

func (p *parser) statement(piece sqltext.Piece) error {
	s := &statement{number: p.statements, deferred: p.creates}
	switch {
	case piece.Begins("COPY") && regexp.MustCompile(`(?i)\bSTD(IN|OUT)\b`).MatchString(piece.Text):
		return errors.New("COPY with the client is not supported in a script; put it in a setup file")
	case piece.Begins("SET") && slices.Contains(piece.Words, "AUTOCOMMIT"):
		return errors.New("SET autocommit is not supported; use BEGIN and COMMIT")
	case slices.Contains(piece.Words, "CHAIN") && !slices.Contains(piece.Words, "NO") && (piece.Begins("COMMIT") || piece.Begins("ROLLBACK")):
		s.bracket = opens
	case piece.Begins("BEGIN") && !piece.Begins("BEGIN NOT ATOMIC"), piece.Begins("START TRANSACTION"):
		s.bracket = opens
	case piece.Begins("COMMIT"), piece.Begins("END"), piece.Begins("ABORT"), piece.Begins("ROLLBACK") && !slices.Contains(piece.Words, "TO"):
		s.bracket = closes
	case piece.Begins("CREATE"):
		p.creates = true
	}
	var text strings.Builder
	copied := 0
	for i, v := range piece.Variables {
		s.arguments = append(s.arguments, p.read(v.Name, piece.Line+strings.Count(piece.Text[:v.Start], "\n")))
		text.WriteString(piece.Text[copied:v.Start] + p.syntax.Placeholder(i+1))
		copied = v.End
	}
	for _, v := range piece.Quoted {
		p.quoted = append(p.quoted, mention{v.Name, piece.Line})
	}
	s.text = text.String() + piece.Text[copied:]
	p.statements++
	p.steps = append(p.steps, step{action: runStatement, line: piece.Line, statement: s})
	if p.unterminated = nil; piece.Unterminated {
		p.unterminated = s
	}
	return nil
}

var (
	commandPattern = regexp.MustCompile(`(?s)^\\([A-Za-z]+|.?)(.*)$`)
	setPattern     = regexp.MustCompile(`(?s)^\s+(` + namePattern + `)\s(.*)$`)
	sleepPattern   = regexp.MustCompile(`(?i)^\s+(\d+|:` + namePattern + `)\s*(us|ms|s)?\s*(?:--.*)?$`)
	prefixPattern  = regexp.MustCompile(`^\s*(` + namePattern + `)?\s*(?:--.*)?$`)
)

func (p *parser) command(piece sqltext.Piece) error {
	parts := commandPattern.FindStringSubmatch(piece.Text)
	name, rest, before := strings.ToLower(parts[1]), parts[2], p.unterminated
	p.unterminated = nil
	switch name {
	case "set":
		fields := setPattern.FindStringSubmatch(rest)
		if fields == nil {
			return errors.New(`\set needs a name and an expression, as in \set id random(1, 1000)`)
		}
		p.assigned[fields[1]] = true
		return p.evaluating(step{action: setVariable, line: piece.Line, slot: p.slot(fields[1])}, fields[2])
	case "sleep":
		fields := sleepPattern.FindStringSubmatch(rest)
		if fields == nil {
			return errors.New(`\sleep needs a whole number or a variable, and then us, ms or s, as in \sleep 10 ms`)
		}
		unit := map[string]float64{"us": 1e-6, "ms": 1e-3, "s": 1, "": 1}[strings.ToLower(fields[2])]
		return p.evaluating(step{action: sleep, line: piece.Line, unit: unit}, fields[1])
	case "gset":
		fields := prefixPattern.FindStringSubmatch(rest)
		if before == nil || fields == nil {
			return errors.New(`\gset takes the place of a query's semicolon, and has at most a prefix after it`)
		}
		before.keeps, before.prefix = true, fields[1]
		p.keeping = append(p.keeping, before)
		return nil
	case "if", "elif", "else", "endif":
		return p.conditional(name, rest, piece.Line)
	case "aset", "shell", "setshell", "startpipeline", "syncpipeline", "endpipeline", ";":
		return fmt.Errorf(`\%s is not supported; a script may use \set, \gset, \sleep and \if`, name)
	}
	return fmt.Errorf(`there is no command \%.40s; a script may use \set, \gset, \sleep and \if`, name)
}

// evaluating adds a step with an expression.
func (p *parser) evaluating(s step, expression string) (err error) {
	scope := formula.Scope{Slot: func(name string) int { return p.read(name, s.line) }, Functions: p.functions}
	s.formula, err = scope.Compile(expression)
	p.steps = append(p.steps, s)
	return err
}

func (p *parser) conditional(name, rest string, line int) error {
	if name == "if" {
		p.branches = append(p.branches, branch{line: line, condition: len(p.steps)})
		return p.evaluating(step{action: skipUnless, line: line}, rest)
	}
	if len(p.branches) == 0 {
		return fmt.Errorf(`\%s has no \if before it`, name)
	}
	b := &p.branches[len(p.branches)-1]
	if text, _, _ := strings.Cut(rest, "--"); name != "elif" && strings.TrimSpace(text) != "" {
		return fmt.Errorf(`\%s takes nothing after it`, name)
	}
	if name == "endif" {
		for _, exit := range append(b.exits, b.condition) {
			if exit >= 0 {
				p.steps[exit].target = len(p.steps)
			}
		}
		p.branches = p.branches[:len(p.branches)-1]
		return nil
	}
	if b.condition < 0 {
		return fmt.Errorf(`\%s cannot follow \else`, name)
	}
	b.exits, p.steps = append(b.exits, len(p.steps)), append(p.steps, step{action: skip, line: line})
	p.steps[b.condition].target = len(p.steps)
	if name == "else" {
		b.condition = -1
		return nil
	}
	b.condition = len(p.steps)
	return p.evaluating(step{action: skipUnless, line: line}, rest)
}
