package output

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"harness/internal/dataset"
	"harness/internal/table"
)

// Cell is one field of a row. The zero Cell is empty, and null in JSON.
type Cell struct {
	value   dataset.Value
	present bool
	// measured values are rounded in a table; parameters never are.
	measured bool
	// shown, unless empty, stands for the value in a table. CSV and JSON keep the value.
	shown string
}

// Level is a parameter's value.
func Level(v dataset.Value) Cell { return Cell{value: v, present: true} }

// Spelled is a parameter's value, which a table shows as it was typed.
func Spelled(name string, level dataset.Value, spellings dataset.Spellings) Cell {
	return Level(level).ShownAs(spellings.Level(name, level))
}

// ShownAs gives the cell another text in a table.
func (c Cell) ShownAs(text string) Cell {
	c.shown = text
	return c
}

// Levels is the cells of a configuration, in the order of params.
func Levels(params []string, config dataset.Config, spellings dataset.Spellings) []Cell {
	cells := make([]Cell, len(params))
	for i, name := range params {
		cells[i] = Spelled(name, config[name], spellings)
	}
	return cells
}

// Text is a cell of words.
func Text(text string) Cell { return Level(dataset.Category(text)) }

// Count is a whole number.
func Count(n int) Cell { return Level(dataset.Number(float64(n))) }

// Measured is a number that a table may round. It is empty if n is not finite.
func Measured(n float64) Cell {
	return Cell{value: dataset.Number(n), present: !math.IsNaN(n) && !math.IsInf(n, 0), measured: true}
}

// Rows prints rows under a header. CSV and JSON stream; a table is aligned at Close.
type Rows struct {
	format  Format
	header  []string
	out     *bufio.Writer
	csv     *csv.Writer
	table   *tabwriter.Writer
	started bool
}

// NewRows starts the output. Write errors are reported by Close.
func NewRows(w io.Writer, format Format, header ...string) *Rows {
	r := &Rows{format: format, header: header, out: bufio.NewWriter(w)}
	if format == JSON {
		fmt.Fprint(r.out, "[")
		return r
	}
	r.csv, r.table = csv.NewWriter(r.out), tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	names := make([]Cell, len(header))
	for i, name := range header {
		names[i] = Text(name)
	}
	r.Add(names...)
	if format == Markdown {
		fmt.Fprintln(r.out, strings.Repeat("|---", len(header))+"|")
	}
	return r
}

// Add prints a row with a cell for each column.
func (r *Rows) Add(cells ...Cell) {
	fields := make([]string, len(cells))
	switch r.format {
	case JSON:
		for i, cell := range cells {
			fields[i] = Text(r.header[i]).json() + ": " + cell.json()
		}
		if r.started {
			fmt.Fprint(r.out, ",")
		}
		r.started = true
		fmt.Fprintf(r.out, "\n  {%s}", strings.Join(fields, ", "))
	case CSV:
		for i, cell := range cells {
			fields[i] = cell.csv()
		}
		_ = r.csv.Write(fields) // The buffer keeps the error for Close.
	case Markdown:
		for i, cell := range cells {
			fields[i] = escapeMarkdown(cell.table())
		}
		fmt.Fprintln(r.out, "|", strings.Join(fields, " | "), "|")
	default:
		for i, cell := range cells {
			fields[i] = cell.table()
		}
		fmt.Fprintln(r.table, strings.Join(fields, "\t"))
	}
}

// Close ends the output.
func (r *Rows) Close() error {
	switch r.format {
	case JSON:
		fmt.Fprintln(r.out, "\n]")
	case CSV:
		r.csv.Flush()
	default:
		_ = r.table.Flush() // The buffer keeps the error.
	}
	return r.out.Flush()
}

func (c Cell) json() string {
	if !c.present {
		return "null"
	}
	data, _ := json.Marshal(c.value) // A finite number, a boolean and a string always encode.
	return string(data)
}

func (c Cell) csv() string {
	switch {
	case !c.present:
		return ""
	case c.value.Kind() == dataset.Categorical:
		return table.EscapeCell(c.value.String())
	default:
		return c.value.String()
	}
}

func (c Cell) table() string {
	text := cmp.Or(c.shown, c.value.String())
	switch {
	case !c.present || text == "":
		return "-"
	case c.measured:
		return Round(c.value.Float())
	case strings.ContainsFunc(text, unicode.IsControl):
		return strconv.Quote(text)
	default:
		return text
	}
}

// Round writes a measured number for people: four significant digits, or
// every digit before the point.
func Round(n float64) string {
	if math.Abs(n) >= 1000 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 4, 64)
}
