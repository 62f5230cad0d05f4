package auto

import (
	"math"

	"harness/internal/dataset"
)

// ceilings is a surface that needs no legacy data: throughput is near the least
// of several ceilings, each in proportion to one resource, and of one that no
// resource lifts. More of a resource never hurts it. A time is its inverse.
type ceilings struct {
	// axes are the resources, and knees the logarithm of the level at which each stops being the limit.
	axes  []int
	knees []float64
	// sign is 1 for a throughput and -1 for a time.
	sign float64
	// sharpness is 1 where the resources are used in turn, and larger where they overlap.
	sharpness float64
}

// The prior chances that an axis sets a ceiling: for a built-in limit on a rate, and for a parameter of unknown meaning.
const rateChance, unknownChance = 0.95, 0.6

func ceilingChance(a axis) float64 {
	switch {
	case a.logarithms == nil:
		return 0
	case a.role == dataset.Rate:
		return rateChance
	case a.role == "" || a.role == dataset.Load:
		return unknownChance
	}
	return 0
}

func (c *ceilings) decode(l *layout, u coordinates) {
	c.sign, c.sharpness = math.Copysign(1, u[atRising]), u.logNormal(atSharpness)
	for k, a := range l.axes {
		if pick := (1 - u.uniform(atMove(k))) / ceilingChance(a); pick < 1 {
			// The knee lies between the lowest level and somewhat beyond the highest.
			highest := a.logarithms[len(a.logarithms)-1]
			c.axes, c.knees = append(c.axes, k), append(c.knees, -highest+pick*(2*highest+2))
		}
	}
}

// at also appends each resource's share of the time that the work takes.
func (c *ceilings) at(l *layout, point int, shares []float64) (float64, []float64) {
	sum := 1.0
	for i, k := range c.axes {
		demand := math.Exp(min(c.sharpness*(c.knees[i]-l.axes[k].logarithms[l.levels[point][k]]), largestExponent))
		sum, shares = sum+demand, append(shares, demand)
	}
	for i := range shares {
		shares[i] /= sum
	}
	return -c.sign * math.Log(sum) / c.sharpness, shares
}

// largestExponent keeps a sum of exponentials finite.
const largestExponent = 300

// bound is a ceiling or a floor that touches a legacy surface. A ceiling is
// level or in proportion to a resource, and a floor is level or in inverse proportion.
type bound struct {
	// axis is noLevel for a level bound.
	axis int
	// sign is 1 for a ceiling and -1 for a floor.
	sign   float64
	height float64
}

func (b bound) at(l *layout, point int) float64 {
	if b.axis == noLevel {
		return b.height
	}
	return b.height + b.sign*l.axes[b.axis].logarithms[l.levels[point][b.axis]]
}

// newBounds has a level floor and a level ceiling, and a bound for each axis along which the surface clearly rises or falls.
func newBounds(l *layout, values []float64, e effects) []bound {
	bounds := []bound{{axis: noLevel, sign: -1}, {axis: noLevel, sign: 1}}
	for k, a := range l.axes {
		if effect := e.main[k].values; ceilingChance(a) > 0 && e.importance[k] > 0.5 {
			bounds = append(bounds, bound{axis: k, sign: math.Copysign(1, effect[len(effect)-1]-effect[0])})
		}
	}
	for i, b := range bounds {
		furthest := math.Inf(-1)
		for point, value := range values {
			furthest = max(furthest, b.sign*(value-b.at(l, point)))
		}
		bounds[i].height = b.sign * furthest
	}
	return bounds
}

// bend moves a bound into the legacy surface, or away from it. With a level
// floor that adds a constant to the metric, which makes the map a straight line.
type bend struct {
	bound
	// size is what the bound adds to the demand where it touches, as a share. It is above -1, and 0 for no bend.
	size float64
}

// decodeBend takes a number from 0 to 1 that picks the bound.
func (g *guide) decodeBend(pick float64, u coordinates) bend {
	return bend{g.bounds[int(pick*float64(len(g.bounds)))], max(math.Expm1(u.normal(atBendSize)), -0.8)}
}

func (b bend) apply(l *layout, point int, value float64) float64 {
	if b.size == 0 {
		return value
	}
	return value - b.sign*math.Log1p(b.size*math.Exp(min(b.sign*(value-b.at(l, point)), 0)))
}
