package campaign

import (
	"log/slog"
	"path/filepath"
	"testing"

	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/store"
)

func TestStoredValuePastTheLimitIsAFailedRun(t *testing.T) {
	machine, text := hosttest.Machine(t), source("repeats: 2", "")
	s, err := store.Open(filepath.Join(machine.Dir(), "harness.db"))
	hosttest.Must(t, err)
	defer s.Close()
	e, err := experiment.Parse(text)
	hosttest.Must(t, err)
	c := record.Campaign{Name: e.Name, State: record.Paused}
	hosttest.Must(t, s.Create(c, record.Submission{Source: text}, e.Defaults))
	for _, value := range []float64{1e200, 3} {
		hosttest.Must(t, s.Append(c, store.Entry{Run: record.Run{Config: e.Configs[0], Metrics: map[string]float64{experiment.Seconds: value}}}))
	}
	m, err := NewManager(s, machine, slog.New(slog.DiscardHandler))
	hosttest.Must(t, err)
	l, err := m.replay(e, record.Environment{Host: record.Host{Cores: 2}}, record.IgnoredFaults{})
	hosttest.Must(t, err)
	if samples := l.samples(); l.totals.Failed != 1 || len(samples) != 1 || samples[0].Mean != 3 {
		t.Errorf("%+v", samples)
	}
}
