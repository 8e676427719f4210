package frame

import (
	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
)

// A Digest sums up what the steps of one block sent. The zero value is ready for use.
type Digest struct {
	hash    *xxhash.Digest
	pending []byte // Hashing is much faster in large pieces.
}

// Add adds what one step sent.
func (d *Digest) Add(out *game.Output) {
	if d.pending = append(d.pending, out.Encoded()...); len(d.pending) >= 8<<10 {
		d.drain()
	}
}

func (d *Digest) drain() {
	if d.hash == nil {
		d.hash = xxhash.New()
	}
	_, _ = d.hash.Write(d.pending) // It cannot fail.
	d.pending = d.pending[:0]
}

// Take returns the digest of all that was added, and starts afresh.
func (d *Digest) Take() uint64 {
	d.drain()
	defer d.hash.Reset()
	return d.hash.Sum64()
}

// Cost estimates the work of replaying a step that read and wrote so many
// bytes, in units of the cheapest step. Keyframes are spaced by it.
func Cost(bytes int) int { return 1 + bytes/64 }
