package game

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Bot is a client that only reacts, so that it runs alike on a socket and
// in-process. It knows what the wire tells it and nothing else.
type Bot interface {
	// Start is called when the connection opens.
	Start(link Link)
	// Hear is called for each message from the server; a line comes without its
	// newline. The message is valid only during the call.
	Hear(msg []byte, link Link)
}

// A Link is a bot's connection. It may be used only during the bot's own calls.
type Link interface {
	// Send sends one message, which it copies; a line goes without its newline.
	Send(msg []byte)
	// Close hangs up, after what was sent.
	Close()
	// Spawn opens one more connection to the same server, for another bot.
	Spawn(bot Bot)
}

// A Quitter is a bot that can give up, for example when the server refuses it.
type Quitter interface {
	// Err says why the bot gave up, or returns nil. It is called after the bot's
	// connection has closed.
	Err() error
}

// A RestingLink is a link that can pause, for a bot that must ask the server
// again and again. A link over a socket is one; a link inside the process is not.
type RestingLink interface {
	// Rest holds back what the bot sends in the present call for that long.
	Rest(d time.Duration)
}

// A BotMaker is a game that brings its own bots.
type BotMaker interface {
	// BotStyles lists the ways in which the bots can play, the default first.
	BotStyles() []string
	// NewBot returns a bot. The style in the options is always one of BotStyles.
	NewBot(o BotOptions) (Bot, error)
}

// BotOptions say who a bot is. A game's bot ignores those that it has no use for.
type BotOptions struct {
	// Name is the team, or the player's name in a game without teams.
	Name string
	// Style is one of the game's [BotStyles]; "" is the first of them.
	Style string
	// Seed fixes the bot's own choices. Teammates need different seeds.
	Seed uint64
	// Key is the secret that teammates sign their messages with, or a password.
	Key string
	// Room is the game to join, on a server that holds several.
	Room string
	// Players is how many players a room that the bot opens should wait for.
	Players int
	// Dialect is the wire to speak, in a game that has several.
	Dialect string
	// Turns, if more than 0, makes the bot leave after so many, in a game that has no end.
	Turns int
}

// BotStyles lists the ways in which a game's bots can play, the default first.
// It returns nil for a game that has no bots.
func BotStyles(g Game) []string {
	if maker, ok := g.(BotMaker); ok {
		return maker.BotStyles()
	}
	return nil
}

// NewBot returns one of a game's own bots.
func NewBot(g Game, o BotOptions) (Bot, error) {
	styles := BotStyles(g)
	if len(styles) == 0 {
		return nil, fmt.Errorf("%s has no built-in bot", g.Info().Name)
	}
	if o.Style == "" {
		o.Style = styles[0]
	}
	if !slices.Contains(styles, o.Style) {
		return nil, fmt.Errorf("the %s bot has no style %q: its styles are %s", g.Info().Name, o.Style, strings.Join(styles, ", "))
	}
	return g.(BotMaker).NewBot(o)
}
