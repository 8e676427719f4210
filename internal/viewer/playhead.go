// Package viewer decides what is shown of a recording. It uses no widgets and no sockets, and the
// window and the export command share it. A [Playhead] turns one moment into a scene for the
// game's board. [PNG] and [GIF] write such scenes to files. A [Session] adds what the window
// needs: playback, selection, failures and bookmarks.
package viewer

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/replay"
)

const (
	// maxEvents bounds the events of a scene; the newest are kept.
	maxEvents = 30_000
	// untimedPace is the steps shown in a second of a log that has no times.
	untimedPace = 60
)

// A Playhead is the moment of a recording that is shown. It may lie between two steps. Its recent
// events are the same whether it played or jumped there. Only one goroutine may use it at a time.
type Playhead struct {
	// Hint, if not nil, returns a step shortly before a moment, so that no search is needed.
	Hint func(moment float64) (step int64, ok bool)

	rec   *replay.Recording
	board board.Board
	room  string
	shown *replay.Cursor
	// A cursor cannot know the time of its next step without making that step. So this second
	// cursor is on the step shown or on the one after it.
	ahead  *replay.Cursor
	events []board.Past
	now    float64
	still  bool
	lost   bool // The last move failed, so the next starts from nothing.
}

// NewPlayhead returns a playhead before the first step. Room is that of the recording's
// focus, or "".
func NewPlayhead(rec *replay.Recording, room string) (*Playhead, error) {
	drawable, ok := rec.Game().(board.Drawable)
	if !ok {
		return nil, fmt.Errorf("%s has no board to draw", rec.Header().Game)
	}
	return &Playhead{rec: rec, board: drawable.Board(), room: room, shown: rec.Cursor(), ahead: rec.Cursor(), still: true}, nil
}

// Moment returns when a cursor's step happened, in turns; in a log that has no
// times, in steps.
func Moment(c *replay.Cursor) float64 {
	return clockOf(c.Recording()).moment(c)
}

// A clock is what Moment needs to know of a recording.
type clock struct {
	untimed    bool
	resolution game.Time // 0 unless steps have a time within their turn.
}

func clockOf(rec *replay.Recording) clock {
	h := rec.Header()
	if h.Capture {
		return clock{untimed: h.Untimed}
	}
	return clock{resolution: h.Resolution}
}

func (k clock) moment(c *replay.Cursor) float64 {
	if k.untimed {
		return float64(max(c.At(), 0))
	}
	turn := c.Turn()
	if k.resolution == 0 {
		return float64(turn)
	}
	within := c.Step().Time - game.Time(turn)*k.resolution
	return float64(turn) + float64(min(max(within, 0), k.resolution-1))/float64(k.resolution)
}

// InRoom reports whether an event belongs to the room that a machine shows. With
// no room chosen, that is its first.
func InRoom(m game.Machine, room, eventRoom string) bool {
	if eventRoom == "" || room != "" {
		return eventRoom == "" || eventRoom == room
	}
	house, ok := m.(game.House)
	return !ok || len(house.Rooms()) == 0 || house.Rooms()[0] == eventRoom
}

// Board returns the game's board.
func (r *Playhead) Board() board.Board { return r.board }

// Cursor returns the cursor on the step shown, to be read and not moved.
func (r *Playhead) Cursor() *replay.Cursor { return r.shown }

// Now returns the moment shown.
func (r *Playhead) Now() float64 { return r.now }

// Still reports whether the moment is exactly one step.
func (r *Playhead) Still() bool { return r.still }

// AtEnd reports whether the step shown is the last so far.
func (r *Playhead) AtEnd() bool { return r.shown.At() >= r.rec.Last() }

// Pace returns the turns a second of normal speed.
func (r *Playhead) Pace() float64 {
	if r.rec.Header().Untimed {
		return untimedPace
	}
	pace := r.board.Traits().Pace
	if !(pace > 0) {
		pace = 1
	}
	if played := r.Played(); played > 0 {
		return min(pace, played)
	}
	return pace
}

// Played returns the turns a second at which the game was being played, or 0.
func (r *Playhead) Played() float64 {
	if controller, ok := r.board.(board.ServerController); ok {
		return float64(controller.Speed(r.shown.Machine()))
	}
	return 0
}

// Scene returns the moment as a board draws it. It is valid until the playhead moves.
func (r *Playhead) Scene(theme *board.Theme) *board.Scene {
	return &board.Scene{
		Machine: r.shown.Machine(), Now: r.now, Still: r.still, Events: r.events, Theme: theme, Viewer: game.Nobody,
		Untimed: r.rec.Header().Untimed,
	}
}

