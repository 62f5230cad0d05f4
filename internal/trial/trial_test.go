package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// A fake is a testbed, its system and that system's cgroup. It notes what is done to it.
type fake struct {
	testbed.Testbed
	testbed.System
	events []string
	limits actuator.Limits
	server *fakeServer
	// failAt is an event that gives an error.
	failAt string
	// writeRate is what the kernel sees written, all the time.
	writeRate quantity.Bandwidth
	made      time.Time
}

var errInjected = errors.New("injected")

func (f *fake) note(event string) error {
	f.events = append(f.events, event)
	if event == f.failAt {
		return errInjected
	}
	return nil
}

func (f *fake) Start(context.Context, testbed.Request) (testbed.System, error) {
	return f, f.note("start")
}
func (f *fake) Server() engine.Server        { return f.server }
func (f *fake) Opened() []process.OpenedFile { return nil }
func (f *fake) Verify(actuator.Limits) error { return f.note("verify") }

func (f *fake) Reconfigure(testbed.Request) error { return f.note("reconfigure") }

func (f *fake) Usage() (actuator.Usage, error) {
	return actuator.Usage{Written: quantity.Bytes(float64(f.writeRate) * time.Since(f.made).Seconds())}, nil
}

func (f *fake) Actuators() []testbed.Actuator {
	return []testbed.Actuator{{Limiter: f, Limits: f.limits}}
}

func (f *fake) Apply(limits actuator.Limits) error {
	if limits == f.limits {
		return f.note("limit")
	}
	return f.note("lift")
}

func (f *fake) Close(_ context.Context, cause error) error {
	return errors.Join(cause, f.note("close"))
}

// A fakeServer reads so much between any two questions, of which the kernel sees nothing.
type fakeServer struct {
	engine.Server
	version  string
	readStep quantity.Bytes
	counters engine.Counters
	host     *fake
	// unproven is the opposite of AgreesWarm.
	unproven bool
	// dirtyStep is what it dirties, and writeStep what it writes out, between any two questions.
	dirtyStep, writeStep quantity.Bytes
}

func (s *fakeServer) AgreesWarm() bool { return !s.unproven }

func (s *fakeServer) Flush(context.Context) error {
	s.counters.Debt.Dirty = 0
	return s.host.note("flush")
}

func (s *fakeServer) Release() engine.Release {
	return engine.Release{Product: "Fake", Version: s.version}
}
func (s *fakeServer) Pool() quantity.Bytes         { return quantity.MiB }
func (s *fakeServer) Verify(engine.Settings) error { return nil }
func (s *fakeServer) Caching(engine.Settings) engine.Caching {
	return engine.Caching{Remedy: "mend it"}
}

func (s *fakeServer) Counters(context.Context) (engine.Counters, error) {
	s.counters.Read += s.readStep
	s.counters.Written += s.writeStep
	s.counters.Debt.Dirty += s.dirtyStep
	return s.counters, nil
}

type fakeWorkload struct {
	workload.Workload
	driver workload.Driver
	*fake
}

func (w fakeWorkload) Connect(context.Context, testbed.System, workload.Trial) (workload.Driver, error) {
	return w.driver, w.note("connect")
}

type fakeDriver struct{ host *fake }

func (d fakeDriver) Close(cause error) error { return errors.Join(cause, d.host.note("disconnect")) }

type fakeJob struct{ fakeDriver }

func (j fakeJob) Run(_ context.Context, window testbed.Window) (time.Duration, error) {
	window.Open()
	return 0, j.host.note("run")
}

func (j fakeJob) Finish(context.Context, collector.Trace) (workload.Report, error) {
	return workload.Report{Metrics: map[string]float64{"m": 7}}, j.host.note("finish")
}

type fakeLoad struct{ fakeDriver }

func (l fakeLoad) Start()                   { _ = l.host.note("send") }
func (l fakeLoad) OpenWindow()              { _ = l.host.note("open") }
func (l fakeLoad) Stop(time.Duration) error { return l.host.note("stop") }
func (fakeLoad) Commits() int64             { return 900 }
func (fakeLoad) LongestWait() time.Duration { return 0 }
func (fakeLoad) Idle() bool                 { return false }
func (fakeLoad) Failed() <-chan struct{}    { return nil }

func (fakeLoad) Pace()                 {}
func (fakeLoad) Queue() steady.Queue   { return steady.Queue{} }
func (fakeLoad) Throughput() string    { return workload.TPS }
func (fakeLoad) Window() record.Window { return record.Window{Series: []int64{900}} }

func (fakeLoad) Report(record.Window) (map[string]float64, record.Detail) {
	return map[string]float64{"m": 7}, record.Detail{}
}

