package board

import (
	"image"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Font says how to draw a line of text.
type Font struct {
	Size  float64 // In the canvas's units. Text under five pixels is left out.
	Color Color
	Bold  bool
	Align Align
}

// Align says which part of a text lies at its point.
type Align uint8

// The alignments. Capitals and digits are always centred vertically.
const (
	Middle Align = iota
	Start
	End
)

const (
	minTextPixels = 5
	maxTextPixels = 400
	capHeight     = 0.73 // Of the size.
)

var typefaces = sync.OnceValue(func() map[bool]*opentype.Font {
	fonts := map[bool]*opentype.Font{}
	for bold, file := range map[bool][]byte{false: goregular.TTF, true: gobold.TTF} {
		parsed, err := opentype.Parse(file)
		if err != nil {
			panic("board: a built-in font is broken: " + err.Error())
		}
		fonts[bold] = parsed
	}
	return fonts
})

type faceKey struct {
	pixels int
	bold   bool
}

type face struct {
	font.Face

	glyphs map[glyphKey]glyph
}

// phases is the number of positions within a pixel at which a glyph can begin. With only one,
// small text is spaced unevenly.
const phases = 4

type glyphKey struct {
	r     rune
	phase int32
}

type glyph struct {
	mask    *image.Alpha
	advance float64
}

func (c *Canvas) face(f Font) (*face, int) {
	key := faceKey{min(round(f.Size*c.zoom), maxTextPixels), f.Bold}
	if key.pixels < minTextPixels {
		return nil, 0
	}
	found := c.cache.faces[key]
	if found == nil {
		sized, err := opentype.NewFace(typefaces()[f.Bold], &opentype.FaceOptions{Size: float64(key.pixels), DPI: 72})
		if err != nil {
			panic("board: a built-in font cannot be sized: " + err.Error())
		}
		found = &face{sized, map[glyphKey]glyph{}}
		c.cache.faces[key] = found
	}
	return found, key.pixels
}

func (c *Canvas) glyph(f *face, r rune, phase int) glyph {
	key := glyphKey{r, int32(phase)}
	g, ok := f.glyphs[key]
	if !ok {
		box, mask, corner, advance, _ := f.Glyph(fixed.Point26_6{X: fixed.Int26_6(phase * 64 / phases)}, r) // A missing glyph is a box.
		g = glyph{image.NewAlpha(box), float64(advance) / 64}
		if mask != nil {
			draw.Draw(g.mask, box, mask, corner, draw.Src)
		}
		f.glyphs[key] = g
		c.cache.bytes += len(g.mask.Pix) + 128
	}
	return g
}

// Measure returns the width of a line of text.
func (c *Canvas) Measure(text string, f Font) float64 {
	width := 0.0
	if face, _ := c.face(f); face != nil {
		for _, r := range text {
			width += c.glyph(face, r, 0).advance
		}
	}
	return width / c.zoom
}

// Text draws one line.
func (c *Canvas) Text(at Point, text string, f Font) {
	pen := c.pixel(at)
	if reach := f.Size * c.zoom; pen.Y < float64(c.clip.Min.Y)-reach || pen.Y > float64(c.clip.Max.Y)+reach {
		return
	}
	face, pixels := c.face(f)
	if face == nil {
		return
	}
	switch f.Align {
	case Middle:
		pen.X -= c.Measure(text, f) * c.zoom / 2
	case End:
		pen.X -= c.Measure(text, f) * c.zoom
	case Start:
	}
	baseline := round(pen.Y + float64(pixels)*capHeight/2)
	for _, r := range text {
		x := round(pen.X * phases)
		phase := x & (phases - 1)
		g := c.glyph(face, r, phase)
		c.stencil(g.mask, image.Pt((x-phase)/phases, baseline), f.Color)
		pen.X += g.advance
	}
}

// Shorten cuts a text, with an ellipsis, so that it is at most that wide.
func (c *Canvas) Shorten(text string, width float64, f Font) string {
	face, _ := c.face(f)
	if face == nil || c.Measure(text, f) <= width {
		return text
	}
	room := width*c.zoom - c.glyph(face, '…', 0).advance
	for i, r := range text {
		if room -= c.glyph(face, r, 0).advance; room < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Label draws a line of text on a rounded rectangle of the colour plate, and returns that
// rectangle.
func (c *Canvas) Label(at Point, text string, f Font, plate Color) Rect {
	r := c.plate(at, text, f)
	if r.Empty() {
		return r
	}
	c.reserve(r)
	c.Round(r, f.Size*0.45, plate)
	f.Align = Middle
	c.Text(r.Center(), text, f)
	return r
}

func (c *Canvas) plate(at Point, text string, f Font) Rect {
	width, pad := c.Measure(text, f), f.Size*0.5
	if width == 0 {
		return Rect{at, at}
	}
	r := Box(at.X, at.Y-f.Size*0.78, width+2*pad, f.Size*1.56)
	switch f.Align {
	case Middle:
		r = r.Add(Pt(-width/2-pad, 0))
	case End:
		r = r.Add(Pt(-width-2*pad, 0))
	case Start:
	}
	return r
}
