package viewer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/narrate"
)

// rosterColumns is the number of columns for a game that does not choose them.
const rosterColumns = 3

// A Roster lists the players of the step shown, team by team.
type Roster struct {
	Columns []string
	InTeams bool // Otherwise each player is on its own, and its team is its name.
	Players []RosterRow
}

// A RosterRow is one player.
type RosterRow struct {
	Player     game.Player
	Name, Team string
	Path       string
	Cells      []string
	rank       int64
}

// Roster returns the players that pass the filter. Within a team, the first column ranks them.
func (s *Session) Roster() (r Roster) {
	table, _ := inspect.Players(s.Rec.Game(), s.Cursor().Machine())
	if chooser, ok := s.Board().(narrate.RosterChooser); ok {
		r.Columns = chooser.RosterColumns()
	} else {
		r.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool { return name == "team" || name == "name" })
		r.Columns = r.Columns[:min(len(r.Columns), rosterColumns)]
	}
	r.InTeams = slices.Contains(table.Columns, "team")
	filter := s.Filter.parse(s.Board())
	for _, player := range table.Rows {
		cell := func(column string) game.Value {
			if i := slices.Index(table.Columns, column); i >= 0 {
				return player.Cells[i]
			}
			return game.Value{}
		}
		row := RosterRow{Player: player.Player, Name: player.Key, Path: "players." + player.Key}
		if row.Team = cmp.Or(cell("team").Text, cell("name").Text, s.outline.TeamOf(player.Player)); player.Player != game.Nobody {
			row.Name, row.Path = "#"+player.Key, board.PlayerPath(s.Board(), player.Player)
		}
		for i, column := range r.Columns {
			if row.Cells = append(row.Cells, cellText(cell(column))); i == 0 {
				row.rank = cell(column).Int
			}
		}
		if filter.concerns(row.Team, row.Player) && filter.passes("", row.Team, strings.Join(row.Cells, " ")) {
			r.Players = append(r.Players, row)
		}
	}
	slices.SortStableFunc(r.Players, func(a, b RosterRow) int { return cmp.Or(cmp.Compare(a.Team, b.Team), cmp.Compare(b.rank, a.rank)) })
	return r
}

func cellText(v game.Value) string {
	switch v.Kind {
	case game.Text:
		return v.Text
	case game.Unknown:
		return "?"
	case game.Absent:
		return "-"
	}
	return v.String()
}
