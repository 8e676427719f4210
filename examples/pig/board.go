package main

import (
	"fmt"

	"example.com/rewind/board"
	"example.com/rewind/game"
)

var (
	_ board.Drawable   = pig{}
	_ board.Summarizer = scoreboard{}
)

func (pig) Board() board.Board { return scoreboard{} }

// A scoreboard draws one row for each player, with a bar that grows towards the goal.
type scoreboard struct{}

// A row is 6 units wide and 1 unit high. The toolkit scales units to pixels.
const rowWidth = 6

func row(player int) board.Rect { return board.Box(0, float64(player), rowWidth, 1) }

func (scoreboard) Traits() board.Traits { return board.Traits{Pace: 3, Memory: 1} }

func (scoreboard) Bounds(s *board.Scene) board.Rect {
	return board.Box(0, 0, rowWidth, float64(len(s.Machine.(*machine).Seats)))
}

func (scoreboard) Draw(c *board.Canvas, s *board.Scene) {
	m := s.Machine.(*machine)
	font := board.Font{Size: 0.2, Bold: true, Color: s.Theme.Text, Align: board.Start}
	for i, p := range m.Seats {
		top, color := float64(i), s.Theme.Team(m.colors()[i])
		bar := func(points int) board.Rect {
			share := min(float64(points)/float64(m.Goal), 1)
			return board.Box(0.2, top+0.52, share*(rowWidth-0.4), 0.26)
		}
		c.Round(row(i).Inset(0.05), 0.1, s.Theme.Ground)
		c.Fill(bar(m.Goal), s.Theme.Background)
		c.Fill(bar(p.Banked+p.Risked), color.Alpha(0.35))
		c.Fill(bar(p.Banked), color)
		label := fmt.Sprintf("%s: %d banked, %d at risk", p.Name, p.Banked, p.Risked)
		c.Text(board.Pt(0.2, top+0.3), c.Shorten(label, rowWidth-0.4, font), font)
	}
}

// Pick says what a click selects: the state path of the player in that row.
func (b scoreboard) Pick(_ *board.Scene, at board.Point) string {
	return board.PlayerPath(b, game.Player(at.Y))
}

// Locate is the reverse of Pick. The toolkit uses it to outline what is selected or has changed.
func (b scoreboard) Locate(s *board.Scene, path string) (board.Rect, bool) {
	who := int(board.PlayerOf(b, path))
	return row(who).Inset(0.05), who >= 0 && who < len(s.Machine.(*machine).Seats)
}

// Standings fill the window's table of scores and its chart.
func (b scoreboard) Standings(running game.Machine) board.Standings {
	m := running.(*machine)
	standings := board.Standings{Title: "Points banked", Goal: int64(m.Goal)}
	for i, p := range m.Seats {
		standings.Rows = append(standings.Rows, board.Standing{
			Name: fmt.Sprintf("#%d %s", i, p.Name), Color: m.colors()[i], Score: int64(p.Banked),
			Path: board.PlayerPath(b, game.Player(i)),
		})
	}
	return standings
}

// Caption is the line above the board.
func (scoreboard) Caption(s *board.Scene) string {
	if die := s.Machine.(*machine).Die; die > 0 {
		return fmt.Sprint("The last roll was a ", die)
	}
	return "Nobody has rolled yet"
}

// colors gives each player a colour number. A player named "red" gets red.
func (m *machine) colors() []int {
	var names []string
	for _, p := range m.Seats {
		names = append(names, p.Name)
	}
	return board.TeamColors(names)
}
