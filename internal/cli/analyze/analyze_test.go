package analyze

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"golang.org/x/perf/benchfmt"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/table"
)

func TestScripts(t *testing.T) {
	tables, err := filepath.Abs("../../../testdata/tables")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TABLES", tables)
			env.Values["stored"] = map[string]library.Stored{}
			env.Values["library"] = fakeLibrary{map[string]record.Templates{}, map[string]record.SavedModel{}}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"harnessctl": harnessctl, "campaign": makeCampaign},
	})
}

func harnessctl(ts *testscript.TestScript, wantError bool, args []string) {
	stored := ts.Value("stored").(map[string]library.Stored)
	root := &cobra.Command{SilenceUsage: true}
	root.AddCommand(Commands(Daemon{
		Fetch: func(_ context.Context, name, _ string) (library.Stored, error) {
			if s, found := stored[name]; found {
				return s, nil
			}
			return library.Stored{}, fmt.Errorf("no dataset is named %s", name)
		},
		Import: func(_ context.Context, data dataset.Dataset) error {
			stored[data.Name] = library.Stored{Dataset: data}
			return nil
		},
		Library: func() Library { return ts.Value("library").(fakeLibrary) },
	})...)
	for i, arg := range args {
		if slices.Contains([]string{".csv", ".json", ".templates"}, filepath.Ext(arg)) {
			args[i] = ts.MkAbs(arg)
		}
	}
	root.SetArgs(args)
	root.SetOut(ts.Stdout())
	root.SetErr(ts.Stderr())
	if err := root.Execute(); (err != nil) != wantError {
		ts.Fatalf("got error %v", err)
	}
}

// campaign NAME LEGACY SPACE [FILE] gives a stored dataset the legacy data and the space of two others, and a file's templates.
func makeCampaign(ts *testscript.TestScript, _ bool, args []string) {
	stored := ts.Value("stored").(map[string]library.Stored)
	filled := library.Stored{Dataset: stored[args[0]].Dataset, Legacy: []dataset.Dataset{stored[args[1]].Dataset}, Space: stored[args[2]].Dataset.Configs()}
	if len(args) > 3 {
		filled.Templates = ts.ReadFile(args[3])
	}
	stored[args[0]] = filled
}

func awkward() dataset.Dataset {
	data := dataset.Dataset{Name: "new host", Params: []string{"-9", "note", "sync"}, Metric: "=y"}
	for i, text := range []string{"=cmd|' /C calc'!A0", "a,b;\"c\"\nd", "'quoted", "@é/x=1", "NA", "v-8"} {
		config := dataset.Config{"-9": dataset.Number(float64(-i)), "note": dataset.Category(text), "sync": dataset.Bool(i%2 == 0)}
		data.Samples = append(data.Samples, dataset.Summarize(config, []float64{1e-10, 3e-10, 4e-10}[:1+i%3]))
	}
	data.Samples[2].Runs, data.Samples[5].Unsteady = 0, 2
	return data
}

func TestExportsReadBack(t *testing.T) {
	for _, format := range []output.Format{output.CSV, output.JSON} {
		var out strings.Builder
		path := filepath.Join(t.TempDir(), "new host."+string(format))
		if err := WriteDataset(&out, format, awkward(), nil); err != nil || os.WriteFile(path, []byte(out.String()), 0o600) != nil {
			t.Fatal(err)
		}
		got, err := table.ReadFile(path, table.ReadOptions{})
		if diff := cmp.Diff(awkward(), got, cmpopts.EquateComparable(dataset.Value{}), cmpopts.EquateApprox(1e-12, 0)); err != nil || diff != "" {
			t.Error(format, err, diff)
		}
		if format == output.CSV && strings.Contains(out.String(), ",=") {
			t.Errorf("a formula is live in %s", &out)
		}
	}
}

func unescaped(t *testing.T, part []byte) string {
	text, err := url.PathUnescape(string(part))
	if err != nil {
		t.Error(err)
	}
	return text
}

func TestBenchmarkFormat(t *testing.T) {
	data := awkward()
	data.Params = []string{"-9", "sync", "note"}
	var out strings.Builder
	if err := WriteDataset(&out, Benchmark, data, nil); err != nil {
		t.Fatal(err)
	}
	reader := benchfmt.NewReader(strings.NewReader(out.String()), "")
	for _, sample := range data.Samples {
		reader.Scan()
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("got %v from %s", reader.Result(), &out)
		}
		if _, parts := result.Name.Parts(); result.Values[0].Value != sample.Mean || unescaped(t, parts[3]) != "/note="+sample.Config["note"].String() {
			t.Errorf("%v read back as %q, %v", sample, parts, result.Values)
		}
	}
}
