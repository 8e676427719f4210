package exam

import (
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
)

// A field is a place on the board.
type field struct{ x, y uint32 }

// A look says what a screen must show of a board.
type look struct {
	board *engine.Board
	// hidden is how many cells may show something else than a digit or a dot, such as a cursor.
	hidden int
}

// The cells of a board may be this far apart on a screen.
const widestCell, highestCell = 6, 3

// on reports whether the board is somewhere on a screen. The layout is free, so it tries every
// place and every distance between the cells.
func (l look) on(screen [][]rune) bool {
	for across := 1; across <= widestCell; across++ {
		for down := 1; down <= highestCell; down++ {
			for top := range rows - down*(int(l.board.Spec().Height)-1) {
				for left := range columns - across*(int(l.board.Spec().Width)-1) {
					if l.at(screen, left, top, across, down) {
						return true
					}
				}
			}
		}
	}
	return false
}

func (l look) at(screen [][]rune, left, top, across, down int) bool {
	spec, hidden := l.board.Spec(), l.hidden
	for y := range spec.Height {
		for x := range spec.Width {
			want := '.'
			if owner := l.board.Owner(x, y); owner != 0 {
				want = '0' + rune(owner)
			}
			if got := screen[top+down*int(spec.Height-1-y)][left+across*int(x)]; got != want {
				if hidden--; hidden < 0 || got == '.' || got >= '0' && got <= '9' {
					return false
				}
			}
		}
	}
	return true
}

// hasNumber reports whether a screen has a number, with no other digit beside it.
func hasNumber(screen [][]rune, n int64) bool {
	return slices.ContainsFunc(screen, func(line []rune) bool {
		return slices.ContainsFunc(number.FindAllString(string(line), -1), func(digits string) bool {
			return strings.TrimLeft(digits, "0") == strings.TrimLeft(strconv.FormatInt(n, 10), "0")
		})
	})
}

// boardText writes a board on one line.
func boardText(board *engine.Board) string {
	return "the rows " + strings.Join(strings.Fields(printBoard(board)), " ")
}
