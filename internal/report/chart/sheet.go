// Package chart draws figures as SVG, with gonum/plot. It knows nothing of what
// they show, and imports nothing else from the project.
package chart

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes are in the SVG's own units.
const (
	Width = 480
	// Tall and Short are the heights of figures.
	Tall, Short = 350, 260

	titleSize, textSize, smallSize = 15.5, 12.5, 12
	// headroom holds the title, and a line for a subtitle or a legend.
	headroom = 50
	// footroom holds an axis with its label.
	footroom = 42
)

// Figure is the inside of an svg element that is Width wide.
type Figure struct {
	Title  string
	Height int
	// Drawing has every text escaped.
	Drawing template.HTML
}

// Area is where a figure's data goes, measured from its top left corner.
type Area struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

// A sheet is a figure being drawn. Its own y axis points up.
type sheet struct {
	draw.Canvas
	svg *measuring
}

// measuring notes the width of each text as it is drawn.
type measuring struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (m *measuring) FillString(face font.Face, at vg.Point, words string) {
	m.widths = append(m.widths, face.Width(words))
	m.Canvas.FillString(face, at, words)
}

func newSheet(height int) sheet {
	svg := &measuring{Canvas: vgsvg.New(Width, vg.Length(height))}
	return sheet{draw.New(svg), svg}
}

func (s sheet) point(x, fromTop float64) vg.Point {
	return vg.Point{X: vg.Length(x), Y: s.Max.Y - vg.Length(fromTop)}
}

func (s sheet) write(x, fromTop float64, size vg.Length, colour color.Color, words string) {
	style := lettering(size)
	style.Color = colour
	s.FillText(style, s.point(x, fromTop), fit(words, size, Width-x))
}

func (s sheet) title(title string) { s.write(2, 18, titleSize, Ink, title) }

func (s sheet) fill(colour color.Color, a Area) {
	s.SetColor(colour)
	s.Fill(vg.Rectangle{Min: s.point(a.Left, a.Bottom), Max: s.point(a.Right, a.Top)}.Path())
}

// place draws a plot with its data exactly in an area and its axes outside, so that separate drawings line up.
func (s sheet) place(p *plot.Plot, area Area) {
	want, c := vg.Rectangle{Min: s.point(area.Left, area.Bottom), Max: s.point(area.Right, area.Top)}, s.Canvas
	// The room that the end ticks' labels take depends a little on the canvas.
	for range 4 {
		got := p.DataCanvas(c)
		c.Min, c.Max = c.Min.Add(want.Min.Sub(got.Min)), c.Max.Add(want.Max.Sub(got.Max))
	}
	p.Draw(c)
}

func (s sheet) drawing() template.HTML {
	var document strings.Builder
	_, _ = s.svg.WriteTo(&document) // A builder takes everything.
	inside := document.String()
	inside = inside[strings.Index(inside, "<g "):strings.LastIndex(inside, "</svg>")]
	// The enclosing element names the font once, with others of the same widths for readers who lack it.
	inside = strings.ReplaceAll(inside, `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`)
	// A text keeps the width that it was laid out with, even in a reader's wider font.
	pieces := strings.Split(inside, "<text ")
	for i, width := range s.svg.widths {
		pieces[i+1] = fmt.Sprintf(`textLength="%.1f" lengthAdjust="spacingAndGlyphs" %s`, width, pieces[i+1])
	}
	return template.HTML(strings.Join(pieces, "<text "))
}

func lettering(size vg.Length) text.Style {
	return text.Style{Color: Ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func widthOf(words string, size vg.Length) float64 { return float64(lettering(size).Width(words)) }

// Plain replaces the characters that XML forbids or that would break a line.
func Plain(words string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, words)
}

// fit drops a text's middle until it has room, since names often differ only at their ends.
func fit(words string, size vg.Length, room float64) string {
	const mostLetters = 200
	words = Plain(words)
	letters := []rune(words)
	for keep := min(len(letters)-1, mostLetters); keep > 1 && (len(letters) > mostLetters && keep == mostLetters || widthOf(words, size) > room); keep-- {
		words = string(letters[:(keep+1)/2]) + "…" + string(letters[len(letters)-keep/2:])
	}
	return words
}
