package observe

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Survey is the first pass over a capture. Its methods are safe for concurrent use.
type Survey struct {
	deaf
	dialect  atomic.Pointer[Dialect]
	seating  atomic.Int64 // Rises whenever a seat changes.
	finished atomic.Int64 // The inputs seen when the latest observer was made.

	mu sync.Mutex // Guards the rest.
	traffic
	// The scout follows the leading GUI alone, with no knowledge of later lines.
	scout    *Observer
	events   game.Output
	evidence evidence
	matcher  matcher
	firstGUI game.Conn
	shifts   map[game.Conn][]shift // Halves that lack their other half, oldest first.
	// hints holds what later lines gave away about the line of a step. For a ppo or
	// an edi it is the ejector, or Nobody if the player walked; for a doubtful command, that it was answered.
	hints map[int64]game.Player
}

// NewSurvey begins the first pass. Args are the server's flags, if known.
func NewSurvey(args []string, timed bool) *Survey {
	s := &Survey{evidence: newEvidence(args, timed), matcher: newMatcher(), hints: map[int64]game.Player{}}
	s.shifts = map[game.Conn][]shift{}
	d := s.evidence.dialect()
	s.dialect.Store(&d)
	s.traffic = newTraffic(timed, d.pace())
	s.scout = newObserver(nil, &Dialect{Timed: timed})
	s.scout.out = &s.events
	return s
}

// See implements [game.Survey].
func (s *Survey) See(now game.Time, in game.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step++
	s.advance(now)
	if in.Kind == game.Console {
		if command, _ := s.console(in.Data); command == "/setFreq" {
			s.evidence.retimed = true
		}
	} else {
		s.read(in, s)
	}
	// Weighing the evidence costs more than a line does, and it soon stops changing.
	const young, period = 1 << 12, 1 << 8
	if s.step < young || s.step%period == 0 || s.evidence.news {
		s.weigh()
	}
	if s.step%period == 0 && s.matcher.tidy(s.step, s.micros) {
		s.match()
	}
}

func (s *Survey) weigh() {
	if d := s.evidence.dialect(); d != *s.dialect.Load() {
		changed := d
		s.dialect.Store(&changed)
		s.scout.dialect.Success, s.scout.dialect.LevelResult = d.Success, d.LevelResult
	}
	// A push can look like a walk on the other axes, so the scout waits for a clear vote.
	const clear = 8
	if votes := s.evidence.northUp; max(votes.yes-votes.no, votes.no-votes.yes) >= clear {
		s.scout.dialect.NorthUp = votes.told()
	}
}

func (s *Survey) match() {
	if s.matcher.match(s.evidence.gui) {
		s.seating.Add(1)
	}
}

// Observer implements [game.Survey]. The machine is an [*Observer].
func (s *Survey) Observer() game.Machine {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.weigh()
	s.match()
	s.finished.Store(s.step + 1)
	return newObserver(s, s.dialect.Load())
}

// Dialect returns what the inputs seen so far settle.
func (s *Survey) Dialect() Dialect {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.weigh()
	return *s.dialect.Load()
}

// GUI returns the first connection to order the world, or 0 if there is none.
// When it closes, the oldest open GUI takes over.
func (s *Survey) GUI() game.Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.firstGUI
}

// Seat returns the player behind a connection, by the inputs seen so far.
func (s *Survey) Seat(conn game.Conn) Seat {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.match()
	return s.matcher.seat(conn)
}

// seatSoFar is Seat with no fresh look at the evidence.
func (s *Survey) seatSoFar(conn game.Conn) Seat {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.matcher.seat(conn)
}

// connSince returns the connection of a player whom the GUI first mentioned in that step, or 0.
func (s *Survey) connSince(step int64, id game.Player) game.Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.match()
	return s.matcher.conns[debut{step, id}]
}

