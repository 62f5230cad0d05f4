package template

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
)

// Compiled code takes the levels of its scope's inputs.
type (
	test   func(levels []dataset.Value) bool
	amount func(levels, coefficients []float64) float64
)

func (s *scope) test(n *node) (test, error) {
	switch {
	case isPlaceholder(n.text) && n.kind == wordNode:
		return nil, unfilled(word{n.pos, n.text})
	case n.is("NOT"):
		inner, err := s.test(n.operands[0])
		return func(levels []dataset.Value) bool { return !inner(levels) }, err
	case n.is("AND") || n.is("OR"):
		left, err := s.test(n.operands[0])
		if err != nil {
			return nil, err
		}
		right, err := s.test(n.operands[1])
		if n.is("OR") {
			return func(levels []dataset.Value) bool { return left(levels) || right(levels) }, err
		}
		return func(levels []dataset.Value) bool { return left(levels) && right(levels) }, err
	case !isComparison(n):
		return nil, errorAt(n.pos, "this is not a condition; compare two values, as in a.value <= 0.1")
	}
	for side, operand := range n.operands {
		if operand.kind == wordNode && operand.field != "name" && !isFlag(operand) {
			input, err := s.use(word{operand.pos, operand.text})
			if err != nil {
				return nil, err
			}
			if s.inputs[input].Categorical() {
				return s.categoryTest(n, input, n.operands[1-side])
			}
		}
	}
	return s.numberTest(n)
}

func isComparison(n *node) bool {
	return slices.ContainsFunc([]string{"=", "!=", "<", "<=", ">", ">="}, n.is)
}

func isFlag(n *node) bool {
	return n.kind == wordNode && n.field == "" && (strings.EqualFold(n.text, "true") || strings.EqualFold(n.text, "false"))
}

func unfilled(w word) error {
	return errorAt(w.Pos, "%.60s is a placeholder; write what it stands for", w.Text)
}

func (s *scope) categoryTest(n *node, input int, other *node) (test, error) {
	p := s.inputs[input]
	if !n.is("=") && !n.is("!=") || len(other.operands) > 0 || other.field != "" {
		return nil, errorAt(n.pos, "the levels of %s are categories; use = or != and one of them in quotes", p.Name)
	}
	var names []string
	for _, level := range p.Levels {
		names = append(names, level.String())
	}
	wanted, err := word{other.pos, other.text}.among("level of "+p.Name+" called", names)
	equal := n.is("=")
	return func(levels []dataset.Value) bool { return (levels[input].String() == wanted) == equal }, err
}

func (s *scope) numberTest(n *node) (test, error) {
	// A unit is read as that of the comparison's first parameter.
	var units dataset.Parameter
	n.walk(func(part *node) {
		if part.kind == wordNode && units.Name == "" {
			units, _ = s.parameter(word{part.pos, part.text}) // Compiling the word reports the error.
		}
	})
	left, err := s.amount(n.operands[0], units)
	if err != nil {
		return nil, err
	}
	right, err := s.amount(n.operands[1], units)
	less, equal, more := strings.ContainsAny(n.text, "<!"), strings.Contains(n.text, "=") && !n.is("!="), strings.ContainsAny(n.text, ">!")
	return func(levels []dataset.Value) bool {
		numbers := make([]float64, len(levels))
		for i, level := range levels {
			numbers[i] = level.Float()
		}
		a, b := left(numbers, nil), right(numbers, nil)
		// 0.1 + 0.2 is 0.3 to whoever wrote the condition.
		if a == b || math.Abs(a-b) <= 1e-12*min(math.Abs(a), math.Abs(b)) {
			return equal
		}
		return a < b && less || a > b && more
	}, err
}

func (s *scope) amount(n *node, units dataset.Parameter) (amount, error) {
	if n.kind == numberNode || n.kind == textNode || isFlag(n) {
		number, err := constant(n, units)
		return func(_, _ []float64) float64 { return number }, err
	}
	if n.kind == wordNode {
		return s.variable(n)
	}
	unary, binary, err := operationOf(n)
	if err != nil {
		return nil, err
	}
	if n.is("^") && n.operands[0].text == "e" && s.coefficients != nil && !slices.ContainsFunc(s.declared, func(w word) bool { return w.Text == "e" }) {
		return nil, errorAt(n.pos, "e would be fitted as a coefficient; for the exponential, write exp(...)")
	}
	var result amount
	for _, operand := range n.operands {
		next, err := s.amount(operand, units)
		if err != nil {
			return nil, err
		}
		switch left := result; {
		case unary != nil:
			result = func(x, k []float64) float64 { return unary(next(x, k)) }
		case left == nil:
			result = next
		default:
			result = func(x, k []float64) float64 { return binary(left(x, k), next(x, k)) }
		}
	}
	return result, nil
}

