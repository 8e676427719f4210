package host

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// maxOpponents limits the bots of a game in the window; most games allow fewer.
const maxOpponents = 32

// A LocalGame is a game in this process, between one person and built-in bots.
// The person joins it over a socket with [Host], or with no socket with [LocalGame.Join].
type LocalGame struct {
	Config    server.Config
	Opponents []game.BotOptions // Their Seed and Players are filled in.
	// Record, if not nil, creates the journal.
	Record func(record.Header) (*record.Writer, error)
}

// start returns the game's engine, and the function that lets the bots join. Call
// it after the person has joined, so that the bots do not begin alone.
func (l *LocalGame) start() (engine *server.Engine, joinBots func(), err error) {
	bots := make([]game.Bot, len(l.Opponents))
	for i, options := range l.Opponents {
		options.Seed, options.Players = l.Config.Seed+uint64(i)+1, len(bots)+1
		if bots[i], err = game.NewBot(l.Config.Game, options); err != nil {
			return nil, nil, err
		}
	}
	if l.Record != nil {
		if l.Config.Journal, err = l.Record(l.Config.Header()); err != nil {
			return nil, nil, err
		}
	}
	engine, err = server.New(l.Config)
	return engine, func() {
		for _, bot := range bots {
			engine.Join(bot)
		}
	}, err
}

// LocalOptions describe a local game as the window asks for it.
type LocalOptions struct {
	Player string   // The person's name.
	Bots   int      // How many opponents.
	Style  string   // The bots' style; "" is the game's default.
	Flags  []string // The game's own flags.
	Record string   // A new file for the journal, or "".
}

func (o LocalOptions) localGame(g game.Game) (*LocalGame, error) {
	contest, ok := g.(game.Contest)
	if !ok {
		return nil, fmt.Errorf("%s has no bots to play against", g.Info().Name)
	}
	if o.Bots < 1 || o.Bots > maxOpponents {
		return nil, fmt.Errorf("there must be from 1 to %d bots, not %d", maxOpponents, o.Bots)
	}
	names := []string{o.Player}
	for i := range o.Bots {
		names = append(names, fmt.Sprint("bot", i+1))
	}
	settings, err := game.Configure(g, slices.Concat(contest.TeamFlags(names), o.Flags)...)
	if err != nil {
		return nil, err
	}
	seating, err := contest.Seating(settings)
	l := &LocalGame{Config: server.Config{Game: g, Settings: settings, Seed: rand.Uint64()}}
	for _, name := range names[1:] {
		l.Opponents = append(l.Opponents, game.BotOptions{Name: name, Style: o.Style, Dialect: seating.Dialect})
	}
	if o.Record != "" {
		l.Record = func(h record.Header) (*record.Writer, error) { return record.Create(o.Record, h) }
	}
	return l, err
}

// A LocalServer is a local game that listens on the loopback address.
type LocalServer struct {
	Address string

	stop context.CancelFunc
	done chan error
}

// Host starts a local game on a free port. The bots join once the person is playing.
func Host(g game.Game, o LocalOptions) (*LocalServer, error) {
	l, err := o.localGame(g)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	var engine *server.Engine
	var joinBots func()
	l.Config.Watch = func(_ game.Time, in game.Input, _ *game.Output) {
		if joinBots != nil && in.Kind == game.Message && engine.Machine().Client(in.Conn).Role == game.Playing {
			engine.Do(joinBots)
			joinBots = nil
		}
	}
	if engine, joinBots, err = l.start(); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &LocalServer{listener.Addr().String(), stop, make(chan error, 1)}
	go func() {
		_, err := engine.Serve(ctx, listener, server.ServeOptions{})
		s.done <- errors.Join(err, engine.Close())
	}()
	return s, nil
}

// Close ends the game and finishes its recording.
func (s *LocalServer) Close() error {
	s.stop()
	return <-s.done
}
