package experiment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/workload"
)

func resolve(t *testing.T, source string) experiment.Resolved {
	t.Helper()
	r, err := builtin.Kinds().Resolve(record.Submission{Source: source}, experiment.CurrentDefaults())
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return r
}

func TestAResolvedFileMeansTheSameUnderOtherDefaults(t *testing.T) {
	sources := []string{
		"name: x\nworkload: {kind: rubis}\nspace: {cpu: [1, 2]}\nsampling: {strategy: compare}",
		"name: x\nspace: {a: ['007', 'null', '', 'a: b', \"q\\\"\\n\\u00e9\\\\\", -1, '#', '{{x}}', 1e3]}\nworkload: {kind: command, run: [echo, '{{a}}', --, ./x]}",
	}
	files, _ := filepath.Glob("../../examples/*.yaml")
	for _, file := range files {
		source, _ := os.ReadFile(file)
		sources = append(sources, string(source))
	}
	other := experiment.CurrentDefaults()
	other.TPCC, other.TPCW, other.RUBiS = record.TPCC{Warehouses: 9, Connections: 9, ThinkTime: true, Protocol: "batches"}, record.TPCW{}, record.RUBiS{}
	other.Measure = record.Measure{Warmup: time.Second, Duration: time.Second, Start: record.WarmStart, Repeats: record.Repeats{Min: 1, Max: 30}}
	other.Strategy, other.Sampler, other.Threshold, other.MaxRounds = record.Latin, "bins", 0.5, 2
	for _, source := range sources {
		want := resolve(t, source)
		text := want.File(want.Sampling.Goal)
		got, err := builtin.Kinds().Parse(text, other)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		// A command has no warm-up, window or start.
		sameTiming := got.Measure == want.Measure || want.Mode == workload.ToItsEnd && got.Measure.Repeats == want.Measure.Repeats
		if !sameTiming || !reflect.DeepEqual(got.Sampling, want.Sampling) || !reflect.DeepEqual(got.Space, want.Space) {
			t.Errorf("%+v and %+v from\n%s", got.Measure, got.Sampling, text)
		}
		for _, config := range want.Configs {
			if a, b := settingsOf(got, config), settingsOf(want.Experiment, config); a != b {
				t.Errorf("%s, not %s, from\n%s", a, b, text)
			}
		}
		if again := resolve(t, text); !reflect.DeepEqual(again.Experiment, want.Experiment) {
			t.Errorf("this is another experiment:\n%s", text)
		}
	}
}

func settingsOf(e *experiment.Experiment, config dataset.Config) string {
	database, _ := e.Database(config)
	return fmt.Sprint(database.Data.Scale, " ", database.Settings.Connections)
}

func TestOnlyGrowthKeepsACampaign(t *testing.T) {
	const then = "name: x\nworkload: {kind: tpcc}\nspace: {cpu: [25%, 50%], io: [8MiB/s]}\nmeasure: {repeats: 3, duration: 60s}"
	for _, c := range [][3]string{
		{"50%]", "0.5, 1]", ""}, {"repeats: 3", "repeats: 5", ""}, {"60s", "1m", ""}, {"tpcc", "tpcc, warehouses: 1", ""},
		{"name: x", "name: x\nsampling: {budget: {time: 1h}}", ""},
		{"25%, ", "", "lost 1 of its configurations, such as cpu=0.25"},
		{"io: [8MiB/s]", "iops: [80]", "were [cpu, io], and are now [cpu, iops]"},
		{"repeats: 3", "repeats: 2", "asked for 3, and now for only 2"},
		{"tpcc", "tpcc, warehouses: 2", "workload.warehouses was 1, and is now 2"},
		{"name: x", "name: x\ntestbed: {settings: {sync_binlog: 1}}", "testbed.settings.sync_binlog was left out, and is now 1"},
	} {
		err := builtin.Kinds().CheckGrowth(resolve(t, then), resolve(t, strings.Replace(then, c[0], c[1], 1)))
		if (err == nil) != (c[2] == "") || !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%q: %v", c, err)
		}
	}
}
