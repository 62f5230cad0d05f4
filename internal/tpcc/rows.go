package tpcc

import (
	"bufio"
	"strconv"
)

const (
	digits = "0123456789"
	// Sixty-two symbols, so that no field needs quoting.
	alphanumerics = digits + letters + "abcdefghijklmnopqrstuvwxyz"
	letters       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	null          = `\N`
)

// rowWriter writes the tab-separated rows of a bulk load.
type rowWriter struct {
	out  *bufio.Writer
	row  []byte
	rows int64
	// err is the first write error; the population stops early on it.
	err error
}

func (w *rowWriter) ints(values ...int) *rowWriter {
	for _, n := range values {
		w.row = append(strconv.AppendInt(w.row, int64(n), 10), '\t')
	}
	return w
}

func (w *rowWriter) text(values ...string) *rowWriter {
	for _, s := range values {
		w.row = append(append(w.row, s...), '\t')
	}
	return w
}

// decimal writes n units of the last of so many decimal places.
func (w *rowWriter) decimal(n, places int) *rowWriter {
	scale := 1
	for range places {
		scale *= 10
	}
	w.row = strconv.AppendInt(w.row, int64(n/scale), 10)
	point := len(w.row)
	// Adding the scale pads with zeros, behind a 1 that the point overwrites.
	w.ints(scale + n%scale)
	w.row[point] = '.'
	return w
}

func (w *rowWriter) symbols(r random, alphabet string, length int) *rowWriter {
	var bits uint64
	for i := range length {
		if i%8 == 0 {
			bits = r.Uint64()
		}
		w.row = append(w.row, alphabet[bits%uint64(len(alphabet))])
		bits /= uint64(len(alphabet))
	}
	return w
}

// letters writes the a-string of clause 4.3.2.2.
func (w *rowWriter) letters(r random, shortest, longest int) *rowWriter {
	return w.symbols(r, alphanumerics, r.between(shortest, longest)).text("")
}

// brand writes I_DATA or S_DATA, a tenth of which hold ORIGINAL.
func (w *rowWriter) brand(r random) *rowWriter {
	const original = "ORIGINAL"
	start := len(w.row)
	w.letters(r, 26, 50)
	if r.percent(10) {
		copy(w.row[r.between(start, len(w.row)-1-len(original)):], original)
	}
	return w
}

// address writes two streets, a city, a state and a zip (clause 4.3.2.7).
func (w *rowWriter) address(r random) *rowWriter {
	w.letters(r, 10, 20).letters(r, 10, 20).letters(r, 10, 20)
	return w.symbols(r, letters, 2).text("").symbols(r, digits, 4).text("11111")
}

func (w *rowWriter) end() {
	w.row[len(w.row)-1] = '\n'
	if w.err == nil {
		_, w.err = w.out.Write(w.row)
	}
	w.row = w.row[:0]
	w.rows++
}
