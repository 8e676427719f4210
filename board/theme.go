package board

import (
	"image/color"
	"slices"
	"strings"
)

// A Color is red, green, blue and opacity, not premultiplied.
type Color color.NRGBA

// RGB returns the opaque colour 0xRRGGBB.
func RGB(hex uint32) Color { return Color{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255} }

// RGBA implements [color.Color].
func (c Color) RGBA() (r, g, b, a uint32) { return color.NRGBA(c).RGBA() }

// Alpha returns c with its opacity multiplied by k.
func (c Color) Alpha(k float64) Color {
	c.A = uint8(float64(c.A)*Clamp(k, 0, 1) + 0.5)
	return c
}

// Mix returns the colour that is the share t of the way from c to d.
func (c Color) Mix(d Color, t float64) Color {
	k := int(Clamp(t, 0, 1) * 256)
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(256-k) + int(b)*k) >> 8) }
	return Color{mix(c.R, d.R), mix(c.G, d.G), mix(c.B, d.B), mix(c.A, d.A)}
}

// Ink returns black or white, whichever is easier to read on c.
func (c Color) Ink() Color {
	if 299*int(c.R)+587*int(c.G)+114*int(c.B) > 125_000 {
		return RGB(0x0b0f17)
	}
	return RGB(0xffffff)
}

// A Theme is the colours that boards and the window share.
type Theme struct {
	Dark bool

	Background Color // Around the board.
	Panel      Color // Cards and side panels.
	Ground     Color // A tile.
	Ground2    Color // The tile beside it.
	Line       Color // Grids and borders.
	Text       Color
	Muted      Color // Less important text.

	Accent  Color // The selection, and the moment shown.
	Good    Color
	Bad     Color
	Changed Color // What has changed; also warnings.
}

// The themes.
var (
	Dark = &Theme{
		Dark:       true,
		Background: RGB(0x0d1119), Panel: RGB(0x151b27), Ground: RGB(0x1c2534), Ground2: RGB(0x202a3b),
		Line: RGB(0x334056), Text: RGB(0xe8edf6), Muted: RGB(0x94a1b8),
		Accent: RGB(0x6cb6ff), Good: RGB(0x3ddbb0), Bad: RGB(0xff5d6c), Changed: RGB(0xffcf4d),
	}
	Light = &Theme{
		Background: RGB(0xe6eaf1), Panel: RGB(0xf8fafd), Ground: RGB(0xffffff), Ground2: RGB(0xf3f5f9),
		Line: RGB(0xc5cddb), Text: RGB(0x18202e), Muted: RGB(0x58657b),
		Accent: RGB(0x1463d6), Good: RGB(0x00866b), Bad: RGB(0xd41f3c), Changed: RGB(0xc27c00),
	}
)

// teams begins with Okabe and Ito's palette, whose colours differ under all three kinds of colour
// blindness. A team with one of a colour's names gets that colour.
var teams = [...]struct {
	color Color
	names []string
}{
	{RGB(0xe69f00), []string{"orange", "gold"}},
	{RGB(0x56b4e9), []string{"cyan", "sky"}},
	{RGB(0x009e73), []string{"green", "vert"}},
	{RGB(0xf0e442), []string{"yellow", "jaune"}},
	{RGB(0x0072b2), []string{"blue", "bleu"}},
	{RGB(0xd55e00), []string{"red", "rouge"}},
	{RGB(0xcc79a7), []string{"pink", "rose"}},
	{RGB(0xdddddd), []string{"white", "grey", "gray"}},
	{RGB(0x6a4cd6), []string{"purple", "violet"}},
	{RGB(0x882255), []string{"wine"}},
	{RGB(0x99ddaa), []string{"mint"}},
	{RGB(0x7a5c1e), []string{"brown"}},
}

// Team returns colour number i, from 0. After twelve, the colours repeat in other shades. A
// negative number gives grey, for things that have no owner.
func (t *Theme) Team(i int) Color {
	if i < 0 {
		return t.Muted
	}
	c := teams[i%len(teams)].color
	if !t.Dark && c == RGB(0xdddddd) {
		c = RGB(0x30343c)
	}
	if t.Dark && c == RGB(0x0072b2) { // It is hard to see on a dark background.
		c = RGB(0x1a62d8)
	}
	return c.Mix(t.Text, float64(i/len(teams)%3)*0.3)
}

// TeamColors gives each name a different number for [Theme.Team]. A team that is named after a
// colour gets that colour.
func TeamColors(names []string) []int {
	colors := make([]int, len(names))
	var taken [len(teams)]bool
	for i, name := range names {
		colors[i] = -1
		for n, team := range teams {
			if !taken[n] && slices.ContainsFunc(team.names, func(own string) bool { return strings.EqualFold(own, name) }) {
				colors[i], taken[n] = n, true
			}
		}
	}
	next := 0
	for i := range colors {
		if colors[i] >= 0 {
			continue
		}
		for next < len(taken) && taken[next] {
			next++
		}
		colors[i] = next
		next++
	}
	return colors
}
