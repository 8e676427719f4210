package rules

import (
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
)

// The kinds of event that are sent to everybody.
const (
	EventJoin    = "join"
	EventLeave   = "leave"
	EventStart   = "start"
	EventEnded   = "end-turn"
	EventTimeout = "timeout"
	EventOut     = "eliminated"
	EventEnd     = "end"
)

// The kinds of event that are sent only to the players involved. In a place, X is the
// column and Y the row.
const (
	EventOrder   = "order" // At the target; Args are the source sector, the ships and their kind.
	EventPlan    = "plan"  // An auto, build or produce order.
	EventRefused = "refused"
	EventBuild   = "build"
	EventBattle  = "battle" // Player is the winner, if any.
	EventDefeat  = "defeat" // Other is the winner, if any; Args are the power lost, and a Defeat.
	EventGain    = "planet-gained"
	EventLoss    = "planet-lost" // To Other.
	EventHome    = "new-home"
	EventBonus   = "bonus"
)

// The kinds of event that only a journal has.
const (
	EventRing = "ring" // Args are the draw and its bound.
	EventDuel = "duel" // Player attacks Other.
)

// RingDraw is the purpose of the draw that orders a ring.
const RingDraw = "battle-ring"

// The causes of a refusal that earlier orders and battles explain.
const (
	CauseNoFleet    = "no-fleet"
	CauseSmallFleet = "fleet-too-small"
)

// Cause names the reason for a refused event. The event's text ends with it.
func Cause(e game.Event) string {
	return strings.TrimSuffix(e.Text[strings.LastIndex(e.Text, "(")+1:], ")")
}

// A Defeat is how a fleet was lost.
type Defeat int32

// The defeats.
const (
	Outnumbered Defeat = iota
	Tie
	LostInRing // No side was stronger, but the order of the duels was against it.
)

// String names the defeat as a cause.
func (d Defeat) String() string {
	switch d {
	case Tie:
		return "tie"
	case LostInRing:
		return "lost-in-ring"
	default:
		return "outnumbered"
	}
}

func place(at wire.Sector) game.Place {
	if at == wire.Nowhere {
		return game.Place{}
	}
	return game.At(at.Column(), at.Row())
}

// SectorOf returns where an event happened, or Nowhere.
func SectorOf(e game.Event) wire.Sector {
	if !e.Place.Known {
		return wire.Nowhere
	}
	return wire.At(int(e.Place.Y), int(e.Place.X))
}

func (p *player) label() string { return fmt.Sprintf("#%d %s", p.id, p.name) }

func (p *player) event(kind string, at wire.Sector, words string) game.Event {
	return game.Event{Kind: kind, Player: p.id, Other: game.Nobody, Team: p.name, Place: place(at), Text: p.label() + " " + words}
}
