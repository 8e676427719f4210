package rules

import (
	"fmt"

	"example.com/rewind/game"
)

// The kinds of event. A choose or became-load event is sent only to the player that it is about.
const (
	EventJoin   = "join"
	EventReady  = "ready"
	EventLeave  = "leave"
	EventStart  = "start"
	EventRound  = "round"
	EventChoose = "choose"      // Args[0] is 1 between windows.
	EventLapse  = "became-load" // Args[0] is a Lapse; Other, a dead target.
	EventLoad   = "load"
	EventShield = "shield"
	EventFire   = "fire"  // At Other; Args[0] is an Outcome.
	EventDeath  = "death" // Other is the first killer; Args[0], the victim's action.
	EventEnd    = "end"
)

// An Outcome is what came of a shot.
type Outcome int32

// The outcomes.
const (
	Killed Outcome = iota
	Blocked
	Mutual
)

// A Lapse is why a player loaded without choosing to.
type Lapse int32

// The lapses.
const (
	Silent Lapse = iota
	Absent
	NoShields
	EmptyGun
	BadTarget
	DeadTarget
)

var lapses = [...]struct{ cause, words string }{
	Silent:     {"no-choice", "made no choice in time"},
	Absent:     {"disconnected", "had hung up"},
	NoShields:  {"no-shields", "it would be the fourth shield in a row"},
	EmptyGun:   {"empty-gun", "the gun was empty"},
	BadTarget:  {"bad-target", "no opponent has that id"},
	DeadTarget: {"dead-target", "the target was dead"},
}

// String names the lapse as a cause.
func (l Lapse) String() string {
	if l < 0 || int(l) >= len(lapses) {
		return "unknown"
	}
	return lapses[l].cause
}

func (p *player) label() string { return fmt.Sprintf("#%d %s", p.ID, p.Name) }

func (p *player) event(kind, words string) game.Event {
	return game.Event{Kind: kind, Player: p.ID, Other: game.Nobody, Team: p.Name, Text: p.label() + " " + words}
}

func notice(kind string, mark game.Mark, format string, args ...any) game.Event {
	return game.Event{Kind: kind, Player: game.Nobody, Other: game.Nobody, Mark: mark, Text: fmt.Sprintf(format, args...)}
}
