package analyze

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/report"
	"harness/internal/results"
	"harness/internal/table"
)

// runOn runs a command line on which "host" names the stored dataset.
func runOn(t *testing.T, stored library.Stored, line string) (string, error) {
	t.Helper()
	daemon := Daemon{Fetch: func(context.Context, string, string) (library.Stored, error) { return stored, nil }}
	history := func(context.Context, string) (report.Campaign, error) {
		var c report.Campaign
		c.Status.State = record.Completed
		for i, sample := range stored.Dataset.Samples {
			run := record.Run{Config: sample.Config, Elapsed: time.Second, Metrics: map[string]float64{stored.Dataset.Metric: sample.Mean}}
			c.Runs = append(c.Runs, results.JudgedRun{Number: i + 1, Verdict: results.Verdict{Status: results.Accepted}, Run: run})
		}
		return c, nil
	}
	root := &cobra.Command{SilenceUsage: true}
	root.AddCommand(slices.Concat(Commands(daemon), Decisions(daemon), []*cobra.Command{ReportCommand(daemon, history)})...)
	args, page := strings.Fields(line), filepath.Join(t.TempDir(), "report.html")
	if args[0] == "report" {
		args = append(args, "--output", page)
	}
	var out strings.Builder
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(io.Discard)
	if err := root.Execute(); err != nil || args[0] != "report" {
		return out.String(), err
	}
	document, err := os.ReadFile(page)
	return string(document), err
}

// blocks has a sample of every size but 128MB.
func blocks() library.Stored {
	block := dataset.Parameter{Name: "block", Typed: []string{"32MB", "64MB", "128MB", "256MB"}}
	for _, mib := range []float64{32, 64, 128, 256} {
		block.Levels = append(block.Levels, dataset.Number(mib*(1<<20)))
	}
	levels := dataset.Space{block}
	stored := library.Stored{
		Dataset: dataset.Dataset{Name: "host", Params: levels.Names(), Metric: "tps"},
		Levels:  levels, Space: levels.Configs(), Recipe: study.Recipe{Seed: 1},
	}
	for _, i := range []int{0, 1, 3} {
		mean := float64(100 * (i + 1))
		stored.Dataset.Samples = append(stored.Dataset.Samples, dataset.Summarize(stored.Space[i], []float64{mean - 1, mean + 1}))
	}
	return stored
}

func TestPeopleReadASizeAsTypedAndProgramsInBytes(t *testing.T) {
	inBytes := regexp.MustCompile(`33554432|67108864|134217728|268435456`)
	for line, want := range map[string]string{
		"predict --samples host":                                 "128MB",
		"predict --samples host --rename block=size":             "128MB",
		"next --samples host":                                    "128MB",
		"recommend --samples host --at-least 10":                 "32MB",
		"pack --samples host --tenants 2 --capacity block=128MB": "64MB",
		"regions --samples host":                                 "32MB..64MB",
		"describe host":                                          "32MB, 64MB, 256MB",
		"sensitivity host":                                       "256MB",
		"report host --tenants 2 --capacity block=128MB":         "block 128MB",
	} {
		got, err := runOn(t, blocks(), line)
		if err != nil || !strings.Contains(got, want) || inBytes.MatchString(got) {
			t.Errorf("%s: %v; want %s and no %s in %.400s", line, err, want, inBytes.FindString(got), got)
		}
		if strings.HasPrefix(line, "report") {
			continue
		}
		if got, err := runOn(t, blocks(), line+" --format json"); err != nil || strings.Contains(got, "MB") || !inBytes.MatchString(got) {
			t.Errorf("%s as JSON: %v in %s", line, err, got)
		}
	}
	stored := blocks()
	for format, want := range map[output.Format]string{output.Table: "\n64MB ", output.CSV: "\n67108864,", output.JSON: ": 67108864"} {
		var out strings.Builder
		if err := WriteDataset(&out, format, stored.Dataset, stored.Levels.Spellings()); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("export as %s: %v in %s", format, err, &out)
		}
	}
}

func TestACommandWithNoSpaceIsShownButNotModeled(t *testing.T) {
	var none dataset.Space
	stored := library.Stored{Dataset: dataset.Dataset{Name: "host", Params: none.Names(), Metric: "seconds"}, Space: none.Configs()}
	if got, err := runOn(t, stored, "report host"); err != nil || !strings.Contains(got, "There is no sample yet") {
		t.Errorf("before any run: %v in %.400s", err, got)
	}
	stored.Dataset.Samples = []dataset.Sample{dataset.Summarize(stored.Space[0], []float64{2, 2.5, 3})}
	if got, err := runOn(t, stored, "describe host"); err != nil || strings.Count(got, "\n") != 2 || !strings.HasSuffix(got, " 2.5\n") {
		t.Errorf("describe: %v in %s", err, got)
	}
	page, err := runOn(t, stored, "report host")
	if err != nil || !strings.Contains(page, "one configuration with no parameters") || !strings.Contains(page, "<dd>2.5</dd>") ||
		strings.Contains(page, "Estimated error") || strings.Contains(page, `<section id="surface"`) {
		t.Errorf("report: %v in %.400s", err, page)
	}
	for _, line := range []string{
		"predict --samples host", "next --samples host", "regions --samples host", "evaluate --target host", "sensitivity host",
		"recommend --samples host --at-most 9", "pack --samples host --tenants 2 --capacity cpu=1", "report host --legacy host",
	} {
		if _, err := runOn(t, stored, line); err == nil || !strings.Contains(err.Error(), "nothing to model") {
			t.Errorf("%s: got %v", line, err)
		}
	}
	for _, format := range []output.Format{output.CSV, output.JSON} {
		var out strings.Builder
		path := filepath.Join(t.TempDir(), "host."+string(format))
		if err := WriteDataset(&out, format, stored.Dataset, nil); err != nil || os.WriteFile(path, []byte(out.String()), 0o600) != nil {
			t.Fatal(err)
		}
		back, err := table.ReadFile(path, table.ReadOptions{})
		if err != nil || len(back.Params) != 0 || len(back.Samples) != 1 || back.Samples[0].Runs != 3 {
			t.Errorf("%s read back as %+v, %v", &out, back, err)
		}
	}
}
