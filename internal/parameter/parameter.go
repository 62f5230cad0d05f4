// Package parameter reads the levels of an experiment's parameters.
package parameter

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/section"
)

// A Reader converts a level as it was typed to the unit that datasets store.
type Reader func(section.Node) dataset.Value

// Readers maps names of parameters to their readers.
type Readers map[string]Reader

// BuiltIn gives the readers of some built-in parameters, by their units.
func BuiltIn(names ...string) Readers {
	readers := Readers{}
	for _, name := range names {
		known, _ := dataset.LookUp(name)
		switch {
		case name == dataset.CPUSet:
			readers[name] = cpusetLevel
		case known.Unit == dataset.Cores:
			readers[name] = cpuLevel
		case known.Unit == dataset.MiBps:
			readers[name] = bandwidthLevel
		case known.Unit == dataset.MiB:
			readers[name] = sizeLevel
		case name == dataset.DiskQuantum:
			readers[name] = quantumLevel
		case known.Unit == dataset.PerSecond:
			// The kernel takes no lower limit on operations.
			readers[name] = Count(2, math.MaxInt32)
		case known.Unit == dataset.Count:
			readers[name] = Count(1, math.MaxInt32)
		default:
			readers[name] = func(n section.Node) dataset.Value { return dataset.Category(n.Text()) }
		}
	}
	return readers
}

// Count reads a whole number between two bounds.
func Count(low, high int) Reader {
	return func(n section.Node) dataset.Value { return dataset.Number(float64(n.Integer(low, high))) }
}

// OneOf reads a category that is among some.
func OneOf(choices ...string) Reader {
	return func(n section.Node) dataset.Value { return dataset.Category(section.OneOf(n, choices...)) }
}

// Plain reads a number, a boolean, a size in bytes, a percentage, or else a category.
func Plain(n section.Node) dataset.Value {
	text := n.Text()
	if size, err := quantity.ParseBytes(text); err == nil {
		return dataset.Number(float64(size))
	}
	if share, err := quantity.ParseFraction(text); err == nil {
		return dataset.Number(float64(share))
	}
	if on, ok := quantity.ParseBool(text); ok {
		return dataset.Bool(on)
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return dataset.Number(number)
	}
	return dataset.Category(text)
}

func cpuLevel(n section.Node) dataset.Value {
	cores := section.Parsed(n, quantity.ParseCores)
	if cores < actuator.MinCPU {
		n.Fail(fmt.Sprintf("%v is below the kernel's smallest quota of %v", cores, actuator.MinCPU))
	}
	return dataset.Number(float64(cores))
}

// cpusetLevel is a category even for one processor, whose number is only a name.
func cpusetLevel(n section.Node) dataset.Value {
	return dataset.Category(string(section.Parsed(n, actuator.ParseCPUSet)))
}

func bandwidthLevel(n section.Node) dataset.Value {
	const least = quantity.Bandwidth(quantity.KiB)
	rate := section.Parsed(n, quantity.ParseBandwidth)
	if rate < least {
		n.Fail(fmt.Sprintf("%v is below the minimum of %v; leave the parameter out for no limit", rate, least))
	}
	return dataset.Number(rate.MiBps())
}

func quantumLevel(n section.Node) dataset.Value {
	quantum := n.Duration(actuator.MinQuantum)
	if quantum > actuator.DiskRound {
		n.Fail(fmt.Sprintf("%v is longer than the round of %v", quantum, actuator.DiskRound))
	}
	return dataset.Number(float64(quantum) / float64(time.Millisecond))
}

func sizeLevel(n section.Node) dataset.Value {
	size := section.Parsed(n, quantity.ParseBytes)
	if size < quantity.MiB {
		n.Fail(fmt.Sprintf("%s is below the minimum of 1MiB", strconv.Quote(n.Text())))
	}
	return dataset.Number(size.MiB())
}

// Size is a configuration's level of a parameter stored in MiB, or 0 if it has none.
func Size(config dataset.Config, name string) quantity.Bytes {
	return quantity.FromMiB(config[name].Float())
}

// Span is a configuration's level of a parameter stored in milliseconds, or 0 if it has none.
func Span(config dataset.Config, name string) time.Duration {
	return time.Duration(config[name].Float() * float64(time.Millisecond))
}
