package story

import (
	"bytes"
	"strings"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/spectate"
)

// Improvise is the body of a fuzz target for a game that streams its views. In
// each line of the script, the first byte picks a connection, the second what it
// does (+ connects, - hangs up, ! is taken over, . waits for the next timer), and
// the rest is its message. At every step, a mute machine restored from the last
// snapshot must send the same, and each stream must rebuild its view.
func Improvise(t *testing.T, g game.Game, script string, flags ...string) {
	t.Helper()
	settings, err := game.Configure(g, flags...)
	must(t, err)
	s := stage{t: t, mirrors: map[game.Conn]*spectate.Mirror{}}
	for i := range s.machines {
		s.machines[i], err = g.New(settings, g.Info().Revision)
		must(t, err)
	}
	if s.machines[1].Restore([]byte(script)) == nil { // Whatever restores can be read and stepped.
		spell(s.machines[1].State())
		s.machines[1].Step(0, game.Input{}, new(game.SeededDice), new(game.Output))
	}
	kinds := map[byte]game.InputKind{'+': game.Connect, '-': game.Disconnect, '!': game.Takeover}
	for line := range strings.SplitSeq(script, "\n") {
		if len(line) < 2 {
			continue
		}
		if due := s.machines[0].Due(); line[1] == '.' && due != game.Never {
			s.now = due
		}
		for s.machines[0].Due() <= s.now {
			s.step(game.Input{})
		}
		kind, special := kinds[line[1]]
		if !special {
			kind = game.Message
		}
		s.step(game.Input{Kind: kind, Conn: game.Conn(line[0] % 8), Data: []byte(line[2:])})
	}
	if drawable, ok := g.(board.Drawable); ok {
		board.Snapshot(drawable.Board(), s.machines[0], board.Dark, 200, 200)
	}
}

type stage struct {
	t        *testing.T
	machines [2]game.Machine
	dice     [2]game.SeededDice
	now      game.Time
	mirrors  map[game.Conn]*spectate.Mirror
}

func (s *stage) step(in game.Input) {
	must(s.t, s.machines[1].Restore(s.machines[0].Snapshot(nil)))
	outs := [2]game.Output{1: {Mute: true}}
	for i, m := range s.machines {
		m.Step(s.now, in, &s.dice[i], &outs[i])
	}
	if !bytes.Equal(outs[0].Encoded(), outs[1].Encoded()) || !bytes.Equal(s.machines[0].Snapshot(nil), s.machines[1].Snapshot(nil)) {
		s.t.Fatalf("a restored machine differs after %v %q", in.Kind, in.Data)
	}
	for send := range outs[0].Sends() {
		for line := range bytes.SplitSeq(send.Wire, []byte("\n")) {
			s.hear(send.To, line)
		}
	}
	for conn, mirror := range s.mirrors {
		source, _ := s.machines[0].(spectate.Source)
		if s.machines[0].Client(conn).Role == game.Gone {
			delete(s.mirrors, conn)
		} else if path, ok := agree(source.View(mirror.Viewer()), mirror.Root()); !ok {
			s.t.Fatalf("after %v %q, connection %d's stream is wrong at %s", in.Kind, in.Data, conn, path)
		}
	}
}

func (s *stage) hear(conn game.Conn, line []byte) {
	if bytes.HasPrefix(line, []byte("view ")) {
		s.mirrors[conn] = spectate.NewMirror()
	}
	if mirror := s.mirrors[conn]; mirror != nil {
		if frame, _ := mirror.Hear(line); frame.Faults != nil {
			s.t.Fatal(frame.Faults)
		}
	}
}

// agree compares two trees, whatever the order of their keys, and returns a path at which they differ.
func agree(a, b game.Node) (string, bool) {
	if a.Value() != b.Value() || len(a.Keys()) != len(b.Keys()) {
		return "", false
	}
	for _, key := range a.Keys() {
		if path, ok := agree(a.Child(key), b.Child(key)); !ok {
			return key + "." + path, false
		}
	}
	return "", true
}
