package board

// A Camera says which part of a board is shown. The zero value shows the whole board.
type Camera struct {
	Pan  Point   // From the middle of the board to the middle of the picture, in units.
	Zoom float64 // 1 shows the whole board, and 2 is twice as large. Below 1 means 1.
}

const (
	margin   = 20  // Points between a fitted board and the picture's edge.
	minCells = 2.5 // Units that stay visible at the closest zoom.
)

// A Lens converts between the points of a picture and the units of a board, for one camera.
type Lens struct {
	Camera // Within its limits.

	bounds Rect
	wrap   bool
	frame  Rect // The part of the picture that is there for the board, in points.
	margin float64
	points float64 // In a unit.
}

func newLens(b Board, s *Scene, cam Camera, size Point) Lens {
	l := Lens{Camera: cam, bounds: b.Bounds(s), wrap: b.Traits().Wrap, frame: Rect{Max: size}, margin: margin}
	if footer := b.Traits().Footer; s.Projector {
		l.margin = 0
	} else if size.Y > 4*footer {
		l.frame.Max.Y -= footer
	}
	return l.with(cam)
}

// with returns the lens for another camera, which it keeps within limits.
func (l Lens) with(cam Camera) Lens {
	if l.bounds.Empty() {
		return Lens{points: 1}
	}
	board, room := l.bounds.Size(), l.frame.Inset(l.margin).Size()
	cam.Zoom = Clamp(cam.Zoom, 1, max(4, max(board.X, board.Y)/minCells))
	l.points = max(min(room.X/board.X, room.Y/board.Y), 1e-6) * cam.Zoom
	if l.wrap {
		cam.Pan = Pt(wrap(cam.Pan.X+board.X/2, board.X)-board.X/2, wrap(cam.Pan.Y+board.Y/2, board.Y)-board.Y/2)
	} else {
		slack := board.Sub(room.Mul(1 / l.points)).Mul(0.5)
		slack = Pt(max(slack.X, 0), max(slack.Y, 0))
		cam.Pan = Pt(Clamp(cam.Pan.X, -slack.X, slack.X), Clamp(cam.Pan.Y, -slack.Y, slack.Y))
	}
	l.Camera = cam
	return l
}

// unit returns the board's point under a point of the picture, not wrapped.
func (l Lens) unit(at Point) Point {
	return l.bounds.Center().Add(l.Pan).Add(at.Sub(l.frame.Center()).Mul(1 / l.points))
}

// shown returns the part of the picture that the board may cover.
func (l Lens) shown() Rect {
	if !l.wrap {
		return l.frame
	}
	half := l.bounds.Size().Mul(l.points / 2)
	return Rect{l.frame.Center().Sub(half), l.frame.Center().Add(half)}.Intersect(l.frame)
}

// At returns the point of the board under a point of the picture, if there is one.
func (l Lens) At(at Point) (Point, bool) {
	if !l.shown().Contains(at) {
		return Point{}, false
	}
	p := l.unit(at)
	if size := l.bounds.Size(); l.wrap {
		p = l.bounds.Min.Add(Pt(wrap(p.X-l.bounds.Min.X, size.X), wrap(p.Y-l.bounds.Min.Y, size.Y)))
	}
	return p, l.bounds.Contains(p)
}

// Where returns the point of the picture that shows a point of the board, and
// whether it is visible.
func (l Lens) Where(p Point) (Point, bool) {
	offset := p.Sub(l.bounds.Center()).Sub(l.Pan)
	if size := l.bounds.Size(); l.wrap {
		offset = Pt(wrap(offset.X+size.X/2, size.X)-size.X/2, wrap(offset.Y+size.Y/2, size.Y)-size.Y/2)
	}
	at := l.frame.Center().Add(offset.Mul(l.points))
	return at, l.shown().Contains(at)
}

// Dragged returns the camera after the board is dragged by that many points.
func (l Lens) Dragged(by Point) Camera {
	return l.with(Camera{l.Pan.Sub(by.Mul(1 / l.points)), l.Zoom}).Camera
}

// Zoomed returns the camera after zooming by a factor, with what lies under a
// point of the picture staying there. Zooming all the way out fits the board.
func (l Lens) Zoomed(factor float64, at Point) Camera {
	if l.Zoom*factor <= 1 {
		return Camera{}
	}
	closer := l.with(Camera{l.Pan, l.Zoom * factor})
	return closer.with(Camera{closer.Pan.Add(l.unit(at).Sub(closer.unit(at))), closer.Zoom}).Camera
}

// Centered returns the camera that has a point of the board in the middle.
func (l Lens) Centered(p Point) Camera {
	return l.with(Camera{p.Sub(l.bounds.Center()), l.Zoom}).Camera
}
