package panels

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

const (
	teamHeight   = 22
	playerHeight = 17
	badgeRadius  = 8
)

var (
	taskColor = board.RGB(0x9b7be8)
	blockFont = board.Font{Size: 11}
)

// A lane is one row of the timeline. Its draw function gets the row's whole area.
type lane struct {
	height float64
	draw   func(p painter, area board.Rect)
}

func laneKey(team string) string { return "lane " + team }

// ToggleLanes closes all teams' lanes if one is open, and else opens them all.
func ToggleLanes(s *viewer.Session) {
	teams := s.Outline().Teams()
	anyOpen := slices.ContainsFunc(teams, func(team string) bool { return s.IsOpen(laneKey(team), false) })
	for _, team := range teams {
		s.SetOpen(laneKey(team), !anyOpen)
	}
}

// lanes lists the rows: each team, its players if it is open, and then the charts.
func lanes(s *viewer.Session) (all []lane) {
	o := s.Outline()
	for _, team := range o.Teams() {
		all = append(all, lane{teamHeight, func(p painter, area board.Rect) { p.team(team, area) }})
		players := o.Lanes[team]
		if !s.IsOpen(laneKey(team), false) || len(players) == 0 {
			continue
		}
		all = append(all, lane{playerHeight, func(p painter, area board.Rect) { p.legend(team, area) }})
		for i := range players {
			all = append(all, lane{playerHeight, func(p painter, area board.Rect) { p.player(&players[i], area) }})
		}
	}
	if n := len(o.Samples); n > 0 && len(all) > 0 {
		for i := range o.Samples[n-1].Charts {
			all = append(all, lane{chartHeight, func(p painter, area board.Rect) { p.chart(i, area) }})
		}
	}
	return all
}

func (p painter) lanes() {
	all, frame, total := lanes(p.s), p.c.Visible(), 0.0
	for _, l := range all {
		total += l.height
	}
	room := frame.Size().Y
	p.scroll = float64(int(board.Clamp(p.scroll, 0, max(total-room, 0))))
	p.c.Fill(board.Box(gutter, frame.Min.Y, p.width, room), p.s.Theme.Background)
	y := frame.Min.Y - p.scroll
	for _, l := range all {
		if area := board.Box(0, y, gutter+p.width, l.height); !area.Intersect(frame).Empty() {
			l.draw(p.within(area), area)
		}
		y += l.height
	}
	if total > room+1 {
		thumb := max(16, room*room/total)
		p.c.Round(board.Box(3, frame.Min.Y+(room-thumb)*p.scroll/(total-room), 4, thumb), 2, p.s.Theme.Muted.Alpha(0.7))
	}
}

// nameOf and trackOf return the two parts of a lane.
func nameOf(area board.Rect) board.Rect { return board.Box(0, area.Min.Y, gutter, area.Size().Y) }
func trackOf(area board.Rect) board.Rect {
	return board.Rect{Min: board.Pt(gutter, area.Min.Y), Max: area.Max}
}

// period returns the visible part of a period within a band of the picture. It is at least one point wide.
func (p painter) period(from, to float64, band board.Rect) board.Rect {
	left := p.x(from)
	return board.Rect{Min: board.Pt(left, band.Min.Y), Max: board.Pt(max(p.x(to), left+1), band.Max.Y)}.Intersect(band)
}

// block fills an area, and writes a label on it if that fits.
func (p painter) block(area board.Rect, color board.Color, label string) {
	p.c.Fill(area, color)
	font := blockFont
	font.Color = color.Ink()
	if width := area.Size().X; width > 10 && p.c.Measure(label, font) < width-4 {
		p.c.Text(area.Center(), label, font)
	}
}

// team draws what held a team back at each time, and when it reached each level.
func (p painter) team(name string, area board.Rect) {
	s, y := p.s, area.Center().Y
	font, players := board.Font{Size: 12.5, Bold: true, Color: s.Theme.Text, Align: board.Start}, len(s.Outline().Lanes[name])
	p.c.Circle(board.Pt(32, y), 5, s.TeamColor(name))
	write(p.c, board.Pt(42, y), name, gutter-46, font)
	if open := s.IsOpen(laneKey(name), false); players > 0 {
		p.c.Text(board.Pt(17, y), foldMark(open), board.Font{Size: 10, Color: s.Theme.Muted})
		p.add(target{area: nameOf(area), click: func() { s.SetOpen(laneKey(name), !open) }, text: func() string {
			return fmt.Sprintf("%s had %s. Click to open or close their lanes.", name, report.Count(players, "player"))
		}})
	}
	standing, band := s.Outline().Standing(name), board.Box(gutter, area.Min.Y+2, p.width, teamHeight-4)
	badges := p.placeBadges(name)
	for i, stretch := range standing.Stretches {
		from, to := float64(stretch.From), float64(stretch.To)
		if s.Rec.Header().Untimed {
			if from, to = float64(stretch.Step), s.Outline().End; i+1 < len(standing.Stretches) {
				to = float64(standing.Stretches[i+1].Step)
			}
		}
		if box := p.period(from, to, band); !box.Empty() {
			label := stretch.Cause
			if i := slices.IndexFunc(standing.Budget, func(b inspect.Share) bool { return b.Cause == stretch.Cause }); i >= 0 {
				label = standing.Budget[i].Label
			}
			reach := p.c.Measure(label, blockFont)/2 + badgeRadius
			covered := slices.ContainsFunc(badges, func(b badge) bool { return math.Abs(b.x-box.Center().X) < reach })
			p.block(box, s.CauseColor(stretch.Cause), map[bool]string{false: label}[covered])
			p.add(target{area: box, text: func() string { return fmt.Sprintf("%s: %s, from %s to %s", name, label, moment(from), moment(to)) }})
		}
	}
	for _, b := range badges {
		at := board.Pt(b.x, y)
		p.c.Circle(at, badgeRadius, s.Theme.Text)
		p.c.Text(at, b.Badge, board.Font{Size: 11, Bold: true, Color: s.Theme.Background})
		p.add(target{area: board.Around(at, badgeRadius), text: func() string { return b.Text }, click: func() { s.Go(replay.AtStep(b.Step)) }})
	}
}

