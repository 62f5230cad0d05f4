package sql

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/script"
	"harness/internal/section"
	"harness/internal/workload"
)

// maxScripts keeps an export's columns, of which each script has five, within what a table may have.
const maxScripts = 128

// Kind is for the table of kinds.
func Kind() workload.Kind {
	return workload.Kind{Name: "sql", Mode: workload.Timed, Decode: decode, Parameters: workload.PacingParameters(parameter.Readers{}), OwnParameters: true}
}

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	w := Workload{Variables: dataset.Config{}, Space: around.Space, Own: around.Own}
	w.Read(n, around, section.Fields{
		"setup": func(n section.Node) {
			for _, item := range n.Items() {
				w.readSetup(item, around.Syntaxes)
			}
		},
		"scripts": func(n section.Node) {
			for _, item := range n.Items() {
				w.readScript(item)
			}
		},
		"variables": func(n section.Node) {
			n.Entries(func(name string, value section.Node) {
				around.Unvaried(name, func(n section.Node) { w.Variables[name] = parameter.Plain(n) })(value)
				w.Typed = append(w.Typed, dataset.Parameter{Name: name, Levels: []dataset.Value{w.Variables[name]}, Typed: []string{value.Text()}})
			})
		},
	})
	for _, name := range slices.Concat(w.Own, w.Typed.Names()) {
		if !script.IsName(name) {
			n.Fail(fmt.Sprintf("%q cannot be a variable of the scripts; use letters, digits and underscores", name))
		}
	}
	if len(w.Scripts) == 0 || len(w.Scripts) > maxScripts {
		n.Fail(fmt.Sprintf("needs from 1 to %d scripts, such as scripts: [{file: read.sql, weight: 9}, write.sql]", maxScripts))
	}
	return w
}

// readFile takes a path, or a mapping with it under file.
func (w *Workload) readFile(n section.Node, others section.Fields) string {
	if n.IsMapping() {
		others["file"] = func(section.Node) {}
		n.Read(others)
		n = n.Get("file")
	}
	path := filepath.Clean(n.Text())
	sameName := func(other string) bool { return other != path && filepath.Base(other) == filepath.Base(path) }
	if slices.ContainsFunc(w.Files().Inputs, sameName) {
		n.Fail(fmt.Sprintf("two files are both named %s; rename one", filepath.Base(path)))
	}
	return path
}

func (w *Workload) readSetup(n section.Node, syntaxes []engine.Syntax) {
	var dialects []engine.Dialect
	for _, syntax := range syntaxes {
		dialects = append(dialects, syntax.Dialect)
	}
	var s Setup
	s.File = w.readFile(n, section.Fields{"dialect": func(n section.Node) { s.Dialect = section.OneOf(n, dialects...) }})
	w.Setup = append(w.Setup, s)
}

// oddInName is what a metric's name may not hold, so that it can stand in a flag or a condition.
var oddInName = regexp.MustCompile(`[^\pL\d_-]+`)

func (w *Workload) readScript(n section.Node) {
	s := Script{Weight: 1}
	s.File = w.readFile(n, section.Fields{"weight": func(n section.Node) {
		var err error
		if s.Weight, err = strconv.ParseFloat(strings.TrimSuffix(n.Text(), "%"), 64); err != nil || !(s.Weight > 0 && s.Weight <= math.MaxInt32) {
			n.Fail(fmt.Sprintf("%q is not a number above 0; leave a script out for it not to run", n.Text()))
		}
	}})
	s.Name = oddInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File)), "_")
	if s.Name == "" || dataset.Index(w.names(), s.Name) >= 0 {
		n.Fail(fmt.Sprintf("the metrics of %s need a name of their own, and %q is none; list a script once, or rename its file", s.File, s.Name))
	}
	w.Scripts = append(w.Scripts, s)
}
