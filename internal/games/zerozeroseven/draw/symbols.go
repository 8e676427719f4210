package draw

import "example.com/rewind/board"

// Symbols implements [board.SymbolLister].
func (Board) Symbols() []board.Symbol { return symbols }

var symbols = []board.Symbol{
	{Name: "fires", Meaning: "The player fires. The arrow points at its target.", Draw: func(c *board.Canvas, _ *board.Theme) { c.Circle(board.Point{}, 0.75, red) }},
	{Name: "shields", Meaning: "The player uses a shield.", Draw: func(c *board.Canvas, _ *board.Theme) { c.Regular(board.Pt(0, 0.2), 1, 3, 0, blue) }},
	{Name: "loads", Meaning: "The player loads its gun.", Draw: func(c *board.Canvas, _ *board.Theme) { c.Round(board.Box(-0.85, -0.55, 1.7, 1.1), 0.1, green) }},
	{Name: "gun and shields left", Meaning: "The bar beside a player. The dot is red if its gun is loaded, and each blue triangle is a shield that it has left.", Draw: func(c *board.Canvas, _ *board.Theme) {
		c.Circle(board.Pt(0, -0.55), 0.38, red)
		c.Regular(board.Pt(0, 0.62), 0.55, 3, 0, blue)
	}},
	{Name: "dead", Meaning: "A player who is dead.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Line(board.Pt(-0.6, -0.6), board.Pt(0.6, 0.6), 0.22, t.Muted)
		c.Line(board.Pt(-0.6, 0.6), board.Pt(0.6, -0.6), 0.22, t.Muted)
	}},
	{Name: "winner", Meaning: "The winner.", Draw: func(c *board.Canvas, t *board.Theme) { c.Star(board.Point{}, 1, 0.72, 14, 0, t.Changed) }},
}
