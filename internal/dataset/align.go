package dataset

import (
	"fmt"
	"slices"

	"harness/internal/cause"
)

// SpaceOf lists the levels that some configurations use, each parameter's in order of size.
func SpaceOf(params []string, configs []Config) Space {
	space := make(Space, len(params))
	for i, name := range params {
		space[i] = Parameter{Name: name, Levels: []Value{}}
		seen := make(map[Value]bool)
		for _, config := range configs {
			if level := config[name]; !seen[level] {
				seen[level], space[i].Levels = true, append(space[i].Levels, level)
			}
		}
		slices.SortFunc(space[i].Levels, Value.Compare)
	}
	return space
}

// Union lists the different configurations of some lists, in order of first appearance.
func Union(lists ...[]Config) []Config {
	var union []Config
	seen := make(map[string]bool)
	for _, config := range slices.Concat(lists...) {
		if key := config.Key(); !seen[key] {
			seen[key], union = true, append(union, config)
		}
	}
	return union
}

// Keys is the set of some configurations' keys.
func Keys(configs []Config) map[string]bool {
	keys := make(map[string]bool, len(configs))
	for _, config := range configs {
		keys[config.Key()] = true
	}
	return keys
}

// Without lists the configurations that are not among the unwanted. It keeps nil apart from empty.
func Without(configs, unwanted []Config) []Config {
	if len(configs) == 0 || len(unwanted) == 0 {
		return slices.Clone(configs)
	}
	keys := Keys(unwanted)
	return slices.DeleteFunc(slices.Clone(configs), func(config Config) bool { return keys[config.Key()] })
}

// Categorical reports whether any level is a category, which leaves them all without an order.
func (p Parameter) Categorical() bool {
	return slices.ContainsFunc(p.Levels, func(v Value) bool { return v.Kind() == Categorical })
}

// Align returns legacy with its parameter names and value kinds matched to the
// target's, or an error that says which parameter differs. A parameter that
// neither side varies describes the environment, and is allowed to differ.
func Align(legacy Dataset, params []string, space []Config) (Dataset, error) {
	own, target := SpaceOf(legacy.Params, legacy.Configs()), SpaceOf(params, space)
	if len(legacy.Samples) == 0 {
		return Dataset{}, fmt.Errorf("legacy dataset %s has no samples", legacy.Name)
	}
	for _, p := range own {
		if len(p.Levels) > 1 && Index(params, p.Name) < 0 {
			return Dataset{}, cause.New(cause.ExtraLegacyParameter, "legacy dataset %s varies %q, which is not among the target's parameters %s",
				legacy.Name, p.Name, List(params)).About(p.Name)
		}
	}
	configs := make([]Config, len(legacy.Samples))
	for i := range configs {
		configs[i] = make(Config, len(params))
	}
	for _, p := range target {
		at := Index(legacy.Params, p.Name)
		fixed := len(p.Levels) == 1 && (at < 0 || len(own[at].Levels) == 1)
		if at < 0 && !fixed {
			return Dataset{}, cause.New(cause.MissingLegacyParameter, "legacy dataset %s has no parameter %q, only %s",
				legacy.Name, p.Name, List(legacy.Params)).About(p.Name)
		}
		for i, sample := range legacy.Samples {
			if fixed {
				configs[i][p.Name] = p.Levels[0]
			} else {
				configs[i][p.Name] = sample.Config[legacy.Params[at]]
			}
		}
	}
	configs = target.Conform(configs)
	if err := CheckOverlap(legacy.Name, SpaceOf(params, configs), target); err != nil {
		return Dataset{}, err
	}
	aligned := Dataset{Name: legacy.Name, Params: params, Metric: legacy.Metric}
	// A word has no place on a parameter that the target gives numbers for.
	numeric := slices.DeleteFunc(slices.Clone(target), func(p Parameter) bool { return len(p.Levels) == 0 || p.Categorical() })
	for i, sample := range legacy.Samples {
		sample.Config = configs[i]
		if !slices.ContainsFunc(numeric, func(p Parameter) bool { return configs[i][p.Name].Kind() == Categorical }) {
			aligned.Samples = append(aligned.Samples, sample)
		}
	}
	return aligned, nil
}

// Conform respells configurations as the space spells its levels, so that on,
// true and 1 meet, as do 4K and 4096. It leaves out parameters that the space lacks.
func (s Space) Conform(configs []Config) []Config {
	conformed := make([]Config, len(configs))
	for i := range conformed {
		conformed[i] = make(Config, len(s))
	}
	for _, p := range s {
		respell := p.speller()
		for i, config := range configs {
			conformed[i][p.Name] = respell(config[p.Name])
		}
	}
	return conformed
}

func (p Parameter) speller() func(Value) Value {
	categorical := p.Categorical()
	flags := len(p.Levels) > 0 && !slices.ContainsFunc(p.Levels, func(v Value) bool { return v.Kind() != Boolean })
	sense := func(v Value) Value {
		if v.Kind() == Categorical {
			return ParseLevel(p.Name, v.String())
		}
		return Number(v.number)
	}
	exact, bySense := make(map[Value]bool), make(map[Value]Value)
	for _, level := range p.Levels {
		if !categorical || level.Kind() == Categorical {
			exact[level], bySense[sense(level)] = true, level
		}
	}
	return func(v Value) Value {
		if exact[v] || len(p.Levels) == 0 {
			return v
		}
		meant := sense(v)
		switch level, found := bySense[meant]; {
		case found:
			return level
		case categorical || meant.Kind() == Categorical:
			return Category(v.String())
		case flags && (meant.number == 0 || meant.number == 1):
			return Bool(meant.number == 1)
		default:
			return meant
		}
	}
}

// CheckOverlap names a parameter that has no level in both spaces, which
// list the same parameters in the same order.
func CheckOverlap(legacyName string, legacy, target Space) error {
	for i, p := range target {
		shared := len(p.Levels) == 0
		for _, level := range p.Levels {
			_, found := slices.BinarySearchFunc(legacy[i].Levels, level, Value.Compare)
			shared = shared || found
		}
		if !shared {
			return cause.New(cause.NoSharedLevel, "legacy dataset %s shares no configuration with the target: %q is %s there, and %s in the target",
				legacyName, p.Name, legacy[i].listLevels(), p.listLevels())
		}
	}
	return nil
}

func (p Parameter) listLevels() string {
	names := make([]string, len(p.Levels))
	for i, level := range p.Levels {
		names[i] = level.String()
	}
	return List(names)
}
