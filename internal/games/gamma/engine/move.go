package engine

import "slices"

// A Verdict says that a move is legal, or the first reason why it is not.
type Verdict uint8

// The verdicts.
const (
	Legal        Verdict = iota
	NoSuchPlayer         // The number is 0, or above the number of players.
	OffBoard
	Occupied    // A normal move on a field that is taken.
	GoldenSpent // The player has made their golden move.
	EmptyField  // A golden move on an empty field.
	OwnField    // A golden move on one's own field.
	MoverLimit  // The field would start one area too many.
	VictimLimit // The victim's area would split into too many.
)

// CheckMove judges a normal move without making it.
func (b *Board) CheckMove(p Player, x, y uint32) Verdict {
	switch {
	case !b.exists(p):
		return NoSuchPlayer
	case !b.Inside(x, y):
		return OffBoard
	case b.labels[b.cell(x, y)] != 0:
		return Occupied
	}
	if s := b.seat(p); b.atLimit(s) && !b.touches(b.cell(x, y), s) {
		return MoverLimit
	}
	return Legal
}

// Move makes a normal move if it is legal.
func (b *Board) Move(p Player, x, y uint32) Verdict {
	verdict := b.CheckMove(p, x, y)
	if verdict == Legal {
		b.place(b.enrol(p), x, y)
	}
	return verdict
}

// CheckGolden judges a golden move without making it.
func (b *Board) CheckGolden(p Player, x, y uint32) Verdict {
	switch {
	case !b.exists(p):
		return NoSuchPlayer
	case !b.Inside(x, y):
		return OffBoard
	}
	c, s := b.cell(x, y), b.seat(p)
	switch {
	case b.seats[s].spent:
		return GoldenSpent
	case b.labels[c] == 0:
		return EmptyField
	case b.holder(c) == s:
		return OwnField
	case b.atLimit(s) && !b.touches(c, s):
		return MoverLimit
	case !b.plainlyRemovable(c) && !b.fits(c, b.pieces(c)):
		return VictimLimit
	}
	return Legal
}

// Golden makes a golden move if it is legal.
func (b *Board) Golden(p Player, x, y uint32) Verdict {
	verdict := b.CheckGolden(p, x, y)
	if verdict == Legal {
		s := b.enrol(p)
		b.seats[s].spent, b.seats[s].contacts = true, nil
		b.lift(x, y)
		b.place(s, x, y)
	}
	return verdict
}

// GoldenPossible reports whether a golden move by a player is legal on some field.
func (b *Board) GoldenPossible(p Player) bool {
	s := b.seat(p)
	me := &b.seats[s]
	if !b.exists(p) || me.spent || b.taken == int64(me.fields) {
		return false
	}
	if !b.atLimit(s) {
		return true // Every area has a field that it can lose without splitting.
	}
	if me.deniedAt == b.moves {
		return false
	}
	for i := len(me.contacts) - 1; i >= 0; i-- {
		if c := me.contacts[i]; b.holder(c) == s || !b.touches(c, s) {
			last := len(me.contacts) - 1
			me.contacts[i], me.contacts = me.contacts[last], me.contacts[:last]
		} else if b.plainlyRemovable(c) {
			return true
		}
	}
	if slices.ContainsFunc(me.contacts, func(c cell) bool { return b.fits(c, b.pieces(c)) }) {
		return true
	}
	me.deniedAt = b.moves
	return false
}

// CanMove reports whether a player has a legal move of either kind.
func (b *Board) CanMove(p Player) bool { return b.Free(p) > 0 || b.GoldenPossible(p) }

func (b *Board) enrol(p Player) seatID {
	if b.seat(p) == 0 {
		b.recent = seatID(len(b.seats))
		b.seats, b.seatOf[p] = append(b.seats, seat{player: p}), b.recent
	}
	return b.recent
}

// place gives an empty field to a seat.
func (b *Board) place(s seatID, x, y uint32) {
	c, edges, me := b.cell(x, y), b.edges(x, y), &b.seats[s]
	var met [4]seatID
	var own [4]cell // The first links of them are the seat's cells beside c.
	links := 0
	for side := range len(b.sides) {
		next := c + b.sides[side]
		switch other := b.holder(next); other {
		case s:
			own[links] = next
			links++
		case 0:
			if edges>>side&1 == 0 && !b.touches(next, s) {
				me.frontier++
			}
		default:
			if !slices.Contains(met[:side], other) {
				b.seats[other].frontier--
				b.seats[other].contact(c)
			}
			if met[side] = other; !b.touches(next, s) {
				me.contact(next)
			}
		}
	}
	if links > 0 {
		me.frontier--
	}
	b.join(c, s, own[:links])
	me.fields++
	b.taken++
	b.moves++
}

