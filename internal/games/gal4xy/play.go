package gal4xy

import (
	"flag"
	"fmt"
	"strings"

	"example.com/rewind/internal/games/gal4xy/term"
	"example.com/rewind/internal/term/screen"
)

// PlayFlags implements [screen.TerminalGame].
func (Game) PlayFlags(fs *flag.FlagSet) func(screen.Host) error {
	var o term.Options
	s := declare(fs)
	bots := fs.Int("bots", 0, "`number` of opponents, as another way to give --players")
	styles := fs.String("style", "average", "the opponents' `styles`, in turn, separated by commas: dumb, average, smart or expert")
	fs.StringVar(&o.Theme, "theme", "dark", "the `colours`: dark, light or none")
	fs.StringVar(&o.Symbol, "symbol", "", "your `character` on the map (default: your seat's)")
	fs.BoolVar(&o.Lines, "lines", false, "print line by line, as on a pipe, and do not use the full screen")
	fs.StringVar(&o.Key, "key", "", "return to the seat that has this `key`, on a server")
	return func(host screen.Host) error {
		if s.Solo = true; *bots != 0 {
			s.Seats = *bots + 1
		}
		settings, err := s.Encode()
		if err != nil {
			return err
		}
		table, names := screen.Table{Settings: settings}, strings.Split(*styles, ",")
		for i := range s.Seats - 1 {
			table.Opponents = append(table.Opponents, screen.Opponent{Name: fmt.Sprint("bot", i+2), Style: names[i%len(names)]})
		}
		return term.Run(host, table, o)
	}
}
