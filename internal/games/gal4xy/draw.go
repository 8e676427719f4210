package gal4xy

import (
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/draw"
)

// Board implements [board.Drawable].
func (Game) Board() board.Board { return draw.Board{} }

// TextMap implements [inspect.TextMapper].
func (Game) TextMap(m game.Machine, _ game.Place) string { return draw.TextMap(m) }
