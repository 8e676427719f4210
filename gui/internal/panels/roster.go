package panels

import (
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

const (
	maxRoster   = 400
	rosterWidth = 58 // Of each column but the last.
)

// Players lists the players of the step shown, team by team. A click selects one.
func Players(s *viewer.Session) sheet.Page {
	roster := s.Roster()
	if len(roster.Players) == 0 {
		if filtered(s) {
			return sheet.Page{Rows: []sheet.Row{hint(s, "No player matches.")}}
		}
		return sheet.Page{Rows: []sheet.Row{hint(s, "There is no player at this moment.")}}
	}
	sizes := map[string]int{}
	for _, p := range roster.Players {
		sizes[p.Team]++
	}
	var rows []sheet.Row
	grouped, open := roster.InTeams, true
	if grouped {
		rows = append(rows, cellsRow(s.Theme.Muted, append([]string{"player"}, roster.Columns...)))
	}
	for i, p := range roster.Players {
		if grouped && (i == 0 || p.Team != roster.Players[i-1].Team) {
			var title sheet.Row
			title, open = fold(s, "roster "+p.Team, p.Team, true)
			title.Heading, title.Dot, title.Value = true, s.TeamColor(p.Team), report.Count(sizes[p.Team], "player")
			rows = append(rows, title)
		}
		if len(rows) > maxRoster {
			return sheet.Page{Rows: append(rows, hint(s, "and "+report.Number(len(roster.Players)-i)+" more; use the filter, or close a team"))}
		}
		if !open {
			continue
		}
		row := cellsRow(s.Theme.Text, append([]string{p.Name}, p.Cells...))
		if !grouped {
			row = sheet.Row{Text: p.Name + " " + p.Team, Value: labelled(roster.Columns, p.Cells), Dot: s.TeamColor(p.Team), Strong: true}
		}
		row.Lit, row.Click = s.Selected() == p.Path, func() { s.Select(p.Path) }
		rows = append(rows, row)
	}
	return sheet.Page{Rows: rows}
}

func labelled(columns, cells []string) string {
	parts := make([]string, len(cells))
	for i, cell := range cells {
		parts[i] = columns[i] + " " + cell
	}
	return strings.Join(parts, ", ")
}

func cellsRow(color board.Color, cells []string) sheet.Row {
	return sheet.Row{Text: strings.Join(cells, " "), Height: 22, Paint: func(c *board.Canvas, r board.Rect) {
		for i, cell := range cells {
			x, room := r.Min.X+rosterWidth*float64(i), rosterWidth-4.0
			if i == len(cells)-1 {
				room = r.Max.X - x
			}
			write(c, board.Pt(x, r.Center().Y), cell, room, board.Font{Size: 13, Color: color, Align: board.Start})
		}
	}}
}

// hearers lists who heard the broadcast of the step shown, from which side, and where each went.
func hearers(s *viewer.Session) []sheet.Row {
	call := s.Call()
	if call == nil {
		return nil
	}
	rows := []sheet.Row{{Heading: true, Text: "Heard by " + report.Count(len(call.Hearers), "player"), Value: "and in the next " + report.Count(viewer.TrailTurns, s.Unit())}}
	var others []sheet.Row
	for _, h := range call.Hearers[:min(len(call.Hearers), maxRoster)] {
		side := "from a side that is not known"
		if h.Direction >= 0 {
			side = "from side " + report.Number(h.Direction) + " (" + h.Side + ")"
		}
		if h.Computed {
			side = "by its position " + side
		}
		row := sheet.Row{
			Text: "#" + report.Number(int(h.Player)) + " " + side + "; " + h.Next, Wrap: true, Indent: 1, Tag: h.Team, TagColor: s.TeamColor(h.Team),
			Click: func() { s.Select(board.PlayerPath(s.Board(), h.Player)) },
		}
		if h.Team == call.Event.Team {
			rows = append(rows, row)
		} else {
			others = append(others, row)
		}
	}
	if len(others) > 0 {
		title, open := fold(s, "other hearers", report.Count(len(others), "player")+" of other teams", len(others) <= 6)
		if rows = append(rows, title); open {
			rows = append(rows, others...)
		}
	}
	return rows
}
