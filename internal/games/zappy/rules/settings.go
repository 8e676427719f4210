package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Limits on the settings.
const (
	maxSlots    = 10_000
	maxTeams    = 1_000
	maxTeamName = 256 // Bytes.
	minDuration = 10  // Seconds.
	maxDuration = 100_000_000
)

// Settings are the flags of one game.
type Settings struct {
	Width       int      `json:"width"`
	Height      int      `json:"height"`
	Teams       []string `json:"teams"`
	Slots       int      `json:"slots"` // Starting eggs of each team.
	Frequency   int      `json:"frequency"`
	Held        bool     `json:"held,omitempty"` // Until the console's /start.
	DisplayEggs bool     `json:"display_eggs,omitempty"`
	Duration    int      `json:"duration,omitempty"` // In seconds; 0 is no limit.
	Verbose     bool     `json:"verbose,omitempty"`
	Quirks      bool     `json:"quirks,omitempty"` // Those of the reference server.
	LockSpeed   bool     `json:"lock_speed,omitempty"`
}

// A RangeError says that a flag's number is out of range.
type RangeError struct {
	Flag      string // As typed, with its dashes.
	Low, High int
}

// Error ends with the reference server's own words.
func (e *RangeError) Error() string {
	return fmt.Sprintf("%s: Value must be between %d and %d", e.Flag, e.Low, e.High)
}

// Parse reads and checks stored settings.
func Parse(stored game.Settings) (Settings, error) {
	var s Settings
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return s, fmt.Errorf("reading Zappy's settings: %w", err)
	}
	return s, s.check()
}

func (s Settings) check() error {
	within := func(flag string, n, low, high int) error {
		if n < low || n > high {
			return &RangeError{flag, low, high}
		}
		return nil
	}
	return cmp.Or(
		within("-x", s.Width, 1, wire.MaxSide),
		within("-y", s.Height, 1, wire.MaxSide),
		within("-c", s.Slots, 1, maxSlots),
		within("-f", s.Frequency, 1, wire.MaxFrequency),
		within("--match_duration", cmp.Or(s.Duration, minDuration), minDuration, maxDuration),
		s.checkTeams(),
	)
}

func (s Settings) checkTeams() error {
	switch n := len(s.Teams); {
	case n == 0 || n > maxTeams:
		return fmt.Errorf("-n: a game has from 1 to %d teams, not %d", maxTeams, n)
	case s.Slots > maxEggs/n:
		return fmt.Errorf("-c: %d teams of %d slots are more than the limit of %d eggs", n, s.Slots, maxEggs)
	}
	unprintable := func(r rune) bool { return r == ' ' || r == utf8.RuneError || !unicode.IsPrint(r) }
	for i, name := range s.Teams {
		switch {
		case name == "" || len(name) > maxTeamName || strings.ContainsFunc(name, unprintable):
			return fmt.Errorf("-n: the team name %.40q is not one printable word of at most %d bytes", name, maxTeamName)
		case name == wire.Graphic:
			return errors.New("-n: the name GRAPHIC is reserved for GUIs")
		case slices.Contains(s.Teams[:i], name):
			return fmt.Errorf("-n: two teams are named %q", name)
		}
	}
	return nil
}

// Summary tells the settings in one line.
func (s Settings) Summary() string {
	text := fmt.Sprintf("map %dx%d, teams %s, %d slots each, f = %d",
		s.Width, s.Height, strings.Join(s.Teams, " "), s.Slots, s.Frequency)
	for _, option := range []struct {
		on   bool
		text string
	}{
		{s.DisplayEggs, "eggs shown in Look"},
		{s.Duration > 0, fmt.Sprintf("ends after %d s", s.Duration)},
		{s.Quirks, "quirks of the reference"},
		{s.LockSpeed, "speed locked"},
		{s.Held, "waiting for /start"},
	} {
		if option.on {
			text += ", " + option.text
		}
	}
	return text
}

// Flags implements [game.Game.Flags]. Values are judged only once all are
// parsed, since a flag parser would flatten a [RangeError] into text.
func Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	var s Settings
	width := fs.String("x", "", "the map's `width`, 1 to 200")
	height := fs.String("y", "", "the map's `height`, 1 to 200")
	fs.Var((*names)(&s.Teams), "n", "the teams' `names`, as in -n red blue")
	slots := fs.String("c", "", "starting `slots` of each team, 1 to 10000")
	frequency := fs.String("f", "100", "time `units` in a second, 1 to 1000000")
	autoStart := fs.String("auto-start", "on", "`on|off`; off holds the game until the console's /start")
	displayEggs := fs.String("display-eggs", "false", "`true|false`; whether Look shows eggs")
	duration := fs.String("match_duration", "", "end the game after this many `seconds`, at least 10")
	quirks := fs.String("quirks", "none", "`none|reference`; imitate what clients of the reference server rely on")
	fs.BoolVar(&s.Verbose, "v", false, "print each new connection")
	fs.BoolVar(&s.Verbose, "verbose", false, "the same as -v")
	fs.BoolVar(&s.LockSpeed, "lock-speed", false, "refuse a GUI's sst")
	return func() (game.Settings, error) {
		err := cmp.Or(
			number(&s.Width, "-x", *width, 1, wire.MaxSide),
			number(&s.Height, "-y", *height, 1, wire.MaxSide),
			required("-n", len(s.Teams) > 0),
			number(&s.Slots, "-c", *slots, 1, maxSlots),
			number(&s.Frequency, "-f", *frequency, 1, wire.MaxFrequency),
			choice(&s.Held, "--auto-start", *autoStart, "off", "on"),
			choice(&s.DisplayEggs, "--display-eggs", *displayEggs, "true", "false"),
			choice(&s.Quirks, "--quirks", *quirks, "reference", "none"),
		)
		if err == nil && *duration != "" {
			err = number(&s.Duration, "--match_duration", *duration, minDuration, maxDuration)
		}
		if err := cmp.Or(err, s.check()); err != nil {
			return nil, err
		}
		return json.Marshal(s)
	}
}

func required(flag string, given bool) error {
	if !given {
		return fmt.Errorf("the flag %s is missing: Zappy needs -x WIDTH -y HEIGHT -n NAME... -c SLOTS", flag)
	}
	return nil
}

func number(dst *int, flag, text string, low, high int) error {
	n, err := strconv.Atoi(text)
	switch {
	case text == "":
		return required(flag, false)
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%s: %.40q is not a whole number", flag, text)
	case n < low || n > high:
		return &RangeError{flag, low, high}
	}
	*dst = n
	return nil
}

func choice(dst *bool, flag, text, yes, no string) error {
	if text != yes && text != no {
		return fmt.Errorf("%s: expected %s or %s, found %.40q", flag, yes, no, text)
	}
	*dst = text == yes
	return nil
}

// names is the value of -n.
type names []string

func (n *names) String() string { return strings.Join(*n, " ") }
func (*names) IsList() bool     { return true }

func (n *names) Set(name string) error {
	*n = append(*n, name)
	return nil
}
