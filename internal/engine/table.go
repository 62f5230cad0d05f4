package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Table is all the engines. The first is the default.
type Table []Engine

// Programs is the usual names of all their servers.
func (t Table) Programs() (names []string) {
	for _, e := range t {
		names = append(names, e.Programs()...)
	}
	return names
}

// Syntaxes has one for each engine.
func (t Table) Syntaxes() (syntaxes []Syntax) {
	for _, e := range t {
		syntaxes = append(syntaxes, e.Syntax())
	}
	return syntaxes
}

// Named is the engine whose server has a name, or the default for "".
func (t Table) Named(program string) (Engine, bool) {
	for _, e := range t {
		if program == "" || slices.Contains(e.Programs(), program) {
			return e, true
		}
	}
	return nil, false
}

var variablePattern = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

// CheckVariable says whether an experiment may set a variable, whichever server it turns out to be for.
func (t Table) CheckVariable(name string) error {
	if !variablePattern.MatchString(name) {
		return fmt.Errorf("%q is not a server variable; spell it as the server shows it, such as innodb_io_capacity or work_mem", name)
	}
	for _, e := range t {
		if err := e.Reserved(name); err != nil {
			return err
		}
	}
	return nil
}

// For goes by the scheme of a URL. Any other data source name is the default engine's.
func (t Table) For(dsn string) Engine {
	scheme, _, _ := strings.Cut(dsn, "://")
	return t[max(0, slices.IndexFunc(t, func(e Engine) bool { return slices.Contains(e.Schemes(), scheme) }))]
}

// ParseDSN reads a data source name of any engine.
func (t Table) ParseDSN(dsn string) (Database, error) { return t.For(dsn).ParseDSN(dsn) }

// Reserve gives the error of Engine.Reserved, for the variable that sizes an engine's pool and for those that the testbed sets.
func Reserve(variable, pool string, testbeds ...string) error {
	switch {
	case variable == pool:
		return fmt.Errorf("set %s with the buffer_pool parameter", variable)
	case slices.Contains(testbeds, variable):
		return fmt.Errorf("the testbed sets %s itself; remove it", variable)
	}
	return nil
}

// LineAfter is the rest of the first line of a log that has a marker, or else the whole log.
func LineAfter(log, marker string) string {
	for line := range strings.Lines(log) {
		if _, message, found := strings.Cut(line, marker); found {
			return strings.TrimSpace(message)
		}
	}
	return strings.TrimSpace(log)
}
