package panels

import (
	"example.com/rewind/board"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

const (
	markerY     = 13
	markerWidth = 16
)

// markers draws the row above the lanes. Markers never overlap: the more important ones are placed
// first, and each stands also for those that have no room beside it.
func (p painter) markers() {
	type shown struct {
		*viewer.Marker
		hidden int
	}
	all := p.s.Outline().Markers
	covering := make([]*shown, int(p.size.X)+1) // For each point, the marker that leaves no room there.
	for pin := board.Failure; pin > board.NoPin; pin-- {
		for i := range all {
			x := p.x(all[i].Moment)
			if all[i].Pin != pin || x < gutter || x > gutter+p.width+1 || int(x) >= len(covering) {
				continue
			}
			if other := covering[int(x)]; other != nil {
				other.hidden++
				continue
			}
			m := &shown{Marker: &all[i]}
			for j := max(int(x)-markerWidth+1, 0); j < min(int(x)+markerWidth, len(covering)); j++ {
				covering[j] = m
			}
			p.c.Stamp(board.Sprite{Name: "marker", Variant: int(pin)}, board.Pt(x, markerY), 18, func(c *board.Canvas) { marker(c, p.s.Theme, pin) })
			p.add(target{area: markerArea(x), click: func() { p.s.ShowMarker(*m.Marker) }, text: func() string {
				text := inspect.Describe(p.s.Rec.Game(), m.Event)
				if m.hidden > 0 {
					text += " (zoom in to see " + report.Number(m.hidden) + " more)"
				}
				return text
			}})
		}
	}
	for _, b := range p.s.Bookmarks() {
		x := p.x(b.Moment)
		p.c.Polygon(p.s.Theme.Accent, board.Pt(x-5, 3), board.Pt(x+5, 3), board.Pt(x+5, 21), board.Pt(x, 16), board.Pt(x-5, 21))
		p.add(target{area: markerArea(x), click: func() { p.s.Go(replay.AtStep(b.Step)) }, text: func() string { return "bookmark " + b.Text }})
	}
}

func markerArea(x float64) board.Rect { return board.Box(x-markerWidth/2, 0, markerWidth, lanesTop) }

func marker(c *board.Canvas, theme *board.Theme, pin board.Pin) {
	o := board.Point{}
	switch pin {
	case board.Failure:
		c.Regular(o, 0.88, 4, 0, theme.Bad)
		c.Line(board.Pt(0, -0.38), board.Pt(0, 0.06), 0.2, board.RGB(0xffffff))
		c.Circle(board.Pt(0, 0.38), 0.12, board.RGB(0xffffff))
	case board.Loss:
		c.Line(board.Pt(-0.3, -0.3), board.Pt(0.3, 0.3), 0.17, theme.Muted)
		c.Line(board.Pt(-0.3, 0.3), board.Pt(0.3, -0.3), 0.17, theme.Muted)
	case board.Success:
		c.Regular(board.Pt(0, 0.12), 0.6, 3, 0, theme.Good)
	default:
		c.Circle(o, 0.24, theme.Muted.Alpha(0.8))
	}
}
