package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/record"
)

// likelyRounds finds a change that is as large as a pair's noise.
const likelyRounds = 12

// nextInPairs goes round the configurations, with those that differ only in the compared parameter one after
// another. Both orders are drawn anew in each round. It stops only between rounds, once each verdict is sure.
func (c chooser) nextInPairs() (Decision, error) {
	findings, err := c.findings()
	if err != nil {
		return Decision{}, err
	}
	turns := c.pairTurns()
	if len(turns) == 0 {
		return Decision{}, fmt.Errorf("there is no pair to measure, as some level of %s gives no accepted run; the runs have the reasons", c.spec.By)
	}
	next := slices.MinFunc(turns, func(a, b pairTurn) int {
		return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.pairDraw, b.pairDraw), cmp.Compare(a.draw, b.draw))
	})
	between := !slices.ContainsFunc(turns, func(t pairTurn) bool { return t.round != next.round })
	sure := len(findings) == len(c.spec.compared().Levels)-1 && !slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Verdict == record.Unclear })
	switch repeats := c.done.Rules().Repeats; {
	case between && sure && next.round >= repeats.Min:
		return Decision{Stop: record.VerdictReached, Findings: findings}, nil
	case next.round >= repeats.Max:
		return Decision{Stop: record.AllMeasured, Findings: findings}, nil
	}
	return Decision{Trial: c.trialOf(next.config), Findings: findings}, nil
}

func (s Spec) compared() dataset.Parameter { return s.Space[slices.Index(s.Space.Names(), s.By)] }

func (c chooser) findings() (findings []record.Finding, _ error) {
	of := dataset.Dataset{Params: c.spec.Space.Names(), Metric: c.done.Rules().Metric}
	all, err := compare.Pairs(of, c.done.Rounds(), c.spec.compared(), c.spec.Comparing)
	for _, comparison := range all {
		findings = append(findings, comparison.Finding)
	}
	return findings, err
}

// A pairTurn is the place of a configuration's next run. pairDraw is the same for those that are compared with each other.
type pairTurn struct {
	config         dataset.Config
	round          int
	pairDraw, draw uint64
}

// pairTurns leaves out a configuration that has no value, and those that would be compared with it.
func (c chooser) pairTurns() (turns []pairTurn) {
	lost := map[string]bool{}
	for _, group := range c.done.Groups() {
		if group.Abandoned() || group.Saturated() {
			lost[compare.Rest(group.Config(), c.spec.By).Key()] = true
		}
	}
	for i, key := range c.keys {
		pair, round := compare.Rest(c.order[i], c.spec.By).Key(), len(c.pending.seeds[key])
		if group := c.done.Group(key); group != nil {
			round += group.Trials()
		}
		if !lost[pair] {
			turns = append(turns, pairTurn{c.order[i], round, trialSeed(c.spec.Seed, pair, round), trialSeed(c.spec.Seed, key, round)})
		}
	}
	return turns
}

// runsOfRounds is within the repeats.
func (s Spec) runsOfRounds(rounds int, repeats record.Repeats) int {
	return len(s.Configs) * min(max(rounds, repeats.Min), repeats.Max)
}
