package panels

import "example.com/rewind/board"

// TabsHeight is the height of the row of tabs, in points.
const TabsHeight = 36

// Tabs are the names above the panels. They share the width, so that all are always visible.
type Tabs struct {
	Names  []string
	Chosen int

	ends []float64 // Where each tab ended in the last picture.
}

// At returns the index of the tab at a point of the last picture.
func (t *Tabs) At(p board.Point) int {
	for i, end := range t.ends {
		if p.X < end {
			return i
		}
	}
	return t.Chosen
}

// Draw draws the tabs over the whole canvas.
func (t *Tabs) Draw(c *board.Canvas, theme *board.Theme) {
	whole, font := c.Visible(), board.Font{Size: 13}
	spare := func() float64 {
		left := whole.Max.X
		for _, name := range t.Names {
			left -= c.Measure(name, font)
		}
		return left / float64(len(t.Names))
	}
	for spare() < 8 && font.Size > 9 {
		font.Size--
	}
	c.Fill(whole, theme.Panel)
	c.Fill(board.Box(0, whole.Max.Y-1, whole.Max.X, 1), theme.Line)
	x, gap := 0.0, spare()
	t.ends = t.ends[:0]
	for i, name := range t.Names {
		width := c.Measure(name, font) + gap
		if font.Color = theme.Text; i == t.Chosen {
			font.Color = theme.Accent
			c.Fill(board.Box(x, whole.Max.Y-3, width, 3), theme.Accent)
		}
		c.Text(board.Pt(x+width/2, whole.Center().Y), name, font)
		x += width
		t.ends = append(t.ends, x)
	}
}
