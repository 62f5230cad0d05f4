package campaign

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/outlier"
	"harness/internal/quantity"
	"harness/internal/record"
)

// RunStatus is the verdict on a run.
type RunStatus string

// Only accepted runs reach a sample.
const (
	Accepted RunStatus = "accepted"
	Outlier  RunStatus = "outlier"
	Unsteady RunStatus = "unsteady"
	Invalid  RunStatus = "invalid"
	Failed   RunStatus = "failed"
)

// Verdict is derived from all of a configuration's runs, so a later run can change it.
type Verdict struct {
	Status RunStatus `json:"status"`
	Reason string    `json:"reason,omitempty"`
}

func faultVerdict(fault *record.Fault) Verdict {
	switch fault.Kind {
	case record.Invalid:
		return Verdict{Invalid, fault.Reason}
	case record.NoSteadyMean:
		return Verdict{Unsteady, fault.Reason}
	default:
		return Verdict{Failed, fault.Reason}
	}
}

// patience is how many faults, with no sound run, make a configuration hopeless.
const patience = 3

// A tally is what the ledger knows of one configuration.
type tally struct {
	config dataset.Config
	// faults leaves out the excused ones.
	faults int
	// lethal says that a trial was given up for killing its workers, so no other is risked.
	lethal bool
	// seeds is of every run, and tells a trial's second result from its first.
	seeds map[uint64]bool
	// hosts is kept on a pool only.
	hosts map[string]hostTally
	// brief says that some run was too short for the host's CPU ticks to mean anything.
	brief bool
	// sound is the runs without a fault, and rejections the filter's word on each.
	sound      []outlier.Observation
	rejections []string
	// unsteady says, for each sound run, that its fixed window showed no steady rate.
	unsteady []bool
	sample   dataset.Sample
	// wanted is how many more runs the repeat rule asks for, as far as can be told now.
	wanted    int
	imprecise bool
}

func (t *tally) runs() int { return t.faults + len(t.sound) }

func (t *tally) judge(repeats record.Repeats) {
	for i := range t.sound {
		if t.brief {
			t.sound[i].HostCPU, t.sound[i].Others = 0, 0
		}
		// Equal hosts differ in what else they keep in memory.
		if len(t.hosts) > 1 {
			t.sound[i].HostMemory = 0
		}
	}
	t.rejections = outlier.Filter(t.sound)
	var values []float64
	unsteady := 0
	for i, run := range t.sound {
		if t.rejections[i] != "" {
			continue
		}
		values = append(values, run.Metric)
		if t.unsteady[i] {
			unsteady++
		}
	}
	if t.sample = (dataset.Sample{}); len(values) > 0 {
		t.sample = dataset.Summarize(t.config, values)
		t.sample.Unsteady = unsteady
	}
	accepted := len(values)
	precise := accepted >= 2 && t.sample.CI95() <= float64(repeats.Precision)*math.Abs(t.sample.Mean)
	switch {
	case t.lethal, len(t.sound) == 0 && t.faults >= patience:
		t.wanted = 0
	case !repeats.Adaptive():
		t.wanted = max(0, repeats.Min-t.runs())
	case accepted >= repeats.Max, precise && accepted >= repeats.Min:
		t.wanted = 0
	case t.runs()-accepted >= max(repeats.Max, patience):
		// Rejected runs are replaced, but not for ever.
		t.wanted = 0
	default:
		t.wanted = max(1, repeats.Min-accepted)
	}
	t.imprecise = repeats.Adaptive() && t.wanted == 0 && accepted > 0 && !precise
}

// A ledger derives verdicts, samples and progress from a campaign's runs. It
// holds a few numbers a run, never the run.
type ledger struct {
	experiment *experiment.Experiment
	cores      int
	byKey      map[string]*tally
	// started is in the order first measured.
	started []*tally
	totals  record.Progress
	// guestStamps is by host.
	guestStamps map[string]string
	baseline    baseline
	excuses     record.IgnoredFaults
}

func newLedger(e *experiment.Experiment, cores int) *ledger {
	return &ledger{experiment: e, cores: cores, byKey: map[string]*tally{}, guestStamps: map[string]string{}, baseline: baseline{pooled: e.Pool() != ""}, totals: record.Progress{Warned: map[record.WarningKind]int{}}}
}

