package view

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// wordings has the text for each kind of event. In braces, a letter says how to word a
// field, and a digit names one of Args; see [field].
var wordings = map[string]string{
	CommandReceived: "{p} sent {q}",
	CommandStarted:  "{p} began {q}",
	CommandDropped:  "{p}'s {q} was dropped: {w}",
	CommandRefused:  "{p}'s {q} was refused: {w}",
	Look:            "{p} looked {f0} from {a}",
	Inventory:       "{p} checked its inventory: {n0} food",
	Slots:           "{p} counted its team's slots: {n0}",
	Take:            "{p} took 1 {r0} at {a}, leaving {n1}",
	Set:             "{p} set 1 {r0} at {a}, making {n1}",
	Move:            "{p} moved {f2} to {a}",
	Turn:            "{p} turned {f0} at {a}",
	Broadcast:       "{p} broadcast {q} from {a}",
	Fork:            "{p} began to lay an egg at {a}",
	Eject:           "{p} ejected {f2} at {a}: {n0} pushed, {n1} destroyed",
	Pushed:          "{p} pushed {o} from ({n0},{n1}) to {a}",
	EggLaid:         "{p} laid egg {n0} of team {t} at {a}",
	EggDestroyed:    "{p} destroyed egg {n0} at {a}",
	Refill:          "{n2} {r0} appeared at {a}, making {n1}",
	Join:            "{p} joined team {t} at {a}, facing {f2}",
	JoinRefused:     "connection {n0} could not join as {q}: {w}",
	Spectator:       "connection {n0} became a GUI",
	Meal:            "{p} ate, and has {n0} food left",
	Starved:         "{p} starved at {a}, at level {n0}",
	Death:           "{p} {d} at {a}, at level {n0}",
	RitualRefused:   "{p}'s ritual {l1} at {a} was refused: {w}",
	RitualStart:     "{p} began ritual {l1} at {a} with {c2}",
	RitualMember:    "{p} takes part in ritual {l1} at {a}",
	RitualEnd:       "ritual {l1} at {a} succeeded for {c2}",
	RitualFailed:    "ritual {l1} at {a} failed: {w}",
	RitualMissed:    "{p} did not rise in ritual {l1}",
	Consume:         "a ritual used {m2} {r0} at {a}, leaving {n1}",
	Level:           "{p} reached level {n0}",
	Console:         "the console said {q}",
	TileSet:         "{r0} at {a} became {n1}",
	InventorySet:    "{p}'s {r0} became {n1}",
	Teleport:        "{p} jumped from ({n0},{n1}) to {a}",
	Speed:           "f went from {n1} to {n0}",
	Message:         "the server said {q}",
	Win:             "team {t} won: {w}",
}

// Describe describes an event in a few words. Clients' text is quoted, so the result
// is safe on a terminal.
func Describe(e game.Event) string {
	wording, known := wordings[e.Kind]
	switch {
	case !known:
		return strings.TrimSpace(e.Kind + " " + bare(e.Text))
	case e.Kind == Win && e.Team == "":
		wording = "the game ended with no winner: {w}"
	case e.Kind == Death && e.Text != "":
		wording += ": {q}"
	case e.Kind == RitualRefused && ReasonOf(e) == TopLevel:
		wording = "{p}'s ritual at {a} was refused: {w}"
	}
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(wording, "{")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		var name string
		name, wording, _ = strings.Cut(rest, "}")
		if len(name) == 1 {
			text.WriteString(field(e, name[0]))
		} else {
			text.WriteString(argument(name[0], e.Args[name[1]-'0']))
		}
	}
}

func field(e game.Event, name byte) string {
	switch name {
	case 'p':
		if e.Player == game.Nobody && (e.Kind == EggLaid || e.Kind == Broadcast) {
			return "the server"
		}
		return playerName(e.Player)
	case 'o':
		return playerName(e.Other)
	case 't':
		if e.Team == "" {
			return "?"
		}
		return bare(e.Team)
	case 'a':
		if !e.Place.Known {
			return "(?,?)"
		}
		return fmt.Sprintf("(%d,%d)", e.Place.X, e.Place.Y)
	case 'q':
		return quote(e.Text)
	case 'd':
		if reason := ReasonOf(e); reason >= Hunger && reason <= Killed {
			return reason.String()
		}
		return "died"
	}
	return ReasonOf(e).String()
}

func argument(form byte, n int32) string {
	switch {
	case form == 'm':
		return strconv.Itoa(int(-n))
	case form == 'f' && !wire.Facing(n).Valid():
		return "ahead"
	case form == 'f':
		return wire.Facing(n).String()
	case n == Unknown:
		return "?"
	case form == 'r':
		return wire.Resource(n).String()
	case form == 'l':
		return fmt.Sprintf("%d→%d", n, n+1)
	case form == 'c' && n == 1:
		return "1 player"
	case form == 'c':
		return fmt.Sprintf("%d players", n)
	}
	return strconv.Itoa(int(n))
}

func playerName(id game.Player) string {
	if id == game.Nobody {
		return "somebody"
	}
	return "#" + strconv.Itoa(int(id))
}

func quote(text string) string {
	const longest = 80
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "…"
	}
	return strconv.Quote(text)
}

// bare quotes a text only if it needs escapes.
func bare(text string) string {
	if quoted := quote(text); quoted != `"`+text+`"` {
		return quoted
	}
	return text
}
