package experiment

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm/runtime"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/section"
)

// readConstraints keeps the configurations for which every expression is true.
func (p *parser) readConstraints(n section.Node) {
	for _, item := range n.Items() {
		program, err := expr.Compile(item.Text(), append(language(), expr.Env(variablesOf(p.Configs[0])), expr.AsBool())...)
		p.Configs = slices.DeleteFunc(p.Configs, func(config dataset.Config) bool {
			if err != nil {
				return false
			}
			holds, runErr := expr.Run(program, variablesOf(config))
			err = runErr
			return holds == false
		})
		if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			item.Fail(fmt.Sprintf("%s; compare %s with plain numbers in their stored units, as in level < 9 or memory >= 256",
				reason, strings.Join(p.Space.Names(), ", ")))
		} else if len(p.Configs) == 0 {
			item.Fail(item.Text() + " leaves no configuration, so the space is empty; loosen it")
		}
		if n.Err() != nil {
			return
		}
	}
}

// language is Expr with its functions of numbers alone, and with a % that takes levels, which are never of its integer type.
func language() []expr.Option {
	const remainder = "remainder of"
	options := []expr.Option{
		expr.DisableAllBuiltins(),
		expr.Function(remainder, func(operands ...any) (any, error) {
			dividend, divisor := runtime.ToFloat64(operands[0]), runtime.ToFloat64(operands[1])
			if divisor == 0 {
				return nil, errors.New("% by a level of zero")
			}
			// A decimal such as 0.1 is not exact, and must still divide 0.3.
			if math.Abs(math.Remainder(dividend, divisor)) < 1e-14*math.Abs(dividend) {
				return 0.0, nil
			}
			return math.Mod(dividend, divisor), nil
		}, new(func(float64, float64) float64), new(func(float64, int) float64), new(func(int, float64) float64)),
		expr.Operator("%", remainder),
	}
	for _, name := range []string{"min", "max", "abs", "ceil", "floor", "round"} {
		options = append(options, expr.EnableBuiltin(name))
	}
	return options
}

// variablesOf is a configuration in the form that the expression library takes.
func variablesOf(config dataset.Config) map[string]any {
	variables := make(map[string]any, len(config))
	for name, level := range config {
		name = argv.Identifier(name)
		switch number := level.Float(); {
		case level.Kind() == dataset.Categorical:
			variables[name] = level.String()
		case level.Kind() == dataset.Boolean:
			variables[name] = number == 1
		default:
			variables[name] = number
		}
	}
	return variables
}