func fakeTrial(mode workload.Mode) (*trial, *fake) {
	f := &fake{limits: actuator.Limits{CPU: 0.5}, server: &fakeServer{version: "1"}, made: time.Now()}
	f.server.host = f
	t := &trial{
		testbed: f, workload: fakeWorkload{driver: fakeJob{fakeDriver{f}}, fake: f},
		timing: record.Measure{Duration: time.Millisecond}, prepared: f.server.Release(), cores: 2, report: func(Activity) {}, result: &Result{},
		keeper: &keeper{timeout: idleTimeout}, writeBound: map[string]bool{},
	}
	if mode == workload.Timed {
		t.workload, t.request.Database = fakeWorkload{driver: fakeLoad{fakeDriver{f}}, fake: f}, &testbed.Database{Data: testbed.Data{Doubling: 1e9}}
	}
	return t, f
}

var sequences = map[workload.Mode]string{
	workload.ToItsEnd: "start connect limit run verify lift finish disconnect close",
	workload.Timed:    "start connect limit send verify open verify lift stop disconnect close",
}

func TestEveryWorkloadIsMeasuredUnderItsLimitsAndEndedWithout(t *testing.T) {
	for mode, want := range sequences {
		trial, f := fakeTrial(mode)
		err := trial.run(t.Context())
		if got := strings.Join(f.events, " "); err != nil || got != want || trial.result.Metrics["m"] != 7 {
			t.Errorf("%s: %s, with %v and %v", mode, got, trial.result.Metrics, err)
		}
	}
}

func TestAnErrorAtAnyStepFailsTheRunAndRemovesTheSystem(t *testing.T) {
	for mode, sequence := range sequences {
		for step := range strings.FieldsSeq(sequence) {
			if step == "send" || step == "open" {
				continue
			}
			trial, f := fakeTrial(mode)
			f.failAt = step
			err := trial.run(t.Context())
			if closed := f.events[len(f.events)-1] == "close"; !strings.Contains(fmt.Sprint(err), errInjected.Error()) || closed == (step == "start") {
				t.Errorf("%s, failing at %s: %v after %v", mode, step, err, f.events)
			}
		}
	}
}

func TestAnUpgradedServerIsNotMeasured(t *testing.T) {
	trial, f := fakeTrial(workload.Timed)
	f.server.version = "2"
	if err := trial.run(t.Context()); !strings.Contains(fmt.Sprint(err), "was Fake 1 when the campaign began, and is now Fake 2") {
		t.Error(err)
	}
}

func TestOnlyAStorageDomainExcusesCachedReads(t *testing.T) {
	wrote := func(n quantity.Bytes) *tracedActuator { return &tracedActuator{last: actuator.Usage{Written: n}} }
	for name, c := range map[string]struct {
		actuators actuators
		invalid   bool
	}{
		"one domain":            {actuators{wrote(50 << 20)}, true},
		"beside an idle domain": {actuators{wrote(50 << 20), wrote(1 << 10)}, true},
		"on a storage domain":   {actuators{wrote(1 << 10), wrote(50 << 20)}, false},
	} {
		trial, f := fakeTrial(workload.Timed)
		trial.actuators = c.actuators
		s := loadSteps{trial: trial, server: f.server}
		err := s.bypassed(snapshot{}, snapshot{server: engine.Counters{Read: 100 << 20}, kernel: actuator.Usage{Read: 10 << 20}})
		if (err != nil) != c.invalid {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadsThatAServerCountsLateAreNotTakenForCachedOnes(t *testing.T) {
	for name, c := range map[string]struct {
		lag time.Duration
		// The disk has read so many MiB after each second of the warm-up. The server counts 30 more in the window, and the disk none.
		read    []quantity.Bytes
		invalid bool
	}{
		"read within the lag":  {time.Second, []quantity.Bytes{0, 0, 30}, false},
		"read before the lag":  {time.Second, []quantity.Bytes{0, 30, 30}, true},
		"a server with no lag": {0, []quantity.Bytes{0, 0, 30}, true},
	} {
		trial, f := fakeTrial(workload.Timed)
		trial.actuators = actuators{&tracedActuator{}}
		s := loadSteps{trial: trial, server: f.server}
		for second, read := range c.read {
			s.remember(snapshot{at: time.Unix(int64(second), 0), server: engine.Counters{Lag: c.lag}, kernel: actuator.Usage{Read: read * quantity.MiB}})
		}
		err := s.bypassed(s.last, snapshot{server: engine.Counters{Read: 30 * quantity.MiB}, kernel: s.last.kernel})
		if (err != nil) != c.invalid {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadsThatTheKernelDidNotSeeInvalidateARun(t *testing.T) {
	trial, f := fakeTrial(workload.Timed)
	f.server.readStep = 50 * quantity.MiB
	if err := trial.run(t.Context()); err == nil || record.AsFault(err).Kind != record.Invalid || !strings.HasSuffix(err.Error(), "mend it") {
		t.Error(err)
	}
}
