// Package record defines the facts that are stored. Their JSON is the store's format and the
// API's, so a field is never renamed or given another meaning. It imports only dataset and quantity.
package record

import (
	"errors"
	"time"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Trial is one measurement to be made. Within a campaign, its seed tells it from the configuration's others.
type Trial struct {
	Config dataset.Config `json:"config"`
	Seed   uint64         `json:"seed"`
}

// Run is a trial's result. It never changes once stored.
type Run struct {
	Config  dataset.Config `json:"config"`
	Seed    uint64         `json:"seed"`
	Started time.Time      `json:"started"`
	// Elapsed is the whole trial, from restore to teardown.
	Elapsed time.Duration `json:"elapsed_ns"`
	Warmup  time.Duration `json:"warmup_ns"`
	// Metrics lacks a metric that had no value, such as a latency when nothing committed.
	Metrics map[string]float64 `json:"metrics,omitempty"`
	Fault   *Fault             `json:"fault,omitempty"`
	// Use is the mean over the measuring window.
	Use Use `json:"use"`
	// Domains has each domain's share of Use, where parameters name domains.
	Domains map[string]Use `json:"domains,omitempty"`
	// Unmetered says that the data directory has no disk of its own, so the IO in Use is unknown.
	Unmetered bool `json:"io_unmetered,omitempty"`
	// CPUUnmetered says the same of CPU and memory, for a server whose processes are unknown.
	CPUUnmetered bool       `json:"cpu_unmetered,omitempty"`
	Bottleneck   Bottleneck `json:"bottleneck,omitempty"`
	// Steady is nil for a workload that runs to its end instead of for a time.
	Steady *bool `json:"steady,omitempty"`
	// EffectivePool is the buffer pool that the server reported.
	EffectivePool quantity.Bytes `json:"effective_buffer_pool_bytes,omitempty"`
	// EffectiveCache is the page cache that the server had at the end, where that is a parameter.
	EffectiveCache quantity.Bytes `json:"effective_page_cache_bytes,omitempty"`
	Warnings       []Warning      `json:"warnings,omitempty"`
	// Host names the machine, or the worker of a pool, that made the run.
	Host string `json:"host,omitempty"`
	// Emulated says that a guest ran without hardware virtualisation, so its speed is not the host's.
	Emulated bool `json:"emulated,omitempty"`
	// GuestStamp is as in the Environment, for this run's host.
	GuestStamp string `json:"guest_stamp,omitempty"`
	// Files is the programs and data outside its directory that a command used, less those that its host has reported since the campaign last started.
	Files Digests `json:"files,omitempty"`
	// Units is the unit that was printed after each metric, or "" for none, where the number was taken without it.
	Units map[string]string `json:"units,omitempty"`
	// Utilisation is the share of what the system could serve that an arrival rate asked of it. It is
	// measured, and above 1, in a saturated run. In any other it is that of the busiest resource. A closed loop has 0.
	Utilisation quantity.Fraction `json:"utilisation,omitempty"`
	// Boot is the zero Boot for a run without a database server.
	Boot Boot `json:"boot,omitzero"`
	// Tenants is by name, in a run of several. Use is then their sum.
	Tenants map[string]TenantRun `json:"tenants,omitempty"`
}

// Boot places a run in the life of its server, which begins with a restore.
type Boot struct {
	// ID is shared by the runs of one life.
	ID string `json:"id"`
	// Position counts from 1, which is a fresh start.
	Position int `json:"position"`
	// Age is how much the database had grown before the run. For TPC-C it is the New-Orders since the restore, over the orders loaded.
	Age quantity.Fraction `json:"database_age"`
}

// Detail is the bulky part of a run, which is stored and read apart.
type Detail struct {
	Trace []Use         `json:"trace,omitempty"`
	TPCC  *Transactions `json:"tpcc,omitempty"`
	// Load is the window of any other SQL workload.
	Load *Window `json:"load,omitempty"`
	// WarmupSeries is the commits in each second before the window.
	WarmupSeries []int64 `json:"warmup_series,omitempty"`
}

// ErrHung says that the server left transactions unanswered.
var ErrHung = errors.New("the server stopped answering")

// Fault is why a run has no number that can be trusted.
type Fault struct {
	Kind   FaultKind `json:"kind"`
	Reason string    `json:"reason"`
	// Log is the end of the server's log or the program's output.
	Log string `json:"log,omitempty"`
}

func (f *Fault) Error() string { return f.Reason }

// Invalidate is the fault of a run whose limits or timing did not hold.
func Invalidate(reason string) error { return &Fault{Kind: Invalid, Reason: reason} }

// Measured says that the workload ran to the end of its window, so no crash lies behind the fault.
func (f *Fault) Measured() bool {
	return f.Kind == Invalid || f.Kind == NoSteadyMean || f.Kind == Saturated
}

// AsFault is the fault in an error, or one made from it.
func AsFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	if errors.Is(err, ErrHung) {
		return &Fault{Kind: Hung, Reason: err.Error()}
	}
	return &Fault{Kind: Broken, Reason: err.Error()}
}

// FaultKind tells faults apart.
type FaultKind string

const (
	// Invalid runs were measured, but a limit did not hold.
	Invalid FaultKind = "invalid"
	// NoSteadyMean runs were measured, but their window gave no mean that can be trusted.
	NoSteadyMean FaultKind = "unsteady"
	// Saturated runs did not keep up with their arrival rate, so they have no latency.
	Saturated FaultKind = "saturated"

	// Every other kind is a failure.
	Crashed     FaultKind = "crashed"
	Hung        FaultKind = "hung"
	OutOfMemory FaultKind = "out_of_memory"
	// NonZeroExit runs ended with a status other than zero, or by a signal.
	NonZeroExit FaultKind = "exit"
	TimedOut    FaultKind = "timeout"
	HookFailed  FaultKind = "hook"
	// NoMetric runs ended well but did not give the metric.
	NoMetric FaultKind = "no_metric"
	// Lost runs were never made: each worker that took the trial died or was cut off.
	Lost FaultKind = "lost"
	// Broken runs met any other error.
	Broken FaultKind = "error"
)

// Bottleneck is the parameter whose limit a run was held by, or one of these.
type Bottleneck string

const (
	// HostCPU means that the whole machine was busy.
	HostCPU Bottleneck = "host_cpu"
	// NoBottleneck means that no limit was reached: the run waited on locks, latency or itself.
	NoBottleneck Bottleneck = "none"
)

// Warning is a doubt about a run that does not reject it.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
}

// WarningKind lets a campaign count warnings.
type WarningKind string

// The kinds of warning.
const (
	Unsteady   WarningKind = "unsteady"
	Contended  WarningKind = "contended"
	Conflicts  WarningKind = "conflicts"
	SharedDisk WarningKind = "shared_disk"
	NoTraces   WarningKind = "no_traces"
	Brief      WarningKind = "brief"
	OtherKind  WarningKind = "other_kind"
	SharedHost WarningKind = "shared_host"
	Upgraded   WarningKind = "upgraded"
)
