package cli

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/daemon"
	"harness/internal/dataset"
	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/testbed"
)

func TestAReportOfFiles(t *testing.T) {
	dir := t.TempDir()
	page, samples := filepath.Join(dir, "report.html"), filepath.Join(dir, "new.csv")
	measured, err := os.ReadFile("../../testdata/live/tpcc-mapped.csv")
	hosttest.Must(t, err)
	hosttest.Must(t, os.WriteFile(samples, measured, 0o600))
	run := func(args ...string) string {
		var stderr bytes.Buffer
		if Main(t.Context(), append([]string{"report", "--socket", filepath.Join(dir, "no-daemon")}, args...), io.Discard, &stderr) != 0 {
			return stderr.String()
		}
		document, err := os.ReadFile(page)
		hosttest.Must(t, err)
		return string(document)
	}
	// This leaves 27 configurations, and prunes two samples.
	clues := filepath.Join(dir, "clues.templates")
	hosttest.Must(t, os.WriteFile(clues, []byte("CLUE SMALL\nACTION Prune\nCONDITION () { cpu < 25% }\n"), 0o600))
	legacy := "--legacy=../../testdata/live/tpcc-legacy.csv"
	for _, c := range []struct{ args, has, lacks []string }{
		{
			[]string{legacy, samples, "-o", page, "--method", "linear"},
			[]string{"<h1>new.csv", "10 measured and 26 predicted", "The map from tpcc-legacy.csv", "Held-out error", "mapping linear"},
			[]string{dir, `id="runs"`, "Machine time", "Estimated error"},
		},
		{[]string{samples, "-o", page, "--method", "linear", "--params", "cpu,io"}, []string{`<ul class="warnings"`, "buffer_pool"}, []string{`id="legacy"`}},
		{
			[]string{legacy, samples, "-o", page, "--method", "linear", "--templates", clues, "--tenants", "2", "--capacity", "cpu=150%,io=64"},
			[]string{"across 27 configurations", "2 tenants of this workload share cpu 1.5 cores, io 64 MiB/s"}, []string{"An example"},
		},
		{[]string{samples, "-o", page, "--method", "linear", "--tenants", "2"}, []string{"give --capacity"}, nil},
		{[]string{samples, "-o", samples}, []string{"would replace the data"}, nil},
		{[]string{samples, "-o", page, "--technique", "mapping"}, []string{"harnessctl:", "legacy"}, nil},
		{[]string{samples}, []string{`"output" not set`}, nil},
		{[]string{"-o", page}, []string{"usage:"}, nil},
	} {
		got := run(c.args...)
		for _, want := range c.has {
			if !strings.Contains(got, want) {
				t.Errorf("%q lacks %q: %.300s", c.args, want, got)
			}
		}
		for _, unwanted := range c.lacks {
			if strings.Contains(got, unwanted) {
				t.Errorf("%q has %q", c.args, unwanted)
			}
		}
	}
}

func TestAFullDiskCostsNoOutputFile(t *testing.T) {
	dir := hosttest.Dir(t)
	hosttest.Need(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4k") == nil, "the right to mount a tmpfs")
	t.Cleanup(func() { hosttest.Must(t, syscall.Unmount(dir, 0)) })
	page, samples := filepath.Join(dir, "report.html"), "../../testdata/live/tpcc-mapped.csv"
	hosttest.Must(t, os.WriteFile(page, []byte("the old report"), 0o600))
	for _, args := range [][]string{
		{"predict", "--samples", samples, "--method", "linear", "--save", filepath.Join(dir, "model.json")},
		{"init", filepath.Join(dir, "experiment.yaml")},
		{"report", samples, "--method", "linear", "--output", page},
	} {
		var stderr bytes.Buffer
		if Main(t.Context(), args, io.Discard, &stderr) == 0 || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%q says %q", args, &stderr)
		}
	}
	left, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(page); string(kept) != "the old report" || len(left) != 1 {
		t.Errorf("the folder holds %v, and the report begins %.20q", left, kept)
	}
}

