package panels

import (
	"math"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

const (
	gutter     = 132 // Points at the left, for the names of the lanes.
	side       = 18  // Points left free at the right.
	lanesTop   = 26  // The markers are above the lanes,
	rulerSpace = 24  // and the ruler is below them.
	narrowest  = 8   // Turns visible at the closest zoom.
)

// A Timeline draws the markers, the lanes and the moment shown. It remembers its zoom, how far its
// lanes are scrolled, and the pointer. The zero value shows the whole recording.
type Timeline struct {
	start, span float64 // The moments visible; a span of 0 is all.
	size        board.Point
	scroll      float64
	playhead    float64
	pointer     board.Point
	over        bool
	targets     []target // Of the last picture, the topmost last.
}

// A target is a part of the picture that says what it is.
type target struct {
	area board.Rect
	text func() string
	// click is nil if a click only goes to the moment under the pointer.
	click func()
	// selects is the state path that a click also selects, or "".
	selects string
}

// Height returns the height that shows every lane.
func (t *Timeline) Height(s *viewer.Session) float64 {
	height := float64(lanesTop + rulerSpace)
	for _, l := range lanes(s) {
		height += l.height
	}
	return max(height, lanesTop+teamHeight+rulerSpace)
}

// Range returns the first and last moments visible.
func (t *Timeline) Range(s *viewer.Session) (from, to float64) {
	end := max(s.End(), 1)
	if t.span == 0 || t.span >= end {
		return 0, end
	}
	from = board.Clamp(t.start, 0, end-t.span)
	return from, from + t.span
}

func (t *Timeline) newAxis(s *viewer.Session) axis {
	from, to := t.Range(s)
	return axis{from, to, max(t.size.X-gutter-side, 1)}
}

// An axis places moments in the picture.
type axis struct{ from, to, width float64 }

func (a axis) x(moment float64) float64 { return gutter + a.width*(moment-a.from)/(a.to-a.from) }

func (a axis) moment(x float64) float64 { return a.from + (a.to-a.from)*(x-gutter)/a.width }

// X returns where a moment lies.
func (t *Timeline) X(s *viewer.Session, moment float64) float64 { return t.newAxis(s).x(moment) }

// Zoom zooms by a factor, with the moment at x staying there.
func (t *Timeline) Zoom(s *viewer.Session, factor, x float64) {
	a := t.newAxis(s)
	at, span := a.moment(x), max((a.to-a.from)/factor, narrowest)
	t.playhead = s.Now()
	if t.start, t.span = at-(at-a.from)*span/(a.to-a.from), span; span >= s.End() {
		t.span = 0
	}
}

// Wheel scrolls the lanes if the pointer is on their names. Elsewhere it zooms by the factor, and slides sideways.
func (t *Timeline) Wheel(s *viewer.Session, at, by board.Point, factor float64) {
	if at.X < gutter {
		t.scroll -= 2 * by.Y
		return
	}
	t.Zoom(s, factor, at.X)
	t.start = t.newAxis(s).moment(gutter - 2*by.X)
}

// Hover tells where the pointer is.
func (t *Timeline) Hover(p board.Point, over bool) { t.pointer, t.over = p, over }

// Drag shows the moment under the pointer, until [viewer.Session.Drop].
func (t *Timeline) Drag(s *viewer.Session, p board.Point) {
	t.over = false
	s.Scrub(t.newAxis(s).moment(p.X))
}

// Click opens a lane, or goes to the marker or the moment under the pointer.
func (t *Timeline) Click(s *viewer.Session, p board.Point) {
	hit := t.targetAt(p)
	if hit.click != nil {
		hit.click()
	} else if p.X >= gutter {
		s.Scrub(t.newAxis(s).moment(p.X))
		s.Drop()
	}
	if hit.selects != "" {
		s.Select(hit.selects)
	}
}

func (t *Timeline) targetAt(p board.Point) target {
	for _, hit := range slices.Backward(t.targets) {
		if hit.area.Contains(p) {
			return hit
		}
	}
	return target{}
}

// A painter draws one picture of the timeline.
type painter struct {
	*Timeline
	axis

	c *board.Canvas
	s *viewer.Session
}

// add remembers the visible part of a target.
func (p painter) add(hit target) {
	hit.area = hit.area.Intersect(p.c.Visible())
	p.targets = append(p.targets, hit)
}

func (p painter) within(area board.Rect) painter {
	p.c = p.c.Clip(area)
	return p
}

// Draw draws the timeline over the whole canvas. A zoomed one keeps a moving playhead visible.
func (t *Timeline) Draw(c *board.Canvas, s *viewer.Session) {
	t.size, t.targets = c.Visible().Size(), t.targets[:0]
	if from, to := t.Range(s); s.Now() != t.playhead && (s.Now() < from || s.Now() > to) {
		t.start = s.Now() - t.span*0.3
	}
	t.playhead = s.Now()
	p, bottom := painter{t, t.newAxis(s), c, s}, t.size.Y-rulerSpace
	c.Fill(c.Visible(), s.Theme.Panel)
	p.within(board.Box(0, lanesTop, t.size.X, bottom-lanesTop)).lanes()
	p.ruler(bottom)
	inside := p.within(board.Box(gutter-9, 0, p.width+18, t.size.Y))
	inside.pins(bottom)
	inside.fork(bottom)
	inside.markers()
	x := p.x(s.Now())
	inside.c.Fill(board.Box(x-1, lanesTop-4, 2, bottom-lanesTop+6), s.Theme.Text)
	inside.c.Circle(board.Pt(x, bottom+2), 7, s.Theme.Panel)
	inside.c.Circle(board.Pt(x, bottom+2), 5.5, s.Theme.Text)
	if t.over {
		p.tip(bottom)
	}
}

func (p painter) ruler(top float64) {
	wanted := max((p.to-p.from)*90/max(p.width, 90), 1)
	every := math.Pow(10, math.Floor(math.Log10(wanted)))
	for _, times := range []float64{1, 2, 5, 10} {
		if every*times >= wanted {
			every *= times
			break
		}
	}
	for at := math.Ceil(p.from/every) * every; at <= p.to; at += every {
		x := p.x(at)
		p.c.Fill(board.Box(x, top+2, 1, 4), p.s.Theme.Line)
		label, font := strconv.FormatInt(int64(at), 10), board.Font{Size: 11, Color: p.s.Theme.Muted}
		p.c.Text(board.Pt(min(x, p.size.X-p.c.Measure(label, font)/2-2), top+14), label, font)
	}
	if end, span := p.s.End(), p.to-p.from; span < end { // Which part of the whole is visible.
		p.c.Round(board.Box(gutter+p.width*p.from/end, p.size.Y-2.5, max(p.width*span/end, 4), 2.5), 1, p.s.Theme.Accent)
	}
}

func (p painter) pins(bottom float64) {
	pins, color := p.s.Pins(), p.s.Theme.Changed
	if len(pins) == 0 {
		return
	}
	a, b := p.x(pins[0].Moment), p.x(p.s.Now())
	if len(pins) == 2 {
		b = p.x(pins[1].Moment)
	}
	p.c.Fill(board.Rect{Min: board.Pt(min(a, b), lanesTop), Max: board.Pt(max(a, b), bottom)}, color.Alpha(0.2))
	for i, pin := range pins {
		p.flag(pin.Moment, bottom, "AB"[i:i+1], color)
	}
}

// fork dims the part of a branch that it shares with its parent.
func (p painter) fork(bottom float64) {
	if fork := p.s.Outline().Fork; fork.Text != "" {
		p.c.Fill(board.Rect{Min: board.Pt(gutter, lanesTop), Max: board.Pt(p.x(fork.Moment), bottom)}, p.s.Theme.Panel.Alpha(0.5))
		p.flag(fork.Moment, bottom, "fork", p.s.Theme.Good)
	}
}

func (p painter) flag(moment, bottom float64, name string, color board.Color) {
	x := p.x(moment)
	p.c.Fill(board.Box(x-1, lanesTop, 2, bottom-lanesTop), color)
	p.c.Label(board.Pt(x, bottom+12), name, board.Font{Size: 10, Bold: true, Color: color.Ink()}, color)
}

// tip tells what is under the pointer.
func (p painter) tip(bottom float64) {
	x, text := p.pointer.X, ""
	if x >= gutter {
		text = moment(board.Clamp(p.moment(x), p.from, p.to)) + "  "
		p.c.Fill(board.Box(x, lanesTop, 1, bottom-lanesTop), p.s.Theme.Text.Alpha(0.6))
	}
	if hit := p.targetAt(p.pointer); hit.text != nil {
		text += safetext.Clip(hit.text(), 160)
	}
	if text == "" {
		return
	}
	font := board.Font{Size: 12, Color: p.s.Theme.Background, Bold: true, Align: board.Start}
	text = p.c.Shorten(text, p.size.X-30, font)
	y := p.pointer.Y - 20
	if y < 10 {
		y = p.pointer.Y + 24
	}
	p.c.Label(board.Pt(min(x+10, p.size.X-p.c.Measure(text, font)-side), y), text, font, p.s.Theme.Text)
}
