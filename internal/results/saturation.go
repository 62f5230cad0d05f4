package results

import (
	"harness/internal/dataset"
)

// Saturated says that a third or more of the configuration's measured runs did not keep up with their arrival
// rate. It then has no sample, as the latency of the runs that did would flatter it.
func (g *Group) Saturated() bool {
	return Saturates(len(g.saturated), len(g.saturated)+len(g.current()))
}

// Saturates says whether so many saturated runs, among all those measured, are a third or more.
func Saturates(saturated, measured int) bool { return saturated > 0 && 3*saturated >= measured }

// Utilisations has a sample of that for each configuration of an open loop. Its mean is above 1 for just those that are saturated.
func (s *Set) Utilisations() (samples []dataset.Sample) {
	for _, group := range s.groups {
		telling := group.sound
		if group.Saturated() {
			telling = group.saturated
		}
		var runs acceptedRuns
		for _, run := range telling {
			if run.rejection == "" && run.utilisation > 0 {
				run.value = float64(run.utilisation)
				runs = append(runs, run.measurement)
			}
		}
		if len(runs) > 0 {
			samples = append(samples, runs.summarize(group.config))
		}
	}
	return samples
}
