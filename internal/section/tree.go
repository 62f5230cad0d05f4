package section

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tree is a value of a file as plain data, which can be edited and written again. The zero Tree is no value.
type Tree struct {
	shape shape
	// key is its name in the mapping that holds it.
	key string
	// shown, if set, stands in for a text that holds a secret.
	text, shown string
	children    []Tree
}

type shape int

const (
	absent shape = iota
	scalar
	list
	mapping
)

// Scalar is a single value.
func Scalar(text string) Tree { return Tree{shape: scalar, text: text} }

// Mapping has no keys yet.
func Mapping() Tree { return Tree{shape: mapping} }

// Assume notes the default that stands in for one of a mapping's keys, should the file leave it out.
func (n Node) Assume(key, text string) {
	if child := n.Get(key); !child.Present() {
		n.doc.assumed = append(n.doc.assumed, assumption{strings.Split(child.path, "."), text})
	}
}

type assumption struct {
	path []string
	text string
}

// Conceal gives a value that holds a secret the text to be shown in its place.
func (n Node) Conceal(shown string) { n.doc.concealed[n.path] = shown }

// Resolved is the whole of a file that was read without an error, with the defaults that were assumed.
func (n Node) Resolved() Tree {
	t := n.tree()
	for _, a := range n.doc.assumed {
		t = t.With(Scalar(a.text), a.path...)
	}
	return t
}

func (n Node) tree() (t Tree) {
	switch {
	case n.IsMapping():
		t.shape = mapping
		n.Entries(func(key string, value Node) {
			child := value.tree()
			child.key = key
			t.children = append(t.children, child)
		})
	case n.IsList():
		t.shape = list
		for _, item := range n.Items() {
			t.children = append(t.children, item.tree())
		}
	case n.Present():
		t = Tree{shape: scalar, text: n.Text(), shown: n.doc.concealed[n.path]}
	}
	return t
}

func (t Tree) index(key string) int {
	return slices.IndexFunc(t.children, func(child Tree) bool { return child.key == key })
}

// Get follows some keys.
func (t Tree) Get(path ...string) Tree {
	if len(path) == 0 {
		return t
	}
	if i := t.index(path[0]); i >= 0 {
		return t.children[i].Get(path[1:]...)
	}
	return Tree{}
}

// With is a copy that has a value at the end of some keys. No value removes the last of them.
func (t Tree) With(value Tree, path ...string) Tree {
	if len(path) == 0 {
		return value
	}
	i, child := t.index(path[0]), t.Get(path[0]).With(value, path[1:]...)
	child.key, t.children = path[0], slices.Clone(t.children)
	switch {
	case child.shape == absent && i >= 0:
		t.children = slices.Delete(t.children, i, i+1)
	case i >= 0:
		t.children[i] = child
	case child.shape != absent:
		t.shape, t.children = mapping, append(t.children, child)
	}
	return t
}

// Concealed is a copy without its secrets.
func (t Tree) Concealed() Tree {
	t.text, t.children = cmp.Or(t.shown, t.text), slices.Clone(t.children)
	for i, child := range t.children {
		t.children[i] = child.Concealed()
	}
	return t
}

// Differing lists the paths, down through mappings, at which two trees differ.
func (t Tree) Differing(other Tree) (paths [][]string) {
	if t.shape != mapping && other.shape != mapping || t.shape == list || other.shape == list {
		if t.Line() == other.Line() {
			return nil
		}
		return [][]string{nil}
	}
	var keys []string
	for _, child := range slices.Concat(t.children, other.children) {
		if slices.Contains(keys, child.key) {
			continue
		}
		keys = append(keys, child.key)
		for _, below := range t.Get(child.key).Differing(other.Get(child.key)) {
			paths = append(paths, append([]string{child.key}, below...))
		}
	}
	return paths
}

var plainText = regexp.MustCompile(`^(\w|\.?/)[\w./%+-]*$`)

// quote relies on a file's values being read as text, whatever type YAML would give them.
func quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// Line is the tree as YAML, on one line.
func (t Tree) Line() string {
	var parts []string
	for _, child := range t.children {
		if t.shape == mapping {
			parts = append(parts, quote(child.key)+": "+child.Line())
		} else {
			parts = append(parts, child.Line())
		}
	}
	switch t.shape {
	case mapping:
		return "{" + strings.Join(parts, ", ") + "}"
	case list:
		return "[" + strings.Join(parts, ", ") + "]"
	case scalar:
		return quote(t.text)
	default:
		return "null"
	}
}

// File is a mapping as YAML, with a line for each key of those inside it that are too long for one.
func (t Tree) File() string { return t.block("") }

func (t Tree) block(indent string) (text string) {
	const longest = 72
	for _, child := range t.children {
		text += indent + quote(child.key) + ":"
		if line := child.Line(); child.shape == mapping && len(line) > longest {
			text += "\n" + child.block(indent+"  ")
		} else {
			text += " " + line + "\n"
		}
	}
	return text
}
