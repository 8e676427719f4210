package inspect

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Broadcaster is a game in which a player can send a text to the other players.
type Broadcaster interface {
	// Broadcasts calls yield for each broadcast in the steps from and to, both included,
	// in order, until yield returns false. It creates its own cursor.
	Broadcasts(ctx context.Context, rec *replay.Recording, from, to int64, yield func(Broadcast) bool) error
	// TextInMessage returns the broadcast text that a network message carries, or "".
	TextInMessage(from game.Side, msg []byte) string
	// TextInEvent returns the broadcast text that an event is about, or "".
	TextInEvent(e game.Event) string
}

// A Broadcast is one text, and the players who heard it.
type Broadcast struct {
	Step, Time int64
	// Event has the sender, its place and the text. Its Player is Nobody if the
	// recording does not show who sent the text.
	Event   game.Event
	Hearers []Hearer // In order of number.
}

// A Hearer is a player who heard a broadcast.
type Hearer struct {
	Player game.Player
	Team   string
	Place  game.Place
	// Direction is the game's own number for the side from which the player heard the
	// text, or -1 if it is unknown. Side says the same in words, such as "ahead-left".
	Direction int
	Side      string
	// Computed means that the recording does not hold what this player was told. The
	// direction then comes from the positions of the two players.
	Computed bool
}

// A MessageSorter is a game that can say which kind of event a network message
// belongs to. A log that hides that kind then hides the message too.
type MessageSorter interface {
	// MessageKind returns a kind of event, or "".
	MessageKind(from game.Side, msg []byte) string
}
