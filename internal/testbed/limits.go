package testbed

import (
	"fmt"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/quantity"
)

// LimitReaders is the limits that every testbed enforces.
func LimitReaders() parameter.Readers {
	return parameter.BuiltIn(dataset.CPU, dataset.CPUSet, dataset.IO, dataset.IORead, dataset.IOWrite, dataset.IOPS, dataset.Memory)
}

// Limits is what a configuration asks of the kernel.
func Limits(config dataset.Config) actuator.Limits {
	limits := actuator.Limits{
		CPU: quantity.Cores(config[dataset.CPU].Float()),
		// A space has either io or its two halves.
		Read:    quantity.Bandwidth(parameter.Size(config, dataset.IO) + parameter.Size(config, dataset.IORead)),
		Write:   quantity.Bandwidth(parameter.Size(config, dataset.IO) + parameter.Size(config, dataset.IOWrite)),
		IOPS:    int64(config[dataset.IOPS].Float()),
		Quantum: parameter.Span(config, dataset.DiskQuantum),
		Memory:  parameter.Size(config, dataset.Memory),
	}
	if set, ok := config[dataset.CPUSet]; ok {
		limits.CPUSet = actuator.CPUSet(set.String())
	}
	return limits
}

// Standing is the limits that hold from a program's start. The others are
// lifted while it starts and stops, but memory cannot be taken back once used.
func Standing(limits actuator.Limits) actuator.Limits {
	return actuator.Limits{Memory: limits.Memory, CPUSet: limits.CPUSet, VCPUs: limits.VCPUs}
}

// CheckFits refuses limits that promise more than the host has.
func (s Site) CheckFits(limits actuator.Limits) error {
	switch {
	case float64(limits.CPU) > float64(s.Host.Cores):
		return fmt.Errorf("cpu %v is more than this host's %d cores; use at most %d%%, and write a share with its %% sign", limits.CPU, s.Host.Cores, 100*s.Host.Cores)
	case limits.Memory > s.Host.Memory:
		return fmt.Errorf("memory %v is more than this host's %v; use a smaller level", limits.Memory, s.Host.Memory)
	}
	return nil
}
