package engine

import (
	"math"
	"slices"
)

// cuts is what it takes to tell into how many pieces an area falls without one
// of its cells. There are three ways, the cheapest first:
//
//  1. The eight cells around it may show that nothing can split.
//  2. A race of searches, one from each side, stops when at most one is still
//     running, and so costs about as much as the lesser pieces hold.
//  3. Once races have cost as much as the area holds, one depth-first search
//     indexes every cell of it. The index lasts until a loop is closed or opened.
type cuts struct {
	pieces []uint8  // By cell; right only in an indexed area.
	marks  []uint32 // By cell; what is above the clock's value at a search's start is its own.
	clock  uint32
	queues [4][]cell
	path   []visit
	last   answer // That of the latest race, which is often asked for twice.
}

// An answer caches the number of pieces that an area has without one cell, and the move
// count at that time.
type answer struct {
	cell   cell
	moves  int64
	pieces int
}

// fits reports whether a cell's holder stays within the limit if its area splits into that
// number of pieces.
func (b *Board) fits(c cell, pieces int) bool {
	return int64(b.seats[b.holder(c)].areas)-1+int64(pieces) <= int64(b.spec.Areas)
}

// plainlyRemovable reports whether a cell's surroundings alone show that its holder can lose it.
func (b *Board) plainlyRemovable(c cell) bool {
	_, count := b.seeds(c)
	return b.fits(c, count)
}

// seeds returns one neighbour from each group of a cell's area that is joined
// within the eight cells around it.
func (b *Board) seeds(c cell) (seeds [4]cell, count int) {
	l, before := b.labels[c], b.sides[3]
	for _, offset := range b.sides {
		if b.labels[c+offset] == l && (b.labels[c+before] != l || b.labels[c+before+offset] != l) {
			seeds[count] = c + offset
			count++
		}
		before = offset
	}
	if count == 0 && b.labels[c+1] == l { // The ring is closed.
		return [4]cell{c + 1}, 1
	}
	return seeds, count
}

// pieces returns how many areas would be left of a cell's area without it.
func (b *Board) pieces(c cell) int {
	seeds, count := b.seeds(c)
	if count <= 1 {
		return count
	}
	if last := b.cuts.last; last.cell == c && last.moves == b.moves {
		return last.pieces
	}
	a := &b.areas[b.labels[c]]
	if a.searched >= a.size {
		b.index(c)
		a.searched = indexed
	}
	if a.searched == indexed {
		return int(b.cuts.pieces[c])
	}
	lesser := b.race(c, seeds[:count])
	for _, queue := range b.cuts.queues[:count] {
		a.searched += int32(len(queue))
	}
	b.cuts.last = answer{c, b.moves, len(lesser) + 1}
	return len(lesser) + 1
}

// Split returns into how many pieces a field's area would fall without it.
func (b *Board) Split(x, y uint32) int {
	if b.Owner(x, y) == 0 {
		return 0
	}
	return b.pieces(b.cell(x, y))
}

// SplitSizes returns the sizes of those pieces, the largest first.
func (b *Board) SplitSizes(x, y uint32) []int {
	if b.Split(x, y) == 0 {
		return nil
	}
	c := b.cell(x, y)
	seeds, count := b.seeds(c)
	sizes := []int{int(b.areas[b.labels[c]].size) - 1}
	for _, p := range b.race(c, seeds[:count]) {
		sizes[0] -= int(p.size)
		sizes = append(sizes, int(p.size))
	}
	slices.SortFunc(sizes, func(a, b int) int { return b - a })
	return sizes
}

// reserve returns a base such that no cell is marked above it, and reserves that number of marks.
func (b *Board) reserve(marks uint32) uint32 {
	if b.cuts.marks == nil || b.cuts.clock > math.MaxUint32-marks {
		b.cuts.marks, b.cuts.clock = make([]uint32, len(b.labels)), 0
	}
	b.cuts.clock += marks
	return b.cuts.clock - marks
}

