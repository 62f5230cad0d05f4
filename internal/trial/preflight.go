package trial

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/testbed"
)

// levelByLevel lists configurations of one parameter each, which together cover every level.
func levelByLevel(space dataset.Space) []dataset.Config {
	var configs []dataset.Config
	for _, parameter := range space {
		for _, level := range parameter.Levels {
			configs = append(configs, dataset.Config{parameter.Name: level})
		}
	}
	return configs
}

// checkLimits sets each limit of the space on an empty cgroup, and reads it back.
func (b *Bench) checkLimits() (err error) {
	group, err := b.machine.Group("check")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	ceiling := group.Ceiling()
	for _, config := range levelByLevel(b.experiment.Space) {
		limits := experiment.Limits(config)
		switch misfit := b.checkFits(limits); {
		case limits == actuator.Limits{}:
			continue
		case limits.LimitsDisk() && b.machine.DiskErr != nil:
			return b.machine.DiskErr
		case misfit != nil:
			return misfit
		case ceiling.CPU > 0 && limits.CPU > ceiling.CPU, ceiling.Memory > 0 && limits.Memory > ceiling.Memory:
			return fmt.Errorf("%v is more than the daemon's own cgroup allows (%v); use a smaller level, or lift that limit", limits, ceiling)
		}
		if err := group.Apply(limits); err != nil {
			return fmt.Errorf("%w; use a level that this host allows", err)
		}
	}
	return nil
}

func (b *Bench) checkFits(limits actuator.Limits) error {
	switch {
	case float64(limits.CPU) > float64(b.host.Cores):
		return fmt.Errorf("cpu %v is more than this host's %d cores; use at most %d%%, and write a share with its %% sign", limits.CPU, b.host.Cores, 100*b.host.Cores)
	case limits.Memory > b.host.Memory:
		return fmt.Errorf("memory %v is more than this host's %v; use a smaller level", limits.Memory, b.host.Memory)
	}
	return nil
}

// checkPrograms looks for every program that the experiment runs on this machine, at every level.
func (b *Bench) checkPrograms() error {
	e := b.experiment
	var programs []experiment.Program
	for _, hook := range slices.Concat(e.Hooks.BeforeCampaign, e.Hooks.AfterCampaign, e.Hooks.BeforeTrial, e.Hooks.AfterTrial) {
		programs = append(programs, hook.Run)
	}
	if c := e.Command; c != nil && b.blueprint == nil {
		if programs = append(programs, c.Run); c.Service != nil {
			programs = append(programs, c.Service.Run, c.Service.Ready)
		}
	}
	names := map[string]bool{}
	for _, config := range e.Configs {
		bindings := e.Bind(config, 0)
		for _, p := range programs {
			names[bindings.Args(p[:1])[0]] = true
		}
	}
	mayBeMade := len(e.Hooks.BeforeCampaign)+len(e.Hooks.BeforeTrial) > 0
	for _, name := range slices.Sorted(maps.Keys(names)) {
		_, found := testbed.FindProgram(name)
		if strings.Contains(name, "/") && !filepath.IsAbs(name) {
			input := b.input(name)
			if found = input.Path != "" || mayBeMade; input.Path != "" && !input.Executable && !mayBeMade {
				return fmt.Errorf("the input %s is not executable; run chmod +x on it", name)
			}
		}
		if !found {
			return testbed.MissingProgram(name)
		}
	}
	return nil
}
