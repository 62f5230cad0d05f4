package experiment

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// maxParameters is what a table may have, so that every export reads back.
const maxParameters = 100

func (e *Experiment) readSpace(n node) {
	n.entries(func(name string, levels node) {
		read := e.levelReader(name, levels)
		if n.doc.err == nil {
			e.readParameter(name, levels, read)
		}
	})
	names := e.Space.Names()
	has := func(name string) bool { return slices.Contains(names, name) }
	switch {
	case len(names) == 0:
		n.fail("is empty; give it a parameter with levels, such as cpu: [25%, 100%]")
	case slices.ContainsFunc(e.Testbed.prefixes(), func(p string) bool { return has(p+dataset.IO) && (has(p+dataset.IORead) || has(p+dataset.IOWrite)) }):
		n.fail("io limits reads and writes already; use either it, or io_read and io_write")
	case e.TPCC != nil && has(dataset.PageCache) && has(dataset.Memory):
		n.fail("page_cache sets the memory limit itself; use only one of the two")
	case len(names) > maxParameters:
		n.fail(fmt.Sprintf("has more than the limit of %d parameters", maxParameters))
	case e.Space.Size() > dataset.MaxConfigurations:
		n.fail(fmt.Sprintf("has more than the limit of %d configurations; remove levels", dataset.MaxConfigurations))
	}
	if n.doc.err == nil {
		e.Configs = e.Space.Configs()
	}
}

func (e *Experiment) readParameter(name string, levels node, read func(node) dataset.Value) {
	items := levels.items()
	if len(items) == 0 {
		levels.fail("has no levels, so the space is empty; list some, or leave the parameter out")
		return
	}
	parameter := dataset.Parameter{Name: name}
	for _, item := range items {
		parameter.Levels = append(parameter.Levels, read(item))
	}
	// Levels of mixed kinds, such as off, 1 and auto, are all only names.
	mixed := slices.ContainsFunc(parameter.Levels, func(v dataset.Value) bool { return v.Kind() != parameter.Levels[0].Kind() })
	seen := map[dataset.Value]string{}
	for i, item := range items {
		if mixed {
			parameter.Levels[i] = dataset.Category(item.text())
		}
		if earlier, found := seen[parameter.Levels[i]]; found {
			item.fail(fmt.Sprintf("%s is the same level as %s; use measure.repeats to measure a level again", item.text(), earlier))
		}
		seen[parameter.Levels[i]] = item.text()
		parameter.Typed = append(parameter.Typed, item.text())
	}
	e.Space = append(e.Space, parameter)
}

// builtInReaders maps each parameter that has a unit of its own to the reader of its levels.
func (e *Experiment) builtInReaders() map[string]func(node) dataset.Value {
	readers := e.Testbed.limitReaders()
	if e.TPCC != nil {
		if readers[dataset.BufferPool] = sizeLevel; len(e.Testbed.Domains) == 0 {
			readers[dataset.PageCache] = sizeLevel
		}
	}
	return readers
}

// levelReader finds what a parameter's name means to the workload.
func (e *Experiment) levelReader(name string, where node) func(node) dataset.Value {
	readers := e.builtInReaders()
	if read, ok := readers[name]; ok {
		return read
	}
	variable, isVariable := strings.CutPrefix(name, ServerPrefix)
	switch misplaced := e.Testbed.misplaced(name); {
	case misplaced != "":
		where.fail(misplaced)
	case e.Command != nil:
		e.checkOwnName(name, where)
	case isVariable:
		where.check(checkVariable(variable))
		if _, set := e.Testbed.Settings[variable]; set {
			where.fail("is in testbed.settings too; remove one of the two")
		}
	default:
		where.fail("is not a parameter of the tpcc workload; " + suggest(name, append(slices.Sorted(maps.Keys(readers)), ServerPrefix+"NAME")))
	}
	return plainLevel
}

// checkOwnName is for a parameter that means something only to the user's program.
func (e *Experiment) checkOwnName(name string, where node) {
	odd := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '{' || r == '}' }
	sameVariable := func(other string) bool { return variableFor(other) == variableFor(name) }
	switch resource := strings.ToLower(name); {
	case name == "" || strings.ContainsFunc(name, odd):
		where.fail("a parameter's name cannot hold spaces or braces")
	case e.Testbed.limitReaders()[resource] != nil:
		where.fail(fmt.Sprintf("would limit nothing; did you mean %q?", resource))
	case e.nameIsTaken(name) || slices.ContainsFunc(e.Space.Names(), sameVariable):
		where.fail("is too like the name of another parameter, a metric or a column of the export; choose another")
	}
}

// nameIsTaken says whether a table of the dataset has a column of that name already.
func (e *Experiment) nameIsTaken(name string) bool {
	columns := []string{"ci95", "runs", "status", "cpu_used", "read_mibps", "write_mibps", "predicted", "low", "high"}
	return dataset.Index(slices.Concat(columns, e.Space.Names(), e.MetricNames()), name) >= 0
}

// plainLevel reads a number, a boolean, a size in bytes, a percentage, or else a category.
func plainLevel(n node) dataset.Value {
	text := n.text()
	if size, err := quantity.ParseBytes(text); err == nil {
		return dataset.Number(float64(size))
	}
	if share, err := quantity.ParseFraction(text); err == nil {
		return dataset.Number(float64(share))
	}
	if on, ok := parseFlag(text); ok {
		return dataset.Bool(on)
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return dataset.Number(number)
	}
	return dataset.Category(text)
}
