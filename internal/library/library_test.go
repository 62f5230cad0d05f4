package library

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/results"
	"harness/internal/store"
)

func newLibrary(t *testing.T) *Library {
	s, err := store.Open(filepath.Join(t.TempDir(), "harness.db"))
	hosttest.Must(t, err)
	t.Cleanup(func() { s.Close() })
	return New(s)
}

// addCampaign stores a campaign with a run of its first configuration for each value.
func (l *Library) addCampaign(t *testing.T, name string, values ...float64) *experiment.Experiment {
	text := "name: " + name + "\nworkload: {kind: command, run: [x]}\nspace: {a: [1, 2]}\nmeasure: {repeats: 2}\n"
	e, err := builtin.Parse(text)
	hosttest.Must(t, err)
	c := record.Campaign{Name: name, State: record.Paused}
	hosttest.Must(t, l.store.Create(c, record.Submission{Source: text}, e.Defaults))
	for _, value := range values {
		hosttest.Must(t, l.store.SaveSetup(name, record.Setup{Environment: record.Environment{Host: record.Host{Cores: 2}}}))
		hosttest.Must(t, l.store.Append(c, store.Entry{Run: record.Run{Config: e.Configs[0], Metrics: map[string]float64{e.Metric: value}}}))
	}
	return e
}

func TestStoredValuePastTheLimitIsAFailedRun(t *testing.T) {
	l := newLibrary(t)
	l.addCampaign(t, "x", 1e200, 3)
	stored, err := l.Dataset("x", "")
	hosttest.Must(t, err)
	if samples := stored.Dataset.Samples; len(samples) != 1 || samples[0].Mean != 3 {
		t.Errorf("%+v", samples)
	}
	_, runs, err := l.Runs("x", false)
	hosttest.Must(t, err)
	var statuses []results.RunStatus
	for run, err := range runs {
		hosttest.Must(t, err)
		statuses = append(statuses, run.Status)
	}
	if !slices.Equal(statuses, []results.RunStatus{results.Failed, results.Accepted}) {
		t.Error(statuses)
	}
}

func TestAutoLegacyTakesWhatFitsOrIsExpected(t *testing.T) {
	l := newLibrary(t)
	l.addCampaign(t, "measured", 3)
	l.addCampaign(t, "queued")
	e := l.addCampaign(t, "new", 3)
	e.Sampling.Legacy = []string{experiment.AutoLegacy}
	samples := []dataset.Sample{{Config: e.Configs[0], Mean: 1}}
	hosttest.Must(t, l.Import(dataset.Dataset{Name: "table", Params: []string{"a"}, Metric: e.Metric, Samples: samples}))
	hosttest.Must(t, l.Import(dataset.Dataset{Name: "unrelated", Params: []string{"a"}, Metric: "other", Samples: samples}))
	for _, c := range []struct{ expected, want []string }{
		{nil, []string{"table", "measured"}},
		{[]string{"queued"}, []string{"table", "measured", "queued"}},
	} {
		legacy, err := l.Legacy(LegacyRequest{Experiment: e, Expected: c.expected})
		hosttest.Must(t, err)
		if !slices.EqualFunc(legacy, c.want, func(data dataset.Dataset, name string) bool { return data.Name == name }) {
			t.Errorf("expecting %q: %+v", c.expected, legacy)
		}
	}
	if _, _, err := l.Runs("table", false); !errors.Is(err, refusal.ErrConflict) {
		t.Errorf("the runs of an imported dataset: %v", err)
	}
	if _, err := l.Dataset("absent", ""); !errors.Is(err, refusal.ErrNotFound) {
		t.Errorf("an absent dataset: %v", err)
	}
}
