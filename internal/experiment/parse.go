package experiment

import (
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/tpcc"
)

// MaxFileSize is the largest experiment file that is read.
const MaxFileSize = 64 * quantity.KiB

// ReadFile returns an experiment file's text.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), int64(MaxFileSize)+1))
	return string(text), err
}

// Parse reads an experiment with this release's defaults. An error names the line and the remedy.
func Parse(source string) (*Experiment, error) { return parseWith(source, CurrentDefaults()) }

func parseWith(source string, defaults record.Defaults) (*Experiment, error) {
	if len(source) > int(MaxFileSize) {
		return nil, fmt.Errorf("an experiment file may be at most %v", MaxFileSize)
	}
	root, err := parseYAML([]byte(source))
	if err != nil {
		return nil, err
	}
	e := &Experiment{Defaults: defaults}
	used := map[string]bool{}
	// Each section may depend on those before it, wherever it stands in the file.
	sections := []struct {
		key  string
		read func(node)
	}{
		{"name", e.readName}, {"seed", e.readSeed}, {"workload", e.readKind}, {"testbed", e.readTestbed}, {"workers", e.readWorkers},
		{"space", e.readSpace}, {"constraints", e.readConstraints},
		{"workload", func(n node) { e.readWorkload(n, scope{e.Space, used}) }},
		{"hooks", func(n node) { e.readHooks(n, scope{e.Space, used}) }},
		{"metric", e.readMetric}, {"measure", e.readMeasure}, {"sampling", e.readSampling},
	}
	known := fields{}
	for _, section := range sections {
		known[section.key] = func(node) {}
	}
	root.read(known)
	for _, section := range sections {
		if root.doc.err != nil {
			break
		}
		section.read(root.get(section.key))
	}
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	for _, name := range e.Space.Names() {
		if e.Command != nil && e.Testbed.limitReaders()[name] == nil && !used[name] {
			e.Warnings = append(e.Warnings, fmt.Sprintf("no placeholder uses %s, so it reaches the program only as %s", name, variableFor(name)))
		}
	}
	return e, nil
}

func (e *Experiment) readName(n node) {
	if !n.present() {
		n.fail("is missing; give the campaign one, such as name: new-host")
	}
	e.Name = n.text()
	n.check(CheckName(e.Name))
}

func (e *Experiment) readSeed(n node) {
	if n.present() {
		e.Seed = uint64(n.integer(0, math.MaxInt))
	}
}

func (e *Experiment) readKind(n node) {
	if !n.get("kind").present() {
		n.fail("needs a kind, such as workload: {kind: tpcc, warehouses: 2, connections: 8}")
	}
	if oneOf(n.get("kind"), "tpcc", "command") == "command" {
		e.Command = &Command{}
	} else {
		e.TPCC = new(e.Defaults.TPCC)
	}
}

func (e *Experiment) readWorkload(n node, s scope) {
	if e.Command != nil {
		e.readCommand(n, s)
		return
	}
	w := e.TPCC
	n.read(fields{
		"kind":        func(node) {},
		"warehouses":  func(n node) { w.Warehouses = n.integer(1, tpcc.MaxWarehouses) },
		"connections": func(n node) { w.Connections = n.integer(1, tpcc.MaxConnections) },
		"think_time":  func(n node) { w.ThinkTime = n.flag() },
		"protocol":    func(n node) { w.Protocol = string(parsed(n, tpcc.ParseProtocol)) },
	})
}

func (e *Experiment) warnUnlessTPCC(n node, keys ...string) {
	for _, key := range keys {
		if value := n.get(key); value.present() && e.TPCC == nil {
			e.Warnings = append(e.Warnings, value.path+" has no effect on a command, which runs once a trial, to its end")
		}
	}
}

func (e *Experiment) readMetric(n node) {
	names := e.MetricNames()
	if e.Metric = names[0]; n.present() {
		e.Metric = oneOf(n, names...)
	}
}
