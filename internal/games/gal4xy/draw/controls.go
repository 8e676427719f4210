package draw

import (
	"fmt"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/rules"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
)

// Controls implements [board.Controllable].
func (Board) Controls(name string) board.Controls {
	return &controls{name: name, source: wire.Nowhere}
}

// controls give an order in two clicks: on a fleet, then on its target.
type controls struct {
	name   string
	key    int         // The seat's, once the game has started.
	source wire.Sector // The fleet picked up, or Nowhere.
	kind   wire.Kind
	ships  int
}

// Hello returns to the seat of an earlier connection, or takes a name of nine
// digits for the key of a seat to return to.
func (c *controls) Hello() []string {
	if c.key != 0 {
		return []string{fmt.Sprint(wire.Rejoin, " ", c.key), spectate.Request}
	}
	if len(c.name) == 9 && (wire.Line{c.name}).Numbers(0, 1) {
		return []string{wire.Rejoin + " " + c.name, spectate.Request}
	}
	return []string{wire.Join + " " + spectate.Name(c.name), spectate.Request}
}

// acting returns the player's view, and whether they can give orders.
func acting(s *board.Scene) (galaxy, bool) {
	g := read(s.Machine, game.Nobody)
	me := g.seats()[seatAt(g.Reader, "you")]
	return g, g.Text("phase") == "playing" && me.id != 0 && !me.Bool("out") && !me.Bool("ended")
}

// held returns the selected fleet. It clears the selection if that fleet no longer exists.
func (c *controls) held(g galaxy) wire.Fleet {
	var fleet wire.Fleet
	if c.source != wire.Nowhere {
		fleet = readFleet(g.sector(c.source).At("ships"))
	}
	if c.ships = min(c.ships, fleet[c.kind]); c.ships == 0 {
		c.source = wire.Nowhere
	}
	return fleet
}

func (c *controls) Prompt(s *board.Scene) (string, []board.Action) {
	g, ok := acting(s)
	if g.Text("phase") == "playing" { // Leaving the lobby frees the seat, and voids its key.
		c.key = g.Int("key")
	}
	switch fleet := c.held(g); {
	case !ok && g.Text("phase") == "playing":
		return "Waiting for the others", nil
	case !ok:
		return Board{}.Caption(s), nil
	case c.source != wire.Nowhere:
		actions := []board.Action{{Key: "-", Label: "Fewer"}, {Key: "+", Label: "More"}, {Key: "*", Label: "All"}}
		if fleet[c.kind] < fleet.Total() {
			actions = append(actions, board.Action{Key: "k", Label: "Other type"})
		}
		return fmt.Sprintf("Click where to send %s from %v", c.kind.Count(c.ships), c.source), append(actions, board.Action{Key: board.Escape, Label: "Cancel"})
	}
	prompt, actions := "Click one of your fleets, then its target", []board.Action{{Key: "t", Label: "End turn"}}
	if g.Int("turn") == 1 {
		prompt += fmt.Sprintf(". To return from another window, connect with the name %d", g.Int("key"))
	}
	if last := len(s.Events) - 1; last >= 0 && s.Events[last].Kind == rules.EventRefused {
		_, reason, _ := strings.Cut(s.Events[last].Text, `": `)
		prompt = "Refused: " + safetext.Line(reason)
	}
	planet := g.At(s.Selected)
	if planet.Has("auto") {
		actions = append(actions, board.Action{Key: "a", Label: "Automatic on/off"}, board.Action{Key: "b", Label: "Build one"})
	}
	if planet.Has("builds") {
		actions = append(actions, board.Action{Key: "s", Label: "Build another type"})
	}
	return prompt, actions
}

var arrows = map[board.Key][2]int{board.Up: {-1, 0}, board.Down: {1, 0}, board.Left: {0, -1}, board.Right: {0, 1}}

func (c *controls) Press(s *board.Scene, key board.Key) (board.Order, bool) {
	g, ok := acting(s)
	at := sectorOf(s.Selected)
	if step, isArrow := arrows[key]; isArrow {
		at = max(at, 0)
		if next := wire.At(at.Row()+step[0], at.Column()+step[1]); next != wire.Nowhere {
			at = next
		}
		return board.Order{Select: sectorPath(at)}, true
	}
	switch fleet := c.held(g); {
	case key == board.Space || key == "m":
		return c.Click(s, s.Selected, false), true
	case !ok:
		return board.Order{}, false
	case key == "t" || key == board.Enter:
		c.source = wire.Nowhere
		return send("%s %d", wire.End, g.Int("turn")), true
	case c.source != wire.Nowhere:
		return board.Order{}, c.adjust(key, fleet)
	case at == wire.Nowhere:
		return board.Order{}, false
	}
	return manage(key, at, g.sector(at))
}

func send(format string, args ...any) board.Order {
	return board.Order{Send: []string{fmt.Sprintf(format, args...)}}
}

// adjust changes how many ships of the selected fleet will be sent.
func (c *controls) adjust(key board.Key, fleet wire.Fleet) bool {
	switch {
	case key == board.Escape:
		c.source = wire.Nowhere
	case key == "+" || key == "=":
		c.ships++
	case key == "-":
		c.ships = max(c.ships-1, 1)
	case key == "*":
		c.ships = fleet[c.kind]
	case key == "k":
		c.nextKind(fleet)
	case len(key) == 1 && key >= "1" && key <= "9":
		c.ships = int(key[0] - '0')
	default:
		return false
	}
	return true
}

// nextKind selects the next kind of ship in the fleet. The fleet must not be empty.
func (c *controls) nextKind(fleet wire.Fleet) {
	for c.kind = (c.kind + 1) % wire.Kinds; fleet[c.kind] == 0; {
		c.kind = (c.kind + 1) % wire.Kinds
	}
}

func manage(key board.Key, at wire.Sector, planet spectate.Reader) (board.Order, bool) {
	kind, _ := wire.ParseKind(planet.Text("builds"))
	switch {
	case key == "a" && planet.Has("auto"):
		return send("%s %s", wire.Auto, at.Words()), true
	case key == "b" && planet.Has("auto"):
		return send("%s %s 1 %v", wire.Build, at.Words(), kind), true
	case key == "s" && planet.Has("builds"):
		return send("%s %s %v", wire.Produce, at.Words(), kind%(wire.Kinds-1)+1), true
	}
	return board.Order{}, false
}

// Click selects a fleet, or sends ships from the selected fleet. The right button sends
// all ships of the selected type.
func (c *controls) Click(s *board.Scene, path string, secondary bool) board.Order {
	g, ok := acting(s)
	at, fleet := sectorOf(path), c.held(g)
	from := c.source
	if c.source = wire.Nowhere; !ok || at == wire.Nowhere || at == from {
		return board.Order{}
	}
	if from != wire.Nowhere {
		if secondary {
			c.ships = fleet[c.kind]
		}
		return send("%s %s %s %d %v", wire.Move, from.Words(), at.Words(), c.ships, c.kind)
	}
	if fleet = readFleet(g.sector(at).At("ships")); fleet != (wire.Fleet{}) {
		c.source, c.ships, c.kind = at, 1, wire.Kinds-1
		c.nextKind(fleet)
	}
	return board.Order{}
}