func (s *seat) contact(c cell) {
	if !s.spent {
		s.contacts = append(s.contacts, c)
	}
}

// join makes one area of a cell and the seat's cells beside it.
func (b *Board) join(c cell, s seatID, beside []cell) {
	var largest label
	known := true
	for _, next := range beside {
		l := b.labels[next]
		known = known && b.areas[l].searched == indexed
		if b.areas[l].size > b.areas[largest].size {
			largest = l
		}
	}
	if largest == 0 {
		largest = b.newArea(area{seat: s})
	}
	joined := 1
	for _, next := range beside {
		b.cuts.pieces[next]++
		if b.labels[next] != largest {
			b.absorb(largest, next)
			joined++
		}
	}
	b.labels[c], b.holders[c], b.cuts.pieces[c] = largest, s, uint8(len(beside))
	b.areas[largest].size++
	// Closing a loop changes what many cells would split; any other link only
	// gives the cell at each end one more piece to cut off.
	b.areas[largest].searched = searchedIf(known && joined >= len(beside))
}

func searchedIf(known bool) int32 {
	if known {
		return indexed
	}
	return 0
}

// absorb moves the whole area of a cell into another.
func (b *Board) absorb(into label, from cell) {
	old := b.labels[from]
	b.labels[from] = into
	stack := append(b.cuts.queues[0][:0], from)
	for len(stack) > 0 {
		c := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, offset := range b.sides {
			if b.labels[c+offset] == old {
				b.labels[c+offset] = into
				stack = append(stack, c+offset)
			}
		}
	}
	b.cuts.queues[0] = stack
	b.areas[into].size += b.areas[old].size
	b.dropArea(old)
}

// lift empties a field.
func (b *Board) lift(x, y uint32) {
	c := b.cell(x, y)
	s := b.holder(c)
	b.detach(c)
	var met [4]seatID
	for side, offset := range b.sides {
		next, inside := c+offset, b.edges(x, y)>>side&1 == 0
		other := b.holder(next)
		if other != 0 && !slices.Contains(met[:side], other) {
			b.seats[other].frontier++
		}
		if met[side] = other; inside && other == 0 && !b.touches(next, s) {
			b.seats[s].frontier--
		}
	}
	b.seats[s].fields--
	b.taken--
}

// detach takes a cell out of its area, and gives each piece but one a new label.
func (b *Board) detach(c cell) {
	l := b.labels[c]
	seeds, count := b.seeds(c)
	var lesser []piece
	if count > 1 && (b.areas[l].searched != indexed || b.cuts.pieces[c] > 1) {
		lesser = b.race(c, seeds[:count])
	}
	links := uint8(0)
	for _, offset := range b.sides {
		if b.labels[c+offset] == l {
			b.cuts.pieces[c+offset]--
			links++
		}
	}
	// The index survives if the cell lay on no loop.
	searched := searchedIf(b.areas[l].searched == indexed && b.cuts.pieces[c] == links)
	for _, p := range lesser {
		own := b.newArea(area{seat: b.areas[l].seat, size: p.size, searched: searched})
		for _, part := range p.parts {
			for _, member := range part {
				b.labels[member] = own
			}
		}
		b.areas[l].size -= p.size
	}
	b.labels[c], b.holders[c], b.areas[l].searched = 0, 0, searched
	if b.areas[l].size--; b.areas[l].size == 0 {
		b.dropArea(l)
	}
}

func (b *Board) newArea(a area) label {
	b.seats[a.seat].areas++
	if last := len(b.unused) - 1; last >= 0 {
		l := b.unused[last]
		b.areas[l], b.unused = a, b.unused[:last]
		return l
	}
	b.areas = append(b.areas, a)
	return label(len(b.areas) - 1)
}

func (b *Board) dropArea(l label) {
	b.seats[b.areas[l].seat].areas--
	b.unused = append(b.unused, l)
}
