package schedule

import (
	"cmp"

	"harness/internal/record"
)

// nextInterleaved goes round the chosen configurations, in a new seeded order
// each round, so that drift in the host lands on all of them alike.
func (c chooser) nextInterleaved() Decision {
	var best *turn
	samplesLeft, stop := c.samplesLeft(), record.AllMeasured
	for i, key := range c.keys {
		counts := c.counts(key)
		switch {
		case counts.begun && counts.wanted <= 0:
			continue
		case !counts.begun && samplesLeft <= 0:
			stop = record.SampleBudget
			continue
		case !counts.begun:
			samplesLeft--
		}
		candidate := turn{index: i, runCounts: counts, draw: trialSeed(c.spec.Seed, key, counts.made)}
		if best == nil || candidate.before(*best) {
			best = new(candidate)
		}
	}
	if best == nil {
		return Decision{Stop: stop}
	}
	return Decision{Trial: c.trialOf(c.order[best.index])}
}

// A turn is the place of a configuration's next run in the rounds.
type turn struct {
	index int
	runCounts
	// draw orders the configurations within a round.
	draw uint64
}

func (t turn) before(other turn) bool {
	return cmp.Or(cmp.Compare(t.made, other.made), cmp.Compare(t.onFreeHost, other.onFreeHost), cmp.Compare(t.draw, other.draw)) < 0
}
