// Package rules is Gal4Xy as a machine. Machine time is in milliseconds, and
// matters only for the timeout of a turn. A player is a seat, from 1.
//
// Two places decide what a player may know: position and the notices for the
// game's own lines, and View for the stream.
package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/games/settings"
)

// Second is the machine time in one second.
const Second game.Time = 1000

const (
	maxTurns   = 10_000
	maxTimeout = 24 * 3600 * Second
)

// Settings describe one game.
type Settings struct {
	wire.Options

	Seats   int       `json:"seats"`
	Turns   int       `json:"turns"`
	Timeout game.Time `json:"timeout_ms"` // 0 is none.
	// Fog hides the galaxy from spectators until the game is over.
	Fog bool `json:"fog,omitempty"`
	// Solo says that seat 1 is the only person, and so may have the cheat view.
	Solo bool `json:"solo,omitempty"`
}

// Parse reads and checks settings.
func Parse(raw game.Settings) (Settings, error) { return settings.Parse("Gal4Xy", raw, Settings.check) }

// Encode checks the settings, and returns them in the form in which they are stored.
func (s Settings) Encode() (game.Settings, error) { return settings.Encode(s, Settings.check) }

func (s Settings) check() error {
	switch {
	case s.Seats < 2 || s.Seats > wire.MaxSeats:
		return fmt.Errorf("there must be from 2 to %d players, not %d", wire.MaxSeats, s.Seats)
	case s.Turns < 1 || s.Turns > maxTurns:
		return fmt.Errorf("--turns must be from 1 to %d, not %d", maxTurns, s.Turns)
	case s.Timeout < 0 || s.Timeout > maxTimeout:
		return fmt.Errorf("--timeout must be from 0, for none, to 24h, not %dms", s.Timeout)
	}
	return nil
}
