package trial

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/workload"
)

const (
	measured   = "connect limit send verify open verify lift stop disconnect"
	warmTrial  = "reconfigure flush " + measured
	freshTrial = "start " + measured
)

// A series is trials in a row on one fake.
type series struct {
	*testing.T
	*fake
	// model is copied for each trial.
	model *trial
}

func newSeries(t *testing.T, start record.Start) series {
	model, f := fakeTrial(workload.Timed)
	model.timing.Start, model.request.Lasting = start, true
	t.Cleanup(func() { _ = model.keeper.drop(t.Context()) })
	return series{t, f, model}
}

// happened takes the keeper's lock, under which an idle server is closed.
func (s series) happened() string {
	s.model.keeper.mu.Lock()
	defer s.model.keeper.mu.Unlock()
	return strings.Join(s.events, " ")
}

// next makes a trial, and requires these events of it.
func (s series) next(want string) (record.Run, error) {
	s.Helper()
	trial := *s.model
	trial.result, s.events = &Result{}, nil
	err := trial.run(s.Context())
	if got := s.happened(); got != want {
		s.Fatalf("%s, with %v, and not\n%s", got, err, want)
	}
	return trial.result.Run, err
}

func (s series) sound(want string) record.Run {
	s.Helper()
	run, err := s.next(want)
	if err != nil {
		s.Fatal(err)
	}
	return run
}

func TestAKeptServerIsFlushedAndItsLimitsProvedAgain(t *testing.T) {
	s := newSeries(t, record.WarmStart)
	s.model.request.Database.Data.Doubling = 90_000
	first, second := s.sound(freshTrial).Boot, s.sound(warmTrial).Boot
	if first.ID == "" || first != (record.Boot{ID: first.ID, Position: 1}) || second != (record.Boot{ID: first.ID, Position: 2, Age: 0.01}) {
		t.Errorf("%+v, then %+v", first, second)
	}
}

func TestAServerThatCannotBeReusedIsReplacedWithoutAFault(t *testing.T) {
	for step, want := range map[string]string{"reconfigure": "reconfigure close ", "flush": "reconfigure flush close "} {
		s := newSeries(t, record.WarmStart)
		first := s.sound(freshTrial).Boot
		s.failAt = step
		if second := s.sound(want + freshTrial).Boot; second.ID == first.ID || second.Position != 1 {
			t.Errorf("%s: %+v, then %+v", step, first, second)
		}
	}
}

func TestAnAgedDatabaseIsRestored(t *testing.T) {
	s := newSeries(t, record.WarmStart)
	s.model.request.Database.Data.Doubling = int64(math.Round(1.5 * 900 / float64(maxAge)))
	s.sound(freshTrial)
	s.sound(warmTrial)
	if boot := s.sound("close " + freshTrial).Boot; boot.Age != 0 {
		t.Errorf("%+v", boot)
	}
}

func TestAFaultEndsTheBoot(t *testing.T) {
	s := newSeries(t, record.WarmStart)
	s.sound(freshTrial)
	s.server.readStep = 50 * quantity.MiB
	if run, err := s.next(warmTrial + " close"); err == nil || record.AsFault(err).Kind != record.Invalid || run.Boot.Position != 2 {
		t.Errorf("%+v: %v", run.Boot, err)
	}
	s.server.readStep = 0
	s.sound(freshTrial)
}

func TestAnIdleServerIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSeries(t, record.WarmStart)
		s.sound(freshTrial)
		time.Sleep(idleTimeout - time.Second)
		s.sound(warmTrial)
		time.Sleep(idleTimeout + time.Second)
		synctest.Wait()
		if got := s.happened(); got != warmTrial+" close" {
			t.Error(got)
		}
		s.sound(freshTrial)
	})
}

func TestAutoKeepsOnlyWhatIsKnownToAgree(t *testing.T) {
	unproven, cached := newSeries(t, record.AutoStart), newSeries(t, record.AutoStart)
	unproven.server.unproven, cached.model.request.Database.Settings.Cache = true, engine.SizedCache
	unproven.sound(freshTrial + " close")
	cached.sound(freshTrial + " close")
}

// With an automatic warm-up, the transactions begin before the limits.
const settled = "connect send limit verify open verify lift stop disconnect"

func newSettlingSeries(t *testing.T, start record.Start) series {
	s := newSeries(t, start)
	s.model.timing.AutoWarmup, s.model.timing.Warmup = true, time.Minute
	return s
}

func TestAutoStartsAgainWhereWritesAreTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		auto, warm := newSettlingSeries(t, record.AutoStart), newSettlingSeries(t, record.WarmStart)
		for _, s := range []series{warm, auto} {
			s.limits.Write = quantity.Bandwidth(2 * quantity.MiB)
			s.sound("start " + settled)
			s.sound("reconfigure flush " + settled)
			s.writeRate, s.model.request.Config = s.limits.Write, dataset.Config{dataset.IO: dataset.Number(2)}
			if s == warm {
				s.sound("reconfigure flush " + settled)
			}
		}
		if boot := auto.sound("reconfigure flush connect send limit disconnect close start " + settled).Boot; boot.Position != 1 {
			t.Errorf("%+v", boot)
		}
		// It has learned not to try.
		auto.sound("close start " + settled)
	})
}

func TestOnlyAPoolThatWritesPagesOutIsDirtiedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		warmup := func(writeStep quantity.Bytes) time.Duration {
			s := newSettlingSeries(t, record.WarmStart)
			s.server.dirtyStep, s.server.writeStep = quantity.MiB, writeStep
			fresh, warm := s.sound("start "+settled), s.sound("reconfigure flush "+settled)
			if warm.Warmup >= fresh.Warmup {
				t.Errorf("a warm start took %v, and a fresh one %v", warm.Warmup, fresh.Warmup)
			}
			return warm.Warmup
		}
		if holding, writing := warmup(0), warmup(quantity.MiB); writing <= holding {
			t.Errorf("a pool that writes pages out took %v, and one that holds them %v", writing, holding)
		}
	})
}
