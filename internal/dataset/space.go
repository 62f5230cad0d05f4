package dataset

import (
	"fmt"
	"slices"
	"strconv"
)

// Limits on a space.
const (
	MaxConfigurations = 100_000
	MaxParameters     = 100
	// MaxLevels bounds the configurations times the parameters, each of which takes about 60 bytes.
	MaxLevels = 2_000_000
)

// CheckSize refuses a dataset that is past those limits.
func CheckSize(configurations, parameters int) error {
	if configurations > MaxConfigurations || parameters > MaxParameters || configurations*parameters > MaxLevels {
		return fmt.Errorf("%d configurations of %d parameters are above the limit of %d, of %d, or of %d levels in all; split the dataset",
			configurations, parameters, MaxConfigurations, MaxParameters, MaxLevels)
	}
	return nil
}

// Config is one level of each parameter, by name.
type Config map[string]Value

// Key identifies a configuration. A boolean and its 0 or 1 share a key,
// because files spell flags both ways.
func (c Config) Key() string {
	// A large space asks for millions of keys, and most fit in these without an allocation.
	key, names := make([]byte, 0, 256), make([]string, 0, 16)
	for name := range c {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		key = append(strconv.AppendQuote(key, name), '=')
		if v := c[name]; v.Kind() == Categorical {
			key = strconv.AppendQuote(key, v.String())
		} else {
			key = strconv.AppendFloat(key, v.number, 'g', -1, 64)
		}
	}
	return string(key)
}

func (c Config) String() string { return Spellings(nil).Config(c) }

// Parameter is a knob with its levels.
type Parameter struct {
	Name   string  `json:"name"`
	Levels []Value `json:"levels"`
	// Typed is each level as its experiment file spells it. It is empty for a parameter from a table.
	Typed []string `json:"typed,omitempty"`
}

// Space is all parameters with their levels.
type Space []Parameter

// Names lists the parameters in order.
func (s Space) Names() []string {
	names := make([]string, len(s))
	for i, p := range s {
		names[i] = p.Name
	}
	return names
}

// Spell is a level as it was typed, such as 128MB, or else as it is stored.
func (s Space) Spell(name string, level Value) string {
	for _, p := range s {
		if p.Name != name {
			continue
		}
		if i := slices.Index(p.Levels, level); i >= 0 && i < len(p.Typed) {
			return p.Typed[i]
		}
	}
	return level.String()
}

// Size counts the configurations, stopping just past MaxConfigurations.
func (s Space) Size() int {
	size := 1
	for _, p := range s {
		size = min(size*len(p.Levels), MaxConfigurations+1)
	}
	return size
}

// Configs lists every configuration; the last parameter varies fastest.
func (s Space) Configs() []Config {
	configs := make([]Config, s.Size())
	for i := range configs {
		configs[i] = make(Config, len(s))
		rest := i
		for _, p := range slices.Backward(s) {
			configs[i][p.Name] = p.Levels[rest%len(p.Levels)]
			rest /= len(p.Levels)
		}
	}
	return configs
}

// Resources returns the parameters that vary and are known to use up a host.
// If there is none, every number that varies may be one.
func (s Space) Resources() Space {
	amounts := slices.DeleteFunc(slices.Clone(s), func(p Parameter) bool {
		return len(p.Levels) < 2 || p.Categorical() || p.Levels[0].Kind() != Numeric || p.Levels[0].Float() < 0
	})
	known := slices.DeleteFunc(slices.Clone(amounts), func(p Parameter) bool { return !UsesUpHost(p.Name) })
	if len(known) > 0 {
		return known
	}
	return amounts
}
