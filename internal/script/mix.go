// Package script runs weighted transactions that are written in pgbench's script format, on any engine.
// A variable always reaches the server as a statement's parameter.
package script

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"harness/internal/engine"
	"harness/internal/formula"
	"harness/internal/quantity"
	"harness/internal/sqltext"
)

// MaxSize is the largest script that is read.
const MaxSize = quantity.MiB

const namePattern = `[\pL_][\pL\d_]*`

// IsName says whether a variable may have a name.
func IsName(name string) bool { return regexp.MustCompile(`^` + namePattern + `$`).MatchString(name) }

// The variables that every script has.
const (
	clientID    = "client_id"
	defaultSeed = "default_seed"
	randomSeed  = "random_seed"
	serial      = "serial"
)

// Source is one script.
type Source struct {
	// Name is for its metrics, and File for its mistakes.
	Name, File string
	Text       string
	Weight     float64
}

// Options is what scripts are read with.
type Options struct {
	Syntax engine.Syntax
	// Variables are set before a connection's first script.
	Variables map[string]engine.Value
	// Functions come on top of pgbench's.
	Functions map[string]formula.Function
}

// Mix is scripts that are ready to run. A connection keeps its variables from one to the next.
type Mix struct {
	syntax    engine.Syntax
	functions map[string]formula.Function
	given     map[string]engine.Value
	scripts   []program
	// names has each variable, by its slot.
	names []string
	slots map[string]int
	// assigned is the variables that some \set names, and keeping the statements that \gset follows.
	assigned   map[string]bool
	keeping    []*statement
	statements int
}

type program struct {
	Source
	steps         []step
	reads, quoted []mention
}

// explain puts the script's file and a line before an error.
func (p *program) explain(line int, err error) error {
	return fmt.Errorf("%s, %w", p.File, &sqltext.Error{Line: line, Err: err})
}

// Compile finds every mistake that shows without a server.
func Compile(sources []Source, options Options) (*Mix, error) {
	m := &Mix{
		syntax: options.Syntax, functions: options.Functions, slots: map[string]int{}, assigned: map[string]bool{},
		given: map[string]engine.Value{clientID: {}, randomSeed: {}, serial: {}, defaultSeed: engine.Int(formula.DefaultSeed)},
	}
	maps.Copy(m.given, options.Variables)
	for _, source := range sources {
		p := parser{Mix: m}
		if err := p.parse(source.Text); err != nil {
			return nil, fmt.Errorf("%s, %w", source.File, err)
		}
		m.scripts = append(m.scripts, program{source, p.steps, p.reads, p.quoted})
	}
	for _, p := range m.scripts {
		if err := m.checkVariables(&p); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Mix) slot(name string) int {
	if _, known := m.slots[name]; !known {
		m.slots[name], m.names = len(m.names), append(m.names, name)
	}
	return m.slots[name]
}

func (m *Mix) isSet(name string) bool {
	_, given := m.given[name]
	return given || m.assigned[name]
}

// mayKeep says whether some \gset could set a variable. Only the server knows a query's columns.
func (m *Mix) mayKeep(name string) bool {
	return slices.ContainsFunc(m.keeping, func(s *statement) bool {
		column, prefixed := strings.CutPrefix(name, s.prefix)
		return prefixed && (strings.Contains(s.text, "*") || strings.Contains(strings.ToLower(s.text), strings.ToLower(column)))
	})
}

func (m *Mix) checkVariables(p *program) error {
	if len(p.steps) == 0 {
		return fmt.Errorf("%s has no statement or command", p.File)
	}
	checked := map[string]bool{}
	for _, v := range p.reads {
		if !checked[v.name] && !m.isSet(v.name) && !m.mayKeep(v.name) {
			return p.explain(v.line, formula.Unset(v.name))
		}
		checked[v.name] = true
	}
	for _, v := range p.quoted {
		if m.isSet(v.name) || checked[v.name] {
			return p.explain(v.line, fmt.Errorf(":%s is inside quotes, where no value is put in its place; move it out, as in CONCAT('user', CAST(:%[1]s AS INTEGER))", v.name))
		}
	}
	return nil
}

// Reads says whether some script uses a variable.
func (m *Mix) Reads(name string) bool {
	return slices.ContainsFunc(m.scripts, func(p program) bool {
		return slices.ContainsFunc(p.reads, func(v mention) bool { return v.name == name })
	})
}
