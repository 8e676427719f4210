// Package rails is the train game of the WG Forge course, in the three dialects
// of its protocol. docs/rails.md describes it.
package rails

import (
	"encoding/json"
	"fmt"
	"net"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/archive"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// In revision 1, GAMES did not list the shared game under the name that a client had asked for.
const revision = 2

// matchTurns is the length of a match, and that of the course's tournament games.
const matchTurns = 500

// Game is rails.
type Game struct{}

// Info implements [game.Game].
func (Game) Info() game.Info {
	return game.Info{
		Name: "rails", Summary: "the WG Forge train game: trains feed and arm a town",
		Port: 2000, Turn: "tick", Revision: revision,
	}
}

// New implements [game.Game].
func (Game) New(stored game.Settings, wanted int) (game.Machine, error) {
	if wanted < 1 || wanted > revision {
		return nil, fmt.Errorf("rails has no revision %d of its rules; the latest is %d", wanted, revision)
	}
	settings, err := rules.Parse(stored)
	if err != nil {
		return nil, err
	}
	return rules.New(settings, wanted), nil
}

// Wire implements [game.Game]. Each wire has its own table of passwords.
func (Game) Wire(stored game.Settings) (game.Wire, error) {
	if stored == nil {
		return new(wire.Wire), nil
	}
	settings, err := rules.Parse(stored)
	if err != nil {
		return nil, err
	}
	return &wire.Wire{Strict: settings.Dialect == wire.Final}, nil
}

// Describe implements [game.Describer].
func (Game) Describe(e game.Event) string { return rules.Describe(e) }

// DescribeSettings implements [game.SettingsDescriber].
func (Game) DescribeSettings(stored game.Settings) game.SettingsInfo {
	s, err := rules.Parse(stored)
	if err != nil {
		return game.SettingsInfo{Summary: err.Error()}
	}
	line := fmt.Sprintf("%s dialect, map %s with %d towns, %d trains each", s.Dialect, safetext.Line(s.Map.Name), s.Map.Towns(), s.Trains)
	if s.Players > 0 {
		line += fmt.Sprintf(", one game of %d", s.Players)
	}
	if s.Turns > 0 {
		line += fmt.Sprintf(", until tick %d", s.Turns)
	}
	return game.SettingsInfo{Summary: line}
}

// TeamFlags implements [game.Contest]: a team is one player, in the tournament's dialect.
func (Game) TeamFlags(teams []string) []string {
	return []string{"--dialect", "contest", "--players", strconv.Itoa(len(teams)), "--turns", strconv.Itoa(matchTurns)}
}

// Seating implements [game.Contest].
func (Game) Seating(stored game.Settings) (game.Seating, error) {
	settings, err := rules.Parse(stored)
	if err != nil {
		return game.Seating{}, err
	}
	// The rules end the game at its last tick, so the limit lies beyond it.
	return game.Seating{PerTeam: 1, Dialect: settings.Dialect.String(), Limit: int64(max(settings.Turns, matchTurns)) + 1, Seats: settings.Players}, nil
}

// SeatBots puts a server's bots in one game, by default with a seat for the user too.
// Bots never keep a tick waiting, so a game of bots alone is given an end.
func (Game) SeatBots(stored game.Settings, bots int) (game.Settings, error) {
	s, err := rules.Parse(stored)
	if err != nil {
		return nil, err
	}
	if s.Players == 0 {
		s.Players = min(bots+1, s.Seats())
	}
	if bots > s.Players {
		return nil, fmt.Errorf("%d do not fit in a game of %d; map %q seats %d", bots, s.Players, s.Map.Name, s.Seats())
	}
	if bots == s.Players && s.Turns == 0 {
		s.Turns = matchTurns
	}
	return json.Marshal(s)
}

// Divert takes observers out of a served game, and answers them from the
// recording at that path. It returns nil in a dialect that has no observers.
func (g Game) Divert(stored game.Settings, recording string) func(game.Client, []byte) func(net.Conn) {
	settings, err := rules.Parse(stored)
	if err != nil || settings.Dialect != wire.Final {
		return nil
	}
	return archive.New(g, settings, recording).Claim
}

// Quote implements [inspect.Quoter].
func (Game) Quote(from game.Side, msg []byte) string { return wire.Quote(from, msg) }

// SameCommand implements [inspect.CommandComparer].
func (Game) SameCommand(recorded, live []byte) bool { return wire.Same(recorded, live) }

// AnswerStale implements [branch.StaleAnswerer]. The tick that a stale TURN waits for has long passed.
func (Game) AnswerStale(stored game.Settings, msg []byte) (reply []byte, harmless bool) {
	settings, _ := rules.Parse(stored) // The branch has made a machine from them.
	word, _, _ := wire.Cut(msg)
	action := wire.Action(word)
	if action == wire.ActTurn {
		return wire.AppendOK(nil), false
	}
	return settings.Dialect.AppendRefusal(nil, wire.BadCommand, "the game has moved on"), action == wire.ActMap || action == wire.ActPlayer || action == wire.ActGames
}
