package experiment

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/record"
)

// CheckGrowth says why the runs of a stored experiment would not do for another. That one may have more
// levels and repeats, and another target, budget or threshold. Both were resolved under the same defaults.
func (k Kinds) CheckGrowth(then, now Resolved) error {
	return cmp.Or(checkSpaceGrows(then.Experiment, now.Experiment), k.checkRestIsSame(then, now), checkRepeatsGrow(then.Experiment, now.Experiment))
}

func checkSpaceGrows(then, now *Experiment) error {
	before, after := slices.Sorted(slices.Values(then.Space.Names())), slices.Sorted(slices.Values(now.Space.Names()))
	if !slices.Equal(before, after) {
		return fmt.Errorf("its parameters were [%s], and are now [%s]", strings.Join(before, ", "), strings.Join(after, ", "))
	}
	if lost := dataset.Without(then.Configs, now.Configs); len(lost) > 0 {
		return fmt.Errorf("the space has lost %d of its configurations, such as %s", len(lost), then.Space.Spellings().Config(lost[0]))
	}
	by := then.Sampling.By
	if by != "" && !slices.Equal(then.Space[slices.Index(then.Space.Names(), by)].Levels, now.Space[slices.Index(now.Space.Names(), by)].Levels) {
		return fmt.Errorf("the levels of %s have changed, and a new one would have no pair among the runs so far", by)
	}
	return nil
}

func checkRepeatsGrow(then, now *Experiment) error {
	switch before, after := then.Measure.Repeats, now.Measure.Repeats; {
	case before.ByModel && !after.ByModel:
		return fmt.Errorf("the model chose its repeats, and measure.repeats now asks for %d", after.Min)
	case after.ByModel && !before.ByModel:
		return fmt.Errorf("measure.repeats asked for %d, and is now left to the model", before.Min)
	case after.Min < before.Min:
		return fmt.Errorf("measure.repeats asked for %d, and now for only %d", before.Min, after.Min)
	}
	return nil
}

// checkRestIsSame goes by what the files mean, so 60s is 1m. Only its message goes by their text.
func (k Kinds) checkRestIsSame(then, now Resolved) error {
	rest := now.tree
	for _, path := range [][]string{
		{"space"}, {"constraints"}, {"measure", "repeats"}, {"sampling", "target_error"}, {"sampling", "budget"}, {"sampling", "threshold"},
	} {
		rest = rest.With(then.tree.Get(path...), path...)
	}
	meaning := func(text string, defaults record.Defaults) *Experiment {
		e, _, _ := k.parse(text, defaults) // A file that does not parse means nothing.
		return e
	}
	if after := meaning(rest.File(), now.Defaults); after != nil && reflect.DeepEqual(meaning(then.tree.File(), then.Defaults), after) {
		return nil
	}
	var changes []string
	for _, path := range then.tree.Differing(rest) {
		before, after := then.tree.Concealed().Get(path...).Line(), rest.Concealed().Get(path...).Line()
		change := fmt.Sprintf("was %s, and is now %s", leftOut(before), leftOut(after))
		if before == after {
			change = "has another password"
		}
		changes = append(changes, strings.Join(path, ".")+" "+change)
	}
	return fmt.Errorf("%s", cmp.Or(strings.Join(changes, "; "), "its keys are in another order, or of another form"))
}

func leftOut(line string) string {
	if line == "null" {
		return "left out"
	}
	return line
}
