package regress

import (
	"math"
	"testing"
)

func along(xy ...float64) []Point {
	var points []Point
	for i := 0; i < len(xy); i += 2 {
		points = append(points, Point{X: []float64{xy[i]}, Y: xy[i+1]})
	}
	return points
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func fitAt(t *testing.T, method Method, points []Point, x ...float64) Estimate {
	t.Helper()
	model, err := Fit(method, points)
	if err != nil {
		t.Fatal(err)
	}
	return model(x)
}

func TestLookup(t *testing.T) {
	lookup := NewLookup(along(1, 30, 0, 10))
	if y, found := lookup.At([]float64{1}); !found || y != 30 {
		t.Errorf("got %v, %v", y, found)
	}
	if _, found := lookup.At([]float64{0.5}); found {
		t.Error("it interpolated")
	}
}

func TestLinear(t *testing.T) {
	// The line is 2.2 + 0.6x, with s² = 2.4/3, Sxx = 10 and t(3) = 2.35336.
	e := fitAt(t, Linear, along(1, 2, 2, 4, 3, 5, 4, 4, 5, 5), 6)
	near(t, "value", e.Value, 5.8, 1e-12)
	near(t, "margin", e.Margin, 2.35336*math.Sqrt(0.8*(1+0.2+0.9)), 1e-4)
	// Of the planes through both points, the flattest has slopes (1, 1). Each
	// point misses the other by 2, and t(1) = 6.31375.
	e = fitAt(t, Linear, []Point{{[]float64{0, 0}, 0}, {[]float64{1, 1}, 2}}, 1, 0)
	near(t, "underdetermined value", e.Value, 1, 1e-12)
	near(t, "underdetermined margin", e.Margin, 2*6.31375, 1e-4)
}

func TestPolynomial(t *testing.T) {
	// The kernel matrix is [1.01 1; 1 16.01], the centred values are (−1, 1),
	// and Cramer's rule gives the weights. At 0.5 the kernel is (1, 1.5⁴).
	want := 2 + (-17.01+2.01*5.0625)/(1.01*16.01-1)
	near(t, "value", fitAt(t, Polynomial, along(0, 1, 1, 3), 0.5).Value, want, 1e-12)
}

func TestSVR(t *testing.T) {
	// Standardised, the points are ±(1, 1/√2). The flattest line inside the
	// tube has slope 1/√2 − 0.1, and a deviation is √2.
	near(t, "tube", fitAt(t, SVR, along(0, 1, 1, 3), 1).Value, 3-0.1*math.Sqrt2, 1e-7)
	// Beyond the tube an outlier pulls no harder, so the line stays a tube's
	// width (a tenth of the deviation, √(100/9)) from the eight others.
	near(t, "outlier", fitAt(t, SVR, along(0, 0, 0, 0, 0, 0, 0, 0, 0.5, 10, 1, 0, 1, 0, 1, 0, 1, 0), 0.5).Value, 1.0/3, 1e-6)
}

func TestGaussianProcess(t *testing.T) {
	// Matérn 5/2 at one length scale, and at half of one.
	const far, half = 0.5239941, 0.8286491
	p, err := newProcess(along(0, 1, 1, 3), matern52(1), 0.1)
	if err != nil {
		t.Fatal(err)
	}
	// (1, 1) and (1, −1) are the covariance's eigenvectors, and y = 2(1, 1) − (1, −1).
	amplitude := (8/(1.1+far) + 2/(1.1-far)) / 2
	e := p.model()([]float64{0.5})
	near(t, "value", e.Value, 4*half/(1.1+far), 1e-6)
	near(t, "margin", e.Margin, 6.31375*math.Sqrt(amplitude*(1.1-2*half*half/(1.1+far))), 1e-4)
}

func sampled(count int, f func(float64) float64) []Point {
	points := make([]Point, count)
	for i := range points {
		x := float64(i) / float64(count-1)
		points[i] = Point{[]float64{x}, f(x)}
	}
	return points
}

func TestTunedProcessFollowsACurve(t *testing.T) {
	near(t, "value", fitAt(t, GaussianProcess, sampled(15, func(x float64) float64 { return math.Sin(6 * x) }), 0.3).Value, math.Sin(1.8), 0.005)
}

func TestMultitaskBorrowsTheLegacyShape(t *testing.T) {
	shape := func(x float64) float64 { return math.Sin(14 * x) }
	for _, slope := range []float64{3, -3} {
		model, err := FitMultitask(sampled(40, shape), sampled(7, func(x float64) float64 { return 10 + slope*shape(x) }))
		if err != nil {
			t.Fatal(err)
		}
		near(t, "value", model([]float64{0.58}).Value, 10+slope*shape(0.58), 0.3)
	}
}

func TestDegeneratePoints(t *testing.T) {
	for _, method := range []Method{Linear, Polynomial, SVR, GaussianProcess} {
		near(t, string(method)+" of a constant", fitAt(t, method, along(0, 0.1, 0.5, 0.1, 1, 0.1), 0.7).Value, 0.1, 0)
		near(t, string(method)+" at one place", fitAt(t, method, along(0.1, 1, 0.1, 2, 0.1, 3), 0.1).Value, 2, 0.11)
		if _, err := Fit(method, along(0, 1)); err == nil {
			t.Errorf("%s fitted one point", method)
		}
	}
}
