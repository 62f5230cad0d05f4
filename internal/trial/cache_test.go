package trial

import (
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

type resizedGroup struct {
	testbed.Limiter
	usage actuator.Usage
	limit quantity.Bytes
}

func (g *resizedGroup) Usage() (actuator.Usage, error) { return g.usage, nil }

func (g *resizedGroup) Resize(limit quantity.Bytes) error {
	g.limit = limit
	return nil
}

// The last snapshot fell in a burst of reads, whose memory the kernel had counted and the server had not.
func TestTheCacheGetsNoMemoryFromAPoolThatHasFilled(t *testing.T) {
	const own, pool, cache = 116 * quantity.MiB, 40 * quantity.MiB, 8 * quantity.MiB
	group := &resizedGroup{usage: actuator.Usage{Memory: own + cache, Cache: cache}}
	s := &loadSteps{
		trial:  &trial{result: &Result{}, report: func(Activity) {}, actuators: newActuators([]testbed.Actuator{{Limiter: group}})},
		server: &fakeServer{counters: engine.Counters{Cached: pool}},
		driver: fakeLoad{},
		last:   snapshot{server: engine.Counters{Cached: pool - 12*quantity.MiB}, kernel: group.usage},
	}
	s.result.Config, s.result.EffectivePool = dataset.Config{string(dataset.PageCache): dataset.Number(cache.MiB())}, pool
	if err := s.drive(t.Context(), Measuring, 50*time.Millisecond); err != nil {
		t.Fatal(err)
	}
	if group.limit != own+cache {
		t.Errorf("the limit is %v, for a server of %v and a cache of %v", group.limit, own, cache)
	}
}
