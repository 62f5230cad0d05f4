package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// plane is a least-squares fit, with the smallest slopes where the points leave a choice.
type plane struct {
	center []float64
	level  float64
	// axes are the right singular vectors, each divided by its singular value,
	// and slopes are along them.
	axes   [][]float64
	slopes []float64
}

func fitPlane(points []Point) (plane, error) {
	y := observations(points)
	p := plane{center: make([]float64, len(points[0].X)), level: stat.Mean(y, nil)}
	for _, point := range points {
		floats.AddScaled(p.center, 1/float64(len(points)), point.X)
	}
	design := mat.NewDense(len(points), len(p.center), nil)
	for i, point := range points {
		floats.SubTo(design.RawRowView(i), point.X, p.center)
	}
	var svd mat.SVD
	if !svd.Factorize(design, mat.SVDThin) {
		return plane{}, errSingular
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	for j, singular := range svd.Values(nil) {
		// Features are near 1, so anything smaller is rounding.
		if singular > 1e-10 {
			axis := mat.Col(nil, j, &v)
			floats.Scale(1/singular, axis)
			p.axes, p.slopes = append(p.axes, axis), append(p.slopes, floats.Dot(mat.Col(nil, j, &u), y))
		}
	}
	return p, nil
}

// at also returns the leverage of x, less the intercept's share.
func (p plane) at(x []float64) (value, leverage float64) {
	offset := floats.SubTo(make([]float64, len(x)), x, p.center)
	value = p.level
	for j, axis := range p.axes {
		along := floats.Dot(axis, offset)
		value, leverage = value+along*p.slopes[j], leverage+along*along
	}
	return value, leverage
}

// fitLinear has the textbook prediction interval, t·s·√(1 + 1/n + leverage).
func fitLinear(points []Point) (Model, error) {
	fitted, err := fitPlane(points)
	if err != nil {
		return nil, err
	}
	freedom := len(points) - 1 - len(fitted.axes)
	if freedom == 0 {
		// The plane passes through every point, so its residuals say nothing.
		return crossValidated(points, func(points []Point) (curve, error) {
			p, err := fitPlane(points)
			return func(x []float64) float64 { value, _ := p.at(x); return value }, err
		})
	}
	squares := 0.0
	for _, point := range points {
		value, _ := fitted.at(point.X)
		squares += (value - point.Y) * (value - point.Y)
	}
	spread := critical90(freedom) * math.Sqrt(squares/float64(freedom))
	return func(x []float64) Estimate {
		value, leverage := fitted.at(x)
		return Estimate{Value: value, Margin: spread * math.Sqrt(1+1/float64(len(points))+leverage)}
	}, nil
}
