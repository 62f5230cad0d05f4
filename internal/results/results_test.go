package results

import (
	"errors"
	"maps"
	"testing"
	"time"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/record"
)

const metric = "seconds"

func rules(least, most int) Rules {
	return Rules{Metric: metric, Repeats: record.Repeats{Min: least, Max: most, Precision: 0.05}, Cores: 2}
}

func sound(level, value float64) record.Run {
	return record.Run{Config: dataset.Config{"a": dataset.Number(level)}, Metrics: map[string]float64{metric: value}}
}

func faulty(level float64, kind record.FaultKind) record.Run {
	run := sound(level, 1)
	run.Fault = &record.Fault{Kind: kind, Reason: "it went wrong"}
	return run
}

func replay(t *testing.T, rules Rules, runs ...record.Run) *Set {
	t.Helper()
	s, err := Replay(rules, func(yield func(record.Run, error) bool) {
		for _, run := range runs {
			if !yield(run, nil) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAStepWithinTheTargetErrorIsNoDrift(t *testing.T) {
	for _, c := range []struct {
		target quantity.Fraction
		step   float64
		drifts int
	}{{0.1, 1.08, 0}, {0.05, 1.08, 1}, {0.1, 1.12, 1}, {0.3, 1.12, 1}} {
		var runs []record.Run
		for _, speed := range []float64{1, 1, c.step, c.step} {
			for level := 1.0; level <= 4; level++ {
				runs = append(runs, sound(level, level*speed))
			}
		}
		s := replay(t, Rules{Metric: metric, Repeats: record.Repeats{Min: 1, Max: 30, ByModel: true}, TargetError: c.target, Cores: 2}, runs...)
		if s.Drifts() != c.drifts {
			t.Errorf("%+v gave %d drifts", c, s.Drifts())
		}
	}
}

func TestRejectedRunsAreKeptAndReplaced(t *testing.T) {
	runs := []record.Run{sound(1, 20), faulty(1, record.Invalid), sound(1, 10), sound(1, 10.02), sound(1, 9.99), sound(1, 10.01), sound(1, 9.98)}
	s := New(rules(5, 9))
	for i, run := range runs {
		s.Add(run)
		if finished := len(s.Unfinished()) == 0; finished != (i == len(runs)-1) {
			t.Fatalf("after run %d, finished is %v", i+1, finished)
		}
	}
	p, sample := s.Progress(1), s.Samples()[0]
	if p.Runs != 7 || p.Accepted != 5 || p.Outliers != 1 || p.Invalid != 1 || sample.Mean > 10.1 {
		t.Errorf("%+v gives %+v", p, sample)
	}
	cursor := s.Cursor()
	for i, want := range []RunStatus{Outlier, Invalid, Accepted, Accepted, Accepted, Accepted, Accepted} {
		if run, err := cursor.Judge(runs[i], record.Detail{}); err != nil || run.Number != i+1 || run.Status != want {
			t.Errorf("run %d is %s, not %s: %v", run.Number, run.Status, want, err)
		}
	}
	if !cursor.Done() {
		t.Error("the cursor expects more runs")
	}
}

func TestCursorRefusesAnotherCampaignsRuns(t *testing.T) {
	s := replay(t, rules(3, 30), sound(1, 10), faulty(2, record.Crashed))
	for _, run := range []record.Run{sound(2, 10), sound(3, 10)} {
		if _, err := s.Cursor().Judge(run, record.Detail{}); !errors.Is(err, errReplaced) {
			t.Errorf("%v: %v", run.Config, err)
		}
	}
}

func TestUnsteadyRunsStayOutOfTheDatasetAndBlameNoHost(t *testing.T) {
	s, streaks := New(rules(3, 30)), FaultStreaks{}
	for range MaxFaults {
		for _, run := range []record.Run{faulty(1, record.NoSteadyMean), faulty(2, record.NoSteadyMean)} {
			verdict := s.Add(run)
			if streak := streaks.Extend(s, run); streak != 0 || verdict != (Verdict{Unsteady, "it went wrong"}) {
				t.Fatalf("%+v, in a streak of %d", verdict, streak)
			}
		}
	}
	if p := s.Progress(2); p.Samples != 0 || p.Abandoned != 2 || p.Unsteady != 2*MaxFaults || p.Failed+p.Invalid != 0 {
		t.Errorf("%+v", p)
	}
}

func TestIgnoredFaultsUseUpNoRepeats(t *testing.T) {
	crash := faulty(1, record.Crashed)
	crash.Host = "a"
	for _, c := range []struct {
		ignored   record.IgnoredFaults
		abandoned int
	}{
		{record.IgnoredFaults{}, 1},
		{record.IgnoredFaults{IgnoredThrough: 1}, 0},
		{record.IgnoredFaults{Dismissed: []string{"a"}}, 0},
		{record.IgnoredFaults{Dismissed: []string{"b"}}, 1},
	} {
		r := rules(3, 30)
		r.Ignored = c.ignored
		if p := replay(t, r, crash, crash, crash).Progress(1); p.Abandoned != c.abandoned || p.Failed != 3 {
			t.Errorf("%+v: %+v", c.ignored, p)
		}
	}
}

func TestAHostKeepsItsGuests(t *testing.T) {
	run := func(host, stamp string) record.Run {
		run := sound(1, 10)
		run.Host, run.GuestStamp = host, stamp
		return run
	}
	s := replay(t, rules(1, 1), run("a", "first"))
	otherHost, same, changed := s.GuestsChanged(run("b", "second")), s.GuestsChanged(run("a", "first")), s.GuestsChanged(run("a", "second"))
	if otherHost || same || !changed {
		t.Error(otherHost, same, changed)
	}
}

func TestASampleHasItsMeanUseInItsParametersUnits(t *testing.T) {
	run := func(cores quantity.Cores) record.Run {
		return record.Run{
			Config: dataset.Config{"db.io_read": dataset.Number(8)}, Metrics: map[string]float64{metric: 1},
			Use: record.Use{Span: time.Second, CPU: 9}, Domains: map[string]record.Use{"db": {CPU: cores, Read: quantity.Bandwidth(4 * quantity.MiB)}},
		}
	}
	if got := replay(t, rules(2, 2), run(0.25), run(0.75)).Samples()[0].Use; !maps.Equal(got, dataset.Use{"db.cpu": 0.5, "db.io_read": 4}) {
		t.Error(got)
	}
}

func TestOneSaturatedRunInThreeLeavesNoSample(t *testing.T) {
	runs := []record.Run{faulty(1, record.Saturated), sound(1, 10), sound(1, 10), sound(1, 10)}
	for count, samples := range map[int]int{1: 0, 3: 0, 4: 1} {
		s := replay(t, rules(3, 9), runs[:count]...)
		if p := s.Progress(1); len(s.Samples()) != samples || p.SaturatedConfigurations != 1-samples || p.Abandoned+p.Failed > 0 {
			t.Errorf("%d runs: %+v", count, p)
		}
	}
}
