package server

import (
	"iter"

	"example.com/rewind/game"
)

// A script is the recorded inputs of [Start.Script], read one ahead.
type script struct {
	time     game.Time // That of input, or Never at the end.
	input    game.Input
	held     bool // It has no input until the game has made another step.
	pull     func() (game.Time, game.Input, bool)
	stop     func()
	renamed  map[game.Conn]game.Conn // The connections that it opened.
	silenced map[game.Conn]bool
}

func (s *script) begin(inputs iter.Seq2[game.Time, game.Input]) {
	if inputs != nil {
		s.renamed, s.silenced = map[game.Conn]game.Conn{}, map[game.Conn]bool{}
		s.pull, s.stop = iter.Pull2(inputs)
		s.advance()
	}
}

func (s *script) advance() {
	var more bool
	if s.time, s.input, more = s.pull(); !more {
		s.time = game.Never
	}
	s.held = more && s.time == game.Never
}

// silence drops what the script has not sent yet on a connection.
func (s *script) silence(conn game.Conn) {
	if (s.held || s.time != game.Never) && conn != game.Terminal {
		s.silenced[conn] = true
	}
}

func (s *script) close() {
	if s.stop != nil {
		s.stop()
	}
}

func (e *Engine) followScript() {
	s := &e.script
	in := s.input
	if in.Kind == game.Connect {
		e.clients.last++
		s.renamed[in.Conn] = e.clients.last
	}
	if conn, ok := s.renamed[in.Conn]; ok {
		in.Conn = conn
	}
	if in.Kind != game.Timer && !s.silenced[in.Conn] {
		e.step(in) // It was redacted when it was recorded.
	}
	if s.advance(); s.time == game.Never {
		e.clients.changed = true
	}
}
