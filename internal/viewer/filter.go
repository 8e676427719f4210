package viewer

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/narrate"
)

// A Filter chooses events, failures, changes and players.
type Filter struct {
	Notable bool   // Leave out the routine events.
	Team    string // If not "", only what belongs to this team.
	// Words must each be in an item's kind, team or text, or with a leading "-" must not. A word of
	// one or two letters must be a whole word there. "#7" is that player.
	Words string
}

// A parsedFilter holds the words of a filter, sorted by their meaning.
type parsedFilter struct {
	team       string
	players    []game.Player
	want, shun []string
	searchable narrate.Searchable // May be nil.
}

func (f Filter) parse(b board.Board) parsedFilter {
	p := parsedFilter{team: f.Team}
	p.searchable, _ = b.(narrate.Searchable)
	for word := range strings.FieldsSeq(strings.ToLower(f.Words)) {
		if n, err := strconv.ParseInt(word[1:], 10, 32); word[0] == '#' && err == nil {
			p.players = append(p.players, game.Player(n))
		} else if word[0] == '-' && len(word) > 1 {
			p.shun = append(p.shun, word[1:])
		} else {
			p.want = append(p.want, word)
		}
	}
	return p
}

// concerns reports whether the filter lets through an item of that team, about those players.
func (p parsedFilter) concerns(team string, players ...game.Player) bool {
	return (p.team == "" || p.team == team) &&
		(len(p.players) == 0 || slices.ContainsFunc(players, func(player game.Player) bool { return slices.Contains(p.players, player) }))
}

func (p parsedFilter) passes(kind, team, text string) bool {
	if len(p.want)+len(p.shun) == 0 {
		return true
	}
	if p.searchable != nil {
		kind += " " + p.searchable.SearchWords(kind)
	}
	all := strings.ToLower(kind + " " + team + " " + text)
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	has := func(word string) bool {
		found := strings.Contains(all, word)
		if found && len(word) <= 2 && !strings.ContainsFunc(word, notLetter) {
			return slices.Contains(strings.FieldsFunc(all, notLetter), word)
		}
		return found
	}
	return !slices.ContainsFunc(p.shun, has) && !slices.ContainsFunc(p.want, func(word string) bool { return !has(word) })
}
