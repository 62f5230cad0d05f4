package trial

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"harness/internal/argv"
	"harness/internal/testbed"
)

// hostPrograms is those of the workload's that run on this machine.
func (b *Bench) hostPrograms() []argv.Program {
	if !b.experiment.Testbed.Offer().HostPrograms {
		return nil
	}
	return b.experiment.Workload.Files().Programs
}

// checkPrograms looks for every program that the experiment runs on this machine, at every level.
func (b *Bench) checkPrograms() error {
	e := b.experiment
	programs := b.hostPrograms()
	for _, hook := range slices.Concat(e.Hooks.BeforeCampaign, e.Hooks.AfterCampaign, e.Hooks.BeforeTrial, e.Hooks.AfterTrial) {
		programs = append(programs, hook.Run)
	}
	names := map[string]bool{}
	for _, config := range e.Configs {
		bindings := argv.Bind(e.Space, config, 0, ".")
		for _, p := range programs {
			names[bindings.Args(p[:1])[0]] = true
		}
	}
	mayBeMade := len(e.Hooks.BeforeCampaign)+len(e.Hooks.BeforeTrial) > 0
	for _, name := range slices.Sorted(maps.Keys(names)) {
		_, found := testbed.FindProgram(name)
		if strings.Contains(name, "/") && !filepath.IsAbs(name) {
			input := b.input(name)
			found = input.Path != "" || mayBeMade
			if input.Path != "" && !input.Executable && !mayBeMade {
				return fmt.Errorf("the input %s is not executable; run chmod +x on it", name)
			}
		}
		if !found {
			return testbed.MissingProgram(name)
		}
	}
	return nil
}
