package zerozeroseven

import (
	"errors"
	"flag"
	"fmt"

	"example.com/rewind/internal/games/zerozeroseven/term"
	"example.com/rewind/internal/term/screen"
)

// PlayFlags implements [screen.TerminalGame].
func (Game) PlayFlags(fs *flag.FlagSet) func(screen.Host) error {
	s := declare(fs, 3)
	fs.Lookup("bots").Usage = "`number` of opponents in a local game"
	style := fs.String("style", "random", "the bots' `style`: random or remembering")
	return func(host screen.Host) error {
		if s.Players = 1; s.Bots < 1 {
			return errors.New("a local game needs an opponent: --bots must be at least 1")
		}
		if _, err := s.Encode(); err != nil {
			return err
		}
		var table screen.Table
		for *style != "random" && s.Bots > 0 { // The rules have only random bots, so these are clients.
			s.Bots, s.Players = s.Bots-1, s.Players+1
			table.Opponents = append(table.Opponents, screen.Opponent{Name: fmt.Sprint("bot", s.Players), Style: *style})
		}
		var err error
		if table.Settings, err = s.Encode(); err != nil {
			return err
		}
		return host.Show(table, term.New(host.Setup()))
	}
}
