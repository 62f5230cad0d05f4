package tpcc

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A shape is all that a transaction's SQL may depend on. The rest of its input
// is whole numbers. The fields are exported for the templates.
type shape struct {
	Kind Kind
	// Lines is set for New-Order.
	Lines int
	// Lookup is set for Payment and Order-Status.
	Lookup lookup
}

func shapes() []shape {
	all := []shape{{Kind: Delivery}, {Kind: StockLevel}}
	for lines := fewestLines; lines <= mostLines; lines++ {
		all = append(all, shape{Kind: NewOrder, Lines: lines})
	}
	for _, by := range []lookup{byNumber, byName} {
		all = append(all, shape{Kind: Payment, Lookup: by}, shape{Kind: OrderStatus, Lookup: by})
	}
	return all
}

// parameters names a request's arguments, in order. The SQL writes each as :name.
func (s shape) parameters() []string {
	return strings.Fields(profiles[s.Kind].parameters + " " + each(s.Lines, "i# w# q#", " "))
}

var parameterPattern = regexp.MustCompile(`:([a-z]\w*)`)

// A script is a shape's SQL in one dialect, as the protocols' templates see it.
type script struct {
	shape
	Parameters []string
	Statements []string
}

func (d dialect) scripts() ([]script, error) {
	var scripts []script
	for _, shape := range shapes() {
		file, parameters := shape.Kind.String()+".sql", shape.parameters()
		statements, err := d.statements(file, shape)
		if err != nil {
			return nil, err
		}
		for _, match := range parameterPattern.FindAllStringSubmatch(strings.Join(statements, ";"), -1) {
			if !slices.Contains(parameters, match[1]) {
				return nil, fmt.Errorf("%s uses %s, which is not among its parameters %v", file, match[0], parameters)
			}
		}
		scripts = append(scripts, script{shape, parameters, statements})
	}
	return scripts, nil
}

// Checksum goes into a procedure's name, so that two versions never share one.
func (s script) Checksum() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(s.Statements, ";"))))
}

// Bind rewrites each :parameter in a text to a form, in which <name> stands
// for the parameter's name and <number> for its position, counted from 1.
func (s script) Bind(text, form string) string {
	return parameterPattern.ReplaceAllStringFunc(text, func(parameter string) string {
		name := parameter[1:]
		number := strconv.Itoa(slices.Index(s.Parameters, name) + 1)
		return strings.ReplaceAll(strings.ReplaceAll(form, "<name>", name), "<number>", number)
	})
}

// A message is a text with gaps: pieces[0], the argument at slots[0], pieces[1], and so on.
type message struct {
	pieces []string
	slots  []int
}

func newMessage(text string, parameters []string) message {
	m := message{pieces: parameterPattern.Split(text, -1)}
	for _, match := range parameterPattern.FindAllStringSubmatch(text, -1) {
		m.slots = append(m.slots, slices.Index(parameters, match[1]))
	}
	return m
}

// render appends the message, with its arguments, to a text.
func (m message) render(text []byte, arguments []int) []byte {
	for i, slot := range m.slots {
		text = strconv.AppendInt(append(text, m.pieces[i]...), int64(arguments[slot]), 10)
	}
	return append(text, m.pieces[len(m.slots)]...)
}
