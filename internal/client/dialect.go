package client

import (
	"context"
	"net"
	"time"

	"example.com/rewind/game"
)

// detectFor is how long a server may take to show which wire it speaks.
const detectFor = 3 * time.Second

// A Detector is the usual wire of a game in which some servers speak another one.
type Detector interface {
	// Detect looks at the first byte that a server sent. It returns false for the usual wire.
	Detect(first byte) (Dialect, bool)
}

// A Dialect is the wire that one server speaks.
type Dialect struct {
	Wire game.Wire
	// Settings select that wire in the header of a capture. They are nil for the usual wire.
	Settings game.Settings
	// Translate wraps a client that knows only the usual wire. It is nil for the usual wire.
	Translate func(game.Bot) Translator
}

// A Translator stands between a client and a server of another dialect.
type Translator interface {
	game.Bot
	// Say translates a message that the client sends outside Start and Hear.
	Say(msg []byte, link game.Link)
}

// Adapt returns a client that speaks the dialect.
func (d Dialect) Adapt(bot game.Bot) game.Bot {
	if d.Translate == nil {
		return bot
	}
	return d.Translate(bot)
}

// Detect waits for the server's first bytes if the wire is a [Detector], and returns the
// dialect, with a connection from which those bytes can still be read. A server that
// says nothing is taken to speak the usual wire.
func Detect(ctx context.Context, socket net.Conn, wire game.Wire) (net.Conn, Dialect) {
	detector, ok := wire.(Detector)
	if !ok {
		return socket, Dialect{Wire: wire}
	}
	// The next read meets any error again.
	_ = socket.SetReadDeadline(time.Now().Add(detectFor))
	stop := context.AfterFunc(ctx, func() { _ = socket.SetReadDeadline(time.Now()) })
	first := make([]byte, 16<<10)
	n, _ := socket.Read(first)
	stop()
	_ = socket.SetReadDeadline(time.Time{})
	heard := &peeked{socket, first[:n]}
	if dialect, other := detector.Detect(first[0]); other && n > 0 {
		return heard, dialect
	}
	return heard, Dialect{Wire: wire}
}

// A peeked connection returns the bytes that were already read, and then the rest.
type peeked struct {
	net.Conn

	first []byte
}

func (p *peeked) Read(buf []byte) (int, error) {
	if len(p.first) == 0 {
		return p.Conn.Read(buf)
	}
	n := copy(buf, p.first)
	p.first = p.first[n:]
	return n, nil
}
