package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// PlayerTable is the table of the players at one moment.
type PlayerTable inspect.PlayerTable

// Players returns the table of the players at the cursor.
func Players(c *replay.Cursor) (PlayerTable, error) {
	g := c.Recording().Game()
	table, ok := inspect.Players(g, c.Machine())
	if !ok {
		return PlayerTable{}, fmt.Errorf("%s has no list of players in its state", g.Info().Name)
	}
	return PlayerTable(table), nil
}

// Print writes one line for each player. An unknown value is "?", and an absent one is "-".
func (t PlayerTable) Print(out io.Writer) {
	if len(t.Rows) == 0 {
		fmt.Fprintln(out, "there are no players at this moment")
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(append([]string{"player"}, t.Columns...), "\t"))
	for _, row := range t.Rows {
		cells := []string{safetext.Clip(row.Key, 40)}
		if row.Player != game.Nobody {
			cells[0] = "#" + cells[0]
		}
		for _, v := range row.Cells {
			cells = append(cells, playerCell(v))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // The caller's writer keeps its error.
}

func playerCell(v game.Value) string {
	switch {
	case v.Kind == game.Unknown:
		return "?"
	case v.Kind == game.Absent, v == game.String(""):
		return "-"
	case v.Kind == game.Text:
		return safetext.Clip(v.Text, 32)
	}
	return v.String()
}

// MarshalJSON writes a list with one object for each player.
func (t PlayerTable) MarshalJSON() ([]byte, error) {
	rows := make([]Document, len(t.Rows))
	for i, row := range t.Rows {
		name := game.Int(row.Player)
		if row.Player == game.Nobody {
			name = game.String(row.Key)
		}
		rows[i] = Document{Value: game.Value{Kind: game.Branch}, Children: []inspect.Tree{{Key: "player", Value: name}}}
		for j, v := range row.Cells {
			rows[i].Children = append(rows[i].Children, inspect.Tree{Key: t.Columns[j], Value: v})
		}
	}
	return json.Marshal(rows)
}
