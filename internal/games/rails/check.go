package rails

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails/check"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/record"
)

// Check implements [inspect.Checker].
func (Game) Check(h record.Header, traffic func(yield func(record.Line) bool), options inspect.CheckOptions) (inspect.Judgement, error) {
	hints := hintsOf(h.Args, !h.Untimed)
	if !h.Capture && h.Settings != nil {
		settings, err := rules.Parse(h.Settings)
		if err != nil {
			return inspect.Judgement{}, err
		}
		hints = settingsHints(settings)
		hints.Whole = true
	}
	if options.Clients {
		return check.Clients(hints, traffic), nil
	}
	return check.Server(hints, traffic), nil
}