// A piece is the cells found by a group of searches that met each other. They are valid
// until the next search.
type piece struct {
	size  int32
	parts [][]cell
}

// A relay is the state of a race. Searches that meet form a team, named by one of them.
type relay struct {
	count int
	team  [4]int
	next  [4]int // The first cell of each queue that has not been looked around.
}

// race returns all pieces but one of a cell's area without it.
func (b *Board) race(without cell, seeds []cell) []piece {
	const lap = 32 // Cells that a search looks around before the next has its turn.
	r := relay{count: len(seeds), team: [4]int{0, 1, 2, 3}}
	base := b.reserve(uint32(len(b.sides)) + 1)
	b.cuts.marks[without] = b.cuts.clock
	for i, seed := range seeds {
		b.cuts.marks[seed] = base + 1 + uint32(i)
		b.cuts.queues[i] = append(b.cuts.queues[i][:0], seed)
	}
	last, several := r.running(&b.cuts)
	for ; several; last, several = r.running(&b.cuts) {
		for i := range r.count {
			b.advance(&r, i, base, lap)
		}
	}
	var teams [4]piece
	for i, team := range r.team[:r.count] {
		if team != last {
			teams[team].size += int32(len(b.cuts.queues[i]))
			teams[team].parts = append(teams[team].parts, b.cuts.queues[i])
		}
	}
	return slices.DeleteFunc(teams[:], func(p piece) bool { return p.size == 0 })
}

// running returns a team that is still searching, or any if none is, and whether there are several.
func (r *relay) running(c *cuts) (team int, several bool) {
	team, found := r.team[0], false
	for i := range r.count {
		if r.next[i] < len(c.queues[i]) {
			if found && r.team[i] != team {
				return team, true
			}
			team, found = r.team[i], true
		}
	}
	return team, false
}

// advance lets search i visit the neighbours of that number of cells.
func (b *Board) advance(r *relay, i int, base uint32, cells int) {
	queue, marks, own := b.cuts.queues[i], b.cuts.marks, base+1+uint32(i)
	for ; cells > 0 && r.next[i] < len(queue); cells-- {
		c := queue[r.next[i]]
		r.next[i]++
		for _, offset := range b.sides {
			switch next := c + offset; {
			case b.labels[next] != b.labels[c] || marks[next] == own:
			case marks[next] <= base:
				marks[next] = own
				queue = append(queue, next)
			case marks[next] != b.cuts.clock:
				r.unite(r.team[i], r.team[marks[next]-base-1])
			}
		}
	}
	b.cuts.queues[i] = queue
}

func (r *relay) unite(team, other int) {
	for i := range r.team {
		if r.team[i] == other {
			r.team[i] = team
		}
	}
}

// A visit is a cell on the path of a depth-first search.
type visit struct {
	cell cell
	low  uint32 // The earliest mark that touches the cell or what was found from it.
	side uint8  // The next to try.
}

// index fills in cuts.pieces for the whole area of root, by Hopcroft and Tarjan's method.
func (b *Board) index(root cell) {
	l := b.labels[root]
	base := b.reserve(uint32(b.areas[l].size))
	marks, pieces, now := b.cuts.marks, b.cuts.pieces, base+1
	marks[root], pieces[root] = now, 0
	path := append(slices.Grow(b.cuts.path[:0], int(b.areas[l].size)), visit{cell: root, low: now})
	b.cuts.path = path
	for {
		top := &path[len(path)-1]
		if int(top.side) == len(b.sides) {
			if path = path[:len(path)-1]; len(path) == 0 {
				return
			}
			parent := &path[len(path)-1]
			if parent.low = min(parent.low, top.low); top.low >= marks[parent.cell] {
				pieces[parent.cell]++
			}
			continue
		}
		next := top.cell + b.sides[top.side]
		top.side++
		switch {
		case b.labels[next] != l:
		case marks[next] > base:
			top.low = min(top.low, marks[next])
		default:
			now++
			marks[next], pieces[next] = now, 1 // The piece that holds its parent.
			path = append(path, visit{cell: next, low: now})
		}
	}
}
