package scenarios

import (
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// A player is a scripted client. It sends one command at a time unless a scenario
// says otherwise, so that a fault in the queue does not spill into other rules.
type player struct {
	*client
	id      int  // Its number, or unknown.
	lost    bool // It is out of the game, or the server no longer answers it.
	level   int
	carried wire.Stock
	flipped bool // North is towards y+1.
}

// connect opens a connection that has yet to name its team.
func (s *session) connect() *player {
	p := &player{client: s.open(nil), id: unknown, level: 1}
	p.lost = !p.welcomed()
	return p
}

// join makes a player of the first team, the second, and so on.
func (s *session) join(team int) *player {
	p := s.connect()
	if !p.enter(func() { p.send(s.team(team)) }) {
		p.lost = true
	}
	return p
}

// enter has say name a team, and reports whether that made a player.
func (p *player) enter(say func()) bool {
	if p.lost {
		return false
	}
	p.s.joining.Lock()
	defer p.s.joining.Unlock()
	gui, announced := p.s.gui, 0
	if gui != nil {
		announced = gui.count(wire.Pnw)
	}
	say()
	line, ok := p.next(patience)
	slots := wire.ParseReply([]byte(line))
	if p.lost = !ok; slots.Kind == wire.ReplyKO || p.lost {
		return false
	}
	if _, ok = p.next(patience / 10); !ok { // The map's size.
		return false
	}
	if gui != nil && gui.until(patience/10, func() bool { return gui.count(wire.Pnw) > announced }) {
		gui.mu.Lock()
		p.id = gui.newest
		gui.mu.Unlock()
	}
	if p.s.shared && slots.N < 2 { // Later scenarios need slots too.
		p.do("Fork", "Forward", "Fork", "Forward")
	}
	return true
}

// reply returns the next line that is no broadcast or ejection.
func (p *player) reply(within time.Duration) (wire.Reply, bool) {
	for !p.lost {
		line, ok := p.next(within)
		if !ok {
			break
		}
		switch reply := wire.ParseReply([]byte(line)); reply.Kind {
		case wire.ReplyMessage, wire.ReplyEject:
		case wire.ReplyDead:
			p.lost = true
		case wire.ReplyLevel:
			p.level = reply.N
			return reply, true
		default:
			reply.Text = []byte(line)
			return reply, true
		}
	}
	return wire.Reply{}, false
}

// answer waits for the reply to something of that cost. Without one, the player gives up.
func (p *player) answer(cost int) wire.Reply {
	reply, ok := p.reply(p.s.units(cost) + patience)
	p.lost = !ok
	return reply
}

// drain forgets lines that nothing waits for.
func (p *player) drain() {
	for len(p.lines) > 0 {
		if wire.ParseReply([]byte(<-p.lines)).Kind == wire.ReplyDead {
			p.lost = true
		}
	}
}

// do runs commands one after the other, and returns the last reply.
func (p *player) do(lines ...string) (reply wire.Reply) {
	for _, line := range lines {
		if p.drain(); p.lost {
			return wire.Reply{}
		}
		command, _ := wire.ParseCommand([]byte(line))
		p.send(line)
		if reply = p.answer(command.Cost()); reply.Kind != wire.ReplyOK {
			continue
		}
		switch command.Verb {
		case wire.Take:
			p.carried[command.Object]++
		case wire.Set:
			p.carried[command.Object]--
		default:
		}
	}
	return reply
}

// try sends a line that some servers ignore, and does not let that stop the player.
func (p *player) try(line string) {
	if p.drain(); !p.lost {
		p.send(line)
		p.reply(p.s.units(wire.Fork.Cost()) + patience/20)
		p.sync()
	}
}

// sync waits until all that was sent has been answered, by way of a reply that
// cannot be mistaken for any other.
func (p *player) sync() {
	if p.lost {
		return
	}
	p.send("Inventory")
	for range 4 * wire.QueueLimit {
		if kind := p.answer(wire.Fork.Cost()).Kind; kind == wire.ReplyInventory || p.lost {
			return
		}
	}
}

// expect reads up to n replies, and stops at the first that is long in coming.
func (p *player) expect(n, cost int) {
	for ok := true; ok && n > 0; n-- {
		_, ok = p.reply(p.s.units(cost) + patience/10)
	}
}

// look returns what the player sees, which is at least one tile.
func (p *player) look() []wire.Sight {
	sights, _ := wire.ParseLook(nil, p.do("Look").Text)
	if len(sights) == 0 {
		return make([]wire.Sight, 1)
	}
	return sights
}

// show has the GUI ask where the player is and what it has, for the checker's sake.
func (p *player) show() {
	if !p.lost {
		p.s.gui.about(p.id, wire.Ppo, wire.Plv, wire.Pin)
	}
}

// pose asks where the player is.
func (p *player) pose() (pose, bool) {
	if p.lost {
		return pose{}, false
	}
	p.s.gui.about(p.id, wire.Ppo)
	return p.s.gui.pose(p.id)
}

// study is a Look between two lists of every tile, so that the checker knows the
// truth even where refills are silent.
func (p *player) study() []wire.Sight {
	p.s.gui.ask("mct")
	sights := p.look()
	p.s.gui.ask("mct")
	return sights
}

// begin calls a ritual, and reports whether it is under way.
func (p *player) begin() bool { return p.do("Incantation").Kind == wire.ReplyUnderway }

// outcome waits for the end of the player's ritual. A member that is not told
// stops waiting a little after it is due.
func (p *player) outcome() {
	due := time.Now().Add(p.s.units(wire.RitualUnits))
	for range 4 * wire.QueueLimit {
		reply, ok := p.reply(max(0, time.Until(due)) + patience)
		if !ok || reply.Kind == wire.ReplyLevel || reply.Kind == wire.ReplyKO {
			return
		}
	}
}
