package template

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

type nodeKind uint8

const (
	numberNode nodeKind = iota
	textNode
	// wordNode is a variable, with or without .value, or a coefficient.
	wordNode
	callNode
	operatorNode
)

// node is an expression as a tree. Its text is the literal, the name or the operator.
type node struct {
	pos         lexer.Position
	kind        nodeKind
	text, field string
	operands    []*node
}

func (n *node) is(operator string) bool { return n.kind == operatorNode && n.text == operator }

// walk visits a node and then its operands.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, operand := range n.operands {
		operand.walk(visit)
	}
}

// The operators' precedences, from the loosest.
const (
	either = iota
	both
	comparison
	sum
	product
	power
)

// spell returns an operator's plain spelling and its precedence.
func spell(operator string) (string, int) {
	switch operator {
	case "OR", "||":
		return "OR", either
	case "AND", "&&":
		return "AND", both
	case "=", "==":
		return "=", comparison
	case "!=", "<>", "≠":
		return "!=", comparison
	case "<=", "≤":
		return "<=", comparison
	case ">=", "≥":
		return ">=", comparison
	case "+":
		return "+", sum
	case "-", "−":
		return "-", sum
	case "*", "×":
		return "*", product
	case "/":
		return "/", product
	case "^", "**":
		return "^", power
	default:
		return operator, comparison
	}
}

func (e *expression) tree() *node {
	rest := e.Rest
	var climb func(first operand, least int) *node
	climb = func(first operand, least int) *node {
		var left *node
		if len(first.Prefixes) == 0 {
			left = first.Value.tree()
		} else {
			prefix, reach := "-", power
			if first.Prefixes[0] == "NOT" {
				prefix, reach = "NOT", comparison
			}
			first.Prefixes = first.Prefixes[1:]
			left = &node{pos: first.Pos, kind: operatorNode, text: prefix, operands: []*node{climb(first, reach)}}
		}
		for len(rest) > 0 {
			next := rest[0]
			operator, precedence := spell(next.Operator)
			if precedence < least {
				break
			}
			rest = rest[1:]
			// Only powers group from the right.
			right := climb(*next.Operand, min(precedence+1, power))
			left = &node{pos: next.Pos, kind: operatorNode, text: operator, operands: []*node{left, right}}
		}
		return left
	}
	return climb(*e.First, either)
}

func (v *value) tree() *node {
	switch {
	case v.Number != "":
		return &node{pos: v.Pos, kind: numberNode, text: v.Number}
	case v.Text != "":
		quoted := []rune(v.Text)
		return &node{pos: v.Pos, kind: textNode, text: strings.TrimSpace(string(quoted[1 : len(quoted)-1]))}
	case v.Group != nil:
		return v.Group.tree()
	case v.Arguments == nil:
		return &node{pos: v.Pos, kind: wordNode, text: v.Word, field: strings.ToLower(v.Field)}
	}
	call := &node{pos: v.Pos, kind: callNode, text: strings.ToLower(v.Word)}
	for _, argument := range v.Arguments {
		call.operands = append(call.operands, argument.tree())
	}
	return call
}

// conjuncts lists the conditions that must each be true.
func (b *block) conjuncts() []*node {
	var all []*node
	var split func(*node)
	split = func(n *node) {
		if !n.is("AND") {
			all = append(all, n)
			return
		}
		split(n.operands[0])
		split(n.operands[1])
	}
	for _, condition := range b.Conditions {
		split(condition.tree())
	}
	return all
}
