package replay_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// wander moves at random in every way, and calls expect wherever it lands.
func wander(t *testing.T, rec *replay.Recording, seed uint64, turns []int64, expect func(*replay.Cursor)) {
	c, other, rng := rec.Cursor(), rec.Cursor(), rand.New(rand.NewPCG(seed, 0))
	for range 300 {
		want := c.At()
		switch rng.IntN(6) {
		case 0:
			want = rng.Int64N(rec.Last() + 1)
			check(t, c.SeekStep(want))
		case 1:
			turn := rng.Int64N(turns[len(turns)-1] + 1)
			after, _ := slices.BinarySearch(turns, turn+1)
			want = int64(after - 1)
			check(t, c.Go(replay.AtTurn(turn)))
		case 2:
			want = min(want+1, rec.Last())
			c.Next()
		case 3:
			check(t, c.Retreat(want))
			want = max(want, 0)
			check(t, c.SeekStep(want))
		case 4:
			check(t, other.SeekStep(rng.Int64N(rec.Last()+1)))
			c.Learn(other)
			want = min(other.At()+rng.Int64N(3), rec.Last())
			check(t, c.SeekStep(want))
		default:
			for n := rng.IntN(100); n > 0 && c.Back(); n-- {
				want--
			}
		}
		if check(t, c.Err()); c.At() != want {
			t.Fatalf("seed %d: the cursor is on step %d, want %d", seed, c.At(), want)
		}
		if want >= 0 {
			expect(c)
		}
	}
}

func TestAnyWayToAStepGivesTheSameState(t *testing.T) {
	s := play(t, zappy.Game{}, 12, 1500, 23)
	rec := open(t, s.file)
	var cursors sync.WaitGroup
	for seed := range uint64(3) {
		cursors.Go(func() { wander(t, rec, seed, s.turns, func(c *replay.Cursor) { s.expect(t, c) }) })
	}
	cursors.Wait()
}

func capture(t *testing.T, journal *replay.Recording, w *record.Writer, each func(lines int)) {
	lines := 0
	for line, err := range journal.Traffic() {
		check(t, err)
		w.Line(line)
		lines++
		each(lines)
	}
	check(t, w.Close(nil, ""))
}

func TestAnyWayToAStepOfACaptureGivesTheSameState(t *testing.T) {
	var file bytes.Buffer
	capture(t, open(t, play(t, zappy.Game{}, 16, 4000, 500).file), record.NewWriter(&file, record.Header{Game: "zappy", Capture: true}), func(int) {})
	s := new(sample)
	c := open(t, file.Bytes()).Cursor()
	for c.Next() {
		s.states, s.turns = append(s.states, c.Machine().Snapshot(nil)), append(s.turns, c.Turn())
	}
	wander(t, open(t, file.Bytes()), 1, s.turns, func(c *replay.Cursor) { s.expect(t, c) })
}

func TestMomentsOutsideTheRecordingAreRefused(t *testing.T) {
	s := play(t, zappy.Game{}, 2, 50, 10)
	c := open(t, s.file).Cursor()
	for _, m := range []replay.Moment{replay.AtStep(int64(len(s.states))), replay.AtTurn(s.turns[len(s.turns)-1] + 1)} {
		if err := c.Go(m); !errors.Is(err, replay.ErrRange) {
			t.Errorf("going to %v: %v", m, err)
		}
	}
	if check(t, c.Go(replay.Start())); c.Back() || c.At() != 0 {
		t.Errorf("the cursor went back from the start, to %d", c.At())
	}
}

func TestTrafficIsWhatEachClientWasSent(t *testing.T) {
	s := play(t, zappy.Game{}, 8, 600, 100)
	got := map[game.Conn][]byte{}
	for line, err := range open(t, s.file).Traffic() {
		if check(t, err); line.Kind == game.Reply {
			got[line.Conn] = append(append(got[line.Conn], line.Data...), '\n')
		}
	}
	for conn, want := range s.sent {
		if conn != game.Terminal && !bytes.Equal(got[conn], want) {
			t.Errorf("connection %d was sent %d bytes, and the traffic has %d other ones", conn, len(want), len(got[conn]))
		}
	}
}

func TestAGrowingCaptureIsFollowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "live.rwd")
	w, err := record.Create(path, record.Header{Game: "zappy", Capture: true})
	check(t, err)
	rec, err := replay.Open(path, catalog)
	check(t, err)
	defer rec.Close()
	c := rec.Cursor()
	capture(t, open(t, play(t, zappy.Game{}, 4, 200, 100).file), w, func(lines int) {
		if lines%40 != 0 {
			return
		}
		check(t, w.Sync())
		grew, err := rec.Refresh()
		for check(t, err); c.Next(); {
		}
		if !grew || c.At() != int64(lines-1) || rec.Complete() {
			t.Fatalf("after %d lines: grew %v, at step %d, complete %v", lines, grew, c.At(), rec.Complete())
		}
	})
	if _, err := rec.Refresh(); err != nil || !rec.Complete() {
		t.Errorf("once closed, the capture is not complete: %v", err)
	}
}

func TestNotesFollowTheirStepsAcrossBlocks(t *testing.T) {
	var file bytes.Buffer
	w := record.NewWriter(&file, record.Header{Game: "zappy", Capture: true})
	note := func(text string) { w.Note(record.Note{Kind: record.NoteOutput, Text: text}) }
	step := func(conn game.Conn) { w.Input(0, game.Input{Kind: game.Connect, Conn: conn}) }
	note("before")
	w.Flush()
	step(1)
	note("a")
	step(2)
	w.Flush()
	note("b")
	w.Flush()
	note("c")
	step(3)
	step(4)
	w.Flush()
	note("d")
	check(t, w.Close(nil, ""))

	want := [][]string{{"before", "a"}, {"b", "c"}, nil, {"d"}}
	c := open(t, file.Bytes()).Cursor()
	for _, at := range []int64{0, 1, 2, 3, 1, 3, 0, 2} {
		check(t, c.SeekStep(at))
		var got []string
		for _, n := range c.Step().Notes {
			got = append(got, n.Text)
		}
		if !slices.Equal(got, want[at]) {
			t.Errorf("step %d has the notes %q, want %q", at, got, want[at])
		}
	}
}

func FuzzParseMoment(f *testing.F) {
	for _, text := range []string{"4312", "step:90210", "start", " End ", "-1", "step:", "1e3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := replay.ParseMoment(text); err == nil {
			if again, err := replay.ParseMoment(m.String()); err != nil || again != m {
				t.Errorf("%q reads as %v, which reads as %v, %v", text, m, again, err)
			}
		}
	})
}

// FuzzOpen opens any bytes as a user's file, and walks through what comes of them.
func FuzzOpen(f *testing.F) {
	f.Add(play(f, zappy.Game{}, 2, 20, 5).file)
	f.Add([]byte("# game: zappy\n1\t1\topen\t\n2\t1\tserver\tWELCOME\n3\t1\tclient\tGRAPHIC\n4\t1\tserver\tmsz 2 2\n"))
	f.Add([]byte("\xff\xfem\x00s\x00z\x00 \x002\x00 \x002\x00\r\x00\n\x00"))
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		check(t, os.WriteFile(path, data, 0o666))
		rec, err := replay.Open(path, catalog)
		if err != nil {
			return
		}
		defer rec.Close()
		c := rec.Cursor()
		for c.Next() {
		}
		if c.Err() == nil && c.At() != rec.Last() {
			t.Errorf("replay stopped at step %d of %d with no error", c.At(), rec.Last())
		}
	})
}
