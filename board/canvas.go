package board

import (
	"encoding/binary"
	"image"
)

// A Canvas draws anti-aliased shapes and text. All places and sizes are in its
// own units: a board's canvas has the board's, and [Canvas.Screen] has points.
// Whatever lies outside it is clipped, cheaply.
type Canvas struct {
	img    *image.RGBA
	clip   image.Rectangle
	origin Point   // The pixel at which (0, 0) lies.
	zoom   float64 // Pixels in a unit.
	scale  float64 // Pixels in a point.
	cache  *cache
}

// Px converts a length in screen points to the canvas's units. Use it for sizes that must not
// change with the zoom, such as a thin line of width c.Px(1).
func (c *Canvas) Px(points float64) float64 { return points * c.scale / c.zoom }

// Visible returns what can be seen of the canvas.
func (c *Canvas) Visible() Rect {
	return Rect{c.unit(Pt(float64(c.clip.Min.X), float64(c.clip.Min.Y))), c.unit(Pt(float64(c.clip.Max.X), float64(c.clip.Max.Y)))}
}

// Screen returns a canvas on the whole picture, in points from its top left
// corner, for legends and whatever else does not move with the board.
func (c *Canvas) Screen() *Canvas {
	corner := Pt(float64(c.img.Rect.Min.X), float64(c.img.Rect.Min.Y))
	return &Canvas{img: c.img, clip: c.img.Rect, origin: corner, zoom: c.scale, scale: c.scale, cache: c.cache}
}

// Clip returns a canvas like c that draws only within r.
func (c *Canvas) Clip(r Rect) *Canvas {
	clipped := *c
	clipped.clip = c.snap(r)
	return &clipped
}

func (c *Canvas) pixel(p Point) Point { return p.Mul(c.zoom).Add(c.origin) }
func (c *Canvas) unit(p Point) Point  { return p.Sub(c.origin).Mul(1 / c.zoom) }

// snap returns the whole pixels nearest to r, clipped.
func (c *Canvas) snap(r Rect) image.Rectangle {
	a, b := c.pixel(r.Min), c.pixel(r.Max)
	return image.Rectangle{image.Pt(round(a.X), round(a.Y)), image.Pt(round(b.X), round(b.Y))}.Intersect(c.clip)
}

// Aligned moves the edges of r to whole pixels. Overlapping shapes then have no dark line at their
// common edge.
func (c *Canvas) Aligned(r Rect) Rect {
	whole := func(p Point) Point {
		p = c.pixel(p)
		return c.unit(Pt(float64(round(p.X)), float64(round(p.Y))))
	}
	return Rect{whole(r.Min), whole(r.Max)}
}

// touched returns the pixels that r, given in pixels, touches, clipped.
func (c *Canvas) touched(r Rect) image.Rectangle {
	x0, y0, x1, y1 := r.Cells()
	return image.Rectangle{image.Pt(x0, y0), image.Pt(x1, y1)}.Intersect(c.clip)
}

// row returns the bytes of the pixels from x0 up to x1.
func (c *Canvas) row(y, x0, x1 int) []byte {
	at := c.img.PixOffset(x0, y)
	return c.img.Pix[at : at+4*(x1-x0)]
}

// Fill fills a rectangle. It rounds to whole pixels, so there is no gap between neighbouring
// rectangles.
func (c *Canvas) Fill(r Rect, col Color) {
	box := c.snap(r)
	if box.Empty() || col.A == 0 {
		return
	}
	first := c.row(box.Min.Y, box.Min.X, box.Max.X)
	paint(first, col.packed())
	for y := box.Min.Y + 1; y < box.Max.Y; y++ {
		if row := c.row(y, box.Min.X, box.Max.X); col.A == 255 {
			copy(row, first)
		} else {
			paint(row, col.packed())
		}
	}
}

// A run is the pixels of a row that lie in one square of a grid.
type run struct{ cell, pixels int }

// Grid fills each unit square within r with its own opaque colour. Its cost depends on the number
// of pixels and not of squares, so it is fast even for a million squares.
func (c *Canvas) Grid(r Rect, color func(x, y int) Color) {
	box := c.snap(r)
	if box.Empty() {
		return
	}
	x0, y0, x1, y1 := r.Cells()
	runs := c.cache.runs[:0]
	for x := box.Min.X; x < box.Max.X; x++ {
		if cell := min(max(floor((float64(x)+0.5-c.origin.X)/c.zoom), x0), x1-1); len(runs) == 0 || runs[len(runs)-1].cell != cell {
			runs = append(runs, run{cell: cell})
		}
		runs[len(runs)-1].pixels++
	}
	c.cache.runs = runs
	above := y0 - 1
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row, cellY := c.row(y, box.Min.X, box.Max.X), min(max(floor((float64(y)+0.5-c.origin.Y)/c.zoom), y0), y1-1)
		if cellY == above {
			copy(row, c.row(y-1, box.Min.X, box.Max.X))
			continue
		}
		above = cellY
		for _, run := range runs {
			col := color(run.cell, cellY)
			packed := uint32(col.R) | uint32(col.G)<<8 | uint32(col.B)<<16 | 255<<24
			for range run.pixels {
				binary.LittleEndian.PutUint32(row, packed)
				row = row[4:]
			}
		}
	}
}

// packed returns the colour premultiplied, as the four bytes of a pixel.
func (c Color) packed() uint32 {
	return fade(uint32(c.R)|uint32(c.G)<<8|uint32(c.B)<<16|255<<24, uint32(c.A))
}

// fade multiplies the four bytes of a pixel by k/255, two at a time.
func fade(pixel, k uint32) uint32 {
	const even = 0x00ff00ff
	rb, ga := (pixel&even)*k+0x00800080, (pixel>>8&even)*k+0x00800080
	return (rb+rb>>8&even)>>8&even | (ga+ga>>8&even)&^even
}

// over lays a premultiplied pixel over the first of row.
func over(row []byte, src uint32) {
	binary.LittleEndian.PutUint32(row, src+fade(binary.LittleEndian.Uint32(row), 255-src>>24))
}

// paint lays a premultiplied pixel over every pixel of row.
func paint(row []byte, src uint32) {
	if src>>24 < 255 {
		for ; len(row) >= 4; row = row[4:] {
			over(row, src)
		}
		return
	}
	if len(row) > 0 {
		binary.LittleEndian.PutUint32(row, src)
	}
	for done := 4; done < len(row); done *= 2 {
		copy(row[done:], row[:done])
	}
}

// stencil lays a colour through a mask whose (0, 0) is at that pixel.
func (c *Canvas) stencil(mask *image.Alpha, at image.Point, col Color) {
	box, src := mask.Rect.Add(at).Intersect(c.clip), col.packed()
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := c.row(y, box.Min.X, box.Max.X)
		for i, k := range mask.Pix[mask.PixOffset(box.Min.X-at.X, y-at.Y):][:box.Dx()] {
			if k != 0 {
				over(row[4*i:], fade(src, uint32(k)))
			}
		}
	}
}

// OnScreen returns where a point lies on [Canvas.Screen].
func (c *Canvas) OnScreen(p Point) Point {
	return c.pixel(p).Sub(Pt(float64(c.img.Rect.Min.X), float64(c.img.Rect.Min.Y))).Mul(1 / c.scale)
}
