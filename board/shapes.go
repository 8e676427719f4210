package board

import (
	"image"
	"image/draw"
	"math"
	"slices"
)

// shade lays a colour on part of a row, by each pixel's signed distance to the
// edge of a shape: negative is inside.
func (c *Canvas) shade(y int, from, to float64, src uint32, distance func(x float64) float64) {
	x0, x1 := max(floor(from), c.clip.Min.X), min(ceil(to), c.clip.Max.X)
	if x0 >= x1 {
		return
	}
	row := c.row(y, x0, x1)
	for x := x0; x < x1; x, row = x+1, row[4:] {
		if d := distance(float64(x) + 0.5); d <= -0.5 {
			over(row, src)
		} else if d < 0.5 {
			over(row, fade(src, uint32((0.5-d)*255)))
		}
	}
}

// Circle fills a circle.
func (c *Canvas) Circle(center Point, radius float64, col Color) {
	c.Round(Around(center, radius), radius, col)
}

// Ring outlines a circle with a line of that width, centred on its edge.
func (c *Canvas) Ring(center Point, radius, width float64, col Color) {
	c.Outline(Around(center, radius), radius, width, col)
}

// Round fills a rectangle whose corners have that radius.
func (c *Canvas) Round(r Rect, radius float64, col Color) { c.rounded(r, radius, math.Inf(1), col) }

// Outline outlines a rectangle whose corners have that radius.
func (c *Canvas) Outline(r Rect, radius, width float64, col Color) {
	c.rounded(r.Inset(-width/2), radius+width/2, width, col)
}

// rounded fills a rounded rectangle from its edge to that depth. Only pixels
// near an edge are measured, so a great ring costs no more than its length.
func (c *Canvas) rounded(r Rect, radius, depth float64, col Color) {
	center, half := c.pixel(r.Center()), r.Size().Mul(c.zoom/2)
	box := c.touched(Rect{center.Sub(half), center.Add(half)})
	if box.Empty() || col.A == 0 {
		return
	}
	radius, depth = Clamp(radius*c.zoom, 0, min(half.X, half.Y)), depth*c.zoom
	solid, src := math.IsInf(depth, 1), col.packed()
	core := half.Sub(Pt(radius, radius))
	var dy float64
	distance := func(x float64) float64 {
		dx := math.Abs(x-center.X) - core.X
		d := max(dx, dy) - radius
		if dx > 0 && dy > 0 {
			d = math.Sqrt(dx*dx+dy*dy) - radius
		}
		if inner := -d - depth; inner > d {
			return inner
		}
		return d
	}
	// reach is half the width, on this row, of what lies deeper than inset.
	reach := func(inset float64) float64 {
		switch r := radius - inset; {
		case dy > r:
			return 0
		case dy > 0:
			return core.X + math.Sqrt(r*r-dy*dy)
		default:
			return core.X + r
		}
	}
	hollow := depth + 0.5
	if solid {
		hollow = 0.5
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		dy = math.Abs(float64(y)+0.5-center.Y) - core.Y
		outer, inner := reach(-0.5), reach(hollow)
		left, right := ceil(center.X-inner), floor(center.X+inner)
		if left >= right {
			c.shade(y, center.X-outer, center.X+outer, src, distance)
			continue
		}
		c.shade(y, center.X-outer, float64(left), src, distance)
		c.shade(y, float64(right), center.X+outer, src, distance)
		if left, right = max(left, box.Min.X), min(right, box.Max.X); solid && left < right {
			paint(c.row(y, left, right), src)
		}
	}
}

