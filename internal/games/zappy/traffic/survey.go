package traffic

import (
	"cmp"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// A Survey reads traffic ahead of a [Reader], and learns what only later lines show.
type Survey struct {
	style   Style
	reader  *Reader
	plan    plan
	clock   stopwatch
	scout   scout
	matcher matcher
	freed   map[game.Conn]Micros // When each player's latest command or ritual ended.
	ritual  Micros               // When a ritual was last known to end.
}

// NewSurvey begins a survey of the traffic that has this header.
func NewSurvey(h record.Header) *Survey {
	s := &Survey{style: Style{Flags: ReadFlags(h), Timed: !h.Untimed}, scout: newScout(), matcher: newMatcher(), freed: map[game.Conn]Micros{}}
	s.clock = newStopwatch(s.style.Timed, s.style.Flags.Frequency)
	s.reader = NewReader(h, s)
	s.reader.searching = true
	s.weigh()
	return s
}

// Style returns what the survey knew at its latest update. Later updates change it.
func (s *Survey) Style() *Style { return &s.style }

// Seat returns the player behind a connection, as of the latest update.
func (s *Survey) Seat(conn game.Conn) Seat { return s.matcher.seat(conn) }

// ConnOf returns the connection of a player, or 0. Some servers use a number twice, so
// since is the index of a line that mentions the player.
func (s *Survey) ConnOf(player int, since int64) game.Conn { return s.matcher.connOf(player, since) }

// Overflowed returns the index of the line from which the survey had no room for what it
// learned about replies, or 0. From there on, a reader doubts every pairing.
func (s *Survey) Overflowed() int64 { return s.plan.full }

// See takes the next input or note. It returns the events as they seem so far, under the
// same terms as [Reader.Read].
func (s *Survey) See(in record.Line) []Event {
	if in.Note != nil {
		s.note(in.Note)
	}
	events := s.reader.Read(in)
	for i := range events {
		s.take(&events[i])
	}
	const period = 256
	if in.Note == nil && s.reader.Index%period == 0 {
		s.matcher.tidy(s.reader.Now, s.style.GUI)
	}
	return events
}

// Update brings the style, the seats and the pairing up to date with the inputs so far.
// It takes time in proportion to the open connections.
func (s *Survey) Update() {
	draft := &plan{}
	for _, c := range s.reader.conns {
		s.conclude(c, draft)
	}
	s.plan.redraft(draft, s.reader.Index)
	s.UpdateSeats()
	s.weigh()
}

// UpdateSeats is the part of [Survey.Update] that concerns [Survey.Seat] and [Survey.ConnOf].
func (s *Survey) UpdateSeats() { s.matcher.match(s.style.GUI, false) }

// Revised returns the index of the first line that a reader would now pair differently than
// at the previous call, or that concerns a seat which has changed since. It returns
// [math.MaxInt64] if there is none. Call it after an update.
func (s *Survey) Revised() int64 {
	first := min(cmp.Or(s.plan.revised, endOfLog), cmp.Or(s.matcher.revised, endOfLog))
	s.plan.revised, s.matcher.revised = 0, 0
	return first
}

// Frequency returns the speed that was last asked for or given, or 0. It needs no update.
func (s *Survey) Frequency() int { return s.clock.current().Told }

// Finish is the update after the last input.
func (s *Survey) Finish() {
	for _, e := range s.reader.Finish() {
		s.take(&e)
	}
	s.Update()
}

func (s *Survey) weigh() {
	s.scout.read(&s.style)
	s.clock.read(&s.style.Clock, s.style.Supervised, s.style.GUI)
}

func (s *Survey) conclude(c *Conn, p *plan) {
	if c.search != nil {
		_, unit := s.clock.recentUnits()
		c.search.conclude(c, p, s.reader.Now, unit)
	}
}

func (s *Survey) note(n *record.Note) {
	switch n.Kind {
	case NoteSupervised:
		s.style.Supervised = true
	case NoteFresh:
		s.style.Fresh = true
	case NoteJitter:
		if jitter, err := strconv.ParseInt(n.Text, 10, 40); err == nil {
			s.style.Jitter = max(s.style.Jitter, Micros(jitter))
		}
	}
}

func (s *Survey) take(e *Event) {
	s.style.Padded = s.style.Padded || e.Padded
	switch e.Kind {
	case Watching:
		s.style.GUI = true
	case Admitted:
		s.style.Players = true
		s.matcher.admitted(e, s.reader.Leader != 0)
	case Sized:
		if e.Reply.Kind == wire.ReplySize {
			s.scout.shaken.add(wire.Size{Width: e.Reply.N, Height: e.Reply.M})
		}
	case Answered:
		s.answered(e)
	case Began:
		s.matcher.connDid(e, deed{verb: wire.Incantation})
	case Ended:
		if s.freed[e.Conn.ID], s.ritual = -1, e.Line.At; e.Reply.Kind == wire.ReplyLevel {
			s.scout.rose(e.Line.At)
		}
	case Requested:
		s.clock.requested(e.Request)
		s.scout.requested(e)
	case Resolved:
		s.clock.resolved(e.Request)
	case Announced:
		s.announced(e)
	case Closed:
		s.conclude(e.Conn, &s.plan)
		s.matcher.closed(e)
		delete(s.freed, e.Conn.ID)
	case Typed:
		s.typed(e)
	default:
	}
}

func (s *Survey) answered(e *Event) {
	cmd, now := e.Command, e.Line.At
	freed := s.freed[e.Conn.ID]
	if !e.OutOfTurn {
		s.freed[e.Conn.ID] = now
	}
	if !cmd.Fits(e.Reply.Kind) || cmd.Verb == wire.Incantation {
		return
	}
	did := deed{verb: cmd.Verb, object: cmd.Object, index: cmd.Line.Index}
	if cmd.Verb == wire.Broadcast {
		_, text := wire.ParseCommand([]byte(cmd.Text))
		did.object = textMark(text)
	}
	s.matcher.connDid(e, did)
	s.scout.answered(e, s.reader.Leader != 0, s.style.Size)
	// A ritual holds up its members, who need not be told of it.
	if began := max(cmd.Line.At, freed); e.Doubt == Sure && cmd.Plain() && !e.OutOfTurn && !e.Conn.Turn.Frozen && freed >= 0 && s.ritual < began {
		s.clock.answered(cmd, began, now)
	}
}

func (s *Survey) announced(e *Event) {
	sign := e.Sign
	if s.style.Bare = s.style.Bare || sign.Bare; sign.Broken {
		return
	}
	switch sign.Tag {
	case wire.Sgt, wire.Sst:
		s.clock.told(e.Line, sign)
	case wire.Pie:
		s.ritual = e.Line.At
	default:
	}
	if e.Leading {
		s.matcher.announced(e, s.scout.announced(e, &s.style))
	}
}

func (s *Survey) typed(e *Event) {
	switch words := append(strings.Fields(e.Line.Text), "", ""); words[0] {
	case "/pause":
		s.clock.paused = true
	case "/setFreq":
		if f, err := strconv.Atoi(words[1]); err == nil && f > 0 {
			// A note has the time of the line before it.
			s.clock.change(Tempo{From: e.Line.At, By: e.Line.At + Second, Frequency: f, Told: f, Cause: e.Line})
		}
	}
}
