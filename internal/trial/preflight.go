package trial

import (
	"errors"
	"fmt"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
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
	for _, config := range levelByLevel(b.experiment.Space) {
		limits := experiment.Limits(config)
		switch {
		case limits == actuator.Limits{}:
			continue
		case limits.LimitsDisk() && b.machine.DiskErr != nil:
			return b.machine.DiskErr
		case float64(limits.CPU) > float64(b.host.Cores):
			return fmt.Errorf("cpu %v is more than this host's %d cores; use at most %d%%, and write a share with its %% sign", limits.CPU, b.host.Cores, 100*b.host.Cores)
		case limits.Memory > b.host.Memory:
			return fmt.Errorf("memory %v is more than this host's %v; use a smaller level", limits.Memory, b.host.Memory)
		}
		if err := group.Apply(limits); err != nil {
			return fmt.Errorf("%w; use a level that this host allows", err)
		}
	}
	return nil
}
