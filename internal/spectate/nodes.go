package spectate

import "example.com/rewind/game"

// A Leaf is a node whose value is computed at each reading.
type Leaf func() game.Value

// Value implements [game.Node].
func (l Leaf) Value() game.Value { return l() }

// Keys implements [game.Node].
func (Leaf) Keys() []string { return nil }

// Child implements [game.Node].
func (Leaf) Child(string) game.Node { return nil }

// A Record is a branch with fixed keys, in this order. It is absent while all its children are.
type Record []Entry

// An Entry is one child of a [Record].
type Entry struct {
	Key  string
	Node game.Node
}

// Value implements [game.Node].
func (r Record) Value() game.Value {
	for _, e := range r {
		if e.Node.Value().Kind != game.Absent {
			return game.Value{Kind: game.Branch}
		}
	}
	return game.Value{}
}

// Keys implements [game.Node].
func (r Record) Keys() []string {
	var keys []string
	for _, e := range r {
		if e.Node.Value().Kind != game.Absent {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// Child implements [game.Node].
func (r Record) Child(key string) game.Node {
	for _, e := range r {
		if e.Key == key {
			return e.Node
		}
	}
	return nil
}

// With returns the record with one more child.
func (r Record) With(key string, node game.Node) Record {
	return append(r[:len(r):len(r)], Entry{key, node})
}

// Leaf returns the record with one more leaf.
func (r Record) Leaf(key string, value func() game.Value) Record { return r.With(key, Leaf(value)) }

// A List is a branch whose keys come and go.
type List struct {
	List func() []string            // The keys that exist now.
	Item func(key string) game.Node // Nil for a key that can never exist.
}

// Value implements [game.Node].
func (List) Value() game.Value { return game.Value{Kind: game.Branch} }

// Keys implements [game.Node].
func (l List) Keys() []string { return l.List() }

// Child implements [game.Node].
func (l List) Child(key string) game.Node { return l.Item(key) }
