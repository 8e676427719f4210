package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/live"
	"example.com/rewind/internal/version"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

// A Seat says where to connect, and as what.
type Seat struct {
	Address string
	Game    string // "" goes by the port, and is otherwise the catalog's default.
	Player  string // The name to play under; "" watches.
}

// Connect joins a server.
func Connect(ctx context.Context, seat Seat, catalog game.Catalog) (*viewer.Source, error) {
	g, err := seat.resolve(catalog)
	if err != nil {
		return nil, err
	}
	src, hello := &viewer.Source{Name: seat.Address, Address: seat.Address}, []string{g.Info().Spectate}
	if seat.Player != "" {
		playable, ok := viewer.BoardOf(g).(board.Controllable)
		if !ok {
			return nil, fmt.Errorf("%s is played by programs, and can only be watched here", seat.Game)
		}
		src.Controls = playable.Controls(seat.Player)
		hello = src.Controls.Hello()
	} else if hello[0] == "" {
		return nil, fmt.Errorf("a %s server streams nothing to spectators: open the recording that `%[2]s serve` or `%[2]s tap` is writing, and the window follows it", seat.Game, version.Program())
	}
	link, err := live.Dial(ctx, g, seat.Address, hello)
	if err != nil {
		return nil, err
	}
	src.Link = link
	if src.Rec, err = replay.New(link.Capture(), catalog); err != nil {
		return nil, errors.Join(err, src.Link.Close())
	}
	return src, nil
}

// resolve fills in what the seat leaves out, and returns its game.
func (s *Seat) resolve(catalog game.Catalog) (game.Game, error) {
	host, port, err := net.SplitHostPort(s.Address)
	n, _ := strconv.Atoi(port)
	if err != nil || n < 1 || n > 65535 {
		return nil, fmt.Errorf("%q is not an address: write HOST:PORT, such as %s", s.Address, DefaultAddress(catalog))
	}
	s.Address = net.JoinHostPort(cmp.Or(host, "localhost"), strconv.Itoa(n))
	for _, g := range catalog {
		if s.Game == "" && g.Info().Port == n {
			s.Game = g.Info().Name
		}
	}
	s.Game = cmp.Or(s.Game, catalog.Default())
	return catalog.Find(s.Game)
}

// DefaultAddress returns where a server of the catalog's default game usually listens.
func DefaultAddress(catalog game.Catalog) string {
	g, err := catalog.Find(catalog.Default())
	if err != nil {
		return ""
	}
	return net.JoinHostPort("localhost", strconv.Itoa(g.Info().Port))
}

// Playable lists the games that a person can play in the window.
func Playable(catalog game.Catalog) (names []string) {
	for _, g := range catalog {
		if _, ok := viewer.BoardOf(g).(board.Controllable); ok {
			names = append(names, g.Info().Name)
		}
	}
	return names
}
