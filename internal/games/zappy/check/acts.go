package check

import (
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// An act is a command, as something that may change the world.
type act struct {
	wire.Command
	by          *player
	serial      int
	text        string // Of a broadcast.
	sent, reply *traffic.Line
	at          when
	fate        fate
	first, last *stay // Its player's stays when it began, and when it ended.
	shown       *sign // The line that announces it.
	laid        *sign // The egg of a Fork.
	spurious    bool  // It was answered ok, and cannot have happened.
}

type fate uint8

const (
	waiting fate = iota
	done
	refused
	unsure // It may have run. It has no answer, or the answer may be another command's.
)

// A notice is a line that a player gets without asking.
type notice struct {
	line  *traffic.Line
	at    when
	k     int
	text  string
	stay  *stay
	heard bool // A broadcast explains it.
}

func (w *world) hearPlayer(e *traffic.Event) {
	if e.Kind == traffic.Admitted {
		w.admit(e.Conn, e)
		return
	}
	p := w.playerOn(e.Conn.ID)
	p.muddled = p.muddled || e.Doubt != traffic.Adrift && (e.Kind == traffic.Stray || e.OutOfTurn && e.Command.Plain() && e.Command.Ahead < wire.QueueLimit)
	switch p.deaf = e.Conn.Deaf; e.Kind {
	case traffic.Sent:
		w.sent(p, e.Command)
		if w.reader.Doubt(e.Conn) != traffic.Sure {
			w.loseTrack(p)
		}
	case traffic.Answered, traffic.Ignored:
		w.ended(p, e)
	case traffic.Stray:
		if e.Doubt != traffic.Sure { // It may answer a move that the log lacks.
			w.fog(p, &when{from: w.now - w.lag - w.usual(8, w.now, w.now), to: w.now})
		}
	case traffic.Told:
		w.noticed(p, e)
	case traffic.Began, traffic.Ended:
		w.ritualTold(p, e)
	case traffic.Closed:
		w.closed(p, e)
	default:
	}
}

// muddled reports whether the finding at hand may come from a reply that is paired with the wrong command.
func (w *world) muddled(p *player, f fault) bool {
	return p.muddled && w.follows(f, strayReply, refusedTwice, succeedsAndFails, outOfTurn, pieceTaken, longLineTwice)
}

func (w *world) sent(p *player, cmd *traffic.Command) {
	a := &act{Command: cmd.Command, by: p, serial: cmd.Serial, sent: cmd.Line, first: p.last}
	a.at = when{from: cmd.Line.At - w.haste(), to: traffic.Forever, conn: p.conn, first: slotAfter(cmd.Line), last: 1 << 62}
	if len(p.acts) > 0 {
		a.first = nil
	}
	if p.acts = append(p.acts, a); !cmd.Runnable() && !w.known(badAccepted) {
		a.Verb = wire.NoVerb
	}
	switch a.Verb {
	case wire.Broadcast:
		_, text := wire.ParseCommand([]byte(cmd.Text))
		a.text = string(text)
		w.callSent(a)
	case wire.Eject:
		w.ejectSent(a)
	case wire.Fork:
		w.mayLay(p.team)
	default:
	}
	if _, announced := announcements[a.Verb]; announced && p.id >= 0 {
		p.unshown = append(p.unshown, a)
	}
}

// haste is by how much a log may show a client's line later than the server got it.
func (w *world) haste() micros { return micros(count(w.header.Capture)) * millisecond }

// loseTrack gives up on knowing which of a player's waiting commands run, and when.
func (w *world) loseTrack(p *player) {
	for _, a := range slices.Backward(p.acts) {
		if a.fate == unsure {
			break
		}
		w.mayRun(a)
	}
}

func (w *world) mayRun(a *act) {
	if p := a.by; a.fate != unsure {
		a.fate, a.at.conn = unsure, 0
		p.unsure = append(p.unsure, a)
		w.unsureAct(a)
	}
}

// abandon settles the commands that will get no answer.
func (w *world) abandon(p *player) {
	for _, a := range p.acts {
		w.mayRun(a)
	}
	p.acts = nil
	w.settle(p, w.now+w.lag)
}

// settle notes that all of a player's unsure commands have ended by a time.
func (w *world) settle(p *player, by micros) {
	for _, a := range p.unsure {
		a.at.to = by
		w.takenUnseen(a)
		w.later(forgetting, func() { w.forgetAct(a) })
	}
	p.unsure = nil
	w.endFog(p, by)
}

func (w *world) ended(p *player, e *traffic.Event) {
	const mostUnsure = 256
	// A caller may instead have been drawn into another's ritual, which changes nothing here.
	if e.Doubt == traffic.Adrift || e.Doubt == traffic.Ambiguous && e.Reply.Kind != wire.ReplyUnderway || e.OutOfTurn && ran(e) {
		w.loseTrack(p)
	}
	if e.Doubt == traffic.Adrift && p.hello == nil {
		w.beginFog(p, w.now-w.lag-w.usual(8, w.now, w.now))
	}
	i := slices.IndexFunc(p.acts, func(a *act) bool { return a.serial == e.Command.Serial })
	if i < 0 {
		return
	}
	a := p.acts[i]
	switch p.acts = slices.Delete(p.acts, i, i+1); {
	case a.fate == unsure, e.Kind == traffic.Ignored, e.Reply.Kind == wire.ReplyOther:
		w.mayRun(a)
		if len(p.acts) == 0 && e.Doubt != traffic.Adrift || len(p.unsure) > mostUnsure+len(p.acts) {
			w.settle(p, w.now+w.usual(wire.Fork.Cost()*count(e.Doubt == traffic.Adrift), w.now, w.now))
			p.unsure = slices.DeleteFunc(slices.Clone(p.acts), func(a *act) bool { return a.fate != unsure })
		}
	default:
		w.settle(p, w.now)
		w.answeredAct(a, e)
	}
	if e.Kind == traffic.Answered && !e.OutOfTurn {
		if p.answer = e.Line; len(p.acts) > 0 {
			p.acts[0].first = p.last
		}
	}
}

func (w *world) answeredAct(a *act, e *traffic.Event) {
	p := a.by
	a.reply, a.at.to, a.at.last, a.last, a.fate = e.Line, w.now, slotAt(e.Line), p.last, refused
	if a.first == nil {
		a.first = p.last
	}
	if p.answer != nil && !w.known(overlaps, outOfTurn) {
		a.at.from, a.at.first = max(a.at.from, p.answer.At-w.lag), max(a.at.first, slotAfter(p.answer))
	}
	if ran(e) {
		a.fate, p.lastDone = done, a.sent.At
	} else if !e.Command.Plain() || e.Command.Ahead >= wire.QueueLimit || e.OutOfTurn || w.known(mergedLost, splitLost, cannotFail, droppedEarly) {
		a.Verb = wire.NoVerb // The refusal says nothing about the world.
	}
	w.later(forgetting, func() { w.forgetAct(a) })
	switch a.Verb {
	case wire.Forward, wire.Left, wire.Right:
		w.moved(a)
	case wire.Take, wire.Set:
		w.handled(a)
	case wire.Look:
		w.looked(a, e)
	case wire.Inventory:
		w.counted(a, e)
	case wire.ConnectNbr:
		w.askedSlots(a, e)
	case wire.Fork:
		w.forked(a)
	case wire.Broadcast:
		w.called(a)
	case wire.Eject:
		w.later(judging, func() { w.judgeEject(a) })
	case wire.Incantation:
		w.incanted(a)
	default:
	}
}

// unsureAct allows for a command that may have run.
func (w *world) unsureAct(a *act) {
	switch p := a.by; a.Verb {
	case wire.Forward, wire.Left, wire.Right:
		w.beginFog(p, a.at.from)
	case wire.Take, wire.Set:
		w.mayHandle(a)
	case wire.Look:
		w.later(judging, func() { w.unplacedLook = max(w.unplacedLook, min(a.at.to, w.now)) })
	case wire.Fork:
		w.changeSlots(p.team, change{at: &a.at, delta: wire.Stock{1}})
	default:
	}
}

func (w *world) noticed(p *player, e *traffic.Event) {
	n := &notice{line: e.Line, at: w.seen(e.Line), k: e.Reply.N, stay: p.last}
	switch e.Reply.Kind {
	case wire.ReplyMessage:
		w.heard(p, n, e.Reply.Text)
	case wire.ReplyEject:
		w.pushed(p, n)
	default:
		if p.dead == nil {
			p.dead = e.Line
			w.leave(p, n.at.from)
			w.later(judging, func() { w.judgeStarving(p) })
		}
	}
}

// tile returns the one tile on which a player stood all through an act.
func (a *act) tile() (wire.Point, bool) {
	if a.first == nil || a.last == nil {
		return wire.Point{}, false
	}
	return a.first.Point, a.first == a.last && a.first.placed
}

// stays yields the stays of a player during an act that is answered.
func (a *act) stays(yield func(*stay) bool) {
	for s := a.first; s != nil && yield(s) && s != a.last; s = s.next {
	}
}
