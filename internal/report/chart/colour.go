package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/palette/moreland"
)

// Colour is an opaque colour, as 0xRRGGBB.
type Colour uint32

// The hues are Okabe and Ito's, which readers with any common colour blindness can tell apart.
const (
	Blue       Colour = 0x0072b2
	Orange     Colour = 0xe69f00
	Green      Colour = 0x009e73
	Pink       Colour = 0xcc79a7
	Sky        Colour = 0x56b4e9
	Vermillion Colour = 0xd55e00
	Yellow     Colour = 0xf0e442

	Ink   Colour = 0x1b2430
	Soft  Colour = 0x566170
	Grey  Colour = 0xb4bcc7
	Faint Colour = 0xe6e9ee
	Mist  Colour = 0xcfe5f4
	White Colour = 0xffffff
)

// Hues is how many categories have a colour of their own.
const Hues = 7

// Hue is the colour of the category at an index.
func Hue(index int) Colour {
	return [Hues]Colour{Blue, Orange, Green, Pink, Sky, Vermillion, Yellow}[index%Hues]
}

// RGBA makes it a color.Color.
func (c Colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}.RGBA()
}

// MarshalText writes it as CSS does.
func (c Colour) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "#%06x", uint32(c)), nil }

// Contrast is the colour of text that can be read on c.
func (c Colour) Contrast() Colour {
	if color.GrayModel.Convert(c).(color.Gray).Y < 115 {
		return White
	}
	return 0
}

// shades is the number of colours in a ramp.
const shades = 48

// Cool runs from pale green to navy.
func Cool() []Colour { return ramp(0x14285a, 0x1f66a0, 0x45aab4, 0xaddbbb, 0xf4f7d9) }

// Warm runs from cream to brown.
func Warm() []Colour { return ramp(0x5e2410, 0xbd5518, 0xeea04a, 0xfcf1de) }

// ramp darkens evenly, so that its order survives colour blindness and a grey printer.
func ramp(darkToLight ...Colour) []Colour {
	var controls []color.Color
	for _, c := range darkToLight {
		controls = append(controls, c)
	}
	scale, err := moreland.NewLuminance(controls)
	if err != nil {
		panic(err) // The controls are constants.
	}
	scale.SetMax(1)
	colours := make([]Colour, shades)
	for i := range colours {
		c, _ := scale.At(1 - (float64(i)+0.5)/shades) // In range.
		r, g, b, _ := c.RGBA()
		colours[i] = Colour(r>>8<<16 | g>>8<<8 | b>>8)
	}
	return colours
}
