package auto

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// wildness is how far one sample may lie from what the others say. It indexes
// wildScales. Together the scales give errors tails like Student's t with about
// three degrees of freedom, so that one wild sample does not bend the surface.
type wildness uint8

// farOut is the least wildness at which a sample has next to no say about its neighbours.
const farOut wildness = 2

// wildScale adds so many times a sample's usual variance to it, with a prior chance.
type wildScale struct{ times, chance float64 }

var wildScales = [...]wildScale{{0, 0.94}, {8, 0.05}, {100, 0.008}, {2500, 0.0017}, {1e5, 0.0003}}

// redrawWild draws each observation's wildness anew, given the others (a Gibbs sweep), with the
// likelihood raised to heat. The process must be conditioned on them, and is out of date if any changed.
func (p *process) redrawWild(wild []wildness, heat float64, random *rand.Rand) (changed bool) {
	precision, weights := p.invert()
	column := mat.NewVecDense(len(wild), nil)
	for i, old := range wild {
		own, usual := precision.At(i, i), p.usual[i]
		miss, variance := weights[i]/own, max(1/own-wildScales[old].times*usual, usual)
		var odds [len(wildScales)]float64
		for w, s := range wildScales {
			total := variance + s.times*usual
			odds[w] = math.Log(s.chance) - heat*(math.Log(total)+square(miss)/total)/2
		}
		wild[i] = wildness(drawByLogOdds(odds[:], random))
		if wild[i] == old {
			continue
		}
		// Sherman and Morrison's formula.
		added := (wildScales[wild[i]].times - wildScales[old].times) * usual
		factor := -added / (own * (variance + wildScales[wild[i]].times*usual))
		for j := range wild {
			column.SetVec(j, precision.At(i, j))
		}
		floats.AddScaled(weights, factor*weights[i], column.RawVector().Data)
		precision.SymRankOne(precision, factor, column)
		changed = true
	}
	return changed
}

// drawByLogOdds overwrites odds.
func drawByLogOdds(odds []float64, random *rand.Rand) int {
	best := floats.Max(odds)
	for i := range odds {
		odds[i] = math.Exp(odds[i] - best)
	}
	left := random.Float64() * floats.Sum(odds)
	for i, chance := range odds {
		if left -= chance; left < 0 {
			return i
		}
	}
	return 0
}
