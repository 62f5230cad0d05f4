package experiment

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
)

// SeedPlaceholder stands for a number that differs for each trial and is the same on every rerun.
const SeedPlaceholder = "seed"

var placeholderPattern = regexp.MustCompile(`\{\{\s*([^{}\s]*)\s*\}\}`)

// Template is text in which {{name}} stands for a parameter's level.
type Template string

// Argument is one place in an argument list. With If, a boolean parameter
// chooses between Then and Else; without, it is Then.
type Argument struct {
	If         string
	Then, Else []Template
}

// Program is an argument list. No shell ever sees it.
type Program []Argument

// Bindings is the text of each placeholder in one trial.
type Bindings struct {
	config dataset.Config
	text   map[string]string
}

// Bind spells a configuration's levels as the file did, so that 010 and 4K reach the program unchanged.
func (e *Experiment) Bind(config dataset.Config, seed uint64) Bindings {
	b := Bindings{config, map[string]string{SeedPlaceholder: strconv.FormatUint(seed, 10)}}
	for name, level := range config {
		b.text[name] = e.Space.Spell(name, level)
	}
	return b
}

// Expand fills a template in one pass, so that a level which looks like a placeholder stays as it is.
func (b Bindings) Expand(t Template) string {
	return placeholderPattern.ReplaceAllStringFunc(string(t), func(match string) string {
		return b.text[strings.TrimSpace(match[2:len(match)-2])]
	})
}

// Args fills a program's arguments.
func (b Bindings) Args(p Program) []string {
	var args []string
	for _, argument := range p {
		chosen := argument.Then
		if argument.If != "" && b.config[argument.If].Float() == 0 {
			chosen = argument.Else
		}
		for _, t := range chosen {
			args = append(args, b.Expand(t))
		}
	}
	return args
}

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9]`)

func variableFor(name string) string {
	return "HARNESS_" + strings.ToUpper(notInVariable.ReplaceAllString(name, "_"))
}

// Env gives every placeholder as a variable: block-size as HARNESS_BLOCK_SIZE.
func (b Bindings) Env() []string {
	var env []string
	for name, text := range b.text {
		env = append(env, variableFor(name)+"="+text)
	}
	slices.Sort(env)
	return env
}

// A scope is the parameters that templates may name, and notes which of them they do.
type scope struct {
	space dataset.Space
	used  map[string]bool
}

func (s scope) template(n node) Template {
	if n.isMapping() {
		n.fail(`a placeholder needs quotes around it, as in "{{level}}"`)
	}
	text, known := n.text(), append(s.space.Names(), SeedPlaceholder)
	for _, match := range placeholderPattern.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(known, match[1]) {
			n.fail(fmt.Sprintf("unknown placeholder %s; %s", match[0], suggest(match[1], known)))
		}
		s.used[match[1]] = true
	}
	return Template(text)
}

func (s scope) templates(n node) []Template {
	var all []Template
	for _, item := range n.items() {
		all = append(all, s.template(item))
	}
	return all
}

func (s scope) program(n node) Program {
	if !n.isList() || len(n.items()) == 0 {
		n.fail("must be a list of arguments, such as [xz, --keep, corpus.tar]; no shell reads it")
	}
	var p Program
	for i, item := range n.items() {
		if !item.isMapping() || !item.get("if").present() {
			p = append(p, Argument{Then: []Template{s.template(item)}})
			continue
		}
		var argument Argument
		item.read(fields{
			"if":   func(n node) { argument.If = s.flag(n) },
			"then": func(n node) { argument.Then = s.templates(n) },
			"else": func(n node) { argument.Else = s.templates(n) },
		})
		if i == 0 {
			item.fail("must start with the program's name")
		}
		p = append(p, argument)
	}
	return p
}

// flag reads the name of a parameter that is only ever on or off.
func (s scope) flag(n node) string {
	name := oneOf(n, s.space.Names()...)
	for _, parameter := range s.space {
		notFlag := func(v dataset.Value) bool { return v.Kind() == dataset.Categorical || v.Float() != 0 && v.Float() != 1 }
		if parameter.Name == name && slices.ContainsFunc(parameter.Levels, notFlag) {
			n.fail(name + " is not a boolean; give it the levels [false, true]")
		}
	}
	s.used[name] = true
	return name
}
