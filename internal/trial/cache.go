package trial

import (
	"fmt"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/quantity"
)

// cacheSlack allows for the kernel charging memory in batches, and for a server whose own memory moves a little.
const cacheSlack = 4 * quantity.MiB

// cacheSize is the page cache under the buffer pool, or 0 for a server on O_DIRECT.
func (s *session) cacheSize() quantity.Bytes {
	return experiment.Size(s.result.Config, dataset.PageCache)
}

// unfilledPool is memory that the server has been promised but has not touched.
func (s *session) unfilledPool() quantity.Bytes { return max(0, s.result.EffectivePool-s.touched) }

// startupGrowth allows for what connections allocate in their first second.
func (s *session) startupGrowth() quantity.Bytes {
	return quantity.Bytes(4+s.experiment.TPCC.Connections) * 16 * quantity.MiB
}

// fitCache keeps the page cache at its size, where that is a parameter. A
// cgroup cannot cap its cache alone, so the limit is the server's own memory,
// with its pool full and any growth expected, and the cache on top.
func (s *session) fitCache(growth quantity.Bytes) error {
	server := s.rig[0]
	group, local := server.actuated.(*actuator.Cgroup)
	if s.cacheSize() == 0 || !local {
		return nil
	}
	usage, err := group.Usage()
	if err != nil {
		return err
	}
	server.limits.Memory = usage.Memory - usage.Cache + s.unfilledPool() + growth + s.cacheSize()
	return group.Resize(server.limits.Memory)
}

// cacheHeld checks the kernel's count of the page cache at the end of the window.
func (s *session) cacheHeld(kernel actuator.Usage) error {
	if s.cacheSize() == 0 {
		return nil
	}
	s.result.EffectiveCache = kernel.Cache
	if allowed := quantity.Bytes((1+overshoot)*float64(s.cacheSize())) + s.unfilledPool() + cacheSlack; kernel.Cache > allowed {
		return invalid(fmt.Sprintf("the page cache held %v, past its limit of %v", kernel.Cache, s.cacheSize()))
	}
	return nil
}
