package host

import (
	"fmt"

	"example.com/rewind/game"
)

const maxBots = 10_000

// Teams lists the teams that the settings name; nil if players choose their own names.
func (s Setup) Teams() []string { return game.DescribeSettings(s.Game, s.Settings).Teams }

// Seating says how bots fill the game; one to a team, unless the game says otherwise.
func (s Setup) Seating() (game.Seating, error) {
	if contest, ok := s.Game.(game.Contest); ok {
		return contest.Seating(s.Settings)
	}
	return game.Seating{PerTeam: 1}, nil
}

// Bot returns built-in bot number n of the game with that seed.
func (s Setup) Bot(team, style string, seed uint64, n int) (game.Bot, error) {
	seating, err := s.Seating()
	if err != nil {
		return nil, err
	}
	return game.NewBot(s.Game, game.BotOptions{
		Name: team, Style: style, Dialect: seating.Dialect,
		Seed: seed*1_000_003 + uint64(n), Key: fmt.Sprintf("%s-%d", team, seed),
	})
}

// newBots makes the bots of --bots. Where there are teams, they fill the last one first,
// which leaves the first to the user. Once every team is filled, they join the teams in turn.
func (o Options) newBots() ([]game.Bot, error) {
	if o.Bots == 0 {
		return nil, nil
	}
	seating, err := o.Seating()
	if err != nil {
		return nil, err
	}
	teams, bots := o.Teams(), make([]game.Bot, o.Bots)
	for i := range bots {
		name := fmt.Sprint("bot", i+1)
		if len(teams) > 0 {
			team := i / max(seating.PerTeam, 1)
			if team >= len(teams) {
				team = i % len(teams)
			}
			name = teams[len(teams)-1-team]
		}
		if bots[i], err = o.Bot(name, o.BotStyle, o.Seed, i); err != nil {
			return nil, fmt.Errorf("--bots: %w", err)
		}
	}
	return bots, nil
}
