package board

import "math"

// A Point is a place or an offset. X grows rightwards and Y downwards.
type Point struct{ X, Y float64 }

// Pt returns the point (x, y).
func Pt(x, y float64) Point { return Point{x, y} }

// Polar returns the offset of that length at an angle, which is in whole
// revolutions, clockwise from straight up.
func Polar(length, angle float64) Point {
	sin, cos := math.Sincos(angle * 2 * math.Pi)
	return Point{length * sin, -length * cos}
}

// Add returns p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns p scaled by k.
func (p Point) Mul(k float64) Point { return Point{p.X * k, p.Y * k} }

// Len returns the length of p.
func (p Point) Len() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y) }

// Toward returns the point that is the share t of the way from p to q.
func (p Point) Toward(q Point, t float64) Point { return p.Add(q.Sub(p).Mul(t)) }

// A Rect is the points from Min up to, but without, Max.
type Rect struct{ Min, Max Point }

// Box returns the rectangle with that top left corner, width and height.
func Box(x, y, w, h float64) Rect { return Rect{Point{x, y}, Point{x + w, y + h}} }

// Cell returns the unit square of column x and row y.
func Cell(x, y int) Rect { return Box(float64(x), float64(y), 1, 1) }

// Around returns the square that just holds a circle.
func Around(center Point, radius float64) Rect {
	return Box(center.X-radius, center.Y-radius, 2*radius, 2*radius)
}

// Size returns the width and height.
func (r Rect) Size() Point { return r.Max.Sub(r.Min) }

// Center returns the middle.
func (r Rect) Center() Point { return r.Min.Toward(r.Max, 0.5) }

// Add returns r moved by p.
func (r Rect) Add(p Point) Rect { return Rect{r.Min.Add(p), r.Max.Add(p)} }

// Inset returns r with each side moved inwards by d.
func (r Rect) Inset(d float64) Rect { return Rect{r.Min.Add(Pt(d, d)), r.Max.Sub(Pt(d, d))} }

// Empty reports whether r holds no point.
func (r Rect) Empty() bool { return !(r.Min.X < r.Max.X && r.Min.Y < r.Max.Y) }

// Contains reports whether p is in r.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.Min.X && p.X < r.Max.X && p.Y >= r.Min.Y && p.Y < r.Max.Y
}

// Intersect returns what r and s share.
func (r Rect) Intersect(s Rect) Rect {
	return Rect{Pt(max(r.Min.X, s.Min.X), max(r.Min.Y, s.Min.Y)), Pt(min(r.Max.X, s.Max.X), min(r.Max.Y, s.Max.Y))}
}

// Cells returns the columns from x0 up to x1, and the rows from y0 up to y1, that r touches.
func (r Rect) Cells() (x0, y0, x1, y1 int) {
	return floor(r.Min.X), floor(r.Min.Y), ceil(r.Max.X), ceil(r.Max.Y)
}

// Clamp returns x, or the nearer bound if x is outside them or not a number.
func Clamp(x, low, high float64) float64 {
	if x > high {
		return high
	}
	if x > low {
		return x
	}
	return low
}

// far bounds coordinates, so that converting them is the same on every platform.
const far = 1 << 29

func floor(x float64) int { return int(math.Floor(Clamp(x, -far, far))) }
func ceil(x float64) int  { return int(math.Ceil(Clamp(x, -far, far))) }
func round(x float64) int { return floor(x + 0.5) }
