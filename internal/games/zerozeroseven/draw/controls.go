package draw

import (
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// Controls implements [board.Controllable].
func (Board) Controls(name string) board.Controls { return controls{name} }

// controls send only what is allowed: Space shields, an opponent's key fires,
// and no key loads. L takes a choice back.
type controls struct{ name string }

func (c controls) Hello() []string {
	return []string{wire.Join + " " + spectate.Name(c.name), spectate.Request}
}

// playing returns the table, and the person's seat if they can act.
func playing(s *board.Scene) (table, seat, bool) {
	t := read(s.Machine, game.Nobody)
	i := t.index(t.me)
	if i < 0 || t.players[i].died != 0 || !slices.Contains([]string{"lobby", "countdown", "choosing", "result"}, t.phase) {
		return t, seat{}, false
	}
	return t, t.players[i], true
}

func (controls) Prompt(s *board.Scene) (string, []board.Action) {
	t, me, ok := playing(s)
	switch {
	case !ok && (t.phase == "choosing" || t.phase == "result"):
		return "You are dead, and watch the rest", nil
	case ok && !me.ready:
		return "Press Enter when you are ready", []board.Action{{Key: board.Enter, Label: "Ready"}}
	case !ok || t.phase == "lobby":
		return t.caption(), nil
	}
	actions := []board.Action{{Key: "l", Label: "Load"}}
	if me.Allows(wire.Shield) {
		actions = append(actions, board.Action{Key: board.Space, Label: "Shield"})
	}
	const mostButtons = 6
	for _, p := range t.players {
		if me.Loaded && p.key != "" && len(actions) < mostButtons {
			actions = append(actions, board.Action{Key: board.Key(p.key), Label: "Fire at " + p.name})
		}
	}
	switch {
	case me.choice.Action != wire.None:
		return "Your choice: " + t.words(me.choice), actions
	case t.phase == "choosing":
		return "Choose now, or you load", actions
	}
	return "A choice made now counts for the next round", actions
}

func (controls) Press(s *board.Scene, key board.Key) (board.Order, bool) {
	t, me, ok := playing(s)
	typed := strings.ToLower(string(key))
	target := slices.IndexFunc(t.players, func(p seat) bool { return p.key == typed })
	var c wire.Choice
	switch {
	case !ok:
		return board.Order{}, key == board.Space && !s.Machine.Status().Over
	case t.phase == "lobby" && key == board.Enter:
		return board.Order{Send: []string{wire.Ready}}, true
	case key == board.Space:
		c.Action = wire.Shield
	case typed == "l" || key == board.Backspace:
		c.Action = wire.Load
	case target >= 0:
		c = wire.Choice{Action: wire.Fire, Target: game.Player(t.players[target].id)}
	default:
		return board.Order{}, false
	}
	return t.order(me, c), true
}

func (t table) order(me seat, c wire.Choice) board.Order {
	if t.phase == "lobby" || !me.Allows(c.Action) {
		return board.Order{}
	}
	return board.Order{Send: []string{c.String()}}
}

// Click fires at an opponent, and shields on oneself.
func (controls) Click(s *board.Scene, path string, _ bool) board.Order {
	t, me, ok := playing(s)
	switch i := slices.IndexFunc(t.players, func(p seat) bool { return p.path() == path }); {
	case !ok || i < 0 || t.players[i].died != 0:
		return board.Order{}
	case t.players[i].id == me.id:
		return t.order(me, wire.Choice{Action: wire.Shield})
	default:
		return t.order(me, wire.Choice{Action: wire.Fire, Target: game.Player(t.players[i].id)})
	}
}