// Line draws a straight line with round ends.
func (c *Canvas) Line(from, to Point, width float64, col Color) {
	a, b, radius := c.pixel(from), c.pixel(to), width*c.zoom/2
	span := Rect{Pt(min(a.X, b.X), min(a.Y, b.Y)), Pt(max(a.X, b.X), max(a.Y, b.Y))}
	box, along, src := c.touched(span.Inset(-radius-1)), b.Sub(a), col.packed()
	inverse := 1 / max(along.X*along.X+along.Y*along.Y, 1e-9)
	var dy float64
	distance := func(x float64) float64 {
		p := Pt(x-a.X, dy)
		return p.Sub(along.Mul(Clamp((p.X*along.X+p.Y*along.Y)*inverse, 0, 1))).Len() - radius
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		dy = float64(y) + 0.5 - a.Y
		x0, x1 := a.X, b.X
		if math.Abs(along.Y) > 1e-6 {
			x0 = a.X + along.X*Clamp((dy-radius-1)/along.Y, 0, 1)
			x1 = a.X + along.X*Clamp((dy+radius+1)/along.Y, 0, 1)
		}
		c.shade(y, min(x0, x1)-radius-1, max(x0, x1)+radius+1, src, distance)
	}
}

// Arrow draws a line that ends in a head four times as wide.
func (c *Canvas) Arrow(from, to Point, width float64, col Color) {
	length := to.Sub(from).Len()
	if length == 0 {
		return
	}
	ahead := to.Sub(from).Mul(min(4*width, length) / length)
	neck, side := to.Sub(ahead), Pt(-ahead.Y/2, ahead.X/2)
	c.Line(from, neck, width, col)
	c.Polygon(col, to, neck.Add(side), neck.Sub(side))
}

// Arc draws part of a ring. Angles are as for [Polar].
func (c *Canvas) Arc(center Point, radius, width, from, to float64, col Color) {
	if !(to > from) {
		return
	}
	pieces := 2 + int(Clamp((to-from)*math.Sqrt(radius*c.zoom)*8, 0, 200))
	points := slices.Grow(c.cache.points[:0], 2*pieces+2)[:2*pieces+2]
	for i := range pieces + 1 {
		out := Polar(1, from+(to-from)*float64(i)/float64(pieces))
		points[i], points[len(points)-1-i] = center.Add(out.Mul(radius+width/2)), center.Add(out.Mul(radius-width/2))
	}
	c.cache.points = points
	c.Polygon(col, points...)
}

// Regular fills a regular polygon with one corner at that angle (see [Polar]).
func (c *Canvas) Regular(center Point, radius float64, corners int, angle float64, col Color) {
	c.Star(center, radius, radius*math.Cos(math.Pi/float64(corners)), corners, angle, col)
}

// Star fills a star whose tips and notches lie at those two radii.
func (c *Canvas) Star(center Point, tip, notch float64, tips int, angle float64, col Color) {
	points := c.cache.points[:0]
	for i := range tips {
		points = append(points,
			center.Add(Polar(tip, angle+float64(i)/float64(tips))),
			center.Add(Polar(notch, angle+(float64(i)+0.5)/float64(tips))))
	}
	c.cache.points = points
	c.Polygon(col, points...)
}

// Polygon fills a polygon. It costs as much as its bounding box.
func (c *Canvas) Polygon(col Color, corners ...Point) {
	if len(corners) < 3 {
		return
	}
	span := Rect{corners[0], corners[0]}
	for _, p := range corners {
		span = Rect{Pt(min(span.Min.X, p.X), min(span.Min.Y, p.Y)), Pt(max(span.Max.X, p.X), max(span.Max.Y, p.Y))}
	}
	box := c.touched(Rect{c.pixel(span.Min), c.pixel(span.Max)})
	if box.Empty() || col.A == 0 {
		return
	}
	raster, mask := &c.cache.raster, &c.cache.mask
	raster.Reset(box.Dx(), box.Dy())
	raster.DrawOp = draw.Src
	const reach = 1 << 15 // The rasteriser walks every row of an edge, seen or not.
	for i, p := range corners {
		p = c.pixel(p)
		x, y := float32(Clamp(p.X-float64(box.Min.X), -reach, reach)), float32(Clamp(p.Y-float64(box.Min.Y), -reach, reach))
		if i == 0 {
			raster.MoveTo(x, y)
		} else {
			raster.LineTo(x, y)
		}
	}
	raster.ClosePath()
	area := box.Dx() * box.Dy()
	*mask = image.Alpha{Pix: slices.Grow(mask.Pix[:0], area)[:area], Stride: box.Dx(), Rect: raster.Bounds()}
	raster.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	c.stencil(mask, box.Min, col)
}
