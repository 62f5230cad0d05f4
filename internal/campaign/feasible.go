package campaign

import (
	"fmt"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
)

// checkPools refuses a buffer pool that its server could not fill without being killed. A guest's is checked with its domain.
func checkPools(e *experiment.Experiment) error {
	for _, config := range e.Configs {
		pool, memory := experiment.Size(config, dataset.BufferPool), experiment.Size(config, dataset.Memory)
		if e.TPCC != nil && memory > 0 && pool >= memory {
			return fmt.Errorf("buffer_pool %v does not fit in %v of memory; raise that memory level, or add constraints: ['buffer_pool < memory']", pool, memory)
		}
	}
	return nil
}

// targetWarnings says when a target error cannot end a campaign, because an error is
// estimated only from so many samples, or from all the configurations.
func targetWarnings(e *experiment.Experiment) []string {
	goal := e.Sampling.Goal
	all, allowed := planned(e, record.Goal{}), planned(e, goal)
	switch {
	case goal.TargetError == 0:
	case allowed < min(all, sampling.MinSamples):
		return []string{fmt.Sprintf("target_error cannot be met within a budget of %d samples, as an estimate of the error takes %d; raise budget.samples",
			allowed, min(all, sampling.MinSamples))}
	case all <= sampling.MinSamples:
		return []string{fmt.Sprintf("target_error cannot end this campaign early: that takes %d samples, so all %d configurations will be measured", sampling.MinSamples, all)}
	}
	return nil
}
