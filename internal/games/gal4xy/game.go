// Package gal4xy is a game of conquest in a small galaxy: players send ships to
// explore and take planets, which build more ships, all under a fog of war.
package gal4xy

import (
	"flag"
	"fmt"
	"strconv"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/rules"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// Game is Gal4Xy.
type Game struct{}

// In revision 1 a spectator never saw the galaxy before the end.
const revision = 2

// Info implements [game.Game].
func (Game) Info() game.Info {
	return game.Info{
		Name: "gal4xy", Summary: "explore a small galaxy under a fog of war, and conquer it",
		Port: 5002, Turn: "turn", Revision: revision, Spectate: spectate.Greeting,
	}
}

// Flags implements [game.Game].
func (Game) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	s := declare(fs)
	fs.BoolVar(&s.Fog, "fog", false, "hide the galaxy from spectators until the end, so that no player can cheat by watching")
	timeout := fs.Duration("timeout", time.Minute, "the longest `time` that a turn waits for its players; 0 is for ever")
	return func() (game.Settings, error) {
		s.Timeout = game.Time(timeout.Milliseconds())
		if *timeout > 0 {
			s.Timeout = max(s.Timeout, 1)
		}
		return s.Encode()
	}
}

// declare declares the flags that a server and a local game share.
func declare(fs *flag.FlagSet) *rules.Settings {
	s := new(rules.Settings)
	fs.IntVar(&s.Seats, "players", 2, "`number` of players, from 2 to 8")
	fs.IntVar(&s.Turns, "turns", 200, "the `turn` after which most planets wins")
	usages := map[*bool]string{
		&s.BonusNearest: "a bonus goes to the finder's nearest planet, not to their home",
		&s.ManualBuild:  "players may switch automatic building off, and order ships",
		&s.Economy:      "one treasury for each player; planets have a temperature, gravity and ore",
		&s.ShipTypes:    "scouts, settlers, raiders and guards replace the plain ship",
	}
	for name, on := range s.Each() {
		fs.BoolVar(on, name, false, usages[on])
	}
	return s
}

// New implements [game.Game].
func (Game) New(settings game.Settings, rev int) (game.Machine, error) {
	if rev < 1 || rev > revision {
		return nil, fmt.Errorf("this release has revisions 1 to %d of Gal4Xy's rules, not %d", revision, rev)
	}
	s, err := rules.Parse(settings)
	if err != nil {
		return nil, err
	}
	s.Fog = s.Fog || rev == 1
	return rules.New(s), nil
}

// Wire implements [game.Game].
func (Game) Wire(game.Settings) (game.Wire, error) {
	return game.Lines{MaxClient: wire.MaxLine, MaxServer: 64 << 10}, nil
}

// Survey implements [game.Observable].
func (Game) Survey([]string, bool) game.Survey { return spectate.Survey(rules.NewFollower) }

// DescribeSettings implements [game.SettingsDescriber].
func (Game) DescribeSettings(settings game.Settings) game.SettingsInfo {
	s, err := rules.Parse(settings)
	if err != nil {
		return game.SettingsInfo{Summary: err.Error()}
	}
	line := fmt.Sprintf("%d seats, until turn %d", s.Seats, s.Turns)
	if s.Timeout > 0 {
		line += fmt.Sprintf(", timeout %v", time.Duration(s.Timeout)*time.Millisecond)
	}
	for name, on := range s.Each() {
		if *on {
			line += ", " + name
		}
	}
	return game.SettingsInfo{Summary: line}
}

// SeatBots refuses more bots than there are seats.
func (Game) SeatBots(settings game.Settings, bots int) (game.Settings, error) {
	s, err := rules.Parse(settings)
	if err == nil && bots > s.Seats {
		err = fmt.Errorf("%d do not fit in a game of %d: raise --players", bots, s.Seats)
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
	return game.Seating{PerTeam: 1, Limit: int64(s.Turns) + 2, Seats: s.Seats}, err
}
