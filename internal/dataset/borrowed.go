package dataset

import "slices"

// BorrowedColumn is the last column of a table in which some values were not
// measured. It names the configuration that each of those was taken from.
const BorrowedColumn = "borrowed_from"

// Measured returns the dataset without its borrowed samples.
func (d Dataset) Measured() Dataset {
	d.Samples = slices.DeleteFunc(slices.Clone(d.Samples), func(s Sample) bool { return s.BorrowedFrom != nil })
	return d
}

// borrowed returns a test of whether a row's value was borrowed.
func (t *Table) borrowed() func(row int) bool {
	c := t.lookup(BorrowedColumn)
	return func(row int) bool {
		return t.samples != nil && t.samples[row].BorrowedFrom != nil || c != nil && !isMissing(c.cells[row])
	}
}
