package logs

import (
	"bytes"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
	"example.com/rewind/record"
)

// A session is one game of a log, and the capture that it is written to.
type session struct {
	game     game.Game
	wire     game.Wire
	out      *record.Writer
	recorder *capture.Recorder
	closed   bool
}

// begin starts a session.
func (r *reader) begin(g game.Game, h record.Header) (*session, error) {
	if len(r.sessions) == maxSessions {
		return nil, fmt.Errorf("it holds more than %d sessions, which is the limit", maxSessions)
	}
	wire, err := g.Wire(nil)
	if err != nil {
		return nil, err
	}
	h.Game, h.Capture = g.Info().Name, true
	out, err := r.Create(h)
	if err != nil {
		return nil, err
	}
	s := &session{game: g, wire: wire, out: out, recorder: capture.New(out, wire)}
	r.sessions = append(r.sessions, s)
	return s, nil
}

func (s *session) close() {
	s.closed = true
	_ = s.out.Close(nil, "imported") // Read asks the writer for its error.
}

// lose notes that traffic is missing here. The text must fit after the words "it lacks".
func (s *session) lose(format string, args ...any) {
	s.out.Note(record.Note{Kind: record.NoteLost, Text: fmt.Sprintf(format, args...)})
}

// write adds a line of a text file to a session.
func (r *reader) write(s *session, l record.Line) {
	if l.Cut && (l.Kind == game.Message || l.Kind == game.Reply) && !s.whole(l) {
		r.warnf("line %d has no newline and may be cut short, so it was left out", l.Number)
		return
	}
	if redactor, ok := s.wire.(game.Redactor); ok && (l.Kind == game.Message || l.Kind == game.Partial) {
		l.Data = redactor.Redact(l.Data)
	}
	s.out.Line(l)
}

func (s *session) whole(l record.Line) bool {
	from := game.FromClient
	if l.Kind == game.Reply {
		from = game.FromServer
	}
	if s.wire.Binary() {
		_, size, err := s.wire.Split(from, l.Data)
		return err == nil && size > 0
	}
	return recognizes(s.game, from, l.Data)
}

func recognizes(g game.Game, from game.Side, msg []byte) bool {
	r, ok := g.(game.Recognizer)
	return ok && r.Recognize(from, msg)
}

func resembles(g game.Game, from game.Side, msg []byte) bool {
	if t, ok := g.(Talker); ok {
		return t.Resembles(from, msg)
	}
	return recognizes(g, from, msg)
}

func greets(g game.Game, msg []byte) bool {
	t, ok := g.(Greeter)
	return ok && t.Greets(msg)
}

// spectates reports whether a client's message makes it a spectator.
func spectates(g game.Game, msg []byte) bool {
	word := g.Info().Spectate
	return word != "" && string(bytes.TrimSpace(msg)) == word
}

// identify takes the first bytes that the two ends of a connection sent. It returns the
// game that they belong to, or nil, and which end is the server.
func (r *reader) identify(sent [2][]byte) (found game.Game, server int) {
	best := 0
	for _, g := range r.games {
		for end := range sent {
			if score := evidence(g, [2][]byte{game.FromClient: sent[1-end], game.FromServer: sent[end]}); score > best {
				found, server, best = g, end, score
			}
		}
	}
	return found, server
}

// evidence counts the first messages of a connection that a game recognizes. It returns
// 0 unless the server greets, or at least two messages and half of all are recognized.
func evidence(g game.Game, sent [2][]byte) int {
	const perSide = 16
	wire, err := g.Wire(nil)
	if err != nil {
		return 0
	}
	known, all := 0, 0
	for side, data := range sent {
		from := game.Side(side)
		for i := range perSide {
			msg, size, err := wire.Split(from, data)
			if err != nil || size == 0 {
				break
			}
			if i == 0 && from == game.FromServer && greets(g, msg) {
				return 2*perSide + 1
			}
			if all, data = all+1, data[size:]; recognizes(g, from, msg) {
				known++
			}
		}
	}
	if known < 2 || 2*known < all {
		return 0
	}
	return known
}
