package dataset

import (
	"maps"
	"slices"
	"strings"

	"harness/internal/quantity"
)

// Spellings lets people read a size as they typed it: 128MB, and not 134217728. It maps
// a parameter's name, and then a level as it is stored, to that text. Nil spells nothing.
type Spellings map[string]map[string]string

// Spellings has the parameters whose sizes are stored in bytes. That leaves out
// the built-in ones, which have a unit of their own. It is nil if there is none.
func (s Space) Spellings() Spellings {
	var all Spellings
	for _, p := range s {
		typed, hasSize := map[string]string{}, false
		for i, text := range p.Typed[:min(len(p.Typed), len(p.Levels))] {
			size, err := quantity.ParseBytes(text)
			hasSize = hasSize || err == nil && p.Levels[i] == Number(float64(size))
			typed[p.Levels[i].String()] = text
		}
		if !hasSize {
			continue
		}
		if all == nil {
			all = Spellings{}
		}
		all[p.Name] = typed
	}
	return all
}

// Has reports whether a parameter's levels are written with their own units.
func (s Spellings) Has(name string) bool { return s[name] != nil }

// Level writes one level. A size that was never typed, such as a sum of levels, gets a unit if that loses nothing.
func (s Spellings) Level(name string, level Value) string {
	if text, found := s[name][level.String()]; found {
		return text
	}
	if s.Has(name) && level.Kind() == Numeric {
		text := quantity.Bytes(level.number).String()
		if size, err := quantity.ParseBytes(text); err == nil && float64(size) == level.number {
			return text
		}
	}
	return level.String()
}

// Config writes NAME=LEVEL for each parameter, in order of name.
func (s Spellings) Config(config Config) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(config)) {
		pairs = append(pairs, name+"="+s.Level(name, config[name]))
	}
	return strings.Join(pairs, " ")
}
