package gamma

import (
	"flag"

	"example.com/rewind/internal/games/gamma/term"
	"example.com/rewind/internal/term/screen"
)

// PlayFlags implements [screen.TerminalGame].
func (Game) PlayFlags(fs *flag.FlagSet) func(screen.Host) error {
	var o term.Options
	settings := declare(fs)
	fs.Var((*count)(&o.Bots), "bots", "`number` of players, the last ones, that are bots")
	fs.StringVar(&o.Style, "style", "greedy", "the bots' `style`: expert, greedy or random")
	fs.BoolVar(&o.Plain, "plain", false, "show only what the course asks for: no hint, no axes and no scores")
	return func(host screen.Host) error {
		given := map[string]bool{}
		fs.Visit(func(f *flag.Flag) { given[f.Name] = true })
		o.Given = given["width"] || given["height"] || given["players"] || given["areas"]
		if !given["players"] {
			settings.Players = max(settings.Players, o.Bots+1)
		}
		o.Settings = *settings
		return term.Run(host, o)
	}
}
