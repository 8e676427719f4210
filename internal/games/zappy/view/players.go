package view

import (
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// PlayerColumns names the values that [PlayerCells] returns.
func PlayerColumns() []string {
	columns := []string{"team", "level", "x", "y", "facing", "life"}
	for r := range wire.Resources {
		columns = append(columns, r.String())
	}
	return append(columns, "queued", "doing")
}

// PlayerCells returns a player's line in the table of players.
func PlayerCells(w World, p Player) []game.Value {
	cells := []game.Value{
		teamName(w, p.Team), count(p.Level), count(p.At.X), count(p.At.Y),
		known(p.Facing.Valid(), game.String(p.Facing.String())), turn(p.Life(w.Now())),
	}
	for _, n := range p.Inventory {
		cells = append(cells, count(n))
	}
	return append(cells, known(p.Conn != 0, game.Int(p.Queued)), doing(w, p))
}

func doing(w World, p Player) game.Value {
	if p.Frozen {
		text := "in a ritual"
		if r, found := FindRitual(w, p.Ritual); found && r.End != Unknown {
			text += " until " + strconv.FormatInt(int64(r.End/wire.Unit), 10)
		}
		return game.String(text)
	}
	for order := range w.Queue(p.ID) {
		return game.String(order.Line)
	}
	return known(p.Conn != 0, game.Value{})
}
