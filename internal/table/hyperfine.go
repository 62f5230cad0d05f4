package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// hyperfineCommands tells apart the commands that hyperfine ran for each setting of its parameters.
// A command's own text holds the levels, so each is known by its turn, and named after the first to have that turn.
type hyperfineCommands struct {
	turns map[string]int
	names []string
}

func (h *hyperfineCommands) field(command string, params []field) field {
	if len(params) == 0 {
		return field{"command", command}
	}
	key := fmt.Sprint(params)
	turn := h.turns[key]
	if h.turns[key]++; turn == len(h.names) {
		var pairs []string
		for _, p := range slices.SortedFunc(slices.Values(params), func(a, b field) int { return cmp.Compare(len(b.cell), len(a.cell)) }) {
			if p.cell != "" {
				pairs = append(pairs, p.cell, "{"+p.name+"}")
			}
		}
		name := strings.NewReplacer(pairs...).Replace(command)
		if slices.Contains(h.names, name) && name == command {
			name += fmt.Sprintf(" (%d)", turn+1)
		}
		h.names = append(h.names, name)
	}
	return field{"command", h.names[turn]}
}

func hyperfineTable(b *builder) (*Table, error) {
	t, err := b.laidOut("hyperfine", "seconds")
	if err != nil {
		return nil, err
	}
	if t.layout.alias = "mean"; len(t.layout.params) > 1 {
		t.layout.leaveOutConstant("command")
	}
	return t, nil
}

// fromHyperfineCSV has no standard error, as that file does not count its runs.
func fromHyperfineCSV(file *Table) (*Table, error) {
	b, commands := newBuilder(), hyperfineCommands{turns: map[string]int{}}
	for row, line := range file.lines {
		var params, rest []field
		for _, c := range file.columns[1:] {
			if name, isParameter := strings.CutPrefix(c.name, "parameter_"); isParameter {
				params = append(params, field{name, c.cell(row)})
			} else if c.name == "mean" {
				rest = append(rest, field{"seconds", c.cell(row)})
			} else {
				rest = append(rest, field{c.name, c.cell(row)})
			}
		}
		if err := b.add(line, append(params, commands.field(file.columns[0].cell(row), params)), rest); err != nil {
			return nil, err
		}
	}
	b.table.separator = file.separator
	return hyperfineTable(b)
}

// parseHyperfineJSON has a row for each run.
func parseHyperfineJSON(text string) (*Table, error) {
	b := newBuilder()
	err := eachDocument(text, func(line int, document gjson.Result) error {
		commands := hyperfineCommands{turns: map[string]int{}}
		for _, result := range document.Get("results").Array() {
			params := fieldsOf("", result.Get("parameters"))
			params = append(params, commands.field(result.Get("command").String(), params))
			times, codes := result.Get("times").Array(), result.Get("exit_codes").Array()
			if len(times) == 0 {
				times = []gjson.Result{result.Get("mean")}
			}
			for run, seconds := range times {
				// A run that a signal ended has null for its code.
				ok := run >= len(codes) || codes[run].Raw == "0"
				if err := b.add(line, params, []field{{"seconds", cellOf(seconds)}, statusField(ok)}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return hyperfineTable(b)
}
