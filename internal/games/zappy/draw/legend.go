package draw

import (
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/safetext"
)

const footer = board.LegendHeight

// rulers numbers the columns and rows beside the board, and takes a gutter from
// it where it reaches the picture's edge.
func (p painter) rulers() {
	const gutter = 19
	screen, seen := p.c.Screen(), p.c.Visible()
	whole, corner, font := screen.Visible().Size(), p.c.OnScreen(seen.Min), board.Font{Size: 11, Color: p.theme.Muted}
	corner = board.Pt(max(corner.X, gutter), max(corner.Y, gutter))
	screen.Fill(board.Box(0, 0, whole.X, gutter), p.theme.Background)
	screen.Fill(board.Box(0, 0, gutter, whole.Y), p.theme.Background)
	every := 1
	for _, n := range []int{2, 5, 10, 20, 50} {
		if float64(every)*p.s.Zoom < 26 {
			every = n
		}
	}
	x0, y0, x1, y1 := seen.Cells()
	for x := x0; x < x1; x++ {
		middle := board.Pt(float64(x)+0.5, seen.Center().Y)
		if n, at := p.tileAt(x, 0).X, p.c.OnScreen(middle); n%every == 0 && seen.Contains(middle) && at.X >= corner.X {
			screen.Text(board.Pt(at.X, corner.Y-9), strconv.Itoa(n), font)
		}
	}
	font.Align = board.End
	for y := y0; y < y1; y++ {
		middle := board.Pt(seen.Center().X, float64(y)+0.5)
		if n, at := p.tileAt(0, y).Y, p.c.OnScreen(middle); n%every == 0 && seen.Contains(middle) && at.Y >= corner.Y {
			screen.Text(board.Pt(max(corner.X-6, gutter-1), at.Y), strconv.Itoa(n), font)
		}
	}
}

// legend names the shapes, or the colours of the density map, under the board.
func (p painter) legend() {
	screen := p.c.Screen()
	whole := screen.Visible()
	if p.s.Zoom >= densityBelow || whole.Size().Y <= 4*footer {
		p.c.Legend(p.s, symbols)
		return
	}
	const steps = 40
	font := board.Font{Size: board.Clamp(whole.Size().X/62, 9, 13), Color: p.theme.Muted, Align: board.Start}
	bottom := p.c.OnScreen(p.c.Visible().Max).Y
	left, y := whole.Center().X-steps*1.5, min((bottom+whole.Max.Y)/2, bottom+footer*0.8)
	for i := range steps {
		screen.Fill(board.Box(left+3*float64(i), y-4, 3, 8), densityColor(p.theme, float64(i)/steps))
	}
	screen.Text(board.Pt(left+3*steps+8, y), "rich in items", font)
	font.Align = board.End
	screen.Text(board.Pt(left-8, y), "bare", font)
}

func (p painter) winner() {
	setup := p.w.Setup()
	if !setup.Over {
		return
	}
	text, color := "The game is over", p.theme.Text
	for team, name := range p.w.Teams() {
		if name == setup.Winner {
			text, color = "Team "+safetext.Clip(name, 24)+" wins", p.teamColor(team)
		}
	}
	screen := p.c.Screen()
	size := board.Clamp(screen.Visible().Size().X/36, 12, 30)
	at := board.Pt(screen.Visible().Center().X, p.c.OnScreen(p.c.Visible().Min).Y+size*1.6)
	screen.Label(at, text, board.Font{Size: size, Bold: true, Color: color.Ink()}, color)
}
