package experiment

import (
	"time"

	"harness/internal/argv"
	"harness/internal/section"
)

// Hook is a program that runs outside the limits and the timing.
type Hook struct {
	Run     argv.Program
	Root    bool
	Timeout time.Duration
}

// Hooks lists the hooks of each moment, in order.
type Hooks struct {
	BeforeCampaign, AfterCampaign, BeforeTrial, AfterTrial []Hook
}

func (p *parser) readHooks(n section.Node) {
	// A campaign's hooks run for no configuration, so they can name no parameter.
	bare := argv.NewScope(nil)
	n.Read(section.Fields{
		"before_campaign": func(n section.Node) { p.Hooks.BeforeCampaign = p.hooks(n, bare) },
		"after_campaign":  func(n section.Node) { p.Hooks.AfterCampaign = p.hooks(n, bare) },
		"before_trial":    func(n section.Node) { p.Hooks.BeforeTrial = p.hooks(n, p.scope) },
		"after_trial":     func(n section.Node) { p.Hooks.AfterTrial = p.hooks(n, p.scope) },
	})
}

// hooks reads a list of argument lists or of {run, root, timeout}, or just one of either.
func (p *parser) hooks(n section.Node, scope argv.Scope) []Hook {
	items := n.Items()
	if len(items) > 0 && !items[0].IsList() && !items[0].IsMapping() {
		items = []section.Node{n}
	}
	var hooks []Hook
	for _, item := range items {
		hook := Hook{Timeout: p.Defaults.Timeout}
		if item.IsMapping() {
			item.Read(section.Fields{
				"run":     func(section.Node) {},
				"root":    func(n section.Node) { hook.Root = n.Flag() },
				"timeout": func(n section.Node) { hook.Timeout = n.Duration(time.Millisecond) },
			})
			item = item.Get("run")
		}
		hook.Run = scope.Program(item)
		hooks = append(hooks, hook)
	}
	return hooks
}
