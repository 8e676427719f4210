package rails

import (
	"example.com/rewind/board"
	"example.com/rewind/internal/games/rails/draw"
)

// Board implements [board.Drawable].
func (Game) Board() board.Board { return new(draw.Board) }