// add enters a run without judging it. Its tally must be judged before the ledger is read.
func (l *ledger) add(run record.Run) *tally {
	key := run.Config.Key()
	t := l.byKey[key]
	if t == nil {
		t = &tally{config: run.Config, seeds: map[uint64]bool{}}
		l.byKey[key], l.started = t, append(l.started, t)
	}
	l.guestStamps[run.Host] = cmp.Or(l.guestStamps[run.Host], run.GuestStamp)
	l.baseline.add(run)
	l.totals.Runs++
	l.totals.Spent += run.Elapsed
	if t.seeds[run.Seed] = true; run.Emulated {
		l.totals.Emulated++
	}
	if l.experiment.Pool() != "" && run.Host != "" {
		t.noteHost(run, l.experiment.Metric)
	}
	if run.Fault != nil {
		if l.totals.Runs > l.excuses.IgnoredThrough && !slices.Contains(l.excuses.Dismissed, run.Host) {
			t.faults, t.lethal = t.faults+1, t.lethal || run.Fault.Kind == record.Lost
		}
		switch run.Fault.Kind {
		case record.Invalid:
			l.totals.Invalid++
		case record.NoSteadyMean:
			l.totals.Unsteady++
		default:
			l.totals.Failed++
		}
		return t
	}
	for _, warning := range run.Warnings {
		l.totals.Warned[warning.Kind]++
	}
	t.brief = t.brief || run.Use.Span < time.Second/2
	t.unsteady = append(t.unsteady, run.Steady != nil && !*run.Steady)
	t.sound = append(t.sound, outlier.Observation{
		Metric: run.Metrics[l.experiment.Metric], HostCPU: run.Use.HostCPU, HostMemory: run.Use.HostMemory,
		Others: quantity.Fraction(run.Use.OtherCPU) / quantity.Fraction(l.cores),
	})
	return t
}

// record enters a new run and judges it.
func (l *ledger) record(run record.Run) (*tally, Verdict) {
	t := l.add(run)
	t.judge(l.experiment.Measure.Repeats)
	return t, t.verdict(run, len(t.sound)-1)
}

// verdict is for a run that, if sound, is at that index among the tally's sound ones.
func (t *tally) verdict(run record.Run, index int) Verdict {
	switch {
	case run.Fault != nil:
		return faultVerdict(run.Fault)
	case t.rejections[index] != "":
		return Verdict{Outlier, t.rejections[index]}
	}
	return Verdict{Status: Accepted}
}

// samples is in the order first measured.
func (l *ledger) samples() []dataset.Sample {
	samples := []dataset.Sample{}
	for _, t := range l.started {
		if t.sample.Runs > 0 {
			samples = append(samples, t.sample)
		}
	}
	return samples
}

func (l *ledger) abandoned() (configs []dataset.Config) {
	for _, t := range l.started {
		if t.sample.Runs == 0 && t.wanted == 0 {
			configs = append(configs, t.config)
		}
	}
	return configs
}

// progress counts what has been done, and what is left if the campaign goes on to so many configurations.
func (l *ledger) progress(planned int) record.Progress {
	p := l.totals
	p.Configurations, p.Warned = len(l.experiment.Configs), maps.Clone(p.Warned)
	finished, finishedRuns := 0, 0
	for _, t := range l.started {
		p.Accepted += t.sample.Runs
		p.Outliers += len(t.sound) - t.sample.Runs
		p.RunsLeft += t.wanted
		switch {
		case t.sample.Runs > 0:
			p.Samples++
		case t.wanted == 0:
			p.Abandoned++
		}
		if t.imprecise {
			p.Imprecise++
		}
		if t.wanted == 0 {
			finished, finishedRuns = finished+1, finishedRuns+t.runs()
		}
	}
	each := float64(l.experiment.Measure.Repeats.Min)
	if finished > 0 {
		each = max(each, float64(finishedRuns)/float64(finished))
	}
	p.RunsLeft += int(math.Round(each * float64(max(0, planned-len(l.started)))))
	if p.Runs > 0 {
		p.TrialTime = p.Spent / time.Duration(p.Runs)
	}
	return p
}
