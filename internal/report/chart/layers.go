package chart

import (
	"html/template"
	"math"
	"slices"
)

// A figure whose data the reader chooses is put together in the page, from
// layers that are drawn here for one Frame. That takes a layer for each axis,
// where whole figures would take one for every pair of axes and every slice.

// Frame is the geometry that a figure's layers share.
type Frame struct {
	Height int `json:"height"`
	Area
}

// keyroom holds a colour scale, or three rows of a legend.
const keyroom = 50

// MapFrame has room for a subtitle above the data, and for a key below.
func MapFrame(margin float64) Frame {
	return Frame{Tall + keyroom, Area{Left: margin, Top: headroom - 4, Right: Width - 8, Bottom: Tall - footroom}}
}

// TraceFrame has room for a subtitle and a legend above the data.
func TraceFrame() Frame {
	return Frame{Short, Area{Left: 68, Top: headroom + 16, Right: Width - 14, Bottom: Short - footroom}}
}

// Across draws the horizontal axis.
func (f Frame) Across(x Axis) template.HTML {
	s := newSheet(f.Height)
	s.axes(f.Area, x, Axis{})
	return s.drawing()
}

// Up draws the vertical axis, with rules unless it has ticks of its own.
func (f Frame) Up(y Axis) template.HTML {
	s := newSheet(f.Height)
	if y.Ticks == nil {
		s.axes(f.Area, Axis{}, y, rules())
	} else {
		s.axes(f.Area, Axis{}, y)
	}
	return s.drawing()
}

// Heading draws a title, and a legend just above the data.
func (f Frame) Heading(title string, legend ...Series) template.HTML {
	s := newSheet(f.Height)
	s.title(title)
	s.legend(legend, f.Top-10)
	return s.drawing()
}

// Key draws a title, and a legend below the data.
func (f Frame) Key(title string, legend ...Series) template.HTML {
	s := newSheet(f.Height)
	s.title(title)
	s.legend(legend, f.Bottom+footroom+18)
	return s.drawing()
}

// Scale gives values their colours.
type Scale struct {
	Axis
	Colours []Colour
}

// NewScale covers some values. It is logarithmic where those above zero differ
// twentyfold, and zero then shares the palest colour.
func NewScale(axis Axis, colours []Colour, values []float64) Scale {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if above := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == 0 }); !axis.FromZero && Spans(above, 20) {
		axis.Log = true
	}
	return Scale{axis.Covering(values), colours}
}

// Shade is the index of a value's colour.
func (s Scale) Shade(value float64) int {
	return min(max(0, int(s.share(value)*float64(len(s.Colours)))), len(s.Colours)-1)
}

// ScaleKey draws a title and, below the data, a legend and a colour scale.
func (f Frame) ScaleKey(title string, scale Scale, legend ...Series) template.HTML {
	s := newSheet(f.Height)
	s.title(title)
	bar := Area{Left: 190, Top: f.Bottom + footroom + 4, Right: Width - 22, Bottom: f.Bottom + footroom + 13}
	for i, entry := range legend {
		s.legend([]Series{entry}, bar.Top+14+15*float64(i))
	}
	for i, colour := range scale.Colours {
		// Each reaches the end, so that no seam shows between two.
		piece := bar
		piece.Left += (bar.Right - bar.Left) * float64(i) / float64(len(scale.Colours))
		s.fill(colour, piece)
	}
	s.axes(bar, scale.Axis, Axis{})
	return s.drawing()
}
