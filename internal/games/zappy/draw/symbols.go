package draw

import (
	"example.com/rewind/board"
	"example.com/rewind/internal/games/zappy/wire"
)

// Symbols implements [board.SymbolLister].
func (*Board) Symbols() []board.Symbol { return symbols }

var symbols = func() []board.Symbol {
	var o board.Point
	all := []board.Symbol{
		{Meaning: "A player in its team's colour. The digit is its level, and the tip shows where it faces.", Draw: func(c *board.Canvas, t *board.Theme) {
			stampPlayer(c, t, t.Team(0), 3, board.Pt(1, 0), o, 0.66)
		}},
		{Meaning: "A player that has no food. The red arc counts down its last 126 time units.", Draw: func(c *board.Canvas, t *board.Theme) {
			stampPlayer(c, t, t.Team(0), 1, board.Pt(-1, 0), o, 0.62)
			c.Arc(o, 0.8, 0.2, 0, 0.6, t.Bad)
		}},
		{Meaning: "A ritual and its progress. While it would fail, the ring is red and says what is missing.", Draw: func(c *board.Canvas, t *board.Theme) {
			c.Ring(o, 0.8, 0.22, ritualColor(t).Alpha(0.3))
			c.Arc(o, 0.8, 0.22, 0, 0.65, ritualColor(t))
		}},
		{Meaning: "A ritual succeeded.", Draw: func(c *board.Canvas, t *board.Theme) { burst(c, o, 0.66, 0.14, t.Good) }},
		{Meaning: "A ritual failed.", Draw: func(c *board.Canvas, t *board.Theme) { brokenRing(c, o, 0.8, 0.22, t.Bad) }},
		{Meaning: "A broadcast.", Draw: func(c *board.Canvas, t *board.Theme) {
			c.Ring(o, 0.85, 0.12, t.Team(0))
			c.Ring(o, 0.55, 0.08, t.Team(0).Alpha(0.6))
		}},
		{Meaning: "An ejection.", Draw: func(c *board.Canvas, t *board.Theme) { c.Arrow(board.Pt(-0.8, 0), board.Pt(0.9, 0), 0.22, t.Changed) }},
		{Meaning: "A death.", Draw: func(c *board.Canvas, t *board.Theme) {
			c.Ring(o, 0.85, 0.1, t.Team(0))
			cross(c, o, 0.36, 0.2, t.Text)
		}},
	}
	for r := range wire.Resources {
		meaning := "The stone " + r.String() + "."
		if r == wire.Food {
			meaning = "Food. The amounts of all resources appear when you zoom in."
		}
		all = append(all, board.Symbol{Name: r.String(), Meaning: meaning, Draw: func(c *board.Canvas, t *board.Theme) { stampResource(c, t, r, o, 2) }})
	}
	return append(all, board.Symbol{Name: "egg", Meaning: "An egg, where one more player can join.", Draw: func(c *board.Canvas, t *board.Theme) {
		stampEgg(c, t, t.Muted, o, 2)
	}})
}()
