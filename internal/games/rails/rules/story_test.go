package rules_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
)

// A story is a script in testdata. Its lines are:
//
//	serve FLAG...            start a new server, on the map yard with no random events
//	N ACTION [JSON] => WANT  connection N asks; WANT is a result code and perhaps a part of the body, or "held"
//	N => WANT                the next reply to N; "closed" if the server hung up
//	N move TRAIN LINE SPEED [=> WANT], N quit
//	tick [COUNT]             every player sends TURN
//	wait DURATION, focus ROOM
//	PATH = VALUE...          the state, in pairs
//
// After every step the machine is replaced by one restored from its snapshot.
type story struct {
	*testing.T
	settings game.Settings
	machine  game.Machine
	focus    string
	now      game.Time
	dice     game.SeededDice
	inbox    map[game.Conn][]string
}

func TestStories(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.story")
	if len(files) == 0 {
		t.Fatal("no stories")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			s := story{T: t}
			for n, line := range strings.Split(string(text), "\n") {
				if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
					continue
				}
				if got, ok := s.run(line); !ok {
					t.Fatalf("%s:%d: %s\ngot %s", file, n+1, line, got)
				}
			}
		})
	}
}

func (s *story) fresh() game.Machine {
	m, err := rails.Game{}.New(s.settings, 1)
	if err != nil {
		s.Fatal(err)
	}
	m.(game.House).Focus(s.focus)
	return m
}

func (s *story) step(in game.Input) {
	var out game.Output
	s.machine.Step(s.now, in, &s.dice, &out)
	for _, e := range out.Events {
		if text := (rails.Game{}).Describe(e); strings.Contains(text, "%!") || strings.HasSuffix(text, e.Kind) {
			s.Errorf("the event %s is told as %q", e.Kind, text)
		}
	}
	for send := range out.Sends() {
		code, body, _ := wire.Cut(send.Wire)
		reply := strconv.Itoa(int(code)) + " " + string(body)
		if send.Close {
			reply = "closed "
		}
		s.inbox[send.To] = append(s.inbox[send.To], reply)
	}
	snapshot := s.machine.Snapshot(nil)
	if s.machine = s.fresh(); s.machine.Restore(snapshot) != nil || !bytes.Equal(snapshot, s.machine.Snapshot(nil)) {
		s.Fatal("the snapshot does not restore:", s.machine.Restore(snapshot))
	}
}

func (s *story) pass(until game.Time) {
	for s.machine.Due() <= until {
		s.now = s.machine.Due()
		s.step(game.Input{Kind: game.Timer})
	}
	s.now = until
}

func (s *story) send(conn game.Conn, action wire.Action, body string) {
	if _, open := s.inbox[conn]; !open {
		s.inbox[conn] = nil
		s.step(game.Input{Kind: game.Connect, Conn: conn})
	}
	s.step(game.Input{Kind: game.Message, Conn: conn, Data: wire.Frame(nil, uint32(action), body)})
	s.pass(s.now)
}

func (s *story) run(line string) (got string, ok bool) {
	words := strings.Fields(line)
	switch words[0] {
	case "serve":
		args := strings.Fields("--map yard --trains 2 --event hijackers=0 --event parasites=0 --event refugees=0")
		settings, err := game.Configure(rails.Game{}, append(args, words[1:]...)...)
		if err != nil {
			return err.Error(), false
		}
		*s = story{T: s.T, settings: settings, inbox: map[game.Conn][]string{}}
		s.machine = s.fresh()
	case "tick":
		count, _ := strconv.Atoi(append(words, "1")[1])
		for range count {
			s.tick()
		}
	case "wait":
		d, _ := time.ParseDuration(words[1])
		s.pass(s.now + game.Time(d.Milliseconds()))
	case "focus":
		s.focus = strings.TrimPrefix(line, "focus ")
		s.machine.(game.House).Focus(s.focus)
	default:
		if conn, err := strconv.Atoi(words[0]); err == nil {
			return s.exchange(game.Conn(conn), strings.TrimSpace(line[len(words[0]):]))
		}
		for ; len(words) >= 3; words = words[3:] {
			node := game.Resolve(s.machine.State(), words[0])
			if node == nil || strings.Trim(node.Value().String(), `"`) != words[2] {
				return words[0] + " = " + node.Value().String(), false
			}
		}
		return "words left over", len(words) == 0
	}
	return "", true
}

func (s *story) tick() {
	var players []game.Conn
	for conn := range game.Conn(10) {
		if s.machine.Client(conn).Role == game.Playing {
			players = append(players, conn)
			s.send(conn, wire.ActTurn, "")
		}
	}
	for _, conn := range players {
		if got, ok := s.exchange(conn, "=> 0"); !ok {
			s.Fatalf("TURN got %s", got)
		}
	}
}

func (s *story) exchange(conn game.Conn, line string) (got string, ok bool) {
	request, want, _ := strings.Cut(line, "=> ")
	verb, body, _ := strings.Cut(strings.TrimSpace(request), " ")
	switch args := strings.Fields(body); verb {
	case "":
	case "quit":
		s.step(game.Input{Kind: game.Disconnect, Conn: conn})
		return "", true
	case "move":
		s.send(conn, wire.ActMove, `{"train_idx":`+args[0]+`,"line_idx":`+args[1]+`,"speed":`+args[2]+"}")
	default:
		action := wire.Action(1)
		for action < 200 && action.String() != verb {
			action++
		}
		s.send(conn, action, body)
	}
	if len(s.inbox[conn]) == 0 {
		return "no reply", want == "held"
	}
	got, s.inbox[conn] = s.inbox[conn][0], s.inbox[conn][1:]
	if want == "" {
		want = "0"
	}
	code, part, _ := strings.Cut(want, " ")
	return got, strings.HasPrefix(got, code+" ") && strings.Contains(got, part)
}

func FuzzRestore(f *testing.F) {
	s := story{T: new(testing.T)}
	for _, line := range []string{"serve --dialect final", `1 LOGIN {"name":"a"}`, "1 move 1 1 1", "1 move 2 1 1", "tick"} {
		s.run(line)
	}
	f.Add(s.machine.Snapshot(nil))
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		s.T = t
		m := s.fresh()
		if m.Restore(snapshot) != nil {
			return
		}
		for _, msg := range [][]byte{
			wire.AppendLogin(nil, "a", "", "", 1, 0), wire.AppendMove(nil, wire.Move{Train: 1, Line: 1, Speed: 1}),
			wire.Final.AppendUpgrade(nil, wire.Upgrade{Posts: []int{1}, Trains: []int{2}}),
			wire.Frame(nil, uint32(wire.ActTurn), ""), wire.AppendMapRequest(nil, 1), wire.Frame(nil, uint32(wire.ActLogout), ""),
		} {
			m.Step(0, game.Input{Kind: game.Message, Conn: 1, Data: msg}, &s.dice, new(game.Output))
			m.Step(0, game.Input{Kind: game.Timer}, &s.dice, new(game.Output))
		}
		m.Status()
	})
}
