package results

import (
	"fmt"
	"math"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/outlier"
	"harness/internal/quantity"
	"harness/internal/record"
)

// MaxFaults is how many faults, with no sound run, make a campaign give a configuration up.
const MaxFaults = 3

// Group is the runs of one configuration.
type Group struct {
	config dataset.Config
	key    string
	// seeds is of every run, and tells a trial's second result from its first.
	seeds map[uint64]bool
	// faults leaves out the ignored ones.
	faults int
	// killsWorkers says that each worker that took one of its trials died, so no other is risked.
	killsWorkers bool
	// hosts is kept on a pool only.
	hosts map[string]hostRuns
	// brief says that some run was too short for the host's CPU ticks to mean anything.
	brief bool
	// sound is the runs without a fault.
	sound []soundRun
	// saturated has the utilisation of each run that did not keep up. Those are not among the faults.
	saturated []soundRun
	// staleSaturated counts those that were set aside for drift.
	staleSaturated int
	elapsed        time.Duration
	// warm says that one of those runs was not its boot's first.
	warm bool

	// The rest is set by judge.
	sample dataset.Sample
	wanted int
	// repeatable says that the model may ask for one more run.
	repeatable bool
	imprecise  bool
}

// soundRun is what a group keeps of a run without a fault.
type soundRun struct {
	measurement
	signals     outlier.Observation
	utilisation quantity.Fraction
	// number is its place in the campaign, and round counts the earlier runs of its configuration.
	number, round int
	host          string
	// stale is why the run was set aside when its host drifted, and rejection why it is not accepted. Each may be "".
	stale, rejection string
}

// Config is the one that was run.
func (g *Group) Config() dataset.Config { return g.config }

// Key is that of the configuration.
func (g *Group) Key() string { return g.key }

// Runs counts those that have used up a repeat, which is all but the ignored faults.
func (g *Group) Runs() int { return g.faults + len(g.sound) + len(g.saturated) + g.staleSaturated }

// Trials counts every run, the ignored faults too.
func (g *Group) Trials() int { return len(g.seeds) }

// Noise is the relative deviation between the accepted runs. It is false where they cannot show one.
func (g *Group) Noise() (float64, bool) {
	if g.sample.Runs < 2 || g.sample.Mean == 0 {
		return 0, false
	}
	return g.sample.StdErr * math.Sqrt(float64(g.sample.Runs)) / math.Abs(g.sample.Mean), true
}

// RunsOn counts the runs that a worker made. It is 0 without a pool.
func (g *Group) RunsOn(host string) int { return g.hosts[host].runs }

// HasSeed says whether some run was made with the seed.
func (g *Group) HasSeed(seed uint64) bool { return g.seeds[seed] }

// Wanted is how many more runs the repeat rule asks for, as far as can be told now.
func (g *Group) Wanted() int { return g.wanted }

// Abandoned says that the configuration was given up with no accepted run.
func (g *Group) Abandoned() bool {
	return g.sample.Runs == 0 && g.wanted == 0 && !g.Forgotten() && !g.Saturated()
}

// Forgotten says that every sound run was set aside for drift, which leaves the configuration as if it had none.
func (g *Group) Forgotten() bool {
	return len(g.sound)+g.staleSaturated > 0 && len(g.current()) == 0 && !g.failing() && len(g.saturated) == 0
}

// Repeatable says that the configuration has a sample, and that a model may choose to run it again.
func (g *Group) Repeatable() bool { return g.repeatable }

// MeanElapsed is the machine time that a run has taken.
func (g *Group) MeanElapsed() time.Duration { return g.elapsed / time.Duration(len(g.seeds)) }

func (g *Group) failing() bool { return g.killsWorkers || g.faults >= MaxFaults }

// current indexes the sound runs that no drift has set aside.
func (g *Group) current() (indexes []int) {
	for i, run := range g.sound {
		if run.stale == "" {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (g *Group) setAside(drift record.Drift) {
	before := len(g.saturated)
	g.saturated = slices.DeleteFunc(g.saturated, func(run soundRun) bool { return run.host == drift.Host && run.number < drift.Before })
	g.staleSaturated += before - len(g.saturated)
	for i, run := range g.sound {
		if run.stale == "" && run.host == drift.Host && run.number < drift.Before {
			g.sound[i].stale = fmt.Sprintf("drift: the host's results moved by %+.0f%% before run %d", drift.Change.Percent(), drift.Before)
		}
	}
}

// judge filters the sound runs, summarises the accepted ones, and applies the repeat rule.
func (g *Group) judge(repeats record.Repeats, disturbed func(outlier.Observation) bool) {
	for i := range g.sound {
		run := &g.sound[i]
		run.rejection = run.stale
		if g.brief {
			run.signals.HostCPU, run.signals.Others = 0, 0
		}
		// Equal hosts differ in what else they keep in memory, and a server's own grows from run to run.
		if len(g.hosts) > 1 || g.warm {
			run.signals.HostMemory = 0
		}
	}
	current := g.current()
	observations := make([]outlier.Observation, len(current))
	for k, i := range current {
		observations[k] = g.sound[i].signals
	}
	for k, reason := range outlier.Filter(observations) {
		g.sound[current[k]].rejection = reason
	}
	if g.Saturated() {
		for _, i := range current {
			g.sound[i].rejection = "the configuration is saturated in other runs"
		}
		g.sample, g.wanted, g.repeatable, g.imprecise = dataset.Sample{}, max(0, repeats.Min-g.Runs()), false, false
		return
	}
	var accepted acceptedRuns
	for _, run := range g.sound {
		if run.rejection == "" {
			accepted = append(accepted, run.measurement)
		}
	}
	g.sample = accepted.summarize(g.config)
	if repeats.ByModel {
		g.wanted = 0
		// One run has no others for the filter to compare it with, so a disturbed one gets a second.
		needsRun := len(g.sound)+g.staleSaturated == 0 || len(current) == 1 && disturbed(observations[0])
		if needsRun && !g.failing() {
			g.wanted = 1
		}
		g.repeatable = g.sample.Runs > 0 && g.wanted == 0 && len(current) < repeats.Max && !g.failing()
		return
	}
	precise := g.sample.Runs >= 2 && g.sample.CI95() <= float64(repeats.Precision)*math.Abs(g.sample.Mean)
	g.wanted = g.runsWanted(repeats, precise)
	g.imprecise = repeats.Adaptive() && g.wanted == 0 && g.sample.Runs > 0 && !precise
}

func (g *Group) runsWanted(repeats record.Repeats, precise bool) int {
	accepted := g.sample.Runs
	switch {
	case g.killsWorkers, len(g.sound) == 0 && g.faults >= MaxFaults:
		return 0
	case !repeats.Adaptive():
		return max(0, repeats.Min-g.Runs())
	case accepted >= repeats.Max, precise && accepted >= repeats.Min:
		return 0
	case g.Runs()-accepted >= max(repeats.Max, MaxFaults):
		// Rejected runs are replaced, but not for ever.
		return 0
	}
	return max(1, repeats.Min-accepted)
}

// verdict is for a run that, if sound, is at that index among the group's sound ones.
func (g *Group) verdict(run record.Run, index int) Verdict {
	switch {
	case run.Fault != nil:
		return Verdict{faultStatus(run.Fault), run.Fault.Reason}
	case g.sound[index].rejection != "":
		return Verdict{Outlier, g.sound[index].rejection}
	}
	return Verdict{Status: Accepted}
}
