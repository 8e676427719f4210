package observe

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// An Oddity is a way in which a server's line makes no sense.
type Oddity uint8

// The oddities.
const (
	UnknownLine    Oddity = iota // It has no form of the protocol.
	MalformedLine                // Its fields are wrong.
	UnexpectedLine               // It is well formed, and fits nothing that is known.
	oddities
)

// String returns an adjective.
func (o Oddity) String() string { return [...]string{"unknown", "malformed", "unexpected"}[o%oddities] }

// A listener is told what each input means. Its arguments are valid only during the call.
type listener interface {
	// opened: a connection is first seen.
	opened(t *talk)
	// spectates: it turns out to be a GUI.
	spectates(t *talk)
	// seated: it turns out to be a player. Slots is the handshake's count, or view.Unknown.
	seated(t *talk, slots int)
	// turnedAway: the team that it named was refused.
	turnedAway(t *talk, name string)
	// sent: a command joins the queue, perhaps as a doubtful one.
	sent(t *talk, o *order)
	// ignored: a command that seemed to be in the queue gets no answer.
	ignored(t *talk, o *order)
	// answered: a command gets its reply, and has left the queue.
	answered(t *talk, o *order, reply wire.Reply, line []byte)
	// told: a player is sent a line that may come unasked.
	told(t *talk, reply wire.Reply)
	// announced: a GUI is sent a line; leading says whether that GUI orders the world.
	announced(t *talk, line *wire.GUILine, leading bool)
	// closed: the connection ends.
	closed(t *talk)
	// odd: a server's line is left out, wholly or in part.
	odd(t *talk, how Oddity, line []byte)
}

// deaf is a listener that ignores everything, for others to embed.
type deaf struct{}

func (deaf) opened(*talk)                         {}
func (deaf) spectates(*talk)                      {}
func (deaf) seated(*talk, int)                    {}
func (deaf) turnedAway(*talk, string)             {}
func (deaf) sent(*talk, *order)                   {}
func (deaf) ignored(*talk, *order)                {}
func (deaf) announced(*talk, *wire.GUILine, bool) {}
func (deaf) closed(*talk)                         {}
func (deaf) odd(*talk, Oddity, []byte)            {}

// traffic sorts inputs by connection. Both passes read through it, so they pair
// replies alike.
type traffic struct {
	clock
	step  int64 // The number of the input being read.
	talks map[game.Conn]*talk
	gui   game.Conn // The oldest open GUI, which orders the world; or 0.
	// The connections seen to open lie from first to last; gone are the latest others to close.
	first, last game.Conn
	gone        []game.Conn
	groupAt     game.Time // When the latest pic with several members was read.
	line        wire.GUILine
}

func newTraffic(timed bool, frequency int) traffic {
	return traffic{clock: clock{timed: timed, frequency: frequency}, step: -1, talks: map[game.Conn]*talk{}}
}

func (tr *traffic) read(in game.Input, l listener) {
	t := tr.talks[in.Conn]
	if t == nil {
		if t = tr.open(in); t == nil {
			return
		}
		l.opened(t)
	}
	switch in.Kind {
	case game.Message:
		tr.fromClient(t, in.Data, l)
	case game.Reply:
		tr.fromServer(t, in.Data, l)
	case game.ReplyPartial:
		l.odd(t, MalformedLine, in.Data)
	case game.Disconnect:
		if len(in.Data) > 0 {
			t.end(ClosedByServer)
		}
		t.end(ClosedByClient)
		tr.close(t, l)
	case game.Hangup:
		t.end(ClosedByServer)
		tr.close(t, l)
	case game.Takeover:
		t.queue = t.queue[:0]
	default:
	}
}

// open begins a talk. Lines on a connection that never opened belong to a capture
// that begins mid-game, unless they trail its close.
func (tr *traffic) open(in game.Input) *talk {
	speaks := in.Kind == game.Message || in.Kind == game.Reply
	switch {
	case in.Conn <= 0 || len(tr.talks) >= maxTalks:
		return nil
	case in.Kind == game.Connect:
		tr.first, tr.last = min(cmp.Or(tr.first, in.Conn), in.Conn), max(tr.last, in.Conn)
	case !speaks || in.Conn >= tr.first && in.Conn <= tr.last || slices.Contains(tr.gone, in.Conn):
		return nil
	}
	t := &talk{conn: in.Conn, role: game.Joining, midway: speaks, seat: Seat{Player: game.Nobody}}
	tr.talks[in.Conn] = t
	return t
}

func (t *talk) end(how Ending) {
	if t.ending == StillOpen {
		t.ending = how
	}
}

