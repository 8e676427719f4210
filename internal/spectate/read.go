package spectate

import (
	"slices"
	"strconv"

	"example.com/rewind/game"
)

// A Reader reads a state tree or a view leniently: what is absent, or of
// another kind, is zero. Boards and screens use it so that they draw the
// machine's own tree and a streamed one alike. Numbers may be anything that a
// server sent, so bound them before looping or allocating.
type Reader struct{ Node game.Node }

// At returns the reader of a path below this one.
func (r Reader) At(path string) Reader {
	if r.Node == nil {
		return r
	}
	return Reader{game.Resolve(r.Node, path)}
}

// Item returns the reader of the child whose key is a number.
func (r Reader) Item(n int) Reader { return r.At(strconv.Itoa(n)) }

// Value returns what is at a path; "" is the reader's own node.
func (r Reader) Value(path string) game.Value {
	if node := r.At(path).Node; node != nil {
		return node.Value()
	}
	return game.Value{}
}

// Has reports whether anything is at a path.
func (r Reader) Has(path string) bool { return r.Value(path).Kind != game.Absent }

// Int returns the number at a path.
func (r Reader) Int(path string) int { return int(r.Value(path).Int) }

// Bool returns the flag at a path.
func (r Reader) Bool(path string) bool { return r.Value(path) == game.Bool(true) }

// Text returns the text at a path. It is as the server sent it: see package plain.
func (r Reader) Text(path string) string { return r.Value(path).Text }

// Keys lists the children.
func (r Reader) Keys() []string {
	if r.Node == nil {
		return nil
	}
	return r.Node.Keys()
}

// Numbers lists the keys that are numbers, rising.
func (r Reader) Numbers() []int {
	var numbers []int
	for _, key := range r.Keys() {
		if n, err := strconv.Atoi(key); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}
