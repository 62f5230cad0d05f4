package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"harness/internal/engine"
)

var null = engine.Value{Kind: engine.Null}

// ranks has the operators that bind tighter at higher ranks.
var ranks = map[string]int{
	"OR": 1, "AND": 2,
	"=": 3, "<>": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3,
	"|": 4, "#": 4, "&": 4, "<<": 4, ">>": 4,
	"+": 5, "-": 5, "*": 6, "/": 6, "%": 6,
}

var (
	errOverflow = errors.New("the result does not fit in 64 bits")
	errByZero   = errors.New("division by zero")
)

// fromText reads a text that a query or the space gave as the number that it spells, if it does.
func fromText(v engine.Value) engine.Value {
	if v.Kind != engine.Text {
		return v
	}
	if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		return engine.Int(n)
	}
	if x, err := strconv.ParseFloat(v.Text, 64); err == nil {
		return engine.Float(x)
	}
	return v
}

// number gives an integer, a double or NULL.
func (f Formula) number(env *Env) (engine.Value, error) {
	v, err := f(env)
	if v = fromText(v); err == nil && (v.Kind == engine.Text || v.Kind == engine.Boolean) {
		return null, fmt.Errorf("%.40q is not a number", v)
	}
	return v, err
}

// Seconds evaluates a span that is counted in units of so many seconds.
func (f Formula) Seconds(env *Env, unit float64) (float64, error) {
	v, err := f.number(env)
	return toFloat(v) * unit, err
}

// truth gives a boolean or NULL. A number is true unless it is zero.
func (f Formula) truth(env *Env) (engine.Value, error) {
	v, err := f(env)
	switch v = fromText(v); {
	case err != nil || v.Kind == engine.Null:
		return null, err
	case v.Kind == engine.Text:
		return null, fmt.Errorf("%.40q is neither true nor false", v)
	}
	return engine.Bool(v.Int != 0 || v.Float != 0), nil
}

// Holds evaluates a condition, for which NULL is false.
func (f Formula) Holds(env *Env) (bool, error) {
	v, err := f.truth(env)
	return v.Int != 0, err
}

func toFloat(v engine.Value) float64 {
	if v.Kind == engine.Double {
		return v.Float
	}
	return float64(v.Int)
}

func toInt(v engine.Value) (int64, error) {
	if v.Kind != engine.Double {
		return v.Int, nil
	}
	if rounded := math.RoundToEven(v.Float); math.Abs(rounded) < math.MaxInt64 {
		return int64(rounded), nil
	}
	return 0, errOverflow
}

func not(operand Formula) Formula {
	return func(env *Env) (engine.Value, error) {
		v, err := operand.truth(env)
		if v.Kind == engine.Null {
			return null, err
		}
		return engine.Bool(v.Int == 0), nil
	}
}

func is(operand Formula, wanted engine.Value, negated bool) Formula {
	return func(env *Env) (engine.Value, error) {
		v, err := operand(env)
		return engine.Bool((v == wanted) != negated), err
	}
}

func binary(operator string, left, right Formula) Formula {
	if operator == "AND" || operator == "OR" {
		decisive := engine.Bool(operator == "OR")
		return func(env *Env) (engine.Value, error) {
			if v, err := left.truth(env); v.Kind == engine.Null || v == decisive {
				return v, err
			}
			return right.truth(env)
		}
	}
	apply := operation(operator)
	return func(env *Env) (engine.Value, error) {
		a, err := left.number(env)
		if err != nil {
			return null, err
		}
		b, err := right.number(env)
		if a.Kind == engine.Null || b.Kind == engine.Null {
			return null, err
		}
		v, err := apply(a, b)
		if err != nil {
			return null, fmt.Errorf("%v %s %v: %w", a, operator, b, err)
		}
		return v, nil
	}
}

// An operator takes two numbers.
type operator func(a, b engine.Value) (engine.Value, error)

func operation(symbol string) operator {
	switch symbol {
	case "+":
		return arithmetic(func(a, b float64) float64 { return a + b }, func(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) })
	case "-":
		return arithmetic(func(a, b float64) float64 { return a - b }, func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) })
	case "*":
		return arithmetic(func(a, b float64) float64 { return a * b }, func(a, b int64) (int64, bool) {
			return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)
		})
	case "/":
		return dividing(arithmetic(func(a, b float64) float64 { return a / b }, func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 }))
	case "%":
		return remainder
	case "|":
		return bitwise(func(a, b int64) int64 { return a | b })
	case "#":
		return bitwise(func(a, b int64) int64 { return a ^ b })
	case "&":
		return bitwise(func(a, b int64) int64 { return a & b })
	case "<<":
		return bitwise(func(a, b int64) int64 { return a << (b & 63) })
	case ">>":
		return bitwise(func(a, b int64) int64 { return a >> (b & 63) })
	}
	// These say whether the comparison holds where the first is less, equal and greater.
	holds := map[string][3]bool{
		"=": {false, true, false}, "<>": {true, false, true}, "!=": {true, false, true},
		"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
	}[symbol]
	return func(a, b engine.Value) (engine.Value, error) { return engine.Bool(holds[compare(a, b)+1]), nil }
}

func compare(a, b engine.Value) int {
	if a.Kind == engine.Integer && b.Kind == engine.Integer {
		return cmp.Compare(a.Int, b.Int)
	}
	return cmp.Compare(toFloat(a), toFloat(b))
}

// arithmetic is on doubles if either operand is one.
func arithmetic(onDoubles func(a, b float64) float64, onIntegers func(a, b int64) (_ int64, fits bool)) operator {
	return func(a, b engine.Value) (engine.Value, error) {
		if a.Kind == engine.Double || b.Kind == engine.Double {
			return engine.Float(onDoubles(toFloat(a), toFloat(b))), nil
		}
		n, fits := onIntegers(a.Int, b.Int)
		if !fits {
			return null, errOverflow
		}
		return engine.Int(n), nil
	}
}

func dividing(divide operator) operator {
	return func(a, b engine.Value) (engine.Value, error) {
		if toFloat(b) == 0 {
			return null, errByZero
		}
		return divide(a, b)
	}
}

func remainder(a, b engine.Value) (engine.Value, error) {
	if divisor, err := toInt(b); err == nil && divisor == 0 {
		return null, errByZero
	}
	return bitwise(func(a, b int64) int64 { return a % b })(a, b)
}

// bitwise is on integers, to which it rounds a double.
func bitwise(apply func(a, b int64) int64) operator {
	return func(a, b engine.Value) (engine.Value, error) {
		x, errX := toInt(a)
		y, errY := toInt(b)
		if err := cmp.Or(errX, errY); err != nil {
			return null, err
		}
		return engine.Int(apply(x, y)), nil
	}
}
