package template

import (
	"cmp"
	"slices"

	"harness/internal/dataset"
)

// scope gives one definition's variables their parameters. A variable x stands
// for the parameter that x.name gives it, or else for the one called x.
type scope struct {
	space dataset.Space
	// names holds what each x.name was set to.
	names map[string]word
	// inputs are the parameters in use, in the order in which compiled code takes their levels.
	inputs dataset.Space
	// coefficients is nil outside a formula. In one, a word that is not declared is a coefficient.
	coefficients []string
	declared     []word
}

func newScope(space dataset.Space) *scope { return &scope{space: space, names: map[string]word{}} }

// enter takes in a block's x.name conditions, and returns its variables and its other conditions.
func (s *scope) enter(b *block) (variables []word, conditions []*node, err error) {
	s.inputs, s.coefficients = nil, nil
	declare := func(variable word) bool {
		known := slices.ContainsFunc(variables, func(w word) bool { return w.Text == variable.Text })
		if !known {
			variables = append(variables, variable)
		}
		return !known
	}
	for _, variable := range b.Variables {
		if !declare(variable) {
			return nil, nil, errorAt(variable.Pos, "%.60s is listed twice; remove one", variable.Text)
		}
	}
	named := map[string]bool{}
	for _, n := range b.conjuncts() {
		if !n.is("=") || n.operands[0].field != "name" {
			conditions = append(conditions, n)
			continue
		}
		variable, name := n.operands[0], n.operands[1]
		if name.kind != textNode && (name.kind != wordNode || name.field != "") {
			return nil, nil, errorAt(name.pos, "a name goes in quotes, as in x.name = 'cpu'")
		}
		if named[variable.text] {
			return nil, nil, errorAt(variable.pos, "%.60s already has a name; use another variable for another parameter", variable.text)
		}
		named[variable.text], s.names[variable.text] = true, word{name.pos, name.text}
		declare(word{variable.pos, variable.text})
	}
	return variables, conditions, nil
}

func (s *scope) nameOf(variable word) word { return cmp.Or(s.names[variable.Text], variable) }

func (s *scope) parameter(variable word) (dataset.Parameter, error) {
	name, err := s.nameOf(variable).among("parameter", s.space.Names())
	if err != nil {
		return dataset.Parameter{}, err
	}
	return s.space[slices.Index(s.space.Names(), name)], nil
}

// use returns the position of a variable's parameter among the inputs.
func (s *scope) use(variable word) (int, error) {
	p, err := s.parameter(variable)
	if err != nil {
		return 0, err
	}
	if !slices.Contains(s.inputs.Names(), p.Name) {
		s.inputs = append(s.inputs, p)
	}
	return slices.Index(s.inputs.Names(), p.Name), nil
}

// condition compiles conditions that must all be true.
func (s *scope) condition(conditions []*node) (func(dataset.Config) bool, error) {
	tests := make([]test, len(conditions))
	for i, n := range conditions {
		var err error
		if tests[i], err = s.test(n); err != nil {
			return nil, err
		}
	}
	inputs := s.inputs
	return func(config dataset.Config) bool {
		levels := make([]dataset.Value, len(inputs))
		for i, p := range inputs {
			levels[i] = config[p.Name]
		}
		return !slices.ContainsFunc(tests, func(holds test) bool { return !holds(levels) })
	}, nil
}