// A badge marks a team's news on its lane.
type badge struct {
	narrate.News

	x float64
}

// placeBadges returns a team's visible badges. A later one hides an earlier one that it would touch.
func (p painter) placeBadges(team string) (badges []badge) {
	for _, news := range slices.Backward(p.s.Outline().News) {
		x := p.x(news.Moment)
		if news.Badge == "" || news.Team != team || x < gutter || x > gutter+p.width+1 {
			continue
		}
		x = board.Clamp(x, gutter+badgeRadius, gutter+p.width-badgeRadius)
		if len(badges) == 0 || badges[len(badges)-1].x-x >= 2*badgeRadius {
			badges = append(badges, badge{news, x})
		}
	}
	return badges
}

// spanLook returns the colour of a span, and the band of its lane that it covers.
func (p painter) spanLook(team string, span narrate.Span, lane board.Rect) (board.Color, board.Rect) {
	t, band := p.s.Theme, board.Rect{Min: lane.Min.Add(board.Pt(0, 1)), Max: lane.Max.Sub(board.Pt(0, 1))}
	switch {
	case span.Track == narrate.Stage:
		return t.Background.Mix(p.s.TeamColor(team), 0.22+0.7*span.Rank), band
	case span.Track == narrate.Silence:
		band.Max.Y = band.Min.Y + 3
		return t.Text, band
	case span.Track == narrate.Danger:
		band.Min.Y = band.Max.Y - 3
		return t.Changed, band
	case span.Failed:
		return t.Bad, band
	}
	return taskColor, band
}

// player draws the life of one player.
func (p painter) player(l *narrate.Lane, area board.Rect) {
	s, track := p.s, trackOf(area)
	name, path := "#"+strconv.Itoa(int(l.Player)), board.PlayerPath(s.Board(), l.Player)
	font := board.Font{Size: 12, Color: s.Theme.Muted, Align: board.Start}
	if s.Selected() == path {
		p.c.Fill(area, s.Theme.Accent.Alpha(0.2))
		font.Color = s.Theme.Text
	}
	p.c.Text(board.Pt(42, area.Center().Y), name, font)
	p.add(target{area: area, selects: path})
	for kind := range narrate.Tracks {
		l.Spans(kind, s.Outline().End, func(span narrate.Span) {
			color, band := p.spanLook(l.Team, span, track)
			box := p.period(span.From, span.To, band)
			if box.Empty() {
				return
			}
			p.block(box, color, span.Label)
			hit := target{area: box, selects: path, text: func() string {
				return fmt.Sprintf("%s: %s%s, from %s to %s", name, span.Text, map[bool]string{true: ", which failed"}[span.Failed], moment(span.From), moment(span.To))
			}}
			if kind != narrate.Stage {
				hit.area, hit.click = box.Inset(-1), func() { s.Go(replay.AtStep(span.Step)) }
			}
			p.add(hit)
		})
	}
	if x := p.x(l.To); l.Ending != "" && x >= gutter {
		at := board.Pt(min(x+5, track.Max.X-4), area.Center().Y)
		p.c.Text(at, "×", board.Font{Size: 14, Bold: true, Color: s.Theme.Text})
		p.add(target{area: board.Around(at, 6), text: func() string { return l.Ending }, click: func() { s.Go(replay.AtStep(l.LastStep)) }})
	}
}

// legend explains the lanes of a team's players.
func (p painter) legend(team string, area board.Rect) {
	narrator, ok := p.s.Board().(narrate.Narrator)
	if !ok {
		return
	}
	x, font, names := gutter+6.0, board.Font{Size: 11, Color: p.s.Theme.Muted, Align: board.Start}, narrator.TrackNames()
	entry := func(span narrate.Span, text string) {
		color, band := p.spanLook(team, span, board.Box(x, area.Min.Y+2, 16, playerHeight-4))
		p.c.Fill(band, color)
		x += write(p.c, board.Pt(x+20, area.Center().Y), text, p.width, font) + 34
	}
	for track, name := range names {
		entry(narrate.Span{Track: narrate.Track(track), Rank: 0.5}, name)
	}
	entry(narrate.Span{Track: narrate.Task, Failed: true}, "failed "+names[narrate.Task])
	text := "× left the game"
	if dropped := p.s.Outline().DroppedLanes; dropped > 0 {
		text += "     " + report.Count(dropped, "player") + " with short lives have no lane"
	}
	p.c.Text(board.Pt(x, area.Center().Y), text, font)
}
