package host

import (
	"bytes"
	"context"
	"errors"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// localFlushEvery is how often the journal of a local game is flushed.
const localFlushEvery = 120 * time.Millisecond

// A LocalLink is the person's [game.Link] to a local game, with no socket. The
// game follows the real clock, but only advances during calls to Update.
type LocalLink struct {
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

// Join starts the game, and connects first the person's client and then the bots.
func (g *LocalGame) Join(client game.Bot) (*LocalLink, error) {
	engine, joinBots, err := g.start()
	if err != nil {
		return nil, err
	}
	l := &LocalLink{engine: engine, journal: g.Config.Journal, client: client, since: time.Now()}
	l.conn = engine.Join(person{l})
	if _, err := l.Update(); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	joinBots()
	return l, nil
}

// A person is the bot that the engine sees in place of the client. The client sends
// through the LocalLink, since the engine limits how often a bot may send in one turn.
type person struct{ link *LocalLink }

func (p person) Start(game.Link)              { p.link.client.Start(p.link) }
func (p person) Hear(msg []byte, _ game.Link) { p.link.client.Hear(msg, p.link) }

// Send implements [game.Link].
func (l *LocalLink) Send(msg []byte) {
	l.queue = append(l.queue, game.Input{Kind: game.Message, Data: bytes.Clone(msg)})
}

// Close implements [game.Link].
func (l *LocalLink) Close() { l.queue = append(l.queue, game.Input{Kind: game.Disconnect}) }

// Spawn implements [game.Link].
func (l *LocalLink) Spawn(bot game.Bot) { l.engine.Join(bot) }

func (l *LocalLink) open() bool { return l.engine.Machine().Client(l.conn).Role != game.Gone }

// Update advances the game to the present, and applies what the client has sent.
// It reports whether the client is still connected.
func (l *LocalLink) Update() (bool, error) {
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
	if l.journal != nil && l.journal.Dirty() && wall.Sub(l.flushed) > localFlushEvery {
		l.journal.Flush()
		l.flushed = wall
	}
	return l.open() && !status.Quit, nil
}

// Leave disconnects the client, ends the game and finishes its recording.
func (l *LocalLink) Leave() error {
	l.Close()
	if _, err := l.Update(); err != nil {
		return l.engine.Close() // An earlier Update has already returned this error.
	}
	// Run returns at once. It is called so that the journal says why the game ended.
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
