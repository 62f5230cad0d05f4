package modeling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/dataset"
)

// Cautious is the worse end of the interval.
func (p Prediction) Cautious(d dataset.Direction) float64 {
	if d == dataset.Lower {
		return p.High
	}
	return p.Low
}

// Basis says where a value comes from.
type Basis string

// Only an equal share of a host, which may lie between levels, is interpolated.
// No option has one of the last three, which are for a configuration without a value.
const (
	Measured     Basis = "measured"
	Borrowed     Basis = "borrowed"
	Predicted    Basis = "predicted"
	Interpolated Basis = "interpolated"
	// Failed is for one that was given up with no accepted run.
	Failed    Basis = "failed"
	Saturated Basis = "saturated"
	Unknown   Basis = "unknown"
)

// Option is a configuration that a decision may choose.
type Option struct {
	Config dataset.Config `json:"config"`
	Prediction
	Basis Basis `json:"basis"`
	// MaySaturate says that the configuration may not keep up with its arrival rate, and would then have no such value.
	MaySaturate bool `json:"may_saturate,omitempty"`
	// Unfit says that no decision may choose it. Require sets it.
	Unfit bool `json:"-"`
	// Unsteady counts the unsteady runs that the value rests on. A prediction rests on every sample.
	Unsteady int `json:"unsteady_runs,omitempty"`
}

// Options has an entry for each configuration of the problem's Space. A sample overrules
// the model, unless it is too few runs to tell from noise. The surface may be empty if the whole space is sampled.
func Options(p Problem, s Surface) []Option {
	samples := make(map[string]dataset.Sample, len(p.Samples))
	for _, sample := range p.Samples {
		samples[sample.Config.Key()] = sample
	}
	options, denoised := make([]Option, len(p.Space)), map[string]float64{}
	for i, config := range p.Space {
		sample, sampled := samples[config.Key()]
		if !sampled {
			options[i] = Option{Config: config, Prediction: s.Predictions[i], Basis: Predicted}
			continue
		}
		o := Option{Config: config, Prediction: Interval(sample), Basis: Measured}
		if sample.BorrowedFrom != nil {
			o.Basis = Borrowed
		}
		switch modeled := len(s.Predictions) > 0; {
		case modeled && s.Denoised && o.Basis == Measured && !ShowsItsNoise(sample) && len(samples) < len(p.Space):
			o.Prediction, denoised[config.Key()] = s.Predictions[i], s.Predictions[i].Value
		case modeled && (sample.StdErr == 0 || o.Basis == Borrowed):
			// With no spread of its own to go by, a sample is as doubtful as the model finds it.
			o.Low, o.High = min(o.Low, s.Predictions[i].Low), max(o.High, s.Predictions[i].High)
		}
		options[i] = o
	}
	// A borrowed value is its lender's, after any noise is taken out of that.
	for i, o := range options {
		if o.Basis != Borrowed {
			continue
		}
		if value, found := denoised[samples[o.Config.Key()].BorrowedFrom.Key()]; found {
			options[i].Prediction = Prediction{Value: value, Low: min(o.Low, value), High: max(o.High, value)}
		}
	}
	return options
}

// ShowsItsNoise reports whether a sample has the runs, or a stated interval, to be trusted without a model.
func ShowsItsNoise(s dataset.Sample) bool {
	const enoughRuns = 3
	return s.Runs >= enoughRuns || s.Runs < 2 && s.StdErr > 0
}

// Interval is a sample's mean with its 90% confidence interval.
func Interval(s dataset.Sample) Prediction {
	const upper = 0.95
	critical := distuv.UnitNormal.Quantile(upper)
	if s.Runs > 1 {
		critical = distuv.StudentsT{Sigma: 1, Nu: float64(s.Runs - 1)}.Quantile(upper)
	}
	return Prediction{Value: s.Mean, Low: s.Mean - critical*s.StdErr, High: s.Mean + critical*s.StdErr}
}

// ServiceLevel is the worst value of the metric that will do.
type ServiceLevel struct {
	Direction dataset.Direction
	Value     float64
}

func (l ServiceLevel) String() string {
	if l.Direction == dataset.Lower {
		return "at most " + dataset.FormatNumber(l.Value)
	}
	return "at least " + dataset.FormatNumber(l.Value)
}

// MetBy reports whether a value will do.
func (l ServiceLevel) MetBy(value float64) bool {
	return l.Direction.Score(value) >= l.Direction.Score(l.Value)
}

// ErrUnmet is wrapped by the error for a service level that no option meets.
var ErrUnmet = errors.New("no configuration meets the service level")

// Meeting keeps the options whose whole interval meets the level. If there is
// none, the error names the nearest.
func (l ServiceLevel) Meeting(options []Option) ([]Option, error) {
	meeting := slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return !l.MetBy(o.Cautious(l.Direction)) })
	if len(meeting) > 0 {
		return meeting, nil
	}
	if len(options) == 0 {
		return nil, errors.New("there is no configuration to choose from")
	}
	best := func(by func(Prediction) float64) Option {
		return slices.MaxFunc(options, func(a, b Option) int {
			return cmp.Compare(l.Direction.Score(by(a.Prediction)), l.Direction.Score(by(b.Prediction)))
		})
	}
	nearest := best(func(p Prediction) float64 { return p.Cautious(l.Direction) })
	hopeful := best(func(p Prediction) float64 { return p.Value })
	remedy := "ease the level to that, or add levels to the space"
	if l.MetBy(hopeful.Value) {
		remedy = fmt.Sprintf("ease the level to that, or measure %s further, as its %s value of %s would do",
			hopeful.Config, hopeful.Basis, dataset.FormatNumber(Significant(hopeful.Value, 5)))
	}
	return nil, fmt.Errorf("%w of %s: the nearest is %s, with %s at the cautious end of its interval; %s",
		ErrUnmet, l, nearest.Config, dataset.FormatNumber(understate(nearest.Cautious(l.Direction), l.Direction)), remedy)
}

// understate rounds toward the worse side, so that a level set to the result is met.
func understate(value float64, d dataset.Direction) float64 {
	const digits = 5
	rounded := Significant(value, digits)
	if d.Score(rounded) > d.Score(value) {
		rounded = Significant(rounded-d.Score(math.Pow(10, math.Floor(math.Log10(math.Abs(value)))+1-digits)), digits)
	}
	return rounded
}

// Significant rounds to a number of decimal digits.
func Significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // Out of range, it is the infinity of that sign.
	return rounded
}
