// Package zerozeroseven is rock-paper-scissors for many players: each round
// everybody secretly loads, shields or fires at someone, and the last one alive wins.
package zerozeroseven

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/rules"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// Game is Zerozeroseven.
type Game struct{}

// In revision 1 the original's wire said nothing to a new connection.
const revision = 2

// Info implements [game.Game].
func (Game) Info() game.Info {
	return game.Info{
		Name: "zerozeroseven", Summary: "load, shield or fire, all at once; the last one alive wins",
		Port: 5000, Turn: "round", Revision: revision, Spectate: spectate.Greeting,
	}
}

// Flags implements [game.Game].
func (Game) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	s := declare(fs, 0)
	fs.IntVar(&s.Players, "players", 1, "`clients` that the lobby waits for; 0 lets the bots play alone")
	fs.BoolVar(&s.Legacy, "legacy", false, "speak the wire of the original game, so that its client can join")
	fs.Var((*length)(&s.Linger), "linger", "`time` from the end of the game until the server closes")
	return func() (game.Settings, error) { return s.Encode() }
}

// declare declares the flags that a server and a local game share.
func declare(fs *flag.FlagSet, bots int) *rules.Settings {
	const second = rules.Second
	s := &rules.Settings{Pause: second, Countdown: 3 * second, Window: 2 * second, Result: 2 * second, Linger: 5 * second}
	fs.IntVar(&s.Bots, "bots", bots, "`number` of bots that choose at random")
	fs.IntVar(&s.Rounds, "rounds", 200, "the `round` after which the survivors draw")
	fs.Var((*length)(&s.Pause), "pause", "`time` from the last player's ready to the countdown")
	fs.Var((*length)(&s.Countdown), "countdown", "`time` that the countdown takes")
	fs.Var((*length)(&s.Window), "window", "`time` for choosing in each round")
	fs.Var((*length)(&s.Result), "result", "`time` for which each result is shown")
	return s
}

// A length is a flag that holds machine time.
type length game.Time

func (l *length) String() string { return (time.Duration(*l) * time.Millisecond).String() }

func (l *length) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil {
		return errors.New("it must be a time such as 2s or 500ms")
	}
	*l = length(d.Milliseconds())
	return nil
}

// New implements [game.Game].
func (Game) New(settings game.Settings, rev int) (game.Machine, error) {
	if rev < 1 || rev > revision {
		return nil, fmt.Errorf("this release has revisions 1 to %d of Zerozeroseven's rules, not %d", revision, rev)
	}
	s, err := rules.Parse(settings)
	if err != nil {
		return nil, err
	}
	s.SilentWelcome = rev == 1
	return rules.New(s), nil
}

// Wire implements [game.Game].
func (Game) Wire(settings game.Settings) (game.Wire, error) {
	lines := game.Lines{MaxClient: wire.MaxLine, MaxServer: 64 << 10}
	if settings == nil {
		return eitherWire{lines}, nil
	}
	s, err := rules.Parse(settings)
	if s.Legacy {
		return wire.Legacy{}, err
	}
	return lines, err
}

// Survey implements [game.Observable].
func (Game) Survey([]string, bool) game.Survey { return spectate.Survey(rules.NewFollower) }

// DescribeSettings implements [game.SettingsDescriber].
func (Game) DescribeSettings(settings game.Settings) game.SettingsInfo {
	s, err := rules.Parse(settings)
	if err != nil {
		return game.SettingsInfo{Summary: err.Error()}
	}
	line := fmt.Sprintf("clients %d, bots %d, until round %d, window %v", s.Players, s.Bots, s.Rounds, (*length)(&s.Window))
	if s.Legacy {
		return game.SettingsInfo{
			Summary:       line + ", the original's wire",
			RealClockOnly: errors.New("--legacy needs the real clock: the original's client tells messages apart only by the time between them"),
		}
	}
	return game.SettingsInfo{Summary: line}
}

// TeamFlags implements [game.Contest].
func (Game) TeamFlags(teams []string) []string {
	return []string{"--players", strconv.Itoa(len(teams))}
}

// Seating implements [game.Contest].
func (g Game) Seating(settings game.Settings) (game.Seating, error) {
	s, err := rules.Parse(settings)
	if err != nil {
		return game.Seating{}, err
	}
	return game.Seating{PerTeam: 1, Limit: int64(s.Rounds) + 1, Seats: s.Players}, g.DescribeSettings(settings).RealClockOnly
}
