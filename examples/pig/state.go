package main

import (
	"encoding/json"
	"errors"
	"slices"

	"example.com/rewind/game"
)

// A machine is one running game. Its rules are in rules.go.
type machine struct {
	settings
	state
}

var _ game.Machine = (*machine)(nil)

// state is everything that changes. The tags give the paths, such as
// players.0.banked, that show, diff, blame and the window use.
type state struct {
	Joining []game.Conn // Connections that have not sent a name yet.
	Seats   []player    `state:"players"`
	Current game.Player `state:"current"` // An index into Seats.
	Die     int         `state:"die"`     // The last roll.
	Moves   int64       `state:"moves"`
	Over    bool        `state:"over"`
	Winner  string      `state:"winner"`
}

type player struct {
	Conn   game.Conn // 0 once the connection is closed.
	Name   string    `state:"name"`
	Banked int       `state:"banked"`
	Risked int       `state:"risked"` // The points of this turn.
}

// Due returns Never, because pig has no timers.
func (m *machine) Due() game.Time { return game.Never }

func (m *machine) Status() game.Status {
	return game.Status{Turn: m.Moves, Over: m.Over, Winner: m.Winner}
}

func (m *machine) Client(conn game.Conn) game.Client {
	if who := m.playerOn(conn); who != game.Nobody {
		return game.Client{Role: game.Playing, Player: who, Team: m.Seats[who].Name, Waiting: !m.started() || who != m.Current}
	}
	if slices.Contains(m.Joining, conn) {
		return game.Client{Role: game.Joining}
	}
	return game.Client{Role: game.Gone}
}

func (m *machine) State() game.Node { return game.Tree(func() *state { return &m.state }) }

func (m *machine) Snapshot(dst []byte) []byte {
	text, _ := json.Marshal(m.state) // Marshal cannot fail on these types.
	return append(dst, text...)
}

func (m *machine) Restore(snapshot []byte) error {
	var s state
	if err := json.Unmarshal(snapshot, &s); err != nil {
		return err
	}
	if len(s.Seats) > m.Players || s.Current < 0 || int(s.Current) >= m.Players {
		return errors.New("the snapshot does not fit the number of players")
	}
	m.state = s
	return nil
}

func (m *machine) started() bool { return len(m.Seats) == m.Players }

// playerOn returns the player who uses a connection, or Nobody.
func (m *machine) playerOn(conn game.Conn) game.Player {
	for i, p := range m.Seats {
		if p.Conn == conn && conn != 0 {
			return game.Player(i)
		}
	}
	return game.Nobody
}

// stopJoining removes a connection from Joining, and reports whether it was there.
func (m *machine) stopJoining(conn game.Conn) bool {
	i := slices.Index(m.Joining, conn)
	if i >= 0 {
		m.Joining = slices.Delete(m.Joining, i, i+1)
	}
	return i >= 0
}
