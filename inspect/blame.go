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
	// Trigger describes what started the step. Events are the step's events that are
	// relevant to the path.
	Trigger string   `json:"trigger"`
	Timer   bool     `json:"timer"` // Whether a timer started the step.
	Events  []string `json:"events"`
	// Players are the players who acted in these events.
	Players []game.Player `json:"players"`
	// Draws describe the step's random draws that are relevant to the path.
	Draws []string `json:"draws"`
}

// Blame calls yield for each step up to last that changed anything under path. It
// starts with the newest step, and stops when yield returns false. It moves the
// cursor.
func Blame(ctx context.Context, c *replay.Cursor, path string, last int64, yield func(Edit) bool) error {
	node, err := Lookup(c.Machine(), path)
	if err != nil {
		return err
	}
	p, step := emptyProbe(nil, path, node), c.Step()
	return backwards(ctx, c, last, func(last int64) (bool, error) {
		var edits []Edit
		var changes []Change
		for p.catchUp(); c.At() < last && c.Next() && c.At() <= last; {
			if p.changedBy(step, &changes); len(changes) > 0 {
				slices.SortFunc(changes, func(a, b Change) int { return comparePaths(a.Path, b.Path) })
				edits, changes = append(edits, newEdit(c, changes)), nil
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
	const shown = 8 // A step that generates a map has thousands of events and draws.
	s := c.Step()
	edit := Edit{
		Step: s.Number, Time: c.Turn(), Changes: changes, Trigger: Trigger(c), Timer: s.Input.Kind == game.Timer && !s.Lost,
		Events: []string{}, Players: []game.Player{}, Draws: []string{},
	}
	events := s.Output.Events
	bearing := relevantEvents(c.Recording().Game(), events, changes)
	for _, i := range bearing[:min(len(bearing), shown)] {
		edit.Events = append(edit.Events, Describe(c.Recording().Game(), events[i]))
		if p := events[i].Player; p != game.Nobody && !slices.Contains(edit.Players, p) {
			edit.Players = append(edit.Players, p)
		}
	}
	for i, d := range s.Draws {
		// If there are many draws, keep only those made just before one of these events.
		if _, led := slices.BinarySearch(bearing, s.DrawnAt[i]); (led || len(events) <= 1) && len(edit.Draws) < shown {
			edit.Draws = append(edit.Draws, DescribeDraw(d))
		}
	}
	return edit
}

// DescribeDraw describes a random draw in a few words.
func DescribeDraw(d record.Draw) string {
	return fmt.Sprintf("drew %d of 0 to %d for %q", d.Value, d.Bound-1, d.Purpose)
}

// relevantEvents returns the indexes of the events that are most relevant to the
// changed paths. An event is relevant if its place, its players or its words appear
// among the keys of the paths.
func relevantEvents(g game.Game, events []game.Event, changes []Change) []int {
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