// storeLongCampaign makes up 30 runs of each of 385 configurations, with a minute of warm-up and three of noisy traces.
func storeLongCampaign(b *testing.B, dir string) {
	const source = `name: long
workload: {kind: tpcc, warehouses: 2, connections: 8}
space:
  cpu: [5%, 10%, 25%, 50%, 100%]
  io: [1MiB/s, 2MiB/s, 4MiB/s, 8MiB/s, 16MiB/s, 32MiB/s, 48MiB/s]
  buffer_pool: [8MiB, 12MiB, 16MiB, 24MiB, 32MiB, 48MiB, 64MiB, 128MiB, 256MiB, 512MiB, 1GiB]
measure: {warmup: 1m, duration: 3m, repeats: 30}`
	e, err := builtin.Parse(source)
	hosttest.Must(b, err)
	s, err := store.Open(filepath.Join(dir, daemon.StoreFile))
	hosttest.Must(b, err)
	defer s.Close()
	c := record.Campaign{Name: e.Name, State: record.Completed, Strategy: record.Grid, Metric: e.Metric}
	hosttest.Must(b, s.Create(c, record.Submission{Source: source}, e.Defaults))
	hosttest.Must(b, s.SaveSetup(c.Name, record.Setup{Environment: record.Environment{Host: record.Host{Cores: 2}}}))
	random := rand.New(rand.NewPCG(1, 1))
	near := func(value float64) float64 { return float64(int64(1e4*value*(0.8+random.Float64()/5))) / 1e4 }
	for repeat := range 30 {
		entries := make([]store.Entry, len(e.Configs))
		for i, config := range e.Configs {
			limits, entry := testbed.Limits(config), &entries[i]
			tpmC := min(16_000*float64(limits.CPU), 4*limits.Read.MiBps()*config[dataset.BufferPool].Float())
			entry.TPCC = &record.Transactions{}
			for second := range 180 {
				entry.Trace = append(entry.Trace, record.Use{
					Span: time.Duration(near(1e9)), HostCPU: quantity.Fraction(near(0.5)), HostMemory: quantity.Bytes(near(2e9)),
					HarnessCPU: quantity.Cores(near(0.05)), OtherCPU: quantity.Cores(near(0.02)), CPU: quantity.Cores(near(float64(limits.CPU))),
					Read: quantity.Bandwidth(near(float64(limits.Read))), Write: quantity.Bandwidth(near(float64(limits.Write))),
					ReadIOPS: near(500), WriteIOPS: near(500), Memory: quantity.Bytes(near(3e8)),
				})
				if entry.TPCC.Series = append(entry.TPCC.Series, int64(near(tpmC/54))); second < 60 {
					entry.WarmupSeries = append(entry.WarmupSeries, int64(near(tpmC/54*float64(second)/60)))
				}
			}
			entry.Run = record.Run{
				Config: config, Started: time.Unix(1.7e9+245*int64(repeat*len(entries)+i), 0), Elapsed: 245 * time.Second,
				Metrics: map[string]float64{e.Metric: tpmC * (1 + random.NormFloat64()/30)}, Use: entry.Trace[0], Bottleneck: dataset.CPU,
			}
			entry.Use.Span = 3 * time.Minute
		}
		hosttest.Must(b, s.Append(c, entries...))
	}
}

// BenchmarkReport times the whole command, from a real daemon's store to the file.
func BenchmarkReport(b *testing.B) {
	dir := hosttest.Dir(b)
	storeLongCampaign(b, dir)
	socket, page := filepath.Join(dir, "socket"), filepath.Join(dir, "long.html")
	ctx, stop := context.WithCancel(b.Context())
	stopped := make(chan error, 1)
	harnessd := daemon.Command()
	harnessd.SetArgs([]string{"--data-dir", dir, "--socket", socket, "--log-level", "error"})
	go func() { stopped <- harnessd.ExecuteContext(ctx) }()
	defer func() { stop(); hosttest.Must(b, <-stopped) }()
	for len(stopped) == 0 && Main(ctx, []string{"--socket", socket, "list"}, io.Discard, io.Discard) != 0 {
		time.Sleep(50 * time.Millisecond)
	}
	for b.Loop() {
		if Main(ctx, []string{"--socket", socket, "report", "long", "--output", page}, io.Discard, os.Stderr) != 0 {
			b.FailNow()
		}
	}
	info, err := os.Stat(page)
	hosttest.Must(b, err)
	b.ReportMetric(float64(info.Size())/1e6, "MB")
}
