package results

import (
	"maps"
	"math"
	"slices"

	"harness/internal/outlier"
	"harness/internal/record"
)

// hostRuns is one worker's runs of one configuration.
type hostRuns struct {
	runs int
	// logSum is over the positive values, outliers too, since the filter might hide a bias.
	logSum   float64
	positive int
}

func (g *Group) noteHost(run record.Run, metric string) {
	if g.hosts == nil {
		g.hosts = map[string]hostRuns{}
	}
	host := g.hosts[run.Host]
	host.runs++
	if value := run.Metrics[metric]; run.Fault == nil && value > 0 {
		host.logSum += math.Log(value)
		host.positive++
	}
	g.hosts[run.Host] = host
}

// hostShares counts each worker's runs, and finds the workers that disagree with the rest.
func (s *Set) hostShares() (shares []record.HostShare) {
	runs := map[string]int{}
	var configurations []map[string]float64
	for _, group := range s.groups {
		if group.hosts == nil {
			continue
		}
		meanLogs := map[string]float64{}
		for name, host := range group.hosts {
			runs[name] += host.runs
			if host.positive > 0 {
				meanLogs[name] = host.logSum / float64(host.positive)
			}
		}
		configurations = append(configurations, meanLogs)
	}
	biases := outlier.Biases(configurations)
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		shares = append(shares, record.HostShare{Name: name, Runs: runs[name], Bias: biases[name]})
	}
	return shares
}

// FaultStreaks counts each host's faults since its last sound run.
// A lost trial has no host, so any sound run ends a streak of those.
type FaultStreaks map[string]int

// Extend counts a run that was just added to the set, and returns its host's streak.
func (f FaultStreaks) Extend(s *Set, run record.Run) int {
	group := s.byKey[run.Config.Key()]
	switch {
	case run.Fault == nil, run.Fault.Kind == record.NoSteadyMean, run.Fault.Kind == record.Saturated:
		// An unsteady or saturated run is the workload's doing, on a host that works.
		f[run.Host], f[""] = 0, 0
	case len(group.sound) > 0 || group.faults == 1:
		// A configuration that has only ever failed counts once, as the fault may be its own.
		f[run.Host]++
	}
	return f[run.Host]
}
