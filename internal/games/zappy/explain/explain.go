// Package explain gives the causes of what goes wrong for Zappy players.
//
// It reads the events of a journal or a capture once, in order. It remembers a
// little about each living player, each ritual under way and each tile, so its
// memory does not grow with the length of a game. A failure is put into words
// only if its receiver asks.
//
// The culprit of a failure is whoever made the change after which a condition
// never held again, which need not be the last to touch the tile.
package explain

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// The kinds of failure.
const (
	ritualRefused  = "ritual-refused"
	ritualFailed   = "ritual-failed"
	ritualMissed   = "ritual-missed" // The others rose, and this member was told ko.
	starved        = "starved"
	commandRefused = "command-refused"
	commandDropped = "command-dropped"
)

// unknown is the cause of any kind of failure that the traffic does not explain.
const unknown = "unknown"

// Kinds lists the kinds of failure.
func Kinds() []string {
	return []string{ritualRefused, ritualFailed, ritualMissed, starved, commandRefused, commandDropped}
}

// An Inquiry follows one recording. It implements [inspect.Inquiry].
type Inquiry struct {
	report  inspect.Report
	capture bool
	timed   bool

	world view.World
	now   moment
	later []game.Event // The events of this step that follow the present one.

	tiles   []*tile // By row, as on the largest map.
	lives   map[game.Player]*life
	rituals map[int32]*ritual
	success *ritual // The ritual that has just succeeded, if any.
	teams   []string
	cone    []wire.Point
}

// New begins an inquiry.
func New(rec *replay.Recording, report inspect.Report) *Inquiry {
	return &Inquiry{
		report: report, capture: rec.Header().Capture, timed: !rec.Header().Untimed,
		tiles: make([]*tile, wire.MaxSide*wire.MaxSide), teams: []string{""},
		lives: map[game.Player]*life{}, rituals: map[int32]*ritual{},
	}
}

// See implements [inspect.Inquiry].
func (q *Inquiry) See(c *replay.Cursor) {
	step := c.Step()
	if step.Lost { // What led up to the state after damage is not known.
		clear(q.tiles)
		clear(q.lives)
		clear(q.rituals)
	}
	events := step.Output.Events
	if len(events) == 0 && q.world != nil {
		return
	}
	q.world, _ = c.Machine().(view.World)
	q.now = moment{order: step.Number << orderBits, turn: int64(q.world.Now() / wire.Unit)}
	for i := range events {
		if i < 1<<orderBits-1 {
			q.now.order++
		}
		q.later = events[i+1:]
		q.see(&events[i])
	}
}

func (q *Inquiry) see(e *game.Event) {
	switch e.Kind {
	case view.CommandStarted:
	case view.CommandReceived:
		if wire.Verb(e.Args[0]) == wire.Incantation {
			q.life(e.Player, e.Team).asked = q.now
		}
	case view.Speed:
		q.speedChanged(e)
	case view.Take, view.Set, view.Refill, view.Consume, view.TileSet:
		q.stockChanged(e)
	case view.Move, view.Teleport, view.Pushed, view.Join, observe.Sighted:
		q.moved(e)
	case view.Look:
		q.looked(e)
	case view.Turn, view.Inventory, view.Broadcast, view.Fork, view.Eject, view.Meal, view.InventorySet:
		q.acted(e)
	case view.Level:
		q.rose(e)
	case view.Starved, view.Death:
		q.died(e)
	case view.RitualStart, view.RitualMember:
		q.began(e)
	case view.RitualEnd, view.RitualFailed:
		q.ended(e)
	case view.RitualMissed:
		q.missed(e)
	case view.RitualRefused:
		q.refusedRitual(e)
	case view.CommandRefused:
		q.refusedCommand(e)
	case view.CommandDropped:
		q.dropped(e)
	case view.JoinRefused:
		q.refusedJoin(e)
	}
}

// Finish implements [inspect.Inquiry]. Nothing is ever held back.
func (q *Inquiry) Finish() (remarks []string) {
	o, ok := q.world.(*observe.Observer)
	if !ok {
		return nil
	}
	dialect := o.Dialect()
	remarks = dialect.Notes()
	if odd := o.Odd().Total(); odd > 0 {
		remarks = append(remarks, fmt.Sprintf(
			"%s of the server made no sense, so its faults may be among the causes: see rewind log --kind %s, and rewind check.",
			count(int(odd), "line"), observe.OddLine))
	}
	return remarks
}

// failure begins the report of what befell the player of an event.
func (q *Inquiry) failure(kind string, e *game.Event, weight int) inspect.Failure {
	return inspect.Failure{
		Kind: kind, Time: q.now.turn, Step: q.now.step(), CauseStep: q.now.step(),
		Cause: unknown, Player: e.Player, Place: e.Place, Weight: weight,
	}
}

// hearsPlayers reports whether the recording shows the commands that no GUI is told of.
func (q *Inquiry) hearsPlayers() bool {
	o, ok := q.world.(*observe.Observer)
	return !ok || o.Dialect().Players
}

// slack returns the time units by which a capture may misplace a reply among the GUI's lines.
func (q *Inquiry) slack() int64 {
	if !q.capture {
		return -1
	}
	return 2 + int64(q.world.Setup().Frequency)/10
}
