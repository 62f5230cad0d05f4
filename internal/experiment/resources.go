package experiment

import (
	"fmt"
	"math"
	"strconv"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

// resources maps each limit's parameter to the reader of its levels, which
// converts to the unit that datasets store.
func resources() map[string]func(node) dataset.Value {
	return map[string]func(node) dataset.Value{
		dataset.CPU: cpuLevel, dataset.CPUSet: cpusetLevel, dataset.IO: bandwidthLevel, dataset.IORead: bandwidthLevel, dataset.IOWrite: bandwidthLevel,
		dataset.IOPS:   func(n node) dataset.Value { return dataset.Number(float64(n.integer(2, math.MaxInt32))) },
		dataset.Memory: sizeLevel,
	}
}

func cpuLevel(n node) dataset.Value {
	cores := parsed(n, quantity.ParseCores)
	if cores < actuator.MinCPU {
		n.fail(fmt.Sprintf("%v is below the kernel's smallest quota of %v", cores, actuator.MinCPU))
	}
	return dataset.Number(float64(cores))
}

// cpusetLevel is a category even for one processor, whose number is only a name.
func cpusetLevel(n node) dataset.Value {
	return dataset.Category(string(parsed(n, actuator.ParseCPUSet)))
}

func bandwidthLevel(n node) dataset.Value {
	const least = quantity.Bandwidth(quantity.KiB)
	rate := parsed(n, quantity.ParseBandwidth)
	if rate < least {
		n.fail(fmt.Sprintf("%v is below the minimum of %v; leave the parameter out for no limit", rate, least))
	}
	return dataset.Number(rate.MiBps())
}

func sizeLevel(n node) dataset.Value {
	size := parsed(n, quantity.ParseBytes)
	if size < quantity.MiB {
		n.fail(fmt.Sprintf("%s is below the minimum of 1MiB", strconv.Quote(n.text())))
	}
	return dataset.Number(size.MiB())
}

// Size is a configuration's level of a parameter stored in MiB, or 0 if it has none.
func Size(config dataset.Config, name string) quantity.Bytes {
	return quantity.FromMiB(config[name].Float())
}

// Limits is what a configuration asks of the kernel.
func Limits(config dataset.Config) actuator.Limits {
	limits := actuator.Limits{
		CPU: quantity.Cores(config[dataset.CPU].Float()),
		// A space has either io or its two halves.
		Read:   quantity.Bandwidth(Size(config, dataset.IO) + Size(config, dataset.IORead)),
		Write:  quantity.Bandwidth(Size(config, dataset.IO) + Size(config, dataset.IOWrite)),
		IOPS:   int64(config[dataset.IOPS].Float()),
		Memory: Size(config, dataset.Memory),
	}
	if set, ok := config[dataset.CPUSet]; ok {
		limits.CPUSet = actuator.CPUSet(set.String())
	}
	return limits
}
