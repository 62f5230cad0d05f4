package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// hyperfineCommands tells apart the commands that hyperfine ran for each setting of its parameters.
// A command's own text holds the levels, so each is named after the first that differs from it only in those.
type hyperfineCommands []hyperfineCommand

type hyperfineCommand struct {
	name, text string
	params     []field
	// latest is the setting that it last ran with. It runs once with each.
	latest string
}

// replaceLevels takes the longest first.
func replaceLevels(command string, params []field, with func(field) string) string {
	var pairs []string
	for _, p := range slices.SortedFunc(slices.Values(params), func(a, b field) int { return cmp.Compare(len(b.cell), len(a.cell)) }) {
		if p.cell != "" {
			pairs = append(pairs, p.cell, with(p))
		}
	}
	return strings.NewReplacer(pairs...).Replace(command)
}

func (h *hyperfineCommands) params(command string, params []field) ([]field, error) {
	if len(params) == 0 {
		return []field{{"command", command}}, nil
	}
	setting := fmt.Sprint(params)
	at := slices.IndexFunc(*h, func(known hyperfineCommand) bool {
		both, nothing := slices.Concat(params, known.params), func(field) string { return "" }
		return known.text == command && known.latest == setting ||
			known.latest != setting && replaceLevels(known.text, both, nothing) == replaceLevels(command, both, nothing)
	})
	if at < 0 {
		const most = 100
		if at = len(*h); at == most {
			return nil, fmt.Errorf("it is above the limit of %d commands with parameters; split it", most)
		}
		name := replaceLevels(command, params, func(p field) string { return "{" + p.name + "}" })
		if slices.ContainsFunc(*h, func(known hyperfineCommand) bool { return known.name == name }) {
			name = command
		}
		*h = append(*h, hyperfineCommand{name: name})
	}
	known := &(*h)[at]
	known.text, known.params, known.latest = command, params, setting
	return append([]field{{"command", known.name}}, params...), nil
}

func hyperfineTable(b *builder) (*Table, error) {
	t, err := b.laidOut("hyperfine", "seconds")
	if err != nil {
		return nil, err
	}
	t.layout.alias("mean", "parameter_")
	if len(t.layout.params) > 1 {
		t.layout.leaveOutConstant("command")
	}
	return t, nil
}

// hyperfineColumns start its CSV file. Those that follow are its parameters, or the user's own.
func hyperfineColumns() []string {
	return []string{"command", "mean", "stddev", "median", "user", "system", "min", "max"}
}

// fromHyperfineCSV has no standard error, as that file does not count its runs.
func fromHyperfineCSV(file *Table) (*Table, error) {
	b, commands, own := newBuilderFrom(file), hyperfineCommands{}, len(hyperfineColumns())
	plain := reader{Table: file}
	for row, line := range file.lines {
		var params, added []field
		rest := []field{{"seconds", file.columns[1].cell(row)}}
		if plain.isTotal(row) {
			rest[0].cell = ""
		}
		for i, c := range file.columns {
			switch name, isParameter := strings.CutPrefix(c.name, "parameter_"); {
			case isParameter:
				params = append(params, field{name, c.cell(row)})
			case i >= own && !isLabelName(name):
				added = append(added, field{name, c.cell(row)})
			case i > 1:
				rest = append(rest, field{name, c.cell(row)})
			}
		}
		params, err := commands.params(file.columns[0].cell(row), params)
		if err := cmp.Or(err, b.add(line, append(params, added...), rest)); err != nil {
			return nil, err
		}
	}
	return hyperfineTable(b)
}

// hyperfineMean heads the second column of its Markdown table, whose cells are like "13.0 ± 4.0".
var hyperfineMean = regexp.MustCompile(`^Mean \[(\pL?s)\]$`)

func isHyperfineMarkdown(t *Table) bool {
	return len(t.columns) == 5 && t.startsWith("Command") && hyperfineMean.MatchString(t.columns[1].name) && t.columns[4].name == "Relative"
}

// fromHyperfineMarkdown has only the command as a parameter, as that table names no others.
func fromHyperfineMarkdown(file *Table) (*Table, error) {
	b, unit := newBuilder(), hyperfineMean.FindStringSubmatch(file.columns[1].name)[1]
	for row, line := range file.lines {
		mean, _, _ := strings.Cut(file.columns[1].cell(row), " ±")
		if err := b.add(line, []field{{"command", file.columns[0].cell(row)}}, []field{{"seconds", mean + " " + unit}}); err != nil {
			return nil, err
		}
	}
	return hyperfineTable(b)
}

// parseHyperfineJSON has a row for each run.
func parseHyperfineJSON(text string) (*Table, error) {
	b, commands := newBuilder(), hyperfineCommands{}
	addRuns := func(line int, result gjson.Result) error {
		params, err := commands.params(result.Get("command").String(), fieldsOf("", result.Get("parameters")))
		times, timesErr := listOf(result.Get("times"))
		codes, codesErr := listOf(result.Get("exit_codes"))
		if len(times) == 0 {
			times = []gjson.Result{result.Get("mean")}
		}
		err = cmp.Or(err, timesErr, codesErr)
		for run := 0; run < len(times) && err == nil; run++ {
			// A run that a signal ended has null for its code.
			ok := run >= len(codes) || codes[run].Type != gjson.Null && codes[run].Float() == 0
			err = b.add(line, params, []field{{"seconds", cellOf(times[run])}, statusField(ok)})
		}
		return err
	}
	err := eachDocument(text, func(line int, document gjson.Result) error {
		results, err := listOf(document.Get("results"))
		lineOf := linesIn(document, line)
		for i := 0; i < len(results) && err == nil; i++ {
			err = addRuns(lineOf(results[i]), results[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return hyperfineTable(b)
}
