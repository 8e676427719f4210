// Package game is the contract between a game and the toolkit.
//
// A game is a pure state machine. All that it cannot compute (what clients
// send, when, and every random draw) reaches it through [Machine.Step], where
// the toolkit writes it down. So rules use no clock, goroutine, I/O, floating
// point or random source of their own, and never let map order reach a result.
//
// A type that implements [Game] can be served, recorded, replayed and diffed.
// The other interfaces are optional, and each adds one ability.
package game

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
)

// A Game makes machines and knows how their clients frame messages.
type Game interface {
	// Info names the game.
	Info() Info
	// Flags declares the game's own flags on fs. Once fs has been parsed, the
	// function returned checks the values and gives the settings. A flag whose
	// value has the method IsList() bool takes all the words up to the next
	// flag, as in "-n red blue".
	Flags(fs *flag.FlagSet) func() (Settings, error)
	// New returns a machine before its first step, obeying that revision of the
	// rules. Settings may come from a file, so New checks them again. A game
	// that draws its world does so in a timer due at time 0.
	New(settings Settings, revision int) (Machine, error)
	// Wire returns the framing for one server, tap or import. Settings are nil
	// where the server is somebody else's and its flags are not known.
	Wire(settings Settings) (Wire, error)
}

// Settings are all that a machine needs besides its inputs and draws, as a
// JSON object of the game's own design. They are stored in the recording, so
// they hold the content of a file and not its name.
type Settings = json.RawMessage

// Info describes a game.
type Info struct {
	Name    string // As typed on the command line.
	Summary string // One line, for help texts.
	Port    int    // The default TCP port.
	Turn    string // What people call one turn: "time unit", "tick", "round".
	// Revision is that of today's rules, from 1. It rises when the rules would
	// answer an old recording differently.
	Revision int
	// Resolution is the machine time in one turn, or 0 if turns have no fixed length.
	Resolution Time
	// Spectate is the message that makes a connection a spectator, or "" if
	// the game streams nothing to spectators.
	Spectate string
	// Default marks the game to use when the user names none. See [Catalog.Default].
	Default bool
}

// A Catalog is a set of games.
type Catalog []Game

// Find returns the game of that name, or an error that lists the games.
func (c Catalog) Find(name string) (Game, error) {
	for _, g := range c {
		if g.Info().Name == name {
			return g, nil
		}
	}
	return nil, fmt.Errorf("unknown game %q: the games are %s", name, strings.Join(c.Names(), ", "))
}

// Default returns the name of the game to use when the user names none: the one
// that [Info.Default] marks, or else the first. It is "" for an empty catalog.
func (c Catalog) Default() string {
	if len(c) == 0 {
		return ""
	}
	marked := slices.IndexFunc(c, func(g Game) bool { return g.Info().Default })
	return c[max(marked, 0)].Info().Name
}

// Names lists the games' names.
func (c Catalog) Names() []string {
	names := make([]string, len(c))
	for i, g := range c {
		names[i] = g.Info().Name
	}
	return names
}

// Configure returns the settings that g makes of its own flags.
func Configure(g Game, args ...string) (Settings, error) {
	fs := flag.NewFlagSet(g.Info().Name, flag.ContinueOnError)
	fs.SetOutput(new(strings.Builder))
	settle := g.Flags(fs)
	if err := fs.Parse(expandLists(fs, args)); err != nil {
		return nil, err
	}
	if fs.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", fs.Arg(0))
	}
	return settle()
}

// A listValue is the value of a flag that takes several words. See [Game.Flags].
type listValue interface{ IsList() bool }

// expandLists rewrites "-n a b" as "-n a -n b" for each list flag of fs (see
// [Game.Flags]), which is a form that flag parsers understand.
func expandLists(fs *flag.FlagSet, args []string) []string {
	expanded := make([]string, 0, len(args))
	list, first := "", false
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-"):
			list, first = "", true
			if f := fs.Lookup(strings.TrimLeft(arg, "-")); f != nil {
				if l, ok := f.Value.(listValue); ok && l.IsList() {
					list = arg
				}
			}
		case list != "" && !first:
			expanded = append(expanded, list)
		default:
			first = false
		}
		expanded = append(expanded, arg)
	}
	return expanded
}

// A Describer is a game that words its events only when somebody reads them,
// so that its rules need not fill in [Event.Text].
type Describer interface {
	// Describe tells an event in a few words: "#3 took 1 linemate".
	Describe(e Event) string
}

// A Contest is a game that can be set up for teams of bots.
type Contest interface {
	// TeamFlags returns the game flags that seat these teams. The user's own
	// flags follow them, and override them.
	TeamFlags(teams []string) []string
	// Seating says how to fill a game with these settings.
	Seating(settings Settings) (Seating, error)
}

// Seating says how bots fill one game.
type Seating struct {
	PerTeam int    // Connections to start for each team.
	Dialect string // The wire that bots must speak, if the game has several.
	Limit   int64  // Turns after which an undecided game is given up.
	Seats   int    // The players that the game waits for before it starts; 0 if it does not wait.
}

// A Scorer is a game that can say how well each team is doing, even if none has won.
type Scorer interface {
	// Scores reads a machine of this game. It gives no teams for an observer that cannot tell.
	Scores(m Machine) Scoreboard
}

// A Scoreboard holds every team's score at one moment. A higher score is better.
type Scoreboard struct {
	Unit  string // What a score counts: "fields", "planets".
	Teams []Score
	// KeepsBest says that a team's result is its highest score so far, not its present one.
	KeepsBest bool
	// Needed is how many of a team's players must reach a [Milestone], if one is not enough.
	Needed int
	// Played is the number of turns played, if that differs from [Status.Turn].
	Played int64
}

// A Score belongs to a team, or to a player's name in a game without teams.
type Score struct {
	Team  string
	Value int64
}

// A SettingsDescriber is a game that can tell the toolkit what its settings mean.
type SettingsDescriber interface {
	// DescribeSettings reads settings that [Game.Flags] made.
	DescribeSettings(settings Settings) SettingsInfo
}

// SettingsInfo is what the toolkit needs to know about a game's settings.
type SettingsInfo struct {
	Summary string   // The settings in one line, for people.
	Teams   []string // The teams, or nil if players choose their own names.
	// RealClockOnly says why the game cannot run on the lockstep clock. It is nil if it can.
	RealClockOnly error
}

// DescribeSettings returns what g says about its settings, which may be nothing.
func DescribeSettings(g Game, settings Settings) SettingsInfo {
	if describer, ok := g.(SettingsDescriber); ok {
		return describer.DescribeSettings(settings)
	}
	return SettingsInfo{}
}

// A BotSeater is a game with a fixed number of seats.
type BotSeater interface {
	// SeatBots returns settings that have room for that many bots, or says why they do not fit.
	SeatBots(settings Settings, bots int) (Settings, error)
}

// An Observable is a game that can be followed from the traffic of somebody
// else's server.
type Observable interface {
	// Survey begins the first pass over a capture. Args are that server's
	// flags, if known. Timed is false when the capture has no times.
	Survey(args []string, timed bool) Survey
}

// A Survey is the first pass over a capture. It settles what an observer must
// know in advance, such as the dialect and which connection is which player.
type Survey interface {
	// See is called for each input in order. In a capture, time is in microseconds.
	See(now Time, in Input)
	// Observer returns a machine, before its first step, that rebuilds the world
	// from the same inputs. It has no timers, draws nothing and sends nothing;
	// it emits events. It may run on another goroutine while See goes on, as
	// happens when the capture is still growing, and it must be able to restore
	// the snapshots of earlier observers of this survey.
	Observer() Machine
}
