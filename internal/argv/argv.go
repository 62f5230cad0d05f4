// Package argv is the argument lists of an experiment file, whose placeholders each trial fills.
package argv

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
	"harness/internal/section"
	"harness/internal/suggest"
)

// The placeholders that are no parameters. A parameter of the same name takes their place.
const (
	// seedPlaceholder is a number that differs for each trial and is the same on every rerun.
	seedPlaceholder = "seed"
	// dirPlaceholder is the directory that the program runs in.
	dirPlaceholder = "dir"
)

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
func Bind(space dataset.Space, config dataset.Config, seed uint64, dir string) Bindings {
	b := Bindings{config, map[string]string{seedPlaceholder: strconv.FormatUint(seed, 10), dirPlaceholder: dir}}
	for name, level := range config {
		b.text[name] = space.Spell(name, level)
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

// Identifier is a parameter's name as an expression spells it.
func Identifier(name string) string { return notInVariable.ReplaceAllString(name, "_") }

// Variable is the environment variable that holds a parameter's level.
func Variable(name string) string { return "HARNESS_" + strings.ToUpper(Identifier(name)) }

// Env gives every placeholder as a variable: block-size as HARNESS_BLOCK_SIZE.
func (b Bindings) Env() []string {
	values := map[string]string{}
	for name, text := range b.text {
		// A parameter such as DIR keeps the variable that it shares with a placeholder.
		_, isParameter := b.config[name]
		if _, taken := values[Variable(name)]; isParameter || !taken {
			values[Variable(name)] = text
		}
	}
	var env []string
	for variable, text := range values {
		env = append(env, variable+"="+text)
	}
	slices.Sort(env)
	return env
}

// A Scope is the parameters that templates may name, and notes which of them they do.
type Scope struct {
	space dataset.Space
	used  map[string]bool
}

// NewScope takes no space for a program that runs for no configuration.
func NewScope(space dataset.Space) Scope { return Scope{space, map[string]bool{}} }

// Uses says whether something that was read names a parameter.
func (s Scope) Uses(name string) bool { return s.used[name] }

// Template reads one text.
func (s Scope) Template(n section.Node) Template {
	if n.IsMapping() {
		n.Fail(`a placeholder needs quotes around it, as in "{{level}}"`)
	}
	text, known := n.Text(), append(s.space.Names(), seedPlaceholder, dirPlaceholder)
	for _, match := range placeholderPattern.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(known, match[1]) {
			n.Fail(fmt.Sprintf("unknown placeholder %s; %s", match[0], suggest.Nearest(match[1], known)))
		}
		s.used[match[1]] = true
	}
	return Template(text)
}

func (s Scope) templates(n section.Node) []Template {
	var all []Template
	for _, item := range n.Items() {
		all = append(all, s.Template(item))
	}
	return all
}

// Program reads an argument list.
func (s Scope) Program(n section.Node) Program {
	if !n.IsList() || len(n.Items()) == 0 {
		n.Fail("must be a list of arguments, such as [xz, --keep, corpus.tar]; no shell reads it")
	}
	var p Program
	for i, item := range n.Items() {
		if !item.IsMapping() || !item.Get("if").Present() {
			p = append(p, Argument{Then: []Template{s.Template(item)}})
			continue
		}
		var argument Argument
		item.Read(section.Fields{
			"if":   func(n section.Node) { argument.If = s.flag(n) },
			"then": func(n section.Node) { argument.Then = s.templates(n) },
			"else": func(n section.Node) { argument.Else = s.templates(n) },
		})
		if i == 0 {
			item.Fail("must start with the program's name")
		}
		p = append(p, argument)
	}
	return p
}

// flag reads the name of a parameter that is only ever on or off.
func (s Scope) flag(n section.Node) string {
	name := section.OneOf(n, s.space.Names()...)
	for _, parameter := range s.space {
		notFlag := func(v dataset.Value) bool { return v.Kind() == dataset.Categorical || v.Float() != 0 && v.Float() != 1 }
		if parameter.Name == name && slices.ContainsFunc(parameter.Levels, notFlag) {
			n.Fail(name + " is not a boolean; give it the levels [false, true]")
		}
	}
	s.used[name] = true
	return name
}
