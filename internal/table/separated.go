package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// codeFence starts the lines that surround a table copied from Markdown.
const codeFence = "```"

func parseSeparated(text string) (*Table, error) {
	if err := checkSize(text, 1); err != nil {
		return nil, err
	}
	separator := findSeparator(text)
	return tabulateRows(split(text, separator), separator)
}

// checkSize is much quicker than splitting.
func checkSize(text string, headerLines int) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number > MaxRows+headerLines {
			return errTooManyRows
		}
		if len(line) >= MaxColumns && max(strings.Count(line, ","), strings.Count(line, ";"), strings.Count(line, "\t"), strings.Count(line, "|")) >= MaxColumns {
			return fmt.Errorf("line %d is above the limit of %d columns; remove those that are not needed", number, MaxColumns)
		}
	}
	return nil
}

// findSeparator tries the comma last, because it is also a decimal mark.
func findSeparator(text string) rune {
	for _, separator := range "\t;" {
		records, _ := head(split(text, separator)) // The full reading reports errors.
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

// split trims each cell.
func split(text string, separator rune) fileRows {
	newReader := func(text string) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		return reader
	}
	return func(yield func(fileRow, error) bool) {
		for reader := newReader(text); ; {
			start := reader.InputOffset()
			cells, err := reader.Read()
			var line int
			switch problem, _ := errors.AsType[*csv.ParseError](err); {
			case errors.Is(err, io.EOF):
				return
			case errors.Is(err, csv.ErrBareQuote):
				// Lazy quoting is kept to this row: over a whole file, it lets an
				// unclosed quote swallow the rows after it.
				lazy := newReader(text[start:reader.InputOffset()])
				lazy.LazyQuotes, line = true, problem.StartLine
				cells, _ = lazy.Read() // A lazy reader of a string cannot fail.
			case problem != nil:
				yield(fileRow{}, fmt.Errorf(`line %d: a quoted cell does not end at a separator; close its quote, and double any " inside it`, problem.StartLine))
				return
			default:
				line, _ = reader.FieldPos(0)
			}
			if trim(cells); filled(cells) > 0 && !strings.HasPrefix(cells[0], codeFence) && !yield(fileRow{line, cells}, nil) {
				return
			}
		}
	}
}

func trim(cells []string) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
}
