package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// markdownRule is the line under a table's header.
var markdownRule = regexp.MustCompile(`(?m)^[ \t]*\|?[ \t]*:?-+:?[ \t]*(\|[ \t]*:?-+:?[ \t]*)+\|?[ \t\r]*$`)

// parseMarkdown passes over the text round its tables, which must all have one header.
func parseMarkdown(text string) (*Table, error) {
	if err := checkSize(text, 2); err != nil {
		return nil, err
	}
	return tabulateRows(func(yield func(fileRow, error) bool) {
		var header fileRow
		previous, number, inside := "", 0, false
		for line := range strings.Lines(text) {
			number++
			row := fileRow{line: number}
			switch {
			case !strings.Contains(line, "|"):
				inside = false
			case inside:
				row.cells = markdownCells(line)
			case markdownRule.MatchString(line):
				row, inside = fileRow{number - 1, markdownCells(previous)}, true
				if header.cells != nil && !slices.Equal(header.cells, row.cells) {
					yield(row, fmt.Errorf("the tables on lines %d and %d have different columns; keep one of them in the file", header.line, row.line))
					return
				}
				header = row
			}
			if previous = line; filled(row.cells) > 0 && !yield(row, nil) {
				return
			}
		}
	}, '|')
}

func markdownCells(line string) []string {
	// No text holds NUL, so it can stand for a bar that is part of a cell.
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cell = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")
		for _, mark := range []string{"**", "__", "`"} {
			if len(cell) > 2*len(mark) && strings.HasPrefix(cell, mark) && strings.HasSuffix(cell, mark) {
				cell = cell[len(mark) : len(cell)-len(mark)]
			}
		}
		cells[i] = cell
	}
	return cells
}