// operationOf returns one of a function of one operand, and a function that folds several.
func operationOf(n *node) (unary func(float64) float64, binary func(a, b float64) float64, err error) {
	unary = map[string]func(float64) float64{
		"-": func(a float64) float64 { return -a }, "log": math.Log, "ln": math.Log, "log2": math.Log2, "exp": math.Exp, "sqrt": math.Sqrt, "abs": math.Abs,
	}[n.text]
	binary = map[string]func(a, b float64) float64{
		"+": func(a, b float64) float64 { return a + b }, "-": func(a, b float64) float64 { return a - b },
		"*": func(a, b float64) float64 { return a * b }, "/": func(a, b float64) float64 { return a / b },
		"^": math.Pow, "min": math.Min, "max": math.Max,
	}[n.text]
	switch single := len(n.operands) == 1; {
	case single && unary != nil:
		return unary, nil, nil
	case !single && binary != nil:
		return nil, binary, nil
	case n.kind == operatorNode:
		return nil, nil, errorAt(n.pos, "this gives true or false where a number is needed; join comparisons with and")
	case unary != nil || binary != nil:
		return nil, nil, errorAt(n.pos, "min and max take two or more values, and the other functions one; correct this %s", n.text)
	}
	return nil, nil, errorAt(n.pos, "there is no function %.60q; %s; to multiply, write *", n.text,
		Nearest(n.text, []string{"min", "max", "log", "ln", "log2", "exp", "sqrt", "abs"}))
}

func (s *scope) variable(n *node) (amount, error) {
	variable := word{n.pos, n.text}
	switch {
	case n.field == "name":
		return nil, errorAt(n.pos, "set a name by itself, as in %.60s.name = 'cpu', and join it to the rest with and; put alternatives with or in parentheses", n.text)
	case n.field != "" && n.field != "value":
		return nil, errorAt(n.pos, "a variable has a .name and a .value, and no .%.60s; for a parameter with a dot, write a.name = '%.60s.%[1]s'", n.field, n.text)
	case s.coefficients != nil && !slices.ContainsFunc(s.declared, func(w word) bool { return w.Text == n.text }):
		return s.coefficient(n)
	}
	input, err := s.use(variable)
	if err == nil && s.inputs[input].Categorical() {
		err = notNumeric(variable, s.inputs[input])
	}
	return func(x, _ []float64) float64 { return x[input] }, err
}

func notNumeric(variable word, p dataset.Parameter) error {
	return errorAt(variable.Pos, "the levels of %s are categories, and a number is needed; name it in the CONTEXT, which fits each level apart", p.Name)
}

func (s *scope) coefficient(n *node) (amount, error) {
	// A parameter that was fitted as a constant would give a wrong model in silence.
	if n.field != "" || dataset.Index(s.space.Names(), n.text) >= 0 {
		return nil, errorAt(n.pos, "%.60s is not among the relation's variables; list it in the parentheses, or give the coefficient another name", n.text)
	}
	if !slices.Contains(s.coefficients, n.text) {
		s.coefficients = append(s.coefficients, n.text)
		if len(s.coefficients) > MaxCoefficients {
			return nil, errorAt(n.pos, "%.60s is past the limit of %d coefficients; simplify the formula", n.text, MaxCoefficients)
		}
	}
	i := slices.Index(s.coefficients, n.text)
	return func(_, k []float64) float64 { return k[i] }, nil
}

// constant reads a literal in the unit that a parameter's levels have.
func constant(n *node, units dataset.Parameter) (float64, error) {
	if number, err := strconv.ParseFloat(n.text, 64); err == nil && n.kind == numberNode {
		return number, nil
	}
	level := dataset.ParseLevel(units.Name, n.text)
	if level.Kind() == dataset.Categorical {
		return 0, errorAt(n.pos, "%.60q is not a number; write one like 0.1, 25%% or 64MiB, and * between factors", n.text)
	}
	if strings.HasSuffix(n.text, "%") && dataset.UsesUpHost(units.Name) && dataset.UnitOf(units.Name) != dataset.Cores {
		return 0, errorAt(n.pos, "%s is an amount, and not a share; write one like its levels", units.Name)
	}
	largest := 0.0
	for _, level := range units.Levels {
		largest = max(largest, level.Float())
	}
	if isSize := strings.ContainsAny(n.text, "kKmMgG"); isSize && level.Float() > 1000*largest {
		return 0, errorAt(n.pos, "the unit that %.60q should be turned into is not known here; write a plain number, in the unit of the levels", n.text)
	}
	return level.Float(), nil
}
