package sampling

import (
	"slices"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

// A chooser has all that the choice of one run rests on.
type chooser struct {
	model   *auto.Model
	problem modeling.Problem
	request Request
	members unknowns
}

func (c chooser) costs(members []int) []float64 {
	return c.request.Costs.seconds(c.model, c.problem, members)
}

// choose needs a candidate or a repeatable member. The packing is served while a run may change it, and otherwise the whole space.
func (c chooser) choose() (int, error) {
	fresh, repeats := c.members.candidates, first(c.members.repeatable, maxCandidates)
	switch {
	case len(repeats) > 0 && needsRepeat(c.model, len(c.problem.Samples), c.request.TargetError):
		return c.mostInformative(repeats), nil
	case c.request.Packing != nil && len(c.problem.Samples) >= surveySamples:
		member, decisive, err := c.mostDecisive(*c.request.Packing)
		if decisive || err != nil {
			return member, err
		}
	}
	inGap := slices.DeleteFunc(slices.Clone(fresh), func(member int) bool { return !c.model.InGap(member) })
	if len(inGap) > 0 {
		return c.mostInformative(first(inGap, maxCandidates)), nil
	}
	// Without a target, only a count of samples ends the work, and repeats would put that off.
	if c.request.TargetError == 0 && len(fresh) > 0 {
		repeats = nil
	}
	return c.mostInformative(slices.Concat(first(fresh, maxCandidates), repeats)), nil
}
