package experiment

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"harness/internal/quantity"
)

// A document is being read. It keeps its first error, so that readers need not check each step.
type document struct {
	anchors map[string]ast.Node
	err     error
}

// A node is one value of the file, with the keys that lead to it.
type node struct {
	doc  *document
	ast  ast.Node
	path string
	line int
}

func parseYAML(text []byte) (node, error) {
	file, err := parser.ParseBytes(text, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		cause := syntax.GetMessage()
		if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
			cause += fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", 1+bytes.Count(before, []byte("\n")))
		}
		return node{}, fmt.Errorf("line %d: not valid YAML: %s", syntax.GetToken().Position.Line, cause)
	} else if err != nil {
		return node{}, err
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(docs) != 1 {
		return node{}, fmt.Errorf("the file holds %d experiments instead of one; `harnessctl init` prints an example", len(docs))
	}
	doc := &document{anchors: map[string]ast.Node{}}
	for _, found := range ast.Filter(ast.AnchorType, docs[0].Body) {
		anchor := found.(*ast.AnchorNode)
		doc.anchors[anchor.Name.GetToken().Value] = anchor.Value
	}
	return node{doc: doc}.child(docs[0].Body, "", docs[0].Body), nil
}

// child wraps a value, which errors locate by the line of where.
func (n node) child(value ast.Node, path string, where ast.Node) node {
	c := node{doc: n.doc, ast: value, path: path, line: where.GetToken().Position.Line}
	switch v := value.(type) {
	case *ast.AnchorNode:
		c.ast = v.Value
	case *ast.AliasNode:
		if c.ast = n.doc.anchors[v.Value.GetToken().Value]; c.ast == nil {
			c.fail("*" + v.Value.GetToken().Value + " names no anchor")
		}
	}
	return c
}

func (n node) fail(message string) { n.check(errors.New(message)) }

// check records an error at this node.
func (n node) check(err error) {
	if err == nil || n.doc.err != nil {
		return
	}
	if n.path != "" {
		err = fmt.Errorf("%s: %w", n.path, err)
	}
	n.doc.err = fmt.Errorf("line %d: %w", n.line, err)
}

func (n node) present() bool { return n.ast != nil && n.ast.Type() != ast.NullType }

func (n node) isMapping() bool {
	_, ok := n.ast.(ast.MapNode)
	return ok
}

func (n node) isList() bool {
	_, ok := n.ast.(*ast.SequenceNode)
	return ok
}

// entries visits a mapping in the file's order.
func (n node) entries(visit func(key string, value node)) {
	mapping, ok := n.ast.(ast.MapNode)
	if !ok {
		if n.present() {
			n.fail("expected keys with values, such as {key: value}")
		}
		return
	}
	for entry := mapping.MapRange(); entry.Next() && n.doc.err == nil; {
		key := entry.Key().GetToken().Value
		visit(key, n.child(entry.Value(), strings.TrimPrefix(n.path+"."+key, "."), entry.Key()))
	}
}

// fields maps the keys that a mapping may have to their readers.
type fields map[string]func(node)

func (n node) read(known fields) {
	n.entries(func(key string, value node) {
		if read, ok := known[key]; ok {
			read(value)
			return
		}
		value.path = n.path
		value.fail(fmt.Sprintf("unknown key %q; %s", key, suggest(key, slices.Sorted(maps.Keys(known)))))
	})
}

// get returns one key's value, which is absent if the key is.
func (n node) get(wanted string) node {
	found := node{doc: n.doc, path: strings.TrimPrefix(n.path+"."+wanted, "."), line: n.line}
	n.entries(func(key string, value node) {
		if key == wanted {
			found = value
		}
	})
	return found
}

// items takes a lone value as a list of one.
func (n node) items() []node {
	sequence, ok := n.ast.(*ast.SequenceNode)
	if !ok {
		if n.present() {
			return []node{n}
		}
		return nil
	}
	items := make([]node, len(sequence.Values))
	for i, value := range sequence.Values {
		items[i] = n.child(value, n.path, value)
	}
	return items
}

// text is a scalar as it was typed, whatever type YAML would give it.
func (n node) text() string {
	switch v := n.ast.(type) {
	case *ast.LiteralNode:
		return v.Value.Value
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return v.GetToken().Value
	}
	if n.present() {
		n.fail("expected a single value; put text with brackets, braces or colons in quotes")
	} else {
		n.fail("has no value")
	}
	return ""
}

func (n node) texts() (all []string) {
	for _, item := range n.items() {
		all = append(all, item.text())
	}
	return all
}

// parsed reads a scalar with a parser of text.
func parsed[T any](n node, parse func(string) (T, error)) T {
	value, err := parse(n.text())
	n.check(err)
	return value
}

func oneOf[T ~string](n node, choices ...T) T {
	chosen := T(n.text())
	if !slices.Contains(choices, chosen) {
		n.fail(fmt.Sprintf("%q is not known; %s", chosen, suggest(chosen, choices)))
	}
	return chosen
}

func (n node) integer(low, high int) int {
	value, err := strconv.Atoi(n.text())
	if err != nil || value < low || value > high {
		n.fail(fmt.Sprintf("%q is not a whole number from %d to %d", n.text(), low, high))
	}
	return value
}

func parseFlag(text string) (on, ok bool) {
	switch strings.ToLower(text) {
	case "true", "on", "yes":
		return true, true
	case "false", "off", "no":
		return false, true
	}
	return false, false
}

func (n node) flag() bool {
	on, ok := parseFlag(n.text())
	if !ok {
		n.fail(fmt.Sprintf("%q is neither true nor false", n.text()))
	}
	return on
}

func (n node) duration(least time.Duration) time.Duration {
	d, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m", "sec", "s").Replace(n.text()))
	if err != nil {
		n.fail(fmt.Sprintf("%q is not a duration; write it with a unit, such as 15s, 3m or 2h", n.text()))
	} else if d < least {
		n.fail(fmt.Sprintf("%v is below the minimum of %v", d, least))
	}
	return d
}

func (n node) percentage() quantity.Fraction {
	f := parsed(n, quantity.ParseFraction)
	if f <= 0 || f >= 1 {
		n.fail(fmt.Sprintf("%v is not between 0%% and 100%%", f))
	}
	return f
}

// suggest names the nearest choice or, if none is near, all of them.
func suggest[T ~string](typed T, choices []T) string {
	distance := func(choice T) int {
		return levenshtein.ComputeDistance(strings.ToLower(string(typed)), strings.ToLower(string(choice)))
	}
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	nearest := slices.MinFunc(choices, func(a, b T) int { return distance(a) - distance(b) })
	if distance(nearest) <= (len(nearest)+2)/3 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "use one of " + strings.Join(names, ", ")
}
