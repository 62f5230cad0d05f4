// Package results derives verdicts, samples and progress from a campaign's runs.
// It does no I/O, and the same runs always give the same results. Of the project
// it imports only dataset, outlier, quantity and record.
package results

import (
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/outlier"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Rules is all that results depend on, besides the runs.
type Rules struct {
	// Metric is the one that is filtered and repeated for.
	Metric  string
	Repeats record.Repeats
	// TargetError is the experiment file's, or 0.
	TargetError quantity.Fraction
	// Cores is the size of each host that made the runs.
	Cores int
	// OnPool says that workers made the runs. Otherwise one host made them all, whatever its name was at the time.
	OnPool  bool
	Ignored record.IgnoredFaults
}

// Set is the results of one campaign. It holds a few numbers a run, never the run.
type Set struct {
	rules Rules
	// groups is in the order first measured. One whose runs were all set aside for drift starts again.
	groups   []*Group
	byKey    map[string]*Group
	totals   record.Progress
	baseline baseline
	restarts restarts
	// watches is by host.
	watches map[string]*watch
	// latestHost made the latest sound run, and latestWasRepeat says that its configuration had an earlier one.
	latestHost      string
	latestWasRepeat bool
	// quietest is the least share of the host that other processes took in any run that was long enough to tell.
	quietest quantity.Fraction
}

// New returns a set with no runs.
func New(rules Rules) *Set {
	return &Set{
		rules:    rules,
		byKey:    map[string]*Group{},
		totals:   record.Progress{Warned: map[record.WarningKind]int{}},
		baseline: newBaseline(),
		watches:  map[string]*watch{},
		restarts: restarts{running: map[string]dataset.Config{}},
		quietest: 1,
	}
}

// Replay derives a set from stored runs. It judges each configuration once, where Add would at every run.
func Replay(rules Rules, runs iter.Seq2[record.Run, error]) (*Set, error) {
	s := New(rules)
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		s.enter(failIfTooLarge(run))
	}
	s.judge(s.groups...)
	return s, nil
}

func (s *Set) judge(groups ...*Group) {
	for _, group := range groups {
		group.judge(s.rules.Repeats, s.disturbed)
	}
}

// disturbed says whether other processes took much more of the host than in the campaign's quietest run.
func (s *Set) disturbed(run outlier.Observation) bool { return outlier.Disturbed(run, s.quietest) }

// Add enters a new run and judges it.
func (s *Set) Add(run record.Run) Verdict {
	quietest, drifts := s.quietest, s.Drifts()
	group := s.enter(run)
	if s.Drifts() > drifts || s.rules.Repeats.ByModel && s.quietest < quietest {
		s.judge(s.groups...)
	} else {
		s.judge(group)
	}
	return group.verdict(run, len(group.sound)-1)
}

// enter returns the run's group, which must be judged before the set is read.
func (s *Set) enter(run record.Run) *Group {
	key := run.Config.Key()
	group := s.byKey[key]
	if group == nil {
		group = &Group{config: run.Config, key: key, seeds: map[uint64]bool{}}
		s.byKey[key] = group
		s.groups = append(s.groups, group)
	}
	group.seeds[run.Seed] = true
	group.elapsed += run.Elapsed
	s.extendBaseline(run)
	s.restarts.note(s.hostKey(run.Host), run)
	s.totals.Runs++
	s.totals.Spent += run.Elapsed
	if run.Emulated {
		s.totals.Emulated++
	}
	if s.rules.OnPool && run.Host != "" {
		group.noteHost(run, s.rules.Metric)
	}
	if run.Fault != nil {
		s.enterFault(group, run)
	} else {
		s.enterSound(group, run)
	}
	return group
}

func (s *Set) enterFault(group *Group, run record.Run) {
	if run.Fault.Kind == record.Saturated {
		group.saturated = append(group.saturated, soundRun{
			measurement: measurementOf(run, s.rules.Metric), utilisation: run.Utilisation, number: s.totals.Runs, host: s.hostKey(run.Host),
		})
		s.totals.Saturated++
		return
	}
	ignored := s.rules.Ignored
	if s.totals.Runs > ignored.IgnoredThrough && !slices.Contains(ignored.Dismissed, run.Host) {
		group.faults++
		group.killsWorkers = group.killsWorkers || run.Fault.Kind == record.Lost
	}
	switch faultStatus(run.Fault) {
	case Invalid:
		s.totals.Invalid++
	case Unsteady:
		s.totals.Unsteady++
	default:
		s.totals.Failed++
	}
}

