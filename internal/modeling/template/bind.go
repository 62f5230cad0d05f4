package template

import (
	"errors"
	"slices"

	"harness/internal/dataset"
)

// Bind checks the names in a file against a space and a metric.
func (f File) Bind(space dataset.Space, metric string) (Set, error) {
	if len(space) == 0 {
		return Set{}, errors.New("templates and clues need a space with a parameter")
	}
	var set Set
	for _, d := range f.definitions {
		if name := d.name(); isPlaceholder(name.Text) {
			return Set{}, unfilled(name)
		}
		if d.Clue != nil {
			c, err := newScope(space).bindClue(d.Clue)
			if err != nil {
				return Set{}, err
			}
			set.Clues = append(set.Clues, c)
			continue
		}
		t, s := Template{Name: d.Name.Text}, newScope(space)
		if err := s.bindRelation(&t, d.Relation, metric); err != nil {
			return Set{}, err
		}
		if d.Context != nil {
			if err := s.bindContext(&t, d.Context); err != nil {
				return Set{}, err
			}
		}
		set.Templates = append(set.Templates, t)
	}
	return set, nil
}

func isEquation(n *node) bool {
	return n.is("=") && n.operands[0].kind == wordNode && n.operands[0].field == ""
}

func (s *scope) bindRelation(t *Template, r *relation, metric string) error {
	variables, conditions, err := s.enter(&r.Block)
	if err != nil {
		return err
	}
	for i, n := range conditions {
		if i > 0 || !isEquation(n) {
			return errorAt(n.pos, "a RELATION holds names and at most one formula, such as y = a * x; write * between factors, and conditions in the CONTEXT")
		}
	}
	// The metric is the variable that a formula sets, or else the last one.
	var result word
	if len(conditions) > 0 {
		result = word{conditions[0].operands[0].pos, conditions[0].operands[0].text}
	} else if len(variables) > 0 {
		result = variables[len(variables)-1]
	}
	if err := s.checkMetric(result, metric); err != nil {
		return err
	}
	s.declared = slices.DeleteFunc(variables, func(w word) bool { return w.Text == result.Text })
	for i, variable := range s.declared {
		input, err := s.use(variable)
		switch {
		case err != nil:
			return err
		case input < i:
			return errorAt(s.nameOf(variable).Pos, "two variables stand for %s; remove one", s.inputs[input].Name)
		case s.inputs[input].Categorical():
			return notNumeric(s.nameOf(variable), s.inputs[input])
		}
	}
	t.Inputs = s.inputs.Names()
	if len(conditions) > 0 {
		t.Formula, err = s.formula(result, conditions[0].operands[1])
		return err
	}
	name, err := r.Name.among("relation", relations())
	t.Relation = Relation(name)
	switch {
	case t.Relation == Inverse && len(t.Inputs) != 1:
		return errorAt(r.Name.Pos, "%s takes one parameter and the metric, as in %[1]s(cpu, y)", name)
	case t.Relation == MemoryLatency && len(t.Inputs) != 2 && len(t.Inputs) != 3:
		return errorAt(r.Name.Pos, "%s takes one or two caches, the disk's share and the metric, as in %[1]s(buffer_pool, page_cache, io, y)", name)
	}
	return err
}

func (s *scope) checkMetric(result word, metric string) error {
	name := s.nameOf(result)
	_, named := s.names[result.Text]
	switch {
	case dataset.Index(s.space.Names(), name.Text) >= 0:
		return errorAt(name.Pos, "%s is a parameter, in the place of the metric; end the variables with one for the metric, as in (%[1]s, y)", name.Text)
	case named && name.Text != "*" && dataset.Index([]string{metric}, name.Text) < 0:
		return errorAt(name.Pos, "the metric here is %q, and not %.60q; model that one, or write '*' for any metric", metric, name.Text)
	}
	return nil
}

func (s *scope) formula(result word, body *node) (*Formula, error) {
	s.coefficients = []string{}
	at, err := s.amount(body, dataset.Parameter{})
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	body.walk(func(n *node) { used[n.text] = used[n.text] || n.kind == wordNode })
	if used[result.Text] {
		return nil, errorAt(result.Pos, "%.60s is on both sides of the formula; solve for it", result.Text)
	}
	// A mistyped variable would otherwise pass for a coefficient.
	for _, variable := range s.declared {
		if !used[variable.Text] {
			return nil, errorAt(variable.Pos, "the formula does not use %.60s; check its spelling there, or remove it here", variable.Text)
		}
	}
	return &Formula{Coefficients: s.coefficients, At: at}, nil
}

// isWildcard knows a.value = '*', which leaves a parameter's range open.
func isWildcard(n *node) bool {
	return n.is("=") && n.operands[0].kind == wordNode && n.operands[1].kind == textNode && n.operands[1].text == "*"
}

// limits compiles a CONTEXT or a CONDITION. It also returns the parameters of its
// variables, in order, and leaves those that it sets a limit on as the scope's inputs.
func (s *scope) limits(b *block) (holds func(dataset.Config) bool, named []string, err error) {
	variables, conditions, err := s.enter(b)
	if err != nil {
		return nil, nil, err
	}
	var tests []*node
	for _, n := range conditions {
		if isWildcard(n) {
			variables = append(variables, word{n.operands[0].pos, n.operands[0].text})
		} else {
			tests = append(tests, n)
		}
	}
	for _, variable := range variables {
		p, err := s.parameter(variable)
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(named, p.Name) {
			named = append(named, p.Name)
		}
	}
	holds, err = s.condition(tests)
	return holds, named, err
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

func (s *scope) bindContext(t *Template, b *block) error {
	holds, declared, err := s.limits(b)
	t.Context, t.Sensitive = holds, without(declared, s.inputs.Names())
	return err
}

func (s *scope) bindClue(c *clue) (Clue, error) {
	holds, declared, err := s.limits(&c.Condition)
	if err != nil {
		return Clue{}, err
	}
	bound := Clue{Name: c.Name.Text, Action: Prune, Condition: holds, Params: slices.Concat(declared, without(s.inputs.Names(), declared))}
	if dataset.Index([]string{string(Prune)}, c.Action.Text) == 0 {
		if c.Threshold != nil {
			return Clue{}, errorAt(c.Threshold.Pos, "%s takes no threshold; put it in the CONDITION, as in a.value <= 0.1", Prune)
		}
		return bound, nil
	}
	bound.Action = CacheEquivalence
	if c.Threshold == nil || len(c.Threshold.Prefixes) > 0 || c.Threshold.Value.Number == "" {
		return Clue{}, errorAt(c.Action.Pos, "%s needs a threshold of 0 or more, as in %[1]s(256MiB)", CacheEquivalence)
	}
	var caches dataset.Space
	for _, name := range declared[:min(len(declared), 2)] {
		isRate := dataset.RoleOf(name) == dataset.Rate
		if p := s.space[slices.Index(s.space.Names(), name)]; !p.Categorical() && !isRate {
			caches = append(caches, p)
		}
	}
	if len(caches) < 2 {
		return Clue{}, errorAt(c.Condition.Pos, "%s needs the sizes of two caches as its first variables, as in CONDITION (buffer_pool, page_cache) {}", CacheEquivalence)
	}
	bound.Threshold, err = constant(c.Threshold.Value.tree(), caches[0])
	return bound, err
}
