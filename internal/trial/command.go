package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/experiment"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// outputTail is how much of the end of each stream is searched for metrics.
const outputTail = quantity.MiB

// command is the workload of any program.
type command struct{ *Bench }

func (c command) check(context.Context) (Needs, error) {
	var needs Needs
	for _, input := range c.inputs {
		// It is kept, placed for the campaign, and copied for the trial.
		needs.Disk += 3 * input.Size
	}
	return needs, nil
}

func (c command) prepare(_ context.Context, environment *record.Environment, _ func(Activity)) error {
	environment.Programs = c.startingPrograms()
	return nil
}

func (c command) program(p experiment.Program, result *Result, dir string) testbed.Program {
	bindings := c.experiment.Bind(result.Config, result.Seed)
	filled := program(p, bindings, dir)
	// A link that a hook made may lead back to the directory that every trial starts from.
	filled.ReadOnly = c.base
	for name, value := range c.experiment.Command.Env {
		filled.Env = append(filled.Env, name+"="+bindings.Expand(value))
	}
	return filled
}

// measure runs the command, and then accounts for the files that it used outside its directory.
func (c command) measure(ctx context.Context, dir string, result *Result, report func(Activity)) error {
	limits := experiment.Limits(result.Config)
	if limitsReads(limits) {
		c.outside.evict()
	}
	began, ended := c.identities.Running(false)
	opens := watchedOpens{limited: process.WatchOpens(), client: process.WatchOpens()}
	err := c.run(ctx, dir, opens, result, report)
	ended()
	opened, watchErr := opens.limited.Close()
	openedByClient, _ := opens.client.Close() // Its reads are not limited, and it is identified as far as it can be.
	if err == nil && limitsReads(limits) {
		if watchErr != nil {
			return invalid(fmt.Sprintf("reads that pass no throttle cannot be ruled out (%v); give the daemon CAP_SYS_ADMIN and a kernel with fanotify", watchErr))
		}
		err = c.escapedReads(opened, began, limits, result.Use.Span)
	}
	if err != nil {
		return err
	}
	return c.identify(result, append(opened, openedByClient...), began)
}

// watchedOpens is for the limited program and, if that is a service, for its client.
type watchedOpens struct{ limited, client *process.Opens }

func (c command) run(ctx context.Context, dir string, opens watchedOpens, result *Result, report func(Activity)) (err error) {
	limited, err := c.machine.Group("workload")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, limited.Remove()) }()
	limits, client := experiment.Limits(result.Config), limited
	p := c.program(c.experiment.Command.Run, result, dir)
	p.Opens = opens.limited
	var running *service
	if c.experiment.Command.Service != nil {
		if err := limited.Apply(standing(limits)); err != nil {
			return err
		}
		p.Opens = opens.client
		if running, err = c.startService(ctx, limited, opens.limited, result, dir); err != nil {
			return err
		}
		if client, err = c.machine.Group("client"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, client.Remove()) }()
	}
	if err := limited.Apply(limits); err != nil {
		return err
	}
	report(Activity{Phase: Measuring})
	dirtiedBefore := limited.Dirtied()
	ended, err := c.execute(ctx, p, client, limited)
	if err != nil {
		return err
	}
	if running != nil {
		// The client is part of the workload, not a disturbance to it.
		if usage, err := client.Usage(); err == nil {
			mean := &ended.trace.Mean
			share := quantity.Cores(usage.CPU.Seconds() / mean.Span.Seconds())
			mean.HarnessCPU, mean.OtherCPU = mean.HarnessCPU+share, max(0, mean.OtherCPU-share)
		}
	}
	proof := result.judge(rig{{actuated: limited, limits: limits}}, ended.trace, c.host.Cores)
	if err := cmp.Or(running.died(limited), ended.failure(c.experiment.Command.Timeout)); err != nil {
		return err
	}
	if err := ended.readMetrics(c.experiment.Command.Metrics, result); err != nil {
		return err
	}
	writer, dirtied := ended.name, ended.exit.Dirtied
	if running != nil {
		writer, dirtied = "the service", ended.survivorsDirtied-dirtiedBefore
	}
	return cmp.Or(escapedWrites(writer, dirtied, limits, ended.trace), proof)
}

// An execution is a command that has ended.
type execution struct {
	name           string
	exit           process.Exit
	timedOut       bool
	trace          collector.Trace
	stdout, stderr *process.Tail
	// survivorsDirtied is the writes of the metered group's processes that outlived the command.
	survivorsDirtied quantity.Bytes
}

// execute runs a program in one group while tracing another, which may be the same.
func (c command) execute(ctx context.Context, p testbed.Program, in, metered *actuator.Cgroup) (execution, error) {
	x := execution{name: p.Args[0], stdout: process.NewTail(outputTail), stderr: process.NewTail(outputTail)}
	var tracing *collector.Collector
	p.Stdout, p.Stderr, p.Starting = x.stdout, x.stderr, func() { tracing = collector.Start(metered.Usage) }
	started, err := c.machine.Launch(in, p)
	if err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(c.experiment.Command.Timeout):
			x.timedOut = true
		case <-started.Exited():
		}
	}
	if tracing != nil {
		var traceErr error
		x.trace, traceErr = tracing.Stop()
		err = cmp.Or(err, traceErr)
	}
	if err != nil {
		return x, err
	}
	x.survivorsDirtied = metered.Dirtied()
	// Whatever it left running would hold its output open.
	in.Kill()
	// One that timed out may not die before its limits are lifted.
	if !x.timedOut {
		x.exit = started.Wait()
	}
	return x, nil
}

func (x execution) fault(kind record.FaultKind, reason string) error {
	tail := process.NewTail(testbed.LogTail)
	fmt.Fprint(tail, strings.TrimSpace(x.stdout.String()+"\n"+x.stderr.String()))
	return &record.Fault{Kind: kind, Reason: reason, Log: tail.String()}
}

func (x execution) failure(timeout time.Duration) error {
	switch {
	case x.trace.Last.OOMKills > 0:
		return x.fault(record.OutOfMemory, x.name+" ran out of memory, and the kernel killed a process")
	case x.timedOut:
		return x.fault(record.TimedOut, fmt.Sprintf("%s ran past its timeout of %v", x.name, timeout))
	case x.exit.Err != nil:
		return x.fault(record.NonZeroExit, fmt.Sprintf("%s ended with %v", x.name, x.exit.Err))
	}
	return nil
}

func (x execution) readMetrics(printed []experiment.OutputMetric, result *Result) error {
	metrics := map[string]float64{
		experiment.Seconds:    x.exit.Elapsed.Seconds(),
		experiment.CPUSeconds: (x.trace.Last.CPU - x.trace.First.CPU).Seconds(),
	}
	// Under cgroup v2, kernels before 5.19 keep no peak.
	if peak := x.trace.Last.PeakMemory; peak > 0 {
		metrics[experiment.PeakMemory] = peak.MiB()
	}
	units := map[string]string{}
	for _, metric := range printed {
		reading, err := metric.Find(wholeWords(x.stdout), wholeWords(x.stderr))
		if err != nil {
			return x.fault(record.NoMetric, err.Error())
		}
		if metrics[metric.Name] = reading.Value; reading.AsPrinted {
			units[metric.Name] = reading.Unit
		}
	}
	result.Metrics, result.Units = metrics, units
	return nil
}

// wholeWords drops the first word of a full tail, which may be the end of a number.
func wholeWords(tail *process.Tail) string {
	text := tail.String()
	if len(text) < int(outputTail) {
		return text
	}
	return text[strings.IndexAny(text, " \t\r\n")+1:]
}
