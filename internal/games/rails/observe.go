package rails

import (
	"flag"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/observe"
	"example.com/rewind/internal/games/rails/rules"
)

// Survey implements [game.Observable].
func (Game) Survey(args []string, timed bool) game.Survey {
	return observe.NewSurvey(hintsOf(args, timed))
}

// hintsOf reads what it knows of another server's flags, and skips the rest.
func hintsOf(args []string, timed bool) observe.Hints {
	fs := flag.NewFlagSet("rails", flag.ContinueOnError)
	f := declare(fs)
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(arg, "-") && fs.Set(name, value) != nil {
			delete(f.given, name)
		}
	}
	settings := f.settings()
	h := settingsHints(&settings)
	if h.Timed, h.DialectKnown = timed, f.given["dialect"]; !f.given["tick"] {
		h.Tick = 0
	}
	h.RollsOn = h.RollsOn && f.given["halt"]
	return h
}

func settingsHints(s *rules.Settings) observe.Hints {
	h := observe.Hints{Dialect: s.Dialect, DialectKnown: true, Tick: s.Tick * 1000, Players: s.Players, RollsOn: s.RollOn, Timed: true}
	if s.Tick == 0 {
		h.Tick = game.Never
	}
	return h
}
