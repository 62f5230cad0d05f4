package testbed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/quantity"
)

// ErrTryAgain comes with a fault whose cause the testbed has just removed, such as a cached file that it will now evict.
var ErrTryAgain = errors.New("the trial may be made again")

// ErrNeedsRestart says that only a new system can meet a request.
var ErrNeedsRestart = errors.New("the system needs a restart")

// System is the system under test, for one trial or for several in a row.
type System interface {
	// Reconfigure readies it for another trial, under that one's standing limits only, or returns ErrNeedsRestart.
	Reconfigure(Request) error
	// Actuators is all that can be limited. The workload runs in the first.
	Actuators() []Actuator
	// Server is nil if the request had no database.
	Server() engine.Server
	// Dir is the trial's directory, as the system's programs see it.
	Dir() string
	// Stage readies a task, before the limits are applied.
	Stage(ctx context.Context, task Task) (Execution, error)
	// Close removes the system. It takes the trial's error, and returns a better
	// account of it, or a fault that only shows at the end.
	Close(ctx context.Context, cause error) error
	// Opened is the files of this machine that its programs opened outside Dir. It needs Close.
	Opened() []process.OpenedFile
}

// Limiter is a cgroup or a domain.
type Limiter interface {
	Apply(actuator.Limits) error
	Verify(actuator.Limits) error
	Usage() (actuator.Usage, error)
}

// Actuator is a limiter, with what a configuration asks of it.
type Actuator struct {
	Limiter
	Domain Domain
	Limits actuator.Limits
}

// Domain is the name that starts an actuator's parameters, as db does in db.cpu. It is empty where they have none.
type Domain string

// Prefix is the name with its dot.
func (d Domain) Prefix() string {
	if d == "" {
		return ""
	}
	return string(d) + "."
}

// Explain names the domain in an error, where the file does.
func (d Domain) Explain(err error) error {
	if d == "" {
		return err
	}
	return fmt.Errorf("domain %s: %w", d, err)
}

// Task is a program to measure.
type Task struct {
	Program Program
	// Service, if there is one, is what is limited, and Program is its client.
	Service *Service
	Timeout time.Duration
}

// Service is a program that runs for the whole of a trial.
type Service struct {
	// Ready succeeds once Program can be used.
	Program, Ready Program
}

// OutputTail is how much of the end of each of a task's streams is kept.
const OutputTail = quantity.MiB

// Window is told when a task's first instruction is about to run, and when the task has ended.
type Window interface {
	Open()
	Close()
}

// Execution is a staged task.
type Execution interface {
	// Run returns when the task ends or times out. It gives the CPU time of a service's client.
	Run(ctx context.Context, window Window) (client time.Duration, err error)
	// Outcome is asked for once the limits are lifted, with the window's trace.
	Outcome(ctx context.Context, trace collector.Trace) (Outcome, error)
}

// Outcome is how a task ended.
type Outcome struct {
	// Err is nil for an exit status of zero.
	Err      error
	TimedOut bool
	// Elapsed is known to within Resolution.
	Elapsed, Resolution time.Duration
	Stdout, Stderr      string
	// Dirtied is what the limited program wrote to files, whether or not that passed the throttle.
	Dirtied quantity.Bytes
}