func (tr *traffic) close(t *talk, l listener) {
	delete(tr.talks, t.conn)
	if t.conn < tr.first || t.conn > tr.last {
		const remembered = 64
		tr.gone = append(tr.gone[max(0, len(tr.gone)-remembered):], t.conn)
	}
	if t.conn == tr.gui {
		tr.gui = 0
		for conn, other := range tr.talks {
			if other.role == game.Spectating && (tr.gui == 0 || conn < tr.gui) {
				tr.gui = conn
			}
		}
	}
	l.closed(t)
}

func (tr *traffic) fromClient(t *talk, line []byte, l listener) {
	if t.role == game.Spectating {
		if tr.line.ParseRequest(line); tr.line.Tag == wire.Mct || tr.line.Tag == wire.Bct || tr.line.Tag == wire.Ppo {
			t.polled = max(tr.micros, 1)
		}
		return
	}
	o := newOrder(line, tr.step, tr.micros)
	if t.role == game.Joining && t.midway && len(t.queue) == 0 && o.cmd.Verb != wire.NoVerb {
		tr.seat(t, -1, l)
	}
	switch {
	case t.role == game.Playing:
		l.sent(t, t.push(o, tr.now))
	case len(t.queue) < maxPending:
		t.queue = append(t.queue, o)
		tr.tryGraphic(t, l)
	}
}

func (tr *traffic) tryGraphic(t *talk, l listener) {
	if len(t.queue) > 0 && string(wire.Trim([]byte(t.queue[0].line))) == wire.Graphic {
		tr.spectate(t, l)
	}
}

func (tr *traffic) spectate(t *talk, l listener) {
	t.role, t.queue = game.Spectating, nil
	if tr.gui == 0 {
		tr.gui = t.conn
	}
	l.spectates(t)
}

// seat makes a player of a connection. The commands that came along with its
// team's name join its queue.
func (tr *traffic) seat(t *talk, slots int, l listener) {
	along := t.queue
	t.role, t.queue, t.named = game.Playing, nil, tr.step
	if t.midway = slots < 0; !t.midway && len(along) > 0 {
		t.team, t.named, along = string(wire.Trim([]byte(along[0].line))), along[0].step, along[1:]
	}
	t.wantSize = !t.midway
	l.seated(t, slots)
	for _, o := range along {
		l.sent(t, t.push(o, tr.now))
	}
}

func (tr *traffic) fromServer(t *talk, line []byte, l listener) {
	if t.role == game.Joining && tr.handshake(t, line, l) {
		return
	}
	if t.role == game.Spectating {
		tr.toGUI(t, line, l)
	} else {
		tr.toPlayer(t, line, l)
	}
}

// handshake reads a line sent to a connection that has no role yet, and reports
// whether that is all there is to do. If not, the line has given the role away.
func (tr *traffic) handshake(t *talk, line []byte, l listener) (done bool) {
	if tr.line.Parse(line); tr.line.Exact() {
		tr.spectate(t, l)
		return false
	}
	switch reply := wire.ParseReply(line); {
	case reply.Kind == wire.ReplyWelcome:
		t.midway = false
	case reply.Kind == wire.ReplyNumber && reply.N >= 0 && (len(t.queue) > 0 || !t.midway):
		tr.seat(t, reply.N, l)
	case (reply.Kind == wire.ReplyKO || reply.Kind == wire.ReplyNumber) && len(t.queue) > 0 && !t.midway:
		l.turnedAway(t, t.queue[0].line)
		t.queue = slices.Delete(t.queue, 0, 1)
		tr.tryGraphic(t, l)
	case reply.Kind == wire.ReplySize && len(t.queue) > 0:
		tr.seat(t, 0, l)
		return false
	case reply.Kind != wire.ReplyOther && (t.midway || len(t.queue) > 0):
		tr.seat(t, -1, l)
		return false
	case string(wire.Trim(line)) != wire.Graphic: // A log copied from a terminal holds what was typed.
		l.odd(t, UnknownLine, line)
	}
	return true
}

func (tr *traffic) toGUI(t *talk, line []byte, l listener) {
	leading := t.conn == tr.gui
	if tr.line.Parse(line); tr.line.Exact() {
		if len(tr.line.Members) > 1 && leading {
			tr.group()
		}
		l.announced(t, &tr.line, leading)
		return
	}
	if word := string(wire.Trim(line)); !leading || word == wire.Welcome || word == wire.Graphic {
		return
	}
	if tr.line.Tag == wire.NoTag {
		l.odd(t, UnknownLine, line)
		return
	}
	l.odd(t, MalformedLine, line)
	for len(line) > 0 {
		end := tr.seam(line)
		if tr.line.Parse(line[:end]); tr.line.Tag != wire.NoTag && !tr.line.Broken {
			l.announced(t, &tr.line, true)
		}
		line = line[end:]
	}
}

