package game

import (
	"encoding/json"
	"strconv"
	"strings"
)

// A Node is a live handle on one path of a machine's state tree, such as
// players.7.inventory.food. It stays good for as long as its machine does,
// across steps and restores, and always tells the present value. So a path is
// resolved once and then read cheaply at every step.
type Node interface {
	// Value returns what is at this path now.
	Value() Value
	// Keys lists the children of a branch, in a stable order. No key holds a dot.
	Keys() []string
	// Child returns the node under key, whether or not it exists just now. It
	// returns nil for a key that can never exist.
	Child(key string) Node
}

// Resolve follows a dotted path from root; "" is root itself. It returns nil
// if the path can never exist.
func Resolve(root Node, path string) Node {
	if path == "" {
		return root
	}
	for key := range strings.SplitSeq(path, ".") {
		if root = root.Child(key); root == nil {
			return nil
		}
	}
	return root
}

// A ValueKind is the type of a [Value].
type ValueKind uint8

// The kinds of value.
const (
	Absent  ValueKind = iota // Nothing is at this path now.
	Unknown                  // Something is, but the traffic does not tell what.
	Branch                   // The node has children.
	Number                   // An integer, in Int.
	Text                     // A string, in Text.
	Flag                     // True when Int is 1.
)

// A Value is what is at one path. Values compare with ==.
type Value struct {
	Kind ValueKind
	Int  int64
	Text string
}

// Int returns a number as a value.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](n T) Value {
	return Value{Kind: Number, Int: int64(n)}
}

// String returns a text as a value.
func String(s string) Value { return Value{Kind: Text, Text: s} }

// Bool returns a flag as a value.
func Bool(b bool) Value {
	if b {
		return Value{Kind: Flag, Int: 1}
	}
	return Value{Kind: Flag}
}

// String shows the value. A text is quoted, so it is safe on a terminal.
func (v Value) String() string {
	switch v.Kind {
	case Unknown:
		return "unknown"
	case Branch:
		return "{…}"
	case Number:
		return strconv.FormatInt(v.Int, 10)
	case Text:
		return strconv.Quote(v.Text)
	case Flag:
		return strconv.FormatBool(v.Int != 0)
	default:
		return "absent"
	}
}

// MarshalJSON gives a number, string or boolean; null for an absent value, the
// string "unknown" for an unknown one, and {} for a branch.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.Kind {
	case Absent:
		return []byte("null"), nil
	case Unknown:
		return []byte(`"unknown"`), nil
	case Branch:
		return []byte("{}"), nil
	case Text:
		return json.Marshal(v.Text)
	default:
		return []byte(v.String()), nil
	}
}
