package rails

import (
	"bytes"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Recognize implements [game.Recognizer]. Rails has no greeting, so a capture is
// recognized by its frames: a known action or result, and a JSON object of the right length.
func (Game) Recognize(from game.Side, msg []byte) bool {
	word, body, whole := wire.Cut(msg)
	if body = bytes.TrimSpace(body); !whole || len(body) > 0 && (body[0] != '{' || body[len(body)-1] != '}') {
		return false
	}
	if from == game.FromClient {
		return wire.Final.Has(wire.Action(word))
	}
	_, final := wire.Final.Result(word)
	_, contest := wire.Contest.Result(word)
	return final || contest
}
