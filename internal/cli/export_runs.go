package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/cli/analyze"
	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/table"
)

// exportRuns streams, except that a table is aligned at its end.
func exportRuns(cmd *cobra.Command, client *api.Client, format output.Format, name, metric string) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	var write func(results.JudgedRun) error
	finish := func() error { return nil }
	begin := func(columns library.Columns) error {
		var names []string
		for _, m := range columns.Metrics {
			names = append(names, m.Name)
		}
		chosen := dataset.Index(names, cmp.Or(metric, columns.Metric))
		if chosen < 0 {
			return fmt.Errorf("%s has no metric %q; it has %s", name, metric, strings.Join(names, ", "))
		}
		metric = names[chosen]
		switch format {
		case output.JSON:
			write, finish = jsonArray(out)
		case analyze.Benchmark:
			write = func(run results.JudgedRun) error {
				if value, ok := run.Metrics[metric]; ok && run.Status == results.Accepted {
					return table.WriteBenchmark(out, name, columns.Params, run.Config, metric, value)
				}
				return nil
			}
		default:
			write, finish = runRows(out, format, columns, metric, slices.Delete(names, chosen, chosen+1))
		}
		return nil
	}
	if err := client.Runs(cmd.Context(), name, format == output.JSON, begin, func(run results.JudgedRun) error { return write(run) }); err != nil {
		return err
	}
	return cmp.Or(finish(), out.Flush())
}

func jsonArray(out *bufio.Writer) (write func(results.JudgedRun) error, finish func() error) {
	separator := ""
	fmt.Fprint(out, "[")
	write = func(run results.JudgedRun) error {
		line, err := json.Marshal(run)
		fmt.Fprintf(out, "%s\n%s", separator, line)
		separator = ","
		return err
	}
	return write, func() error { _, err := out.WriteString("\n]\n"); return err }
}

// A runColumn follows the parameters and the metric.
type runColumn struct {
	name string
	cell func(results.JudgedRun) output.Cell
	// wide columns are left out of a table.
	wide bool
}

func runColumns() []runColumn {
	// A run that failed before its window has no use to report.
	used := func(name string, wide bool, value func(results.JudgedRun) float64) runColumn {
		return runColumn{name, func(r results.JudgedRun) output.Cell {
			if r.Use.Span == 0 || r.Unmetered && strings.HasSuffix(name, "_mibps") || r.CPUUnmetered && name == "cpu_used" {
				return output.Cell{}
			}
			return output.Measured(math.Round(value(r)*1e4) / 1e4)
		}, wide}
	}
	return []runColumn{
		{"status", func(r results.JudgedRun) output.Cell { return output.Text(string(r.Status)) }, false},
		used("cpu_used", false, func(r results.JudgedRun) float64 { return float64(r.Use.CPU) }),
		used("read_mibps", false, func(r results.JudgedRun) float64 { return r.Use.Read.MiBps() }),
		used("write_mibps", false, func(r results.JudgedRun) float64 { return r.Use.Write.MiBps() }),
		{"bottleneck", func(r results.JudgedRun) output.Cell { return output.Text(string(r.Bottleneck)) }, false},
		{"steady", func(r results.JudgedRun) output.Cell {
			if r.Steady == nil {
				return output.Cell{}
			}
			return output.Level(dataset.Bool(*r.Steady))
		}, false},
		{"failure", func(r results.JudgedRun) output.Cell {
			if r.Status != results.Failed {
				return output.Cell{}
			}
			return output.Text(string(r.Fault.Kind))
		}, true},
		{"reason", func(r results.JudgedRun) output.Cell { return output.Text(r.Reason) }, false},
		{"warnings", func(r results.JudgedRun) output.Cell {
			var messages []string
			for _, warning := range r.Warnings {
				messages = append(messages, warning.Message)
			}
			return output.Text(strings.Join(messages, "; "))
		}, true},
		{"run", func(r results.JudgedRun) output.Cell { return output.Count(r.Number) }, true},
		{"started", func(r results.JudgedRun) output.Cell { return output.Text(r.Started.UTC().Format(time.RFC3339Nano)) }, true},
		used("warmup_seconds", true, func(r results.JudgedRun) float64 { return r.Warmup.Seconds() }),
		used("trial_seconds", true, func(r results.JudgedRun) float64 { return r.Elapsed.Seconds() }),
		used("host_cpu", true, func(r results.JudgedRun) float64 { return float64(r.Use.HostCPU) }),
		used("host_memory_mib", true, func(r results.JudgedRun) float64 { return r.Use.HostMemory.MiB() }),
	}
}

// placeColumns say where a run was made. They follow the other metrics, whose positions scripts rely on.
func placeColumns(pooled bool) []runColumn {
	ofBoot := func(name string, cell func(record.Boot) output.Cell) runColumn {
		return runColumn{name, func(r results.JudgedRun) output.Cell {
			if r.Boot.ID == "" {
				return output.Cell{}
			}
			return cell(r.Boot)
		}, true}
	}
	return []runColumn{
		{"host", func(r results.JudgedRun) output.Cell { return output.Text(r.Host) }, !pooled},
		{"emulated", func(r results.JudgedRun) output.Cell { return output.Level(dataset.Bool(r.Emulated)) }, true},
		ofBoot("boot", func(b record.Boot) output.Cell { return output.Text(b.ID) }),
		ofBoot("boot_position", func(b record.Boot) output.Cell { return output.Count(b.Position) }),
		ofBoot("database_age", func(b record.Boot) output.Cell { return output.Measured(math.Round(float64(b.Age)*1e4) / 1e4) }),
	}
}

func metricCell(run results.JudgedRun, metric string) output.Cell {
	if value, ok := run.Metrics[metric]; ok {
		return output.Measured(value)
	}
	return output.Cell{}
}

func runRows(out *bufio.Writer, format output.Format, of library.Columns, metric string, others []string) (write func(results.JudgedRun) error, finish func() error) {
	header := append(slices.Clone(of.Params), metric)
	// The user's own names come first, so a column that would repeat one gives way.
	yielding := func(columns []runColumn) []runColumn {
		for i, column := range columns {
			if dataset.Index(slices.Concat(header, others), column.name) >= 0 {
				columns[i].name = "harness_" + column.name
			}
		}
		return columns
	}
	columns := yielding(runColumns())
	for _, name := range others {
		columns = append(columns, runColumn{name, func(r results.JudgedRun) output.Cell { return metricCell(r, name) }, true})
	}
	columns = append(columns, yielding(placeColumns(of.Pool != ""))...)
	columns = slices.DeleteFunc(columns, func(c runColumn) bool { return c.wide && format == output.Table })
	for _, column := range columns {
		header = append(header, column.name)
	}
	rows := output.NewRows(out, format, header...)
	return func(run results.JudgedRun) error {
		cells := append(output.Levels(of.Params, run.Config, of.Spellings), metricCell(run, metric))
		for _, column := range columns {
			cells = append(cells, column.cell(run))
		}
		rows.Add(cells...)
		return nil
	}, rows.Close
}
