package analyze

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/experiment"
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
	stored := campaign.Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"memory"}, Metric: "tpmC"}}
	for _, mib := range []float64{64, 128, 256, 512} {
		stored.Space = append(stored.Space, dataset.Config{"memory": dataset.Number(mib)})
	}
	for i, config := range stored.Space[1:] {
		stored.Dataset.Samples = append(stored.Dataset.Samples, dataset.Sample{Config: config, Mean: 100 + float64(i)})
	}
	candidates := filepath.Join(t.TempDir(), "candidates.csv")
	if err := os.WriteFile(candidates, []byte("memory\n64\n128\n256\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, failed := range map[string][]dataset.Config{"\n64,": nil, "\n128,": stored.Space[:1]} {
		stored.Failed = failed
		for _, flags := range [][]string{nil, {"--candidates", candidates}} {
			if out := decide(t, stored, append(flags, "recommend", "--at-least", "10")...); !strings.Contains(out, want) {
				t.Errorf("with %v failed, and %q: got %q", failed, flags, out)
			}
		}
		if out := decide(t, stored, "next"); strings.Contains(out, "\n64,") != (failed == nil) {
			t.Errorf("with %v failed, next gives %q", failed, out)
		}
	}
}

func TestACampaignSaysWhichWayToPack(t *testing.T) {
	stored := campaign.Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"cpu"}, Metric: "score"}, Direction: experiment.Lower}
	for cores, score := range []float64{9, 4} {
		config := dataset.Config{"cpu": dataset.Number(float64(cores + 1))}
		stored.Space, stored.Dataset.Samples = append(stored.Space, config), append(stored.Dataset.Samples, dataset.Sample{Config: config, Mean: score})
	}
	if out := decide(t, stored, "pack", "--tenants", "1", "--capacity", "cpu=2"); !strings.Contains(out, "\n1,2,4,") {
		t.Errorf("got %q", out)
	}
}

// decide runs a command on a campaign, and returns its CSV.
func decide(t *testing.T, stored campaign.Stored, args ...string) string {
	t.Helper()
	daemon := Daemon{Fetch: func(context.Context, string, string) (campaign.Stored, error) { return stored, nil }}
	var out, warnings strings.Builder
	root := &cobra.Command{}
	root.AddCommand(append(Decisions(daemon), nextCommand(daemon))...)
	root.SetArgs(append(args, "--samples", "host", "--format", "csv"))
	root.SetOut(&out)
	root.SetErr(&warnings)
	if err := root.Execute(); err != nil {
		t.Error(err)
	}
	return out.String()
}

func TestDirectionOf(t *testing.T) {
	for want, metrics := range map[modeling.Direction][]string{
		modeling.Maximize: {"tpmC", "Throughput (ops)", "requests_per_second", "ops/sec", "read_iops"},
		modeling.Minimize: {"seconds", "cpu_seconds", "latency_p95_ms", "Run time", "pool_miss_ratio", "peak_memory_mib"},
		"":                {"score", "items", "status", "time_at_peak_tps", "ops/ms", "errors/s"},
	} {
		for _, metric := range metrics {
			if got := directionOf(metric); got != want {
				t.Errorf("%s: got %q, want %q", metric, got, want)
			}
		}
	}
}
