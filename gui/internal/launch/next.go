package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/viewer"
)

const (
	// redialEvery is the time between two tries to reach a server that has gone.
	redialEvery = 500 * time.Millisecond
	// greetingLines is the most that a connection holds if the server only greets us and hangs up.
	greetingLines = 4
	// maxWatched is how many games KeepWatched keeps.
	maxWatched = 50
)

// AwaitGame connects as soon as a server tells of a game again. It returns nil if ctx ends first.
func AwaitGame(ctx context.Context, seat Seat, catalog game.Catalog) *viewer.Source {
	for {
		if src, err := Connect(ctx, seat, catalog); err == nil {
			if hasGame(ctx, src) {
				return src
			}
			_ = src.Close() // It holds nothing.
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(redialEvery):
		}
	}
}

// hasGame waits until a server has said more than a greeting, and reports whether it did.
func hasGame(ctx context.Context, src *viewer.Source) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-src.Link.Grown():
		}
		ended := src.Link.Err() != nil
		if _, err := src.Rec.Refresh(); err != nil || ended || src.Rec.Last() >= greetingLines {
			return err == nil && src.Rec.Last() >= greetingLines
		}
	}
}

// KeepWatched saves a game that was watched in the user's cache folder, and returns the file. It
// removes the oldest games there, beyond maxWatched.
func KeepWatched(ctx context.Context, src *viewer.Source) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "rewind", "watched")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, fmt.Sprintf("%s-*.rwd", src.Rec.Header().Created.UTC().Format("20060102-150405")))
	if err != nil {
		return "", err
	}
	if err := errors.Join(src.Save(ctx, file), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	all, _ := os.ReadDir(folder) // In order of name, and so of time.
	for _, old := range all[:max(len(all)-maxWatched, 0)] {
		_ = os.Remove(filepath.Join(folder, old.Name())) // The next game tries again.
	}
	return file.Name(), nil
}
