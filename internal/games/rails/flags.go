package rails

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/maps"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// flags are the game's flags as typed. Most defaults depend on the dialect, so
// each flag leaves a change to apply once that is known.
type flags struct {
	dialect wire.Dialect
	mapName string
	offsets [3]int
	changes []func(*rules.Settings)
	given   map[string]bool
}

// A setting is a flag that is read by a function.
type setting struct {
	flags       *flags
	name, value string
	read        func(text string) (func(*rules.Settings), error)
}

func (s *setting) String() string { return s.value }

func (s *setting) Set(text string) error {
	change, err := s.read(text)
	if err == nil && change != nil {
		s.flags.changes = append(s.flags.changes, change)
	}
	s.flags.given[s.name], s.value = true, text
	return err
}

// Flags implements [game.Game].
func (Game) Flags(fs *flag.FlagSet) func() (game.Settings, error) {
	f := declare(fs)
	return func() (game.Settings, error) {
		settings := f.settings()
		var err error
		if settings.Map, err = maps.Load(f.mapName); err != nil {
			return nil, err
		}
		settings.Map.Shift(f.offsets[0], f.offsets[1], f.offsets[2])
		if err := settings.Check(); err != nil {
			return nil, err
		}
		return json.Marshal(settings)
	}
}

// settings are all but the map.
func (f *flags) settings() rules.Settings {
	settings := rules.Defaults(f.dialect)
	for _, change := range f.changes {
		change(&settings)
	}
	return settings
}

type change = func(*rules.Settings)

func declare(fs *flag.FlagSet) *flags {
	f := &flags{given: map[string]bool{}}
	add := func(name, value, usage string, read func(string) (change, error)) {
		fs.Var(&setting{f, name, value, read}, name, usage)
	}
	count := func(field func(*rules.Settings) *int) func(string) (change, error) {
		return func(text string) (change, error) {
			n, err := strconv.ParseInt(text, 10, 32)
			if err != nil {
				return nil, errors.New("expected a whole number")
			}
			return func(s *rules.Settings) { *field(s) = int(n) }, nil
		}
	}
	add("dialect", "classic", "the `NAME` of the protocol: classic, contest or final",
		func(text string) (change, error) { return nil, f.dialect.UnmarshalText([]byte(text)) })
	fs.StringVar(&f.mapName, "map", maps.Default, "a YAML or layer 0 `FILE`, or one of "+maps.Names)
	add("id-offset", "", "add `N` to the ids of points, lines and posts, or P,L,S to each kind", f.readOffsets)
	add("halt", "", "`WHERE` speed 0 stops a train: at-point (default in classic) or at-once", readHalt)
	add("tick", "", "wait this `DURATION` for a TURN, or 0 for ever (default 1s in classic, else 10s)", readTick)
	add("trains", "", "give `N` trains to each player (default 2 in classic, else 8)",
		count(func(s *rules.Settings) *int { return &s.Trains }))
	add("event", "",
		"set the `ODDS` of hijackers, parasites or refugees as NAME=CHANCE,MIN-MAX,FIRST: hijackers=20,1-3,15", readEvent)
	add("players", "", "seat every login in one game of `N` players, whatever game it names",
		count(func(s *rules.Settings) *int { return &s.Players }))
	add("turns", "", "end every game after `N` ticks at the latest", count(func(s *rules.Settings) *int { return &s.Turns }))
	return f
}

func (f *flags) readOffsets(text string) (change, error) {
	parts := strings.Split(text, ",")
	for i := range f.offsets {
		n, err := strconv.Atoi(strings.TrimSpace(parts[i%len(parts)]))
		if err != nil || max(n, -n) > wire.MaxID/2 || len(parts) != 1 && len(parts) != len(f.offsets) {
			return nil, fmt.Errorf("expected one number, or three for points, lines and posts, of at most %d", wire.MaxID/2)
		}
		f.offsets[i] = n
	}
	return nil, nil
}

func readHalt(text string) (change, error) {
	if text != "at-point" && text != "at-once" {
		return nil, errors.New("expected at-point or at-once")
	}
	return func(s *rules.Settings) { s.RollOn = text == "at-point" }, nil
}

func readTick(text string) (change, error) {
	tick, err := time.ParseDuration(text)
	if err != nil || tick != 0 && tick < time.Millisecond {
		return nil, errors.New("expected a duration of at least 1ms, such as 500ms or 10s, or 0 for no timer")
	}
	return func(s *rules.Settings) { s.Tick = game.Time(tick.Milliseconds()) }, nil
}

// eventForm lets the parts after the chance be left out, and one power stand for a range.
var eventForm = regexp.MustCompile(`^(\w+)=(\d{1,9})(?:,(\d{1,9})(?:-(\d{1,9}))?(?:,(\d{1,9}))?)?$`)

func readEvent(text string) (change, error) {
	parts := eventForm.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if parts == nil {
		return nil, errors.New("expected NAME=CHANCE,MIN-MAX,FIRST, as in hijackers=20,1-3,15")
	}
	if parts[4] == "" {
		parts[4] = parts[3]
	}
	for h := range rules.Hazards {
		if parts[1] != h.String() {
			continue
		}
		return func(s *rules.Settings) {
			odds := &s.Odds[h]
			for i, field := range []*int{&odds.Chance, &odds.Min, &odds.Max, &odds.First} {
				if n, err := strconv.Atoi(parts[2+i]); err == nil {
					*field = n
				}
			}
		}, nil
	}
	return nil, fmt.Errorf("unknown event %q: the events are hijackers, parasites and refugees", parts[1])
}
