package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/rewind/game"
)

const (
	// RetryFor is how long a refused bot keeps trying. Teammates that came first
	// may have filled the slots, and may be about to add more.
	RetryFor   = 4 * time.Second
	retryEvery = 100 * time.Millisecond
)

// A TemporaryRefusal is the error of a bot that the server did not let in, but may let in later.
type TemporaryRefusal interface {
	error
	// SeatMayOpen reports whether it is worth trying again.
	SeatMayOpen() bool
}

// A Visit says which built-in bot joins which server.
type Visit struct {
	Game    game.Game
	Wire    game.Wire
	Address string
	Options game.BotOptions
	// Refused is called with the first [TemporaryRefusal].
	Refused func(error)
	// Silent, if not nil, is called if the server has sent nothing after some seconds.
	Silent func(error)
}

// Play returns once the bot, and all that it spawned, have left the game. If
// ctx ends, they leave, and that is not an error unless the server never greeted the bot.
func (v Visit) Play(ctx context.Context) error {
	var giveUp time.Time
	for {
		bot, err := game.NewBot(v.Game, v.Options)
		if err != nil {
			return err
		}
		heard, err := v.run(ctx, bot)
		refusal, refused := errors.AsType[TemporaryRefusal](err)
		switch {
		case ctx.Err() != nil && !heard && giveUp.IsZero():
			return notGreeted(v.Address)
		case ctx.Err() != nil:
			return nil
		case !refused || !refusal.SeatMayOpen():
			return err
		case giveUp.IsZero():
			giveUp = time.Now().Add(RetryFor)
			v.Refused(err)
		case time.Now().After(giveUp):
			return err
		}
		if !Sleep(ctx, retryEvery) {
			return nil
		}
	}
}

// run plays on one connection, and reports whether the server sent anything on it.
func (v Visit) run(ctx context.Context, bot game.Bot) (heard bool, err error) {
	g := &greeted{Bot: bot, address: v.Address}
	timer := time.AfterFunc(greetingTime, func() {
		if !g.heard.Load() && v.Silent != nil {
			v.Silent(fmt.Errorf("the server at %s has sent no greeting in %v; still waiting", v.Address, greetingTime))
		}
	})
	defer timer.Stop()
	err = RunBot(ctx, v.Address, v.Wire, g)
	return g.heard.Load(), err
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
