package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestDiffListsEachLeafInOrder(t *testing.T) {
	type box struct {
		Count int         `state:"count"`
		Note  game.Value  `state:"note"`
		Items map[int]int `state:"items"`
	}
	tree := func(boxes map[string]box) inspect.Tree {
		return inspect.Copy(game.Tree(func() map[string]box { return boxes }))
	}
	before := tree(map[string]box{"gone": {Count: 1}, "kept": {1, game.Value{Kind: game.Unknown}, map[int]int{2: 0, 9: 1, 10: 1}}, "same": {}})
	after := tree(map[string]box{"kept": {1, game.String("\x1b"), map[int]int{2: 0, 9: 2, 10: 3, 11: 0}}, "new": {Count: 5}, "same": {}})
	want := `[all.gone.count: 1 → absent all.kept.items.9: 1 → 2 all.kept.items.10: 1 → 3 all.kept.items.11: absent → 0 ` +
		`all.kept.note: unknown → "\x1b" all.new.count: absent → 5]`
	if got := fmt.Sprint(inspect.Diff("all", before, after)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if changes := inspect.Diff("", after, after); len(changes) > 0 {
		t.Errorf("a tree differs from itself: %v", changes)
	}
}

// slowly lists the steps after which hit says yes, by copying the tree at every step.
func slowly(rec *replay.Recording, path string, hit func(before, after inspect.Tree) bool) (steps []int64) {
	c := rec.Cursor()
	before := inspect.Copy(game.Resolve(c.Machine().State(), path))
	for c.Next() {
		after := inspect.Copy(game.Resolve(c.Machine().State(), path))
		if hit(before, after) {
			steps = append(steps, c.At())
		}
		before = after
	}
	return steps
}

func changed(before, after inspect.Tree) bool { return len(inspect.Diff("", before, after)) > 0 }

// long has several keyframes, as a journal and as a capture.
func long(t *testing.T) map[string]*replay.Recording {
	journal := zappytest.Hostile(t, 4, 4000)
	return map[string]*replay.Recording{"journal": journal, "capture": zappytest.Capture(t, zappytest.Lines(t, journal))}
}

func TestWatchpointsHitTheSameStepsInBothDirections(t *testing.T) {
	low := func(tree inspect.Tree) bool { return tree.Value.Kind == game.Number && tree.Value.Int < 1 }
	for name, rec := range long(t) {
		for text, hit := range map[string]func(before, after inspect.Tree) bool{
			"tiles.1,1.linemate":   changed,
			"players.3.inventory":  changed,
			"tiles.2,2.food  <  1": func(before, after inspect.Tree) bool { return !low(before) && low(after) },
		} {
			watch, err := inspect.ParseWatch(text)
			check(t, err)
			want := slowly(rec, watch.Path, hit)
			c := rec.Cursor()
			collect := func(search func(context.Context, *replay.Cursor, ...inspect.Stop) (int, error)) (steps []int64) {
				for at := int64(-2); at != c.At(); {
					at = c.At()
					hit, err := search(t.Context(), c, watch)
					if check(t, err); hit == 0 {
						steps = append(steps, c.At())
					}
				}
				return steps
			}
			forward, backward := collect(inspect.Forward), collect(inspect.Backward)
			if slices.Reverse(backward); len(want) < 3 || !slices.Equal(forward, want) || !slices.Equal(backward, want) {
				t.Errorf("%s, %s:\nwant     %v\nforward  %v\nbackward %v", name, text, want, forward, backward)
			}
		}
	}
}

func TestBlameListsEachChangeNewestFirstWithItsCause(t *testing.T) {
	const path = "tiles.1,1.linemate"
	for name, rec := range long(t) {
		var got []int64
		causes := ""
		check(t, inspect.Blame(t.Context(), rec.Cursor(), path, rec.Last(), func(e inspect.Edit) bool {
			got = append(got, e.Step)
			causes += fmt.Sprintln(e.Events, e.Draws)
			return true
		}))
		if slices.Reverse(got); !slices.Equal(got, slowly(rec, path, changed)) {
			t.Errorf("%s: blame gives the steps %v", name, got)
		}
		// The tile is number 6 of 20.
		if !strings.Contains(causes, "took 1 linemate at (1,1)") || name == "journal" && !strings.Contains(causes, "appeared at (1,1), making 1] [drew 6 of 0 to 19") {
			t.Errorf("%s: the causes are\n%s", name, causes)
		}
	}
}

func TestAnInterruptedSearchLeavesTheCursorAlone(t *testing.T) {
	c := zappytest.Hostile(t, 4, 200).Cursor()
	check(t, c.SeekStep(50))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := inspect.Backward(ctx, c, &inspect.Filter{}); !errors.Is(err, context.Canceled) || c.At() != 50 {
		t.Errorf("the search ends at step %d with %v", c.At(), err)
	}
}

func TestParseWatch(t *testing.T) {
	for text, want := range map[string]inspect.Watch{
		"tiles.7,2":             {Path: "tiles.7,2"},
		"players.7.level>=3":    {Path: "players.7.level", Op: ">=", Value: game.Int(3)},
		"winner = red team":     {Path: "winner", Op: "==", Value: game.String("red team")},
		`winner != "7"`:         {Path: "winner", Op: "!=", Value: game.String("7")},
		"players.7 == absent":   {Path: "players.7", Op: "=="},
		"players.7.frozen=true": {Path: "players.7.frozen", Op: "==", Value: game.Bool(true)},
	} {
		if got, err := inspect.ParseWatch(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s reads as %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "< 2", "a <", "a < b", "a =< 2", "a === 2"} {
		if got, err := inspect.ParseWatch(text); err == nil {
			t.Errorf("%q reads as %+v", text, got)
		}
	}
}

// FuzzStatePaths resolves any path in a real state, and reads any watch back from its own words.
func FuzzStatePaths(f *testing.F) {
	c := zappytest.Hostile(f, 4, 400).Cursor()
	check(f, c.Go(replay.End()))
	for _, text := range []string{"players.7.inventory.food < 2", "tiles.3,4.linemate", "teams.red.levels.-1", "rituals.0.members.99999999999 != x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		watch, err := inspect.ParseWatch(text)
		if err != nil {
			return
		}
		if again, err := inspect.ParseWatch(watch.String()); err != nil || again != watch {
			t.Errorf("%q reads as %+v, which reads as %+v, %v", text, watch, again, err)
		}
		if hit, err := watch.Arm(c); err == nil && hit() {
			t.Errorf("%q hits though no step was made", text)
		}
	})
}
