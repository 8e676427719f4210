package gamma

import (
	"bytes"

	"example.com/rewind/internal/games/gamma/wire"
)

// Greets implements [logs.Greeter].
func (Game) Greets(msg []byte) bool {
	word, _, _ := bytes.Cut(bytes.TrimSpace(msg), []byte(" "))
	return string(word) == wire.Welcome
}
