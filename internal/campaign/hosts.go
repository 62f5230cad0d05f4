package campaign

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"harness/internal/outlier"
	"harness/internal/record"
	"harness/internal/testbed"
)

// A hostTally is one host's runs of one configuration.
type hostTally struct {
	runs int
	// logs sums the logarithms of its positive values, outliers too, since the filter might hide a bias.
	logs     float64
	positive int
}

func (t *tally) noteHost(run record.Run, metric string) {
	if t.hosts == nil {
		t.hosts = map[string]hostTally{}
	}
	h := t.hosts[run.Host]
	if h.runs++; run.Fault == nil && run.Metrics[metric] > 0 {
		h.logs, h.positive = h.logs+math.Log(run.Metrics[metric]), h.positive+1
	}
	t.hosts[run.Host] = h
}

// sameGuests refuses a run whose host has had other images or XML for an earlier one.
func (l *ledger) sameGuests(run record.Run) error {
	if earlier := l.guestStamps[run.Host]; earlier != "" && run.GuestStamp != "" && run.GuestStamp != earlier {
		return fmt.Errorf("on %s, %w", run.Host, testbed.ErrChanged)
	}
	return nil
}

// hostShares counts each host's runs, and finds those that disagree with the rest.
func (l *ledger) hostShares() (shares []record.HostShare) {
	runs := map[string]int{}
	var configurations []map[string]float64
	for _, t := range l.started {
		if t.hosts == nil {
			continue
		}
		means := map[string]float64{}
		for host, h := range t.hosts {
			if runs[host] += h.runs; h.positive > 0 {
				means[host] = h.logs / float64(h.positive)
			}
		}
		configurations = append(configurations, means)
	}
	biases := outlier.Biases(configurations)
	for _, host := range slices.Sorted(maps.Keys(runs)) {
		shares = append(shares, record.HostShare{Name: host, Runs: runs[host], Bias: biases[host]})
	}
	return shares
}
