package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"harness/internal/builtin"
	"harness/internal/hosttest"
	"harness/internal/results"
	"harness/internal/workload"
)

// shortened keeps an example's workload, hooks and space, and measures two configurations once, briefly.
func shortened(source string) string {
	source = regexp.MustCompile(`(?m)^(measure|sampling):.*\n(  .*\n)*`).ReplaceAllString(source, "")
	source = regexp.MustCompile(`warehouses: \d+`).ReplaceAllString(source, "warehouses: 1")
	measure := once
	if strings.Contains(source, "metric: "+workload.PageLatency) {
		// This metric needs the server to answer within a tenth of the window.
		measure = "measure: {warmup: 0s, duration: 6s, repeats: 1}"
	} else if !strings.Contains(source, "kind: command") {
		measure = "measure: {warmup: 1s, duration: 1s, repeats: 1}"
	}
	return source + measure + "\nsampling: {strategy: latin, budget: {samples: 2}}\n"
}

func TestExamplesRun(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../../examples/*.yaml")
	if len(files) < 10 {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			source, err := os.ReadFile(file)
			hosttest.Must(t, err)
			e, err := builtin.Parse(string(source))
			if err != nil || e.Warnings != nil {
				t.Fatal(e, err)
			}
			for _, program := range []string{"fio", "x264", "xz", "sqlite3", "mke2fs", "redis-benchmark"} {
				if strings.Contains(string(source), program) {
					hosttest.Program(t, program)
				}
			}
			l := newDatabaseLab(t)
			for _, input := range e.Workload.Files().Inputs {
				contents, err := os.ReadFile(filepath.Join(filepath.Dir(file), input))
				hosttest.Must(t, err)
				hosttest.Must(t, os.MkdirAll(filepath.Join(l.dir, filepath.Dir(input)), 0o755))
				l.write(input, string(contents))
			}
			l.ctl("run", l.write("example.yaml", shortened(string(source))))
			runs := l.runs(e.Name)
			for _, run := range runs {
				if len(runs) != 2 || run.Status != results.Accepted || e.Mode == workload.ToItsEnd && run.Metrics[e.Metric] <= 0 {
					t.Errorf("%v gave %v: %+v", run.Config, run.Metrics, run.Fault)
				}
			}
		})
	}
}
