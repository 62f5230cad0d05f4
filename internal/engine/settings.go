package engine

import (
	"fmt"
	"maps"
	"slices"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Settings is how a server is started.
type Settings struct {
	// Pool is 0 for the server's default.
	Pool        quantity.Bytes
	Cache       Cache
	Connections int
	Variables   Variables
}

// Cache says what a configuration allows under the buffer pool.
type Cache int

// The kinds of cache.
const (
	// NoCache means that a read which misses the pool must reach the disk.
	NoCache Cache = iota
	// WithinMemory lets a server that relies on the page cache have what its memory limit leaves.
	WithinMemory
	// SizedCache is a page cache whose size is a parameter.
	SizedCache
)

// MaxConnections leaves room for the harness's own.
func (s Settings) MaxConnections() int {
	const spare = 20
	return s.Connections + spare
}

// VerifyPool compares the pool with the one that a server holds.
func (s Settings) VerifyPool(held quantity.Bytes) error {
	// A server may keep its own books inside the pool.
	const tolerance = 0.02
	if s.Pool > 0 && float64(max(held-s.Pool, s.Pool-held)) > tolerance*float64(s.Pool) {
		return fmt.Errorf("the server made buffer_pool %v into %v; use a size that it keeps", s.Pool, held)
	}
	return nil
}

// Variable is the value of a server variable.
type Variable struct {
	// Value is in bytes if Typed has a size's unit.
	Value dataset.Value
	Typed string
}

// String spells a switch as servers do.
func (v Variable) String() string {
	switch {
	case v.Value.Kind() != dataset.Boolean:
		return v.Value.String()
	case v.Value.Float() == 0:
		return "OFF"
	default:
		return "ON"
	}
}

// Variables is by name.
type Variables map[string]Variable

// Names is in order.
func (v Variables) Names() []string { return slices.Sorted(maps.Keys(v)) }

// Flags gives each variable as --name=value, with the values as an engine spells them.
func (v Variables) Flags(spell func(Variable) string) []string {
	var flags []string
	for _, name := range v.Names() {
		flags = append(flags, "--"+name+"="+spell(v[name]))
	}
	return flags
}
