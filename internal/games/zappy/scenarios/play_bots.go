package scenarios

import (
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// stuckUnits is how long a climb may go without a new level before it is given up.
const stuckUnits = 2500

func playClimb(s *session) {
	c := &climb{s: s}
	c.run("colony", func(int) string { return s.team(0) })
}

func playSummit(s *session) {
	c := &climb{s: s}
	c.run("solo", func(i int) string { return s.team(i / (wire.Winners - 1)) })
}

// A climb is built-in bots on their way to level 8.
type climb struct {
	s     *session
	level atomic.Int64 // The highest that a bot was told.
	done  atomic.Int64 // Bots that have reached level 8, and looked around there.
	alive atomic.Int64
}

func (c *climb) run(style string, team func(i int) string) {
	s := c.s
	gui := s.spectate()
	for i := range wire.Winners {
		bot, err := game.NewBot(s.game, game.BotOptions{Name: s.team(0), Style: style, Seed: uint64(i)})
		if err != nil {
			return // The server named a team that no bot can join.
		}
		c.start(bot, team(i))
	}
	level, since := int64(0), time.Now()
	for s.going() && gui.count(wire.Seg) == 0 && c.alive.Load() > 0 && c.done.Load() < wire.Winners {
		if now := c.level.Load(); now > level {
			level, since = now, time.Now()
		}
		if time.Since(since) > s.units(stuckUnits) || level == wire.MaxLevel && time.Since(since) > s.units(wire.RitualUnits) {
			break
		}
		c.follow(gui)
	}
	gui.quiet()
	gui.probe("msz")
}

// follow keeps the GUI informed for a while, so that the checker knows the tiles
// around each ritual even if the server volunteers nothing.
func (c *climb) follow(gui *gui) {
	timer := time.NewTimer(c.s.units(wire.RefillUnits))
	defer timer.Stop()
	select {
	case news := <-gui.rituals:
		if gui.count(wire.Seg) == 0 {
			gui.ask("bct %d %d", news.at.X, news.at.Y)
		}
		for _, id := range news.members[:min(len(news.members), wire.Winners)] {
			gui.about(id, wire.Plv)
		}
	case <-timer.C:
		gui.ask("mct")
	case <-c.s.ctx.Done():
	}
}

// start connects a bot as a player of that team, whichever it believes to be its own.
func (c *climb) start(bot game.Bot, team string) {
	c.alive.Add(1)
	c.s.tasks.Go(func() {
		defer c.alive.Add(-1)
		c.s.joining.Lock()
		l := &link{climb: c, client: c.s.open(nil), team: team}
		bot.Start(l)
		for range 3 { // WELCOME, the slots and the size.
			if line, ok := l.next(patience / 2); ok {
				bot.Hear([]byte(line), l)
			}
			if l.closed {
				break
			}
		}
		c.s.joining.Unlock()
		for line := range l.lines {
			if l.passes(wire.ParseReply([]byte(line))) && !l.closed {
				bot.Hear([]byte(line), l)
			}
		}
	})
}

// A link is a bot's connection. It sends one command at a time, so that a fault
// in the server's queue spoils neither the climb nor other verdicts. It also
// slips in a Look at each new level, and keeps that reply to itself.
type link struct {
	*client
	climb   *climb
	team    string
	named   bool
	closed  bool
	frozen  bool
	top     bool    // It is at level 8, where the bot has no more to say.
	pending []order // The first has been sent.
}

type order struct {
	line string
	ours bool
}

func (l *link) push(o order) {
	if l.pending = append(l.pending, o); len(l.pending) == 1 {
		l.send(o.line)
	}
}

// pop sends the next command, and returns the one that has been answered.
func (l *link) pop() (answered order) {
	if len(l.pending) > 0 {
		answered, l.pending = l.pending[0], l.pending[1:]
	}
	if len(l.pending) > 0 {
		l.send(l.pending[0].line)
	} else if l.closed {
		l.close()
	}
	if answered.ours && answered.line == "Incantation" {
		l.climb.done.Add(1)
	}
	return answered
}

// passes reports whether a line is for the bot.
func (l *link) passes(reply wire.Reply) bool {
	calling := len(l.pending) > 0 && l.pending[0].line == "Incantation"
	switch kind := reply.Kind; {
	case kind == wire.ReplyMessage || kind == wire.ReplyEject || kind == wire.ReplyDead:
	case kind == wire.ReplyUnderway:
		if l.frozen = true; calling {
			l.pop()
		}
	case kind == wire.ReplyLevel:
		if calling && !l.frozen { // The server never said that it was under way.
			l.pop()
		}
		l.rise(reply.N)
	case kind == wire.ReplyKO && l.frozen:
		l.frozen = false
	default:
		return !l.pop().ours && !l.top
	}
	return !l.top
}

func (l *link) rise(level int) {
	if int64(level) > l.climb.level.Load() && level <= wire.MaxLevel {
		l.climb.level.Store(int64(level))
	}
	l.frozen = false
	l.push(order{"Look", true})
	if l.top = level == wire.MaxLevel; l.top {
		l.push(order{"Incantation", true}) // There is no level 9.
	}
}

// Send implements [game.Link].
func (l *link) Send(msg []byte) {
	if l.named {
		l.push(order{line: string(msg)})
		return
	}
	l.named = true
	l.send(l.team)
}

// Close implements [game.Link].
func (l *link) Close() {
	if l.closed = true; len(l.pending) == 0 {
		l.close()
	}
}

// Spawn implements [game.Link].
func (l *link) Spawn(bot game.Bot) {
	if l.s.going() {
		l.climb.start(bot, l.team)
	}
}