func (s *Set) enterSound(group *Group, run record.Run) {
	for _, warning := range run.Warnings {
		s.totals.Warned[warning.Kind]++
	}
	group.brief = group.brief || run.Use.Span < time.Second/2
	group.warm = group.warm || run.Boot.Position > 1
	if group.Forgotten() {
		// The model takes the last sample to be the newest.
		s.groups = append(slices.DeleteFunc(slices.Clone(s.groups), func(g *Group) bool { return g == group }), group)
	}
	signals := outlier.Observation{
		Metric:     run.Metrics[s.rules.Metric],
		HostCPU:    run.Use.HostCPU,
		HostMemory: run.Use.HostMemory,
		Others:     quantity.Fraction(run.Use.OtherCPU) / quantity.Fraction(s.rules.Cores),
	}
	group.sound = append(group.sound, soundRun{
		measurement: measurementOf(run, s.rules.Metric), signals: signals, utilisation: run.Utilisation,
		number: s.totals.Runs, round: group.Trials() - 1, host: s.hostKey(run.Host),
	})
	if !group.brief {
		s.quietest = min(s.quietest, signals.Others)
	}
	s.latestHost, s.latestWasRepeat = s.hostKey(run.Host), len(group.current()) > 1
	s.watchDrift(group, run)
}

// Rules is those that the set was made with.
func (s *Set) Rules() Rules { return s.rules }

// Runs counts every run, whatever its verdict.
func (s *Set) Runs() int { return s.totals.Runs }

// Drifts counts the times that a host was found to have drifted.
func (s *Set) Drifts() int { return len(s.totals.Drifts) }

// MostDrifts is the count of the host that drifted most often.
func (s *Set) MostDrifts() (most int) {
	counts := map[string]int{}
	for _, drift := range s.totals.Drifts {
		counts[drift.Host]++
		most = max(most, counts[drift.Host])
	}
	return most
}

// Spent is the machine time of all the runs.
func (s *Set) Spent() time.Duration { return s.totals.Spent }

// Groups has one for each configuration with a run, in the order first measured.
func (s *Set) Groups() []*Group { return s.groups }

// Group is nil if the configuration with this key has no run.
func (s *Set) Group(key string) *Group { return s.byKey[key] }

// Has says whether one of the runs is the trial's.
func (s *Set) Has(trial record.Trial) bool {
	group := s.byKey[trial.Config.Key()]
	return group != nil && group.HasSeed(trial.Seed)
}

// Progress counts what has been done, and the runs left if the campaign goes on to so many
// configurations. It leaves out what the runs do not tell: the space, its clues and the model.
func (s *Set) Progress(planned int) record.Progress {
	p := s.totals
	p.Warned, p.Hosts = maps.Clone(p.Warned), s.hostShares()
	finished, finishedRuns := 0, 0
	for _, group := range s.groups {
		p.Accepted += group.sample.Runs
		p.Outliers += len(group.sound) - group.sample.Runs
		p.RunsLeft += group.wanted
		switch {
		case group.sample.Runs > 0:
			p.Samples++
		case group.Saturated():
			p.SaturatedConfigurations++
		case group.Abandoned():
			p.Abandoned++
		}
		if group.imprecise {
			p.Imprecise++
		}
		if group.wanted == 0 {
			finished++
			finishedRuns += group.Runs()
		}
	}
	runsEach := float64(s.rules.Repeats.Min)
	if finished > 0 {
		runsEach = max(runsEach, float64(finishedRuns)/float64(finished))
	}
	p.RunsLeft += int(math.Round(runsEach * float64(max(0, planned-len(s.groups)))))
	if p.Runs > 0 {
		p.TrialTime = p.Spent / time.Duration(p.Runs)
	}
	return p
}
