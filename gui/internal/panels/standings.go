package panels

import (
	"fmt"
	"math"

	"example.com/rewind/board"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

// DrawStandings draws a tournament's table between two games, over the whole canvas.
func DrawStandings(c *board.Canvas, theme *board.Theme, t *viewer.Tournament) {
	c.Fill(c.Visible(), theme.Panel)
	unit := c.Visible().Size().Y / 100
	area := c.Visible().Inset(4 * unit)
	line := func(y, size float64, text string, color board.Color) {
		writeFitted(c, board.Pt(area.Center().X, y), text, area.Size().X, board.Font{Size: math.Round(size * unit), Bold: size > 3, Color: color})
	}
	played := min(t.Next, len(t.Games))
	if played == 0 {
		line(area.Center().Y-10*unit, 9, t.Title, theme.Text)
		line(area.Center().Y, 3.6, report.Count(t.Planned, "game"), theme.Muted)
	} else {
		last, title := t.Games[played-1], fmt.Sprintf("Standings after game %d of %d", played, t.Planned)
		if t.Finished() {
			title = "Final standings"
		}
		line(area.Min.Y+2*unit, 6, title, theme.Text)
		line(area.Min.Y+9*unit, 3, last.Teams[0]+" against "+last.Teams[1]+": "+last.Outcome, theme.Muted)
		drawTable(c, theme, board.Rect{Min: area.Min.Add(board.Pt(0, 14*unit)), Max: area.Max.Sub(board.Pt(0, 12*unit))}, last.Table, unit)
	}
	switch {
	case t.Next < len(t.Games):
		line(area.Max.Y-6*unit, 4.6, "Next: "+t.Games[t.Next].Teams[0]+" against "+t.Games[t.Next].Teams[1], theme.Accent)
	case !t.Finished():
		line(area.Max.Y-6*unit, 4.6, "Waiting for the next game to be played", theme.Muted)
	}
	switch {
	case t.Problem != "":
		line(area.Max.Y+unit, 2.2, t.Problem, theme.Bad)
	case t.Held():
		line(area.Max.Y+unit, 2.2, "Stopped. Press Space to go on.", theme.Changed)
	default:
		line(area.Max.Y+unit, 2, "N goes on, P goes back, and Space stops.", theme.Muted)
	}
}

func drawTable(c *board.Canvas, theme *board.Theme, area board.Rect, table []viewer.Rank, unit float64) {
	table = table[:min(len(table), maxStandings)]
	if spare := area.Size().X - 110*unit; len(table) <= teamsPerColumn && spare > 0 {
		area.Min.X, area.Max.X = area.Min.X+spare/2, area.Max.X-spare/2
	}
	for i, card := range grid(len(table), area, 12*unit, 0.7*unit) {
		rank, color := table[i], theme.Line
		if rank.Place == 1 {
			color = theme.Changed
		}
		r := drawPlace(c, theme, card, rank.Place, color)
		size, y := min(card.Size().Y, card.Size().X/12), card.Center().Y
		font := board.Font{Size: math.Round(size * 0.36), Color: theme.Muted, Align: board.End}
		writeFitted(c, board.Pt(r.Max.X, y), fmt.Sprintf("progress %.1f", rank.Progress), r.Size().X*0.24, font)
		font.Size, font.Color = math.Round(size*0.48), theme.Text
		writeFitted(c, board.Pt(r.Min.X+r.Size().X*0.73, y), fmt.Sprintf("won %d of %d", rank.Wins, rank.Games), r.Size().X*0.3, font)
		font.Size, font.Bold, font.Align = math.Round(size*0.6), true, board.Start
		writeFitted(c, board.Pt(r.Min.X, y), rank.Team, r.Size().X*0.42, font)
	}
}
