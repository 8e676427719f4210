package server_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
)

// toy is the smallest game that has all that the server deals with. A turn is
// 10 of machine time, and a connection is greeted with "hello". It obeys:
//
//	join, watch   become a player or a spectator
//	wait N        answer "done" after N turns
//	roll          answer with a draw
//	big N         answer with N lines of 1,000 bytes
//	shout N       send those to every spectator
//	rate N        set the rate
//	lay           make a seat
//	resign        give up, and stay
//	pass          end the turn at once
//	win, quit, bye, boom
//
// It echoes any other line, and every console line.
type toy struct{ rate int64 }

const toyTurn = 10

func (toy) Info() game.Info {
	return game.Info{Name: "toy", Revision: 1, Resolution: toyTurn, Spectate: "watch"}
}

func (toy) Flags(*flag.FlagSet) func() (game.Settings, error) {
	return func() (game.Settings, error) { return nil, nil }
}

func (t toy) New(game.Settings, int) (game.Machine, error) {
	return &toyMachine{Rate: t.rate, Roles: map[game.Conn]game.Role{}}, nil
}

func (toy) Wire(game.Settings) (game.Wire, error) {
	return toyWire{game.Lines{MaxClient: 100, MaxServer: 2000}}, nil
}

type toyWire struct{ game.Lines }

func (toyWire) Redact(msg []byte) []byte {
	if strings.HasPrefix(string(msg), "secret ") {
		return []byte("secret *")
	}
	return msg
}

type toyTimer struct {
	Due  game.Time
	Conn game.Conn
}

type toyMachine struct {
	Now        game.Time
	Rate       int64
	Roles      map[game.Conn]game.Role
	Timers     []toyTimer
	Resigned   game.Conn
	Seats      int
	Passes     int64
	Over, Quit bool
}

func (m *toyMachine) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	m.Now = now
	switch in.Kind {
	case game.Timer:
		out.Send(m.Timers[0].Conn, "done\n")
		m.Timers = m.Timers[1:]
	case game.Connect:
		m.Roles[in.Conn] = game.Joining
		out.Send(in.Conn, "hello\n")
	case game.Disconnect:
		delete(m.Roles, in.Conn)
	case game.Message, game.Console:
		m.obey(in.Conn, string(in.Data), dice, out)
	default:
	}
}

func (m *toyMachine) obey(conn game.Conn, line string, dice game.Dice, out *game.Output) {
	verb, argument, _ := strings.Cut(line, " ")
	n, _ := strconv.Atoi(argument)
	switch verb {
	case "join":
		m.Roles[conn], m.Seats = game.Playing, max(m.Seats-1, 0)
	case "watch":
		m.Roles[conn] = game.Spectating
	case "wait":
		m.Timers = append(m.Timers, toyTimer{m.Now + game.Time(n)*toyTurn, conn})
		slices.SortStableFunc(m.Timers, func(a, b toyTimer) int { return int(a.Due - b.Due) })
		return
	case "roll":
		line = fmt.Sprint(dice.Draw("roll", 1000))
	case "big":
		out.Send(conn, strings.Repeat(strings.Repeat("x", 999)+"\n", n))
	case "shout":
		for other := range game.Conn(64) {
			if m.Roles[other] == game.Spectating {
				out.Send(other, strings.Repeat(strings.Repeat("x", 999)+"\n", n))
			}
		}
	case "rate":
		m.Rate = int64(n)
	case "lay":
		m.Seats++
	case "resign":
		m.Resigned = conn
	case "pass":
		m.Passes++
	case "win":
		m.Over = true
	case "quit":
		m.Quit = true
	case "bye":
		defer out.Close(conn)
		delete(m.Roles, conn)
	case "boom":
		panic("boom")
	}
	out.Send(conn, line+"\n")
}

func (m *toyMachine) Due() game.Time {
	if len(m.Timers) == 0 {
		return game.Never
	}
	return m.Timers[0].Due
}

func (m *toyMachine) Status() game.Status {
	return game.Status{Turn: int64(m.Now/toyTurn) + m.Passes, Rate: m.Rate, Over: m.Over, Quit: m.Quit}
}

func (m *toyMachine) Client(conn game.Conn) game.Client {
	waiting := slices.ContainsFunc(m.Timers, func(t toyTimer) bool { return t.Conn == conn })
	return game.Client{Role: m.Roles[conn], Player: game.Player(conn), Waiting: waiting, Resigned: conn == m.Resigned}
}

func (m *toyMachine) Vacancies(string) int { return m.Seats }

func (m *toyMachine) Snapshot(dst []byte) []byte {
	data, _ := json.Marshal(m)
	return append(dst, data...)
}

func (m *toyMachine) Restore(snapshot []byte) error { return json.Unmarshal(snapshot, m) }

func (m *toyMachine) State() game.Node { return nil }

// A parrot says its next line each time it hears one.
type parrot struct {
	lines []string
	heard []string
	again bool // It repeats its last line for ever.
}

func says(lines ...string) *parrot { return &parrot{lines: lines} }

func (p *parrot) Start(game.Link) {}

func (p *parrot) Hear(msg []byte, link game.Link) {
	if !p.again {
		p.heard = append(p.heard, string(msg))
	}
	if len(p.lines) == 0 {
		return
	}
	switch line := p.lines[0]; line {
	case "(close)":
		link.Close()
	case "(spawn)":
		link.Spawn(says("join", "wait 3", "win"))
	default:
		link.Send([]byte(line))
	}
	if !p.again || len(p.lines) > 1 {
		p.lines = p.lines[1:]
	}
}
