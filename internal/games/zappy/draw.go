package zappy

import (
	"example.com/rewind/board"
	"example.com/rewind/internal/games/zappy/draw"
)

// Board implements [board.Drawable].
func (Game) Board() board.Board { return new(draw.Board) }
