package board

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/rewind/game"
)

var white = RGB(0xffffff)

func blank(side int) (*image.RGBA, *Canvas) {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	return img, new(Renderer).Canvas(img, 1, Dark)
}

func covered(img *image.RGBA) float64 {
	sum := 0.0
	for i := 3; i < len(img.Pix); i += 4 {
		sum += float64(img.Pix[i]) / 255
	}
	return sum
}

func TestShapesCoverTheirArea(t *testing.T) {
	mid := Pt(50.3, 49.6)
	for name, shape := range map[string]struct {
		draw func(c *Canvas)
		area float64
	}{
		"circle":  {func(c *Canvas) { c.Circle(mid, 30, white) }, math.Pi * 900},
		"clipped": {func(c *Canvas) { c.Circle(Pt(0, 0), 30, white) }, math.Pi * 900 / 4},
		"ring":    {func(c *Canvas) { c.Ring(mid, 30, 3, white) }, 2 * math.Pi * 30 * 3},
		"arc":     {func(c *Canvas) { c.Arc(mid, 30, 4, 0.25, 0.75, white) }, math.Pi * 30 * 4},
		"round":   {func(c *Canvas) { c.Round(Box(10.5, 10.2, 60, 40), 8, white) }, 2400 - (4-math.Pi)*64},
		"outline": {func(c *Canvas) { c.Outline(Box(10.5, 10.2, 60, 40), 0, 2, white) }, 400},
		"line":    {func(c *Canvas) { c.Line(Pt(10, 10), Pt(70, 90), 4, white) }, 400 + math.Pi*4},
		"level":   {func(c *Canvas) { c.Line(Pt(90, 10), Pt(10, 10), 2, white) }, 160 + math.Pi},
		"square":  {func(c *Canvas) { c.Regular(mid, 30, 4, 0.1, white) }, 1800},
		"half":    {func(c *Canvas) { c.Fill(Box(0, 0, 50, 20), white.Alpha(0.5)) }, 500},
		"stamp": {func(c *Canvas) {
			c.Stamp(Sprite{Name: "dot"}, mid, 40, func(c *Canvas) { c.Circle(Point{}, 1, white) })
		}, math.Pi * 400},
	} {
		img, c := blank(100)
		shape.draw(c)
		if got := covered(img); math.Abs(got-shape.area) > shape.area/50 {
			t.Errorf("%s covers %.1f pixels, want %.1f", name, got, shape.area)
		}
	}
}

func TestDrawingStaysInsideTheClip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.OneOf(rapid.Float64Range(-60, 90), rapid.SampledFrom([]float64{0, 1e12, -1e12, math.NaN(), math.Inf(1)}))
		p, q, size := Pt(n.Draw(t, "x"), n.Draw(t, "y")), Pt(n.Draw(t, "x2"), n.Draw(t, "y2")), n.Draw(t, "size")
		img, whole := blank(32)
		c := whole.Clip(Box(8, 8, 16, 16))
		c.Fill(Rect{p, q}, white)
		c.Grid(Rect{p, q}, func(int, int) Color { return white })
		c.Circle(p, size, white)
		c.Outline(Rect{p, q}, size, 2, white)
		c.Arrow(p, q, size, white)
		c.Arc(p, size, 3, 0, 0.7, white)
		c.Label(p, "a\x00é世", Font{Size: size, Color: white}, white)
		c.Stamp(Sprite{}, p, size, func(c *Canvas) { c.Circle(Point{}, 2, white) })
		for y := range 32 {
			for x := range 32 {
				if !image.Pt(x, y).In(c.clip) && img.RGBAAt(x, y).A != 0 {
					t.Fatalf("pixel %d,%d was drawn", x, y)
				}
			}
		}
	})
}

func TestShortenFits(t *testing.T) {
	_, c := blank(10)
	f := Font{Size: 14}
	if got := c.Shorten("a very long team name", 60, f); c.Measure(got, f) > 60 || len(got) < 8 {
		t.Errorf("Shorten gave %q, %.0f wide", got, c.Measure(got, f))
	}
}

// chess is an 8x8 board whose squares are "cells.X,Y".
type chess struct{ wrap bool }

func (b chess) Traits() Traits   { return Traits{Wrap: b.wrap} }
func (chess) Bounds(*Scene) Rect { return Box(0, 0, 8, 8) }

func (chess) Draw(c *Canvas, s *Scene) {
	c.Grid(c.Visible(), func(x, y int) Color { return s.Theme.Team(x&7 ^ y&1) })
}

func (chess) Pick(_ *Scene, at Point) string { return fmt.Sprintf("cells.%d,%d", int(at.X), int(at.Y)) }

func (chess) Locate(_ *Scene, path string) (Rect, bool) {
	var x, y int
	_, _ = fmt.Sscanf(path, "cells.%d,%d", &x, &y)
	return Cell(x, y), path == fmt.Sprintf("cells.%d,%d", x, y)
}

