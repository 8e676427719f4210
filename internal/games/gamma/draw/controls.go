package draw

import (
	"fmt"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
)

// Controls implements [board.Controllable].
func (Board) Controls(name string) board.Controls { return controls{name} }

// controls are the terminal's keys, with the selection as the cursor, and the mouse.
type controls struct{ name string }

func (c controls) Hello() []string {
	return []string{wire.Join + " " + spectate.Name(c.name), spectate.Request}
}

func (controls) Prompt(s *board.Scene) (string, []board.Action) {
	p := read(s.Machine)
	if p.mover(s) == 0 {
		return Board{}.Caption(s), nil
	}
	prompt, actions := "Your turn: click a field", []board.Action{{Key: board.Space, Label: "Move"}}
	if p.Bool("can_golden") {
		prompt += ", or right-click another's for your golden move"
		actions = append(actions, board.Action{Key: "g", Label: "Golden move"})
	}
	if last := len(s.Events) - 1; last >= 0 && s.Events[last].Kind == rules.EventRefused && int(s.Events[last].Player) == p.Int("you") {
		_, reason, _ := strings.Cut(s.Events[last].Text, "refused: ")
		prompt = "Refused: " + safetext.Line(reason)
	}
	return prompt, append(actions, board.Action{Key: "c", Label: "Pass"})
}

func (controls) Press(s *board.Scene, key board.Key) (board.Order, bool) {
	p := read(s.Machine)
	x, y, ok := p.field(s.Selected)
	if !ok {
		x, y = 0, 0
	}
	var order board.Order
	switch key {
	case board.Up:
		y = min(y+1, p.height-1)
	case board.Down:
		y = max(y-1, 0)
	case board.Right:
		x = min(x+1, p.width-1)
	case board.Left:
		x = max(x-1, 0)
	case board.Space:
		order = move(wire.Move, x, y)
	case "g", "G":
		order = move(wire.Golden, x, y)
	case "c", "C":
		order.Send = []string{wire.Pass}
	default:
		return order, false
	}
	order.Select = fieldPath(x, y)
	return order, true
}

func move(word string, x, y int) board.Order {
	return board.Order{Send: []string{fmt.Sprintf("%s %d %d", word, x, y)}}
}

func (controls) Click(s *board.Scene, path string, secondary bool) board.Order {
	p := read(s.Machine)
	switch x, y, ok := p.field(path); {
	case !ok || p.mover(s) == 0:
	case secondary:
		return move(wire.Golden, x, y)
	case !p.Has(path): // A click on a field that is held only selects it.
		return move(wire.Move, x, y)
	}
	return board.Order{}
}
