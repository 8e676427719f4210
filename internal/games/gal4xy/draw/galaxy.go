// Package draw is Gal4Xy's board in the window and as text. It draws whatever a
// view holds, so the rules alone decide what the fog hides.
package draw

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
)

// A galaxy is the state tree, or one player's view of it.
type galaxy struct{ spectate.Reader }

func read(m game.Machine, viewer game.Player) galaxy {
	if source, ok := m.(spectate.Source); ok && viewer != game.Nobody {
		return galaxy{spectate.Reader{Node: source.View(viewer)}}
	}
	return galaxy{spectate.Reader{Node: m.State()}}
}

func sectorPath(at wire.Sector) string { return "sectors." + at.Key() }

func sectorOf(path string) wire.Sector {
	if key, ok := strings.CutPrefix(path, "sectors."); ok {
		return wire.ParseKey(key)
	}
	return wire.Nowhere
}

func (g galaxy) sector(at wire.Sector) spectate.Reader { return g.At(sectorPath(at)) }

// A seat is what the view shows of one player.
type seat struct {
	spectate.Reader

	id, hue      int
	name, symbol string
}

func (s seat) title() string { return s.symbol + " " + s.name }

// seats returns the players by seat. Those that the view lacks have the id 0.
func (g galaxy) seats() (seats [wire.MaxSeats + 1]seat) {
	players, names := g.At("players"), make([]string, wire.MaxSeats)
	for id := 1; id <= wire.MaxSeats; id++ {
		if r := players.Item(id); r.Has("name") {
			seats[id] = seat{Reader: r, id: id, name: safetext.Clip(r.Text("name"), spectate.MaxName), symbol: safetext.Clip(r.Text("symbol"), 1)}
			names[id-1] = seats[id].name
		}
	}
	// The colours are those nearest to the console's, unless a name asks for one.
	hues := board.TeamColors(names)
	if slices.Equal(hues, board.TeamColors(make([]string, wire.MaxSeats))) {
		hues = []int{2, 5, 3, 1, 6, 4, 7, 0}
	}
	seats[0].hue = -1
	for i, hue := range hues {
		seats[i+1].hue = hue
	}
	return seats
}

// seatAt returns the number at a path as a seat, or 0.
func seatAt(r spectate.Reader, path string) int {
	if n := r.Int(path); n >= 1 && n <= wire.MaxSeats {
		return n
	}
	return 0
}

func readFleet(r spectate.Reader) (f wire.Fleet) {
	for kind := range wire.Kinds {
		f[kind] = max(r.Int(kind.String()), 0)
	}
	return f
}

// TextMap draws the map with the console's marks, for all that the state holds.
func TextMap(m game.Machine) string {
	g := read(m, game.Nobody)
	seats := g.seats()
	text := wire.Grid(3, func(at wire.Sector) string {
		here, cell := g.sector(at), []byte(" ? ")
		switch owner := seatAt(here, "owner"); {
		case owner != 0:
			copy(cell[1:2], seats[owner].symbol)
		case here.Bool("planet"):
			cell[1] = wire.Unowned
		case here.Has("planet"):
			cell[1] = ' '
		case here.Has("tie"):
			cell[1] = wire.Tied
		}
		if here.Has("holder") {
			cell[0] = '.'
		}
		if here.Has("incoming") {
			cell[2] = '!'
		}
		return string(cell)
	})
	for _, s := range seats {
		if s.id != 0 {
			text += fmt.Sprintf("#%d %s: %s\n", s.id, s.title(), s.summary())
		}
	}
	return text
}

func (s seat) summary() string {
	switch {
	case s.Bool("out"):
		return "out"
	case s.Has("planets"):
		return fmt.Sprintf("planets %d, ships %d", s.Int("planets"), s.Int("ships"))
	case !s.Bool("connected"):
		return "absent"
	case s.Bool("ended"):
		return "has ended the turn"
	}
	return "giving orders"
}

// Caption implements [board.Summarizer].
func (Board) Caption(s *board.Scene) string {
	g := read(s.Machine, s.Viewer)
	switch you := seatAt(g.Reader, "you"); {
	case g.Text("phase") == "over":
		return fmt.Sprintf("Turn %d: %s won", g.Int("turn"), safetext.Clip(g.Text("winner"), 80))
	case g.Text("phase") != "playing":
		return "Waiting for players"
	case you != 0:
		return fmt.Sprintf("Turn %d, as %s sees it", g.Int("turn"), g.seats()[you].title())
	}
	return fmt.Sprint("Turn ", g.Int("turn"))
}

// Standings implements [board.Summarizer].
func (Board) Standings(m game.Machine) board.Standings {
	g, standings := read(m, game.Nobody), board.Standings{Title: "Planets"}
	var planets [wire.MaxSeats + 1]int64
	sectors := g.At("sectors")
	for _, key := range sectors.Keys() {
		planets[seatAt(sectors.At(key), "owner")]++
	}
	if _, whole := m.(spectate.Source); !whole {
		standings.Title = "Planets seen"
	}
	for _, s := range g.seats() {
		if s.id == 0 {
			continue
		}
		row := board.Standing{Name: fmt.Sprintf("#%d %s", s.id, s.name), Color: s.hue, Score: planets[s.id], Path: "players." + strconv.Itoa(s.id)}
		if g.Int("turn") > 0 {
			row.Text = s.summary()
		}
		standings.Rows = append(standings.Rows, row)
	}
	return standings
}

// Viewers implements [board.ViewerLister]. A stream is one view already.
func (Board) Viewers(m game.Machine) (viewers []board.Viewer) {
	if _, whole := m.(spectate.Source); !whole {
		return nil
	}
	for _, s := range read(m, game.Nobody).seats() {
		if s.id != 0 {
			viewers = append(viewers, board.Viewer{Player: game.Player(s.id), Name: s.name})
		}
	}
	return viewers
}

// Details implements [board.SelectionDescriber].
func (Board) Details(s *board.Scene, path string) []board.Section {
	at := sectorOf(path)
	if at == wire.Nowhere {
		return nil
	}
	g := read(s.Machine, s.Viewer)
	here, seats := g.sector(at), g.seats()
	holds := "unexplored"
	switch owner := seatAt(here, "owner"); {
	case owner != 0:
		holds = "a planet of " + seats[owner].title()
	case here.Bool("planet"):
		holds = "an unowned planet"
	case here.Has("planet"):
		holds = "no planet"
	}
	facts := []board.Fact{{Label: "Holds", Value: holds, Path: path + ".owner"}}
	for _, key := range []string{"income", "stock", "ore", "temperature", "gravity", "auto", "builds", "bonus"} {
		if here.Has(key) {
			facts = append(facts, board.Fact{Label: strings.ToUpper(key[:1]) + key[1:], Value: strings.Trim(here.Value(key).String(), `"`), Path: path + "." + key})
		}
	}
	fleet := func(label, key string) {
		if here.Has(key) {
			facts = append(facts, board.Fact{Label: label, Value: readFleet(here.At(key)).String(), Path: path + "." + key})
		}
	}
	fleet("Ordered", "queued")
	fleet("Fleet of "+seats[seatAt(here, "holder")].title(), "ships")
	for _, s := range seats[1:] {
		fleet("Sent by "+s.title(), "incoming."+strconv.Itoa(s.id))
	}
	return []board.Section{{Title: "Sector " + at.String(), Facts: facts}}
}
