package engine

import (
	"iter"
	"strconv"
)

// CellWidth returns the characters in which the board's text shows one field.
// Where that is more than 1, a space separates the fields.
func (s Spec) CellWidth() int { return len(strconv.FormatUint(uint64(s.Players), 10)) }

// AppendCell appends a field's owner, or a dot, right-aligned to a width.
func AppendCell(dst []byte, owner Player, width int) []byte {
	var digits [10]byte
	text := append(digits[:0], '.')
	if owner != 0 {
		text = strconv.AppendUint(digits[:0], uint64(owner), 10)
	}
	for range width - len(text) {
		dst = append(dst, ' ')
	}
	return append(dst, text...)
}

// Text yields the board as text, the top row first, in pieces that are each
// valid until the next. So printing takes little memory, whatever the size.
func (b *Board) Text() iter.Seq[[]byte] {
	const pieceBytes = 32 << 10
	return func(yield func([]byte) bool) {
		var piece []byte
		width := b.spec.CellWidth()
		for y := b.spec.Height; y > 0; y-- {
			first := b.cell(0, y-1)
			for x, s := range b.holders[first : first+cell(b.spec.Width)] {
				if len(piece) >= pieceBytes {
					if !yield(piece) {
						return
					}
					piece = piece[:0]
				}
				switch owner := b.seats[s].player; {
				case width == 1:
					piece = append(piece, ".123456789"[owner])
				case x == 0:
					piece = AppendCell(piece, owner, width)
				default:
					piece = AppendCell(piece, owner, width+1)
				}
			}
			piece = append(piece, '\n')
		}
		yield(piece)
	}
}

// A Field is a place on the board and who holds it.
type Field struct {
	X, Y  uint32
	Owner Player
}

// Held yields the fields that are not empty, row by row from the bottom.
func (b *Board) Held() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		left := b.taken
		for y := uint32(0); left > 0; y++ {
			first := b.cell(0, y)
			for x, s := range b.holders[first : first+cell(b.spec.Width)] {
				if s == 0 {
					continue
				}
				if left--; !yield(Field{uint32(x), y, b.seats[s].player}) {
					return
				}
			}
		}
	}
}

// An Area is described by its size and its first field, counted row by row from the bottom.
type Area struct {
	X, Y uint32
	Size int
}

// AreasOf lists a player's areas, up to a limit. It reads the whole board.
func (b *Board) AreasOf(p Player, most int) []Area {
	var areas []Area
	seen := map[label]bool{}
	for f := range b.Held() {
		if len(areas) == min(most, int(b.Areas(p))) {
			break
		}
		if l := b.labels[b.cell(f.X, f.Y)]; f.Owner == p && !seen[l] {
			seen[l], areas = true, append(areas, Area{f.X, f.Y, int(b.areas[l].size)})
		}
	}
	return areas
}
