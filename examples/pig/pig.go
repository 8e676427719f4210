package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"

	"example.com/rewind/game"
)

const second game.Time = 1000

// In pig, each client rolls a die as often as it dares, and holds to bank what
// it has rolled; a 1 loses that. Once a second, every unbanked score wilts by
// one. The first to bank the goal wins. Clients type "roll" and "hold".
type pig struct{}

type settings struct {
	Goal int `json:"goal"`
}

func (pig) Info() game.Info {
	return game.Info{Name: "pig", Summary: "a race of dice", Port: 7000, Turn: "second", Revision: 1, Resolution: second}
}

func (pig) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	goal := fs.Int("goal", 100, "the score that wins")
	return func() (game.Settings, error) { return json.Marshal(settings{*goal}) }
}

func (pig) Wire(game.Settings) (game.Wire, error) {
	return game.Lines{MaxClient: 80, MaxServer: 80}, nil
}

func (pig) New(raw game.Settings, _ int) (game.Machine, error) {
	m := &machine{state: state{Wilts: game.Never, Players: map[game.Conn]player{}}}
	if err := json.Unmarshal(raw, &m.settings); err != nil || m.Goal < 1 {
		return nil, errors.New("the goal must be a number above 0")
	}
	return m, nil
}

type machine struct {
	settings
	state state
}

// The state tags make the paths that diff, blame and watch see.
type state struct {
	Now     game.Time
	Wilts   game.Time
	Winner  string               `state:"winner"`
	Players map[game.Conn]player `state:"players"`
}

type player struct {
	Banked int `state:"banked"`
	Risked int `state:"risked"`
}

func (m *machine) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	s := &m.state
	s.Now = now
	p, seated := s.Players[in.Conn]
	switch {
	case in.Kind == game.Timer:
		s.Wilts = game.Never
		for conn, p := range s.Players { // Map order reaches no result here.
			if p.Risked = max(p.Risked-1, 0); p.Risked > 0 {
				s.Wilts = now + second
			}
			s.Players[conn] = p
		}
	case in.Kind == game.Connect:
		s.Players[in.Conn] = player{}
		out.Send(in.Conn, "roll or hold\n")
	case in.Kind == game.Disconnect:
		delete(s.Players, in.Conn)
	case in.Kind == game.Message && seated && s.Winner == "":
		s.Players[in.Conn] = m.play(p, in, dice, out)
	}
}

func (m *machine) play(p player, in game.Input, dice game.Dice, out *game.Output) player {
	switch string(in.Data) {
	case "roll":
		if die := 1 + dice.Draw("die", 6); die > 1 {
			p.Risked += die
			m.state.Wilts = min(m.state.Wilts, m.state.Now+second)
		} else {
			p.Risked = 0
			out.Emit(game.Event{Kind: "bust", Player: game.Player(in.Conn), Other: game.Nobody, Mark: game.Setback})
		}
	case "hold":
		if p = (player{Banked: p.Banked + p.Risked}); p.Banked >= m.Goal {
			m.state.Winner = fmt.Sprint("player ", in.Conn)
		}
	}
	out.Send(in.Conn, fmt.Sprintf("banked %d risked %d\n", p.Banked, p.Risked))
	return p
}

func (m *machine) Due() game.Time { return m.state.Wilts }

func (m *machine) Status() game.Status {
	s := &m.state
	return game.Status{Turn: int64(s.Now / second), Rate: int64(second), Over: s.Winner != "", Winner: s.Winner}
}

func (m *machine) Client(conn game.Conn) game.Client {
	if _, ok := m.state.Players[conn]; !ok {
		return game.Client{}
	}
	return game.Client{Role: game.Playing, Player: game.Player(conn)}
}

// Snapshot is canonical because encoding/json sorts a map's keys.
func (m *machine) Snapshot(dst []byte) []byte {
	text, _ := json.Marshal(m.state) // Plain data always marshals.
	return append(dst, text...)
}

func (m *machine) Restore(snapshot []byte) error {
	m.state = state{}
	err := json.Unmarshal(snapshot, &m.state)
	if m.state.Players == nil {
		m.state.Players = map[game.Conn]player{}
	}
	return err
}

func (m *machine) State() game.Node { return game.Tree(func() *state { return &m.state }) }
