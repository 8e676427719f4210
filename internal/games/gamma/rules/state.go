package rules

import (
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/spectate"
)

const fieldsKey = "fields"

// FieldKey returns a field's key in the state tree.
func FieldKey(x, y uint32) string {
	return strconv.FormatUint(uint64(x), 10) + "," + strconv.FormatUint(uint64(y), 10)
}

// ParseFieldKey reads what FieldKey wrote.
func ParseFieldKey(key string) (x, y uint32, ok bool) {
	left, right, _ := strings.Cut(key, ",")
	column, errX := strconv.ParseUint(left, 10, 32)
	row, errY := strconv.ParseUint(right, 10, 32)
	return uint32(column), uint32(row), errX == nil && errY == nil
}

// State implements [game.Machine].
func (w *World) State() game.Node { return w.View(spectate.Public) }

// View implements [spectate.Source]. Gamma has no secrets, so views differ only in "you".
func (w *World) View(viewer game.Player) game.Node {
	spec := func(get func(engine.Spec) uint32) func() game.Value {
		return when(func() bool { return w.board != nil }, func() game.Value { return game.Int(get(w.board.Spec())) })
	}
	turns := func() bool { return w.current != 0 }
	return spectate.Record{}.
		Leaf("width", spec(func(s engine.Spec) uint32 { return s.Width })).
		Leaf("height", spec(func(s engine.Spec) uint32 { return s.Height })).
		Leaf("seats", spec(func(s engine.Spec) uint32 { return s.Players })).
		Leaf("area_limit", spec(func(s engine.Spec) uint32 { return s.Areas })).
		Leaf("phase", func() game.Value { return game.String([...]string{"lobby", "playing", "over"}[w.phase]) }).
		Leaf("current", when(turns, func() game.Value { return game.Int(w.current) })).
		Leaf("can_golden", when(turns, func() game.Value { return game.Bool(w.board.GoldenPossible(w.current)) })).
		Leaf("winner", when(func() bool { return w.winner != "" }, func() game.Value { return game.String(w.winner) })).
		Leaf("you", when(func() bool { return viewer != spectate.Public }, func() game.Value { return game.Int(viewer) })).
		With("players", spectate.List{List: w.playerKeys, Item: w.playerNode}).
		With(fieldsKey, spectate.List{List: w.fieldKeys, Item: w.fieldNode})
}

// when makes a value absent unless a condition holds.
func when(holds func() bool, value func() game.Value) func() game.Value {
	return func() game.Value {
		if holds() {
			return value()
		}
		return game.Value{}
	}
}

// listed reports whether the tree has a player. In a game with very many players, it
// leaves out those who have not taken part yet.
func (w *World) listed(p engine.Player) bool {
	if w.board == nil || uint32(p) > w.board.Spec().Players {
		return false
	}
	if w.board.Spec().Players > wire.MaxSeats {
		return p == w.current || w.board.HasMoved(p)
	}
	return w.name(p) != ""
}

func (w *World) playerKeys() []string {
	if w.board == nil {
		return nil
	}
	players := append(w.board.Movers(), w.current)
	for p := range min(w.board.Spec().Players, wire.MaxSeats) {
		players = append(players, engine.Player(p+1))
	}
	slices.Sort(players)
	var keys []string
	for _, p := range slices.Compact(players) {
		if p != 0 && w.listed(p) {
			keys = append(keys, strconv.FormatUint(uint64(p), 10))
		}
	}
	return keys
}

func (w *World) playerNode(key string) game.Node {
	n, err := strconv.ParseUint(key, 10, 32)
	if err != nil || n == 0 {
		return nil
	}
	p := engine.Player(n)
	listed := func() bool { return w.listed(p) }
	return spectate.Record{}.
		Leaf("name", when(listed, func() game.Value { return game.String(w.name(p)) })).
		Leaf("busy", when(listed, func() game.Value { return game.Int(w.board.Busy(p)) })).
		Leaf("free", when(listed, func() game.Value { return game.Int(w.board.Free(p)) })).
		Leaf("areas", when(listed, func() game.Value { return game.Int(w.board.Areas(p)) })).
		Leaf("golden_used", when(listed, func() game.Value { return game.Bool(w.board.Spent(p)) })).
		Leaf("connected", when(listed, func() game.Value { return game.Bool(w.seats[w.seatFor(p)].conn != 0) }))
}

// fieldKeys lists only the fields that are held, so a large empty board costs nothing.
func (w *World) fieldKeys() []string {
	if w.board == nil {
		return nil
	}
	keys := make([]string, 0, w.board.Taken())
	for f := range w.board.Held() {
		keys = append(keys, FieldKey(f.X, f.Y))
	}
	return keys
}

func (w *World) fieldNode(key string) game.Node {
	x, y, ok := ParseFieldKey(key)
	if !ok {
		return nil
	}
	return spectate.Leaf(func() game.Value {
		if w.board == nil || w.board.Owner(x, y) == 0 {
			return game.Value{}
		}
		return game.Int(w.board.Owner(x, y))
	})
}
