package trial

import (
	"fmt"

	"harness/internal/actuator"
	"harness/internal/experiment"
	"harness/internal/quantity"
)

// cacheSlack allows for the kernel charging memory in batches, and for a server whose own memory moves a little.
const cacheSlack = 4 * quantity.MiB

// cacheSize is the page cache under the buffer pool, or 0 for a server on O_DIRECT.
func (s *session) cacheSize() quantity.Bytes {
	return experiment.Size(s.result.Config, experiment.PageCache)
}

// unfilledPool is memory that the server has been promised but has not touched.
func (s *session) unfilledPool(c checkpoint) quantity.Bytes {
	return max(0, s.result.EffectivePool-c.server.Cached)
}

// fitCache sets the memory limit, if the page cache is a parameter, and says whether it did. A cgroup
// cannot cap its page cache alone, so the limit is the server's own memory,
// with its pool full, and the cache on top.
func (s *session) fitCache(c checkpoint) bool {
	if s.cacheSize() == 0 {
		return false
	}
	s.limits.Memory = c.kernel.Memory - c.kernel.Cache + s.unfilledPool(c) + s.cacheSize()
	return true
}

// cacheHeld checks the kernel's count of the page cache at the end of the window.
func (s *session) cacheHeld(kernel actuator.Usage, c checkpoint) error {
	if s.cacheSize() == 0 {
		return nil
	}
	s.result.EffectiveCache = kernel.Cache
	if allowed := quantity.Bytes((1+overshoot)*float64(s.cacheSize())) + s.unfilledPool(c) + cacheSlack; kernel.Cache > allowed {
		return invalid(fmt.Sprintf("the page cache held %v, past its limit of %v", kernel.Cache, s.cacheSize()))
	}
	return nil
}
