// Package workload is the seam to what is sent to a system. Each kind of workload is a package of its own.
package workload

import (
	"context"
	"time"

	"harness/internal/argv"
	"harness/internal/collector"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/steady"
	"harness/internal/testbed"
)

// Mode is how a kind of workload is measured.
type Mode string

const (
	// Timed workloads keep a database server busy, through a warm-up and a window. Their drivers are Loads.
	Timed Mode = "timed"
	// ToItsEnd workloads run once in a trial. Their drivers are Jobs.
	ToItsEnd Mode = "to its end"
)

// Kind is one kind of workload.
type Kind struct {
	Name string
	Mode Mode
	// Parameters is the built-in ones that it takes, beyond the testbed's and the server's.
	Parameters parameter.Readers
	// OwnParameters says that a parameter of any other name is passed on to the workload.
	OwnParameters bool
	// Decode reads the workload section, whose kind key it must pass over.
	Decode func(section.Node, Surroundings) Workload
}

// Surroundings is the rest of the file, as far as a workload section depends on it.
type Surroundings struct {
	Defaults record.Defaults
	Space    dataset.Space
	// Own names the parameters that are not built in.
	Own      []string
	Scope    argv.Scope
	Offer    testbed.Offer
	Syntaxes []engine.Syntax
}

// Workload is as its file describes it. It is plain data.
type Workload interface {
	// Metrics lists what it reports, the default one first.
	Metrics() []dataset.Metric
	Files() Files
	// Database is what a configuration needs of a server. Only a Timed workload needs one.
	Database(dataset.Config) (_ Database, needed bool)
	// Connect readies a driver on a system that is not limited yet. The driver is a Load or a Job, by the mode.
	Connect(ctx context.Context, system testbed.System, trial Trial) (Driver, error)
}

// Files is what a workload needs of its user's machine and of the daemon's.
type Files struct {
	// Inputs are files or folders, named from the experiment file's folder.
	Inputs   []string
	Programs []argv.Program
}

// Database is a workload's demand on a server.
type Database struct {
	Data        testbed.Data
	Connections int
}

// Trial is what one trial tells its workload.
type Trial struct {
	Space  dataset.Space
	Config dataset.Config
	Seed   uint64
	// Metric is the campaign's own.
	Metric string
	// Original is the directory that the trial's is a copy of, and must not change.
	Original string
}

// Driver sends a workload in one trial.
type Driver interface {
	// Close ends what is still running. It takes the trial's error, and returns a better account of it.
	Close(cause error) error
}

// Load sends transactions until it is stopped.
type Load interface {
	Driver
	// Start sends as fast as the server answers, until Pace begins the arrivals of an open loop.
	Start()
	Pace()
	// OpenWindow forgets what came before, and Window reports what has come since.
	OpenWindow()
	Window() record.Window
	// Commits counts, since Start, the transactions that its throughput is of.
	Commits() int64
	Queue() steady.Queue
	// Idle says that a client is waiting by its own choice, so the server is not what holds all of them back.
	Idle() bool
	// LongestWait is the age of the oldest transaction in flight.
	LongestWait() time.Duration
	// Failed is closed when a transaction fails. The trial then ends with ErrFailed.
	Failed() <-chan struct{}
	// Stop waits for the transactions in flight. After the grace period it returns record.ErrHung.
	Stop(grace time.Duration) error
	// Throughput names the metric that counts its commits: TpmC or TPS.
	Throughput() string
	// Report has the workload's own metrics, to which the trial adds those of the server's pool.
	Report(record.Window) (map[string]float64, record.Detail)
}

// Job runs to its end.
type Job interface {
	Driver
	// Run gives the CPU time of a client that is part of the workload and outside its limits.
	Run(ctx context.Context, window testbed.Window) (client time.Duration, err error)
	// Finish is called once the limits are lifted.
	Finish(ctx context.Context, trace collector.Trace) (Report, error)
}

// Report is what a job measured.
type Report struct {
	Metrics map[string]float64
	// Units is as in a record.Run.
	Units map[string]string
	// Writer names the limited program, which wrote Dirtied to files.
	Writer  string
	Dirtied quantity.Bytes
}
