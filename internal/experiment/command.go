package experiment

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Command is any program as the workload.
type Command struct {
	Run Program
	Env map[string]Template
	// Inputs are files or folders, named from the experiment file's folder.
	Inputs  []string
	Timeout time.Duration
	// Service, if there is one, is what is limited, and Run is its client.
	Service *Service
	Metrics []OutputMetric
}

// Service is a program that runs for the whole of a trial.
type Service struct {
	Run Program
	// Ready succeeds once the service can be used.
	Ready Program
}

// Hook is a program that runs outside the limits and the timing.
type Hook struct {
	Run     Program
	Root    bool
	Timeout time.Duration
}

// Hooks lists the hooks of each moment, in order.
type Hooks struct {
	BeforeCampaign, AfterCampaign, BeforeTrial, AfterTrial []Hook
}

var envPattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (e *Experiment) readCommand(n node, s scope) {
	c := e.Command
	c.Env, c.Timeout = map[string]Template{}, e.Defaults.Timeout
	n.read(fields{
		"kind":    func(node) {},
		"run":     func(node) {},
		"timeout": func(n node) { c.Timeout = n.duration(time.Millisecond) },
		"env": func(n node) {
			n.entries(func(name string, value node) {
				if !envPattern.MatchString(name) {
					value.fail("cannot be a variable's name; use letters, digits and underscores")
				}
				c.Env[name] = s.template(value)
			})
		},
		"inputs": func(n node) {
			for _, item := range n.items() {
				path := filepath.Clean(item.text())
				if slices.ContainsFunc(c.Inputs, func(other string) bool { return filepath.Base(other) == filepath.Base(path) }) {
					item.fail(fmt.Sprintf("two inputs would both be copied to %s; rename one", filepath.Base(path)))
				}
				c.Inputs = append(c.Inputs, path)
			}
		},
		"service": func(n node) {
			if len(e.Testbed.Domains) > 0 {
				n.fail("is for the local testbed; have a guest start its own services")
			}
			n.read(fields{"run": func(node) {}, "ready": func(node) {}})
			c.Service = &Service{Run: s.program(n.get("run")), Ready: s.program(n.get("ready"))}
		},
		"metrics": func(n node) {
			n.entries(func(name string, value node) {
				if e.nameIsTaken(name) {
					value.fail("is the name of a parameter, another metric or a column of the export; choose another")
				}
				c.Metrics = append(c.Metrics, readOutputMetric(name, value))
			})
		},
	})
	c.Run = s.program(n.get("run"))
}

func (e *Experiment) readHooks(n node, s scope) {
	// A campaign's hooks run for no configuration, so they can name no parameter.
	bare := scope{used: map[string]bool{}}
	timeout := e.Defaults.Timeout
	n.read(fields{
		"before_campaign": func(n node) { e.Hooks.BeforeCampaign = bare.hooks(n, timeout) },
		"after_campaign":  func(n node) { e.Hooks.AfterCampaign = bare.hooks(n, timeout) },
		"before_trial":    func(n node) { e.Hooks.BeforeTrial = s.hooks(n, timeout) },
		"after_trial":     func(n node) { e.Hooks.AfterTrial = s.hooks(n, timeout) },
	})
}

// hooks reads a list of argument lists or of {run, root, timeout}, or just one of either.
func (s scope) hooks(n node, timeout time.Duration) []Hook {
	items := n.items()
	if len(items) > 0 && !items[0].isList() && !items[0].isMapping() {
		items = []node{n}
	}
	var hooks []Hook
	for _, item := range items {
		hook := Hook{Timeout: timeout}
		if item.isMapping() {
			item.read(fields{
				"run":     func(node) {},
				"root":    func(n node) { hook.Root = n.flag() },
				"timeout": func(n node) { hook.Timeout = n.duration(time.Millisecond) },
			})
			item = item.get("run")
		}
		hook.Run = s.program(item)
		hooks = append(hooks, hook)
	}
	return hooks
}
