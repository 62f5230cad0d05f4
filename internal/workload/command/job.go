package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"harness/internal/argv"
	"harness/internal/collector"
	"harness/internal/dataset"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// A job is the command in one trial.
type job struct {
	testbed.Execution
	command *Command
	// name is the program's, and metric the campaign's.
	name, metric string
}

func (c *Command) Connect(ctx context.Context, system testbed.System, trial workload.Trial) (workload.Driver, error) {
	bindings := argv.Bind(trial.Space, trial.Config, trial.Seed, system.Dir())
	fill := func(p argv.Program) testbed.Program {
		// A link that a hook made may lead back to the directory that every trial starts from.
		filled := testbed.Program{Args: bindings.Args(p), Dir: system.Dir(), Env: bindings.Env(), ReadOnly: trial.Original}
		for name, value := range c.Env {
			filled.Env = append(filled.Env, name+"="+bindings.Expand(value))
		}
		return filled
	}
	task := testbed.Task{Program: fill(c.Run), Timeout: c.Timeout}
	if c.Service != nil {
		task.Service = &testbed.Service{Program: fill(c.Service.Run), Ready: fill(c.Service.Ready)}
	}
	execution, err := system.Stage(ctx, task)
	if err != nil {
		return nil, err
	}
	return &job{execution, c, task.Program.Args[0], trial.Metric}, nil
}

// Close has nothing to end, as the programs end with their system.
func (j *job) Close(cause error) error { return cause }

func (j *job) Finish(ctx context.Context, trace collector.Trace) (workload.Report, error) {
	outcome, err := j.Outcome(ctx, trace)
	if err != nil {
		return workload.Report{}, err
	}
	switch {
	case trace.Last.OOMKills > 0:
		return workload.Report{}, fault(outcome, record.OutOfMemory, j.name+" ran out of memory, and the kernel killed a process")
	case outcome.TimedOut:
		return workload.Report{}, fault(outcome, record.TimedOut, fmt.Sprintf("%s ran past its timeout of %v", j.name, j.command.Timeout))
	case outcome.Err != nil:
		return workload.Report{}, fault(outcome, record.NonZeroExit, fmt.Sprintf("%s ended with %v", j.name, outcome.Err))
	}
	report := workload.Report{Metrics: j.measured(outcome, trace), Units: map[string]string{}, Writer: j.name, Dirtied: outcome.Dirtied}
	if j.command.Service != nil {
		report.Writer = "the service"
	}
	for _, metric := range j.command.Printed {
		reading, err := metric.Find(wholeWords(outcome.Stdout), wholeWords(outcome.Stderr))
		if err != nil {
			return workload.Report{}, fault(outcome, record.NoMetric, err.Error())
		}
		report.Metrics[metric.Name] = reading.Value
		if reading.AsPrinted {
			report.Units[metric.Name] = reading.Unit
		}
	}
	if _, kept := report.Metrics[j.metric]; !kept && !timeable(outcome) {
		return report, record.Invalidate(fmt.Sprintf("%s ended within %v, too soon to be timed from outside its guest; give it more work", j.name, leastResolutions*outcome.Resolution))
	}
	return report, nil
}

// leastResolutions keeps the error in a time under a tenth.
const leastResolutions = 10

func timeable(outcome testbed.Outcome) bool {
	return outcome.Elapsed >= leastResolutions*outcome.Resolution
}

func (j *job) measured(outcome testbed.Outcome, trace collector.Trace) map[string]float64 {
	metrics := map[string]float64{}
	if timeable(outcome) {
		metrics[workload.Seconds] = outcome.Elapsed.Seconds()
		metrics[workload.CPUSeconds] = (trace.Last.CPU - trace.First.CPU).Seconds()
	}
	// Under cgroup v2, kernels before 5.19 keep no peak.
	if peak := trace.Last.PeakMemory; peak > 0 && slices.Contains(dataset.MetricNames(j.command.Measured), workload.PeakMemory) {
		metrics[workload.PeakMemory] = peak.MiB()
	}
	return metrics
}

func fault(outcome testbed.Outcome, kind record.FaultKind, reason string) error {
	tail := process.NewTail(testbed.LogTail)
	fmt.Fprint(tail, strings.TrimSpace(outcome.Stdout+"\n"+outcome.Stderr))
	return &record.Fault{Kind: kind, Reason: reason, Log: tail.String()}
}

// wholeWords drops the first word of a full tail, which may be the end of a number.
func wholeWords(tail string) string {
	if len(tail) < int(testbed.OutputTail) {
		return tail
	}
	return tail[strings.IndexAny(tail, " \t\r\n")+1:]
}
