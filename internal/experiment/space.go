package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/section"
	"harness/internal/suggest"
	"harness/internal/workload"
)

// maxParameters is what a table may have, so that every export reads back.
const maxParameters = 100

func (p *parser) readSpace(n section.Node) {
	readers := p.builtInReaders()
	n.Entries(func(name string, levels section.Node) {
		read := p.levelReader(name, levels, readers)
		if n.Err() == nil {
			p.readParameter(name, levels, read)
		}
	})
	names := p.Space.Names()
	has := func(name string) bool { return slices.Contains(names, name) }
	bothWays := func(name string) bool {
		domain, isIO := strings.CutSuffix(name, dataset.IO)
		return isIO && p.Testbed.Offer().Limits[name] != nil && (has(domain+dataset.IORead) || has(domain+dataset.IOWrite))
	}
	switch timed := p.Mode == workload.Timed; {
	case len(names) == 0 && timed:
		n.Fail("is empty; give it a parameter with levels, such as cpu: [25%, 100%]")
	case slices.ContainsFunc(names, bothWays):
		n.Fail("io limits reads and writes already; use either it, or io_read and io_write")
	case has(dataset.DiskQuantum) && slices.ContainsFunc([]string{dataset.IO, dataset.IORead, dataset.IOWrite, dataset.IOPS}, has):
		n.Fail("disk_quantum shares the disk by time, and each of its turns would start a limit on IO afresh; use only one of the two")
	case timed && has(dataset.PageCache) && has(dataset.Memory):
		n.Fail("page_cache sets the memory limit itself; use only one of the two")
	case timed && has(dataset.Server) && p.Testbed.Server != "":
		n.Get(dataset.Server).Fail("is in testbed too; remove one of the two")
	case len(names) > maxParameters:
		n.Fail(fmt.Sprintf("has more than the limit of %d parameters", maxParameters))
	case p.Space.Size() > dataset.MaxConfigurations:
		n.Fail(fmt.Sprintf("has more than the limit of %d configurations; remove levels", dataset.MaxConfigurations))
	case p.Defaults.MaxLevels > 0 && p.Space.Size()*len(names) > p.Defaults.MaxLevels:
		n.Fail(fmt.Sprintf("has %d configurations of %d parameters, past the limit of %d levels in all; write a parameter with one level into the workload",
			p.Space.Size(), len(names), p.Defaults.MaxLevels))
	}
	if n.Err() == nil {
		p.Configs = p.Space.Configs()
	}
}

func (p *parser) readParameter(name string, levels section.Node, read parameter.Reader) {
	items := levels.Items()
	if len(items) == 0 {
		levels.Fail("has no levels, so the space is empty; list some, or leave the parameter out")
		return
	}
	added := dataset.Parameter{Name: name}
	for _, item := range items {
		added.Levels, added.Typed = append(added.Levels, read(item)), append(added.Typed, item.Text())
	}
	// Levels of mixed kinds, such as off, 1 and auto, are all only names.
	mixed := slices.ContainsFunc(added.Levels, func(v dataset.Value) bool { return v.Kind() != added.Levels[0].Kind() })
	seen := map[dataset.Value]string{}
	for i, item := range items {
		if mixed {
			added.Levels[i] = dataset.Category(item.Text())
		}
		if earlier, found := seen[added.Levels[i]]; found {
			item.Fail(fmt.Sprintf("%s is the same level as %s; use measure.repeats to measure a level again", item.Text(), earlier))
		}
		seen[added.Levels[i]] = item.Text()
	}
	p.Space = append(p.Space, added)
}

// builtInReaders has each parameter that the testbed, the server or the workload gives a meaning.
func (p *parser) builtInReaders() parameter.Readers {
	offer := p.Testbed.Offer()
	readers := offer.Limits
	maps.Copy(readers, p.kind.Parameters)
	if p.Mode == workload.Timed {
		maps.Copy(readers, parameter.BuiltIn(dataset.BufferPool, dataset.Server))
		maps.Copy(readers, offer.ServerParameters)
	}
	if offer.RunningServer {
		delete(readers, dataset.Server)
	}
	return readers
}

// levelReader finds what a parameter's name means to the workload.
func (p *parser) levelReader(name string, where section.Node, readers parameter.Readers) parameter.Reader {
	if read, ok := readers[name]; ok {
		return read
	}
	if name == dataset.DiskQuantum {
		where.Fail("needs the daemon's own cgroups, so it is only for the local testbed; use io or iops")
	}
	where.Check(p.Testbed.Misplaced(name))
	variable, isVariable := strings.CutPrefix(name, ServerPrefix)
	switch {
	case p.kind.OwnParameters && !p.setsVariable(name):
		odd := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '{' || r == '}' }
		if name == "" || strings.ContainsFunc(name, odd) {
			where.Fail("a parameter's name cannot hold spaces or braces")
		}
		if limit := strings.ToLower(name); readers[limit] != nil {
			where.Fail(fmt.Sprintf("would limit nothing; did you mean %q?", limit))
		}
	case isVariable:
		where.Check(p.Engines.CheckVariable(variable))
		if _, set := p.Testbed.Settings[variable]; set {
			where.Fail("is in testbed.settings too; remove one of the two")
		}
	default:
		choices := append(slices.Sorted(maps.Keys(readers)), ServerPrefix+"NAME")
		where.Fail(fmt.Sprintf("is not a parameter of the %s workload; %s", p.kind.Name, suggest.Nearest(name, choices)))
	}
	return parameter.Plain
}

// ownParameters is those that mean something only to the user's program or scripts.
func (p *parser) ownParameters() []string {
	if !p.kind.OwnParameters {
		return nil
	}
	readers := p.builtInReaders()
	return slices.DeleteFunc(p.Space.Names(), func(name string) bool { return readers[name] != nil || p.setsVariable(name) })
}

// setsVariable says whether a parameter is one of the database server's variables.
func (p *parser) setsVariable(name string) bool {
	return p.Mode == workload.Timed && strings.HasPrefix(name, ServerPrefix)
}

// checkOwnNames compares each with the parameters before it, and with the workload's metrics.
func (p *parser) checkOwnNames(n section.Node) {
	for _, name := range p.ownParameters() {
		before := p.Space[:slices.Index(p.Space.Names(), name)]
		sameVariable := func(other string) bool { return argv.Variable(other) == argv.Variable(name) }
		if workload.NameIsTaken(name, before, p.Workload.Metrics()) || slices.ContainsFunc(before.Names(), sameVariable) {
			n.Get(name).Fail("is too like the name of another parameter, a metric or a column of the export; choose another")
		}
	}
}
