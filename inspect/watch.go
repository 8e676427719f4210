package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// A Stop is a breakpoint or a watchpoint. It hits on the steps where a search should
// stop.
type Stop interface {
	// Arm returns a function that reports whether the Stop hits on the cursor's current
	// step. Call it once after each step forward.
	Arm(c *replay.Cursor) (hit func() bool, err error)
}

// A Filter selects events. An empty field matches every event. As a Stop, it hits on
// each step that has a matching event.
type Filter struct {
	Kinds   []string
	Players []game.Player // Matches an event's Player or its Other.
	Team    string
	Room    string
	Place   game.Place
}

// Match reports whether the filter selects the event.
func (f *Filter) Match(e *game.Event) bool {
	return (len(f.Kinds) == 0 || slices.Contains(f.Kinds, e.Kind)) &&
		(len(f.Players) == 0 || slices.Contains(f.Players, e.Player) || slices.Contains(f.Players, e.Other)) &&
		(f.Team == "" || f.Team == e.Team) && (f.Room == "" || f.Room == e.Room) &&
		(!f.Place.Known || f.Place == e.Place)
}

// Arm implements [Stop].
func (f *Filter) Arm(c *replay.Cursor) (func() bool, error) {
	out := &c.Step().Output
	return func() bool {
		for i := range out.Events {
			if f.Match(&out.Events[i]) {
				return true
			}
		}
		return false
	}, nil
}

// A Watch is a Stop on a state path. Without an operator, it hits on each step that
// changes anything under the path. With an operator, it hits on each step in which the
// comparison becomes true.
type Watch struct {
	Path  string
	Op    string // "", "==", "!=", "<", "<=", ">" or ">=".
	Value game.Value
}

var watchSyntax = regexp.MustCompile(`^\s*([^<>=!]*[^<>=!\s])\s*(?:(==|!=|<=|>=|<|>|=)\s*([^<>=\s].*?))?\s*$`)

// ParseWatch reads "players.7.level" or "players.7.inventory.food < 2". A value
// is a number, true, false, absent, unknown, or a text with or without quotes.
func ParseWatch(text string) (Watch, error) {
	parts := watchSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Watch{}, fmt.Errorf("%q is not a path, or a comparison such as players.7.level >= 3", safetext.Clip(text, 80))
	}
	w := Watch{Path: parts[1], Op: parts[2]}
	if w.Op == "=" {
		w.Op = "=="
	}
	if w.Op != "" {
		w.Value = parseValue(parts[3])
	}
	if strings.ContainsAny(w.Op, "<>") && w.Value.Kind != game.Number {
		return Watch{}, fmt.Errorf("%s compares numbers, and %q is not one", w.Op, safetext.Clip(parts[3], 40))
	}
	return w, nil
}

func parseValue(word string) game.Value {
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return game.Int(n)
	}
	for _, v := range []game.Value{game.Bool(true), game.Bool(false), {Kind: game.Absent}, {Kind: game.Unknown}} {
		if word == v.String() {
			return v
		}
	}
	if text, err := strconv.Unquote(word); err == nil {
		return game.String(text)
	}
	return game.String(word)
}

// String writes the watch as ParseWatch reads it.
func (w Watch) String() string {
	if w.Op == "" {
		return w.Path
	}
	return fmt.Sprint(w.Path, " ", w.Op, " ", w.Value)
}

// Arm implements [Stop].
func (w Watch) Arm(c *replay.Cursor) (func() bool, error) {
	node, err := Lookup(c.Machine(), w.Path)
	if err != nil {
		return nil, err
	}
	if w.Op == "" {
		p, step := newProbe(w.Path, node), c.Step()
		return func() bool { return p.changedBy(step, nil) }, nil
	}
	last := node.Value()
	return func() bool {
		was := last
		last = node.Value()
		return last != was && w.Holds(last) && !w.Holds(was)
	}, nil
}

// Holds reports whether the comparison is true of a value. The watch must have an operator.
func (w Watch) Holds(v game.Value) bool {
	if w.Op == "==" || w.Op == "!=" {
		return (v == w.Value) == (w.Op == "==")
	}
	order := cmp.Compare(v.Int, w.Value.Int)
	return v.Kind == game.Number &&
		(order < 0 && w.Op[0] == '<' || order > 0 && w.Op[0] == '>' || order == 0 && len(w.Op) == 2)
}

// arm calls Arm on all the stops. The function that it returns gives the index of the
// first stop that hits, or -1.
func arm(c *replay.Cursor, stops []Stop) (func() int, error) {
	tests := make([]func() bool, len(stops))
	for i, stop := range stops {
		var err error
		if tests[i], err = stop.Arm(c); err != nil {
			return nil, err
		}
	}
	return func() int {
		hit := -1
		for i := len(tests) - 1; i >= 0; i-- {
			if tests[i]() {
				hit = i
			}
		}
		return hit
	}, nil
}

// Forward moves the cursor on to the next step on which a stop hits, and
// returns that stop's index. If there is none it goes to the end and returns -1.
func Forward(ctx context.Context, c *replay.Cursor, stops ...Stop) (int, error) {
	test, err := arm(c, stops)
	if err != nil {
		return -1, err
	}
	for c.Next() {
		if hit := test(); hit >= 0 {
			return hit, nil
		}
		if interrupted(ctx, c) {
			return -1, ctx.Err()
		}
	}
	return -1, c.Err()
}

// Backward moves the cursor back to the latest earlier step on which a stop
// hits, and returns that stop's index. If there is none it goes to the start
// and returns -1. If it is interrupted, the cursor stays where it was.
func Backward(ctx context.Context, c *replay.Cursor, stops ...Stop) (int, error) {
	from, found, hit := c.At(), min(0, c.At()), -1
	err := backwards(ctx, c, from-1, func(last int64) (bool, error) {
		test, err := arm(c, stops)
		for err == nil && c.At() < last && c.Next() && c.At() <= last {
			if i := test(); i >= 0 {
				found, hit = c.At(), i
			}
		}
		return hit < 0, err
	})
	if err != nil {
		found, hit = from, -1
	}
	return hit, errors.Join(err, c.SeekStep(found))
}

// backwards searches the steps up to last in ranges, starting with the latest range,
// so that each step is run only once. For each range, it puts the cursor just before
// the range and calls scan with the range's last step. It continues while scan asks
// for more. The first ranges are short, since a step may take much longer to examine
// than to run, and what is wanted is often near.
func backwards(ctx context.Context, c *replay.Cursor, last int64, scan func(last int64) (more bool, err error)) error {
	const growth, longestShortRange = 16, 4096
	for more, length := true, int64(16); more && last >= 0; length = min(length, longestShortRange) * growth {
		if err := ctx.Err(); err != nil {
			return err
		}
		if length > longestShortRange || c.SeekStep(max(last-length, -1)) != nil {
			if err := c.Retreat(last - 1); err != nil {
				return err
			}
		}
		from := c.At()
		var err error
		if more, err = scan(last); err != nil || c.Err() != nil {
			return cmp.Or(err, c.Err())
		}
		last = from
	}
	return nil
}
