package observe

import (
	"sync"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Hints are what is known of a server before its traffic is read.
type Hints struct {
	Dialect wire.Dialect
	// DialectKnown is false where the traffic must tell.
	DialectKnown bool
	// Tick is the server's timer in microseconds, or 0 if not known, or game.Never.
	Tick game.Time
	// Players, unless 0, says that every login joins one game of that size.
	Players int
	// RollsOn says that speed 0 halts a train only at the next point, whatever the dialect.
	RollsOn bool
	Timed   bool
	// Whole says that no connection is missing, as in a journal.
	Whole bool
}

// A Survey is the first pass over a capture, which settles the dialect.
type Survey struct {
	mu    sync.Mutex
	hints Hints
}

// NewSurvey begins a survey.
func NewSurvey(h Hints) *Survey { return &Survey{hints: h} }

// See implements [game.Survey]. The first accepted login settles the dialect;
// until then, refusals narrow it down.
func (s *Survey) See(_ game.Time, in game.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	code, body, whole := wire.Cut(in.Data)
	if in.Kind != game.Reply || !whole || s.hints.DialectKnown || len(body) == 0 {
		return
	}
	switch dialect, sure := wire.Sniff(body); {
	case code == 0 && sure:
		s.hints.Dialect, s.hints.DialectKnown = dialect, true
	case code == 0 || code == wire.Final.Code(wire.Denied) || code == wire.Final.Code(wire.WrongState):
		s.hints.Dialect = wire.Final // Only GAMES and OBSERVER have a body before a login.
	default:
		s.hints.Dialect = max(s.hints.Dialect, wire.Contest)
	}
}

// Hints returns what has been settled so far.
func (s *Survey) Hints() Hints {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hints
}

// Observer implements [game.Survey].
func (s *Survey) Observer() game.Machine { return New(s.Hints(), nil) }
