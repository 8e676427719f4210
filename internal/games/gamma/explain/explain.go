// Package explain says why Gamma refused a move or a line.
package explain

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/replay"
)

// The kinds of failure.
const (
	MoveRefused = "move-refused"
	LineError   = "line-error"
)

// An Inquiry follows one recording.
type Inquiry struct {
	report inspect.Report
	taken  memory[game.Place] // The move that last took a field.
	golden memory[int32]      // A player's golden move.
	vague  bool               // A refusal was seen without the board that caused it.
}

// New begins an inquiry.
func New(report inspect.Report) *Inquiry { return &Inquiry{report: report} }

// A move is an event and when it happened.
type move struct {
	event      game.Event
	time, step int64
}

func (m move) clue() inspect.Clue {
	return inspect.Clue{Time: m.time, Step: m.step, Text: rules.Describe(m.event)}
}

// A memory keeps at least the latest moves, and forgets those of long ago.
type memory[K comparable] struct{ recent, older map[K]move }

func (m *memory[K]) put(key K, v move) {
	const generation = 1 << 16
	if m.recent == nil || len(m.recent) == generation {
		m.recent, m.older = map[K]move{}, m.recent
	}
	m.recent[key] = v
}

func (m *memory[K]) get(key K) (move, bool) {
	if v, ok := m.recent[key]; ok {
		return v, true
	}
	v, ok := m.older[key]
	return v, ok
}

// See implements [inspect.Inquiry].
func (q *Inquiry) See(c *replay.Cursor) {
	for _, e := range c.Step().Output.Events {
		m := move{e, c.Turn(), c.At()}
		switch e.Kind {
		case rules.EventGolden:
			q.golden.put(e.Args[0], m)
			q.taken.put(e.Place, m)
		case rules.EventMove:
			q.taken.put(e.Place, m)
		case rules.EventRefused:
			q.refused(m, c.Machine())
		case rules.EventBadLine:
			f := failure(m, LineError, "bad-line", 30)
			q.report(f, func() inspect.Story { return inspect.Story{Text: e.Text} })
		}
	}
}

func failure(m move, kind, cause string, weight int) inspect.Failure {
	return inspect.Failure{
		Kind: kind, Cause: cause, Causes: []string{cause}, Weight: weight,
		Time: m.time, Step: m.step, CauseStep: m.step, Player: m.event.Player, Place: m.event.Place,
	}
}

// refused reports a refusal. It changed nothing, so the machine is as the move found it.
func (q *Inquiry) refused(m move, machine game.Machine) {
	e, cause := m.event, rules.Cause(m.event)
	f := failure(m, MoveRefused, cause, 20)
	earlier, known := move{}, false
	switch cause {
	case rules.CauseOccupied:
		earlier, known = q.taken.get(e.Place)
		if e.Other != game.Nobody {
			f.Culprits = []game.Player{e.Other}
		}
	case rules.CauseSpent:
		earlier, known = q.golden.get(e.Args[0])
	case rules.CauseMoverLimit:
		f.Weight = 40
	case rules.CauseVictimLimit:
		f.Weight = 60
	}
	if known {
		f.CauseStep = earlier.step
	}
	board := rules.BoardAt(machine, e)
	whole := board != nil
	q.vague = q.vague || !whole && f.Weight > 20
	q.report(f, func() inspect.Story {
		story := inspect.Story{Text: e.Text}
		if known {
			story.Clues = append(story.Clues, earlier.clue())
		}
		if whole {
			measure(&story, m, board)
		}
		return story
	})
}

// measure adds the player's areas to the explanation of a move that the area limit refused.
func measure(story *inspect.Story, m move, board *engine.Board) {
	limited := engine.Player(m.event.Args[0])
	switch rules.Cause(m.event) {
	case rules.CauseMoverLimit:
	case rules.CauseVictimLimit:
		limited = engine.Player(m.event.Args[1])
		var sizes []string
		for _, size := range board.SplitSizes(uint32(m.event.Place.X), uint32(m.event.Place.Y)) {
			sizes = append(sizes, strconv.Itoa(size))
		}
		last := len(sizes) - 1
		story.Text += fmt.Sprintf("; the pieces would hold %s and %s fields", strings.Join(sizes[:last], ", "), sizes[last])
	default:
		return
	}
	const mostListed = 6
	var areas []string
	for _, a := range board.AreasOf(limited, mostListed) {
		areas = append(areas, fmt.Sprintf("%d from (%d,%d)", a.Size, a.X, a.Y))
	}
	if more := board.Areas(limited) - mostListed; more > 0 {
		areas = append(areas, fmt.Sprintf("and %d more areas", more))
	}
	text := fmt.Sprintf("the fields in #%d's areas: %s", limited, strings.Join(areas, ", "))
	story.Clues = append(story.Clues, inspect.Clue{Time: m.time, Step: m.step, Text: text})
}

// Finish implements [inspect.Inquiry].
func (q *Inquiry) Finish() []string {
	if q.vague {
		return []string{"the sizes of areas are told only when the recording has a player's own lines"}
	}
	return nil
}
