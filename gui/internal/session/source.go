package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/live"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A Source is what a session shows: a file, or a connection to a server.
type Source struct {
	Name     string // The file's name, or the server's address.
	Path     string // "" for a connection.
	Rec      *replay.Recording
	Link     *live.Link     // Nil for a file.
	Seat     Seat           // How the connection was made.
	Controls board.Controls // Nil unless a person is playing.
	// Release, if not nil, frees what the source stands on, such as a local server.
	Release func() error
}

// A Seat says where to connect, and as what.
type Seat struct {
	Address string
	Game    string // "" goes by the port, and is otherwise Zappy.
	Player  string // The name to play under; "" watches.
}

// OpenFile opens a recording, a transcript or a spectator's log.
func OpenFile(path string, catalog game.Catalog) (*Source, error) {
	rec, err := replay.Open(path, catalog)
	if err != nil {
		return nil, err
	}
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return &Source{Name: filepath.Base(path), Path: path, Rec: rec}, nil
}

// Connect joins a server.
func Connect(ctx context.Context, seat Seat, catalog game.Catalog) (*Source, error) {
	g, err := seat.resolve(catalog)
	if err != nil {
		return nil, err
	}
	src, hello := &Source{Name: seat.Address, Seat: seat}, []string{g.Info().Spectate}
	if seat.Player != "" {
		playable, ok := boardOf(g).(board.Controllable)
		if !ok {
			return nil, fmt.Errorf("%s is played by programs, and can only be watched here", seat.Game)
		}
		src.Controls = playable.Controls(seat.Player)
		hello = src.Controls.Hello()
	} else if hello[0] == "" {
		return nil, fmt.Errorf("a %s server streams nothing to spectators: open the recording that `rewind serve` or `rewind tap` is writing, and the window follows it", seat.Game)
	}
	if src.Link, err = live.Dial(ctx, g, seat.Address, hello); err != nil {
		return nil, err
	}
	if src.Rec, err = replay.New(src.Link.Capture(), catalog); err != nil {
		return nil, errors.Join(err, src.Link.Close())
	}
	return src, nil
}

// Reconnect returns the work, for any goroutine, of joining the server again
// after the connection was lost. What follows goes into the same history.
func (s *Source) Reconnect() func(context.Context) error {
	hello := []string{s.Rec.Game().Info().Spectate}
	if s.Controls != nil {
		hello = s.Controls.Hello()
	}
	return func(ctx context.Context) error { return s.Link.Redial(ctx, hello) }
}

// resolve fills in what the seat leaves out, and returns its game.
func (s *Seat) resolve(catalog game.Catalog) (game.Game, error) {
	host, port, err := net.SplitHostPort(s.Address)
	if n, _ := strconv.Atoi(port); err != nil || n < 1 || n > 65535 {
		return nil, fmt.Errorf("%q is not an address: write HOST:PORT, such as localhost:4242", s.Address)
	}
	s.Address = net.JoinHostPort(cmp.Or(host, "localhost"), port)
	for _, g := range catalog {
		if s.Game == "" && strconv.Itoa(g.Info().Port) == port {
			s.Game = g.Info().Name
		}
	}
	s.Game = cmp.Or(s.Game, "zappy")
	return catalog.Find(s.Game)
}

func boardOf(g game.Game) board.Board {
	if drawable, ok := g.(board.Drawable); ok {
		return drawable.Board()
	}
	return nil
}

// Playable lists the games that a person can play in the window.
func Playable(catalog game.Catalog) (names []string) {
	for _, g := range catalog {
		if _, ok := boardOf(g).(board.Controllable); ok {
			names = append(names, g.Info().Name)
		}
	}
	return names
}

// alive reports whether somebody seems to be writing the source still. An
// unfinished file that has long been quiet was more likely cut short.
func (s *Source) alive() bool {
	const quiet = 2 * time.Minute
	if s.Link != nil || s.Rec.End() != nil {
		return s.Link != nil
	}
	info, err := os.Stat(s.Path)
	return err == nil && time.Since(info.ModTime()) < quiet
}

// identity names a recording for its bookmarks, and survives renaming or saving it.
func (s *Source) identity() string {
	h := s.Rec.Header()
	if c := s.Rec.Cursor(); s.Path != "" && (h.Untimed || h.Capture && c.Next() && c.Step().Line > 0) {
		return s.Path // A text file is given a new header each time that it is read.
	}
	return fmt.Sprintf("%s %d %s", h.Game, h.Seed, h.Created.UTC().Format(time.RFC3339Nano))
}

// Save writes what a connection has seen so far as a complete recording.
func (s *Source) Save(ctx context.Context, out io.Writer) error {
	w, last := record.NewWriter(out, s.Rec.Header()), s.Rec.Last()
	for line, err := range s.Rec.Traffic() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return errors.Join(err, w.Close(nil, "saving stopped"))
		}
		if line.Step > last { // A fast game would never let saving end.
			break
		}
		w.Line(line)
	}
	return w.Close(nil, "saved from the window")
}

// Close releases the source.
func (s *Source) Close() error {
	err := s.Rec.Close()
	if s.Release != nil { // First, or the bots of a local game would play on alone.
		err = errors.Join(err, s.Release())
	}
	if s.Link != nil {
		err = errors.Join(err, s.Link.Close())
	}
	return err
}
