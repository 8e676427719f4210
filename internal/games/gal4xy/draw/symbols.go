package draw

import "example.com/rewind/board"

// Symbols implements [board.SymbolLister].
func (Board) Symbols() []board.Symbol { return symbols }

func sign(text string, color func(*board.Theme) board.Color) func(*board.Canvas, *board.Theme) {
	return func(c *board.Canvas, t *board.Theme) {
		c.Text(board.Point{}, text, board.Font{Size: 1.6, Bold: true, Color: color(t)})
	}
}

var symbols = []board.Symbol{
	{Name: "planet", Meaning: "A planet, in its owner's colour, or grey if it has none. It grows with its income.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Circle(board.Point{}, 0.75, t.Muted)
	}},
	{Name: "home", Meaning: "A player's home planet.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Circle(board.Point{}, 0.6, t.Muted)
		c.Ring(board.Point{}, 0.86, 0.14, t.Muted)
	}},
	{Name: "ships", Meaning: "The number of ships in the sector.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Round(board.Box(-0.9, -0.8, 1.8, 1.6), 0.4, t.Muted)
		c.Text(board.Point{}, "4", board.Font{Size: 1.3, Bold: true, Color: t.Muted.Ink()})
	}},
	{Name: "on their way", Meaning: "The number of ships that were sent to the sector.", Draw: sign("+2", func(t *board.Theme) board.Color { return t.Text })},
	{Name: "order", Meaning: "An order to send ships. A wider line means more ships.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Arrow(board.Pt(-0.9, 0), board.Pt(0.9, 0), 0.22, t.Muted)
	}},
	{Name: "battle", Meaning: "A battle.", Draw: func(c *board.Canvas, t *board.Theme) { c.Star(board.Point{}, 1, 0.6, 9, 0, t.Bad) }},
	{Name: "unexplored", Meaning: "A sector that is not explored.", Draw: sign("?", func(t *board.Theme) board.Color { return t.Muted })},
	{Meaning: "A sector where a battle ended in a tie.", Draw: sign("x", func(t *board.Theme) board.Color { return t.Changed })},
	{Meaning: "A sector that holds a bonus.", Draw: func(c *board.Canvas, t *board.Theme) { c.Star(board.Point{}, 0.9, 0.25, 4, 0, t.Muted) }},
}
