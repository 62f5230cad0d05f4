package auto

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// leastOneHot is the fewest columns that are merged. Two that exclude each other may do so by chance.
const leastOneHot = 3

// mergeOneHot makes one axis of each set of 0-or-1 columns of which no two are
// ever 1 together. Apart, an option with many levels would count as many parameters.
func mergeOneHot(columns []column) []column {
	var merged, flags []column
	for _, c := range columns {
		if c.binary {
			flags = append(flags, c)
		} else {
			merged = append(merged, c)
		}
	}
	// With the rarest first, a column that stands for several others does not take their place.
	slices.SortStableFunc(flags, func(a, b column) int { return cmp.Compare(a.ones(), b.ones()) })
	var sets [][]column
	for _, flag := range flags {
		i := slices.IndexFunc(sets, func(set []column) bool { return !slices.ContainsFunc(set, flag.overlaps) })
		if i < 0 {
			i, sets = len(sets), append(sets, nil)
		}
		sets[i] = append(sets[i], flag)
	}
	for _, set := range sets {
		switch one := mergeFlags(set); {
		case len(set) >= leastOneHot:
			merged = append(merged, one)
		case len(one.places) == 2:
			// A column and its opposite say the same.
			merged = append(merged, set[0])
		default:
			merged = append(merged, set...)
		}
	}
	slices.SortFunc(merged, func(a, b column) int { return cmp.Compare(a.name, b.name) })
	return merged
}

func (c column) ones() (count int32) {
	for _, level := range c.rows {
		count += level
	}
	return count
}

func (c column) overlaps(other column) bool {
	for i, level := range c.rows {
		if level == 1 && other.rows[i] == 1 {
			return true
		}
	}
	return false
}

// Numbers in the flags' names may be the option's levels, or only count its columns. Such levels are in order
// over a share numberedSpan of the range, and each is also numberedApart from the others, as a category is.
const numberedSpan, numberedApart = 0.7, 0.25

// mergeFlags gives a level to each flag, and one to their all being 0 if that occurs.
func mergeFlags(flags []column) column {
	flags, numbered := byNumberInName(flags)
	none := int32(len(flags))
	c := column{axis: axis{name: flags[0].name, absent: noLevel}, rows: slices.Repeat([]int32{none}, len(flags[0].rows))}
	var unset []string
	for level, flag := range flags {
		at := category()
		if numbered && len(flags) > 1 {
			at = place{position: 0.5 + numberedSpan*(float64(level)/float64(len(flags)-1)-0.5), apart: numberedApart}
		}
		c.places, c.settings, unset = append(c.places, at), append(c.settings, flag.settings[1]), append(unset, flag.settings[0])
		for i, set := range flag.rows {
			if set == 1 {
				c.rows[i] = int32(level)
			}
		}
	}
	if slices.Contains(c.rows, none) {
		c.places, c.settings = append(c.places, category()), append(c.settings, strings.Join(unset, " "))
	}
	return c
}

var numberedName = regexp.MustCompile(`^(\D*)(\d{1,9})(\D*)$`)

// byNumberInName sorts flags whose names differ only in a number, such as level_9 and level_10.
func byNumberInName(flags []column) (sorted []column, numbered bool) {
	numbers, stems := map[string]int{}, map[string]bool{}
	for _, flag := range flags {
		parts := numberedName.FindStringSubmatch(flag.name)
		if parts == nil {
			return flags, false
		}
		numbers[flag.name], _ = strconv.Atoi(parts[2]) // Nine digits always fit.
		stems[strings.Trim(parts[1]+parts[3], "-")] = true
	}
	if len(stems) > 1 {
		return flags, false
	}
	return slices.SortedStableFunc(slices.Values(flags), func(a, b column) int { return numbers[a.name] - numbers[b.name] }), true
}

// maxParentLevels keeps a finely divided parameter, which seems to settle every other, from being a parent.
const maxParentLevels = 16

// markAbsent finds the parameters that exist only under some levels of another,
// and the level that they have elsewhere. That level lies in the middle of the
// rest, so a change of the parent counts once, and not again for each child.
func markAbsent(columns []column) {
	for k := range columns {
		child := &columns[k]
		if child.numeric || len(child.places) < 3 || len(child.places) > maxParentLevels {
			continue
		}
		for level := range int32(len(child.places)) {
			if slices.ContainsFunc(columns, func(parent column) bool { return parent.switchesOff(*child, level) }) {
				child.absent, child.places[level] = level, place{position: 0.5}
				break
			}
		}
	}
}

// switchesOff reports whether each level of c gives the child either only the given level, or a choice of the others.
func (c column) switchesOff(child column, level int32) bool {
	if len(c.places) > maxParentLevels {
		return false
	}
	var occurs [maxParentLevels]uint32
	for i, own := range c.rows {
		occurs[own] |= 1 << child.rows[i]
	}
	for _, levels := range occurs[:len(c.places)] {
		single := levels&(levels-1) == 0
		if single != (levels&(1<<level) != 0) {
			return false
		}
	}
	return true
}
