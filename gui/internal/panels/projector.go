package panels

import (
	"image"
	"math"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

const (
	// widestBoard is the most of the picture's width that the board takes.
	widestBoard    = 0.7
	teamsPerColumn = 14
)

// A Projector draws the tournament view: the board as large as it can be, and beside it the
// ranking. All its sizes follow the picture's height.
type Projector struct {
	renderer board.Renderer
}

// Draw draws the view over the whole of img. Title names the game.
func (p *Projector) Draw(img *image.RGBA, scale float64, s *viewer.Session, title string) {
	width, aspect := float64(img.Rect.Dx()), 1.0
	if bounds := s.Board().Bounds(s.Scene()); !bounds.Empty() {
		aspect = bounds.Size().X / bounds.Size().Y
	}
	pixels := int(board.Clamp(aspect*float64(img.Rect.Dy()), width*0.4, width*widestBoard))
	part := *img
	part.Rect.Max.X = max(pixels, 1)
	s.Draw(&part, scale)
	c := p.renderer.Canvas(img, scale, s.Theme)
	field, strip := c.Visible(), c.Visible()
	field.Max.X, strip.Min.X = float64(pixels)/scale, float64(pixels)/scale
	c.Fill(strip, s.Theme.Panel)
	unit := strip.Size().Y / 100
	strip = strip.Inset(1.6 * unit)
	drawGameTitle(c, s, title, strip, unit)
	strip.Min.Y += 9 * unit
	drawRanking(c, s, strip, unit)
	drawCaption(c, s, field, unit)
}

func drawGameTitle(c *board.Canvas, s *viewer.Session, title string, strip board.Rect, unit float64) {
	t := s.Theme
	large := board.Font{Size: 4.6 * unit, Bold: true, Color: t.Text, Align: board.End}
	small := board.Font{Size: 2.2 * unit, Color: t.Muted, Align: board.End}
	clock := write(c, board.Pt(strip.Max.X, strip.Min.Y+2.2*unit), report.Number(int64(s.Now())), strip.Size().X, large)
	write(c, board.Pt(strip.Max.X, strip.Min.Y+6.4*unit), s.Unit(), strip.Size().X, small)
	large.Size, large.Align, small.Align = 3.4*unit, board.Start, board.Start
	writeFitted(c, board.Pt(strip.Min.X, strip.Min.Y+2.2*unit), title, strip.Size().X-clock-2*unit, large)
	state, color := State(s)
	switch {
	case s.Link != nil || s.Growing():
	case s.Moving():
		state += " at " + strconv.FormatFloat(s.Speed(), 'g', -1, 64) + "×"
	default:
		state += ", stopped"
	}
	if s.Directing() {
		state += " · the camera follows the action"
	}
	small.Color, small.Bold = color, true
	writeFitted(c, board.Pt(strip.Min.X, strip.Min.Y+6.4*unit), state, strip.Size().X*0.78, small)
}

// grid returns the places of n cards within an area, column after column. A card is at most highest high.
func grid(n int, area board.Rect, highest, gap float64) []board.Rect {
	columns := max((n+teamsPerColumn-1)/teamsPerColumn, 1)
	rows := (n + columns - 1) / columns
	width, height := (area.Size().X+gap)/float64(columns), min((area.Size().Y+gap)/float64(max(rows, 1)), highest)
	cards := make([]board.Rect, n)
	for i := range cards {
		cards[i] = board.Box(area.Min.X+width*float64(i/rows), area.Min.Y+height*float64(i%rows), width-gap, height-gap)
	}
	return cards
}

func drawRanking(c *board.Canvas, s *viewer.Session, area board.Rect, unit float64) {
	standings := s.Ranking()
	teams := standings.Rows[:min(len(standings.Rows), maxStandings)]
	if len(teams) == 0 {
		c.Text(area.Center(), "Nobody has joined yet.", board.Font{Size: 3 * unit, Color: s.Theme.Muted})
	}
	place := 1
	for i, card := range grid(len(teams), area, 22*unit, 0.6*unit) {
		if i > 0 && (teams[i].Score != teams[i-1].Score || i == 1 && s.Cursor().Machine().Status().Winner != "") {
			place = i + 1
		}
		drawTeamCard(c, s.Theme, card, place, teams[i], standings)
	}
}

// drawPlace draws a card with a place on its left edge, and returns the rest of it.
func drawPlace(c *board.Canvas, t *board.Theme, card board.Rect, place int, color board.Color) board.Rect {
	size := min(card.Size().Y, card.Size().X/7)
	badge := board.Box(card.Min.X, card.Min.Y, size*0.72, card.Size().Y)
	c.Round(card, size/9, t.Background)
	c.Round(badge, size/9, color)
	c.Text(badge.Center(), strconv.Itoa(place), board.Font{Size: math.Round(size * 0.5), Bold: true, Color: color.Ink()})
	return board.Rect{Min: board.Pt(badge.Max.X+size/6, card.Min.Y), Max: card.Max.Sub(board.Pt(size/6, 0))}
}

// drawTeamCard writes a team's name and score, and under them its best players and its task.
func drawTeamCard(c *board.Canvas, t *board.Theme, card board.Rect, place int, team board.Standing, all board.Standings) {
	color := t.Team(team.Color)
	r := drawPlace(c, t, card, place, color)
	size := min(card.Size().Y, card.Size().X/7)
	upper, lower := r.Center().Y-size*0.24, r.Center().Y+size*0.22
	if card.Size().Y > 1.35*size && all.Places > 0 { // There is room for a third line.
		upper, lower = upper-size*0.22, lower-size*0.2
	}
	font := board.Font{Size: math.Round(size * 0.4), Bold: true, Color: t.Text, Align: board.End}
	score := write(c, board.Pt(r.Max.X, upper), scoreText(team, all.Goal), r.Size().X, font)
	font.Align = board.Start
	writeFitted(c, board.Pt(r.Min.X, upper), viewer.TeamName(team.Name), r.Size().X-score-size/4, font)
	x := r.Min.X
	for i := range all.Places {
		at, radius := board.Pt(x+size*0.2, lower), size*0.2
		if x += size * 0.45; i >= len(team.Best) {
			c.Ring(at, radius*0.9, size/40, t.Line)
			continue
		}
		c.Circle(at, radius, color)
		c.Text(at, strconv.Itoa(team.Best[i]), board.Font{Size: math.Round(size * 0.31), Bold: true, Color: color.Ink()})
	}
	if x > r.Min.X {
		x += size / 8
	}
	if lower < r.Center().Y+size*0.1 {
		x, lower = r.Min.X, lower+size*0.46
	}
	drawTask(c, t, board.Box(x, lower-size*0.19, r.Max.X-x, size*0.38), team)
}

func drawTask(c *board.Canvas, t *board.Theme, bar board.Rect, team board.Standing) {
	height := bar.Size().Y
	font, at := board.Font{Size: math.Round(height * 0.78), Color: t.Muted, Align: board.Start}, board.Pt(bar.Min.X, bar.Center().Y)
	if team.Task.Text == "" {
		writeFitted(c, at, team.Text, bar.Size().X, font)
		return
	}
	color := taskColor
	if team.Task.Failing {
		color = t.Bad
	}
	c.Round(bar, height/4, color.Alpha(0.22))
	c.Round(board.Box(bar.Min.X, bar.Min.Y, bar.Size().X*board.Clamp(team.Task.Progress, 0, 1), height), height/4, color.Alpha(0.6))
	font.Color, font.Bold = t.Text, true
	writeFitted(c, at.Add(board.Pt(height/3, 0)), team.Task.Text, bar.Size().X-height/2, font)
}

// drawCaption writes the result or the latest news over the board.
func drawCaption(c *board.Canvas, s *viewer.Session, field board.Rect, unit float64) {
	at, t := board.Pt(field.Center().X, field.Max.Y-9*unit), s.Theme
	status := s.Cursor().Machine().Status()
	news, isNews := s.Caption()
	switch {
	case status.Winner != "":
		plate(c, t, field.Center(), field, status.Winner+" wins", 10*unit, s.TeamColor(status.Winner))
	case status.Over:
		plate(c, t, field.Center(), field, "Nobody wins", 10*unit, t.Muted)
	}
	switch {
	case s.Link != nil && s.Link.Err() != nil:
		plate(c, t, at, field, "Waiting for the next game at "+s.Address, 3.6*unit, t.Muted)
	case isNews && !status.Over && news.Bad:
		plate(c, t, at, field, news.Text, 5*unit, t.Bad)
	case isNews && !status.Over:
		plate(c, t, at, field, news.Text, 5*unit, s.TeamColor(news.Team))
	}
}

func plate(c *board.Canvas, t *board.Theme, at board.Point, field board.Rect, text string, size float64, color board.Color) {
	room := field.Size().X - 2.4*size
	font := fitted(c, text, room, board.Font{Size: math.Round(size), Bold: true, Color: t.Text})
	half := board.Pt(min(c.Measure(text, font), room)/2+0.6*size, size)
	box := board.Rect{Min: at.Sub(half), Max: at.Add(half)}
	c.Round(box, size/4, t.Background.Alpha(0.92))
	c.Outline(box, size/4, size/10, color)
	write(c, at, text, room, font)
}
