package cast

import (
	"io"
	"time"

	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// This file has the ways in which a playback can be made harder for a GUI.

// bunchTime is how long lines are held back, so that many arrive at once.
const bunchTime = 400 * time.Millisecond

// unknownLines are of kinds that the protocol does not have. Many servers add some of their own.
var unknownLines = []string{"wth rain 3", "pxp #0 12", "hello"}

// writeInPieces cuts some lines in the middle of the first and of the last, and waits after
// each cut so that the reader gets the piece alone. The turn chooses where the cuts are.
func writeInPieces(out io.Writer, text []byte, turn int) error {
	const wait, longest = 4 * time.Millisecond, 6
	first := min(1+turn%longest, len(text)/2)
	last := max(first, len(text)-1-turn/longest%longest)
	for _, piece := range [][]byte{text[:first], text[first:last], text[last:]} {
		if _, err := out.Write(piece); err != nil {
			return err
		}
		time.Sleep(wait)
	}
	return nil
}

// widened is a world whose map has at least so many tiles on each side. The added tiles are empty.
type widened struct {
	view.World
	side int
}

func (w widened) Size() wire.Size {
	size := w.World.Size()
	return wire.Size{Width: max(size.Width, w.side), Height: max(size.Height, w.side)}
}

func (w widened) Tile(at wire.Point) view.Tile {
	if !w.World.Size().Contains(at) {
		return view.Tile{}
	}
	return w.World.Tile(at)
}
