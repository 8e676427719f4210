package play

import (
	"bytes"
	"context"
	"errors"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/term/screen"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// A local table is an engine in this process, on the real clock.
type local struct {
	engine  *server.Engine
	journal *record.Writer // Or nil.
	conn    game.Conn
	client  game.Bot
	queue   []game.Input

	// Machine time was base at the instant since, and passes at rate.
	base    game.Time
	since   time.Time
	rate    int64
	flushed time.Time
}

func hostLocally(o Options, t screen.Table, client game.Bot) (table, error) {
	bots := make([]game.Bot, len(t.Opponents))
	for i, opponent := range t.Opponents {
		options := game.BotOptions{Name: opponent.Name, Style: opponent.Style, Seed: o.Seed + uint64(i) + 1, Players: len(bots) + 1}
		var err error
		if bots[i], err = game.NewBot(o.Game, options); err != nil {
			return nil, err
		}
	}
	cfg := server.Config{Game: o.Game, Settings: t.Settings, Seed: o.Seed}
	var err error
	if o.Record != nil {
		if cfg.Journal, err = o.Record(cfg.Header()); err != nil {
			return nil, err
		}
	}
	l := &local{journal: cfg.Journal, client: client, since: time.Now()}
	if l.engine, err = server.New(cfg); err != nil {
		return nil, err
	}
	l.conn = l.engine.Join(seated{l})
	if _, err := l.settle(); err != nil { // The person sits down first.
		return nil, errors.Join(err, l.engine.Close())
	}
	for _, bot := range bots {
		l.engine.Join(bot)
	}
	return l, nil
}

// seated is the person as the engine sees them. They speak through the table,
// since the engine rations how often a bot may speak in one turn.
type seated struct{ *local }

func (s seated) Start(game.Link)              { s.client.Start(s.local) }
func (s seated) Hear(msg []byte, _ game.Link) { s.client.Hear(msg, s.local) }

func (l *local) Send(msg []byte) {
	l.queue = append(l.queue, game.Input{Kind: game.Message, Data: bytes.Clone(msg)})
}

func (l *local) Close()                { l.queue = append(l.queue, game.Input{Kind: game.Disconnect}) }
func (l *local) Spawn(bot game.Bot)    { l.engine.Join(bot) }
func (l *local) news() <-chan struct{} { return nil }
func (l *local) open() bool            { return l.engine.Machine().Client(l.conn).Role != game.Gone }

func (l *local) settle() (bool, error) {
	wall := time.Now()
	now := l.base + game.Time(wall.Sub(l.since).Seconds()*float64(l.rate))
	err := l.engine.Apply(now, game.Input{})
	for i := 0; i < len(l.queue) && err == nil && l.open(); i++ {
		l.queue[i].Conn = l.conn
		if err = l.engine.Apply(now, l.queue[i]); err == nil {
			err = l.engine.Apply(now, game.Input{}) // The bots answer.
		}
	}
	l.queue = l.queue[:0]
	if err != nil {
		return false, err
	}
	status := l.engine.Machine().Status()
	if status.Rate != l.rate {
		l.base, l.since, l.rate = now, wall, status.Rate
	}
	if l.journal != nil && l.journal.Dirty() && wall.Sub(l.flushed) > 3*pulse {
		l.journal.Flush()
		l.flushed = wall
	}
	return l.open() && !status.Quit, nil
}

func (l *local) leave() error {
	l.Close()
	if _, err := l.settle(); err != nil {
		return l.engine.Close() // It has failed before, and said so then.
	}
	// Run stops at once either way, and leaves the journal the reason.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if !l.engine.Machine().Status().Over {
		cancel()
	}
	if _, err := l.engine.Run(ctx); err != nil && ctx.Err() == nil {
		return errors.Join(err, l.engine.Close())
	}
	return l.engine.Close()
}
