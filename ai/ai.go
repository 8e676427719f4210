// Package ai holds the built-in bots and runs any bot over sockets.
//
// A bot knows only what the wire tells it. Bots in one process share nothing,
// so a team plays alike in one process, in many, and with no sockets at all.
package ai

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rewind/game"
)

// Options say who a bot is. A game's bot ignores those that it has no use for.
type Options struct {
	// Name is the team, or the player's name in a game without teams.
	Name string
	// Style is one of the game's [Styles]; "" is the first of them.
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

// A breed is the built-in bot of one game.
type breed struct {
	styles []string // The default comes first.
	// hatch makes a bot. The style in its options is always one of styles.
	hatch func(Options) (game.Bot, error)
}

// breeds is filled by one file for each game, keyed by the game's name.
var breeds = map[string]breed{}

// New returns a built-in bot for the game of that name.
func New(gameName string, o Options) (game.Bot, error) {
	b, ok := breeds[gameName]
	if !ok {
		return nil, fmt.Errorf("no built-in bot plays %q: there are bots for %s",
			gameName, strings.Join(slices.Sorted(maps.Keys(breeds)), ", "))
	}
	if o.Style == "" {
		o.Style = b.styles[0]
	}
	if !slices.Contains(b.styles, o.Style) {
		return nil, fmt.Errorf("the %s bot has no style %q: its styles are %s",
			gameName, o.Style, strings.Join(b.styles, ", "))
	}
	return b.hatch(o)
}

// Styles lists the ways in which a game's bot can play, the default first. It
// returns nil for a game that has no built-in bot.
func Styles(gameName string) []string { return slices.Clone(breeds[gameName].styles) }
