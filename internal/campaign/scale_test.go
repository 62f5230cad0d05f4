package campaign

import (
	"log/slog"
	"path/filepath"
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

// grown is a campaign of 400 configurations with many stored runs.
type grown struct {
	manager *Manager
	*strategist
}

func (g grown) result() trial.Result {
	config := g.experiment.Configs[g.ledger.totals.Runs%len(g.experiment.Configs)]
	return trial.Result{Run: smooth(0.02)(config, g.seedFor(config)), Detail: record.Detail{Trace: make([]record.Use, 5)}}
}

func grow(b *testing.B, runs int) grown {
	machine := hosttest.Machine(b)
	s, err := store.Open(filepath.Join(machine.Dir(), "harness.db"))
	hosttest.Must(b, err)
	b.Cleanup(func() { s.Close() })
	levels := "1"
	for level := 2; level <= 100; level++ {
		levels += ", " + strconv.Itoa(level)
	}
	text := strings.Replace(source("repeats: 1000", ""), "1, 2, 3, 4", levels, 1)
	e, err := experiment.Parse(text)
	hosttest.Must(b, err)
	g := grown{strategist: newStrategist(newLedger(e, 2), e.Sampling.Goal, nil)}
	c := record.Campaign{Name: e.Name, State: record.Paused}
	hosttest.Must(b, s.Create(c, record.Submission{Source: text}, e.Defaults))
	hosttest.Must(b, s.SaveSetup(c.Name, record.Setup{Environment: record.Environment{Host: record.Host{Cores: 2}}}))
	for g.ledger.totals.Runs < runs {
		entries := make([]store.Entry, 1000)
		for i := range entries {
			entries[i] = store.Entry(g.result())
			g.ledger.add(entries[i].Run)
		}
		hosttest.Must(b, s.Append(c, entries...))
	}
	g.manager, err = NewManager(s, machine, slog.New(slog.DiscardHandler))
	hosttest.Must(b, err)
	return g
}

// BenchmarkScale compares recording a run, and a status, at 100,000 stored runs and at 10,000.
func BenchmarkScale(b *testing.B) {
	campaigns := []grown{grow(b, 10_000), grow(b, 100_000)}
	var recording, status [2]time.Duration
	for b.Loop() {
		for i, g := range campaigns {
			result, started := g.result(), time.Now()
			_, err := g.manager.commit(&execution{name: "x"}, g.strategist, result)
			recorded := time.Now()
			_, statusErr := g.manager.Status("x")
			recording[i], status[i] = recording[i]+recorded.Sub(started), status[i]+time.Since(recorded)
			hosttest.Must(b, err)
			hosttest.Must(b, statusErr)
		}
	}
	b.ReportMetric(recording[1].Seconds()/recording[0].Seconds(), "x-recording")
	b.ReportMetric(status[1].Seconds()/status[0].Seconds(), "x-status")
}
