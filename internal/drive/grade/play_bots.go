package grade

import (
	"sync/atomic"
	"time"

	"example.com/rewind/ai"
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
		bot, err := ai.New("zappy", ai.Options{Name: s.team(0), Style: style, Seed: uint64(i)})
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

// A link is a bot's connection. It slips in a Look at each new level, which the
// bot would not always make, and keeps the reply to itself.
type link struct {
	*client
	climb  *climb
	team   string
	named  bool
	closed bool
	top    bool   // It is at level 8.
	looks  []bool // Those that await an answer; true for ours.
}

// passes reports whether a line is for the bot.
func (l *link) passes(reply wire.Reply) bool {
	switch {
	case reply.Kind == wire.ReplyLevel:
		if int64(reply.N) > l.climb.level.Load() && reply.N <= wire.MaxLevel {
			l.climb.level.Store(int64(reply.N))
		}
		l.looks, l.top = append(l.looks, true), reply.N == wire.MaxLevel
		l.send("Look")
	case reply.Kind == wire.ReplyLook && len(l.looks) > 0:
		ours := l.looks[0]
		if l.looks = l.looks[1:]; ours && l.top {
			l.send("Incantation") // There is no level 9.
			l.climb.done.Add(1)
		}
		return !ours && !l.top
	}
	return !l.top
}

// Send implements [game.Link].
func (l *link) Send(msg []byte) {
	line := string(msg)
	if !l.named {
		line, l.named = l.team, true
	} else if line == "Look" {
		l.looks = append(l.looks, false)
	}
	l.send(line)
}

// Close implements [game.Link].
func (l *link) Close() {
	l.closed = true
	l.close()
}

// Spawn implements [game.Link].
func (l *link) Spawn(bot game.Bot) {
	if l.s.going() {
		l.climb.start(bot, l.team)
	}
}
