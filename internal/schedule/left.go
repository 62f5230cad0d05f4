package schedule

import (
	"math"
	"time"

	"harness/internal/record"
	"harness/internal/results"
)

// overrun is the share of its runs so far that a campaign with no estimate of its error is assumed to need again.
const overrun = 0.2

// RunsLeft is how many more runs a campaign is likely to make, within its budgets.
// The progress is that of the results, with a trial's time if one is known.
func (s Spec) RunsLeft(done *results.Set, p record.Progress, history record.ErrorHistory) int {
	left := s.runsToLastSample(done, p)
	if s.Goal.TargetError > 0 {
		toTarget := s.runsToTarget(done.Rules().Repeats, p, history)
		// With a sample of every configuration, a model goes on to its target by repeats.
		if done.Rules().Repeats.ByModel && s.MaxSamples() == s.distinct() {
			left = toTarget
		}
		left = min(left, toTarget)
	}
	if s.Goal.Time > 0 && p.TrialTime > 0 {
		left = min(left, max(0, int((s.Goal.Time-p.Spent)/p.TrialTime)))
	}
	return left
}

// runsToLastSample is the runs left if no target ends the campaign sooner.
func (s Spec) runsToLastSample(done *results.Set, p record.Progress) int {
	repeats := done.Rules().Repeats
	switch {
	case s.Strategy == record.Compare:
		begun := p.Runs/len(s.Configs) + 1
		return max(0, s.runsOfRounds(max(likelyRounds, begun+int(overrun*float64(begun))), repeats)-p.Runs)
	case repeats.ByModel:
		unmeasured := max(0, s.MaxSamples()-p.Samples-p.Abandoned-p.SaturatedConfigurations)
		each := (float64(runsSinceDrift(p)) + guessWeight*s.runsEach(repeats)) / float64(p.Samples+guessWeight)
		return max(1, int(math.Round(float64(unmeasured)*each)))
	case repeats.Adaptive():
		return s.runsToPrecision(done)
	}
	return p.RunsLeft
}

// runsToPrecision expects of each unfinished sample the repeats that its own scatter calls for.
// One with too few runs to show any gets the mean of the others.
func (s Spec) runsToPrecision(done *results.Set) int {
	repeats := done.Rules().Repeats
	known, sum := 0, 0
	for _, group := range done.Groups() {
		if noise, ok := group.Noise(); ok {
			known, sum = known+1, sum+likelyRepeats(repeats, noise)
		}
	}
	usual := float64(likelyRepeats(repeats, assumedNoise))
	if known > 0 {
		usual = float64(sum) / float64(known)
	}
	left := usual * float64(max(0, s.MaxSamples()-len(done.Groups())))
	for _, group := range done.Groups() {
		if group.Wanted() == 0 {
			continue
		}
		total := usual
		if noise, ok := group.Noise(); ok {
			total = float64(likelyRepeats(repeats, noise))
		}
		left += max(float64(group.Wanted()), total-float64(group.Runs()))
	}
	return int(math.Round(left))
}

func runsSinceDrift(p record.Progress) int {
	if len(p.Drifts) == 0 {
		return p.Runs
	}
	return p.Runs - p.Drifts[len(p.Drifts)-1].Before + 1
}

// runsToTarget counts from the latest drift, as the model starts again there.
func (s Spec) runsToTarget(repeats record.Repeats, p record.Progress, history record.ErrorHistory) int {
	guess, made := s.LikelyRuns(repeats), runsSinceDrift(p)
	setAside := p.Runs - made
	origin := time.Duration(setAside) * p.TrialTime
	var since record.ErrorHistory
	for _, point := range history {
		if point.Runs > setAside {
			point.Spent -= origin
			since = append(since, point)
		}
	}
	if len(since) == 0 || p.TrialTime == 0 {
		return max(1, guess-made, int(overrun*float64(made)))
	}
	total := timeToTarget(since, s.Goal.TargetError, time.Duration(guess)*p.TrialTime)
	return max(1, int(math.Round(float64(origin+total-p.Spent)/float64(p.TrialTime))))
}
