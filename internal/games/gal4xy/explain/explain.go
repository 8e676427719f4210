// Package explain retells Gal4Xy's battles duel by duel, and says why a planet
// was lost, an order refused or a player eliminated.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gal4xy/rules"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/replay"
)

// The kinds of failure.
const (
	BattleLost   = "battle-lost"
	PlanetLost   = "planet-lost"
	Eliminated   = "eliminated"
	OrderRefused = "order-refused"
	TurnTimeout  = "turn-timeout"
)

// mostOrders is how many orders to or from one sector are remembered.
const mostOrders = 12

// An Inquiry follows one recording.
type Inquiry struct {
	report   inspect.Report
	streamed bool
	draws    int64 // Before this step.
	damaged  bool  // Steps were lost, and with them the count of draws.

	// The other fields are about the current turn. The index Sectors is for events that have no sector.
	turn    int64
	sectors [wire.Sectors + 1]history
	losses  []note
}

// A note is an event and when it happened.
type note struct {
	inspect.Clue

	event game.Event
}

type history struct {
	arrivals, departures []note
	fight                []note // The ring, the duels, and the battle's summary last.
	defeated             []game.Player
}

// New begins an inquiry; streamed is true for a capture.
func New(report inspect.Report, streamed bool) *Inquiry {
	return &Inquiry{report: report, streamed: streamed}
}

func (q *Inquiry) at(s wire.Sector) *history {
	if s < 0 || s >= wire.Sectors {
		s = wire.Sectors
	}
	return &q.sectors[s]
}

func keep(notes []note, n note) []note { return append(notes[max(len(notes)-mostOrders+1, 0):], n) }

// See implements [inspect.Inquiry].
func (q *Inquiry) See(c *replay.Cursor) {
	// In a capture each player is told of a turn in a step of their own, so the turn is
	// remembered until the orders of the next one begin.
	isOrder := func(e game.Event) bool { return e.Kind == rules.EventOrder || e.Kind == rules.EventRefused }
	if q.streamed && c.Turn() > q.turn && slices.ContainsFunc(c.Step().Output.Events, isOrder) {
		q.forget(c.Turn())
	} else if q.streamed && c.Turn() > q.turn+1 {
		q.forget(c.Turn() - 1)
	}
	for i, e := range c.Step().Output.Events {
		n, here := note{inspect.Clue{Time: c.Turn(), Step: c.At(), Text: e.Text}, e}, q.at(rules.SectorOf(e))
		switch e.Kind {
		case rules.EventOrder:
			source := q.at(wire.Sector(e.Args[0]))
			here.arrivals, source.departures = keep(here.arrivals, n), keep(source.departures, n)
		case rules.EventRing:
			n.Text += q.drawBehind(c.Step(), i)
			here.fight = keep(here.fight, n)
		case rules.EventDuel, rules.EventBattle:
			here.fight = keep(here.fight, n)
		case rules.EventDefeat:
			q.defeat(n, here)
		case rules.EventLoss:
			q.loss(n, here)
		case rules.EventOut:
			q.eliminated(n)
		case rules.EventRefused:
			q.refused(n, here)
		case rules.EventTimeout:
			q.tell(inspect.Failure{Kind: TurnTimeout, Cause: "no-end", Weight: 50, Culprits: []game.Player{e.Player}}, n, nil)
		}
	}
	q.draws, q.damaged = q.draws+int64(len(c.Step().Draws)), q.damaged || c.Step().Lost
	if !q.streamed && c.Turn() != q.turn {
		q.forget(c.Turn())
	}
}

func (q *Inquiry) forget(turn int64) {
	q.turn, q.losses = turn, nil
	clear(q.sectors[:])
}

// drawBehind describes the random draw that was made just before an event of a step.
func (q *Inquiry) drawBehind(step *replay.Step, event int) string {
	for i, draw := range step.Draws {
		if draw.Purpose == rules.RingDraw && i < len(step.DrawnAt) && step.DrawnAt[i] == event {
			which := fmt.Sprint("draw ", q.draws+int64(i))
			if q.damaged {
				which = "a draw"
			}
			return fmt.Sprintf(", set by %s (%s), which gave %d of 0 to %d", which, draw.Purpose, draw.Value, draw.Bound-1)
		}
	}
	return ""
}

