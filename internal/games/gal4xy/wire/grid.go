package wire

import (
	"fmt"
	"strings"
)

// Grid draws the galaxy as text, with numbered rows and columns. Each cell takes up width columns.
func Grid(width int, cell func(Sector) string) string {
	var text strings.Builder
	text.WriteString("    0") // Over the second character of a cell.
	for column := 1; column < Size; column++ {
		fmt.Fprintf(&text, "%*d", width+1, column)
	}
	border := "\n  " + strings.Repeat("+"+strings.Repeat("-", width), Size) + "+"
	for at := range Sector(Sectors) {
		if at.Column() == 0 {
			fmt.Fprintf(&text, "%s\n%d |", border, at.Row())
		}
		text.WriteString(cell(at) + "|")
	}
	return text.String() + border + "\n"
}
