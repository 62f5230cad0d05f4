// Package command is the workload of any program.
package command

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/section"
	"harness/internal/workload"
)

// Kind is for the table of kinds.
func Kind() workload.Kind {
	return workload.Kind{Name: "command", Mode: workload.ToItsEnd, OwnParameters: true, Decode: decode}
}

// Command is the workload section.
type Command struct {
	Run     argv.Program
	Env     map[string]argv.Template
	Inputs  []string
	Timeout time.Duration
	// Service, if there is one, is what is limited, and Run is its client.
	Service *Service
	// Measured is what the harness reports of any program, and Printed what is read from this one's output.
	Measured []dataset.Metric
	Printed  []OutputMetric
}

// Service is a program that runs for the whole of a trial.
type Service struct {
	Run argv.Program
	// Ready succeeds once the service can be used.
	Ready argv.Program
}

var envPattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	c := &Command{Env: map[string]argv.Template{}, Timeout: around.Defaults.Timeout}
	measured := []string{workload.Seconds, workload.CPUSeconds}
	if around.Offer.PeakMemory {
		measured = append(measured, workload.PeakMemory)
	}
	for _, name := range measured {
		c.Measured = append(c.Measured, dataset.Metric{Name: name, Direction: dataset.Lower})
	}
	n.Assume("timeout", section.SpellDuration(c.Timeout))
	scope, later := around.Scope, func(section.Node) {}
	n.Read(section.Fields{
		"kind": later, "run": later,
		"timeout": func(n section.Node) { c.Timeout = n.Duration(time.Millisecond) },
		"inputs":  c.readInputs,
		"env": func(n section.Node) {
			n.Entries(func(name string, value section.Node) {
				if !envPattern.MatchString(name) {
					value.Fail("cannot be a variable's name; use letters, digits and underscores")
				}
				c.Env[name] = scope.Template(value)
			})
		},
		"service": func(n section.Node) {
			if !around.Offer.Services {
				n.Fail("is for the local testbed; have a guest start its own services")
			}
			n.Read(section.Fields{"run": later, "ready": later})
			c.Service = &Service{Run: scope.Program(n.Get("run")), Ready: scope.Program(n.Get("ready"))}
		},
		"metrics": func(n section.Node) {
			n.Entries(func(name string, value section.Node) {
				if workload.NameIsTaken(name, around.Space, c.Metrics()) {
					value.Fail("is the name of a parameter, another metric or a column of the export; choose another")
				}
				c.Printed = append(c.Printed, readOutputMetric(name, value))
			})
		},
	})
	c.Run = scope.Program(n.Get("run"))
	return c
}

func (c *Command) readInputs(n section.Node) {
	for _, item := range n.Items() {
		path := filepath.Clean(item.Text())
		if slices.ContainsFunc(c.Inputs, func(other string) bool { return filepath.Base(other) == filepath.Base(path) }) {
			item.Fail(fmt.Sprintf("two inputs would both be copied to %s; rename one", filepath.Base(path)))
		}
		c.Inputs = append(c.Inputs, path)
	}
}

func (c *Command) Metrics() []dataset.Metric {
	metrics := slices.Clone(c.Measured)
	for _, printed := range c.Printed {
		metrics = append(metrics, printed.Metric)
	}
	return metrics
}

func (c *Command) Files() workload.Files {
	files := workload.Files{Inputs: c.Inputs, Programs: []argv.Program{c.Run}}
	if c.Service != nil {
		files.Programs = append(files.Programs, c.Service.Run, c.Service.Ready)
	}
	return files
}

func (c *Command) Database(dataset.Config) (workload.Database, bool) {
	return workload.Database{}, false
}
