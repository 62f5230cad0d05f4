// Package clue works out what an analyst's clues spare a campaign from measuring
// (Ensemble paper, sections 3.3 and 4.3). Of the project it imports only dataset
// and template.
package clue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/modeling/template"
)

// Plan is what clues make of a space. It keeps no account of samples.
type Plan struct {
	// Kept is the space less what is pruned, in order.
	Kept []dataset.Config
	// Pruned counts the rest, and Spared those of Kept that can borrow a value.
	Pruned, Spared int

	prunes []template.Clue
	// classes has the class of each kept configuration that has an equivalent, by key.
	classes map[string]int
}

// Apply refuses clues that prune everything.
func Apply(clues []template.Clue, space []dataset.Config) (*Plan, error) {
	p := &Plan{prunes: withAction(clues, template.Prune)}
	p.Kept = slices.DeleteFunc(slices.Clone(space), p.Prunes)
	p.Pruned = len(space) - len(p.Kept)
	if len(p.Kept) == 0 && len(space) > 0 {
		return nil, nothingLeft(p.prunes, space)
	}
	p.classify(withAction(clues, template.CacheEquivalence))
	return p, nil
}

func withAction(clues []template.Clue, action template.Action) []template.Clue {
	return slices.DeleteFunc(slices.Clone(clues), func(c template.Clue) bool { return c.Action != action })
}

// Prunes reports whether a configuration is left out.
func (p *Plan) Prunes(config dataset.Config) bool {
	return slices.ContainsFunc(p.prunes, func(c template.Clue) bool { return c.Condition(config) })
}

// nothingLeft names the clue that prunes most, and the levels that it has to spare some of.
func nothingLeft(prunes []template.Clue, space []dataset.Config) error {
	var widest template.Clue
	most := 0
	for _, c := range prunes {
		if count := len(space) - len(slices.DeleteFunc(slices.Clone(space), c.Condition)); count > most {
			widest, most = c, count
		}
	}
	advice := "give its CONDITION a comparison"
	var ranges []string
	for _, p := range dataset.SpaceOf(widest.Params, space) {
		ranges = append(ranges, fmt.Sprintf("%s runs from %v to %v", p.Name, p.Levels[0], p.Levels[len(p.Levels)-1]))
	}
	if ranges != nil {
		advice = "loosen its CONDITION to leave the nearest level: " + strings.Join(ranges, ", and ")
	}
	return fmt.Errorf("the clues prune all %d configurations, and %s alone prunes %d; %s", len(space), widest.Name, most, advice)
}

// classify joins the configurations that any clue holds to be equivalent.
func (p *Plan) classify(clues []template.Clue) {
	parent := make([]int, len(p.Kept))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for parent[i] != i {
			i, parent[i] = parent[i], parent[parent[i]]
		}
		return i
	}
	for _, c := range clues {
		first := map[string]int{}
		for i, config := range p.Kept {
			key, ok := equivalenceKey(c, config)
			if j, seen := first[key]; ok && seen {
				parent[root(i)] = root(j)
			} else if ok {
				first[key] = i
			}
		}
	}
	p.classes = map[string]int{}
	for i, config := range p.Kept {
		if r := root(i); r != i {
			p.classes[config.Key()], p.classes[p.Kept[r].Key()] = r, r
			p.Spared++
		}
	}
}

// equivalenceKey is a configuration's key without the cache that the other makes
// irrelevant, if there is one. Of two equal caches, the first counts.
func equivalenceKey(c template.Clue, config dataset.Config) (string, bool) {
	larger, smaller := c.Params[0], c.Params[1]
	if config[smaller].Float() > config[larger].Float() {
		larger, smaller = smaller, larger
	}
	if config[larger].Float()-config[smaller].Float() < c.Threshold || !c.Condition(config) {
		return "", false
	}
	rest := maps.Clone(config)
	delete(rest, smaller)
	return rest.Key(), true
}

// class is the same for equivalent configurations, and for no others.
func (p *Plan) class(config dataset.Config) string {
	key := config.Key()
	if root, found := p.classes[key]; found {
		return p.Kept[root].Key()
	}
	return key
}

// Distinct drops what is pruned, and keeps the first of each set of equivalents.
func (p *Plan) Distinct(configs []dataset.Config) []dataset.Config {
	seen := map[string]bool{}
	return slices.DeleteFunc(p.Open(configs, nil), func(config dataset.Config) bool {
		class := p.class(config)
		repeated := seen[class]
		seen[class] = true
		return repeated
	})
}

// Open drops the candidates that are pruned, taken, or equivalent to one that is taken. It is never nil.
func (p *Plan) Open(candidates, taken []dataset.Config) []dataset.Config {
	closed := map[string]bool{}
	for _, config := range taken {
		closed[p.class(config)] = true
	}
	return slices.DeleteFunc(append([]dataset.Config{}, candidates...), func(config dataset.Config) bool {
		return p.Prunes(config) || closed[p.class(config)]
	})
}

// Borrow returns a sample for each kept configuration that was not measured and
// has an equivalent that was. The first of those to be measured lends its value.
func (p *Plan) Borrow(measured []dataset.Sample) []dataset.Sample {
	if p.Spared == 0 {
		return nil
	}
	lenders, own := map[string]dataset.Sample{}, map[string]bool{}
	for _, sample := range slices.Backward(measured) {
		if sample.BorrowedFrom == nil {
			lenders[p.class(sample.Config)], own[sample.Config.Key()] = sample, true
		}
	}
	var borrowed []dataset.Sample
	for _, config := range p.Kept {
		if lender, found := lenders[p.class(config)]; found && !own[config.Key()] {
			borrowed = append(borrowed, dataset.Sample{Config: config, Mean: lender.Mean, Unsteady: lender.Unsteady, BorrowedFrom: lender.Config})
		}
	}
	return borrowed
}

// Modeled is the kept configurations that borrow no value, which is those that a model has to account for.
func (p *Plan) Modeled(measured []dataset.Sample) []dataset.Config {
	borrows := map[string]bool{}
	for _, sample := range p.Borrow(measured) {
		borrows[sample.Config.Key()] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Kept), func(config dataset.Config) bool { return len(borrows) > 0 && borrows[config.Key()] })
}
