package draw

import (
	"example.com/rewind/board"
	"example.com/rewind/internal/games/rails/wire"
)

// Symbols implements [board.SymbolLister].
func (*Board) Symbols() []board.Symbol { return symbols }

func goods(kind wire.Kind) func(*board.Canvas, *board.Theme) {
	return func(c *board.Canvas, t *board.Theme) {
		p := painter{c: c, theme: t}
		p.cargo(board.Point{}, 0.9, kind, p.cargoColor(kind))
	}
}

var symbols = []board.Symbol{
	{Name: "town, with its population", Meaning: "A town in its owner's colour. The number is its population.", Draw: func(c *board.Canvas, t *board.Theme) {
		(&painter{c: c}).house(board.Pt(0, 0.1), 0.92, t.Muted)
	}},
	{Name: "product, from a market", Meaning: "A market, or the product that a train carries. The ring shows the market's stock.", Draw: goods(wire.Market)},
	{Name: "armor, from a storage", Meaning: "A storage, or the armor that a train carries. The ring shows the storage's stock.", Draw: goods(wire.Storage)},
	{Name: "train, with its number", Meaning: "A train, with its number. In a town it is a small circle, with a red edge while it must wait after a crash.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Regular(board.Point{}, 1, 3, 0.25, t.Muted)
	}},
	{Meaning: "A crash of two trains.", Draw: func(c *board.Canvas, t *board.Theme) { c.Star(board.Point{}, 1, 0.45, 9, 0.2, t.Bad) }},
	{Meaning: "A line, with a mark at each position. The arrow beside its number shows where a train with speed 1 goes.", Draw: func(c *board.Canvas, t *board.Theme) {
		c.Arrow(board.Pt(-0.9, 0), board.Pt(0.9, 0), 0.16, t.Muted)
	}},
}
