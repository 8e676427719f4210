// Package explain says who shot whom in Zerozeroseven, and why a choice became a load. It
// reads only events, so it also works on a spectator's stream.
package explain

import (
	"cmp"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zerozeroseven/rules"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/replay"
)

// The kinds of failure.
const (
	Death      = "death"
	BecameLoad = "became-load"
)

// An Inquiry follows one recording.
type Inquiry struct {
	report   inspect.Report
	streamed bool
	players  [wire.MaxPlayers + 1]history
}

// A history is what explains one player's round.
type history struct {
	choices []inspect.Clue // The latest of this round.
	lapse   *rules.Lapse   // This round's.
	lapsed  inspect.Clue
	shields []inspect.Clue // In a row.
	emptied []inspect.Clue // The shot that left the gun empty.
	gone    []inspect.Clue // The hanging up.
	death   []inspect.Clue
}

// New begins an inquiry; streamed is true for a capture.
func New(report inspect.Report, streamed bool) *Inquiry {
	return &Inquiry{report: report, streamed: streamed}
}

// of returns a player's history. All unknown ids share one history.
func (q *Inquiry) of(id game.Player) *history {
	if id < 0 || id > wire.MaxPlayers {
		id = 0
	}
	return &q.players[id]
}

// See implements [inspect.Inquiry].
func (q *Inquiry) See(c *replay.Cursor) {
	events, resolved := c.Step().Output.Events, false
	for _, e := range events {
		h, clue := q.of(e.Player), inspect.Clue{Time: c.Turn(), Step: c.At(), Text: e.Text}
		switch e.Kind {
		case rules.EventJoin:
			*h = history{}
		case rules.EventLeave:
			h.gone = []inspect.Clue{clue}
		case rules.EventChoose:
			h.choices = latest(h.choices, clue)
		case rules.EventLapse:
			q.lapse(e, clue)
		case rules.EventLoad:
			h.shields, h.emptied, resolved = nil, nil, true
		case rules.EventShield:
			h.shields, resolved = latest(h.shields, clue), true
		case rules.EventFire:
			h.shields, h.emptied, resolved = nil, []inspect.Clue{clue}, true
		case rules.EventDeath:
			h.death = []inspect.Clue{clue}
			q.death(e, clue, events)
		}
	}
	for i := 0; resolved && i < len(q.players); i++ {
		q.players[i].choices, q.players[i].lapse = nil, nil
	}
}

// latest adds a clue to the last few.
func latest(clues []inspect.Clue, clue inspect.Clue) []inspect.Clue {
	return append(clues[max(len(clues)-wire.MaxShields+1, 0):], clue)
}

func (q *Inquiry) tell(f inspect.Failure, now inspect.Clue, clues []inspect.Clue) {
	f.Time, f.Step, f.Cause = now.Time, now.Step, f.Causes[0]
	q.report(f, func() inspect.Story {
		slices.SortStableFunc(clues, func(a, b inspect.Clue) int { return cmp.Compare(a.Step, b.Step) })
		return inspect.Story{Text: now.Text, Clues: clues}
	})
}

// lapse reports an illegal choice. Choosing nothing is how people load, so that
// is only remembered, in case the player dies of it.
func (q *Inquiry) lapse(e game.Event, now inspect.Clue) {
	h, reason := q.of(e.Player), rules.Lapse(e.Args[0])
	h.lapse, h.lapsed = &reason, now
	var before []inspect.Clue
	switch reason {
	case rules.Silent, rules.Absent:
		return
	case rules.NoShields:
		before = h.shields
	case rules.EmptyGun:
		if before = h.emptied; before == nil {
			now.Text += ", as it had been from the start"
		}
	case rules.DeadTarget:
		before = q.of(e.Other).death
	case rules.BadTarget:
	}
	f := inspect.Failure{
		Kind: BecameLoad, Causes: []string{reason.String()}, Weight: 40,
		Player: e.Player, Culprits: []game.Player{e.Player}, CauseStep: h.chosenAt(now.Step),
	}
	q.tell(f, now, slices.Concat(before, h.choices))
}

// chosenAt returns the step of the choice that counted, if it is known.
func (h *history) chosenAt(otherwise int64) int64 {
	if len(h.choices) == 0 {
		return otherwise
	}
	return h.choices[len(h.choices)-1].Step
}

func (q *Inquiry) death(e game.Event, now inspect.Clue, round []game.Event) {
	h := q.of(e.Player)
	f := inspect.Failure{Kind: Death, Causes: []string{"shot-loading"}, Weight: 70, Player: e.Player, CauseStep: q.of(e.Other).chosenAt(now.Step)}
	if wire.Action(e.Args[0]) == wire.Fire {
		f.Causes[0] = "shot-firing-elsewhere"
	}
	clues := slices.Clone(h.choices)
	if h.lapse != nil {
		f.Causes, f.Weight = append(f.Causes, h.lapse.String()), 90
		clues = slices.Concat(clues, h.gone, []inspect.Clue{h.lapsed})
	}
	for _, shot := range round {
		if shot.Kind != rules.EventFire || shot.Other != e.Player {
			continue
		}
		if rules.Outcome(shot.Args[0]) == rules.Killed {
			f.Culprits = append(f.Culprits, shot.Player)
		}
		choices := q.of(shot.Player).choices
		clues = append(clues, choices[max(len(choices)-1, 0):]...)
		clues = append(clues, inspect.Clue{Time: now.Time, Step: now.Step, Text: shot.Text})
	}
	q.tell(f, now, clues)
}

// Finish implements [inspect.Inquiry].
func (q *Inquiry) Finish() []string {
	if q.streamed {
		return []string{"choices are secret, so a capture shows one that became a load only if it holds that player's own connection"}
	}
	return nil
}