// together is the microseconds within which the lines of one ritual's start are read.
const together = 100_000

// group notes that a ritual of several has begun.
func (tr *traffic) group() {
	tr.groupAt = tr.micros
	for _, t := range tr.talks {
		t.grouped = t.grouped || t.frozen && tr.now-t.since < tr.span(together)
	}
}

// seam returns where a second line begins inside one that lost its newline, as
// in "pic 3 9 1 2ppo 5 9 7 4"; or else the line's length.
func (tr *traffic) seam(line []byte) int {
	const tag = 3
	for start := 2 * tag; start < len(line); {
		i := bytes.IndexByte(line[start:], ' ')
		if i < 0 {
			break
		}
		start += i + 1
		if tr.line.Parse(line[start-1-tag : start]); tr.line.Tag != wire.NoTag {
			return start - 1 - tag
		}
	}
	return len(line)
}

func (tr *traffic) toPlayer(t *talk, line []byte, l listener) {
	reply := wire.ParseReply(line)
	switch reply.Kind {
	case wire.ReplyOther:
		l.odd(t, UnknownLine, line)
	case wire.ReplySize:
		if !t.wantSize {
			l.odd(t, UnexpectedLine, line)
			return
		}
		t.wantSize = false
		l.told(t, reply)
	case wire.ReplyMessage, wire.ReplyEject:
		l.told(t, reply)
	case wire.ReplyDead:
		t.end(ToldDead)
		l.told(t, reply)
	case wire.ReplyUnderway:
		tr.underway(t, reply, l)
	case wire.ReplyLevel:
		if head := t.head(); !t.frozen && head < len(t.queue) && t.queue[head].incantation() {
			tr.underway(t, wire.Reply{Kind: wire.ReplyUnderway}, l) // This server gives no notice.
		}
		tr.thaw(t, reply, l)
	default:
		if reply.Kind == wire.ReplyKO && t.endsRitual(&tr.clock) {
			tr.thaw(t, reply, l)
		} else {
			tr.answer(t, reply, line, l)
		}
	}
}

// underway keeps an Incantation as a doubtful order: if another member's came
// first, this one is judged once the ritual is over.
func (tr *traffic) underway(t *talk, reply wire.Reply, l listener) {
	t.grouped = tr.gui == 0 || tr.groupAt > 0 && tr.micros-tr.groupAt < together
	if i := t.freeze(&tr.clock); i >= 0 {
		tr.pass(t, i, l)
		o := &t.queue[0]
		if o.called { // It sat through the last ritual, and begins this one.
			l.answered(t, o, reply, nil)
			o.kept = false
		}
		o.doubtful, o.called = true, true
	} else if len(t.queue) > 0 && t.queue[0].called {
		tr.pass(t, 1, l) // It would have been judged by now, so it began its own ritual.
	}
	l.told(t, reply)
}

func (tr *traffic) thaw(t *talk, reply wire.Reply, l listener) {
	t.frozen, t.since = false, tr.now
	l.told(t, reply)
}

func (tr *traffic) answer(t *talk, reply wire.Reply, line []byte, l listener) {
	i, ahead := t.match(reply.Kind, &tr.clock)
	if i < 0 {
		if !t.midway || t.replies >= wire.QueueLimit {
			l.odd(t, UnexpectedLine, line)
		}
		return
	}
	if ahead {
		t.queue = slices.Delete(t.queue, i, i+1)
		return
	}
	tr.pass(t, i, l)
	o := t.queue[0]
	t.queue = slices.Delete(t.queue, 0, 1)
	if o.doubtful && !o.called {
		t.lean(+1)
	}
	t.since, t.replies = tr.now, min(t.replies+1, wire.QueueLimit)
	l.answered(t, &o, reply, line)
}

// pass gives up on the first n orders.
func (tr *traffic) pass(t *talk, n int, l listener) {
	for i := range t.queue[:n] {
		switch o := &t.queue[i]; {
		case !o.doubtful:
			l.ignored(t, o)
		case !o.called:
			t.lean(-1)
		}
	}
	t.queue = slices.Delete(t.queue, 0, n)
}

// console reads a line typed at the server for what changes the pace of the
// game, which no GUI is told. It returns the command and its first number.
func (tr *traffic) console(line []byte) (command string, n int) {
	word, rest := wire.Word(wire.Trim(line))
	first, _ := wire.Word(rest)
	n, ok := wire.Number(first)
	switch command = string(word); {
	case command == "/pause":
		tr.setPace(tr.frequency, !tr.paused)
	case command == "/setFreq" && validFrequency(n):
		tr.setPace(n, tr.paused)
	case !ok:
		n = -1
	}
	return command, n
}
