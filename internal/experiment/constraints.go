package experiment

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/section"
)

// maxTerms bounds the names, numbers and operators of one constraint, and with them the time that it takes.
const maxTerms = 200

// readConstraints keeps the configurations for which every expression is true.
func (p *parser) readConstraints(n section.Node) {
	items := n.Items()
	if most := p.Defaults.MaxConstraints; most > 0 && len(items) > most {
		n.Fail(fmt.Sprintf("has %d, past the limit of %d; list the levels that are wanted, or split the space among several files", len(items), most))
		return
	}
	options := language()
	if p.Defaults.MaxConstraints > 0 {
		options = append(options, expr.MaxNodes(maxTerms))
	}
	for _, item := range items {
		// Only the variables that an expression names are set for each configuration.
		values, named := map[string]any{}, map[string]string{}
		for _, each := range p.Space {
			variable := argv.Identifier(each.Name)
			values[variable] = valueOf(p.Configs[0][each.Name])
			if strings.Contains(item.Text(), variable) {
				named[variable] = each.Name
			}
		}
		program, err := expr.Compile(item.Text(), append(slices.Clip(options), expr.Env(values), expr.AsBool())...)
		var machine vm.VM
		p.Configs = slices.DeleteFunc(p.Configs, func(config dataset.Config) bool {
			if err != nil {
				return false
			}
			for variable, name := range named {
				values[variable] = valueOf(config[name])
			}
			holds, runErr := machine.Run(program, values)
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

// valueOf is a level in the form that the expression library takes.
func valueOf(level dataset.Value) any {
	switch level.Kind() {
	case dataset.Categorical:
		return level.String()
	case dataset.Boolean:
		return level.Float() == 1
	default:
		return level.Float()
	}
}