// Go shows a moment as people write it: exactly one step.
func (r *Playhead) Go(m replay.Moment) error {
	from := r.shown.At()
	if err := r.shown.Go(m); err != nil {
		return errors.Join(err, r.shown.SeekStep(from))
	}
	if turn, ok := m.Turn(); ok {
		return r.settle(from, float64(turn))
	}
	return r.settle(from, 0)
}

// Step shows the step after or before this one, and reports whether there is one.
func (r *Playhead) Step(forward bool) (bool, error) {
	from, move := r.shown.At(), r.shown.Back
	if forward {
		move = r.shown.Next
	}
	moved := move()
	if err := r.shown.Err(); err != nil {
		return false, errors.Join(err, r.shown.SeekStep(from))
	}
	return moved, r.settle(from, 0)
}

// Freeze makes the moment exactly that of the step shown, or the start of this
// turn if nothing has happened in it yet.
func (r *Playhead) Freeze() error {
	if r.AtEnd() {
		return r.settle(r.shown.At(), 0)
	}
	return r.settle(r.shown.At(), math.Floor(r.now))
}

// settle gathers the events up to the shown cursor, which was on step from. The
// moment is that step's, but not before the earliest.
func (r *Playhead) settle(from int64, earliest float64) error {
	now, step := max(Moment(r.shown), earliest), r.shown.At()
	err := r.gather(from, now, step, step < from || now < r.now)
	r.now, r.still = now, true
	return err
}

// Seek shows the last step at or before a moment, with its effects as they are
// at that moment.
func (r *Playhead) Seek(now float64) error {
	from := r.shown.At()
	if err := r.gather(from, now, math.MaxInt64, now < r.now); err != nil {
		return err
	}
	r.now, r.still = now, false
	return nil
}

// gather moves the ahead cursor up to a moment or a step, whichever comes first. It then updates
// the shown cursor and the events.
func (r *Playhead) gather(reached int64, now float64, last int64, back bool) error {
	clock, oldest := clockOf(r.rec), now-r.board.Traits().Memory
	jumped := back || r.lost || oldest > r.now+1
	if jumped {
		if err := r.rewind(oldest); err != nil {
			return err
		}
		reached, r.events = r.ahead.At(), r.events[:0]
		r.take(clock.moment(r.ahead))
	}
	r.lost = true
	for reached < last && (r.ahead.At() > reached || r.ahead.Next()) {
		at := clock.moment(r.ahead)
		if at > now && reached >= 0 {
			break
		}
		if reached = r.ahead.At(); at >= oldest {
			r.take(at)
		}
		if jumped && at >= now-2 && reached < last { // The shown cursor need not replay the whole way again.
			r.shown.Learn(r.ahead)
			jumped = false
		}
	}
	stale := sort.Search(len(r.events), func(i int) bool { return r.events[i].At >= oldest })
	r.events = r.events[max(stale, len(r.events)-maxEvents):]
	if err := errors.Join(r.ahead.Err(), r.shown.SeekStep(reached)); err != nil {
		return err
	}
	r.lost = false
	return nil
}

// rewind puts the ahead cursor on a step before a moment.
func (r *Playhead) rewind(moment float64) error {
	turn := int64(math.Ceil(moment)) - 1
	if turn < 0 {
		return r.ahead.SeekStep(-1)
	}
	if r.Hint != nil {
		if step, ok := r.Hint(moment); ok {
			return r.ahead.SeekStep(step)
		}
	}
	target := replay.AtTurn(turn)
	if r.rec.Header().Untimed {
		target = replay.AtStep(min(turn, r.rec.Last()))
	}
	if err := r.ahead.Go(target); err != nil && !errors.Is(err, replay.ErrRange) {
		return err
	}
	return r.ahead.SeekStep(r.ahead.At()) // It may have stopped at an end, or before damage.
}

// take keeps the events of the ahead cursor's step.
func (r *Playhead) take(at float64) {
	step := r.ahead.Step()
	for _, e := range step.Output.Events {
		if InRoom(r.ahead.Machine(), r.room, e.Room) {
			r.events = append(r.events, board.Past{Event: e, Step: step.Number, At: at})
		}
	}
	if len(r.events) > 2*maxEvents {
		r.events = r.events[len(r.events)-maxEvents:]
	}
}
