package wire

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rewind/game"
)

// A Table is what a client knows of a game from the server's lines.
type Table struct {
	Greeted bool
	Me      game.Player // 0 until seated.
	Players []*Rival    // In roster order, oneself included.
	// Stage is the latest of the words Start, Round, Seven and Over; "" in the
	// lobby. Start and Round last for Length.
	Stage  string
	Length time.Duration
	Round  int
	Choice Choice      // As the server last confirmed it.
	Winner game.Player // 0 if there is none.
}

// A Rival is one player, as everybody knows them.
type Rival struct {
	Hand

	ID    game.Player
	Name  string
	Ready bool
	Died  int    // The round, or 0; -1 if it is not known.
	Did   Choice // In the latest report.
}

// Find returns a player, or nil.
func (t *Table) Find(id game.Player) *Rival {
	if i := slices.IndexFunc(t.Players, func(r *Rival) bool { return r.ID == id }); i >= 0 {
		return t.Players[i]
	}
	return nil
}

// Opponents lists the other living players.
func (t *Table) Opponents() []*Rival {
	return slices.DeleteFunc(slices.Clone(t.Players), func(r *Rival) bool { return r.ID == t.Me || r.Died != 0 })
}

// Targets returns the opponent for each of [Keys], given all the opponents in roster order
// and the round in which each died, or 0. A key keeps its meaning when others die. Only
// if there are more opponents than keys does the key of a dead one pass to one who has none.
func Targets[T any](opponents []T, died func(T) int) []T {
	count := min(len(opponents), len(Keys))
	targets := slices.Clone(opponents[:count])
	for _, waiting := range opponents[count:] {
		first := -1
		for i, holder := range targets {
			if died(holder) != 0 && (first < 0 || died(holder) < died(targets[first])) {
				first = i
			}
		}
		if first >= 0 && (died(waiting) == 0 || died(waiting) > died(targets[first])) {
			targets[first] = waiting
		}
	}
	return targets
}

// Targets returns the opponent, dead or alive, for each of [Keys].
func (t *Table) Targets() []*Rival {
	opponents := slices.DeleteFunc(slices.Clone(t.Players), func(r *Rival) bool { return r.ID == t.Me })
	return Targets(opponents, func(r *Rival) int { return r.Died })
}

// Hear applies one line from the server, and returns its first word and the rest.
func (t *Table) Hear(line []byte) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSuffix(string(line), "\r"), " ")
	words := Words([]byte(rest))
	number := func(i int) int { return numberAt(words, i) }
	id := game.Player(number(0))
	switch word {
	case Welcome:
		*t = Table{Greeted: true}
	case You:
		t.Me = id
	case Seat:
		t.seat(id, rest)
	case Left:
		t.Players = slices.DeleteFunc(t.Players, func(r *Rival) bool { return r.ID == id })
	case Start:
		t.Stage, t.Length = word, time.Duration(number(0))*time.Millisecond
	case Round:
		t.Stage, t.Round, t.Length = word, number(0), time.Duration(number(1))*time.Millisecond
	case Chosen:
		t.Choice, _ = ParseChoice(Words([]byte(strings.TrimSuffix(rest, Final))))
	case Seven:
		t.Stage, t.Round, t.Choice = word, number(0), Choice{}
		for _, r := range t.Players {
			r.Did = Choice{}
		}
	case Over:
		if t.Stage = word; strings.HasPrefix(rest, "winner ") {
			t.Winner = game.Player(number(1))
		}
	}
	if r := t.Find(id); r != nil {
		r.hear(word, words[1:], t.Round)
	}
	return word, rest
}

func (t *Table) seat(id game.Player, rest string) {
	parts := strings.SplitN(rest, " ", 3)
	if len(parts) < 3 || id < 1 || id > MaxPlayers {
		return
	}
	if t.Find(id) == nil {
		t.Players = append(t.Players, &Rival{ID: id, Hand: Fresh})
	}
	r := t.Find(id)
	r.Ready, r.Name = parts[1] == Ready, parts[2]
}

// hear applies a line about one player, given the words after the id.
func (r *Rival) hear(word string, words []string, round int) {
	switch {
	case word == Died:
		r.Died = round
	case word == Did:
		if c, ok := ParseChoice(words); ok {
			r.Did, r.Hand = c, r.After(c.Action)
		}
	case word == Holds && len(words) > 0:
		if r.Hand = (Hand{words[0] == Loaded, min(numberAt(words, 1), MaxShields)}); words[0] == Dead {
			r.Died = -1
		}
	}
}

// numberAt returns a word as a number, or 0 if there is no such number.
func numberAt(words []string, i int) int {
	if i < len(words) {
		if n, err := strconv.ParseUint(words[i], 10, 31); err == nil {
			return int(n)
		}
	}
	return 0
}
