package testbed

import (
	"context"
	"errors"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
)

// ErrChanged says that runs would no longer be of the same guests.
var ErrChanged = errors.New("an image or the XML of the testbed has changed since the campaign began; measure under a new name, with this dataset as its legacy")

// Password is shown in the place of one.
const Password = "PASSWORD"

// Kind is one way to provide a system.
type Kind struct {
	Name string
	// Keys are those of the testbed section that no other kind has. They show a file that forgot its kind.
	Keys []string
	// Decode reads the testbed section, given the readers of the keys that every kind has.
	Decode func(n section.Node, common section.Fields, defaults record.Defaults) Spec
	// Examine, if there is one, tries whether a machine can provide such systems.
	Examine func(context.Context, Site) []Check
	// Recover, if there is one, undoes what a killed daemon left and its Machine does not know of.
	Recover func(context.Context, Site) error
}

// Check is something that Examine tried. Err ends in its remedy.
type Check struct {
	Name, Detail string
	Err          error
}

// Spec is a testbed as its file describes it. It is plain data.
type Spec interface {
	Offer() Offer
	// Misplaced explains a name that is like one of its limits, and is otherwise nil.
	Misplaced(name string) error
	// Open checks, quickly and without changing anything, that the site can meet a demand.
	Open(ctx context.Context, site Site, demand Demand) (Testbed, error)
}

// Offer is what a testbed can do.
type Offer struct {
	// Limits is the parameters that it enforces, and ServerParameters those that it adds for a database.
	Limits, ServerParameters parameter.Readers
	// Services says that it can limit one program while another is its client.
	Services bool
	// PeakMemory says that it can see how much memory a program uses.
	PeakMemory bool
	// HostPrograms says that its programs are those of the daemon's machine.
	HostPrograms bool
	// KeepsServers says that a system with a server can be reconfigured, so it is worth keeping after its trial.
	KeepsServers bool
	// RunningServer says that it is one server that runs already, so it takes no command, no pool and no choice of server.
	RunningServer bool
}

// Site is the machine that a testbed is on.
type Site struct {
	Machine *Machine
	Host    record.Host
	Engines engine.Table
}

// Demand is what an experiment will ask of a testbed.
type Demand struct {
	Space   dataset.Space
	Configs []dataset.Config
	// Databases has the one that each configuration needs, in order. It is empty for a workload without a server.
	Databases []Database
}

// Database is a server with data in it.
type Database struct {
	// Server is the program's name or path, or empty for the usual one.
	Server string
	Data   Data
	// Fixed is the variables that hold for every trial, and so may shape the server's files.
	Fixed    engine.Variables
	Settings engine.Settings
}

// Data is what a workload keeps in a database.
type Data struct {
	// Name, Scale and Version tell one load from another, as in tpcc, 2w and 1.
	Name, Scale string
	Version     int
	// Size and LoadTime are estimates.
	Size     quantity.Bytes
	LoadTime time.Duration
	// Doubling is how many commits add as many rows to its growing tables as were loaded. It is 0 where that is unknown.
	Doubling int64
	// Fill loads the data, unless the database has just that already.
	Fill func(context.Context, engine.Database) error
}

// Testbed provides systems for one experiment, one at a time.
type Testbed interface {
	Needs() Needs
	// Prepare loads each database that is not at rest on the machine yet, and calls loading before it does.
	Prepare(ctx context.Context, environment *record.Environment, loading func()) error
	// Label marks a run with what is true of any made here.
	Label(*record.Run)
	// Start gives a fresh system under its standing limits only. Unless it fails, the caller must Close the system.
	Start(ctx context.Context, request Request) (System, error)
	// Leave undoes what is left of Prepare, once every system is closed.
	Leave(ctx context.Context) error
}

// Needs is what a testbed found, and an estimate of what it will take.
type Needs struct {
	// Server names the database servers, where they are known before they run.
	Server string
	// Stamp changes with the files that systems are started from.
	Stamp string
	// Setup comes once, before the first trial. Start is the time to a running system.
	Setup, Start time.Duration
	Disk         quantity.Bytes
	// Caveats is what the testbed cannot restore or verify between runs.
	Caveats []string
}

// Request is for one system.
type Request struct {
	// Config is nil for a system that measures nothing, and is to have room.
	Config dataset.Config
	// Database is nil for a workload that needs no server.
	Database *Database
	// Dir is the trial's directory, and Began a time before anything ran in it.
	Dir   string
	Began time.Time
	// Lasting says that the system may be reconfigured for later trials.
	Lasting bool
}
