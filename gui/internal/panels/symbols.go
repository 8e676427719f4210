package panels

import (
	"example.com/rewind/board"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/viewer"
)

// Symbols explains what the board and the timeline draw.
func Symbols(s *viewer.Session) (rows []sheet.Row) {
	add := func(symbol board.Symbol) {
		rows = append(rows, sheet.Row{Text: symbol.Meaning, Wrap: true, Icon: func(c *board.Canvas, at board.Point) { c.Symbol(symbol, s.Theme, at, sheet.IconSize) }})
	}
	if lister, ok := s.Board().(board.SymbolLister); ok {
		rows = append(rows, heading("On the board"))
		for _, symbol := range lister.Symbols() {
			add(symbol)
		}
	}
	rows = append(rows, heading("On the timeline"))
	for i, meaning := range []string{"Something notable.", "Progress.", "A player died or left.", "A failure."} {
		add(board.Symbol{Meaning: meaning, Draw: func(c *board.Canvas, t *board.Theme) { marker(c, t, board.Note+board.Pin(i)) }})
	}
	return append(rows, hint(s, "A team's lane says what held it back at each time. Point at anything there to read what it is."))
}
