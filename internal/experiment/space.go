package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"harness/internal/dataset"
)

func (e *Experiment) readSpace(n node) {
	n.entries(func(name string, levels node) {
		read := e.levelReader(name, levels)
		parameter := dataset.Parameter{Name: name}
		seen := map[string]bool{}
		for _, item := range levels.items() {
			if n.doc.err != nil {
				return
			}
			level := read(item)
			key := dataset.Config{name: level}.Key()
			if seen[key] {
				item.fail(fmt.Sprintf("%s is listed twice; use measure.repeats to measure a level again", item.text()))
			}
			seen[key] = true
			parameter.Levels = append(parameter.Levels, level)
		}
		if len(parameter.Levels) == 0 {
			levels.fail("has no levels, so the space is empty; list some, or leave the parameter out")
		}
		e.Space = append(e.Space, parameter)
	})
	names := e.Space.Names()
	switch {
	case len(names) == 0:
		n.fail("is empty; give it a parameter with levels, such as cpu: [25%, 100%]")
	case slices.Contains(names, IO) && (slices.Contains(names, IORead) || slices.Contains(names, IOWrite)):
		n.fail("io limits reads and writes already; use either it, or io_read and io_write")
	case e.Space.Size() > dataset.MaxConfigurations:
		n.fail(fmt.Sprintf("has more than the limit of %d configurations; remove levels", dataset.MaxConfigurations))
	}
	if n.doc.err == nil {
		e.Configs = e.Space.Configs()
	}
}

// levelReader finds what a parameter's name means to the workload.
func (e *Experiment) levelReader(name string, where node) func(node) dataset.Value {
	readers := resources()
	readers[BufferPool] = sizeLevel
	if read, ok := readers[name]; ok {
		return read
	}
	if variable, ok := strings.CutPrefix(name, ServerPrefix); ok {
		where.check(checkVariable(variable))
		if _, set := e.Testbed.Settings[variable]; set {
			where.fail("is in testbed.settings too; remove one of the two")
		}
		return serverValue
	}
	where.fail("is not a parameter of the tpcc workload; " + suggest(name, append(slices.Sorted(maps.Keys(readers)), ServerPrefix+"NAME")))
	return nil
}
