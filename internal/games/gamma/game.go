// Package gamma is the territory game Gamma: players take fields of a grid,
// keep within a limit of areas, and may once take a field from another.
package gamma

import (
	"flag"
	"fmt"
	"math"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/spectate"
)

// Game is Gamma.
type Game struct{}

const revision = 1

// Info implements [game.Game].
func (Game) Info() game.Info {
	return game.Info{
		Name: "gamma", Summary: "take the most fields of a grid, within a limit of areas",
		Port: 5001, Turn: "move", Revision: revision, Spectate: spectate.Greeting,
	}
}

// Flags implements [game.Game].
func (Game) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	s := declare(fs)
	return func() (game.Settings, error) { return s.Encode() }
}

func declare(fs *flag.FlagSet) *rules.Settings {
	s := &rules.Settings{Spec: engine.Spec{Width: 10, Height: 10, Players: 2, Areas: 3}}
	fs.Var((*count)(&s.Width), "width", "`fields` in a row")
	fs.Var((*count)(&s.Height), "height", "`fields` in a column")
	fs.Var((*count)(&s.Players), "players", "`number` of players")
	fs.Var((*count)(&s.Areas), "areas", "the most `areas` that a player may have")
	fs.Uint64Var(&s.MaxFields, "max-fields", engine.DefaultMaxFields, "the largest board, in `fields`")
	return s
}

// A count is a flag of 32 bits.
type count uint32

func (c *count) String() string { return strconv.FormatUint(uint64(*c), 10) }

func (c *count) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return fmt.Errorf("it must be a whole number up to %d", uint32(math.MaxUint32))
	}
	*c = count(n)
	return nil
}

// New implements [game.Game].
func (Game) New(settings game.Settings, rev int) (game.Machine, error) {
	if rev != revision {
		return nil, fmt.Errorf("this release has revision %d of Gamma's rules, not %d", revision, rev)
	}
	s, err := rules.Parse(settings)
	if err != nil {
		return nil, err
	}
	world, err := rules.New(s)
	if err != nil {
		return nil, err
	}
	return world, nil
}

// Wire implements [game.Game].
func (Game) Wire(settings game.Settings) (game.Wire, error) {
	lines := game.Lines{MaxClient: wire.MaxLine, MaxServer: 64 << 10}
	if settings == nil {
		return lines, nil
	}
	s, err := rules.Parse(settings)
	if s.Batch || s.Keyboard > 0 {
		lines.MaxServer = math.MaxInt32 // A printed row, or a list of winners, is as long as it is.
	}
	return lines, err
}

// Describe implements [game.Describer].
func (Game) Describe(e game.Event) string { return rules.Describe(e) }

// Survey implements [game.Observable].
func (Game) Survey([]string, bool) game.Survey { return spectate.Survey(rules.NewFollower) }

// DescribeSettings implements [game.SettingsDescriber].
func (Game) DescribeSettings(settings game.Settings) game.SettingsInfo {
	s, err := rules.Parse(settings)
	switch {
	case err != nil:
		return game.SettingsInfo{Summary: err.Error()}
	case s.Batch:
		return game.SettingsInfo{Summary: "batch mode"}
	}
	return game.SettingsInfo{Summary: fmt.Sprintf("%dx%d board, %d seats, area limit %d", s.Width, s.Height, s.Players, s.Areas)}
}

// SeatBots refuses more bots than there are seats.
func (Game) SeatBots(settings game.Settings, bots int) (game.Settings, error) {
	s, err := rules.Parse(settings)
	if err == nil && int64(bots) > int64(s.Players) {
		err = fmt.Errorf("%d do not fit in a game of %d: raise --players", bots, s.Players)
	}
	return settings, err
}

// TeamFlags implements [game.Contest].
func (Game) TeamFlags(teams []string) []string {
	return []string{"--players", strconv.Itoa(len(teams))}
}

// Seating implements [game.Contest].
func (Game) Seating(settings game.Settings) (game.Seating, error) {
	s, err := rules.Parse(settings)
	// Each field is taken once and each player has one golden move; the rest are passes.
	moves := min(s.Fields()+uint64(s.Players), math.MaxInt32)
	seats := min(s.Players, wire.MaxSeats)
	return game.Seating{PerTeam: 1, Limit: int64(moves) * int64(max(seats, 2)), Seats: rules.SeatsToFill(s)}, err
}
