package panels

import (
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

const (
	maxStandings = 64
	maxCurves    = 12
)

// Teams charts the scores over time, and lists the standings at the step shown.
func Teams(s *viewer.Session) sheet.Page {
	scorer, ok := s.Board().(board.Summarizer)
	if !ok {
		return sheet.Page{Rows: stateRows(s, "")}
	}
	standings := scorer.Standings(s.Cursor().Machine())
	if len(standings.Rows) == 0 {
		return sheet.Page{Rows: []sheet.Row{hint(s, "Nobody has joined yet.")}}
	}
	ranked := slices.Clone(standings.Rows)
	if len(ranked) > 5 { // A few are easier to follow if they keep their places.
		slices.SortStableFunc(ranked, func(a, b board.Standing) int { return int(min(max(b.Score-a.Score, -1), 1)) })
	}
	rows := []sheet.Row{
		heading(standings.Title),
		{
			Text: "chart", Height: 170,
			Paint: func(c *board.Canvas, r board.Rect) {
				chart(c, r, s, standings.Goal, ranked[:min(len(ranked), maxCurves)])
			},
			ClickAt: func(share float64) {
				s.Scrub(share * s.End())
				s.Drop()
			},
		},
	}
	if standings.Bars != "" {
		rows = append(rows, heading(standings.Bars))
	}
	most := 6 // All teams' bars have one scale.
	for _, team := range ranked {
		for _, n := range team.Bars {
			most = max(most, n)
		}
	}
	for _, team := range ranked[:min(len(ranked), maxStandings)] {
		if !slices.ContainsFunc(team.Bars, func(n int) bool { return n > 0 }) {
			team.Bars = nil
		}
		row := sheet.Row{Text: team.Name, Height: 44, Paint: func(c *board.Canvas, r board.Rect) { standing(c, r, s.Theme, team, standings.Goal, most) }}
		if len(team.Bars) > 0 {
			row.Height = 104
		}
		if team.Path != "" {
			row.Click, row.Lit = func() { s.Select(team.Path) }, s.Selected() == team.Path
		}
		rows = append(rows, row)
	}
	if more := len(ranked) - maxStandings; more > 0 {
		rows = append(rows, hint(s, "and "+report.Number(more)+" more"))
	}
	return sheet.Page{Rows: rows}
}

// chart draws each score as a staircase, paler beyond the moment shown.
func chart(c *board.Canvas, r board.Rect, s *viewer.Session, goal int64, teams []board.Standing) {
	t, samples, top := s.Theme, s.Outline().Samples, max(goal, 1)
	for _, sample := range samples {
		for _, team := range teams {
			top = max(top, sample.Scores[team.Name])
		}
	}
	if top != goal {
		top = roundUp(top)
	}
	r.Min.Y, r.Max.Y = r.Min.Y+22, r.Max.Y-18
	at := func(moment float64, score int64) board.Point {
		return board.Pt(r.Min.X+r.Size().X*moment/max(s.End(), 1), r.Max.Y-r.Size().Y*board.Clamp(float64(score)/float64(top), 0, 1))
	}
	font := board.Font{Size: 11, Color: t.Muted, Align: board.Start}
	for _, score := range []int64{0, top / 2, top} {
		y, label := at(0, score).Y, report.Number(score)
		c.Fill(board.Box(r.Min.X, y, r.Size().X, 1), t.Line.Alpha(0.7))
		if score == goal {
			label += " to win"
		}
		if score > 0 {
			c.Text(board.Pt(r.Min.X, y-8), label, font)
		}
	}
	c.Text(board.Pt(r.Min.X, r.Max.Y+10), "0", font)
	font.Align = board.End
	c.Text(board.Pt(r.Max.X, r.Max.Y+10), moment(s.End()), font)
	now := at(s.Now(), 0).X
	c.Fill(board.Box(now-0.5, r.Min.Y, 1, r.Size().Y), t.Accent.Alpha(0.8))
	for _, team := range slices.Backward(teams) {
		color := t.Team(team.Color)
		past := c.Clip(board.Rect{Min: r.Min.Sub(board.Pt(3, 3)), Max: board.Pt(now, r.Max.Y+3)})
		stroke := func(from, to board.Point) {
			c.Line(from, to, 2, t.Panel.Mix(color, 0.5))
			past.Line(from, to, 2.4, color)
		}
		var from board.Point
		for i, sample := range samples {
			to := at(sample.Moment, sample.Scores[team.Name])
			if i == 0 {
				from = to
			} else if to.Y != from.Y || i == len(samples)-1 {
				stroke(from, board.Pt(to.X, from.Y))
				stroke(board.Pt(to.X, from.Y), to)
				from = to
			}
		}
		c.Circle(at(s.Now(), team.Score), 5.5, t.Panel)
		c.Circle(at(s.Now(), team.Score), 4, color)
	}
}

// roundUp returns a round number that is at least n, and whose half is whole.
func roundUp(n int64) int64 {
	unit := int64(2)
	for n/unit >= 25 {
		unit *= 10
	}
	return max(n, n+(unit-n%unit)%unit)
}

func scoreText(team board.Standing, goal int64) string {
	if goal > 0 {
		return report.Number(team.Score) + " / " + report.Number(goal)
	}
	return report.Number(team.Score)
}

func standing(c *board.Canvas, r board.Rect, t *board.Theme, team board.Standing, goal int64, most int) {
	color, y := t.Team(team.Color), r.Min.Y+14
	score := scoreText(team, goal)
	strong := board.Font{Size: 14, Color: t.Text, Bold: true, Align: board.End}
	c.Text(board.Pt(r.Max.X, y), score, strong)
	room := r.Size().X - 30 - c.Measure(score, strong)
	strong.Align = board.Start
	c.Circle(board.Pt(r.Min.X+6, y), 6, color)
	name := c.Shorten(safetext.Clip(team.Name, 60), room, strong)
	c.Text(board.Pt(r.Min.X+19, y), name, strong)
	small := board.Font{Size: 12, Color: t.Muted, Align: board.Start}
	if len(team.Bars) == 0 {
		c.Text(board.Pt(r.Min.X+19, y+18), c.Shorten(safetext.Clip(team.Text, 200), r.Size().X-19, small), small)
		return
	}
	used := c.Measure(name, strong) + 10
	c.Text(board.Pt(r.Min.X+19+used, y+0.5), c.Shorten(safetext.Clip(team.Text, 200), room-used, small), small)
	step, floor := r.Size().X/float64(len(team.Bars)), r.Max.Y-20
	small.Align, small.Size, strong.Align, strong.Size = board.Middle, 11, board.Middle, 12
	for i, n := range team.Bars {
		x, height := r.Min.X+step*float64(i), max(3, 40*float64(n)/float64(most))
		c.Text(board.Pt(x+step/2, floor+10), strconv.Itoa(i+1), small)
		if n == 0 {
			c.Round(board.Box(x+3, floor-2, step-6, 2), 1, t.Line)
			continue
		}
		c.Round(board.Box(x+3, floor-height, step-6, height), 3, color)
		c.Text(board.Pt(x+step/2, floor-height-8), strconv.Itoa(n), strong)
	}
}
