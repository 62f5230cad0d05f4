// Package formula evaluates the expressions of pgbench's scripts, with its
// rules for integers, doubles, booleans and NULL. Of the project it imports only engine and suggest.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"

	"harness/internal/engine"
	"harness/internal/suggest"
)

// MaxLength bounds an expression's text, and so how deeply it can nest.
const MaxLength = 4096

// Env is what one connection evaluates in.
type Env struct {
	// Variables is by slot.
	Variables []engine.Value
	Random    *rand.Rand
	// stack holds the arguments of the calls that are under way.
	stack []engine.Value
}

// Formula is a compiled expression.
type Formula func(*Env) (engine.Value, error)

// Scope gives names their meaning.
type Scope struct {
	// Slot is asked for each variable that an expression reads.
	Slot func(name string) int
	// Functions come on top of pgbench's.
	Functions map[string]Function
}

// Compile reads an expression.
func (s Scope) Compile(text string) (Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression is above the limit of %d characters; split it over several \\set", MaxLength)
	}
	syntax, err := grammar().ParseString("", text)
	if mistake, ok := errors.AsType[participle.Error](err); ok {
		rest := strings.TrimSpace(text[min(mistake.Position().Offset, len(text)):])
		if rest == "" {
			return nil, fmt.Errorf("the expression %q ends too soon", strings.TrimSpace(text))
		}
		return nil, fmt.Errorf("cannot read the expression from %.40q on; it has numbers, :variables, operators and calls, and no texts or semicolon", rest)
	} else if err != nil {
		return nil, err
	}
	c := compiler{Scope: s}
	return c.logic(syntax), c.err
}

// A compiler keeps its first error.
type compiler struct {
	Scope
	err error
}

func (c *compiler) fail(format string, values ...any) Formula {
	if c.err == nil {
		c.err = fmt.Errorf(format, values...)
	}
	return nil
}

func constant(value engine.Value) Formula {
	return func(*Env) (engine.Value, error) { return value, nil }
}

// A link is an operator with the operand after it.
type link struct {
	operator string
	operand  Formula
}

// fold joins the links of at least a rank, from the left, and returns those that are left.
func fold(left Formula, links []link, rank int) (Formula, []link) {
	for len(links) > 0 && ranks[links[0].operator] >= rank {
		operator := links[0].operator
		var right Formula
		right, links = fold(links[0].operand, links[1:], ranks[operator]+1)
		left = binary(operator, left, right)
	}
	return left, links
}

func (c *compiler) logic(syntax *logicSyntax) Formula {
	first := c.test(syntax.First)
	var links []link
	for _, next := range syntax.Rest {
		links = append(links, link{strings.ToUpper(next.Operator), c.test(next.Operand)})
	}
	whole, _ := fold(first, links, 0)
	return whole
}

func (c *compiler) test(syntax *testSyntax) Formula {
	first := c.operand(syntax.Chain.First)
	var links []link
	for _, next := range syntax.Chain.Rest {
		links = append(links, link{next.Operator, c.operand(next.Operand)})
	}
	whole, _ := fold(first, links, 0)
	for _, test := range syntax.Tests {
		what := strings.ToUpper(test.What)
		whole = is(whole, constants[what], test.Not || what == "NOTNULL")
	}
	for range syntax.Nots {
		whole = not(whole)
	}
	return whole
}

var constants = map[string]engine.Value{"NULL": null, "ISNULL": null, "NOTNULL": null, "TRUE": engine.Bool(true), "FALSE": engine.Bool(false)}

func (c *compiler) operand(syntax *operandSyntax) (f Formula) {
	signs := syntax.Signs
	switch {
	case syntax.Number != nil && len(signs) > 0 && signs[len(signs)-1] == "-":
		// The lowest integer has no positive counterpart.
		f, signs = c.number("-"+*syntax.Number), signs[:len(signs)-1]
	case syntax.Number != nil:
		f = c.number(*syntax.Number)
	case syntax.Variable != nil:
		f = c.variable((*syntax.Variable)[1:])
	case syntax.Constant != nil:
		f = constant(constants[strings.ToUpper(*syntax.Constant)])
	case syntax.Case != nil:
		f = c.choice(syntax.Case)
	case syntax.Call != nil:
		f = c.call(syntax.Call)
	default:
		f = c.logic(syntax.Group)
	}
	for _, sign := range slices.Backward(signs) {
		switch sign {
		case "-":
			f = binary("-", constant(engine.Int(0)), f)
		case "~":
			f = binary("#", constant(engine.Int(-1)), f)
		}
	}
	return f
}

func (c *compiler) number(text string) Formula {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return constant(engine.Int(n))
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") {
		return c.fail("the number %s is too large", text)
	}
	return constant(engine.Float(x))
}

// Unset is the error for a variable that has no value.
func Unset(name string) error {
	return fmt.Errorf(":%s has no value; give it one with \\set, in the space, or under workload.variables", name)
}

func (c *compiler) variable(name string) Formula {
	slot := c.Slot(name)
	return func(env *Env) (engine.Value, error) {
		if env.Variables[slot].Kind == engine.Unset {
			return null, Unset(name)
		}
		return env.Variables[slot], nil
	}
}

func (c *compiler) choice(syntax *caseSyntax) Formula {
	var conditions, results []Formula
	for _, when := range syntax.Whens {
		conditions, results = append(conditions, c.logic(when.Condition)), append(results, c.logic(when.Result))
	}
	otherwise := constant(null)
	if syntax.Else != nil {
		otherwise = c.logic(syntax.Else)
	}
	return func(env *Env) (engine.Value, error) {
		for i, condition := range conditions {
			if holds, err := condition.Holds(env); err != nil {
				return null, err
			} else if holds {
				return results[i](env)
			}
		}
		return otherwise(env)
	}
}

func (c *compiler) call(syntax *callSyntax) Formula {
	known := functions()
	maps.Copy(known, c.Functions)
	name := strings.ToLower(syntax.Name)
	function, found := known[name]
	switch count := len(syntax.Arguments); {
	case name == "debug":
		return c.fail("debug() is not supported; remove it")
	case !found:
		return c.fail("there is no function %s; %s", name, suggest.Nearest(name, slices.Sorted(maps.Keys(known))))
	case count < function.Least || count > function.Most:
		return c.fail("%s cannot take %d arguments; it takes %s", name, count, function.arity())
	}
	var arguments []Formula
	for _, argument := range syntax.Arguments {
		arguments = append(arguments, c.logic(argument))
	}
	return func(env *Env) (engine.Value, error) {
		start, anyNull := len(env.stack), false
		defer func() { env.stack = env.stack[:start] }()
		for _, argument := range arguments {
			value, err := argument.number(env)
			if err != nil {
				return null, err
			}
			env.stack, anyNull = append(env.stack, value), anyNull || value.Kind == engine.Null
		}
		if anyNull {
			return null, nil
		}
		value, err := function.Call(env.Random, env.stack[start:])
		if err != nil {
			return null, fmt.Errorf("%s%v: %w", name, env.stack[start:], err)
		}
		return value, nil
	}
}
