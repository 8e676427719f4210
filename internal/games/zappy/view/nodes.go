package view

import (
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A leaf is a node with no children.
type leaf func() game.Value

func (l leaf) Value() game.Value    { return l() }
func (leaf) Keys() []string         { return nil }
func (leaf) Child(string) game.Node { return nil }

// A record is a branch with fixed keys, of which it lists those present.
type record struct {
	exists  func() bool
	entries []entry
}

type entry struct {
	key  string
	node game.Node
}

func (r record) Value() game.Value { return branch(r.exists()) }

func (r record) Keys() (keys []string) {
	for _, e := range r.entries {
		if e.node.Value().Kind != game.Absent {
			keys = append(keys, e.key)
		}
	}
	return keys
}

func (r record) Child(key string) game.Node {
	for _, e := range r.entries {
		if e.key == key {
			return e.node
		}
	}
	return nil
}

// A table is a branch whose keys come and go.
type table struct {
	exists func() bool
	keys   func() []string
	child  func(key string) game.Node
}

func (t table) Value() game.Value          { return branch(t.exists()) }
func (t table) Keys() []string             { return t.keys() }
func (t table) Child(key string) game.Node { return t.child(key) }

// numbered returns a table whose keys are numbers from 0.
func numbered(exists func() bool, keys func() []string, child func(n int) game.Node) table {
	return table{exists, keys, func(key string) game.Node {
		if n, ok := natural(key); ok {
			return child(n)
		}
		return nil
	}}
}

func natural(key string) (int, bool) {
	n, ok := wire.Number([]byte(key))
	return n, ok && n >= 0
}

func upTo(n int) (keys []string) {
	for i := range n {
		keys = append(keys, strconv.Itoa(i))
	}
	return keys
}

func always() bool { return true }

func branch(exists bool) game.Value { return only(exists, game.Value{Kind: game.Branch}) }

// only returns v if it is present.
func only(present bool, v game.Value) game.Value {
	if present {
		return v
	}
	return game.Value{}
}

// known returns v if the traffic tells it.
func known(told bool, v game.Value) game.Value {
	if told {
		return v
	}
	return game.Value{Kind: game.Unknown}
}

func count[T ~int | ~int32](n T) game.Value { return known(n != Unknown, game.Int(n)) }

func positive(n int) game.Value { return known(n > 0, game.Int(n)) }

func turn(t game.Time) game.Value { return known(t != Unknown, game.Int(t/wire.Unit)) }
