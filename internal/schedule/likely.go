package schedule

import (
	"math"

	"harness/internal/modeling/compare"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
	"harness/internal/results"
)

// Replayed TPC-C campaigns with legacy data take 10 to 15 runs to a 10% claim where runs hardly
// differ, and 30 to 45 where they differ by 6% to 10%. Without legacy data they take about twice that.
// A host's noise is unknown before its first runs, so the guess is midway.
const (
	replayedTarget = 0.10
	// replayedSamples is for repeats that a rule chooses, which take the noise out of each sample.
	replayedSamples = 13
	replayedRuns    = 25
	withoutLegacy   = 2
	// assumedNoise is the relative deviation between repeats.
	assumedNoise = 0.05
)

// Where the model chooses the repeats, a sample is assumed to take so many runs: those of a campaign
// with no target, as simulated at assumedNoise, and those of one that aims at replayedTarget.
const (
	runsEachWithoutTarget = 1.75
	runsEachWithTarget    = 2
)

// Forecast is how many runs a campaign may make, time budgets apart. Plain is for every sample with its fewest repeats.
type Forecast struct{ Fewest, Likely, Plain, Most int }

// Runs is from before the first.
func (s Spec) Runs(repeats record.Repeats) Forecast {
	return Forecast{s.FewestRuns(repeats), s.LikelyRuns(repeats), s.MaxSamples() * repeats.Min, s.MaxSamples() * repeats.Max}
}

// RunsAfter counts those that are still to come.
func (s Spec) RunsAfter(done *results.Set) Forecast {
	repeats, unbegun := done.Rules().Repeats, max(0, s.MaxSamples()-len(done.Groups()))
	counts := Forecast{Plain: unbegun * repeats.Min, Most: unbegun * repeats.Max}
	for _, group := range done.Groups() {
		counts.Plain += group.Wanted()
		if group.Wanted() > 0 || group.Repeatable() || s.Strategy == record.Compare {
			counts.Most += max(group.Wanted(), repeats.Max-group.Runs())
		}
	}
	if s.Goal.TargetError == 0 && s.Strategy != record.Compare {
		counts.Fewest = counts.Plain
	}
	counts.Likely = min(max(s.RunsLeft(done, s.Progress(done), nil), counts.Fewest), counts.Most)
	return counts
}

// FewestRuns is what a campaign takes if every sample has its fewest repeats, and a target is met at the first chance.
func (s Spec) FewestRuns(repeats record.Repeats) int {
	if s.Strategy == record.Compare {
		return s.runsOfRounds(compare.MinPairs, repeats)
	}
	if s.Goal.TargetError > 0 {
		return min(s.MaxSamples(), sampling.MinSamples) * repeats.Min
	}
	return s.MaxSamples() * repeats.Min
}

// LikelyRuns is a guess from before the first run. It leaves out the time budget.
func (s Spec) LikelyRuns(repeats record.Repeats) int {
	samples := float64(s.MaxSamples())
	switch {
	case s.Strategy == record.Compare:
		return s.runsOfRounds(likelyRounds, repeats)
	case !repeats.ByModel && s.Goal.TargetError > 0:
		return int(math.Round(min(samples, s.scaleToTarget(replayedSamples)))) * likelyRepeats(repeats, assumedNoise)
	case !repeats.ByModel:
		return s.MaxSamples() * likelyRepeats(repeats, assumedNoise)
	case s.Goal.TargetError > 0:
		return int(math.Round(min(s.scaleToTarget(replayedRuns), samples*s.runsEach(repeats))))
	}
	return int(math.Round(samples * s.runsEach(repeats)))
}

// runsEach is the runs that a model is assumed to spend on a sample, at most, before its campaign ends.
func (s Spec) runsEach(repeats record.Repeats) float64 {
	if s.Goal.TargetError == 0 {
		return runsEachWithoutTarget
	}
	return min(max(runsEachWithoutTarget, runsEachWithTarget*s.effort()), float64(repeats.Max))
}

// effort compares the target with the replayed one. Noise averages out with the root of the runs, so half the error takes four times as many.
func (s Spec) effort() float64 {
	ratio := replayedTarget / float64(s.Goal.TargetError)
	return ratio * ratio
}

// scaleToTarget scales only the part of a replayed count that is above what any claim takes.
func (s Spec) scaleToTarget(replayed float64) float64 {
	count := sampling.MinSamples + (replayed-sampling.MinSamples)*s.effort()
	if len(s.Legacy) == 0 {
		return count * withoutLegacy
	}
	return count
}

// likelyRepeats is how many runs the repeat rule takes at a relative deviation between them.
func likelyRepeats(repeats record.Repeats, noise float64) int {
	if !repeats.Adaptive() {
		return repeats.Min
	}
	// The normal sample size for a 95% interval, with z²/2 more runs for Student's t.
	const z = 1.96
	ratio := z * noise / float64(repeats.Precision)
	return max(repeats.Min, int(min(math.Ceil(ratio*ratio+z*z/2), float64(repeats.Max))))
}
