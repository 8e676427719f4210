package observe

import (
	"bytes"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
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

func lineOf(step int64, now game.Time, in game.Input) record.Line {
	return record.Line{Input: in, Step: step, Micros: int64(now)}
}

// read takes the meanings of one input.
func (o *Observer) read(events []traffic.Event) {
	o.gui = o.reader.Leading()
	for i := range events {
		e := &events[i]
		if e.Kind == traffic.Typed {
			o.typed(e.Text)
			continue
		}
		if e.Kind == traffic.Opened {
			o.talks[e.Conn.ID] = &talk{Conn: e.Conn, seat: o.survey.traffic.Seat(e.Conn.ID), call: -1}
		}
		t := o.talks[e.Conn.ID]
		if how, odd := oddity(e); odd && (i == 0 || !e.Garbled || events[i-1].Kind != traffic.Announced) {
			o.odd(t, how, o.raw)
		}
		o.take(t, e)
	}
}

func (o *Observer) take(t *talk, e *traffic.Event) {
	switch e.Kind {
	case traffic.Watching:
		o.spectates(t)
	case traffic.Refused:
		o.turnedAway(t, e.Command.Text)
	case traffic.Admitted:
		o.seated(t)
	case traffic.Sent:
		o.sent(t, e.Command)
	case traffic.Ignored:
		o.ignored(t, e.Command)
	case traffic.Answered:
		o.answered(t, e)
	case traffic.Began:
		o.began(t, e.Command)
	case traffic.Ended:
		o.ended(t, e.Reply)
	case traffic.Told:
		if e.Reply.Kind == wire.ReplyEject {
			o.wasPushed(t, e.Reply)
		}
	case traffic.Requested:
		t.requested(e.Request, o.micros)
	case traffic.Announced:
		if !e.Sign.Broken && e.Sign.Tag != wire.NoTag {
			o.announced(t, e.Sign, e.Leading)
		}
	case traffic.Closed:
		delete(o.talks, t.ID)
		o.closed(t)
	default:
	}
}

func (t *talk) requested(q *traffic.Request, micros game.Time) {
	if q.Tag == wire.Mct || q.Tag == wire.Bct || q.Tag == wire.Ppo {
		t.polled = max(micros, 1)
	}
}

// oddity says whether a server's line makes no sense as a part of its conversation.
func oddity(e *traffic.Event) (how Oddity, odd bool) {
	switch form := e.Reply.Kind; e.Kind {
	case traffic.Welcomed:
		return UnknownLine, form != wire.ReplyWelcome
	case traffic.Sized:
		return MalformedLine, form == wire.ReplyOther
	case traffic.Scrap:
		return MalformedLine, e.Line.Kind == game.ReplyPartial && len(e.Text) > 0
	case traffic.Announced:
		return MalformedLine, e.Garbled && e.Leading
	case traffic.Unknown:
		// A log copied from a terminal holds what was typed. Older subjects announce by eht that an egg is ready.
		word, _ := wire.Word(wire.Trim(e.Text))
		return UnknownLine, e.Leading && !slices.Contains([]string{wire.Welcome, wire.Graphic, "eht"}, string(word))
	case traffic.Answered, traffic.Told:
		if form == wire.ReplyOther {
			return UnknownLine, true
		}
		return MalformedLine, e.Garbled
	case traffic.Stray:
		if form == wire.ReplyOther {
			return UnknownLine, !bytes.Equal(wire.Trim(e.Text), []byte(wire.Graphic))
		}
		// Its command may have come before the log began, or the log may lack the client's side.
		return UnexpectedLine, !e.Conn.Midway || e.Conn.Said > 0 && e.Conn.Heard > wire.QueueLimit
	default:
		return 0, false
	}
}
