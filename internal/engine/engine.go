// Package engine is the seam to a database server: how to install, start, configure and
// meter one, and how a workload reaches its data. Each engine is a package below this one.
// An engine only says what to run, and a testbed runs it.
package engine

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
)

// DatabaseName is the database that a private server keeps a workload's data in.
const DatabaseName = "tpcc"

// Engine is a family of servers.
type Engine interface {
	// Programs is the usual names of its server, the likeliest first.
	Programs() []string
	// Folders is patterns for where its packages put them outside the PATH.
	Folders() []string
	// VersionArgs make a server print the banner that Identify reads.
	VersionArgs() []string
	Identify(banner string) (Release, bool)

	// Reserved says why an experiment may not set a variable, and is otherwise nil.
	Reserved(variable string) error
	// MinPool is the smallest buffer pool that the server starts with.
	MinPool(Release) quantity.Bytes
	// EmptySize is an estimate of a data directory's log and system tables.
	EmptySize() quantity.Bytes
	// CheckArgs make the program read each set of variables and exit. Refusal finds, in what it then
	// printed, an unknown name or a value that does not parse. Only a running server shows one that it adjusts.
	CheckArgs(p Program, sets []Variables) []string
	Refusal(output string) (string, bool)

	// InstallArgs make an empty data directory, which only a socket inside it leads to. They run in that directory.
	InstallArgs(p Program, dataDir string, variables Variables, find func(program string) (string, bool)) ([]string, error)
	// Command starts a server that shuts down cleanly on SIGTERM.
	Command(p Program, dataDir string, settings Settings) Command
	// Complaint is the line of a log that says why a server stopped.
	Complaint(log string) string
	// Guest says how a guest's server is offered its settings, and where it listens.
	Guest(Settings) Guest

	// OnSocket, OnPort and OnDSN connect only when the server is used.
	OnSocket(dataDir string) (Server, error)
	OnPort(netip.AddrPort, record.Account) (Server, error)
	OnDSN(dsn string) (Foreign, error)
	// Denied says that an error is a server's refusal of an account, which no waiting will mend.
	Denied(err error) bool

	Syntax() Syntax
	// Schemes is the URL schemes of its data source names. ParseDSN reads one.
	Schemes() []string
	ParseDSN(dsn string) (Database, error)
}

// Release is a product at a version, such as MariaDB 10.11.6.
type Release struct{ Product, Version string }

func (r Release) String() string { return fmt.Sprintf("%s %s", r.Product, r.Version) }

// Program is a server that is installed.
type Program struct {
	Engine Engine
	Release
	Path string
}

// Command is how a server is run on this machine.
type Command struct {
	Args []string
	// Uncached, if set, is a folder of the data directory that the testbed must keep
	// out of the page cache, because the server cannot read past that cache itself.
	Uncached string
	// SharesMemory says that a killed server would leave System V segments behind.
	SharesMemory bool
}

// Guest is a server inside a virtual machine.
type Guest struct {
	Port int
	// File is the name under which Text is offered to the guest.
	File, Text string
	// Uncached says that the settings need the guest's page cache out of the way, which no host can see to.
	Uncached bool
}

// Server is the way to a running server.
type Server interface {
	Database() Database
	// Ping is the cheapest question.
	Ping(ctx context.Context) error
	// Refresh reads the server's variables. It fails until the server answers, and the five methods after it need it.
	Refresh(ctx context.Context) error
	Variables() map[string]string
	Release() Release
	Pool() quantity.Bytes
	// Verify compares the settings with what the server holds, since it may adjust a value with only a warning.
	Verify(Settings) error
	Caching(Settings) Caching
	// Adopt sets each of the settings that the server did not start with, and refreshes.
	Adopt(ctx context.Context, settings Settings) error
	Counters(ctx context.Context) (Counters, error)
	// Flush has an idle server do all the writing that it has put off, as a restored one has none to do.
	Flush(ctx context.Context) error
	// AgreesWarm says that the product's warm runs have been compared with its fresh ones, and agree. It needs Refresh.
	AgreesWarm() bool
	// Seal readies a loaded server for a shutdown that leaves no work for a trial to pay for.
	Seal(ctx context.Context) error
	// Close releases the connections, and leaves the server running.
	Close()
}

// Caching is how a server's reads stand to the page cache.
type Caching struct {
	// Intended says that the settings put a cache under the pool.
	Intended bool
	// Unguarded, if set, says why nothing keeps reads out of that cache.
	Unguarded string
	// Remedy is for reads that the cache has served against the settings.
	Remedy string
}

// Counters is a server's own account of its work.
type Counters struct {
	// Read and Written are bytes since the start, all of which should reach the disk.
	Read, Written quantity.Bytes
	// Lag, if set, says that a connection's work is counted only when a transaction ends this much later.
	Lag time.Duration
	// PageRequests counts page accesses, and PageMisses those that went to a file.
	PageRequests, PageMisses int64
	PageSize                 quantity.Bytes
	// Cached is the pool's present contents.
	Cached quantity.Bytes
	// Logged grows by Debt.MaxAge each time that the log goes round.
	Logged quantity.Bytes
	Debt   steady.Debt
}
