package analyze

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

func TestDecisions(t *testing.T) {
	tables, err := filepath.Abs("../../../testdata/tables")
	if err != nil {
		t.Fatal(err)
	}
	run := func(ts *testscript.TestScript, wantError bool, args []string) {
		root := &cobra.Command{SilenceUsage: true}
		root.AddCommand(append(Decisions(Daemon{}), Commands(Daemon{})...)...)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "./", ts.MkAbs(".")+"/")
		}
		root.SetArgs(args)
		root.SetOut(ts.Stdout())
		root.SetErr(ts.Stderr())
		if err := root.Execute(); (err != nil) != wantError {
			ts.Fatalf("got error %v", err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/decisions",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TABLES", tables)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"harnessctl": run},
	})
}

func TestAFailedConfigurationIsNotRecommended(t *testing.T) {
	stored := Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"memory"}, Metric: "tpmC"}}
	for _, mib := range []float64{64, 128, 256, 512} {
		stored.Space = append(stored.Space, dataset.Config{"memory": dataset.Number(mib)})
	}
	for i, config := range stored.Space[1:] {
		stored.Dataset.Samples = append(stored.Dataset.Samples, dataset.Sample{Config: config, Mean: 100 + float64(i)})
	}
	for want, failed := range map[string][]dataset.Config{"\n64,": nil, "\n128,": stored.Space[:1]} {
		stored.Failed = failed
		var out, warnings strings.Builder
		root := &cobra.Command{}
		root.AddCommand(Decisions(Daemon{Fetch: func(context.Context, string, string) (Stored, error) { return stored, nil }})...)
		root.SetArgs([]string{"recommend", "--samples", "host", "--at-least", "10", "--format", "csv"})
		root.SetOut(&out)
		root.SetErr(&warnings)
		if err := root.Execute(); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("with %v failed: got %q, %v", failed, &out, err)
		}
	}
}

func TestDirectionOf(t *testing.T) {
	for want, metrics := range map[modeling.Direction][]string{
		modeling.Maximize: {"tpmC", "Throughput (ops)", "requests_per_second", "ops/sec", "read_iops"},
		modeling.Minimize: {"seconds", "cpu_seconds", "latency_p95_ms", "Run time", "pool_miss_ratio", "peak_memory_mib"},
		"":                {"score", "items", "status", "time_at_peak_tps"},
	} {
		for _, metric := range metrics {
			if got := directionOf(metric); got != want {
				t.Errorf("%s: got %q, want %q", metric, got, want)
			}
		}
	}
}
