// Package ai holds the built-in bots and runs any bot over sockets.
//
// A bot knows only what the wire tells it. Bots in one process share nothing,
// so a team plays alike in one process, in many, and with no sockets at all.
package ai

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/games"
)

// Options say who a bot is. A game's bot ignores those that it has no use for.
type Options = game.BotOptions

// New returns a built-in bot for the game of that name.
func New(gameName string, o Options) (game.Bot, error) {
	catalog := games.Catalog()
	g, err := catalog.Find(gameName)
	if err != nil {
		return nil, fmt.Errorf("no built-in bot plays %q: there are bots for %s",
			gameName, strings.Join(slices.Sorted(slices.Values(catalog.Names())), ", "))
	}
	return game.NewBot(g, o)
}

// Styles lists the ways in which a game's bot can play, the default first. It
// returns nil for a game that has no built-in bot.
func Styles(gameName string) []string {
	g, err := games.Catalog().Find(gameName)
	if err != nil {
		return nil
	}
	return game.BotStyles(g)
}
