package observe_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func atEnd(t *testing.T, rec *replay.Recording) *replay.Cursor {
	t.Helper()
	c := rec.Cursor()
	if err := c.Go(replay.End()); err != nil {
		t.Fatal(err)
	}
	return c
}

func value(t *testing.T, c *replay.Cursor, path string) string {
	t.Helper()
	node := game.Resolve(c.Machine().State(), path)
	if node == nil {
		t.Fatalf("there is no path %s", path)
	}
	return node.Value().String()
}

// picture words the players, tiles and rituals of a world.
func picture(m game.Machine) (lines []string) {
	w := m.(view.World)
	for p := range w.Players() {
		lines = append(lines, fmt.Sprint(p.ID, w.Teams()[p.Team], p.Level, p.At, p.Facing, p.Inventory, p.Frozen))
	}
	for i := range w.Size().Area() {
		tile := w.Tile(w.Size().Point(i))
		lines = append(lines, fmt.Sprint(tile.Stock, tile.Players, tile.Eggs))
	}
	for _, r := range w.Rituals() {
		lines = append(lines, fmt.Sprint(r.At, r.Level, slices.Sorted(slices.Values(r.Members))))
	}
	return lines
}

// seats returns each connection's player.
func seats(rec *replay.Recording) map[game.Conn]game.Player {
	seats, c := map[game.Conn]game.Player{}, rec.Cursor()
	for step := range c.Steps() {
		if client := c.Machine().Client(step.Input.Conn); client.Role == game.Playing {
			seats[step.Input.Conn] = client.Player
		}
	}
	return seats
}

func TestEveryFormOfCaptureEndsInTheJournalsWorld(t *testing.T) {
	journal := zappytest.Hostile(t, 2, 1500)
	lines := zappytest.Lines(t, journal)
	want := picture(atEnd(t, journal).Machine())
	for name, rec := range map[string]*replay.Recording{
		"tap":     zappytest.Capture(t, lines),
		"delayed": zappytest.Capture(t, zappytest.Jitter(lines, 1, 45_000)),
		"GUI log": zappytest.Text(t, zappytest.GUILog(lines, 1)),
	} {
		c := atEnd(t, rec)
		if diff := cmp.Diff(want, picture(c.Machine())); diff != "" {
			t.Errorf("%s (-journal +capture):\n%s", name, diff)
		}
		if odd := c.Machine().(*observe.Observer).Odd(); odd.Total() > 0 {
			t.Errorf("%s has odd lines: %+v", name, odd)
		}
	}
}

func TestSeatsAreFoundWhenAllJoinAtOnceSoak(t *testing.T) {
	for seed := range seeds(4, 100) {
		journal := zappytest.Hostile(t, seed, 600)
		lines := zappytest.Jitter(zappytest.Lines(t, journal), seed, 45_000)
		for i := range lines { // The count of slots would give the order away.
			if lines[i].Kind == game.Reply && wire.ParseReply(lines[i].Data).Kind == wire.ReplyNumber {
				lines[i].Data = []byte("1")
			}
		}
		if diff := cmp.Diff(seats(journal), seats(zappytest.Capture(t, lines))); diff != "" {
			t.Errorf("seed %d (-journal +capture):\n%s", seed, diff)
		}
	}
}

func TestACaptureThatBeginsMidGameNamesNoWrongPlayerSoak(t *testing.T) {
	var named, all int
	for seed := range seeds(4, 100) {
		journal := zappytest.Hostile(t, seed, 1500)
		lines := zappytest.Lines(t, journal)
		want := seats(journal)
		for conn, player := range seats(zappytest.Capture(t, lines[len(lines)/3:])) {
			if all++; player == want[conn] {
				named++
			} else if player != game.Nobody {
				t.Errorf("seed %d: connection %d is taken for #%d, and is #%d", seed, conn, player, want[conn])
			}
		}
	}
	if t.Logf("%d of %d connections are named", named, all); 10*named < 9*all {
		t.Error("that is under 90%")
	}
}

