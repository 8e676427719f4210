package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"

	"example.com/rewind/game"
)

// pig is the game. On your turn you roll a die as often as you like, and add up
// the points. If you hold, those points go into your bank. If you roll a 1, you
// lose them. Either way, your turn ends. The first player to bank the goal wins.
type pig struct{}

var _ game.Game = pig{}

// settings are stored in each recording, as JSON.
type settings struct {
	Goal    int `json:"goal"`
	Players int `json:"players"`
}

func (pig) Info() game.Info {
	return game.Info{Name: "pig", Summary: "a dice game", Port: 7000, Turn: "move", Revision: 1}
}

func (pig) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	var s settings
	fs.IntVar(&s.Goal, "goal", 100, "the `SCORE` that wins")
	fs.IntVar(&s.Players, "players", 2, "start when `N` players have joined")
	return func() (game.Settings, error) {
		if err := s.check(); err != nil {
			return nil, err
		}
		return json.Marshal(s)
	}
}

func (pig) Wire(game.Settings) (game.Wire, error) {
	return game.Lines{MaxClient: 80, MaxServer: 200}, nil
}

func (pig) New(raw game.Settings, _ int) (game.Machine, error) {
	m := &machine{}
	if err := json.Unmarshal(raw, &m.settings); err != nil {
		return nil, fmt.Errorf("the settings of pig: %w", err)
	}
	if err := m.check(); err != nil { // The settings may come from a damaged file.
		return nil, err
	}
	return m, nil
}

func (s settings) check() error {
	if s.Goal < 1 || s.Goal > 1000 {
		return errors.New("the goal must be from 1 to 1000")
	}
	if s.Players < 2 || s.Players > 8 {
		return errors.New("the number of players must be from 2 to 8")
	}
	return nil
}
