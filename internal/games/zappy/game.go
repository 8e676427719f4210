// Package zappy is Epitech's Zappy as a game of the toolkit: teams of players
// forage on a wrapped map, and rise by rituals until six of one team reach level 8.
package zappy

import (
	"flag"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// contestLimit is twice what a plain team of six takes to win, in time units.
const contestLimit = 50_000

// Game implements [game.Game].
type Game struct{}

// Info implements [game.Game].
func (Game) Info() game.Info {
	return game.Info{
		Name:       "zappy",
		Summary:    "teams forage, call each other and hold rituals, until six players reach level 8",
		Port:       4242,
		Turn:       "time unit",
		Revision:   rules.Revision,
		Resolution: wire.Unit,
		Spectate:   wire.Graphic,
		Default:    true,
	}
}

// Flags implements [game.Game].
func (Game) Flags(fs *flag.FlagSet) func() (game.Settings, error) { return rules.Flags(fs) }

// New implements [game.Game].
func (Game) New(settings game.Settings, revision int) (game.Machine, error) {
	world, err := rules.New(settings, revision)
	if err != nil {
		return nil, err
	}
	return world, nil
}

// Wire implements [game.Game].
func (Game) Wire(settings game.Settings) (game.Wire, error) {
	if settings == nil { // Somebody else's server has limits of its own.
		return game.Lines{MaxClient: wire.MaxServerLine, MaxServer: wire.MaxServerLine}, nil
	}
	return game.Lines{MaxClient: wire.MaxClientLine, MaxServer: wire.MaxServerLine}, nil
}

// Describe implements [game.Describer].
func (Game) Describe(e game.Event) string { return view.Describe(e) }

// DescribeSettings implements [game.SettingsDescriber].
func (Game) DescribeSettings(settings game.Settings) game.SettingsInfo {
	s, err := rules.Parse(settings)
	if err != nil {
		return game.SettingsInfo{Summary: err.Error()}
	}
	return game.SettingsInfo{Summary: s.Summary(), Teams: s.Teams}
}

// TeamFlags implements [game.Contest].
func (Game) TeamFlags(teams []string) []string {
	if len(teams) == 0 {
		teams = []string{"red", "blue"}
	}
	return slices.Concat([]string{"-n"}, teams, []string{"-x", "20", "-y", "20", "-c", "6"})
}

// Seating implements [game.Contest].
func (Game) Seating(settings game.Settings) (game.Seating, error) {
	s, err := rules.Parse(settings)
	if err != nil {
		return game.Seating{}, err
	}
	return game.Seating{PerTeam: min(s.Slots, wire.Winners), Limit: contestLimit}, nil
}
