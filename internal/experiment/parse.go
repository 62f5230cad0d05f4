package experiment

import (
	"fmt"
	"math"
	"os"
	"slices"

	"harness/internal/argv"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/testbed"
	"harness/internal/textfile"
	"harness/internal/workload"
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
	return textfile.Read(file, MaxFileSize)
}

// Kinds is what a file may choose among. The first engine and the first testbed are the defaults.
type Kinds struct {
	Engines   engine.Table
	Testbeds  []testbed.Kind
	Workloads []workload.Kind
	// campaigns is the stored ones that tenants may name.
	campaigns map[string]record.TenantSource
}

// A parser fills an experiment, section by section.
type parser struct {
	*Experiment
	kinds Kinds
	// kind is the workload's.
	kind  workload.Kind
	scope argv.Scope
	// varied is for a tenant's experiment, and names the parameters that had several levels in its campaign.
	varied []string
}

// Parse reads an experiment. An error names the line and the remedy.
func (k Kinds) Parse(source string, defaults record.Defaults) (*Experiment, error) {
	if len(source) > int(MaxFileSize) {
		return nil, fmt.Errorf("an experiment file may be at most %v", MaxFileSize)
	}
	e, _, err := k.parse(source, defaults)
	return e, err
}

func (k Kinds) parse(source string, defaults record.Defaults) (*Experiment, section.Node, error) {
	p, root, err := k.read(source, defaults)
	if err != nil {
		return nil, root, err
	}
	return p.Experiment, root, nil
}

// A step reads one section. It may depend on those before it, wherever it stands in the file.
type step struct {
	key  string
	read func(section.Node)
}

func (k Kinds) read(source string, defaults record.Defaults) (*parser, section.Node, error) {
	root, err := section.Parse([]byte(source))
	if err != nil {
		return nil, root, err
	}
	p := &parser{Experiment: &Experiment{Defaults: defaults, Engines: k.Engines}, kinds: k}
	steps := []step{
		{"name", p.readName}, {"seed", p.readSeed}, {"workload", p.readKind}, {"testbed", p.readTestbed}, {"workers", p.readWorkers},
		{"space", p.readSpace}, {"constraints", p.readConstraints}, {"workload", p.readWorkload}, {"space", p.checkOwnNames},
		{"hooks", p.readHooks}, {"metric", p.readMetric}, {"measure", p.readMeasure}, {"sampling", p.readSampling},
		{"measure", p.leaveRepeatsToStrategy},
	}
	if root.Get("tenants").Present() || root.Get("allocations").Present() {
		steps = p.tenancySteps()
	}
	known := section.Fields{}
	for _, step := range steps {
		known[step.key] = func(section.Node) {}
	}
	root.Read(known)
	for i := 0; i < len(steps) && root.Err() == nil; i++ {
		steps[i].read(root.Get(steps[i].key))
	}
	if err := root.Err(); err != nil {
		return nil, root, err
	}
	p.Warnings = root.Warnings()
	for _, name := range p.ownParameters() {
		if p.Mode == workload.ToItsEnd && !p.scope.Uses(name) {
			p.Warnings = append(p.Warnings, fmt.Sprintf("no placeholder uses %s, so it reaches the program only as %s", name, argv.Variable(name)))
		}
	}
	return p, root, nil
}

func (p *parser) readName(n section.Node) {
	if !n.Present() {
		n.Fail("is missing; give the campaign one, such as name: new-host")
	}
	p.Name = n.Text()
	n.Check(CheckName(p.Name))
}

func (p *parser) readSeed(n section.Node) {
	if n.Present() {
		p.Seed = uint64(n.Integer(0, math.MaxInt))
	}
}

// chosen is the kind that a node names or, after an error, the first.
func chosen[Kind any](n section.Node, kinds []Kind, name func(Kind) string) Kind {
	var names []string
	for _, kind := range kinds {
		names = append(names, name(kind))
	}
	return kinds[max(0, slices.Index(names, section.OneOf(n, names...)))]
}

func (p *parser) readKind(n section.Node) {
	if !n.Get("kind").Present() {
		n.Fail("needs a kind, such as workload: {kind: tpcc, warehouses: 2, connections: 8}")
	}
	p.kind = chosen(n.Get("kind"), p.kinds.Workloads, func(k workload.Kind) string { return k.Name })
	p.Mode = p.kind.Mode
}

func (p *parser) readTestbed(n section.Node) {
	kind := p.kinds.Testbeds[0]
	if n.Get("kind").Present() {
		kind = chosen(n.Get("kind"), p.kinds.Testbeds, func(k testbed.Kind) string { return k.Name })
	}
	for _, other := range p.kinds.Testbeds {
		for _, key := range other.Keys {
			if stray := n.Get(key); stray.Present() && other.Name != kind.Name {
				stray.Fail("is for another kind of testbed; add kind: " + other.Name)
			}
		}
	}
	t := &p.Testbed
	t.Settings = engine.Variables{}
	t.Spec = kind.Decode(n, section.Fields{
		"kind":   func(section.Node) {},
		"server": func(n section.Node) { t.Server = n.Text() },
		"settings": func(n section.Node) {
			n.Entries(func(name string, value section.Node) {
				value.Check(p.Engines.CheckVariable(name))
				t.Settings[name] = engine.Variable{Value: parameter.Plain(value), Typed: value.Text()}
			})
		},
	}, p.Defaults)
	if t.Offer().RunningServer && p.Mode != workload.Timed {
		n.Fail("is a database server, and a " + p.kind.Name + " does not run on one; use a SQL workload, or leave the testbed out")
	}
	p.warnUnlessTimed(n, "server", "settings", "account")
}

func (p *parser) readWorkload(n section.Node) {
	p.scope = argv.NewScope(p.Space)
	p.Workload = p.kind.Decode(n, workload.Surroundings{
		Defaults: p.Defaults, Space: p.Space, Own: p.ownParameters(), Scope: p.scope, Offer: p.Testbed.Offer(), Syntaxes: p.Engines.Syntaxes(),
	})
}

func (p *parser) warnUnlessTimed(n section.Node, keys ...string) {
	for _, key := range keys {
		if value := n.Get(key); value.Present() && p.Mode != workload.Timed {
			value.Warn("has no effect on a " + p.kind.Name + ", which runs once a trial, to its end")
		}
	}
}

func (p *parser) readMetric(n section.Node) {
	names := p.MetricNames()
	p.Metric = names[0]
	if n.Present() {
		p.Metric = section.OneOf(n, names...)
	}
}
