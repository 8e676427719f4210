package panels

import (
	"math"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

// TimelineHeight is the timeline's height, in points.
const TimelineHeight = 84

const (
	side        = 18 // Points left free at each end.
	markerY     = 13
	graphTop    = 26
	graphBottom = 62
	grip        = 7 // How near a marker the pointer must be.
	narrowest   = 8 // Turns visible at the closest zoom.
	barWidth    = 3
)

// A Timeline draws a graph of activity, the markers and the moment shown. It remembers its zoom
// and the pointer. The zero value shows the whole recording.
type Timeline struct {
	from, span float64 // The moments visible; a span of 0 is all.
	width      float64
	playhead   float64
	pointer    board.Point
	over       bool
}

// Range returns the first and last moments visible.
func (t *Timeline) Range(s *viewer.Session) (from, to float64) {
	end := max(s.End(), 1)
	if t.span == 0 || t.span >= end {
		return 0, end
	}
	from = board.Clamp(t.from, 0, end-t.span)
	return from, from + t.span
}

// X returns where a moment lies.
func (t *Timeline) X(s *viewer.Session, moment float64) float64 {
	from, to := t.Range(s)
	return side + (t.width-2*side)*(moment-from)/(to-from)
}

func (t *Timeline) moment(s *viewer.Session, x float64) float64 {
	from, to := t.Range(s)
	return from + (to-from)*(x-side)/max(t.width-2*side, 1)
}

// Zoom zooms by a factor, with the moment at x staying there.
func (t *Timeline) Zoom(s *viewer.Session, factor, x float64) {
	from, to := t.Range(s)
	at, span := t.moment(s, x), max((to-from)/factor, narrowest)
	t.playhead = s.Now()
	if t.from, t.span = at-(at-from)*span/(to-from), span; span >= s.End() {
		t.span = 0
	}
}

// Shift slides a zoomed timeline by that many points.
func (t *Timeline) Shift(s *viewer.Session, by float64) { t.from = t.moment(s, side-by) }

// Hover tells where the pointer is.
func (t *Timeline) Hover(p board.Point, over bool) { t.pointer, t.over = p, over }

// Drag shows the moment under the pointer, until [viewer.Session.Drop].
func (t *Timeline) Drag(s *viewer.Session, p board.Point) {
	t.over = false
	s.Scrub(t.moment(s, p.X))
}

// Click goes to the marker or the moment under the pointer.
func (t *Timeline) Click(s *viewer.Session, p board.Point) {
	if mark, ok := t.markAt(s, p); ok {
		mark.show()
		return
	}
	s.Scrub(t.moment(s, p.X))
	s.Drop()
}

// A mark is a marker or a bookmark under the pointer.
type mark struct {
	moment float64
	text   string
	show   func()
}

// markAt returns the most important mark within reach of p, and of those the nearest.
func (t *Timeline) markAt(s *viewer.Session, p board.Point) (mark, bool) {
	if p.Y > graphTop {
		return mark{}, false
	}
	for _, b := range s.Bookmarks() {
		if math.Abs(t.X(s, b.Moment)-p.X) <= grip {
			return mark{b.Moment, "bookmark " + b.Text, func() { s.Go(replay.AtStep(b.Step)) }}, true
		}
	}
	best, distance := viewer.Marker{}, 0.0
	for _, m := range s.Outline().Markers {
		if d := math.Abs(t.X(s, m.Moment) - p.X); d <= grip && (m.Pin > best.Pin || m.Pin == best.Pin && d < distance) {
			best, distance = m, d
		}
	}
	if best.Pin == board.NoPin {
		return mark{}, false
	}
	return mark{best.Moment, inspect.Describe(s.Rec.Game(), best.Event), func() { s.ShowMarker(best) }}, true
}

// Draw draws the timeline over the whole canvas. A zoomed one keeps a moving playhead visible.
func (t *Timeline) Draw(c *board.Canvas, s *viewer.Session) {
	t.width = c.Visible().Size().X
	if from, to := t.Range(s); s.Now() != t.playhead && (s.Now() < from || s.Now() > to) {
		t.from = s.Now() - t.span*0.3
	}
	t.playhead = s.Now()
	c.Fill(c.Visible(), s.Theme.Panel)
	track := board.Rect{Min: board.Pt(side, graphTop), Max: board.Pt(t.width-side, graphBottom)}
	c.Round(track.Inset(-2), 5, s.Theme.Background)
	t.activity(c, s)
	t.ruler(c, s)
	inside := c.Clip(board.Box(side-8, 0, t.width-2*side+16, TimelineHeight))
	t.pins(inside, s)
	t.markers(inside, s)
	x := t.X(s, s.Now())
	inside.Fill(board.Box(x-1, graphTop-4, 2, graphBottom-graphTop+6), s.Theme.Text)
	inside.Circle(board.Pt(x, graphBottom+2), 7, s.Theme.Panel)
	inside.Circle(board.Pt(x, graphBottom+2), 5.5, s.Theme.Text)
	if t.over {
		t.tip(c, s)
	}
}

func (t *Timeline) activity(c *board.Canvas, s *viewer.Session) {
	bars, most := make([]float64, max(0, int((t.width-2*side)/barWidth))), 0.0
	from, to := t.Range(s)
	// Each bar is an average over at least one turn. Otherwise the graph would have gaps.
	half := max((to-from)/float64(len(bars)), 1) / 2
	for i := range bars {
		at := t.moment(s, side+(float64(i)+0.5)*barWidth)
		bars[i] = s.Outline().Activity(at-3*half, at+3*half)
		most = max(most, bars[i])
	}
	now := t.X(s, s.Now())
	for i, steps := range bars {
		x, color := side+float64(i)*barWidth, s.Theme.Accent.Alpha(0.8)
		if x > now {
			color = s.Theme.Muted.Alpha(0.38)
		}
		if steps > 0 {
			height := max(1, (graphBottom-graphTop-3)*math.Sqrt(steps/most))
			c.Fill(board.Box(x, graphBottom-height, barWidth-1, height), color)
		}
	}
}

func (t *Timeline) ruler(c *board.Canvas, s *viewer.Session) {
	from, to := t.Range(s)
	wanted := max((to-from)*90/max(t.width, 90), 1)
	every := math.Pow(10, math.Floor(math.Log10(wanted)))
	for _, times := range []float64{1, 2, 5, 10} {
		if every*times >= wanted {
			every *= times
			break
		}
	}
	for at := math.Ceil(from/every) * every; at <= to; at += every {
		x := t.X(s, at)
		c.Fill(board.Box(x, graphBottom+2, 1, 4), s.Theme.Line)
		label, font := strconv.FormatInt(int64(at), 10), board.Font{Size: 11, Color: s.Theme.Muted}
		half := c.Measure(label, font)/2 + 2
		c.Text(board.Pt(board.Clamp(x, half, t.width-half), graphBottom+14), label, font)
	}
	if end := s.End(); to-from < end { // Which part of the whole is visible.
		length := t.width - 2*side
		c.Round(board.Box(side+length*from/end, TimelineHeight-2.5, max(length*(to-from)/end, 4), 2.5), 1, s.Theme.Accent)
	}
}

func (t *Timeline) pins(c *board.Canvas, s *viewer.Session) {
	pins := s.Pins()
	if len(pins) == 0 {
		return
	}
	a, b := t.X(s, pins[0].Moment), t.X(s, s.Now())
	if len(pins) == 2 {
		b = t.X(s, pins[1].Moment)
	}
	c.Fill(board.Rect{Min: board.Pt(min(a, b), graphTop), Max: board.Pt(max(a, b), graphBottom)}, s.Theme.Changed.Alpha(0.2))
	for i, pin := range pins {
		x := t.X(s, pin.Moment)
		c.Fill(board.Box(x-1, graphTop, 2, graphBottom-graphTop), s.Theme.Changed)
		c.Label(board.Pt(x, graphTop+8), "AB"[i:i+1], board.Font{Size: 10, Bold: true, Color: s.Theme.Changed.Ink()}, s.Theme.Changed)
	}
}

// markers draws each kind in a shape of its own, the more important on top.
func (t *Timeline) markers(c *board.Canvas, s *viewer.Session) {
	theme := s.Theme
	for pin := board.Note; pin <= board.Failure; pin++ {
		last := math.Inf(-1)
		for i := range s.Outline().Markers {
			m := &s.Outline().Markers[i]
			if m.Pin != pin {
				continue
			}
			x := t.X(s, m.Moment)
			if x-last < 4 || x < 0 || x > t.width {
				continue
			}
			last = x
			c.Stamp(board.Sprite{Name: "marker", Variant: int(pin)}, board.Pt(x, markerY), 18, func(c *board.Canvas) { marker(c, theme, pin) })
		}
	}
	for _, b := range s.Bookmarks() {
		x := t.X(s, b.Moment)
		c.Polygon(theme.Accent, board.Pt(x-5, 3), board.Pt(x+5, 3), board.Pt(x+5, 21), board.Pt(x, 16), board.Pt(x-5, 21))
	}
}

func marker(c *board.Canvas, theme *board.Theme, pin board.Pin) {
	o := board.Point{}
	switch pin {
	case board.Failure:
		c.Regular(o, 1, 4, 0, theme.Panel)
		c.Regular(o, 0.88, 4, 0, theme.Bad)
		c.Line(board.Pt(0, -0.38), board.Pt(0, 0.06), 0.2, board.RGB(0xffffff))
		c.Circle(board.Pt(0, 0.38), 0.12, board.RGB(0xffffff))
	case board.Loss:
		c.Line(board.Pt(-0.3, -0.3), board.Pt(0.3, 0.3), 0.17, theme.Muted)
		c.Line(board.Pt(-0.3, 0.3), board.Pt(0.3, -0.3), 0.17, theme.Muted)
	case board.Success:
		c.Regular(board.Pt(0, 0.12), 0.78, 3, 0, theme.Panel)
		c.Regular(board.Pt(0, 0.12), 0.6, 3, 0, theme.Good)
	default:
		c.Circle(o, 0.24, theme.Muted.Alpha(0.8))
	}
}

// tip tells what a click would go to.
func (t *Timeline) tip(c *board.Canvas, s *viewer.Session) {
	from, to := t.Range(s)
	at := board.Clamp(t.moment(s, t.pointer.X), from, to)
	text := strconv.FormatInt(int64(at), 10)
	if mark, ok := t.markAt(s, t.pointer); ok {
		at, text = mark.moment, strconv.FormatInt(int64(mark.moment), 10)+"  "+safetext.Clip(mark.text, 100)
	}
	x, font := t.X(s, at), board.Font{Size: 12, Color: s.Theme.Background, Bold: true, Align: board.Start}
	c.Fill(board.Box(x, graphTop, 1, graphBottom-graphTop), s.Theme.Text.Alpha(0.6))
	if x += 6; x+c.Measure(text, font)+side > t.width {
		x, font.Align = x-12, board.End
	}
	c.Label(board.Pt(x, (graphTop+graphBottom)/2), text, font, s.Theme.Text)
}
