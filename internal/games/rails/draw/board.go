// Package draw is the rails board: the graph with its posts, stocks, trains,
// cargo, events and ratings. Its units are the map's coordinates, scaled so
// that a typical line is one unit long.
package draw

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// A Board implements [board.Board]. It remembers only what follows from the map.
type Board struct {
	of    *wire.Map
	scale float64    // Units in one of the map's coordinates.
	graph board.Rect // Around the points.
	// card is the height of a town's card, which grows with the map so that it stays legible.
	card float64
}

// Sizes in units.
const (
	postRadius  = 0.23
	townRadius  = 0.3
	trainLength = 0.36
	cardAspect  = 3.3
)

// memory is the ticks for which an event stays on the board.
const memory = 4

// Traits implements [board.Board].
func (*Board) Traits() board.Traits {
	return board.Traits{Pace: 6, Memory: memory, Footer: board.LegendHeight}
}

// room returns the room to draw, or nil, and measures its map.
func (b *Board) room(s *board.Scene) *rules.Room {
	r := s.Machine.(rules.Viewer).Room()
	if r == nil || r.Map == nil {
		return nil
	}
	if m := r.Map; b.of != m {
		var lengths []float64
		for _, l := range m.Lines {
			from, to := m.Point(l.From), m.Point(l.To)
			lengths = append(lengths, math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)))
		}
		slices.Sort(lengths)
		b.of, b.scale = m, 1/max(lengths[len(lengths)/3], 1)
		b.graph = board.Around(b.point(m.Points[0].ID), 0)
		for _, p := range m.Points {
			at := b.point(p.ID)
			b.graph.Min = board.Pt(min(b.graph.Min.X, at.X), min(b.graph.Min.Y, at.Y))
			b.graph.Max = board.Pt(max(b.graph.Max.X, at.X), max(b.graph.Max.Y, at.Y))
		}
		if size := b.graph.Size(); max(size.X, size.Y) < 5 { // Or a small map's trains would fill the window.
			grow := 5 / max(size.X, size.Y, 1)
			b.scale, b.graph = b.scale*grow, board.Rect{Min: b.graph.Min.Mul(grow), Max: b.graph.Max.Mul(grow)}
		}
		b.card = max(b.graph.Size().X, b.graph.Size().Y, 5) / 8
	}
	return r
}

func (b *Board) place(p game.Place) board.Point {
	return board.Pt(float64(p.X), float64(p.Y)).Mul(b.scale)
}

func (b *Board) point(id int) board.Point {
	if p := b.of.Point(id); p != nil {
		return b.place(game.At(p.X, p.Y))
	}
	return b.graph.Min
}

// Bounds implements [board.Board].
func (b *Board) Bounds(s *board.Scene) board.Rect {
	r := b.room(s)
	if r == nil {
		return board.Rect{}
	}
	// Leave space for every town's card, so that the picture stays put as players join.
	bounds := b.graph.Inset(-0.75)
	for i := range r.Posts {
		if r.Posts[i].Kind == wire.Town {
			card := b.cardOf(r, &r.Posts[i]).Inset(-0.1)
			bounds.Min = board.Pt(min(bounds.Min.X, card.Min.X), min(bounds.Min.Y, card.Min.Y))
			bounds.Max = board.Pt(max(bounds.Max.X, card.Max.X), max(bounds.Max.Y, card.Max.Y))
		}
	}
	return bounds
}

// cardOf returns where a town's card is: beside the graph, on the town's side,
// in the order of the towns from the top.
func (b *Board) cardOf(r *rules.Room, town *rules.Post) board.Rect {
	middle, at := b.graph.Center().X, b.point(town.Point)
	above, beside := 0, 0
	for i := range r.Posts {
		other := &r.Posts[i]
		if there := b.point(other.Point); other.Kind == wire.Town && there.X <= middle == (at.X <= middle) {
			if beside++; there.Y < at.Y || there.Y == at.Y && other.ID < town.ID {
				above++
			}
		}
	}
	height, width := 1.5*b.card, cardAspect*b.card*0.8
	x, free := b.graph.Max.X+0.85, b.graph.Size().Y-height
	if at.X <= middle {
		x = b.graph.Min.X - 0.85 - width
	}
	y := board.Clamp(at.Y-height/2, b.graph.Min.Y-0.3, b.graph.Min.Y+max(free, 0)+0.3)
	if beside > 1 {
		y = b.graph.Min.Y - 0.3 + float64(above)*max((free+0.6)/float64(beside-1), 1.08*height)
	}
	return board.Box(x, y, width, height)
}

// A pose is where a train is drawn.
type pose struct {
	at, heading board.Point // The heading has length 1.
	parked      bool        // It is drawn small, beside the town that it is in.
}

