package analyze

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"harness/internal/dataset"
)

// pair is NAME=VALUE, as in cpu=25% or OLD=NEW.
type pair struct{ name, value string }

func (p pair) String() string { return p.name + "=" + p.value }

type pairs []pair

// flag takes one pair each time that it is given, so that a value may hold a comma.
func (p *pairs) flag() pflag.Value { return pairsFlag{into: p} }

// listFlag takes pairs that are separated by commas.
func (p *pairs) listFlag() pflag.Value { return pairsFlag{into: p, list: true} }

type pairsFlag struct {
	into *pairs
	list bool
}

func (f pairsFlag) String() string { return "" }
func (f pairsFlag) Repeatable()    {}
func (f pairsFlag) Type() string   { return "pairs" }

func (f pairsFlag) Set(text string) error {
	parts := []string{text}
	if f.list {
		parts = strings.Split(text, ",")
	}
	for _, part := range parts {
		name, value, _ := strings.Cut(part, "=")
		next := pair{strings.TrimSpace(name), strings.TrimSpace(value)}
		switch {
		case next.name != "" && next.value != "":
			*f.into = append(*f.into, next)
		case f.list:
			return fmt.Errorf("%q is not NAME=VALUE; put commas only between such pairs, and none in a number", part)
		default:
			return errors.New("write a column, an equals sign and a value, such as cpu=25%")
		}
	}
	return nil
}

// has matches a name as a table's column is matched.
func (p pairs) has(name string) bool {
	return slices.ContainsFunc(p, func(each pair) bool { return dataset.Fold(each.name) == dataset.Fold(name) })
}

func (p pairs) overriddenBy(others pairs) pairs {
	kept := slices.DeleteFunc(slices.Clone(p), func(own pair) bool { return others.has(own.name) })
	return append(kept, others...)
}

// ofParams respells each name as the parameter that it means.
func (p pairs) ofParams(flag string, params []string) (pairs, error) {
	var named pairs
	for _, given := range p {
		i := dataset.Index(params, given.name)
		if i < 0 {
			return nil, fmt.Errorf("%s names %q, which is not a parameter; use %s", flag, given.name, dataset.List(params))
		}
		if slices.ContainsFunc(named, func(other pair) bool { return other.name == params[i] }) {
			return nil, fmt.Errorf("%s names %s twice; give it once", flag, params[i])
		}
		named = append(named, pair{params[i], given.value})
	}
	return named, nil
}
