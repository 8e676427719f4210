package observe

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// A Survey is the first pass over a capture. Its methods are safe for concurrent use.
//
// A [traffic.Survey] learns all that concerns the conversation. This one adds what
// concerns the world: which events the server announces, and who pushed whom.
type Survey struct {
	mu      sync.Mutex // Guards the rest. An observer holds it for each step.
	header  record.Header
	traffic *traffic.Survey
	clock
	step int64 // The number of the input being read.
	// The scout follows the leading GUI alone, with no knowledge of later lines.
	scout    *Observer
	events   game.Output
	evidence evidence
	shifts   map[game.Conn][]shift // Halves that lack their other half, oldest first.
	seatedAt int64                 // The step in which the seats were last brought up to date.
	// hints holds what later lines gave away about the line of a step. For a ppo or an edi it is
	// the ejector, or Nobody if the player walked. A command is in it if a full queue dropped it.
	hints map[int64]game.Player

	findings *findings // As of the latest update.
	revised  int64     // The first step that the updates have changed the reading of.
}

// findings are what an observer is given at its start. They never change.
type findings struct {
	Dialect
	paces []pace
	last  int64 // The last step that was surveyed.
}

// NewSurvey begins the first pass. Args are the server's flags, if known.
func NewSurvey(args []string, timed bool) *Survey {
	h := record.Header{Capture: true, Args: args, Untimed: !timed}
	s := &Survey{
		header: h, traffic: traffic.NewSurvey(h), step: -1, evidence: newEvidence(), revised: math.MaxInt64,
		shifts: map[game.Conn][]shift{}, hints: map[int64]game.Player{},
	}
	s.clock = clock{timed: timed, frequency: defaultFrequency}
	s.scout = newObserver(nil, &findings{Dialect: Dialect{Timed: timed}})
	s.scout.out = &s.events
	s.keepPace()
	return s
}

// See implements [game.Survey].
func (s *Survey) See(now game.Time, in game.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step++
	s.advance(now)
	events := s.traffic.See(lineOf(s.step, now, in))
	for i := range events {
		s.take(&events[i])
	}
}

// Observer implements [game.Survey]. The machine is an [*Observer].
func (s *Survey) Observer() game.Machine {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	return newObserver(s, s.findings)
}

// Revised returns the first step that an observer would read differently now than at the
// previous call. A cursor on a growing capture runs again from there.
func (s *Survey) Revised() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update()
	first := s.revised
	s.revised = math.MaxInt64
	return first
}

func (s *Survey) update() {
	old := s.findings
	if old != nil && old.last == s.step {
		return
	}
	s.traffic.Update()
	style := s.traffic.Style()
	s.findings = &findings{Dialect: s.evidence.dialect(style), paces: pacesOf(style), last: s.step}
	s.revise(s.traffic.Revised() - 1)
	if old == nil {
		return
	}
	s.revise(old.last) // No reply waits beyond the last step, and that one is not the last any more.
	if old.essentials() != s.findings.essentials() {
		s.revise(0)
	}
	for _, pair := range [][2][]pace{{old.paces, s.findings.paces}, {s.findings.paces, old.paces}} {
		for i, p := range pair[0] {
			if i >= len(pair[1]) || p != pair[1][i] {
				s.revise(p.step)
			}
		}
	}
}

func (s *Survey) revise(step int64) { s.revised = min(s.revised, step) }

// hint returns what later lines gave away about a step. The scout has no survey, and so no hints.
func (s *Survey) hint(step int64) (game.Player, bool) {
	if s == nil {
		return game.Nobody, false
	}
	id, hinted := s.hints[step]
	return id, hinted
}

func (s *Survey) addHint(step int64, id game.Player) {
	if old, known := s.hints[step]; known && old != id || !known && len(s.hints) < maxHints {
		s.hints[step] = id
		s.revise(step)
	}
}

func (s *Survey) take(e *traffic.Event) {
	switch e.Kind {
	case traffic.Watching:
		s.scout.talks[e.Conn.ID] = &talk{Conn: e.Conn}
		if s.scoutNow(); e.Leading {
			s.scout.gui = e.Conn.ID
		}
		s.scout.spectates(s.scout.talks[e.Conn.ID])
	case traffic.Admitted:
		s.evidence.players = true
	case traffic.Requested:
		s.scout.talks[e.Conn.ID].requested(e.Request, s.micros)
	case traffic.Sent:
		if e.Command.Ahead >= wire.QueueLimit {
			s.addHint(s.step, game.Nobody)
		}
	case traffic.Answered:
		s.answered(e)
	case traffic.Told:
		if e.Reply.Kind == wire.ReplyEject {
			s.shifted(e.Conn.ID, false)
		}
	case traffic.Announced:
		if !e.Sign.Broken && e.Sign.Tag != wire.NoTag {
			s.announced(e)
		}
	case traffic.Closed:
		delete(s.shifts, e.Conn.ID)
		delete(s.scout.talks, e.Conn.ID)
	case traffic.Typed:
		command, _ := consoleCommand(e.Text)
		s.setPace(s.frequency, s.paused != (command == "/pause"))
		s.keepPace()
	default:
	}
}

func (s *Survey) keepPace() {
	s.setPace(min(max(cmp.Or(s.traffic.Frequency(), defaultFrequency), 1), wire.MaxFrequency), s.paused)
}

// scoutNow prepares the scout for a line.
func (s *Survey) scoutNow() {
	s.scout.clock, s.scout.step = s.clock, s.step
	s.events.Reset()
}

func (s *Survey) answered(e *traffic.Event) {
	cmd := e.Command
	// A ko out of turn is how some servers drop a command.
	if cmd.Ahead >= wire.QueueLimit && (!e.OutOfTurn || e.Reply.Kind != wire.ReplyKO) {
		delete(s.hints, cmd.Line.Step)
		s.revise(cmd.Line.Step)
	}
	s.evidence.answered(e, len(s.scout.talks) > 0)
	if cmd.Verb == wire.Forward && e.Reply.Kind == wire.ReplyOK {
		s.shifted(e.Conn.ID, true)
	}
}

func (s *Survey) announced(e *traffic.Event) {
	scout, line, t := s.scout, e.Sign, s.scout.talks[e.Conn.ID]
	if line.Tag == wire.Sgt || line.Tag == wire.Sst {
		s.keepPace()
	}
	if s.scoutNow(); !e.Leading {
		scout.announced(t, line, false)
		return
	}
	s.evidence.before(scout, t, line)
	if p := scout.player(game.Player(line.Player)); p != nil && line.Tag == wire.Pex {
		s.ejected(p)
	}
	scout.announced(t, line, true)
	s.evidence.after(scout, line, s.events.Events)
}

// A pace is the server's speed from one step on.
type pace struct {
	step      int64
	frequency int
	conn      game.Conn // The GUI that was told of it, or 0.
}

// pacesOf lists the changes of speed that took place. The speed at the start is in the dialect.
func pacesOf(style *traffic.Style) (paces []pace) {
	for _, t := range style.Tempos[1:] {
		if t.Cause != nil && !t.Ignored && validFrequency(t.Told) {
			paces = append(paces, pace{t.Cause.Step, t.Told, t.Cause.Conn})
		}
	}
	slices.SortStableFunc(paces, func(a, b pace) int { return cmp.Compare(a.step, b.step) })
	return paces
}

var _ view.World = (*Observer)(nil)