func (b *Board) pose(s *board.Scene, r *rules.Room, t *rules.Train) (pose, bool) {
	l := r.Map.Line(t.Line)
	if l == nil {
		return pose{}, false
	}
	from, to := b.point(l.From), b.point(l.To)
	p, position := pose{heading: board.Pt(1, 0)}, float64(t.Position)
	if way := to.Sub(from); way.Len() > 0 {
		p.heading = way.Mul(math.Copysign(1, float64(t.Speed)) / way.Len())
	}
	// The orders for the next tick are in, so the fraction of a turn carries them out.
	_, fraction := math.Modf(s.Now)
	if !s.Still && r.Phase == wire.Running {
		position += float64(t.Speed) * fraction
	}
	p.at = from.Toward(to, board.Clamp(position/float64(l.Length), 0, 1))
	town := r.PostAt(l.PointAt(t.Position))
	if town == nil || town.Kind != wire.Town || position != float64(t.Position) {
		return p, true
	}
	slot := 0
	for i := range r.Trains {
		if other, line := &r.Trains[i], r.Map.Line(r.Trains[i].Line); other.ID < t.ID && line != nil && line.PointAt(other.Position) == town.Point {
			slot++
		}
	}
	// Parked trains fan out on the side of the town that faces away from the map.
	away := p.at.Sub(b.graph.Center())
	const perRing = 8
	fan := [perRing]float64{-0.5, 0.5, -1.5, 1.5, -2.5, 2.5, -3.5, 3.5}
	angle := math.Atan2(away.Y, away.X) + 0.46*fan[slot%perRing]
	p.at = p.at.Add(board.Pt(math.Cos(angle), math.Sin(angle)).Mul(townRadius + 0.2 + 0.22*float64(slot/perRing)))
	p.parked = true
	return p, true
}

// Pick implements [board.Board].
func (b *Board) Pick(s *board.Scene, at board.Point) string {
	r := b.room(s)
	if r == nil {
		return ""
	}
	for i := range slices.Backward(r.Trains) {
		if p, ok := b.pose(s, r, &r.Trains[i]); ok && p.at.Sub(at).Len() <= p.reach() {
			return fmt.Sprint("trains.", r.Trains[i].ID)
		}
	}
	for i := range r.Posts {
		post := &r.Posts[i]
		if b.point(post.Point).Sub(at).Len() <= townRadius {
			return fmt.Sprint("posts.", post.ID)
		}
		if seat := r.SeatOf(post.Owner); seat >= 0 && post.Kind == wire.Town && b.cardOf(r, post).Contains(at) {
			return fmt.Sprint("players.", r.Seats[seat].Player)
		}
	}
	return ""
}

func (p pose) reach() float64 {
	if p.parked {
		return 0.11
	}
	return trainLength / 2
}

// Locate implements [board.Board].
func (b *Board) Locate(s *board.Scene, path string) (board.Rect, bool) {
	branch, key, _ := strings.Cut(path, ".")
	id, err := strconv.Atoi(key)
	switch r := b.room(s); {
	case r == nil || err != nil:
	case branch == "trains" && r.Train(id) != nil:
		p, ok := b.pose(s, r, r.Train(id))
		return board.Around(p.at, p.reach()+0.03), ok
	case branch == "posts" && r.Post(id) != nil:
		return board.Around(b.point(r.Post(id).Point), townRadius+0.03), true
	case branch == "players":
		for seat := range r.Seats {
			if int(r.Seats[seat].Player) == id && r.Home(seat) != nil {
				return b.cardOf(r, r.Home(seat)), true
			}
		}
	}
	return board.Rect{}, false
}

// colors gives each seat its number for [board.Theme.Team].
func colors(r *rules.Room) []int {
	names := make([]string, len(r.Seats))
	for i, seat := range r.Seats {
		names[i] = seat.Name
	}
	return board.TeamColors(names)
}

// Standings implements [board.Summarizer].
func (*Board) Standings(m game.Machine) board.Standings {
	standings, r := board.Standings{Title: "Rating"}, m.(rules.Viewer).Room()
	if r == nil {
		return standings
	}
	for seat, color := range colors(r) {
		row := board.Standing{
			Name: safetext.Line(r.Seats[seat].Name), Color: color, Score: int64(r.Rating(seat)),
			Path: fmt.Sprint("players.", r.Seats[seat].Player),
		}
		if home := r.Home(seat); home != nil {
			row.Text = fmt.Sprintf("population %d, level %d", home.Population, home.Level)
		}
		standings.Rows = append(standings.Rows, row)
	}
	return standings
}

// Caption implements [board.Summarizer].
func (*Board) Caption(s *board.Scene) string {
	r := s.Machine.(rules.Viewer).Room()
	if r == nil {
		return "Nobody has logged in yet"
	}
	label := safetext.Clip(r.Label, 40)
	switch {
	case r.Phase == wire.Waiting:
		return fmt.Sprintf("%s: %d of %d players have joined", label, len(r.Seats), r.Size)
	case r.Phase == wire.Finished && r.Winner() != "":
		return fmt.Sprintf("%s: over, and %s has the highest rating", label, safetext.Clip(r.Winner(), 40))
	case r.Phase == wire.Finished:
		return label + ": over"
	case r.Turns > 0:
		return fmt.Sprintf("%s, on %s: %d ticks to go", label, safetext.Clip(mapName(r), 40), r.Turns-r.Tick)
	}
	return fmt.Sprintf("%s, on %s", label, safetext.Clip(mapName(r), 40))
}

func mapName(r *rules.Room) string {
	if r.Map == nil {
		return "a map that no client has asked for"
	}
	return r.Map.Name
}

// Marker implements [board.EventMarker].
func (*Board) Marker(e game.Event) board.Pin {
	switch e.Kind {
	case rules.EventCrash:
		return board.Failure
	case rules.EventFamine, rules.EventKilled, rules.EventDecline:
		return board.Loss
	case rules.EventTownLevel:
		return board.Success
	case rules.EventMoveRefused, rules.EventUpgradeRefused, rules.EventLeave, rules.EventFinish:
		return board.Note
	}
	return board.NoPin
}
