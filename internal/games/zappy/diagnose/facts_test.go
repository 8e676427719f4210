package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// facts are all that a journal holds, kept whole. They share no code with the diagnosis.
type facts struct {
	rec    *replay.Recording
	times  []int64 // Of each step.
	events []fact
	lives  map[game.Player]*life
}

type fact struct {
	game.Event
	time, step int64
}

type life struct {
	team       string
	events     []fact
	sent, told []fact // Lines, in Text.
}

func readFacts(tb testing.TB, rec *replay.Recording) *facts {
	f := &facts{rec: rec, lives: map[game.Player]*life{}}
	seats := map[game.Conn]*life{}
	c := rec.Cursor()
	for step := range c.Steps() {
		now := fact{time: c.Turn(), step: step.Number}
		f.times = append(f.times, now.time)
		for _, e := range step.Output.Events {
			if now.Event = e; e.Kind == view.Join {
				conn := game.Conn(e.Args[0])
				seats[conn] = &life{team: e.Team}
				f.lives[e.Player] = seats[conn]
			}
			f.events = append(f.events, now)
			if l := f.lives[choose(e.Kind == view.Pushed, e.Other, e.Player)]; l != nil {
				l.events = append(l.events, now)
			}
		}
		for line := range c.Lines() {
			now.Event = game.Event{Text: string(line.Data)}
			switch l := seats[line.Conn]; {
			case line.Note != nil:
			case l != nil && line.Kind == game.Reply:
				l.told = append(l.told, now)
			case l != nil:
				l.sent = append(l.sent, now)
			}
		}
		if c.Machine().Status().Over {
			break
		}
	}
	zappytest.Must(tb, c.Err())
	return f
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (f *facts) end() int64 { return f.times[len(f.times)-1] }

// world returns the game after a step.
func (f *facts) world(step int64) view.World {
	c := f.rec.Cursor()
	if err := c.SeekStep(step); err != nil {
		panic(err)
	}
	return c.Machine().(view.World)
}

// ever reports whether something holds after any step from that one on.
func (f *facts) ever(from int64, holds func(view.World) bool) bool {
	c := f.rec.Cursor()
	for ok := c.SeekStep(max(0, from-1)) == nil; ok; ok = c.Next() {
		if holds(c.Machine().(view.World)) {
			return true
		}
	}
	return false
}

// command returns the command that an event shows to have been carried out or refused, or "".
func (e *fact) command() string {
	switch e.Kind {
	case view.Move:
		return "Forward"
	case view.Turn:
		return choose(wire.Facing(e.Args[1]).Right() == wire.Facing(e.Args[0]), "Right", "Left")
	case view.Take:
		return "Take " + wire.Resource(e.Args[0]).String()
	case view.Set:
		return "Set " + wire.Resource(e.Args[0]).String()
	case view.RitualStart:
		return "Incantation"
	case view.RitualRefused:
		return "Incantation (ko)"
	case view.CommandRefused:
		cmd := view.CommandOf(e.Event)
		cmd.Flaw = wire.NoFlaw
		return choose(cmd.Verb == wire.NoVerb, "an unknown command", cmd.String()) + " (ko)"
	}
	return map[string]string{
		view.Look: "Look", view.Inventory: "Inventory", view.Broadcast: "Broadcast",
		view.Slots: "Connect_nbr", view.Fork: "Fork", view.Eject: "Eject",
	}[e.Kind]
}

// count returns how many of a player's commands match, strictly between two times and with both included.
func (l *life) count(from, to int64, matches func(command string) bool) (inside, included int64) {
	for _, e := range l.events {
		if command := e.command(); command != "" && matches(command) && e.time >= from && e.time <= to {
			if included++; e.time > from && e.time < to {
				inside++
			}
		}
	}
	return inside, included
}

func (l *life) last(command string) int64 {
	for _, e := range slices.Backward(l.events) {
		if e.command() == command {
			return e.time
		}
	}
	return -1
}

func (l *life) death() (fact, bool) {
	i := slices.IndexFunc(l.events, func(e fact) bool { return e.Kind == view.Starved || e.Kind == view.Death })
	if i < 0 {
		return fact{}, false
	}
	return l.events[i], true
}

// hasLine reports whether a quoted line is among the lines, up to a time.
func hasLine(lines []fact, quoted string, by int64) bool {
	start, cut := strings.CutSuffix(quoted, "…")
	return slices.ContainsFunc(lines, func(l fact) bool {
		text := strings.Join(strings.Fields(l.Text), " ")
		return l.time <= by && (l.Text == quoted || text == quoted || cut && strings.HasPrefix(l.Text, start) ||
			strings.HasPrefix(text, quoted+" ") && !strings.Contains(quoted, " "))
	})
}
