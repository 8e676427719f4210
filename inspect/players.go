package inspect

import (
	"slices"
	"strconv"

	"example.com/rewind/game"
)

// A PlayerLister is a game that chooses the columns of its table of players.
type PlayerLister interface {
	// ListPlayers returns the players who are in the game now.
	ListPlayers(m game.Machine) PlayerTable
}

// A PlayerTable has one row for each player.
type PlayerTable struct {
	Columns []string // Each name is in lower case, with no space. The player's own name is not a column.
	Rows    []PlayerRow
}

// A PlayerRow is one player in a [PlayerTable].
type PlayerRow struct {
	Key    string       // The player's key under the state path "players". It is usually its number.
	Player game.Player  // Nobody if the key is not a number.
	Cells  []game.Value // One for each column.
}

// Players returns the table of a machine's players. If the game is not a
// [PlayerLister], the columns are the values directly under each players.N of its
// state. It returns false if the state has no such path.
func Players(g game.Game, m game.Machine) (PlayerTable, bool) {
	if lister, ok := g.(PlayerLister); ok {
		return lister.ListPlayers(m), true
	}
	node := m.State().Child("players")
	if node == nil {
		return PlayerTable{}, false
	}
	var table PlayerTable
	players := Copy(node).Children
	for _, player := range players {
		for _, field := range player.Children {
			if field.Value.Kind != game.Branch && !slices.Contains(table.Columns, field.Key) {
				table.Columns = append(table.Columns, field.Key)
			}
		}
	}
	for _, player := range players {
		row := PlayerRow{Key: player.Key, Player: game.Nobody, Cells: make([]game.Value, len(table.Columns))}
		if n, err := strconv.ParseUint(player.Key, 10, 31); err == nil {
			row.Player = game.Player(n)
		}
		for _, field := range player.Children {
			if i := slices.Index(table.Columns, field.Key); i >= 0 {
				row.Cells[i] = field.Value
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table, true
}
