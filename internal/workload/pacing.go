package workload

import (
	"fmt"
	"slices"
	"strconv"

	"harness/internal/dataset"
	"harness/internal/loadgen"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/section"
)

// The rates that an open loop may have.
const leastRate, mostRate quantity.Frequency = 0.01, 1e6

// Pacing is how hard any SQL workload is driven. A parameter takes the place of a field of its name.
type Pacing struct {
	Connections int
	// Rate is 0 for as fast as the server answers.
	Rate quantity.Frequency
}

// PacingParameters adds those of a Pacing to a kind's own.
func PacingParameters(own parameter.Readers) parameter.Readers {
	own[dataset.Connections] = parameter.Count(1, loadgen.MaxConnections)
	own[dataset.ArrivalRate] = func(n section.Node) dataset.Value { return dataset.Number(float64(readRate(n))) }
	return own
}

func readRate(n section.Node) quantity.Frequency {
	rate := section.Parsed(n, quantity.ParseFrequency)
	if rate < leastRate || rate > mostRate {
		n.Fail(fmt.Sprintf("%v is outside %v to %.0f/s", rate, leastRate, float64(mostRate)))
	}
	return rate
}

// Read reads a section that has the kind key and a Pacing's keys, beside a kind's own.
func (p *Pacing) Read(n section.Node, around Surroundings, own section.Fields) {
	p.Connections = around.Defaults.TPCC.Connections
	around.Assume(n, dataset.Connections, strconv.Itoa(p.Connections))
	own["kind"] = func(section.Node) {}
	own[dataset.Connections] = around.Count(dataset.Connections, &p.Connections, 1, loadgen.MaxConnections)
	own[dataset.ArrivalRate] = around.Unvaried(dataset.ArrivalRate, func(n section.Node) { p.Rate = readRate(n) })
	n.Read(own)
}

// At is the pacing of one configuration.
func (p Pacing) At(config dataset.Config) Pacing {
	if level, varies := config[dataset.ArrivalRate]; varies {
		p.Rate = quantity.Frequency(level.Float())
	}
	p.Connections = CountAt(config, dataset.Connections, p.Connections)
	return p
}

// CountAt is a configuration's level of a parameter, or the key's value if it has none.
func CountAt(config dataset.Config, name string, key int) int {
	if level, varies := config[name]; varies {
		return int(level.Float())
	}
	return key
}

// MixKey is the key, or the parameter, that chooses among a benchmark's mixes.
const MixKey = "mix"

// MixAt is as CountAt for that.
func MixAt(config dataset.Config, key string) string {
	if level, varies := config[MixKey]; varies {
		return level.String()
	}
	return key
}

// Unvaried reads a key that a parameter of its name may stand in for.
func (s Surroundings) Unvaried(name string, read func(section.Node)) func(section.Node) {
	return func(n section.Node) {
		if slices.Contains(s.Space.Names(), name) {
			n.Fail("is in space too; remove one of the two")
		}
		read(n)
	}
}

// Assume notes the default of such a key, unless the parameter stands in for it.
func (s Surroundings) Assume(n section.Node, key, text string) {
	if !slices.Contains(s.Space.Names(), key) {
		n.Assume(key, text)
	}
}

// Count is Unvaried for a whole number.
func (s Surroundings) Count(name string, into *int, least, most int) func(section.Node) {
	return s.Unvaried(name, func(n section.Node) { *into = n.Integer(least, most) })
}