func (q *Inquiry) tell(f inspect.Failure, n note, before []note) {
	f.Time, f.Step, f.Player, f.Place, f.Causes = n.Time, n.Step, n.event.Player, n.event.Place, []string{f.Cause}
	f.CauseStep = n.Step
	for _, earlier := range before {
		if earlier.event.Kind == rules.EventOrder && slices.Contains(f.Culprits, earlier.event.Player) {
			f.CauseStep = earlier.Step
		}
	}
	q.report(f, func() inspect.Story {
		story := inspect.Story{Text: n.Text}
		for _, earlier := range before {
			story.Clues = append(story.Clues, earlier.Clue)
		}
		slices.SortStableFunc(story.Clues, func(a, b inspect.Clue) int { return cmp.Compare(a.Step, b.Step) })
		return story
	})
}

func (q *Inquiry) defeat(n note, here *history) {
	f := inspect.Failure{Kind: BattleLost, Cause: rules.Defeat(n.event.Args[1]).String(), Weight: 10 + int(min(max(n.event.Args[0], 0), 30))}
	here.defeated = append(here.defeated[max(len(here.defeated)-wire.MaxSeats, 0):], n.event.Player)
	fight := here.fight
	if last := len(fight) - 1; last >= 0 && fight[last].event.Kind == rules.EventBattle {
		n.Text += ", in the " + strings.Replace(fight[last].Text, fmt.Sprint(" at ", rules.SectorOf(n.event)), "", 1)
		fight = fight[:last]
	}
	for _, duel := range fight {
		switch e := duel.event; {
		case e.Kind == rules.EventRing:
			f.Weight += 20
		case e.Player == n.event.Player:
			f.Culprits = append(f.Culprits, e.Other)
		case e.Other == n.event.Player:
			f.Culprits = append(f.Culprits, e.Player)
		}
	}
	if f.Culprits == nil && n.event.Other != game.Nobody { // A stream has no duels.
		f.Culprits = []game.Player{n.event.Other}
	}
	q.tell(f, n, slices.Concat(here.arrivals, fight))
}

// by returns the notes about one player's actions.
func by(player game.Player, notes []note) []note {
	return slices.DeleteFunc(slices.Clone(notes), func(n note) bool { return n.event.Player != player })
}

func (q *Inquiry) loss(n note, here *history) {
	f := inspect.Failure{Kind: PlanetLost, Cause: "undefended", Weight: 45, Culprits: []game.Player{n.event.Other}}
	if slices.Contains(here.defeated, n.event.Player) {
		f.Cause, f.Weight = "defence-beaten", 55
	} else {
		n.Text += ": no ship defended it"
	}
	q.losses = append(q.losses[max(len(q.losses)-wire.Sectors, 0):], n)
	q.tell(f, n, slices.Concat(by(n.event.Player, here.departures), here.arrivals, here.fight))
}

func (q *Inquiry) eliminated(n note) {
	f, losses := inspect.Failure{Kind: Eliminated, Cause: "last-planet-lost", Weight: 100}, by(n.event.Player, q.losses)
	for _, loss := range losses {
		if n.event.Place = loss.event.Place; !slices.Contains(f.Culprits, loss.event.Other) {
			f.Culprits = append(f.Culprits, loss.event.Other)
		}
	}
	q.tell(f, n, losses)
}

func (q *Inquiry) refused(n note, here *history) {
	f := inspect.Failure{Kind: OrderRefused, Cause: rules.Cause(n.event), Weight: 60, Culprits: []game.Player{n.event.Player}}
	n.Text = strings.TrimSuffix(n.Text, " ("+f.Cause+")")
	var before []note
	if f.Cause == rules.CauseNoFleet || f.Cause == rules.CauseSmallFleet { // Ships leave as soon as they are ordered to.
		before = slices.Concat(by(n.event.Player, here.departures), by(n.event.Player, here.arrivals))
	}
	q.tell(f, n, before)
}

// Finish implements [inspect.Inquiry].
func (q *Inquiry) Finish() []string {
	if q.streamed {
		return []string{"a capture holds only what its connections were told: the duels, the ring and the orders of other players are in the server's own recording"}
	}
	return nil
}
