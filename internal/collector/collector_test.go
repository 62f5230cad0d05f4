package collector_test

import (
	"errors"
	"syscall"
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/hosttest"
	"harness/internal/testbed"
)

func TestTraceSeparatesTheGroupFromOthers(t *testing.T) {
	machine := hosttest.Machine(t)
	spin := func(role string, limits actuator.Limits) *actuator.Cgroup {
		group, err := machine.Group(role)
		hosttest.Must(t, err)
		hosttest.Must(t, group.Apply(limits))
		_, err = machine.Launch(group, testbed.Program{Args: []string{"sh", "-c", "while :; do :; done"}, Dir: "/"})
		hosttest.Must(t, err)
		return group
	}
	spin("other", actuator.Limits{CPU: 0.6})
	tracing := collector.Start(spin("traced", actuator.Limits{CPU: 0.3}).Usage)
	time.Sleep(2200 * time.Millisecond)
	trace, err := tracing.Stop()
	hosttest.Must(t, err)
	hosttest.Near(t, "the group's CPU", float64(trace.Mean.CPU), 0.3, 0.1)
	var spans time.Duration
	for _, point := range trace.Points {
		spans += point.Span
	}
	if len(trace.Points) < 2 || spans != trace.Mean.Span || trace.Mean.OtherCPU < 0.4 || trace.Mean.HostMemory <= trace.Mean.Memory || trace.Mean.Memory == 0 {
		t.Errorf("%+v", trace)
	}
}

func TestFailedReadingIsNoTrace(t *testing.T) {
	gone := errors.New("gone")
	if _, err := collector.Start(func() (actuator.Usage, error) { return actuator.Usage{}, gone }).Stop(); !errors.Is(err, gone) {
		t.Error(err)
	}
}

// BenchmarkOverhead reports the share of one core that tracing a real cgroup takes.
func BenchmarkOverhead(b *testing.B) {
	group, err := hosttest.Machine(b).Group("idle")
	hosttest.Must(b, err)
	used := func() time.Duration {
		var usage syscall.Rusage
		hosttest.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for b.Loop() {
		tracing := collector.Start(group.Usage)
		time.Sleep(10 * time.Second)
		_, err := tracing.Stop()
		hosttest.Must(b, err)
	}
	b.ReportMetric(100*(used()-before).Seconds()/b.Elapsed().Seconds(), "%core")
}
