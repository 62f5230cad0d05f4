package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Tick is a labelled place on an axis.
type Tick = plot.Tick

// Axis is a scale with its label. Min and Max, when they are equal, come from the data.
type Axis struct {
	Label    string
	Min, Max float64
	// Log needs a range above zero, and says so in the label.
	Log bool
	// FromZero keeps zero in the range of a linear axis.
	FromZero bool
	// Whole axes count things, and have no tick between two numbers.
	Whole bool
	// Suffix follows each number, as % does.
	Suffix string
	// Ticks are round numbers when nil.
	Ticks []Tick
	// named ticks are all shown, and shortened if need be.
	named bool
}

// Slots is an axis with an equal place for each label, the first at 0.
func Slots(label string, labels []string, numeric bool) Axis {
	a := Axis{Label: label, Min: -0.5, Max: float64(len(labels)) - 0.5, named: !numeric && len(labels) <= 16}
	for i, text := range labels {
		a.Ticks = append(a.Ticks, Tick{Value: float64(i), Label: text})
	}
	return a
}

// Spans says whether values are all above zero, and differ by at least a factor.
func Spans(values []float64, factor float64) bool {
	return len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= factor*slices.Min(values)
}

// Covering gives an axis the range of some values, with a margin.
func (a Axis) Covering(values []float64) Axis {
	if a.Min != a.Max {
		return a
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) || a.Log && v <= 0 })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if a.Log {
		margin := max(1.05, math.Pow(high/low, 0.04))
		a.Min, a.Max = low/margin, high*margin
		return a
	}
	if a.FromZero {
		low, high = min(low, 0), max(high, 0)
	}
	margin := max(0.04*(high-low), 1e-4*math.Abs(high))
	if margin == 0 {
		margin = 1
	}
	a.Min, a.Max = low-margin, high+margin
	if a.FromZero && low == 0 {
		a.Min = 0
	}
	return a
}

// share is how far along the axis a value is, from 0 to 1.
func (a Axis) share(value float64) float64 {
	value = a.clamp(value)
	if a.Log {
		return plot.LogScale{}.Normalize(a.Min, a.Max, value)
	}
	return plot.LinearScale{}.Normalize(a.Min, a.Max, value)
}

func (a Axis) clamp(value float64) float64 { return min(max(value, a.Min), a.Max) }

func (a Axis) ticks() []Tick {
	if a.Ticks != nil {
		return a.Ticks
	}
	var ticks []Tick
	for _, value := range a.roundNumbers() {
		slack := 1e-9 * math.Abs(value)
		if value+slack >= a.Min && value-slack <= a.Max && (!a.Whole || value == math.Trunc(value)) {
			ticks = append(ticks, Tick{Value: a.clamp(value), Label: figures(value, 7) + a.Suffix})
		}
	}
	return ticks
}

// roundNumbers are in order, and may reach beyond the axis. They are the places
// of plot's major ticks, and of its minor ones too where those are few.
func (a Axis) roundNumbers() (values []float64) {
	const most = 9
	if !(a.Min < a.Max) || math.IsInf(a.Max-a.Min, 0) {
		return nil
	}
	if decades := math.Log10(a.Max / a.Min); a.Log && decades > 0.7 {
		// Below 1, plot leaves out the decade that a range starts in.
		for _, tick := range (plot.LogTicks{}).Ticks(a.Min/10, a.Max) {
			switch {
			case tick.IsMinor():
			case decades > 2.5:
				values = append(values, tick.Value)
			default:
				values = append(values, tick.Value, 2*tick.Value, 5*tick.Value)
			}
		}
		return values
	}
	ticks := plot.DefaultTicks{}.Ticks(a.Min, a.Max)
	for _, tick := range ticks {
		switch {
		case tick.IsMinor() && len(ticks) > most:
		case math.Abs(tick.Value) < 1e-9*(a.Max-a.Min):
			values = append(values, 0) // It differs from zero only by rounding.
		default:
			values = append(values, tick.Value)
		}
	}
	slices.Sort(values)
	return values
}

// widest is the room that the labels of a vertical axis take.
func (a Axis) widest() float64 {
	const most = 110
	width := 0.0
	for _, tick := range a.ticks() {
		width = max(width, widthOf(fit(tick.Label, smallSize, most), smallSize))
	}
	return width
}

// Margin is the room to leave on the left for any of these axes.
func Margin(axes ...Axis) float64 {
	width := 24.0
	for _, a := range axes {
		width = max(width, a.widest())
	}
	return math.Ceil(width) + 32
}

// dress sets up one of a plot's axes, with as many labels as have room in its length and a little beyond.
func (a Axis) dress(axis *plot.Axis, length, beyond float64, horizontal bool) {
	axis.Min, axis.Max, axis.Padding = a.Min, a.Max, 0
	label := a.Label
	if a.Log {
		axis.Scale, label = plot.LogScale{}, label+", log scale"
	}
	axis.Label.Text, axis.Label.Padding = fit(label, textSize, length+40), 4
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = lettering(textSize).Font, Ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = lettering(smallSize).Font, Soft
	axis.Color, axis.Tick.Color, axis.Tick.Length = Grey, Grey, 4

	var shown plot.ConstantTicks
	taken := math.Inf(-1)
	for _, tick := range a.ticks() {
		room, extent := 110.0, smallSize+1.0
		if horizontal && a.named {
			room = length/float64(len(a.Ticks)) - 5
		}
		tick.Label = fit(tick.Label, smallSize, room)
		if horizontal {
			extent = widthOf(tick.Label, smallSize) + 4
		}
		if at := length * a.share(tick.Value); tick.Value == a.clamp(tick.Value) && at-extent/2 >= taken && at+extent/2 <= length+beyond {
			shown, taken = append(shown, tick), at+extent/2
		}
	}
	axis.Tick.Marker = shown
}

// axes draws plotters in an area. An axis without a range is left out.
func (s sheet) axes(area Area, x, y Axis, plotters ...plot.Plotter) {
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(plotters...)
	if x.Min == x.Max {
		p.HideX()
	} else {
		x.dress(&p.X, area.Right-area.Left, Width-area.Right+2, true)
	}
	if y.Min == y.Max {
		p.HideY()
	} else {
		y.dress(&p.Y, area.Bottom-area.Top, area.Top, false)
	}
	s.place(p, area)
}

func rules() plot.Plotter {
	return &plotter.Grid{Horizontal: draw.LineStyle{Color: Faint, Width: 1}}
}
