// Package snap writes and reads the variable-length integers and strings of
// which snapshots and journal blocks are made. The bytes are the same on every
// platform. Reading never panics, and never allocates more than its input holds.
package snap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Integer is any integer type that fits an int64.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32
}

// Int appends a signed integer.
func Int[T Integer](dst []byte, n T) []byte { return binary.AppendVarint(dst, int64(n)) }

// Uint appends an unsigned integer.
func Uint(dst []byte, n uint64) []byte { return binary.AppendUvarint(dst, n) }

// Len appends the length of a list; [Reader.Len] reads it.
func Len(dst []byte, n int) []byte { return Uint(dst, uint64(n)) }

// Bool appends a flag.
func Bool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Text appends a length and that many bytes.
func Text[T ~string | ~[]byte](dst []byte, text T) []byte {
	return append(Len(dst, len(text)), text...)
}

var errShort = errors.New("the data ends too soon")

// A Reader reads values in the order written. After the first fault every
// value is zero (or the least allowed), so a caller checks once, with Done.
type Reader struct {
	data []byte
	at   int
	err  error
}

// NewReader reads from data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Fail records a fault, unless there is one already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err, r.at = err, len(r.data)
	}
}

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return r.at < len(r.data) }

func (r *Reader) left() int { return len(r.data) - r.at }

// Done returns the first fault, or an error if bytes are left over.
func (r *Reader) Done() error {
	if r.More() {
		r.Fail(fmt.Errorf("%d bytes are left over", r.left()))
	}
	return r.err
}

// Uint reads what [Uint] wrote.
func (r *Reader) Uint() uint64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 {
		r.at++
		return uint64(r.data[r.at-1])
	}
	return r.long()
}

func (r *Reader) long() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.Fail(errShort)
		return 0
	}
	r.at += size
	return n
}

// Int64 reads what [Int] wrote.
func (r *Reader) Int64() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Range reads what [Int] wrote, which must be from low to high.
func (r *Reader) Range(low, high int) int {
	n := r.Int64()
	if n < int64(low) || n > int64(high) {
		r.Fail(fmt.Errorf("found %d where %d to %d is expected", n, low, high))
		return low
	}
	return int(n)
}

// Int reads what [Int] wrote, which must fit 32 bits.
func (r *Reader) Int() int { return r.Range(math.MinInt32, math.MaxInt32) }

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Len reads the length of a list whose items take at least one byte each.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(r.left()) {
		r.Fail(fmt.Errorf("a length of %d is claimed, but only %d bytes are left", n, r.left()))
		return 0
	}
	return int(n)
}

// Bytes reads what [Text] wrote. The result shares the reader's memory.
func (r *Reader) Bytes() []byte {
	n := r.Len()
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

// Text reads what [Text] wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Rest reads all that is left. The result shares the reader's memory.
func (r *Reader) Rest() []byte {
	rest := r.data[r.at:]
	r.at = len(r.data)
	return rest
}
