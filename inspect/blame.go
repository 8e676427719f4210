package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// An Edit is one step that changed something under a path.
type Edit struct {
	Step    int64    `json:"step"`
	Time    int64    `json:"time"`
	Changes []Change `json:"changes"`
	// Trigger tells what set the step off, and Events what it did that bears on the path.
	Trigger string   `json:"trigger"`
	Timer   bool     `json:"timer"` // Whether that was a timer.
	Events  []string `json:"events"`
	// Players are those who acted in these events.
	Players []game.Player `json:"players"`
	// Draws are the step's random draws that bear on the path, in words.
	Draws []string `json:"draws"`
}

// Blame calls yield for each step up to last that changed anything under path,
// the newest first, until it returns false. It moves the cursor.
func Blame(ctx context.Context, c *replay.Cursor, path string, last int64, yield func(Edit) bool) error {
	node, err := Lookup(c.Machine(), path)
	if err != nil {
		return err
	}
	return backwards(ctx, c, last, func(last int64) (bool, error) {
		var edits []Edit
		p := newProbe(node)
		before := p.tree()
		for c.At() < last && c.Next() && c.At() <= last {
			if p.changed() {
				after := Copy(node)
				if changes := Diff(path, before, after); len(changes) > 0 {
					edits = append(edits, newEdit(c, changes))
				}
				before = after
			}
			if interrupted(ctx, c) {
				return false, ctx.Err()
			}
		}
		slices.Reverse(edits)
		return !slices.ContainsFunc(edits, func(e Edit) bool { return !yield(e) }), nil
	})
}

func newEdit(c *replay.Cursor, changes []Change) Edit {
	const shown = 8 // A step that lays out a map has thousands of events and draws.
	s := c.Step()
	edit := Edit{
		Step: s.Number, Time: c.Turn(), Changes: changes, Trigger: Trigger(c), Timer: s.Input.Kind == game.Timer && !s.Lost,
		Events: []string{}, Players: []game.Player{}, Draws: []string{},
	}
	events := s.Output.Events
	bearing := bearingOn(c.Recording().Game(), events, changes)
	for _, i := range bearing[:min(len(bearing), shown)] {
		edit.Events = append(edit.Events, Describe(c.Recording().Game(), events[i]))
		if p := events[i].Player; p != game.Nobody && !slices.Contains(edit.Players, p) {
			edit.Players = append(edit.Players, p)
		}
	}
	for i, d := range s.Draws {
		// Of many draws, those count that came just before one of these events.
		if _, led := slices.BinarySearch(bearing, s.DrawnAt[i]); (led || len(events) <= 1) && len(edit.Draws) < shown {
			edit.Draws = append(edit.Draws, DescribeDraw(d))
		}
	}
	return edit
}

// DescribeDraw tells a draw in a few words.
func DescribeDraw(d record.Draw) string {
	return fmt.Sprintf("drew %d of 0 to %d for %q", d.Value, d.Bound-1, d.Purpose)
}

// bearingOn returns the indexes of the events that have most to do with the
// changed paths: those whose place, players or words are among the paths' keys.
func bearingOn(g game.Game, events []game.Event, changes []Change) []int {
	keys := map[string]bool{}
	for _, change := range changes {
		for key := range strings.SplitSeq(change.Path, ".") {
			keys[key] = true
		}
	}
	var best []int
	bestScore := 0
	for i, e := range events {
		score := 0
		if e.Place.Known && keys[fmt.Sprintf("%d,%d", e.Place.X, e.Place.Y)] || keys[fmt.Sprint(e.Player)] {
			score = 4
		} else if keys[fmt.Sprint(e.Other)] {
			score = 2
		}
		if score+1 >= bestScore && slices.ContainsFunc(strings.Fields(Describe(g, e)), func(word string) bool {
			return keys[word] && word[0] > '9'
		}) {
			score++
		}
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore {
			best = append(best, i)
		}
	}
	return best
}
