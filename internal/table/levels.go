package table

import (
	"fmt"
	"math"
	"strings"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

// levels reads a parameter's cells in some rows, keyed by their text. All the
// levels have one kind: a single word among numbers makes categories of them all.
func (r *reader) levels(c *column, rows []int) (map[string]dataset.Value, error) {
	levels := make(map[string]dataset.Value)
	var first []int
	var words, numbers, flags int
	for _, row := range rows {
		cell := c.cell(row)
		level, seen := levels[cell]
		if !seen {
			var err error
			if level, err = r.level(c, row); err != nil {
				return nil, err
			}
			levels[cell], first = level, append(first, row)
			if len(levels) > dataset.MaxConfigurations {
				return nil, errTooManyConfigurations
			}
		}
		switch {
		case level.Kind() == dataset.Categorical:
			words++
		case level.Kind() == dataset.Boolean:
			flags++
		case level.Float() != 0 && level.Float() != 1:
			numbers++
		}
	}
	switch {
	case c.values != nil:
	case words > 0 || flags > 0 && numbers > 0:
		return levels, r.categorize(c, first, levels, float64(words+flags) < 0.1*float64(len(rows)))
	case flags > 0:
		for cell, level := range levels {
			levels[cell] = dataset.Bool(level.Float() == 1)
		}
	default:
		r.warnOfVersions(c, first, levels)
		return levels, r.checkUnits(c, first, levels)
	}
	return levels, nil
}

func (r *reader) level(c *column, row int) (dataset.Value, error) {
	if c.values != nil {
		return c.values[row], nil
	}
	cell := c.cell(row)
	if cell == "" {
		return dataset.Value{}, r.noLevel(c, row)
	}
	if on, ok := dataset.ParseSwitch(cell); ok {
		return dataset.Bool(on), nil
	}
	number, ok, err := r.number(c, row)
	if ok {
		return dataset.Number(number), nil
	}
	return dataset.Category(UnescapeCell(cell)), err
}

// categorize turns a column's levels into categories, unless its words look
// like damaged numbers. first has the row in which each level first appears.
func (r *reader) categorize(c *column, first []int, levels map[string]dataset.Value, wordsAreRare bool) error {
	var words []int
	hasNumbers := false
	for _, row := range first {
		if levels[c.cell(row)].Kind() == dataset.Numeric {
			hasNumbers = true
		} else {
			words = append(words, row)
		}
	}
	if hasNumbers {
		for _, row := range words {
			cell := c.cell(row)
			missing := isMissing(cell) && !strings.EqualFold(cell, "none")
			if missing || cell[0] == '#' || isResource(c.name) || wordsAreRare && strings.ContainsAny(cell, "0123456789") {
				return r.noLevel(c, row)
			}
		}
		r.warn(fmt.Errorf("column %q has %.60q among numbers, so its levels are taken as categories, which have no order", c.name, c.cell(words[0])))
	}
	spellings := map[string]string{}
	for _, row := range first {
		cell := c.cell(row)
		key := strings.ToLower(strings.Join(strings.Fields(cell), ""))
		if other, found := spellings[key]; found {
			r.warn(fmt.Errorf("%.60q and %.60q (line %d) in column %q differ only in case or spacing, and are taken as two levels; if they are one, spell them alike", other, cell, r.lines[row], c.name))
			break
		}
		spellings[key] = cell
	}
	for cell := range levels {
		levels[cell] = dataset.Category(UnescapeCell(cell))
	}
	return nil
}

func (r *reader) noLevel(c *column, row int) error {
	problem := "is empty"
	if c.cell(row) != "" {
		problem = fmt.Sprintf("has %.60q among numbers", c.cell(row))
	}
	return cause.New(cause.BadLevel, "line %d: column %q %s",
		r.lines[row], c.name, problem)
}

// warnOfVersions notices 1.1 beside 1.10, which are one number but two versions.
func (r *reader) warnOfVersions(c *column, first []int, levels map[string]dataset.Value) {
	for _, row := range first {
		cell := c.cell(row)
		if shorter, found := strings.CutSuffix(cell, "0"); found && strings.Contains(shorter, ".") && levels[cell].Float() != 0 && levels[shorter] == levels[cell] {
			r.warn(fmt.Errorf("%s and %s in column %q are taken as one level; if they are names, write them like v%[1]s", shorter, cell, c.name))
			return
		}
	}
}

// checkUnits refuses 64 beside 128MiB where bare numbers count bytes: it was
// more likely meant as MiB.
func (r *reader) checkUnits(c *column, first []int, levels map[string]dataset.Value) error {
	const sector = 512
	bare, smallestSize := -1, math.Inf(1)
	for _, row := range first {
		n, _ := quantity.ParseNumeral(c.cell(row))
		number := levels[c.cell(row)].Float()
		if n.Unit != "" {
			smallestSize = min(smallestSize, number)
		} else if number > 0 && number <= sector {
			bare = row
		}
	}
	if bare >= 0 && dataset.SizeUnit(c.name) == 1 && smallestSize >= float64(quantity.MiB) && !math.IsInf(smallestSize, 1) {
		return cause.New(cause.NoUnit, "line %d: %q in column %q has no unit, though other sizes there do",
			r.lines[bare], c.cell(bare), c.name).About(c.name)
	}
	return nil
}
