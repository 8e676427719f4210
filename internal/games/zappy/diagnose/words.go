package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/report"
)

// clues gathers lines of evidence in any order.
type clues []inspect.Clue

func newClue(m moment, format string, args ...any) inspect.Clue {
	return inspect.Clue{Time: m.time, Step: m.step(), Text: fmt.Sprintf(format, args...)}
}

// clue adds one, unless its moment never came.
func (c *clues) clue(m moment, format string, args ...any) {
	if m.happened() {
		*c = append(*c, newClue(m, format, args...))
	}
}

func (c clues) sorted() []inspect.Clue {
	slices.SortStableFunc(c, func(a, b inspect.Clue) int { return cmp.Compare(a.Step, b.Step) })
	return c
}

func count[T ~int | ~int32 | ~int64](n T, noun string) string { return report.Count(int64(n), noun) }

func number[T ~int | ~int32 | ~int64](n T) string { return report.Number(int64(n)) }

func tileName(at game.Place) string { return fmt.Sprintf("(%d,%d)", at.X, at.Y) }

// on returns " on (7,2)", or nothing for a place that is not known.
func on(at game.Place) string {
	if !at.Known {
		return ""
	}
	return " on " + tileName(at)
}

func ritualName(level int) string { return fmt.Sprintf("%d→%d", level, level+1) }

// stones returns "2 linemate and 1 sibur".
func stones(stock wire.Stock) string {
	var parts []string
	for r := wire.Linemate; r < wire.Resources; r++ {
		if stock[r] > 0 {
			parts = append(parts, fmt.Sprint(stock[r], " ", r))
		}
	}
	return phrase.List(parts)
}

// String returns the command as it is sent, less a broadcast's text.
func (a action) String() string {
	if a.verb == wire.NoVerb {
		return "an unknown command"
	}
	return wire.Command{Verb: a.verb, Object: a.object}.String()
}

// groupBy splits items into groups with the same key, in the order of their first members.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
