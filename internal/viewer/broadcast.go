package viewer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

const (
	// TrailTurns is for how long the hearers of a broadcast are followed.
	TrailTurns = 60
	maxTrail   = 16
	// maxTrailSteps bounds that search in a log whose time does not move.
	maxTrailSteps = 50_000
)

// A Call is a broadcast, with what its hearers did next.
type Call struct {
	Event   game.Event
	Hearers []Hearer
}

// A Hearer is a player who heard a broadcast.
type Hearer struct {
	inspect.Hearer

	Trail []game.Place // Where it stood, and each place that it went to in the next [TrailTurns].
	Next  string       // The same in words: "went to (3,4), 2 closer".
}

type caller struct {
	query[int64, *Call]

	cursor *replay.Cursor
}

// Call returns the broadcast of the step shown, once its hearers have been found. It returns nil
// if there is none, or while the game is playing.
func (s *Session) Call() *Call {
	broadcaster, ok := s.Rec.Game().(inspect.Broadcaster)
	if !ok || s.Moving() || s.scrubbing ||
		!slices.ContainsFunc(s.Cursor().Step().Output.Events, func(e game.Event) bool { return broadcaster.TextInEvent(e) != "" }) {
		return nil
	}
	step, c := s.Step(), &s.work.call
	period := s.period(s.playhead.Scene(s.Theme))
	call, fresh := c.ask(s, step, func(ctx context.Context) (call *Call) {
		// An error leaves the panel without hearers. The playhead reports a file that cannot be read.
		_ = broadcaster.Broadcasts(ctx, c.cursor.Recording(), step, step, func(b inspect.Broadcast) bool {
			call = follow(c.cursor, b, period)
			return false
		})
		return call
	})
	if !fresh {
		return nil
	}
	return call
}

// follow finds where the hearers of a broadcast went. Period is the size of a board that wraps.
func follow(c *replay.Cursor, b inspect.Broadcast, period board.Point) *Call {
	call, index := &Call{Event: b.Event}, map[game.Player]int{}
	for i, h := range b.Hearers {
		call.Hearers, index[h.Player] = append(call.Hearers, Hearer{Hearer: h, Trail: []game.Place{h.Place}}), i
	}
	for err := c.SeekStep(b.Step); err == nil && c.Next() && c.Turn() <= b.Time+TrailTurns && c.At() < b.Step+maxTrailSteps; {
		for _, e := range c.Step().Output.Events {
			who := e.Other // An event's place is that of the player who was acted on, if there is one.
			if who == game.Nobody {
				who = e.Player
			}
			if i, heard := index[who]; heard && e.Place.Known {
				if h := &call.Hearers[i]; e.Place != h.Trail[len(h.Trail)-1] && len(h.Trail) < maxTrail {
					h.Trail = append(h.Trail, e.Place)
				}
			}
		}
	}
	for i := range call.Hearers {
		call.Hearers[i].Next = describeTrail(call.Hearers[i].Trail, b.Event.Place, period)
	}
	return call
}

func describeTrail(trail []game.Place, sender game.Place, period board.Point) string {
	first, last := trail[0], trail[len(trail)-1]
	text := fmt.Sprintf("went to (%d,%d)", last.X, last.Y)
	distance := func(p game.Place) int {
		way := shortestWay(board.Pt(float64(sender.X-p.X), float64(sender.Y-p.Y)), period)
		return int(math.Abs(way.X) + math.Abs(way.Y))
	}
	switch gained := distance(first) - distance(last); {
	case !last.Known:
		return "its place is unknown"
	case len(trail) == 1 && last == sender:
		return "stayed with the sender"
	case len(trail) == 1:
		return "did not move"
	case !sender.Known || !first.Known:
		return text
	case last == sender:
		return "reached the sender's place"
	case gained > 0:
		return fmt.Sprintf("%s, %d closer", text, gained)
	case gained < 0:
		return fmt.Sprintf("%s, %d further away", text, -gained)
	}
	return text + ", no closer"
}

// period returns the size of a board that wraps, and zero for any other.
func (s *Session) period(scene *board.Scene) board.Point {
	if !s.Board().Traits().Wrap {
		return board.Point{}
	}
	return s.Board().Bounds(scene).Size()
}

// shortestWay returns a way that ends at the same place, and crosses the board's edge if that is shorter.
func shortestWay(way, period board.Point) board.Point {
	if period != (board.Point{}) {
		way = board.Pt(math.Remainder(way.X, period.X), math.Remainder(way.Y, period.Y))
	}
	return way
}

// drawCall marks the sender of a broadcast, and draws the trails of the hearers in its team.
func (s *Session) drawCall(c *board.Canvas, scene *board.Scene, call *Call) {
	where := func(p game.Place) (board.Point, bool) {
		at, seen := s.lens.Where(board.Cell(int(p.X), int(p.Y)).Center())
		return at, seen && p.Known
	}
	for _, h := range call.Hearers {
		if h.Team != call.Event.Team && h.Player != s.SelectedPlayer() {
			continue
		}
		for i := 1; i < len(h.Trail); i++ {
			from, seen := where(h.Trail[i-1])
			to, alsoSeen := where(h.Trail[i])
			switch {
			case !seen || !alsoSeen || to.Sub(from).Len() > 2*scene.Zoom: // It crossed the picture's edge.
			case i == len(h.Trail)-1:
				c.Arrow(from, to, 2.5, s.Theme.Text)
			default:
				c.Line(from, to, 2.5, s.Theme.Text)
			}
		}
	}
	if at, seen := where(call.Event.Place); seen {
		c.Ring(at, max(scene.Zoom*0.62, 9), 2.5, s.Theme.Text)
	}
}
