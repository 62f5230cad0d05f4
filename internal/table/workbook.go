package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"

	"harness/internal/dataset"
)

// zipStart begins every .xlsx file.
const zipStart = "PK\x03\x04"

// parseWorkbook reads the first visible sheet that has two columns. Numbers are as they are stored, and not as they are shown.
func parseWorkbook(r io.Reader) (*Table, error) {
	packed, err := io.ReadAll(io.LimitReader(r, int64(MaxFileSize)+1))
	if err != nil || len(packed) > int(MaxFileSize) {
		return nil, cmp.Or(err, fmt.Errorf("the file is above the limit of %v; remove the sheets that are not needed", MaxFileSize))
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: int64(MaxFileSize), UnzipXMLSizeLimit: int64(MaxFileSize)})
	if err != nil {
		return nil, fmt.Errorf("it is not an .xlsx workbook of at most %v unpacked (%w); save its sheet as CSV", MaxFileSize, err)
	}
	defer book.Close()
	var sheets []string
	for _, name := range book.GetSheetList() {
		visible, _ := book.GetSheetVisible(name) // The name is the book's own.
		first, err := head(sheetRows(book, name))
		if visible && (err != nil || slices.ContainsFunc(first, func(row fileRow) bool { return filled(row.cells) > 1 })) {
			sheets = append(sheets, name)
		}
	}
	if len(sheets) == 0 {
		return nil, fmt.Errorf("none of the sheets %s has a table; give each parameter and the metric a column", dataset.List(book.GetSheetList()))
	}
	t, err := tabulateRows(sheetRows(book, sheets[0]), '\t')
	if err == nil {
		t.byProgram = true
		t, err = recognise(t)
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", sheets[0], err)
	}
	if len(sheets) > 1 {
		t.note = fmt.Errorf("reading sheet %q, and not %s; put another first to read that", sheets[0], dataset.List(sheets[1:]))
	}
	return t, nil
}

func sheetRows(book *excelize.File, sheet string) fileRows {
	return func(yield func(fileRow, error) bool) {
		rows, err := book.Rows(sheet)
		if err != nil {
			yield(fileRow{}, err)
			return
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if len(cells) > MaxColumns {
				err = fmt.Errorf("row %d is above the limit of %d columns; remove those that are not needed", line, MaxColumns)
			}
			if trim(cells); (err != nil || filled(cells) > 0) && !yield(fileRow{line, cells}, err) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(fileRow{}, err)
		}
	}
}
