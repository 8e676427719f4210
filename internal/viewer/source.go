package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A Source is what a session shows: a file, or a connection to a server.
type Source struct {
	Name     string // The file's name, or the server's address.
	Path     string // "" for a connection.
	Rec      *replay.Recording
	Link     Link           // Nil for a file.
	Address  string         // The server's address; "" for a file.
	Controls board.Controls // Nil unless a person is playing.
	Recorded bool           // The server is ours, and writes the game to a file.
	// Release, if not nil, stops anything that was started for this source, such as a local
	// server.
	Release func() error
}

// A Link is a connection to a server, which writes all its traffic to the source's recording.
type Link interface {
	// Grown receives a value when the recording has grown or the connection has ended.
	Grown() <-chan struct{}
	// Err returns why the connection ended, or nil while it is open.
	Err() error
	// Send sends messages to the server.
	Send(messages ...string)
	// Redial connects again, and sends hello first.
	Redial(ctx context.Context, hello []string) error
	// Close ends the connection.
	Close() error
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

// Spectating reports whether the source watches a server that this program did not start.
func (s *Source) Spectating() bool { return s.Link != nil && s.Controls == nil && s.Release == nil }

// Reconnect returns the work, for any goroutine, of taking a player's seat again
// after the connection was lost. What follows goes into the same history.
func (s *Source) Reconnect() func(context.Context) error {
	hello := s.Controls.Hello()
	return func(ctx context.Context) error { return s.Link.Redial(ctx, hello) }
}

// BoardOf returns a new board for the game, or nil if the game has none.
func BoardOf(g game.Game) board.Board {
	if drawable, ok := g.(board.Drawable); ok {
		return drawable.Board()
	}
	return nil
}

// alive reports whether the source seems to be still growing. An unfinished file that has not
// changed for a long time was probably cut short.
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
