package trial

import (
	"context"
	"fmt"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
)

// cacheSlack allows for the kernel charging memory in batches, and for a server whose own memory moves a little.
const cacheSlack = 4 * quantity.MiB

// cacheSize is the page cache under the buffer pool, or 0 where that is no parameter.
func (s *loadSteps) cacheSize() quantity.Bytes {
	return parameter.Size(s.result.Config, dataset.PageCache)
}

// unfilledPool is memory that the server has been promised but has not touched.
func (s *loadSteps) unfilledPool() quantity.Bytes {
	// A page that was read and evicted again has left its memory in use.
	touched := max(s.last.server.Cached, s.last.server.Read)
	return max(0, s.result.EffectivePool-touched)
}

// startupGrowth allows for what connections allocate in their first second.
func (s *loadSteps) startupGrowth() quantity.Bytes {
	return quantity.Bytes(4+s.request.Database.Settings.Connections) * 16 * quantity.MiB
}

// fitCache keeps the page cache at its size, where that is a parameter. A
// cgroup cannot cap its cache alone, so the limit is the server's own memory,
// with its pool full and any growth expected, and the cache on top.
func (s *loadSteps) fitCache(growth quantity.Bytes) error {
	server := s.actuators[0]
	group, resizable := server.Limiter.(interface{ Resize(quantity.Bytes) error })
	if s.cacheSize() == 0 || !resizable {
		return nil
	}
	usage, err := server.Usage()
	if err != nil {
		return err
	}
	// What the server has taken since it last answered has gone into the pool, and is no longer to come.
	own := usage.Memory - usage.Cache
	unfilled := max(0, s.unfilledPool()-max(0, own-(s.last.kernel.Memory-s.last.kernel.Cache)))
	server.Limits.Memory = own + unfilled + growth + s.cacheSize()
	return group.Resize(server.Limits.Memory)
}

// tendCache fits the cache again under load. It asks about a pool that was not full,
// since memory that is kept for one that has since filled would go to the cache.
func (s *loadSteps) tendCache(ctx context.Context) error {
	if s.cacheSize() > 0 && s.unfilledPool() > 0 {
		if err := s.poll(ctx); err != nil {
			return err
		}
	}
	return s.fitCache(0)
}

// cacheHeld checks the kernel's count of the page cache at the end of the window.
func (s *loadSteps) cacheHeld(kernel actuator.Usage) error {
	if s.cacheSize() == 0 {
		return nil
	}
	s.result.EffectiveCache = kernel.Cache
	if allowed := quantity.Bytes((1+overshoot)*float64(s.cacheSize())) + s.unfilledPool() + cacheSlack; kernel.Cache > allowed {
		return record.Invalidate(fmt.Sprintf("the page cache held %v, past its limit of %v", kernel.Cache, s.cacheSize()))
	}
	return nil
}

// bypassed compares the server's account of its IO with the kernel's. What the
// kernel did not see was served by the page cache, past the throttle and the pool's size alike.
func (s *loadSteps) bypassed(before, after snapshot) error {
	missing := func(server, kernel quantity.Bytes) bool {
		return !s.result.Unmetered && float64(server) > (1+overshoot)*float64(kernel)+float64(queuedBytes)
	}
	serverRead, kernelRead := after.server.Read-before.server.Read, after.kernel.Read-before.kernel.Read
	serverWrote, kernelWrote := after.server.Written-before.server.Written, after.kernel.Written-before.kernel.Written
	caching := s.server.Caching(s.request.Database.Settings)
	remedy := "; " + caching.Remedy
	if s.sizesCache {
		remedy += ", or cap that cache with the page_cache parameter"
	}
	// A storage domain caches what it serves, within its own memory, as a storage server does.
	remote := s.actuators.storesElsewhere()
	switch {
	case s.actuators.storage().LimitsDisk() && missing(serverWrote, kernelWrote):
		return record.Invalidate(fmt.Sprintf("the server wrote %v but the disk only %v, so the kernel's own flushing bypassed the limits", serverWrote, kernelWrote))
	case caching.Intended:
		// Serving reads is what that cache is there for.
	case !remote && missing(serverRead, kernelRead+before.uncounted):
		return record.Invalidate(fmt.Sprintf("the server read %v but the disk only %v, so the page cache bypassed the limits", serverRead, kernelRead) + remedy)
	case caching.Unguarded != "":
		return record.Invalidate(caching.Unguarded + ", so the page cache could bypass the limits" + remedy)
	}
	return nil
}
