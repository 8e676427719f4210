package inspect

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// A Quoter is a game that converts its messages to readable text, for example because
// they are binary.
type Quoter interface {
	// Quote shows a message as one line of text.
	Quote(from game.Side, msg []byte) string
}

// Quote shows a message of the game as one line that is safe on a terminal.
func Quote(g game.Game, from game.Side, msg []byte) string {
	if q, ok := g.(Quoter); ok {
		return safetext.Line(q.Quote(from, msg))
	}
	return safetext.Line(msg)
}

// Describe describes an event in one line that is safe to print on a terminal.
func Describe(g game.Game, e game.Event) string {
	if d, ok := g.(game.Describer); ok {
		return safetext.Line(d.Describe(e))
	}
	if e.Text == "" {
		return e.Kind
	}
	return safetext.Line(e.Text)
}

// Trigger describes the input or timer that started the cursor's step, in one line
// that is safe to print on a terminal.
func Trigger(c *replay.Cursor) string {
	s, g := c.Step(), c.Recording().Game()
	in, who := s.Input, fmt.Sprint("connection ", s.Input.Conn)
	if client := c.Machine().Client(in.Conn); in.Conn != game.Terminal && client.Role == game.Playing && client.Player != game.Nobody {
		who = fmt.Sprint("#", client.Player)
	}
	switch {
	case s.Lost:
		return "replay resumes after damage"
	case s.Number < 0:
		return "nothing has happened yet"
	case in.Kind == game.Timer:
		return "a timer fired"
	case in.Kind == game.Connect:
		return who + " opened"
	case in.Kind == game.Message:
		return who + " sent: " + Quote(g, game.FromClient, in.Data)
	case in.Kind == game.Reply:
		return who + " was sent: " + Quote(g, game.FromServer, in.Data)
	case in.Kind == game.Console:
		return "typed at the console: " + safetext.Line(in.Data)
	case in.Kind == game.Disconnect && len(in.Data) > 0:
		return who + " was cut off: " + safetext.Line(in.Data)
	case in.Kind == game.Disconnect:
		return who + " hung up"
	case in.Kind == game.Hangup:
		return "the server closed " + who
	case in.Kind == game.Takeover:
		return who + " was taken over"
	case in.Kind == game.Partial:
		return who + " sent an unfinished message: " + safetext.Line(in.Data)
	}
	return who + " was sent an unfinished message: " + safetext.Line(in.Data)
}
