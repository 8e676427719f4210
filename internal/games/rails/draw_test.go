package rails_test

import (
	"bytes"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/replay"
)

func TestBoardShowsWhatItPicks(t *testing.T) {
	args := []string{"--dialect", "final", "--trains", "3", "--turns", "40"}
	journal := play(t, 1, bots(1, "planner", "planner"), args...)
	for view, rec := range map[string]*replay.Recording{"journal": journal, "capture": capture(traffic(journal))} {
		b, c := rails.Game{}.Board(), rec.Cursor()
		pictures := [][]byte{board.Snapshot(b, c.Machine(), board.Dark, 320, 200).Pix}
		for _, turn := range []int64{0, 7, 30} {
			must(0, c.Go(replay.AtTurn(turn)))
			picture := board.Snapshot(b, c.Machine(), board.Dark, 320, 200).Pix
			if bytes.Equal(picture, pictures[len(pictures)-1]) {
				t.Errorf("%s: tick %d looks like the moment before", view, turn)
			}
			pictures = append(pictures, picture)
		}
		scene := &board.Scene{Machine: c.Machine(), Still: true, Now: 30, Viewer: game.Nobody}
		for _, path := range []string{"trains.1", "trains.5", "posts.3", "posts.12", "players.2"} {
			if box, ok := b.Locate(scene, path); !ok || b.Pick(scene, box.Center()) != path || !b.Bounds(scene).Contains(box.Center()) {
				t.Errorf("%s: %s is at %v, where a click finds %q", view, path, box, b.Pick(scene, box.Center()))
			}
		}
	}
}
