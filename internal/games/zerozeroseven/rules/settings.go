// Package rules is Zerozeroseven as a machine. Machine time is in milliseconds,
// and a turn is a round. A player's choice is the game's only secret: it is
// sent to nobody else, and enters no view but theirs.
package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/settings"
	"example.com/rewind/internal/games/zerozeroseven/wire"
)

// Second is the machine time in one second.
const Second game.Time = 1000

const (
	maxRounds = 10_000
	maxPhase  = 24 * 3600 * Second
	// legacyPace keeps two messages from reaching the original's client in one read.
	legacyPace = Second / 5
)

// Settings describe one game.
type Settings struct {
	// Players is how many clients the lobby waits for; with 0, bots play alone.
	Players int  `json:"players"`
	Bots    int  `json:"bots"`
	Rounds  int  `json:"rounds"`
	Legacy  bool `json:"legacy,omitempty"`
	// SilentWelcome keeps the roster from a new connection on the original's wire.
	SilentWelcome bool `json:"-"`

	Pause     game.Time `json:"pause_ms"`
	Countdown game.Time `json:"countdown_ms"`
	Window    game.Time `json:"window_ms"`
	Result    game.Time `json:"result_ms"`
	Linger    game.Time `json:"linger_ms"`
}

// Parse reads and checks settings.
func Parse(raw game.Settings) (Settings, error) {
	return settings.Parse("Zerozeroseven", raw, Settings.check)
}

// Encode checks the settings, and returns them in the form in which they are stored.
func (s Settings) Encode() (game.Settings, error) { return settings.Encode(s, Settings.check) }

func (s Settings) check() error {
	if s.Players < 0 || s.Bots < 0 || s.Bots > s.room()-s.Players {
		return fmt.Errorf("--players %d and --bots %d cannot be seated: there is room for %d in all", s.Players, s.Bots, s.room())
	}
	if s.Rounds < 1 || s.Rounds > maxRounds {
		return fmt.Errorf("--rounds must be from 1 to %d, not %d", maxRounds, s.Rounds)
	}
	for p := pausing; p < closed; p++ {
		least := game.Time(0)
		if s.Legacy {
			least = legacyPace
		} else if p == choosing {
			least = 1
		}
		if length := s.length(p); length < least || length > maxPhase {
			flag := [...]string{pausing: "pause", counting: "countdown", choosing: "window", showing: "result", ending: "linger"}[p]
			return fmt.Errorf("--%s must be from %dms to 24h, not %dms", flag, least, length)
		}
	}
	return nil
}

// room returns how many can play.
func (s Settings) room() int {
	if s.Legacy {
		return wire.MaxLegacyPlayers
	}
	return wire.MaxPlayers
}

func (s Settings) length(p phase) game.Time {
	return [...]game.Time{pausing: s.Pause, counting: s.Countdown, choosing: s.Window, showing: s.Result, ending: s.Linger}[p]
}
