package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Limits of a game.
const (
	MaxTrains  = 64 // For each player.
	MaxPlayers = 16
	MaxPower   = 1000
	MaxTicks   = 1_000_000_000
	MaxTick    = 24 * 60 * 60 * Second
)

// Second is the machine time in one second.
const Second game.Time = 1000

// A Hazard is one of the random events.
type Hazard int

// The hazards, in the order in which a tick rolls them.
const (
	Refugees Hazard = iota
	Hijackers
	Parasites
	Hazards // How many there are.
)

func (h Hazard) String() string { return [...]string{"refugees", "hijackers", "parasites"}[h] }

// Topic returns the entry that the hazard leaves in a town's event list.
func (h Hazard) Topic() wire.Topic {
	return [...]wire.Topic{wire.Refugees, wire.Bandits, wire.Parasites}[h]
}

// Odds say how often a hazard strikes, and how hard.
type Odds struct {
	Chance int `json:"chance"` // In percent, at each tick out of cooldown.
	Min    int `json:"min"`
	Max    int `json:"max"`
	First  int `json:"first"` // The cooldown at the start.
}

// Laws are what a room needs to know to run a tick.
type Laws struct {
	Dialect wire.Dialect `json:"dialect"`
	Map     *wire.Map    `json:"map"`
	// RollOn makes a train that is told to stop roll on to the next point.
	RollOn bool `json:"roll_on"`
	// OneVictim makes hijackers who get past the armor kill one, not the shortfall.
	OneVictim bool `json:"one_victim"`
}

// Settings are those of a whole server.
type Settings struct {
	Laws
	Tick   game.Time     `json:"tick_ms"` // 0 for no timer.
	Trains int           `json:"trains"`
	Odds   [Hazards]Odds `json:"events"`
	// Players, unless 0, seats every login in one game of that size.
	Players int `json:"players,omitempty"`
	// Turns, unless 0, ends every game after that many ticks.
	Turns int `json:"turns,omitempty"`
}

// Defaults returns a dialect's settings, with no map.
func Defaults(d wire.Dialect) Settings {
	s := Settings{Laws: Laws{Dialect: d}, Tick: 10 * Second, Trains: 8}
	refugees, first := 10, 15
	switch d {
	case wire.Classic:
		s.RollOn, s.OneVictim, s.Tick, s.Trains = true, true, Second, 2
		refugees, first = 5, 0
	case wire.Contest:
		refugees = 1
	default:
	}
	s.Odds = [Hazards]Odds{{refugees, 1, 3, first}, {20, 1, 3, first}, {20, 1, 3, first}}
	return s
}

// Parse reads and checks stored settings.
func Parse(stored game.Settings) (*Settings, error) {
	var s Settings
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return nil, fmt.Errorf("rails settings: %w", err)
	}
	return &s, s.Check()
}

// Check reports the first setting that is out of range.
func (s *Settings) Check() error {
	if s.Map == nil {
		return errors.New("the settings have no map")
	}
	if err := s.Map.Check(); err != nil {
		return err
	}
	switch {
	case s.Tick < 0 || s.Tick > MaxTick:
		return errors.New("--tick must be from 1ms to 24h, or 0 for no timer")
	case s.Trains < 1 || s.Trains > MaxTrains:
		return fmt.Errorf("--trains is %d, and must be from 1 to %d", s.Trains, MaxTrains)
	case s.Players < 0 || s.Players > s.Seats():
		return fmt.Errorf("%d players do not fit: map %q seats %d", s.Players, s.Map.Name, s.Seats())
	case s.Turns < 0 || s.Turns > MaxTicks:
		return fmt.Errorf("--turns is %d, and must be from 0 to %d", s.Turns, MaxTicks)
	}
	for h, o := range s.Odds {
		if o.Chance < 0 || o.Chance > 100 || o.Min < 1 || o.Max < o.Min || o.Max > MaxPower || o.First < 0 || o.First > MaxTicks {
			return fmt.Errorf("--event %s=%d,%d-%d,%d needs a chance from 0 to 100, rising powers from 1 to %d, and a first tick from 0",
				Hazard(h), o.Chance, o.Min, o.Max, o.First, MaxPower)
		}
	}
	return nil
}

// Seats is the most players that one game can have.
func (s *Settings) Seats() int { return min(s.Map.Towns(), MaxPlayers) }
