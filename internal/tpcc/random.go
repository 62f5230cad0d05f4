package tpcc

import "harness/internal/populate"

// NURand's constants C (clause 2.1.6). They are fixed, so that every run has
// the same hot rows. Clause 2.1.6.1 wants the two for last names 65 to 119
// apart, but not 96 or 112.
const (
	lastNameAtLoad = 86
	lastNameAtRun  = 173
	customerShift  = 647
	itemShift      = 3529
)

// random draws the specification's distributions from one seeded stream.
type random struct{ populate.Random }

func newRandom(seed, stream uint64) random { return random{populate.NewRandom(seed, stream)} }

// brand is I_DATA or S_DATA, a tenth of which hold ORIGINAL.
func (r random) brand() string {
	const original = "ORIGINAL"
	text := []byte(r.Word(26, 50))
	if r.Percent(10) {
		copy(text[r.Between(0, len(text)-len(original)):], original)
	}
	return string(text)
}

// address is two streets, a city, a state and a zip (clause 4.3.2.7).
func (r random) address() []string {
	return []string{r.Word(10, 20), r.Word(10, 20), r.Word(10, 20), r.Symbols(populate.Letters, 2), r.Symbols(populate.Digits, 4) + "11111"}
}

// nonUniform is NURand(A, x, y) of clause 2.1.6.
func (r random) nonUniform(a, c, x, y int) int {
	return ((r.Between(0, a)|r.Between(x, y))+c)%(y-x+1) + x
}

func (r random) item() int     { return r.nonUniform(8191, itemShift, 1, items) }
func (r random) customer() int { return r.nonUniform(1023, customerShift, 1, customersPerDistrict) }
func (r random) district() int { return r.Between(1, districtsPerWarehouse) }

// otherWarehouse returns home only if there is no other.
func (r random) otherWarehouse(home, warehouses int) int {
	if warehouses == 1 {
		return home
	}
	return (home+r.IntN(warehouses-1))%warehouses + 1
}

var syllables = [...]string{"BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"}

// lastName spells a number from 0 to 999 (clause 4.3.2.3).
func lastName(number int) string {
	return syllables[number/100] + syllables[number/10%10] + syllables[number%10]
}
