// Package client sends a built-in bot to a server.
package client

import (
	"context"
	"errors"
	"time"

	"example.com/rewind/ai"
	"example.com/rewind/game"
)

const (
	// Patience is how long a refused bot tries again. Teammates that came first
	// may have filled the slots, and be laying eggs for those who come later.
	Patience = 4 * time.Second
	retry    = 100 * time.Millisecond
)

// A Visit is one bot's stay on a server.
type Visit struct {
	Game    game.Game
	Wire    game.Wire
	Address string
	Options game.BotOptions
	// Refused is told of the first refusal that is worth another try.
	Refused func(error)
}

// Play returns once the bot, and all that it spawned, have left the game. The
// end of ctx is a way to leave, and no error.
func (v Visit) Play(ctx context.Context) error {
	var giveUp time.Time
	for {
		bot, err := game.NewBot(v.Game, v.Options)
		if err != nil {
			return err
		}
		err = ai.Run(ctx, v.Address, v.Wire, bot)
		var refusal interface{ SeatMayOpen() bool }
		switch {
		case ctx.Err() != nil:
			return nil
		case !errors.As(err, &refusal) || !refusal.SeatMayOpen():
			return err
		case giveUp.IsZero():
			giveUp = time.Now().Add(Patience)
			v.Refused(err)
		case time.Now().After(giveUp):
			return err
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return nil
		}
	}
}

// HasTeams reports whether several bots play under one name in a game.
func HasTeams(g game.Game) bool {
	contest, ok := g.(game.Contest)
	if !ok {
		return false
	}
	settings, err := game.Configure(g, contest.TeamFlags([]string{"red", "blue"})...)
	if err != nil {
		return false
	}
	seating, err := contest.Seating(settings)
	return err == nil && seating.PerTeam > 1
}
