package populate

import (
	"bufio"
	"math/rand/v2"
	"strconv"
)

// Alphabets whose symbols need no quoting in a field.
const (
	Digits        = "0123456789"
	Letters       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	Alphanumerics = Digits + Letters + "abcdefghijklmnopqrstuvwxyz"
)

// Null is a field with no value.
const Null = `\N`

// Random is one seeded stream.
type Random struct{ *rand.Rand }

// NewRandom gives unrelated numbers for each stream.
func NewRandom(seed, stream uint64) Random {
	// Multiplying by 2^64 over the golden ratio keeps neighbouring streams apart.
	return Random{rand.New(rand.NewPCG(seed, (stream+1)*0x9e3779b97f4a7c15))}
}

// Between includes both ends.
func (r Random) Between(low, high int) int { return low + r.IntN(high-low+1) }

// Percent is true so many times in a hundred.
func (r Random) Percent(chance int) bool { return r.IntN(100) < chance }

// Symbols is a text of a length.
func (r Random) Symbols(alphabet string, length int) string {
	text := make([]byte, length)
	var bits uint64
	for i := range text {
		if i%8 == 0 {
			bits = r.Uint64()
		}
		text[i] = alphabet[bits%uint64(len(alphabet))]
		bits /= uint64(len(alphabet))
	}
	return string(text)
}

// Word is letters and digits, of a random length.
func (r Random) Word(shortest, longest int) string {
	return r.Symbols(Alphanumerics, r.Between(shortest, longest))
}

// Rows writes the tab-separated rows of a bulk load.
type Rows struct {
	out   *bufio.Writer
	row   []byte
	count int64
	err   error
}

// Wanted is false once a write has failed, so that a population can stop early.
func (w *Rows) Wanted() bool { return w.err == nil }

// Ints adds a field for each number.
func (w *Rows) Ints(values ...int) *Rows {
	for _, n := range values {
		w.row = append(strconv.AppendInt(w.row, int64(n), 10), '\t')
	}
	return w
}

// Text adds a field for each text, which must need no quoting.
func (w *Rows) Text(values ...string) *Rows {
	for _, s := range values {
		w.row = append(append(w.row, s...), '\t')
	}
	return w
}

// Decimal writes n units of the last of so many decimal places.
func (w *Rows) Decimal(n, places int) *Rows {
	scale := 1
	for range places {
		scale *= 10
	}
	w.row = strconv.AppendInt(w.row, int64(n/scale), 10)
	point := len(w.row)
	// Adding the scale pads with zeros, behind a 1 that the point overwrites.
	w.Ints(scale + n%scale)
	w.row[point] = '.'
	return w
}

// End finishes a row.
func (w *Rows) End() {
	w.row[len(w.row)-1] = '\n'
	if w.err == nil {
		_, w.err = w.out.Write(w.row)
	}
	w.row = w.row[:0]
	w.count++
}