// hint returns what later lines gave away about a step. The scout has no survey, and so no hints.
func (s *Survey) hint(step int64) (game.Player, bool) {
	if s == nil {
		return game.Nobody, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, hinted := s.hints[step]
	return id, hinted
}

func (s *Survey) addHint(step int64, id game.Player) {
	if _, known := s.hints[step]; known || len(s.hints) < maxHints {
		s.hints[step] = id
	}
}

func (s *Survey) spectates(t *talk) {
	if s.evidence.gui, s.evidence.news = true, true; s.firstGUI == 0 {
		s.firstGUI = t.conn
	}
	s.scout.clock, s.scout.step, s.scout.gui = s.clock, s.step, s.gui
	s.events.Reset()
	s.scout.spectates(t)
}

func (s *Survey) seated(t *talk, slots int) {
	s.evidence.players, s.evidence.news = true, true
	s.matcher.addSuitor(t, slots, s.step, s.micros, s.gui != 0)
}

func (s *Survey) closed(t *talk) {
	if delete(s.shifts, t.conn); t.role == game.Playing {
		s.did(t, deed{what: died, step: -1})
		s.matcher.end(t.conn, t.ending, s.step, s.micros)
		s.seating.Add(1)
	}
}

func (s *Survey) did(t *talk, d deed) {
	if d.micros = s.micros; s.gui != 0 {
		s.matcher.suitorDid(t.conn, d)
	}
}

func (s *Survey) answered(t *talk, o *order, reply wire.Reply, _ []byte) {
	if o.doubtful {
		s.addHint(o.step, game.Nobody)
	}
	s.evidence.answered(o, reply, s.gui != 0)
	if o.cmd.Cost() == wire.Forward.Cost() && reply.Kind != wire.ReplyKO && s.timed {
		s.evidence.timeCommand(s.micros - max(o.sent, s.matcher.lastReply(t.conn)))
	}
	s.matcher.replied(t.conn, s.micros)
	if reply.Kind == wire.ReplyOK {
		if o.cmd.Verb == wire.Forward {
			s.shifted(t.conn, true)
		}
		if what := deedOf(o.cmd.Verb, o.cmd.Object); what != 0 {
			s.did(t, deed{what: what, step: o.step})
		}
	}
}

func (s *Survey) told(t *talk, reply wire.Reply) {
	switch reply.Kind {
	case wire.ReplyUnderway:
		s.did(t, deed{what: deedOf(wire.Incantation, 0), step: -1})
	case wire.ReplyEject:
		s.shifted(t.conn, false)
	case wire.ReplySize:
		s.evidence.handshakeSize(wire.Size{Width: reply.N, Height: reply.M})
	case wire.ReplyDead:
		s.matcher.end(t.conn, t.ending, s.step, s.micros)
		s.seating.Add(1)
	default:
	}
}

func (s *Survey) announced(t *talk, line *wire.GUILine, leading bool) {
	scout := s.scout
	scout.clock, scout.step = s.clock, s.step
	s.events.Reset()
	if leading {
		s.evidence.before(scout, t, line)
		if p := scout.player(game.Player(line.Player)); p != nil && line.Tag == wire.Pex {
			s.ejected(p)
		}
	} else if line.Tag == wire.Sst {
		s.evidence.retimed = true
	}
	scout.announced(t, line, leading)
	if s.clock = scout.clock; !leading {
		return
	}
	s.evidence.after(scout, line, s.events.Events)
	s.meet(line)
	for i := range s.events.Events {
		if e := &s.events.Events[i]; e.Player != game.Nobody {
			s.matcher.playerDid(e, s.step, s.micros)
		}
	}
}

// meet tells the matcher of the players that a line is the first to mention.
func (s *Survey) meet(line *wire.GUILine) {
	named := line.Members
	if line.Tag != wire.Pic {
		named = []int{line.Player}
	}
	for _, id := range named {
		if p := s.scout.player(game.Player(id)); p != nil && p.since == s.step {
			s.matcher.addRival(debut{s.step, p.ID}, s.scout.teamName(p.Team), s.micros, line.Tag == wire.Pnw)
		}
	}
}

// flagValue returns the number that follows a flag among a server's arguments, or 0.
func flagValue(args []string, flag string) int {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		if n, err := strconv.ParseInt(args[i+1], 10, 32); err == nil && n > 0 {
			return int(n)
		}
	}
	return 0
}

var _ view.World = (*Observer)(nil)