func TestTheLensAgreesWithThePicture(t *testing.T) {
	var r Renderer
	img := image.NewRGBA(image.Rect(0, 0, 240, 160))
	rapid.Check(t, func(t *rapid.T) {
		b, s := chess{rapid.Bool().Draw(t, "wrap")}, &Scene{Theme: Dark, Viewer: game.Nobody}
		pan := rapid.Float64Range(-30, 30)
		lens := r.Render(img, 2, b, s, Camera{Pt(pan.Draw(t, "x"), pan.Draw(t, "y")), rapid.Float64Range(0, 5).Draw(t, "zoom")})
		x, y := rapid.IntRange(0, 7).Draw(t, "column"), rapid.IntRange(0, 7).Draw(t, "row")
		at, seen := lens.Where(Cell(x, y).Center())
		if !seen || !lens.shown().Inset(1).Contains(at) {
			return
		}
		if got, want := Color(img.RGBAAt(int(at.X*2), int(at.Y*2))), Dark.Team(x^y&1); got != want {
			t.Errorf("the picture has %v there, want %v", got, want)
		}
		if p, ok := lens.At(at); !ok || p.Sub(Cell(x, y).Center()).Len() > 1e-6 {
			t.Errorf("At(Where(%d,%d)) = %v, %v", x, y, p, ok)
		}
	})
}

func TestZoomKeepsThePointUnderThePointer(t *testing.T) {
	b, s, size, at := chess{wrap: true}, &Scene{}, Pt(400, 300), Pt(120, 80)
	lens := Focus(b, s, Camera{}, size)
	before, _ := lens.At(at)
	after, _ := Focus(b, s, lens.Zoomed(2.5, at), size).At(at)
	if after.Sub(before).Len() > 1e-9 {
		t.Errorf("the point moved from %v to %v", before, after)
	}
}

func TestAChangedValueLightsItsPlace(t *testing.T) {
	picture := func(changed ...string) []byte {
		img := image.NewRGBA(image.Rect(0, 0, 200, 200))
		new(Renderer).Render(img, 1, chess{}, &Scene{Theme: Light, Changed: changed}, Camera{})
		return img.Pix
	}
	if bytes.Equal(picture(), picture("cells.2,3.piece")) {
		t.Error("nothing lit up")
	}
	if !bytes.Equal(picture("cells.2,3"), picture("cells.2,3.piece", "cells.2,3.owner", "turn")) {
		t.Error("two values of one place are not lit as that place, once")
	}
}

// A tagged board writes words on one spot, and then paints over it.
type tagged struct {
	chess

	words int
}

func (b tagged) Draw(c *Canvas, _ *Scene) {
	font := Font{Size: c.Px(12), Color: white}
	for i := range b.words {
		c.Tag(Pt(4, 4), -1, fmt.Sprint("tag ", i), font, Dark.Team(i))
	}
	c.Fill(c.Visible(), Dark.Ground)
	c.Label(Pt(4, 4), "name", font, Dark.Good)
}

func TestTagsCoverNoWordsAndNothingCoversThem(t *testing.T) {
	pixels := func(words int, plate Color) (n int) {
		img := image.NewRGBA(image.Rect(0, 0, 300, 300))
		new(Renderer).Render(img, 1, tagged{words: words}, &Scene{Theme: Dark}, Camera{})
		for pixel := range slices.Chunk(img.Pix, 4) {
			if (Color{pixel[0], pixel[1], pixel[2], pixel[3]}) == plate {
				n++
			}
		}
		return n
	}
	for words, plate := range []Color{Dark.Good, Dark.Team(0), Dark.Team(1)} {
		if last, among := pixels(words, plate), pixels(5, plate); last < 300 || among != last {
			t.Errorf("plate %d has %d pixels when it is the last, and %d among others", words, last, among)
		}
	}
}

func TestTeamsNamedAfterColoursGetThem(t *testing.T) {
	if got, want := TeamColors([]string{"ants", "Red", "orange", "red", "blue"}), []int{1, 5, 0, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The matrices are Machado, Oliveira and Fernandes's (2009), at full severity.
func TestEightTeamColoursSurviveColourBlindness(t *testing.T) {
	for name, matrix := range map[string][3][3]float64{
		"protanopia":   {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
		"deuteranopia": {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
		"tritanopia":   {{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}},
	} {
		seen := func(c Color, channel int) float64 {
			linear := func(v uint8) float64 { return math.Pow(float64(v)/255, 2.2) }
			row := matrix[channel]
			return 255 * math.Pow(Clamp(row[0]*linear(c.R)+row[1]*linear(c.G)+row[2]*linear(c.B), 0, 1), 1/2.2)
		}
		for _, theme := range []*Theme{Dark, Light} {
			for i := range 8 {
				for j := range i {
					a, b := theme.Team(i), theme.Team(j)
					if d := math.Hypot(math.Hypot(seen(a, 0)-seen(b, 0), seen(a, 1)-seen(b, 1)), seen(a, 2)-seen(b, 2)); d < 30 {
						t.Errorf("with %s, colours %d and %d are only %.0f apart", name, i, j, d)
					}
				}
			}
		}
	}
}
