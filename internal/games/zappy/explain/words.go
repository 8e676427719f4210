package explain

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
)

// A story gathers clues in any order.
type story struct {
	Text  string
	clues []clue
}

type clue struct {
	moment
	text string
}

// add notes a clue, unless its moment never came.
func (s *story) add(m moment, format string, args ...any) {
	if m.happened() {
		s.clues = append(s.clues, clue{m, fmt.Sprintf(format, args...)})
	}
}

func (s *story) done() inspect.Story {
	slices.SortStableFunc(s.clues, func(a, b clue) int { return cmp.Compare(a.order, b.order) })
	told := inspect.Story{Text: s.Text}
	for _, c := range s.clues {
		told.Clues = append(told.Clues, inspect.Clue{Time: c.turn, Step: c.step(), Text: c.text})
	}
	return told
}

var (
	name  = phrase.Player
	list  = phrase.List
	clip  = phrase.Clip
	quote = phrase.Quote
)

// who names a player with its team.
func (q *Inquiry) who(id game.Player, team uint16) string {
	const longest = 32
	if q.teams[team] == "" {
		return name(id)
	}
	return fmt.Sprintf("%s (team %s)", name(id), clip(q.teams[team], longest))
}

// at returns " at (7,2)", or nothing for a place that is not known.
func at(place game.Place) string {
	if !place.Known {
		return ""
	}
	return fmt.Sprintf(" at (%d,%d)", place.X, place.Y)
}

// levels returns " 3→4", or nothing for a level that is not known.
func levels(level int) string {
	if level < 1 {
		return ""
	}
	return fmt.Sprintf(" %d→%d", level, level+1)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// stoneAct tells a change to a tile's stock, and if asked, the count that it left.
func (q *Inquiry) stoneAct(a act, r wire.Resource, withCount bool) string {
	var text string
	switch a.way {
	case taken:
		text = fmt.Sprintf("%s took 1 %s", q.who(a.by, a.team), r)
	case put:
		text = fmt.Sprintf("%s set 1 %s", q.who(a.by, a.team), r)
	case refilled:
		text = fmt.Sprintf("a refill brought %d %s", a.change, r)
	case consumed:
		text = fmt.Sprintf("the ritual of %s ended first and used %d %s", q.who(a.by, a.team), -a.change, r)
	default:
		if q.capture {
			return fmt.Sprintf("the server's count of %s became %d, with no Take or Set", r, a.count)
		}
		return fmt.Sprintf("the console set %s to %d", r, a.count)
	}
	switch {
	case !withCount || a.count < 0:
		return text
	case a.change < 0:
		return fmt.Sprintf("%s, leaving %d", text, a.count)
	}
	return fmt.Sprintf("%s, making %d", text, a.count)
}

// absence tells how a player came to be off a tile, or not to count on it.
func (q *Inquiry) absence(a act, id game.Player) string {
	who := name(id)
	switch a.way {
	case pushed:
		return fmt.Sprintf("%s pushed %s off the tile", q.who(a.by, a.team), who)
	case jumped:
		return who + " was moved off the tile by the server"
	case releveled:
		return "the server changed the level of " + who
	case starvedThere:
		return who + " starved"
	case hungUp:
		if !q.hearsPlayers() {
			return who + " disconnected: it vanished before it could starve"
		}
		return who + " disconnected"
	case cutOff:
		return "the server cut " + who + " off"
	case perished:
		if a.by == game.Nobody {
			return "the console killed " + who
		}
		return who + " died"
	default:
		return who + " walked off the tile"
	}
}
