package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A directive is a command of the console.
type directive struct {
	name   string
	params string // Words that [World.parameter] knows.
	help   string
	plays  bool // It changes the game, so the game must not be over.
	run    func(w *World, p params)
}

// params are a directive's parameters, checked.
type params struct {
	player   *player
	at       wire.Point
	resource wire.Resource
	team     int
	n        int // A count, a level or a frequency.
	on       bool
	text     string
}

func directives() []directive {
	return []directive{
		{"/help", "", "print these commands", false, (*World).printHelp},
		{"/clients", "", "print the connections", false, (*World).printClients},
		{"/map", "", "print every tile", false, (*World).printMap},
		{"/tile", "x y", "print one tile", false, (*World).printTile},
		{"/clear", "", "clear the screen", false, func(w *World, _ params) { w.out.Send(game.Terminal, "\x1b[H\x1b[2J") }},
		{"/quit", "", "stop the server", false, func(w *World, _ params) { w.quit = true }},
		{"/start", "", "begin a game held by --auto-start off", true, (*World).startHeld},
		{"/pause", "", "pause the game, or resume it", true, (*World).togglePause},
		{"/setFreq", "f", "change the time units in a second", false, func(w *World, p params) { w.setFrequency(p.n, game.Terminal) }},
		{"/noFood", "true|false", "true stops hunger", true, func(w *World, p params) { w.noHunger = p.on }},
		{"/noRefill", "true|false", "true stops refills", true, (*World).stopRefills},
		{"/setTile", "resource pile x y", "set a count on a tile", true, (*World).setTile},
		{"/setInventory", "id resource count", "set a count in an inventory", true, (*World).setInventory},
		{"/setLevel", "id level", "set a player's level", true, (*World).setLevel},
		{"/tp", "id x y", "move a player", true, (*World).teleport},
		{"/kill", "id", "kill a player", true, func(w *World, p params) { w.die(p.player, view.Killed, "") }},
		{"/fork", "team x y", "add an egg", true, (*World).addSlot},
		{"/incantate", "level x y", "start a ritual, if the tile qualifies", true, (*World).forceRitual},
		{"/broadcast", "text x y", "make a sound on a tile", true, (*World).makeSound},
		{"/send_ais", "text", "send a raw line to every player", true, (*World).sendPlayers},
		{"/send_guis", "text", "send a message to every GUI", false, (*World).sendGUIs},
		{"/setClientsNb", "count", "accepted, and has no effect", false, func(*World, params) {}},
	}
}

func (w *World) printf(format string, a ...any) {
	w.out.End(append(fmt.Appendf(w.out.Begin(game.Terminal), format, a...), '\n'))
}

// console obeys a line typed at the server. Errors go to the terminal alone.
func (w *World) console(line string) {
	if line == "" {
		return
	}
	e := nobodys(view.Console, view.Nowhere, [4]int32{})
	e.Text = line
	w.emit(e)
	if err := w.obey(line); err != nil {
		w.printf("%v", err)
	}
}

func (w *World) obey(line string) error {
	words, err := splitWords(line)
	if err != nil {
		return err
	}
	all := directives()
	i := slices.IndexFunc(all, func(d directive) bool { return d.name == words[0] })
	if i < 0 {
		return fmt.Errorf("unknown command %.40q: try /help", words[0])
	}
	d := all[i]
	names := strings.Fields(d.params)
	switch {
	case len(words)-1 != len(names):
		return fmt.Errorf("usage: %s", strings.TrimSpace(d.name+" "+d.params))
	case d.plays && w.over:
		return fmt.Errorf("%s: the game is over", d.name)
	}
	var p params
	for i, name := range names {
		if expected := w.parameter(&p, name, words[i+1]); expected != "" {
			return fmt.Errorf("%s: %s must be %s, not %.40q", d.name, name, expected, words[i+1])
		}
	}
	d.run(w, p)
	return nil
}

// splitWords cuts a line at blanks outside double quotes. The quotes are kept,
// as the reference server keeps them.
func splitWords(line string) ([]string, error) {
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t')
	})
	switch {
	case quoted:
		return nil, errors.New("a quote is not closed")
	case strings.ContainsAny(line, "\n\x00"):
		return nil, errors.New("a command cannot hold a newline or a NUL byte")
	}
	return words, nil
}

// parameter stores one word in p, or returns what was expected of it.
func (w *World) parameter(p *params, name, word string) (expected string) {
	number := func(dst *int, low, high int) string {
		n, ok := wire.Number([]byte(word))
		if *dst = n; ok && n >= low && n <= high {
			return ""
		}
		return fmt.Sprintf("from %d to %d", low, high)
	}
	ok := true
	switch name {
	case "x":
		return number(&p.at.X, 0, w.size.Width-1)
	case "y":
		return number(&p.at.Y, 0, w.size.Height-1)
	case "f":
		return number(&p.n, 1, wire.MaxFrequency)
	case "pile":
		return number(&p.n, 0, maxPile)
	case "count":
		return number(&p.n, 0, maxCarried)
	case "level":
		return number(&p.n, 1, wire.MaxLevel)
	case "id":
		id, numeric := wire.Number([]byte(strings.TrimPrefix(word, "#")))
		p.player = w.living(id)
		ok, expected = numeric && p.player != nil, "the number of a living player"
	case "resource":
		p.resource, ok = wire.ParseResource(word)
		expected = "food or the name of a stone"
	case "team":
		p.team = slices.Index(w.settings.Teams, word)
		ok, expected = p.team >= 0, "one of "+strings.Join(w.settings.Teams, " ")
	case "true|false":
		p.on = word == "true"
		ok, expected = p.on || word == "false", "one of the two"
	default:
		p.text = word
	}
	if ok {
		return ""
	}
	return expected
}

func (w *World) printHelp(params) {
	for _, d := range directives() {
		w.printf("%-33s %s", d.name+" "+d.params, d.help)
	}
}

func (w *World) printClients(params) {
	if len(w.clients) == 0 {
		w.printf("nobody is connected")
	}
	for _, conn := range w.conns() {
		switch c := w.clients[conn]; c.role {
		case game.Playing:
			p := c.player
			w.printf("connection %d: player %d of %s, level %d, at %d %d facing %v, with %s",
				conn, p.id, w.settings.Teams[p.team], p.level, p.at.X, p.at.Y, p.facing, listStock(p.inventory))
		case game.Spectating:
			w.printf("connection %d: GUI", conn)
		default:
			w.printf("connection %d: has not joined", conn)
		}
	}
}

func (w *World) printMap(params) {
	for index := range w.tiles {
		w.printTile(params{at: w.size.Point(index)})
	}
}

func (w *World) printTile(p params) {
	t := w.tileAt(p.at)
	w.printf("tile %d %d: %s; players %d, eggs %d", p.at.X, p.at.Y, listStock(t.stock), t.players, t.eggs)
}

func listStock(s wire.Stock) string { return strings.Trim(string(inventory(nil, &s)), "[ ]\n") }
