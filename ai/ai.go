// Package ai holds the built-in bots and runs any bot over sockets.
//
// A bot knows only what the server sends it. Bots in one process share nothing,
// so a team plays the same way in one process, in many, and with no sockets.
package ai

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/client"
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

// Run connects bot to the TCP server at address, and returns once its
// connection and all those that it spawned have closed. Each connection has a
// goroutine of its own, so bots that share data must guard it.
//
// It is not an error when the server closes the connection: that is how games
// end. Run fails if the first connection cannot be made, if a read or a write
// fails for another reason, if the server breaks the wire's framing, or if ctx
// ends, whose error it then returns. A bot that gives up can say why by
// implementing [game.Quitter]. The bot's link is a [game.RestingLink].
func Run(ctx context.Context, address string, wire game.Wire, bot game.Bot) error {
	return client.RunBot(ctx, address, wire, bot)
}
