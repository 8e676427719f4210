package diagnose

import (
	"bytes"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	maxTalks  = 1 << 16 // Connections that are followed at once.
	maxStrays = 16
	maxQueue  = 4 * wire.QueueLimit
)

// A line is one that the server sent to a player.
type line struct {
	moment
	kind   wire.ReplyKind
	to     action // The command that it answers, if any.
	result bool   // It ends a ritual.
	novel  bool   // The player had not been told such a line before.
	rival  bool   // It is a broadcast of another team.
	n      int32  // The number in it.
	from   game.Player
	size   uint8
	text   [phrase.Quoted + 1]byte
}

func (l *line) String() string { return string(l.text[:l.size]) }

// An order is a command that awaits its answer.
type order struct {
	action
	text string
}

// A straw is the last exchange on a connection.
type straw struct {
	sent     moment
	command  string // The latest that it sent,
	asked    string // and the one that the answer is for.
	answer   line   // The latest answer to a command, or to the handshake.
	previous line   // The line just before it, if that was a notice or if the two are paired.
	paired   bool   // The two came within one time unit, with no command between them.
}

// A talk is the conversation on one connection.
type talk struct {
	conn      game.Conn
	player    *player
	spectator bool
	slots     int // What the handshake said, or view.Unknown.
	commands  int64
	queue     []order // The commands that await an answer.
	inRitual  bool
	calling   bool // It began that ritual.
	drawnIn   bool // Somebody else's ritual took it in since its last command.

	complaint  string // The latest error that its program printed,
	complained moment // and when.
	unfinished bool   // Its last bytes made no line.

	straw
	notice   line      // The latest line that answered no command.
	toldAt   game.Time // When exactly it was last told anything.
	novel    line      // The latest novel line.
	unusual  [4]line   // The latest lines that were not routine, each unlike the one before.
	seen     uint64    // The classes of line so far.
	summoned moment    // When a teammate last called from its own tile.

	shift   shift
	sight   sight
	hearing hearing
}

// talks finds the talk of a connection.
type talks struct {
	open  map[game.Conn]*talk
	cache [1024]*talk
}

func (s *Study) talkOn(conn game.Conn) *talk {
	cached := &s.talks.cache[uint(conn)%uint(len(s.talks.cache))]
	if t := *cached; t != nil && t.conn == conn {
		return t
	}
	t := s.talks.open[conn]
	if t == nil {
		if t = (&talk{conn: conn, slots: view.Unknown}); len(s.talks.open) < maxTalks {
			s.talks.open[conn] = t
		}
	}
	*cached = t
	return t
}

func (s *Study) link(t *talk, p *player) { t.player, p.talk = p, t }

// A stray is a connection that never became a player.
type stray struct {
	moment
	text   string
	reason view.Reason // NoReason if its first line had no end.
}

func (s *Study) strayed(text string, reason view.Reason) {
	if len(s.strays) < maxStrays {
		s.strays = append(s.strays, stray{s.now, text, reason})
	}
}

func (s *Study) input(in game.Input) {
	switch in.Kind {
	case game.Message:
		if t := s.talkOn(in.Conn); t.player == nil && !t.spectator {
			t.sent, t.command = s.now, string(in.Data[:min(len(in.Data), phrase.Quoted+1)])
			t.spectator = t.command == wire.Graphic
		}
	case game.Partial:
		s.unfinished(s.talkOn(in.Conn), in.Data)
	case game.Disconnect, game.Hangup:
		delete(s.talks.open, in.Conn)
	default:
	}
}

