// Package draw is Zerozeroseven's board in the window and as text. It reads the
// state tree, so it draws a journal and a spectator's stream alike.
package draw

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
)

// A table is the state tree, read for one viewer.
type table struct {
	phase   string
	round   int
	winner  int
	me      int // Who sits at the bottom and has keys, or 0.
	players []seat
}

type seat struct {
	wire.Hand

	id, died, hue int
	name          string
	ready, absent bool
	did, choice   wire.Choice
	key           string // What fires at them.
}

func (p seat) path() string { return "players." + strconv.Itoa(p.id) }

func readChoice(r spectate.Reader, action, target string) wire.Choice {
	if r.Text(action) == wire.Fire.String() {
		return wire.Choice{Action: wire.Fire, Target: game.Player(r.Int(target))}
	}
	c, _ := wire.ParseChoice([]string{r.Text(action)})
	return c
}

// read leaves out the choices that the viewer may not know. The viewer Nobody sees them all.
func read(m game.Machine, viewer game.Player) table {
	root := spectate.Reader{Node: m.State()}
	t := table{phase: root.Text("phase"), round: root.Int("round"), winner: root.Int("winner"), me: max(root.Int("you"), int(viewer), 0)}
	var names []string
	players := root.At("players")
	for _, key := range players.Keys() {
		id, err := strconv.Atoi(key)
		if err != nil || len(t.players) == wire.MaxPlayers {
			continue
		}
		r := players.At(key)
		p := seat{
			id: id, died: r.Int("died"), name: safetext.Clip(r.Text("name"), spectate.MaxName), ready: r.Bool("ready"),
			Hand:   wire.Hand{Loaded: r.Bool("loaded"), Shields: min(max(r.Int("shields"), 0), wire.MaxShields)},
			absent: r.Value("connected") == game.Bool(false), did: readChoice(r, "action", "target"),
		}
		if viewer == game.Nobody || int(viewer) == id {
			p.choice = readChoice(r, "choice", "choice_target")
		}
		t.players, names = append(t.players, p), append(names, p.name)
	}
	var opponents []*seat
	for i, hue := range board.TeamColors(names) {
		if t.players[i].hue = hue; t.players[i].id != t.me {
			opponents = append(opponents, &t.players[i])
		}
	}
	for slot, p := range wire.Targets(opponents, func(p *seat) int { return p.died }) {
		if p.died == 0 {
			p.key = wire.Keys[slot : slot+1]
		}
	}
	return t
}

func (t table) index(id int) int {
	return slices.IndexFunc(t.players, func(p seat) bool { return p.id == id })
}

func (t table) name(id int) string {
	if i := t.index(id); i >= 0 {
		return t.players[i].name
	}
	return fmt.Sprint("#", id)
}

func (t table) words(c wire.Choice) string {
	switch c.Action {
	case wire.Fire:
		return "fire at " + t.name(int(c.Target))
	case wire.None:
		return ""
	default:
		return c.String()
	}
}

func (p seat) condition() string {
	switch {
	case p.died != 0:
		return fmt.Sprint("died in round ", p.died)
	case p.Loaded:
		return fmt.Sprintf("loaded, shields %d", p.Shields)
	}
	return fmt.Sprintf("empty, shields %d", p.Shields)
}

func (t table) caption() string {
	switch t.phase {
	case "lobby", "":
		return "Lobby: waiting for everybody to be ready"
	case "pause", "countdown":
		return "Get ready"
	case "choosing":
		return fmt.Sprintf("Round %d: zero zero…", t.round)
	case "result":
		return fmt.Sprintf("Round %d: seven!", t.round)
	}
	return fmt.Sprintf("Round %d: %s", t.round, t.outcome())
}

func (t table) outcome() string {
	switch {
	case t.winner != 0:
		return t.name(t.winner) + " wins"
	case slices.ContainsFunc(t.players, func(p seat) bool { return p.died == 0 }):
		return "a draw"
	}
	return "nobody wins"
}

// TextMap lists the players.
func TextMap(m game.Machine) string {
	t := read(m, game.Nobody)
	var text strings.Builder
	fmt.Fprintln(&text, t.caption())
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, p := range t.players {
		var notes []string
		if p.did.Action != wire.None {
			notes = append(notes, "last: "+p.did.String())
		}
		if p.choice.Action != wire.None {
			notes = append(notes, "next: "+p.choice.String())
		}
		fmt.Fprintf(columns, "#%d %s\t%s\t%s\n", p.id, safetext.Clip(p.name, 16), p.condition(), strings.Join(notes, ", "))
	}
	_ = columns.Flush() // It writes to memory.
	return text.String()
}

// Caption implements [board.Summarizer].
func (Board) Caption(s *board.Scene) string { return read(s.Machine, s.Viewer).caption() }

// Standings implements [board.Summarizer].
func (Board) Standings(m game.Machine) board.Standings {
	t, standings := read(m, game.Nobody), board.Standings{Title: "Rounds survived"}
	for _, p := range t.players {
		survived := t.round
		if p.died != 0 {
			survived = p.died - 1
		}
		standings.Rows = append(standings.Rows, board.Standing{
			Name: fmt.Sprintf("#%d %s", p.id, p.name), Color: p.hue, Score: int64(survived), Text: p.condition(), Path: p.path(),
		})
	}
	return standings
}

// Viewers implements [board.ViewerLister].
func (Board) Viewers(m game.Machine) []board.Viewer {
	var viewers []board.Viewer
	for _, p := range read(m, game.Nobody).players {
		viewers = append(viewers, board.Viewer{Player: game.Player(p.id), Name: p.name})
	}
	return viewers
}
