package analyze

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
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
	stored := library.Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"memory"}, Metric: "tpmC"}}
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
	stored := library.Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"cpu"}, Metric: "score"}, Direction: dataset.Lower}
	for cores, score := range []float64{9, 4} {
		config := dataset.Config{"cpu": dataset.Number(float64(cores + 1))}
		stored.Space, stored.Dataset.Samples = append(stored.Space, config), append(stored.Dataset.Samples, dataset.Sample{Config: config, Mean: score})
	}
	if out := decide(t, stored, "pack", "--tenants", "1", "--capacity", "cpu=2"); !strings.Contains(out, "\n1,2,4,") {
		t.Errorf("got %q", out)
	}
}

// cores is a campaign on 1, 2 and 4 cores, with a sample of three runs for each mean.
func cores(means ...float64) library.Stored {
	stored := library.Stored{Dataset: dataset.Dataset{Name: "host", Params: []string{"cpu"}, Metric: "tpmC"}}
	for _, level := range []float64{1, 2, 4} {
		stored.Space = append(stored.Space, dataset.Config{"cpu": dataset.Number(level)})
	}
	for i, mean := range means {
		stored.Dataset.Samples = append(stored.Dataset.Samples, dataset.Sample{Config: stored.Space[i], Mean: mean, StdErr: 1, Runs: 3})
	}
	return stored
}

func TestDecisionsSayWhichFiguresRestOnUnsteadyRuns(t *testing.T) {
	stored := cores(100, 200, 400)
	stored.Dataset.Samples[1].Unsteady = 2
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"recommend", "--at-least", "150"}, `cost,unsteady_runs\n2,200,.*,2\n`},
		{[]string{"recommend", "--at-least", "300"}, `cost\n4,400,`},
		{[]string{"pack", "--tenants", "2", "--capacity", "cpu=6"}, `basis,unsteady_runs\n1,4,400,.*,0\n2,2,200,.*,2\n`},
	} {
		if out := decide(t, stored, c.args...); !regexp.MustCompile(c.want).MatchString(out) || !strings.Contains(out, "1 of 3 samples rest on unsteady runs") {
			t.Errorf("%q gives %q", c.args, out)
		}
	}
	stored.Dataset.Samples = stored.Dataset.Samples[:2]
	if out := decide(t, stored, "pack", "--tenants", "1", "--capacity", "cpu=4"); !strings.Contains(out, ",predicted,2\n") {
		t.Errorf("a prediction rests on every sample, and pack gives %q", out)
	}
}

func TestRecommendSaysWhenItsAnswerIsTheEdgeOfTheSpace(t *testing.T) {
	const edge, unbound = `smallest level of "cpu" on offer`, "no run ever reached a limit"
	stored := cores(100, 200, 400)
	if out := decide(t, stored, "recommend", "--at-least", "150"); strings.Contains(out, edge) {
		t.Errorf("one core is too few, and yet: %q", out)
	}
	if out := decide(t, stored, "recommend", "--at-least", "50"); !strings.Contains(out, edge) || strings.Contains(out, unbound) {
		t.Errorf("one core will do: %q", out)
	}
}

func TestFlagsAdaptACampaignsRecipe(t *testing.T) {
	stored := cores(100, 250, 400)
	stored.TargetError = 0.5
	stored.Packing = &sampling.PackingGoal{Tenants: 2, Capacity: []packing.Resource{{Name: "cpu", Amount: 4}}, Direction: dataset.Higher}
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"pack", "--rename", "cpu=cores"}, "Total tpmC 500,"},
		{[]string{"pack", "--tenants", "3"}, "Total tpmC 450,"},
		{[]string{"pack", "--capacity", "cpu=8"}, "Total tpmC 800,"},
		{[]string{"next"}, "target_met"},
		{[]string{"next", "--sampler", "bins"}, "target_met"},
		{[]string{"next", "--target-error", "0.001%"}, "exhausted"},
		// The target is about the whole space.
		{[]string{"next", "--where", "cpu=1", "--where", "cpu=2"}, "exhausted"},
	} {
		if out := decide(t, stored, c.args...); !strings.Contains(out, c.want) {
			t.Errorf("%q gives %q", c.args, out)
		}
	}
}

// decide runs a command on a campaign, and returns its CSV and then its warnings.
func decide(t *testing.T, stored library.Stored, args ...string) string {
	t.Helper()
	daemon := Daemon{Fetch: func(context.Context, string, string) (library.Stored, error) { return stored, nil }}
	var out, warnings strings.Builder
	root := &cobra.Command{}
	root.AddCommand(append(Decisions(daemon), nextCommand(daemon))...)
	root.SetArgs(append(args, "--samples", "host", "--format", "csv"))
	root.SetOut(&out)
	root.SetErr(&warnings)
	if err := root.Execute(); err != nil {
		t.Error(err)
	}
	return out.String() + warnings.String()
}

func TestDirectionOf(t *testing.T) {
	for want, metrics := range map[dataset.Direction][]string{
		dataset.Higher: {"tpmC", "Throughput (ops)", "requests_per_second", "ops/sec", "ops/ms", "read_iops"},
		dataset.Lower:  {"seconds", "cpu_seconds", "latency_p95_ms", "Run time", "pool_miss_ratio", "peak_memory_mib"},
		"":             {"score", "items", "status", "time_at_peak_tps", "errors/s"},
	} {
		for _, metric := range metrics {
			if got := dataset.DirectionOf(metric); got != want {
				t.Errorf("%s: got %q, want %q", metric, got, want)
			}
		}
	}
}
