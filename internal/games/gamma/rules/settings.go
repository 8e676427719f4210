// Package rules is Gamma as a machine. It has no clock and no draws, and one
// turn is one move or pass.
//
// At a table, connections take seats and move in turn. In a batch game the
// first connection speaks the course's batch mode, which has no turns.
package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/games/settings"
)

// Settings describe one game.
type Settings struct {
	engine.Spec

	MaxFields uint64 `json:"max_fields"`
	// Batch leaves the spec to the script's B line.
	Batch bool `json:"batch,omitempty"`
	// Keyboard, if not 0, is how many players share the first connection to
	// join. The game ends when that connection leaves.
	Keyboard uint32 `json:"keyboard,omitempty"`
}

// Parse reads and checks settings.
func Parse(raw game.Settings) (Settings, error) { return settings.Parse("Gamma", raw, Settings.check) }

// Encode checks the settings, and returns them in the form in which they are stored.
func (s Settings) Encode() (game.Settings, error) { return settings.Encode(s, Settings.check) }

func (s Settings) check() error {
	if s.MaxFields < 1 || s.MaxFields > engine.CeilingFields {
		return fmt.Errorf("the limit on fields must be from 1 to %d, not %d", engine.CeilingFields, s.MaxFields)
	}
	if s.Batch {
		return nil
	}
	if err := s.Check(s.MaxFields); err != nil {
		return err
	}
	if s.Keyboard > s.Players || s.Players-s.shared() >= wire.MaxSeats {
		return fmt.Errorf("%d players cannot be seated: a game takes at most %d connections", s.Players, wire.MaxSeats)
	}
	return nil
}

// shared returns how many players the first seat stands for.
func (s Settings) shared() uint32 { return max(s.Keyboard, 1) }

// seats returns how many connections play.
func (s Settings) seats() int {
	if s.Batch {
		return 1
	}
	return int(s.Players-s.shared()) + 1
}
