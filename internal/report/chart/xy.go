package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Mark is a way of drawing points.
type Mark int

// Band and Whiskers show each point's Low and High.
const (
	Line Mark = iota
	Dashes
	Band
	Whiskers
	Dots
	Specks
	Rings
	Crosses
	// Block is for legends only.
	Block
)

// Point is a value with an interval around Y.
type Point struct{ X, Y, Low, High float64 }

// Series is points drawn alike. It is in the legend if it has a name and a point.
type Series struct {
	Name   string
	Mark   Mark
	Colour Colour
	Points []Point
}

// XY is series on two axes, drawn in order.
type XY struct {
	Title, Subtitle string
	Height          int
	X, Y            Axis
	Series          []Series
}

// Draw leaves out points that are not finite.
func (c XY) Draw() Figure {
	var xs, ys []float64
	var all, named []Series
	for _, series := range c.Series {
		series.Points = slices.DeleteFunc(slices.Clone(series.Points), func(p Point) bool {
			sum := p.X + p.Y + p.Low + p.High
			return math.IsNaN(sum) || math.IsInf(sum, 0)
		})
		if len(series.Points) == 0 {
			continue
		}
		all = append(all, series)
		if series.Name != "" {
			named = append(named, series)
		}
		for _, p := range series.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
			if series.Mark == Band || series.Mark == Whiskers {
				ys = append(ys, p.Low, p.High)
			}
		}
	}
	x, y := c.X.Covering(xs), c.Y.Covering(ys)
	plotters := []plot.Plotter{rules()}
	for _, series := range all {
		plotters = append(plotters, series.plotter(x, y))
	}
	s := newSheet(c.Height)
	s.title(c.Title)
	line := 38.0
	if c.Subtitle != "" {
		s.write(2, line-3, smallSize, Soft, c.Subtitle)
		line += 15
	}
	s.axes(Area{Left: Margin(y), Top: s.legend(named, line) + 12, Right: Width - 14, Bottom: float64(c.Height - footroom)}, x, y, plotters...)
	return Figure{c.Title, c.Height, s.drawing()}
}

type drawer interface {
	plot.Plotter
	plot.Thumbnailer
}

func (s Series) plotter(x, y Axis) drawer {
	along := func(height func(Point) float64) plotter.XYs {
		points := make(plotter.XYs, len(s.Points))
		for i, p := range s.Points {
			points[i] = plotter.XY{X: x.clamp(p.X), Y: y.clamp(height(p))}
		}
		return points
	}
	points, lows, highs := along(func(p Point) float64 { return p.Y }), along(func(p Point) float64 { return p.Low }), along(func(p Point) float64 { return p.High })
	glyphs := func(shape draw.GlyphDrawer, radius vg.Length) drawer {
		return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: s.Colour, Shape: shape, Radius: radius}}
	}
	switch s.Mark {
	case Line:
		return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: s.Colour, Width: 2}}
	case Dashes:
		return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: s.Colour, Width: 1.2, Dashes: []vg.Length{5, 4}}}
	case Band, Block:
		slices.Reverse(highs)
		return &plotter.Polygon{XYs: []plotter.XYs{append(lows, highs...)}, Color: s.Colour}
	case Whiskers:
		return whiskers{lows, highs, draw.LineStyle{Color: s.Colour, Width: 1.2}}
	case Dots:
		return glyphs(draw.CircleGlyph{}, 3.2)
	case Specks:
		return glyphs(draw.CircleGlyph{}, 1.6)
	case Rings:
		return glyphs(bold{draw.RingGlyph{}}, 3.4)
	default:
		return glyphs(bold{draw.CrossGlyph{}}, 4.5)
	}
}

// bold thickens a glyph, which sets its own hairline.
type bold struct{ draw.GlyphDrawer }

type boldCanvas struct{ vg.Canvas }

func (c boldCanvas) SetLineWidth(vg.Length) { c.Canvas.SetLineWidth(1.5) }

func (b bold) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	b.GlyphDrawer.DrawGlyph(&draw.Canvas{Canvas: boldCanvas{c.Canvas}, Rectangle: c.Rectangle}, style, at)
}

// whiskers takes the ends of intervals. plotter.YErrorBars takes offsets, whose rounding can leave a log scale.
type whiskers struct {
	lows, highs plotter.XYs
	style       draw.LineStyle
}

func (w whiskers) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, low := range w.lows {
		c.StrokeLine2(w.style, x(low.X), y(low.Y), x(low.X), y(w.highs[i].Y))
	}
}

func (w whiskers) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(w.style, c.Center().X, c.Min.Y, c.Center().X, c.Max.Y)
}

// legend writes its entries in rows from a line down, and returns the last row's line.
func (s sheet) legend(entries []Series, line float64) float64 {
	const icon, gap, row = 16, 12, 16
	x := 2.0
	for _, entry := range entries {
		name := fit(entry.Name, smallSize, Width/2)
		width := icon + 4 + widthOf(name, smallSize)
		if x+width > Width {
			x, line = 2, line+row
		}
		entry.plotter(Axis{}, Axis{}).Thumbnail(&draw.Canvas{Canvas: s.svg, Rectangle: vg.Rectangle{Min: s.point(x, line-1), Max: s.point(x+icon, line-11)}})
		s.write(x+icon+4, line, smallSize, Soft, name)
		x += width + gap
	}
	return line
}
