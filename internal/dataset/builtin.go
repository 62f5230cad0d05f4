package dataset

import (
	"maps"
	"slices"
	"strings"
)

// The built-in parameters.
const (
	CPU         = "cpu"
	CPUSet      = "cpuset"
	VCPUs       = "vcpus"
	IO          = "io"
	IORead      = "io_read"
	IOWrite     = "io_write"
	IOPS        = "iops"
	DiskQuantum = "disk_quantum"
	Memory      = "memory"
	BufferPool  = "buffer_pool"
	PageCache   = "page_cache"
	Server      = "server"
	Connections = "connections"
	Warehouses  = "warehouses"
	ArrivalRate = "rate"
)

// Unit is what a built-in parameter's levels are stored in.
type Unit string

// The units.
const (
	Cores        Unit = "cores"
	MiB          Unit = "MiB"
	MiBps        Unit = "MiB/s"
	PerSecond    Unit = "/s"
	Milliseconds Unit = "ms"
	Count        Unit = "count"
	// Label is for levels that are only names.
	Label Unit = "label"
)

// Physical reports whether the unit is one of CPU, size or bandwidth, and not a count or a name.
func (u Unit) Physical() bool { return u == Cores || u == MiB || u == MiBps }

// Role is what a built-in parameter does to the system.
type Role string

// The roles.
const (
	// Rate limits how fast a resource is used, and Capacity how much of one is held.
	Rate     Role = "rate"
	Capacity Role = "capacity"
	// Placement chooses which of a host's like parts are used.
	Placement Role = "placement"
	// Cache sizes a server's use of memory, and is no limit that a run can reach.
	Cache Role = "cache"
	// Load is what is asked of the system, and Software which program answers.
	Load     Role = "load"
	Software Role = "software"
)

// Limits reports whether a run can be held back by using up such a parameter.
func (r Role) Limits() bool { return r == Rate || r == Capacity }

// BuiltIn is a parameter that means the same in every experiment and table.
type BuiltIn struct {
	Name string
	Unit Unit
	Role Role
	// Restart says that a running system cannot take another level.
	Restart bool
}

// BuiltIns is the one list of them.
func BuiltIns() []BuiltIn {
	return []BuiltIn{
		{CPU, Cores, Rate, false},
		{CPUSet, Label, Placement, false},
		{VCPUs, Count, Rate, true},
		{IO, MiBps, Rate, false},
		{IORead, MiBps, Rate, false},
		{IOWrite, MiBps, Rate, false},
		{IOPS, PerSecond, Rate, false},
		{DiskQuantum, Milliseconds, Rate, false},
		{Memory, MiB, Capacity, true},
		{BufferPool, MiB, Cache, true},
		{PageCache, MiB, Cache, true},
		{Server, Label, Software, true},
		{Connections, Count, Load, false},
		{ArrivalRate, Count, Load, false},
		{Warehouses, Count, Load, true},
	}
}

// LookUp finds the built-in parameter behind a name, which may be a domain's, such as db.cpu.
func LookUp(name string) (BuiltIn, bool) {
	all, own := BuiltIns(), Resource(name)
	if i := slices.IndexFunc(all, func(b BuiltIn) bool { return b.Name == own }); i >= 0 {
		return all[i], true
	}
	return BuiltIn{}, false
}

// Resource is what a parameter would be called without its domain: cpu for db.cpu. A server's variable is no domain's.
func Resource(name string) string {
	name = Fold(name)
	if domain, own, found := strings.Cut(name, "."); found && domain != Server {
		return own
	}
	return name
}

// UnitOf is empty for a parameter that is not built in.
func UnitOf(name string) Unit {
	builtIn, _ := LookUp(name)
	return builtIn.Unit
}

// RoleOf is empty for a parameter that is not built in.
func RoleOf(name string) Role {
	builtIn, _ := LookUp(name)
	return builtIn.Role
}

// WithRole names the built-in parameters that have a role.
func WithRole(role Role) (names []string) {
	for _, builtIn := range BuiltIns() {
		if builtIn.Role == role {
			names = append(names, builtIn.Name)
		}
	}
	return names
}

// UsesUpHost says whether a parameter is a built-in one of which a host has only so much.
func UsesUpHost(name string) bool {
	role := RoleOf(name)
	return role.Limits() || role == Cache
}

// NeedsRestart says whether two configurations differ in a parameter that a running system cannot change.
// Any parameter that is not built in is one.
func NeedsRestart(from, to Config) bool {
	fixed := func(config Config) Config {
		config = maps.Clone(config)
		maps.DeleteFunc(config, func(name string, _ Value) bool {
			builtIn, known := LookUp(name)
			return known && !builtIn.Restart
		})
		return config
	}
	return fixed(from).Key() != fixed(to).Key()
}
