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

// maxOpponents bounds a table; most games seat fewer.
const maxOpponents = 32

// LocalOptions describe a game.
type LocalOptions struct {
	Player string   // The person's name.
	Bots   int      // How many opponents.
	Style  string   // Theirs; "" is the game's default.
	Flags  []string // The game's own.
	Record string   // A new file for the journal, or "".
}

// A Table is a game being hosted.
type Table struct {
	Address string

	stop context.CancelFunc
	done chan error
}

// Host starts a game. The bots take their seats after the person.
func Host(g game.Game, o LocalOptions) (*Table, error) {
	cfg, bots, err := prepare(g, o)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, err
	}
	engine, err := start(cfg, bots, o.Record)
	if err != nil {
		stop()
		return nil, errors.Join(err, listener.Close())
	}
	t := &Table{listener.Addr().String(), stop, make(chan error, 1)}
	go func() {
		_, err := engine.Serve(ctx, listener, server.ServeOptions{})
		t.done <- errors.Join(err, engine.Close())
	}()
	return t, nil
}

func prepare(g game.Game, o LocalOptions) (cfg server.Config, bots []game.Bot, err error) {
	contest, ok := g.(game.Contest)
	if !ok {
		return cfg, nil, fmt.Errorf("%s has no bots to play against", g.Info().Name)
	}
	if o.Bots < 1 || o.Bots > maxOpponents {
		return cfg, nil, fmt.Errorf("there must be from 1 to %d bots, not %d", maxOpponents, o.Bots)
	}
	names := []string{o.Player}
	for i := range o.Bots {
		names = append(names, fmt.Sprint("bot", i+1))
	}
	cfg = server.Config{Game: g, Seed: rand.Uint64()}
	if cfg.Settings, err = game.Configure(g, slices.Concat(contest.TeamFlags(names), o.Flags)...); err != nil {
		return cfg, nil, err
	}
	seating, err := contest.Seating(cfg.Settings)
	if err != nil {
		return cfg, nil, err
	}
	for i, name := range names[1:] {
		bot, err := game.NewBot(g, game.BotOptions{Name: name, Style: o.Style, Seed: cfg.Seed + uint64(i), Players: len(names), Dialect: seating.Dialect})
		if err != nil {
			return cfg, nil, err
		}
		bots = append(bots, bot)
	}
	return cfg, bots, nil
}

// start returns an engine that seats the bots once somebody else has a seat, lest they begin alone.
func start(cfg server.Config, bots []game.Bot, path string) (engine *server.Engine, err error) {
	if path != "" {
		if cfg.Journal, err = record.Create(path, cfg.Header()); err != nil {
			return nil, err
		}
	}
	cfg.Watch = func(_ game.Time, in game.Input, _ *game.Output) {
		if waiting := bots; len(waiting) > 0 && in.Kind == game.Message && engine.Machine().Client(in.Conn).Role == game.Playing {
			bots = nil
			engine.Do(func() {
				for _, bot := range waiting {
					engine.Join(bot)
				}
			})
		}
	}
	engine, err = server.New(cfg)
	return engine, err
}

// Close ends the game and finishes its recording.
func (t *Table) Close() error {
	t.stop()
	return <-t.done
}
