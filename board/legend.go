package board

// A SymbolLister is a board that can explain what it draws. The window's help lists the symbols.
type SymbolLister interface {
	Symbols() []Symbol
}

// A Symbol is one kind of thing that a board draws.
type Symbol struct {
	Name    string // One or two words for the legend. With "", only the help shows the symbol.
	Meaning string // A sentence for the help.
	// Draw draws an example in the square from -1 to 1.
	Draw func(c *Canvas, theme *Theme)
}

// LegendHeight is the [Traits.Footer] of a board that calls [Canvas.Legend].
const LegendHeight = 26

// Symbol draws a symbol in a square of that size.
func (c *Canvas) Symbol(symbol Symbol, theme *Theme, center Point, size float64) {
	c.Stamp(Sprite{Name: symbol.Meaning}, center, size, func(c *Canvas) { symbol.Draw(c, theme) })
}

// Legend draws the symbols that have a name in one line under the board. Call it from a board's
// Draw. It draws nothing in a small picture, or for a projector.
func (c *Canvas) Legend(s *Scene, symbols []Symbol) {
	const icon, gap = 1.25, 1.1 // In font sizes.
	screen := c.Screen()
	whole := screen.Visible()
	if s.Projector || whole.Size().Y <= 4*LegendHeight {
		return
	}
	font := Font{Size: 13, Color: s.Theme.Muted, Align: Start}
	width := func(symbol Symbol) float64 {
		if symbol.Name == "" {
			return 0
		}
		return font.Size*(icon+gap) + 4 + screen.Measure(symbol.Name, font)
	}
	total := func() (sum float64) {
		for _, symbol := range symbols {
			sum += width(symbol)
		}
		return sum - font.Size*gap
	}
	for font.Size > 8 && total() > whole.Size().X-2*margin {
		font.Size--
	}
	bottom := c.OnScreen(c.Visible().Max).Y
	at := Pt(whole.Center().X-total()/2, min((bottom+whole.Max.Y)/2, bottom+LegendHeight*0.8))
	for _, symbol := range symbols {
		if symbol.Name != "" {
			screen.Symbol(symbol, s.Theme, at.Add(Pt(font.Size*icon/2, 0)), font.Size*icon)
			screen.Text(at.Add(Pt(font.Size*icon+4, 0)), symbol.Name, font)
			at.X += width(symbol)
		}
	}
}
