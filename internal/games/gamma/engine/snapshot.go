package engine

import (
	"errors"
	"fmt"
	"math"

	"example.com/rewind/internal/snap"
)

// Snapshot appends the spec, the players who have moved, and the owners as runs
// of fields, row by row from the bottom, up to the last field that is held.
func (b *Board) Snapshot(dst []byte) []byte {
	for _, n := range [...]uint32{b.spec.Width, b.spec.Height, b.spec.Players, b.spec.Areas} {
		dst = snap.Uint(dst, uint64(n))
	}
	dst = snap.Len(dst, len(b.seats)-1)
	for _, p := range b.Movers() {
		dst = snap.Bool(snap.Uint(dst, uint64(p)), b.Spent(p))
	}
	var owner Player
	var start, end uint64
	turn := func(to Player) {
		if end > start {
			dst = snap.Uint(snap.Uint(dst, end-start), uint64(owner))
		}
		owner, start = to, end
	}
	for f := range b.Held() {
		at := uint64(f.Y)*uint64(b.spec.Width) + uint64(f.X)
		if at > end {
			turn(0)
			end = at
		}
		if f.Owner != owner {
			turn(f.Owner)
		}
		end++
	}
	turn(0)
	return snap.Uint(dst, 0)
}

// Restore reads what Snapshot wrote. It returns nil once r has failed.
func Restore(r *snap.Reader, maxFields uint64) *Board {
	number := func() uint32 {
		n := r.Uint()
		if n > math.MaxUint32 {
			r.Fail(fmt.Errorf("%d does not fit 32 bits", n))
		}
		return uint32(n)
	}
	b, err := New(Spec{number(), number(), number(), number()}, maxFields)
	if err != nil {
		r.Fail(err)
		return nil
	}
	for range r.Len() {
		if p, spent := Player(number()), r.Bool(); b.exists(p) {
			s := b.enrol(p)
			b.seats[s].spent = spent
		}
	}
	var at uint64
	for run := r.Uint(); run > 0; run = r.Uint() {
		owner := Player(number())
		if run > b.spec.Fields()-at || owner != 0 && b.seat(owner) == 0 {
			r.Fail(errors.New("a run of fields leaves the board, or belongs to no player"))
			return nil
		}
		for i := uint32(at); owner != 0 && i < uint32(at+run); i++ {
			b.Put(Field{i % b.spec.Width, i / b.spec.Width, owner})
		}
		at += run
	}
	for _, s := range b.seats {
		if uint32(s.areas) > b.spec.Areas {
			r.Fail(fmt.Errorf("player %d has %d areas, and the limit is %d", s.player, s.areas, b.spec.Areas))
		}
	}
	if r.Err() != nil {
		return nil
	}
	return b
}

// Put gives an empty field to a player whatever the area limit says, which is how a
// position is rebuilt in any order. It ignores a field that is taken or off the board.
func (b *Board) Put(f Field) {
	if b.exists(f.Owner) && b.Inside(f.X, f.Y) && b.labels[b.cell(f.X, f.Y)] == 0 {
		b.place(b.enrol(f.Owner), f.X, f.Y)
	}
}
