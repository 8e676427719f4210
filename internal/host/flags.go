package host

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// A Setup is a game and what its flags say.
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

// Header is that of a journal of the game with that seed.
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
// are the game's. Any flag takes one dash or two. Where both have a flag of one
// name, it is the game's.
func ParseFlags(g game.Game, own *pflag.FlagSet, args []string) (gameArgs []string, err error) {
	theirs, inList := gameFlags(g), false
	for len(args) > 0 {
		arg := args[0]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		gameFlag, ownFlag := theirs.Lookup(name), lookup(own, name)
		words := 1
		switch {
		case !strings.HasPrefix(arg, "-"):
			if !inList {
				return nil, fmt.Errorf("unexpected argument %q", arg)
			}
		case gameFlag == nil && ownFlag == nil:
			return nil, fmt.Errorf("unknown flag %s", arg)
		case hasValue, gameFlag != nil && isSwitch(gameFlag), gameFlag == nil && ownFlag.NoOptDefVal != "":
			inList = false
		case len(args) < 2:
			return nil, fmt.Errorf("the flag %s needs a value", arg)
		default:
			words, inList = 2, gameFlag != nil
		}
		if inList || gameFlag != nil {
			gameArgs = append(gameArgs, args[:words]...)
		} else if err := set(own, ownFlag, args[:words]); err != nil {
			return nil, err
		}
		args = args[words:]
	}
	return gameArgs, nil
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

func lookup(fs *pflag.FlagSet, name string) *pflag.Flag {
	if len(name) == 1 {
		return fs.ShorthandLookup(name)
	}
	return fs.Lookup(name)
}

func isSwitch(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func set(fs *pflag.FlagSet, f *pflag.Flag, words []string) error {
	typed, value, hasValue := strings.Cut(words[0], "=")
	if len(words) > 1 {
		value = words[1]
	} else if !hasValue {
		value = f.NoOptDefVal
	}
	err := fs.Set(f.Name, value)
	if err != nil && strings.Contains(f.Value.Type(), "int") {
		return fmt.Errorf("%s: %.40q is not a whole number that it can take", typed, value)
	}
	if cause := errors.Unwrap(err); cause != nil {
		return fmt.Errorf("%s: %w", typed, cause)
	}
	return err
}

// GameUsage lists a game's own flags, one a line.
func GameUsage(g game.Game) string {
	var forms, usages []string
	width := 0
	gameFlags(g).VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		form := "-" + f.Name
		if len(f.Name) > 1 {
			form = "-" + form
		}
		if f.DefValue != "" && f.DefValue != "0" && !isSwitch(f) {
			usage += " (default " + f.DefValue + ")"
		}
		form = strings.TrimSpace(form + " " + value)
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

const forever = "forever"

func (p *patience) String() string {
	if *p < 0 {
		return forever
	}
	return time.Duration(*p).String()
}

func (*patience) Type() string { return "DURATION" }

func (p *patience) Set(text string) error {
	d, err := time.ParseDuration(text)
	switch {
	case text == forever:
		*p = -1
	case err != nil || d < 0:
		return fmt.Errorf("expected a duration such as 50ms or 2s, or %s; found %.40q", forever, text)
	default:
		*p = patience(max(d, 1)) // To the server, 0 means the default.
	}
	return nil
}

// Clock is what --clock and --patience say.
type Clock struct {
	Kind     ClockKind
	Patience time.Duration // As in [server.ServeOptions].
}

// Declare adds the flags to fs, with that clock as the default.
func (c *Clock) Declare(fs *pflag.FlagSet, kind ClockKind) {
	c.Kind, c.Patience = kind, server.DefaultPatience
	fs.Var(&c.Kind, "clock", "lockstep jumps ahead whenever every player is waiting on the server")
	fs.Var((*patience)(&c.Patience), "patience", "how long lockstep waits for a player before going on at real speed, or "+forever)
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
