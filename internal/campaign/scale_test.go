package campaign

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
)

// nthResult goes round the configurations, with 2% noise.
func nthResult(e *experiment.Experiment, n int) trial.Result {
	run := smooth(record.Trial{Config: e.Configs[n%len(e.Configs)], Seed: uint64(n)})
	run.Metrics[e.Metric] *= 1 + 0.02*rand.New(rand.NewPCG(run.Seed, 0)).NormFloat64()
	return trial.Result{Run: run, Detail: record.Detail{Trace: make([]record.Use, 5)}}
}

// largeCampaign has 400 configurations and so many stored runs.
func largeCampaign(b *testing.B, runs int) *loop {
	levels := "1"
	for level := 2; level <= 100; level++ {
		levels += ", " + strconv.Itoa(level)
	}
	text := strings.Replace(source("repeats: 1000", ""), "1, 2, 3, 4", levels, 1)
	return storedLoop(b, text, nil, func(s *store.Store, c record.Campaign, e *experiment.Experiment) {
		entries := make([]store.Entry, 1000)
		for stored := 0; stored < runs; stored += len(entries) {
			for i := range entries {
				entries[i] = store.Entry(nthResult(e, stored+i))
			}
			hosttest.Must(b, s.Append(c, entries...))
		}
	})
}

// BenchmarkScale compares recording a run, and a status, at 100,000 stored runs and at 10,000.
func BenchmarkScale(b *testing.B) {
	campaigns := []*loop{largeCampaign(b, 10_000), largeCampaign(b, 100_000)}
	var recording, status [2]time.Duration
	for b.Loop() {
		for i, l := range campaigns {
			result, started := nthResult(l.experiment, l.results.Runs()), time.Now()
			err := l.commit(result)
			recorded := time.Now()
			_, statusErr := l.manager.Status("x")
			recording[i], status[i] = recording[i]+recorded.Sub(started), status[i]+time.Since(recorded)
			hosttest.Must(b, err)
			hosttest.Must(b, statusErr)
		}
	}
	b.ReportMetric(recording[1].Seconds()/recording[0].Seconds(), "x-recording")
	b.ReportMetric(status[1].Seconds()/status[0].Seconds(), "x-status")
}