func TestWithoutAGUITheRepliesTell(t *testing.T) {
	journal := zappytest.Hostile(t, 4, 1500)
	capture := zappytest.Capture(t, slices.DeleteFunc(zappytest.Lines(t, journal), func(l record.Line) bool { return l.Conn == 1 }))
	own := func(turn int64, e game.Event) string {
		switch e.Kind {
		case view.Take, view.Set, view.Level, view.Starved, view.CommandRefused, view.CommandDropped:
			return fmt.Sprint(turn, e.Team, e.Args[0])
		case view.Move, view.Turn, view.Eject, view.RitualMember, view.RitualMissed, view.RitualRefused, view.Death:
			return fmt.Sprint(turn)
		}
		return ""
	}
	if diff := departure(histories(t, journal, own), histories(t, capture, own)); diff != "" {
		t.Error(diff)
	}
	c := capture.Cursor()
	if err := c.Go(replay.AtTurn(200)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"width": "5", "frequency": "unknown", "players.0.x": "unknown", "players.0.team": `"red"`, "tiles.0,0.food": "unknown",
	} {
		if got := value(t, c, path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestAnyWayToAStepGivesTheSameState(t *testing.T) {
	lines := zappytest.Jitter(zappytest.Lines(t, zappytest.Hostile(t, 3, 800)), 3, 45_000)
	survey := observe.NewSurvey(nil, true)
	for _, l := range lines {
		survey.See(game.Time(l.Micros), l.Input)
	}
	// One observer runs straight through, and the other is muted and replaced at every step.
	straight, restored := survey.Observer(), survey.Observer()
	loud, mute := &game.Output{}, &game.Output{Mute: true}
	var state []byte
	for i, l := range lines {
		loud.Reset()
		straight.Step(game.Time(l.Micros), l.Input, nil, loud)
		restored.Step(game.Time(l.Micros), l.Input, nil, mute)
		state = restored.Snapshot(state[:0])
		if err := restored.Restore(state); err != nil {
			t.Fatalf("step %d: %v", i, err)
		}
		if i%16 == 0 && !bytes.Equal(straight.Snapshot(nil), state) {
			t.Fatalf("the states differ at step %d", i)
		}
	}
}

// A live capture is surveyed only a little ahead of its observer.
func TestAGrowingCaptureEndsInTheSameWorld(t *testing.T) {
	journal := zappytest.Hostile(t, 5, 1500)
	survey := observe.NewSurvey(nil, true)
	m, out := survey.Observer(), &game.Output{}
	for chunk := range slices.Chunk(zappytest.Lines(t, journal), 7) {
		for _, l := range chunk {
			survey.See(game.Time(l.Micros), l.Input)
		}
		state := m.Snapshot(nil)
		if m = survey.Observer(); m.Restore(state) != nil {
			t.Fatal("a later observer cannot restore an earlier one")
		}
		for _, l := range chunk {
			out.Reset()
			m.Step(game.Time(l.Micros), l.Input, nil, out)
		}
	}
	if diff := cmp.Diff(picture(atEnd(t, journal).Machine()), picture(m)); diff != "" {
		t.Errorf("(-journal +capture):\n%s", diff)
	}
}

func TestACursorThatFollowsACaptureAgreesWithAFreshOne(t *testing.T) {
	own := zappytest.Lines(t, zappytest.Hostile(t, 5, 300))
	t.Run("mangled", func(t *testing.T) { followGrowing(t, zappytest.Mangle(own, 1)) })
	t.Run("jittered", func(t *testing.T) { followGrowing(t, zappytest.Jitter(own, 1, 20_000)) })
	for _, name := range []string{"dfmy-commands", "neo-jgrec-crash"} {
		t.Run(name, func(t *testing.T) {
			followGrowing(t, zappytest.Lines(t, zappytest.File(t, testkit.Path(t, "zappy/field/"+name+".tsv.zst"))))
		})
	}
}

// followGrowing writes a capture twenty lines at a time, with a cursor at its end.
func followGrowing(t *testing.T, lines []record.Line) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "growing.rwd")
	w, err := record.Create(path, record.Header{Game: "zappy", Capture: true})
	zappytest.Must(t, err)
	w.Flush()
	zappytest.Must(t, w.Sync())
	growing := zappytest.File(t, path)
	c := growing.Cursor()
	for chunk := range slices.Chunk(lines, 20) {
		for _, l := range chunk {
			w.Input(game.Time(l.Micros), l.Input)
		}
		w.Flush()
		zappytest.Must(t, w.Sync())
		_, err := growing.Refresh()
		for zappytest.Must(t, err); c.Next(); {
		}
		zappytest.Must(t, c.Err())
	}
	zappytest.Must(t, w.Close(nil, "rehearsed"))
	if fresh := atEnd(t, zappytest.File(t, path)); c.At() != fresh.At() || !bytes.Equal(c.Machine().Snapshot(nil), fresh.Machine().Snapshot(nil)) {
		t.Errorf("at step %d of %d (-fresh +following):\n%s", c.At(), fresh.At(), cmp.Diff(picture(fresh.Machine()), picture(c.Machine())))
	}
}

// events words the events of a text, less the kinds that every game is full of.
func events(t *testing.T, rec *replay.Recording) (lines []string) {
	t.Helper()
	c := rec.Cursor()
	for step := range c.Steps() {
		for _, e := range step.Output.Events {
			if !slices.Contains([]string{view.Spectator, view.CommandReceived, view.CommandStarted, view.RitualMember}, e.Kind) {
				lines = append(lines, inspect.Describe(rec.Game(), e))
			}
		}
	}
	return lines
}
