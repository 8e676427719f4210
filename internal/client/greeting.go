package client

import (
	"fmt"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
)

// greetingTime is how long a server may be silent before the user is told. The bot goes
// on waiting, since a server may hold back its greeting until the game starts.
const greetingTime = 3 * time.Second

// notGreeted returns the error of a bot that got no message at all from the server.
func notGreeted(address string) error {
	return fmt.Errorf("the server at %s never greeted the bot: check that it is a server of this game", address)
}

// A greeted bot knows whether the server has sent it anything.
type greeted struct {
	game.Bot

	address string
	heard   atomic.Bool
}

func (g *greeted) Hear(msg []byte, link game.Link) {
	g.heard.Store(true)
	g.Bot.Hear(msg, link)
}

// Err implements [game.Quitter].
func (g *greeted) Err() error {
	if !g.heard.Load() {
		return notGreeted(g.address)
	}
	if quitter, ok := g.Bot.(game.Quitter); ok {
		return quitter.Err()
	}
	return nil
}
