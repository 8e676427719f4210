package draw

import "example.com/rewind/board"

// Symbols implements [board.SymbolLister].
func (Board) Symbols() []board.Symbol { return symbols }

var symbols = []board.Symbol{
	{Name: "field of player 1", Meaning: "A field, with the number of its owner. Fields that touch form one area.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Round(board.Around(board.Point{}, 0.9), 0.4, t.Muted)
		c.Text(board.Point{}, "1", board.Font{Size: 1.3, Bold: true, Color: t.Muted.Ink()})
	}},
	{Name: "last move", Meaning: "A field that was just taken.", Draw: func(c *board.Canvas, t *board.Theme) { c.Ring(board.Point{}, 0.75, 0.18, t.Text) }},
	{Name: "golden move", Meaning: "A golden move, which takes a field from another player.", Draw: func(c *board.Canvas, _ *board.Theme) {
		c.Star(board.Point{}, 1, 0.45, 5, 0, board.Dark.Changed)
	}},
	{Name: "refused", Meaning: "A move that was refused.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Line(board.Pt(-0.55, -0.55), board.Pt(0.55, 0.55), 0.3, t.Bad)
		c.Line(board.Pt(-0.55, 0.55), board.Pt(0.55, -0.55), 0.3, t.Bad)
	}},
	{Meaning: "While you play: a field that you may take.", Draw: func(c *board.Canvas, t *board.Theme) { c.Circle(board.Point{}, 0.25, t.Team(0)) }},
}
