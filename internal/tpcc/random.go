package tpcc

import "math/rand/v2"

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
type random struct{ *rand.Rand }

func newRandom(seed, stream uint64) random {
	// Multiplying by 2^64 over the golden ratio keeps neighbouring streams unrelated.
	return random{rand.New(rand.NewPCG(seed, (stream+1)*0x9e3779b97f4a7c15))}
}

// between includes both ends.
func (r random) between(low, high int) int { return low + r.IntN(high-low+1) }

func (r random) percent(chance int) bool { return r.IntN(100) < chance }

// nonUniform is NURand(A, x, y) of clause 2.1.6.
func (r random) nonUniform(a, c, x, y int) int {
	return ((r.between(0, a)|r.between(x, y))+c)%(y-x+1) + x
}

func (r random) item() int     { return r.nonUniform(8191, itemShift, 1, items) }
func (r random) customer() int { return r.nonUniform(1023, customerShift, 1, customersPerDistrict) }
func (r random) district() int { return r.between(1, districtsPerWarehouse) }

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
