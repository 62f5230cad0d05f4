package trial

import (
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/record"
	"harness/internal/testbed"
)

func TestProofOfUse(t *testing.T) {
	limits := actuator.Limits{CPU: 0.5, Read: 8 << 20, Write: 8 << 20, IOPS: 1000}
	for name, c := range map[string]struct {
		use        record.Use
		exceeded   bool
		bottleneck record.Bottleneck
	}{
		"idle":                     {record.Use{CPU: 0.1}, false, record.NoBottleneck},
		"at the quota":             {record.Use{CPU: 0.51, Read: 7 << 20}, false, "cpu"},
		"past the quota":           {record.Use{CPU: 0.6}, true, "cpu"},
		"at the read limit":        {record.Use{Read: 8 << 20, Write: 7 << 20}, false, "io_read"},
		"past the read limit":      {record.Use{Read: 10 << 20}, true, "io_read"},
		"past on writes":           {record.Use{Write: 10 << 20}, true, "io_write"},
		"past on operations":       {record.Use{WriteIOPS: 1300}, true, "iops"},
		"reads and writes in turn": {record.Use{Read: 3 << 20, Write: 5 << 20}, false, "io"},
		"host is full":             {record.Use{CPU: 0.2, HostCPU: 0.97}, false, record.HostCPU},
		"asleep on a full host":    {record.Use{CPU: 0.002, HostCPU: 1}, false, record.NoBottleneck},
	} {
		c.use.Span = 30 * time.Second
		if err := exceeded("", limits, c.use); (err != nil) != c.exceeded {
			t.Errorf("%s: %v", name, err)
		}
		if got := bottleneck(limits, c.use); got != c.bottleneck {
			t.Errorf("%s: the bottleneck is %s", name, got)
		}
	}
}

func TestContentionNeedsABrokenPromise(t *testing.T) {
	for name, c := range map[string]struct {
		limits actuator.Limits
		use    record.Use
		warned bool
	}{
		"the driver took part of two cores":     {actuator.Limits{CPU: 2}, record.Use{CPU: 1.5, HarnessCPU: 0.5}, true},
		"a neighbour took half of the promise":  {actuator.Limits{CPU: 1}, record.Use{CPU: 0.5, OtherCPU: 1.5}, true},
		"a sleeper wants nothing":               {actuator.Limits{}, record.Use{CPU: 0.002, OtherCPU: 1.997}, false},
		"a neighbour left enough":               {actuator.Limits{CPU: 0.25}, record.Use{CPU: 0.25, OtherCPU: 1}, false},
		"the server did not want what was left": {actuator.Limits{}, record.Use{CPU: 0.1, OtherCPU: 1}, false},
	} {
		c.use.Span = 10 * time.Second
		if got := contention(newActuators([]testbed.Actuator{{Limits: c.limits}}).promised(2), c.use, 2); (got != nil) != c.warned {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestOnlyAShortRunOutrunsItsLimit(t *testing.T) {
	for use, warned := range map[record.Use]bool{
		{Span: 4 * time.Millisecond, Write: 125 << 20}: true,
		{Span: 4 * time.Millisecond, Write: 8 << 20}:   false,
		{Span: 3 * time.Second, Write: 10 << 20}:       false,
	} {
		if got := outran("", actuator.Limits{Write: 8 << 20}, use); (got != nil) != warned {
			t.Errorf("%+v: %v", use, got)
		}
	}
}
