package chart

import "slices"

// Bars is rows of stacked bars that start at zero.
type Bars struct {
	Title string
	X     Axis
	// Parts names the pieces of a row, for the legend.
	Parts []Part
	Rows  []Row
}

// Part is one kind of piece.
type Part struct {
	Name   string
	Colour Colour
}

// Row has a length for each part, and a note at its end.
type Row struct {
	Name, Note string
	Lengths    []float64
}

// Draw is as tall as its rows need.
func (b Bars) Draw() Figure {
	const pitch, thickness = 36, 22
	var names []string
	var entries []Series
	longest, noteRoom := 0.0, 14.0
	for _, row := range slices.Backward(b.Rows) {
		sum := 0.0
		for _, length := range row.Lengths {
			sum += length
		}
		names, longest, noteRoom = append(names, row.Name), max(longest, sum), max(noteRoom, widthOf(row.Note, smallSize)+8)
	}
	for _, part := range b.Parts {
		if part.Name != "" {
			entries = append(entries, Series{Name: part.Name, Mark: Block, Colour: part.Colour})
		}
	}
	top := newSheet(Tall).legend(entries, 38) + 12
	height := int(top) + pitch*len(b.Rows) + footroom
	b.X.FromZero = true
	x, y := b.X.Covering([]float64{longest}), Slots("", names, false)
	area := Area{Left: Margin(y) - 18, Top: top, Right: Width - noteRoom, Bottom: float64(height - footroom)}
	across := func(value float64) float64 { return area.Left + (area.Right-area.Left)*x.share(value) }

	s := newSheet(height)
	s.title(b.Title)
	s.legend(entries, 38)
	s.axes(area, x, y)
	for i, row := range b.Rows {
		middle, sum := top+pitch*(float64(i)+0.5), 0.0
		for part, length := range row.Lengths {
			piece := Area{Left: across(sum), Top: middle - thickness/2, Right: across(sum + length), Bottom: middle + thickness/2}
			s.fill(b.Parts[part].Colour, piece)
			s.fill(White, Area{Left: piece.Right - min(1, (piece.Right-piece.Left)/4), Top: piece.Top, Right: piece.Right, Bottom: piece.Bottom})
			sum += length
		}
		s.write(across(sum)+5, middle+6, smallSize, Ink, row.Note)
	}
	return Figure{b.Title, height, s.drawing()}
}
