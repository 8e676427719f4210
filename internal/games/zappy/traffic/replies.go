package traffic

import (
	"slices"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// A Turn says how far the server has got with a player's commands.
type Turn struct {
	Next   int   // The serial of the first command that has no answer.
	Jumped []int // Later commands that are answered already, in order. It is shared, so it is never changed.
	Frozen bool  // The player was told that a ritual began, and not yet that it ended.
}

func (t *Turn) open(serial int) bool { return serial >= t.Next && !slices.Contains(t.Jumped, serial) }

// A move is one way to read a reply.
type move struct {
	kind   moveKind
	serial int32 // Of the command that is answered.
}

type moveKind uint8

const (
	moveAnswer moveKind = iota // It answers a command in its turn. Those before it get no answer.
	moveJump                   // It answers a command before its turn.
	moveBegin                  // It draws the player into another's ritual.
	moveEnd                    // It ends a ritual.
	moveStray                  // It has no reason.
)

func (t *Turn) apply(m move, form wire.ReplyKind) {
	switch m.kind {
	case moveAnswer:
		t.Next, t.Frozen = int(m.serial)+1, t.Frozen || form == wire.ReplyUnderway
	case moveJump:
		at, _ := slices.BinarySearch(t.Jumped, int(m.serial))
		t.Jumped = slices.Insert(slices.Clip(t.Jumped), at, int(m.serial))
	case moveBegin, moveEnd:
		t.Frozen = m.kind == moveBegin
	case moveStray:
	}
	t.advance(t.Next)
}

func (t *Turn) advance(next int) {
	for t.Next = max(t.Next, next); len(t.Jumped) > 0 && t.Jumped[0] <= t.Next; t.Jumped = t.Jumped[1:] {
		t.Next = max(t.Next, t.Jumped[0]+1)
	}
}

// obvious returns the reading of a reply that needs no knowledge of later lines, and none
// of times. A survey records only the replies that are better read in another way.
func (c *Conn) obvious(t *Turn, form wire.ReplyKind) move {
	switch {
	case form == wire.ReplyLevel || form == wire.ReplyKO && t.Frozen:
		return move{kind: moveEnd}
	case form == wire.ReplyUnderway && (t.Next == c.Said || c.command(t.Next).Verb != wire.Incantation):
		return move{kind: moveBegin}
	}
	for serial := t.Next; serial < min(c.Said, t.Next+2*wire.QueueLimit); serial++ {
		if cmd := c.command(serial); t.open(serial) && (cmd.Fits(form) || form == wire.ReplyKO && cmd.MayFail()) {
			return move{moveAnswer, int32(serial)}
		}
	}
	return move{kind: moveStray}
}

func (r *Reader) send(c *Conn, cmd Command) {
	if c.Said-c.Turn.Next >= maxOpen {
		r.skipTo(c, c.Turn.Next+1, Adrift)
	}
	oldest := c.search.oldest(c, c.Said-maxOpen+1)
	c.Commands = c.Commands[len(c.Commands)-(c.Said-oldest):]
	// A command that was sent to a full queue was probably dropped, so it takes no room.
	for serial := c.Turn.Next; serial < c.Said && cmd.Ahead < wire.QueueLimit; serial++ {
		if c.Turn.open(serial) && c.command(serial).Ahead < wire.QueueLimit {
			cmd.Ahead++
		}
	}
	cmd.AfterNUL = c.Turn.open(c.Said-1) && strings.ContainsRune(c.command(c.Said-1).Text, 0)
	cmd.Serial, cmd.Heard = c.Said, c.Heard
	c.Commands, c.Said = append(c.Commands, cmd), c.Said+1
	c.search.sent(c, r.Index)
	r.emit(Sent).Command = c.command(cmd.Serial)
}

// skipTo gives up on the commands before a serial.
func (r *Reader) skipTo(c *Conn, next int, doubt Doubt) {
	for serial := c.Turn.Next; serial < next; serial++ {
		if c.Turn.open(serial) {
			e := r.emit(Ignored)
			e.Command, e.Doubt = c.command(serial), doubt
		}
	}
	c.Turn.advance(next)
}

func (r *Reader) doubt(c *Conn) Doubt {
	switch {
	case r.searching:
		return c.search.doubt()
	case r.survey != nil:
		return r.survey.plan.doubt(c.ID, r.Index)
	case c.Midway:
		return Adrift
	}
	return Sure
}

// Doubt returns how far the pairing on a connection can be trusted now.
func (r *Reader) Doubt(c *Conn) Doubt { return r.doubt(c) }

func (r *Reader) toPlayer(c *Conn) {
	switch form := r.base.Reply.Kind; {
	case form == wire.ReplyDead:
		c.end(ToldDead)
		r.emit(Told)
	case form == wire.ReplyMessage || form == wire.ReplyEject:
		r.emit(Told)
	case form == wire.ReplyOther && r.Echo != "" && r.base.Line.Text == r.Echo:
		r.emit(Stray)
	case (c.WantSize || c.Midway && form == wire.ReplySize) && r.size(c):
	default:
		m := r.choose(c, form)
		r.base.Doubt = r.doubt(c)
		r.play(c, m, form)
		c.Heard++
	}
}

func (r *Reader) choose(c *Conn, form wire.ReplyKind) move {
	if r.searching {
		return c.search.read(c, r.survey, r.base.Line, form)
	}
	if r.survey != nil {
		if m, ok := r.survey.plan.move(r.Index); ok && (m.kind > moveJump || int(m.serial) < c.Said && c.Turn.open(int(m.serial))) {
			return m
		}
	}
	return c.obvious(&c.Turn, form)
}

func (r *Reader) play(c *Conn, m move, form wire.ReplyKind) {
	var cmd *Command
	if m.kind == moveAnswer {
		r.skipTo(c, int(m.serial), r.base.Doubt)
	}
	if m.kind <= moveJump {
		cmd = c.command(int(m.serial))
		e := r.emit(Answered)
		e.Command, e.OutOfTurn = cmd, m.kind == moveJump
		if r.learning() && form != wire.ReplyKO && form != wire.ReplyOther {
			r.voteByCommand(cmd)
		}
	}
	switch c.Turn.apply(m, form); {
	case m.kind == moveStray:
		r.emit(Stray)
	case form == wire.ReplyUnderway:
		r.emit(Began).Command = cmd
	case form == wire.ReplyLevel || m.kind == moveEnd:
		r.emit(Ended).Command = cmd
	}
}
