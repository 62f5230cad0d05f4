package dataset

import (
	"maps"
	"slices"
	"strings"
)

// Use is the mean use of resources while a sample was measured. Its keys are meters: cpu, io_read,
// io_write and iops, with a domain's prefix if they have one. Each is in the unit of that parameter.
type Use map[string]float64

// Meters lists those that a configuration's limits on rates call for, in order. Wherever
// there is such a limit the CPU is among them, since the host limits it if nothing else does.
func (c Config) Meters() []string {
	meters := map[string]bool{}
	for name := range c {
		if RoleOf(name) != Rate {
			continue
		}
		own := Resource(name)
		prefix := name[:strings.IndexByte(name, '.')+1]
		meters[prefix+CPU] = true
		switch own {
		case IO:
			meters[prefix+IORead], meters[prefix+IOWrite] = true, true
		case IORead, IOWrite, IOPS:
			meters[prefix+own] = true
		}
	}
	return slices.Sorted(maps.Keys(meters))
}

// Limit is the lowest level that a configuration holds a meter to, if it limits it.
func (c Config) Limit(meter string) (limit float64, limited bool) {
	own := Resource(meter)
	names := []string{own}
	switch own {
	case CPU:
		names = append(names, VCPUs)
	case IORead, IOWrite:
		names = append(names, IO)
	}
	for _, name := range names {
		level, found := c[strings.TrimSuffix(meter, own)+name]
		if found && level.Kind() != Categorical && level.Float() > 0 && (!limited || level.Float() < limit) {
			limit, limited = level.Float(), true
		}
	}
	return limit, limited
}
