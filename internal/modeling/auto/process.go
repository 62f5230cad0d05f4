package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// jitter is added to the kernel's diagonal, as a share of it, against rounding.
const jitter = 1e-12

// mostSkew caps the variance of noise that is taken to be log-normal.
const mostSkew = 0.2

// process is a hypothesis conditioned on observations (Rasmussen and Williams,
// Gaussian Processes for Machine Learning, algorithm 2.1).
type process struct {
	hypothesis
	placed []placedPoint
	// factor is the lower Cholesky factor of the observations' covariance.
	factor blas64.Triangular
	// level is the observations' mean distance from the prior mean, and
	// whitened what is left of them, solved by factor.
	level    float64
	whitened []float64
	// usual is the variance that each observation has to itself, unless it is wild.
	usual []float64
	wild  []wildness
}

// condition returns the log marginal likelihood less a constant, or -Inf where
// the covariance cannot be factored. It reuses the memory of an earlier call.
func (p *process) condition(observed []observation, wild []wildness) float64 {
	n := len(observed)
	if n == 0 {
		return 0
	}
	if len(p.placed) != n {
		p.placed, p.whitened, p.factor.Data = make([]placedPoint, n), make([]float64, n), make([]float64, n*n)
		p.usual = make([]float64, n)
	}
	likelihood := 0.0
	for i, o := range observed {
		p.place(&p.placed[i], o.point)
		noise := o.noise(p.placed[i].noise)
		likelihood += o.scatterLikelihood(p.placed[i].noise) - p.placed[i].hindsight
		// The logarithm of a noisy value is on average below that of its mean.
		p.whitened[i] = o.value + min(noise, mostSkew)/2 - p.placed[i].mean
		p.usual[i] = noise + p.placed[i].nugget
		row := p.factor.Data[i*n:]
		for j := range i + 1 {
			row[j] = p.kernel(&p.placed[i], &p.placed[j])
		}
		row[i] += jitter*row[i] + noise + wildScales[wild[i]].times*p.usual[i]
	}
	var ok bool
	if p.factor, ok = lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: p.factor.Data}); !ok {
		return math.Inf(-1)
	}
	p.level = floats.Sum(p.whitened) / float64(n)
	floats.AddConst(-p.level, p.whitened)
	p.solve(p.whitened)
	likelihood -= floats.Dot(p.whitened, p.whitened) / 2
	for i := range n {
		likelihood -= math.Log(p.factor.Data[i*n+i])
	}
	return likelihood
}

// invert returns the inverse of the observations' covariance, and its product with their distances from the prior mean.
func (p *process) invert() (*mat.SymDense, []float64) {
	n := len(p.whitened)
	weights := blas64.Vector{N: n, Inc: 1, Data: slices.Clone(p.whitened)}
	blas64.Trsv(blas.Trans, p.factor, weights)
	upper := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: n, Stride: n, Data: make([]float64, n*n)}
	for i := range n {
		for j := range i + 1 {
			upper.Data[j*n+i] = p.factor.Data[i*n+j]
		}
	}
	// A Cholesky factor has a positive diagonal, so it can be inverted.
	inverse, _ := lapack64.Potri(upper)
	return mat.NewSymDense(n, inverse.Data), weights.Data
}

func (p *process) solve(x []float64) {
	if len(x) > 0 {
		blas64.Trsv(blas.NoTrans, p.factor, blas64.Vector{N: len(x), Inc: 1, Data: x})
	}
}

// belief is a normal distribution of a point's true value on the scale.
type belief struct {
	mean, variance float64
	// noise is the variance of one run there.
	noise float64
	// sampled says that the point is one of the observations.
	sampled bool
}

// view is a process's belief about some points, with what their covariances need.
type view struct {
	placed  []placedPoint
	beliefs []belief
	// explained holds each point's covariance with the observations, solved by the factor.
	explained [][]float64
}

func (p *process) view(points []int) view {
	v := view{placed: p.placeAll(points), beliefs: make([]belief, len(points)), explained: make([][]float64, len(points))}
	n := len(p.placed)
	memory := make([]float64, len(points)*n)
	for i := range v.placed {
		s, explained := &v.placed[i], memory[i*n:(i+1)*n]
		sampled := false
		for j := range p.placed {
			sampled = sampled || s.point == p.placed[j].point
			explained[j] = p.kernel(s, &p.placed[j])
		}
		p.solve(explained)
		v.explained[i] = explained
		v.beliefs[i] = belief{
			mean:     s.mean + p.level + floats.Dot(explained, p.whitened),
			variance: max(p.kernel(s, s)-floats.Dot(explained, explained), 0),
			noise:    s.noise,
			sampled:  sampled,
		}
	}
	return v
}

// covariance is between point i of a and point j of b, given the observations.
func (p *process) covariance(a *view, i int, b *view, j int) float64 {
	return p.kernel(&a.placed[i], &b.placed[j]) - floats.Dot(a.explained[i], b.explained[j])
}

// chunk bounds the memory of a view.
const chunk = 512

func (p *process) beliefs(points []int) []belief {
	beliefs := make([]belief, 0, len(points))
	for part := range slices.Chunk(points, chunk) {
		beliefs = append(beliefs, p.view(part).beliefs...)
	}
	return beliefs
}
