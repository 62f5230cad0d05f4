package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"

	"harness/internal/dataset"
)

// readConstraints keeps the configurations for which every expression is true.
func (e *Experiment) readConstraints(n node) {
	for _, item := range n.items() {
		program, err := expr.Compile(item.text(), expr.Env(variablesOf(e.Configs[0])), expr.AsBool(), expr.DisableAllBuiltins())
		e.Configs = slices.DeleteFunc(e.Configs, func(config dataset.Config) bool {
			if err != nil {
				return false
			}
			holds, runErr := expr.Run(program, variablesOf(config))
			err = runErr
			return holds == false
		})
		if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			item.fail(fmt.Sprintf("%s; compare %s with plain numbers in their stored units, as in level < 9 or memory >= 256",
				reason, strings.Join(e.Space.Names(), ", ")))
		} else if len(e.Configs) == 0 {
			item.fail(item.text() + " leaves no configuration, so the space is empty; loosen it")
		}
		if n.doc.err != nil {
			return
		}
	}
}

// variablesOf is a configuration in the form that the expression library takes.
func variablesOf(config dataset.Config) map[string]any {
	variables := make(map[string]any, len(config))
	for name, level := range config {
		name = notInVariable.ReplaceAllString(name, "_")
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
