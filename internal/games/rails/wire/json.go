package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"unicode/utf8"
)

// This file is used in place of encoding/json for two reasons.
//
// Speed: every player reads layer 1 at every tick. BenchmarkJSON shows that
// encoding/json takes about three times as long to write that reply, and about
// twice as long to read it.
//
// The protocol: keys must match in exact case, a password is replaced without
// changing the other bytes of its message, and replies must be ASCII only.

// MaxDepth is how deeply the JSON of a body may nest.
const MaxDepth = 32

// A value is the text of one JSON value, or nil for a key that is absent. The
// methods assume valid JSON; on other text they give wrong results, but never
// panic or hang.
type value []byte

// parseBody checks a message's body, and returns the object that it holds.
func parseBody(body []byte) (value, error) {
	if len(body) == 0 {
		return value("{}"), nil
	}
	body = bytes.Trim(body, " \t\r\n")
	if _, depth := span(body); depth > MaxDepth {
		return nil, fmt.Errorf("the body nests deeper than %d levels", MaxDepth)
	}
	switch {
	case !utf8.Valid(body):
		return nil, errors.New("the body is not UTF-8")
	case !json.Valid(body):
		return nil, errors.New("the body is not valid JSON")
	case body[0] != '{':
		return nil, errors.New("the body is not a JSON object")
	}
	return body, nil
}

// filler marks what stands between values.
var filler = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ',': true, ':': true}

// span measures the value that b starts with.
func span(b []byte) (size, deepest int) {
	depth := 0
	for i := 0; i < len(b); i++ {
		switch c := b[i]; c {
		case '"':
			for i++; i < len(b) && b[i] != '"'; i++ {
				if b[i] == '\\' {
					i++
				}
			}
			if depth == 0 {
				return min(i+1, len(b)), 0
			}
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, deepest
			} else if depth < 0 {
				return i, 0
			}
		default:
			if depth == 0 && filler[c] {
				return i, 0
			}
		}
	}
	return len(b), deepest
}

// next cuts the next value from the inside of an array or object. It gives nil at the end.
func next(b []byte) (v value, rest []byte) {
	for len(b) > 0 && filler[b[0]] {
		b = b[1:]
	}
	size, _ := span(b)
	if size == 0 {
		return nil, nil
	}
	return b[:size], b[size:]
}

func (v value) starts(c byte) bool { return len(v) > 0 && v[0] == c }

// null reports whether the value is null or absent.
func (v value) null() bool { return len(v) == 0 || v[0] == 'n' }

// items yields the items of an array.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.starts('[') {
			return
		}
		for item, rest := next(v[1:]); item != nil && yield(item); {
			item, rest = next(rest)
		}
	}
}

type member struct {
	key   []byte // Unquoted.
	value value
}

// An object is the members of a JSON object, in the order written.
type object []member

// members appends an object's members to dst.
func (v value) members(dst object) object {
	if !v.starts('{') {
		return dst
	}
	for key, rest := next(v[1:]); key != nil; key, rest = next(rest) {
		var item value
		item, rest = next(rest)
		dst = append(dst, member{key.unquote(), item})
	}
	return dst
}

// get returns the value of a key; as in Python, the last of several.
func (o object) get(key string) value {
	for i := len(o) - 1; i >= 0; i-- {
		if string(o[i].key) == key {
			return o[i].value
		}
	}
	return nil
}

func (v value) unquote() []byte {
	if len(v) >= 2 && bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	var text string
	if json.Unmarshal(bytes.Clone(v), &text) != nil {
		return nil
	}
	return []byte(text)
}

func (v value) text() (string, bool) {
	if !v.starts('"') {
		return "", false
	}
	return string(v.unquote()), true
}

// integer reads a whole number, which may be written 3.0. One beyond 32 bits is clamped,
// so that it is not a valid id on any platform.
func (v value) integer() (int, bool) {
	digits, _, _ := bytes.Cut(v, []byte("."))
	if len(bytes.TrimRight(v[len(digits):], "0")) > 1 {
		return 0, false
	}
	digits, negative := bytes.CutPrefix(digits, []byte("-"))
	var n int64
	for _, c := range digits {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = min(n*10+int64(c-'0'), math.MaxInt32)
	}
	if negative {
		n = -n
	}
	return int(n), len(digits) > 0
}

// A writer appends JSON. Keys and items put in their own commas.
type writer []byte

func (w writer) comma() writer {
	if last := w[len(w)-1]; last != '{' && last != '[' {
		return append(w, ',')
	}
	return w
}

func (w writer) raw(text string) writer { return append(w, text...) }

func (w writer) key(key string) writer {
	return append(append(append(w.comma(), '"'), key...), '"', ':')
}

func (w writer) number(n int) writer {
	if n >= 0 && n < 10 {
		return append(w, byte('0'+n))
	}
	return strconv.AppendInt(w, int64(n), 10)
}

func (w writer) int(key string, n int) writer { return w.key(key).number(n) }

// intOrNull writes 0 as null.
func (w writer) intOrNull(key string, n int) writer {
	if n == 0 {
		return w.key(key).raw("null")
	}
	return w.int(key, n)
}

func (w writer) pair(key string, a, b int) writer {
	return w.key(key).raw("[").number(a).raw(",").number(b).raw("]")
}

func (w writer) text(key, text string) writer { return w.key(key).quote(text) }

// quote writes ASCII only, as the course's server does: clients count characters as bytes.
func (w writer) quote(text string) writer {
	w = append(w, '"')
	start := 0
	for i, r := range text {
		if r >= ' ' && r < utf8.RuneSelf && r != '"' && r != '\\' {
			continue
		}
		w = append(w, text[start:i]...)
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
		switch {
		case r == '"' || r == '\\':
			w = append(w, '\\', byte(r))
		case r > 0xffff:
			w = fmt.Appendf(w, `\u%04x\u%04x`, 0xd800+(r-0x10000)>>10, 0xdc00+r&0x3ff)
		default:
			w = fmt.Appendf(w, `\u%04x`, r)
		}
	}
	return append(append(w, text[start:]...), '"')
}