// sent takes a command as it reaches the server. Idle says that no other was waiting.
func (s *Study) sent(t *talk, e *game.Event, idle bool) {
	if t.player == nil {
		if p := s.player(e.Player); p != nil {
			s.link(t, p)
		}
	}
	if idle || len(t.queue) == maxQueue {
		t.queue = t.queue[:0]
	}
	cmd := view.CommandOf(*e)
	a := action{verb: cmd.Verb, object: cmd.Object}
	if cmd.Flaw != wire.NoFlaw && (cmd.Verb == wire.Take || cmd.Verb == wire.Set) {
		a = action{} // It names no resource that could be quoted.
	}
	if p := t.player; p != nil {
		p.spoke(s.now)
		t.shift.sent(t, a.verb, s.now)
		if a.verb >= wire.Forward && a.verb <= wire.Left {
			t.hearing.moved(p, a.verb, s.now)
		} else if a.verb == wire.Broadcast && s.rec.Header().Capture {
			s.calls.sent(p, strings.TrimPrefix(e.Text, "Broadcast "))
		}
	}
	t.queue = append(t.queue, order{a, e.Text})
	t.sent, t.command, t.commands, t.drawnIn = s.now, e.Text, t.commands+1, false
}

func (p *player) dropped(e *game.Event, now moment) {
	t := p.talk
	if view.ReasonOf(*e) == view.QueueFull {
		t.sent, t.command = now, e.Text
	} else if len(t.queue) > 0 && t.queue[0].verb == view.CommandOf(*e).Verb {
		t.queue = slices.Delete(t.queue, 0, 1)
	}
}

func (s *Study) output(send game.Send) {
	if send.Close {
		delete(s.talks.open, send.To)
		return
	}
	if send.To == game.Terminal || string(send.Wire) == "dead\n" {
		return
	}
	t := s.talkOn(send.To)
	if t.player == nil && !t.spectator {
		client := s.machine.Client(send.To)
		if t.spectator = client.Role == game.Spectating; client.Role == game.Playing {
			if p := s.player(client.Player); p != nil {
				s.link(t, p)
			}
		}
		s.french = s.french || bytes.HasPrefix(send.Wire, []byte("BIENVENUE"))
	}
	if t.spectator {
		return
	}
	for text := range bytes.Lines(send.Wire) {
		s.told(t, bytes.TrimSuffix(text, []byte{'\n'}))
	}
}

// told takes a line that the server sent to a player.
func (s *Study) told(t *talk, text []byte) {
	reply := wire.ParseReply(text)
	if reply.Kind == wire.ReplyOther || reply.Kind == wire.ReplyDead {
		return
	}
	to, result, answers := t.pair(reply.Kind)
	l := &t.notice
	if answers {
		// Lines that come this close together are likely to arrive in one read.
		last := choose(t.answer.after(t.notice.moment), &t.answer, &t.notice)
		t.paired = s.timed && !t.sent.after(last.moment) && s.world.Now()-t.toldAt <= wire.Unit || t.commands == 0 && last.happened()
		if l, t.previous.moment = &t.answer, (moment{}); t.paired {
			t.previous = *last
		} else if t.notice.after(t.sent) {
			t.previous = t.notice
		}
	}
	t.toldAt = s.world.Now()
	l.moment, l.kind, l.to, l.result, l.n, l.from, l.rival = s.now, reply.Kind, to, result, int32(reply.N), game.Nobody, false
	l.size = uint8(copy(l.text[:], text))
	switch {
	case reply.Kind == wire.ReplyMessage:
		s.heard(t, l, reply.Text)
	case reply.Kind == wire.ReplyNumber:
		s.toldSlots(t, reply.N, answers)
	case reply.Kind == wire.ReplyEject:
		t.sight.lose()
	case answers && t.player != nil:
		t.sight.answered(t.player, l, text)
	}
	t.shift.told(t, l, answers)
	t.classify(l)
}

// pair finds the command that a line answers. A line that answers none is a notice.
func (t *talk) pair(kind wire.ReplyKind) (to action, result, answers bool) {
	want := wire.NoVerb
	switch kind {
	case wire.ReplyMessage, wire.ReplyEject, wire.ReplyWelcome:
		return to, false, false
	case wire.ReplySize:
		t.asked = t.command
		return to, false, true
	case wire.ReplyUnderway:
		t.inRitual, t.calling = true, len(t.queue) > 0 && t.queue[0].verb == wire.Incantation
		if !t.calling {
			t.drawnIn = true
			return to, false, false
		}
		want = wire.Incantation
	case wire.ReplyLevel, wire.ReplyKO:
		if kind == wire.ReplyLevel || t.inRitual {
			answers, t.inRitual, t.calling = t.calling, false, false
			return action{verb: wire.Incantation}, true, answers
		}
	case wire.ReplyLook:
		want = wire.Look
	case wire.ReplyInventory:
		want = wire.Inventory
	case wire.ReplyNumber:
		want = wire.ConnectNbr
	default:
	}
	i := slices.IndexFunc(t.queue, func(a order) bool { return want == wire.NoVerb || a.verb == want })
	if i < 0 {
		return to, false, false
	}
	to, t.asked = t.queue[i].action, t.queue[i].text
	t.queue = slices.Delete(t.queue, 0, i+1)
	return to, false, true
}

