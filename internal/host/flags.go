package host

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/internal/cmdline"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// A Setup is a game with the settings that its flags give.
type Setup struct {
	Game     game.Game
	Settings game.Settings
	Args     []string // The game's own flags, as typed.
}

// Configure reads a game's own flags.
func Configure(g game.Game, args []string) (Setup, error) {
	settings, err := game.Configure(g, args...)
	return Setup{g, settings, args}, err
}

// Config describes the game with that seed.
func (s Setup) Config(seed uint64) server.Config {
	return server.Config{Game: s.Game, Settings: s.Settings, Seed: seed}
}

// Header returns the header for a recording of the game with that seed.
func (s Setup) Header(seed uint64) record.Header {
	header := s.Config(seed).Header()
	header.Args = s.Args
	return header
}

func gameFlags(g game.Game) *flag.FlagSet {
	fs := flag.NewFlagSet(g.Info().Name, flag.ContinueOnError)
	g.Flags(fs)
	return fs
}

// ParseFlags sets the flags of own that args holds, and returns the rest, which
// are the game's. Any flag takes one dash or two. If the game and own have a
// flag of the same name, it goes to the game.
func ParseFlags(g game.Game, own *pflag.FlagSet, args []string) (gameArgs []string, err error) {
	ofGame := pflag.NewFlagSet("", pflag.ContinueOnError)
	ofGame.AddGoFlagSet(gameFlags(g))
	options, err := cmdline.Split(args, ofGame, own)
	for _, o := range options {
		if ofGame.Lookup(o.Name) != nil {
			gameArgs = slices.Concat(gameArgs, o.Words, o.Rest)
		} else if err := o.Set(own); err != nil {
			return nil, err
		}
	}
	return gameArgs, err
}

// Override returns the game flags of defaults that args does not set, and then args.
func Override(g game.Game, defaults, args []string) []string {
	fs := gameFlags(g)
	name := func(arg string) string {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !strings.HasPrefix(arg, "-") || fs.Lookup(name) == nil {
			return ""
		}
		return name
	}
	var merged []string
	overridden := false
	for _, word := range defaults {
		if flag := name(word); flag != "" {
			overridden = slices.ContainsFunc(args, func(arg string) bool { return name(arg) == flag })
		}
		if !overridden {
			merged = append(merged, word)
		}
	}
	return append(merged, args...)
}

// GameUsage lists a game's own flags, one a line.
func GameUsage(g game.Game) string {
	var forms, usages []string
	width := 0
	gameFlags(g).VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		isSwitch := pflag.PFlagFromGoFlag(f).NoOptDefVal != ""
		if f.DefValue != "" && f.DefValue != "0" && !isSwitch {
			usage += " (default " + f.DefValue + ")"
		}
		form := strings.TrimSpace(cmdline.Dashed(f.Name) + " " + value)
		forms, usages, width = append(forms, form), append(usages, usage), max(width, len(form))
	})
	var text strings.Builder
	for i, form := range forms {
		fmt.Fprintf(&text, "  %-*s   %s\n", width, form, usages[i])
	}
	return text.String()
}

// A ClockKind is the value of --clock.
type ClockKind string

// The clocks.
const (
	Real     ClockKind = "real"
	Lockstep ClockKind = "lockstep"
)

func (k *ClockKind) String() string { return string(*k) }

// Type implements [pflag.Value].
func (*ClockKind) Type() string { return "real|lockstep" }

// Set implements [pflag.Value].
func (k *ClockKind) Set(text string) error {
	if *k = ClockKind(text); *k != Real && *k != Lockstep {
		return fmt.Errorf("expected real or lockstep, found %.40q", text)
	}
	return nil
}

// patience is the value of --patience.
type patience time.Duration

const forever, auto = "forever", "auto"

func (p *patience) String() string {
	if *p < 0 {
		return forever
	}
	if *p == 0 {
		return auto
	}
	return time.Duration(*p).String()
}

func (*patience) Type() string { return "DURATION" }

func (p *patience) Set(text string) error {
	d, err := time.ParseDuration(text)
	switch {
	case text == forever:
		*p = -1
	case text == auto:
		*p = 0
	case err != nil || d < 0:
		return fmt.Errorf("expected a duration such as 50ms or 2s, or %s, or %s; found %.40q", forever, auto, text)
	default:
		*p = patience(max(d, 1)) // To the server, 0 means the default.
	}
	return nil
}

// Clock holds the values of --clock and --patience.
type Clock struct {
	Kind     ClockKind
	Patience time.Duration // As in [server.ServeOptions].
}

// Declare adds the flags to fs, with that clock as the default.
func (c *Clock) Declare(fs *pflag.FlagSet, kind ClockKind) {
	c.Kind, c.Patience = kind, 0
	fs.Var(&c.Kind, "clock", "lockstep jumps ahead whenever every player is waiting on the server")
	fs.Var((*patience)(&c.Patience), "patience", "how long lockstep waits for a player before going on at real speed, or "+forever+
		"; auto is 250ms, or up to 5s while a program that this command started is computing")
}

// Check refuses lockstep for a game whose clients need real time.
func (c Clock) Check(s Setup) error {
	if c.Kind != Lockstep {
		return nil
	}
	return game.DescribeSettings(s.Game, s.Settings).RealClockOnly
}

// ServeOptions returns options with this clock.
func (c Clock) ServeOptions() server.ServeOptions {
	return server.ServeOptions{Lockstep: c.Kind == Lockstep, Patience: c.Patience}
}
