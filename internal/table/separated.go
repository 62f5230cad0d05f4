package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"harness/internal/dataset"
)

// headRows is how many rows are looked at to find the separator and the header.
const headRows = 200

// codeFence starts the lines that surround a table copied from Markdown.
const codeFence = "```"

type fileRow struct {
	line  int
	cells []string
}

func parseSeparated(text string) (*Table, error) {
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if err := checkSize(text); err != nil {
		return nil, err
	}
	separator := findSeparator(text)
	records, err := split(text, separator, MaxRows+headRows)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("the file is empty; it needs at least a header that names the columns")
	}
	at := findHeader(records[:min(len(records), headRows)])
	if at < 0 {
		return nil, errors.New("no row names the columns; add a header above the numbers")
	}
	return tabulateRecords(records[at], records[at+1:], separator)
}

// checkSize runs before splitting, which takes many times the text's memory.
func checkSize(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number > MaxRows+1 {
			return fmt.Errorf("the file is above the limit of %d rows; average its repeats or split it", MaxRows)
		}
		if len(line) >= MaxColumns && max(strings.Count(line, ","), strings.Count(line, ";"), strings.Count(line, "\t")) >= MaxColumns {
			return fmt.Errorf("line %d is above the limit of %d columns; remove those that are not needed", number, MaxColumns)
		}
	}
	return nil
}

// findSeparator tries the comma last, because it is also a decimal mark.
func findSeparator(text string) rune {
	for _, separator := range "\t;" {
		records, _ := split(text, separator, headRows) // The full reading reports errors.
		at := findHeader(records)
		if at < 0 {
			continue
		}
		header, next := records[at].cells, records[min(at+1, len(records)-1)].cells
		if len(header) > max(1, strings.Count(strings.Join(header, ""), ",")) && len(next) > 1 {
			return separator
		}
	}
	return ','
}

// split returns up to limit rows that are not blank, with their cells trimmed.
func split(text string, separator rune, limit int) ([]fileRow, error) {
	newReader := func(text string) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		return reader
	}
	var records []fileRow
	for reader := newReader(text); len(records) < limit; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		var line int
		switch problem, _ := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return records, nil
		case errors.Is(err, csv.ErrBareQuote):
			// Lazy quoting is kept to this row: over a whole file, it lets an
			// unclosed quote swallow the rows after it.
			lazy := newReader(text[start:reader.InputOffset()])
			lazy.LazyQuotes, line = true, problem.StartLine
			cells, _ = lazy.Read() // A lazy reader of a string cannot fail.
		case problem != nil:
			return records, fmt.Errorf(`line %d: a quoted cell does not end at a separator; close its quote, and double any " inside it`, problem.StartLine)
		default:
			line, _ = reader.FieldPos(0)
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if filled(cells) > 0 && !strings.HasPrefix(cells[0], codeFence) {
			records = append(records, fileRow{line, cells})
		}
	}
	return records, nil
}

// findHeader returns the first row that is as full as the body of the table,
// which passes over titles and notes, or -1 if only numbers are.
func findHeader(records []fileRow) int {
	cellsByWidth := make(map[int]int)
	body := 0
	for _, r := range records {
		width := filled(r.cells)
		cellsByWidth[width] += width
		if cellsByWidth[width] >= cellsByWidth[body] {
			body = width
		}
	}
	at := slices.IndexFunc(records, func(r fileRow) bool {
		unnamedIndex := r.cells[0] == ""
		return filled(r.cells) >= body || unnamedIndex && filled(r.cells) == body-1
	})
	// The body is wider than its header if it has unnamed columns.
	for at >= 0 && isBody(records[at].cells, records[min(at+1, len(records)-1)].cells, at == len(records)-1) {
		at--
	}
	return at
}

// isBody reports whether a row has numbers wherever the next one does. Some
// numbers prove nothing, because a flag such as -9 can name a column.
func isBody(cells, next []string, last bool) bool {
	if last {
		return isNumber(cells[len(cells)-1]) && isNumber(cells[0])
	}
	numbers := 0
	for i, cell := range cells[:min(len(cells), len(next))] {
		switch {
		case isMissing(cell) || !isNumber(next[i]):
		case isNumber(cell):
			numbers++
		default:
			return false
		}
	}
	return numbers > 0
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}

func tabulateRecords(header fileRow, body []fileRow, separator rune) (*Table, error) {
	// Files joined end to end repeat their header.
	body = slices.DeleteFunc(body, func(r fileRow) bool { return slices.Equal(r.cells, header.cells) })
	names := header.cells
	if hasRowNames(len(names), body) {
		names = slices.Insert(names, 0, "")
	}
	if len(body)*len(names) > int(MaxFileSize) {
		return nil, fmt.Errorf("the table is above the limit of %d cells; remove the columns that are not needed", MaxFileSize)
	}
	table := &Table{separator: separator}
	for _, r := range body {
		if len(r.cells) > len(names) && filled(r.cells[len(names):]) > 0 {
			return nil, fmt.Errorf("line %d has %d cells, but the header on line %d has %d; name every column, and quote any cell that holds the separator, such as a decimal comma",
				r.line, len(r.cells), header.line, len(names))
		}
		table.lines = append(table.lines, r.line)
	}
	for i, name := range names {
		c := &column{name: UnescapeCell(name), cells: make([]string, len(body))}
		for row, r := range body {
			if i < len(r.cells) {
				c.cells[row] = r.cells[i]
			}
		}
		// pandas writes "Unnamed: 0" for an index that it has read and saved again.
		if name != "" && !strings.HasPrefix(dataset.Fold(name), "unnamed:") {
			table.columns = append(table.columns, c)
		} else if len(body) > 1 && i > 0 && filled(c.cells) == len(body) && separator == ',' && i == len(names)-1 {
			// An unquoted decimal comma in every row would look just like this.
			return nil, fmt.Errorf("column %d has values but no name on line %d; name it or remove it", i+1, header.line)
		}
	}
	return table, nil
}

// hasRowNames recognises R's write.table, which numbers the rows from 1 and
// leaves that column out of the header.
func hasRowNames(width int, body []fileRow) bool {
	for i, r := range body {
		if len(r.cells) != width+1 || r.cells[width] == "" || r.cells[0] != dataset.FormatNumber(float64(i+1)) {
			return false
		}
	}
	return len(body) > 1
}