func (s *Study) toldSlots(t *talk, slots int, answers bool) {
	if !answers && t.commands == 0 {
		t.slots = slots
	}
	name := s.machine.Client(t.conn).Team
	if name == "" && t.commands == 0 {
		name = strings.TrimSpace(t.command)
	}
	if name == "" {
		return
	}
	switch team, i := s.team(name), slices.Index(s.world.Teams(), name); {
	case team == nil:
	case i >= 0 && s.world.Slots(i) != view.Unknown:
		s.countEggs(team, 0)
	default:
		team.toldEggs(max(slots, 0), s.now)
	}
}

// A class is a kind of line that a client's code is likely to handle in one place.
type class uint8

const (
	routine class = iota
	slotsZero
	handshake
	rivalCall
	callHere
	callAfar
	pushNotice
	ownUnderway
	otherUnderway
	newLevel
	ritualKO
	incantationKO
	takeKO
	otherKO
	forkOK
	slotCount
	twoAtOnce
	classes
)

var classNames = [classes]string{
	slotsZero: "a count of 0 free slots", handshake: "the two lines that answer the team's name",
	rivalCall: "a rival's broadcast", callHere: "a broadcast from the same tile", callAfar: "a broadcast",
	pushNotice: "the notice of an Eject", ownUnderway: "the start of a ritual",
	otherUnderway: "the start of a ritual that another player called", newLevel: "a new level",
	ritualKO: "the ko of a failed ritual", incantationKO: "a ko to Incantation", takeKO: "a ko to Take",
	otherKO: "a ko", forkOK: "the ok of a Fork", slotCount: "the answer to Connect_nbr",
	twoAtOnce: "two lines at once, which one read may get together",
}

func (l *line) class() class {
	switch l.kind {
	case wire.ReplyMessage:
		if l.rival {
			return rivalCall
		}
		return choose(l.n == 0, callHere, callAfar)
	case wire.ReplyOK:
		return choose(l.to.verb == wire.Fork, forkOK, routine)
	case wire.ReplyKO:
		if l.to.verb == wire.Incantation {
			return choose(l.result, ritualKO, incantationKO)
		}
		return choose(l.to.verb == wire.Take, takeKO, otherKO)
	case wire.ReplyNumber:
		return choose(l.n == 0, slotsZero, choose(l.to.verb == wire.ConnectNbr, slotCount, routine))
	case wire.ReplySize:
		return handshake
	case wire.ReplyEject:
		return pushNotice
	case wire.ReplyUnderway:
		return choose(l.to.verb == wire.Incantation, ownUnderway, otherUnderway)
	case wire.ReplyLevel:
		return newLevel
	default:
		return routine
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// classify notes a line that is not routine.
func (t *talk) classify(l *line) {
	c := l.class()
	if l.novel = c != routine && t.seen&(1<<c) == 0; l.novel {
		t.seen, t.novel = t.seen|1<<c, *l
	}
	if c == routine || l.kind == wire.ReplyMessage && !l.novel {
		return
	}
	if last := &t.unusual[len(t.unusual)-1]; last.class() != c || l.time-last.time > longStay {
		copy(t.unusual[:], t.unusual[1:])
		*last = *l
	}
}

// unusualBefore returns the unusual line that came just before an action ended, if any.
func (t *talk) unusualBefore(m moment) line {
	const reaction = 16
	for _, l := range slices.Backward(t.unusual[:]) {
		if l.happened() && m.after(l.moment) && m.time-l.time <= reaction && l.class() != handshake {
			return l
		}
	}
	return line{}
}
