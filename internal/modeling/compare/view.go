package compare

import (
	"fmt"
	"maps"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/study"
)

// A view is a side with some of its parameters held, so that the rest are those of the other side.
type view struct {
	Side
	name string
	held dataset.Config
	// params names the rest as the comparison does, and own as the side does.
	params, own []string
}

func atLevel(of Side, p dataset.Parameter, level dataset.Value) view {
	rest := without(of.Data.Target.Params, p.Name)
	return view{Side: of, name: nameOf(p, level), held: dataset.Config{p.Name: level}, params: rest, own: rest}
}

func (s Side) configs() []dataset.Config { return dataset.Union(s.Data.Space, s.Data.Target.Configs()) }
func (s Side) space() dataset.Space      { return dataset.SpaceOf(s.Data.Target.Params, s.configs()) }

// align holds each parameter that neither side varies, and lists those among them that differ.
func align(a, b Side) (views [2]view, differing []Difference, _ error) {
	spaces := [2]dataset.Space{a.space(), b.space()}
	for i, side := range []Side{a, b} {
		if len(side.Data.Target.Samples) == 0 {
			return views, nil, fmt.Errorf("%s has no sample of %q", side.Data.Target.Name, side.Data.Target.Metric)
		}
		views[i] = view{Side: side, name: side.Data.Target.Name, held: dataset.Config{}}
	}
	for i, space := range spaces {
		other := spaces[1-i]
		for _, p := range space {
			at := dataset.Index(other.Names(), p.Name)
			switch {
			case at < 0 && len(p.Levels) > 1:
				return views, nil, fmt.Errorf("%s varies %q, and %s has no such parameter; choose one of its levels", views[i].name, p.Name, views[1-i].name)
			case at < 0 || len(p.Levels) == 1 && len(other[at].Levels) == 1:
				views[i].held[p.Name] = p.Levels[0]
			case i == 0:
				views[0].own, views[1].own = append(views[0].own, p.Name), append(views[1].own, other[at].Name)
			}
		}
	}
	views[0].params, views[1].params = views[0].own, views[0].own
	return views, differingValues("", views[0].spelled(), views[1].spelled()), nil
}

func (v view) spelled() map[string]string {
	texts := map[string]string{}
	for name, level := range v.held {
		texts[name] = v.Data.Levels.Spell(name, level)
	}
	return texts
}

// part keeps those of the side's configurations that are in the view, with only the comparison's parameters.
func (v view) part(configs []dataset.Config) (parts []dataset.Config) {
	for _, config := range configs {
		if slices.ContainsFunc(slices.Collect(maps.Keys(v.held)), func(name string) bool { return config[name] != v.held[name] }) {
			continue
		}
		part := dataset.Config{}
		for i, name := range v.params {
			part[name] = config[v.own[i]]
		}
		parts = append(parts, part)
	}
	return parts
}

// whole undoes part, and spells the levels as the side does.
func (v view) whole(parts []dataset.Config) []dataset.Config {
	configs := make([]dataset.Config, len(parts))
	for k, part := range parts {
		configs[k] = maps.Clone(v.held)
		for i, name := range v.params {
			configs[k][v.own[i]] = part[name]
		}
	}
	return v.space().Conform(configs)
}

// reach keeps the configurations that the side can speak for: within its levels, and not among those known to have no value.
func (v view) reach(parts []dataset.Config) (kept []dataset.Config) {
	space, wholes := dataset.SpaceOf(v.Data.Target.Params, v.whole(v.part(v.configs()))), v.whole(parts)
	valueless := dataset.Keys(slices.Concat(v.Data.Failed, v.Data.Target.Saturated))
	for i, config := range wholes {
		outside := func(p dataset.Parameter) bool {
			level := config[p.Name]
			if p.Categorical() || level.Kind() == dataset.Categorical {
				return !slices.Contains(p.Levels, level)
			}
			return level.Compare(p.Levels[0]) < 0 || level.Compare(p.Levels[len(p.Levels)-1]) > 0
		}
		if !valueless[config.Key()] && !slices.ContainsFunc(space, outside) {
			kept = append(kept, parts[i])
		}
	}
	return kept
}

// A value is a side's word on one configuration: a sample, a prediction or nothing.
type value struct {
	basis      modeling.Basis
	sample     dataset.Sample
	prediction modeling.Prediction
}

func (v value) number() float64 {
	if v.basis == modeling.Predicted {
		return v.prediction.Value
	}
	return v.sample.Mean
}

// values fits the side's model only if some configuration has no sample.
func (v view) values(parts []dataset.Config) ([]value, error) {
	known := map[string]value{}
	for _, sample := range v.Data.Target.Samples {
		known[sample.Config.Key()] = value{basis: modeling.Measured, sample: sample}
	}
	data, configs := v.Data, v.whole(parts)
	if data.Asked = dataset.Without(configs, data.Target.Configs()); len(data.Asked) > 0 {
		s, err := study.New(data, v.Recipe)
		if err != nil {
			return nil, err
		}
		surface, err := s.Surface()
		if err != nil {
			return nil, fmt.Errorf("%s lacks samples that the other side has, and cannot be modeled: %w", v.name, err)
		}
		for _, option := range surface.Options {
			if _, measured := known[option.Config.Key()]; !measured {
				known[option.Config.Key()] = value{basis: modeling.Predicted, prediction: option.Prediction}
			}
		}
	}
	values := make([]value, len(configs))
	for i, config := range configs {
		var found bool
		if values[i], found = known[config.Key()]; !found {
			values[i].basis = modeling.Unknown
		}
	}
	return values, nil
}
