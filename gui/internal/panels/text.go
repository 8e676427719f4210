package panels

import (
	"example.com/rewind/board"
	"example.com/rewind/internal/safetext"
)

// write draws anybody's text on one line, cut to a width. It returns the width that it used.
func write(c *board.Canvas, at board.Point, text string, width float64, font board.Font) float64 {
	text = c.Shorten(safetext.Clip(text, 200), width, font)
	c.Text(at, text, font)
	return c.Measure(text, font)
}

// fitted returns the font, made up to a third smaller if the text is too wide.
func fitted(c *board.Canvas, text string, width float64, font board.Font) board.Font {
	if needed := c.Measure(safetext.Clip(text, 200), font); needed > width {
		font.Size = float64(int(font.Size * max(0.97*width/needed, 0.66)))
	}
	return font
}

// writeFitted is write with a fitted font.
func writeFitted(c *board.Canvas, at board.Point, text string, width float64, font board.Font) {
	write(c, at, text, width, fitted(c, text, width, font))
}
