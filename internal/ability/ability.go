// Package ability holds the optional interfaces through which a game serves
// the commands log, show, debug and feed.
package ability

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Mapper is a game that can draw its board as text.
type Mapper interface {
	// TextMap returns lines for a terminal 80 columns wide. A board too large
	// for that is shown around the focus, or around its origin if that is nowhere.
	TextMap(m game.Machine, focus game.Place) string
}

// A Portrayer is a game that can tell what one player knows and is doing.
type Portrayer interface {
	// Portray describes the player as of a step, using cursors of its own.
	Portray(ctx context.Context, rec *replay.Recording, step int64, player game.Player) (string, error)
}

// A Pairer is a game in which not every message from the server answers the
// oldest unanswered command.
type Pairer interface {
	// Pairing begins to follow one connection.
	Pairing() Pairing
}

// A Pairing matches one connection's replies with its commands.
type Pairing interface {
	// Asked is told of a client's message, and of the step that it made.
	Asked(msg []byte, step *replay.Step)
	// Told is told of a server's message. It returns the number of the step of the
	// command that this answers, or false for a message that came unasked.
	Told(msg []byte, step *replay.Step) (command int64, ok bool)
}

// A Matcher is a game in which different bytes can be the same command.
type Matcher interface {
	// Same reports whether a live client's message does what a recorded one did.
	Same(recorded, live []byte) bool
}
