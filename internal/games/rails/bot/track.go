package bot

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// maxCells bounds the maps that the bot plays on.
const maxCells = 500_000

// never is a distance or a time that is not reached.
const never = 1 << 24

// A cell is one place where a train can be: a point, or a position between two.
type cell int32

// A hop leads to a neighbouring cell in one tick.
type hop struct {
	to          cell
	line, speed int
}

// A track is the map as cells. The points come first.
type track struct {
	*wire.Map
	hops   [][]hop
	kinds  []wire.Kind // Of the post at each cell, if it has one.
	doors  []bool      // Whether a cell is within two of a market or a storage.
	points map[int]cell
	first  map[int]cell // Of each line, the cell at position 1.
	fields map[goal][]int32
}

// A goal is a cell to reach without passing any post of one kind.
type goal struct {
	cell cell
	shun wire.Kind
}

func newTrack(m *wire.Map, posts []wire.Post) (*track, error) {
	if err := m.CheckGraph(); err != nil {
		return nil, fmt.Errorf("the server's map is broken: %w", err)
	}
	t := &track{Map: m, points: map[int]cell{}, first: map[int]cell{}, fields: map[goal][]int32{}}
	cells := len(m.Points)
	for i, p := range m.Points {
		t.points[p.ID] = cell(i)
	}
	for _, l := range m.Lines {
		t.first[l.ID] = cell(cells)
		cells += l.Length - 1
	}
	if cells > maxCells {
		return nil, fmt.Errorf("the map has %d places for a train, and the bot's limit is %d", cells, maxCells)
	}
	t.hops, t.kinds = make([][]hop, cells), make([]wire.Kind, cells)
	for _, l := range m.Lines {
		for position := range l.Length {
			a, _ := t.cell(l.ID, position)
			b, _ := t.cell(l.ID, position+1)
			t.hops[a], t.hops[b] = append(t.hops[a], hop{b, l.ID, 1}), append(t.hops[b], hop{a, l.ID, -1})
		}
	}
	for _, p := range posts {
		if c, ok := t.points[p.Point]; ok {
			t.kinds[c] = p.Kind
		}
	}
	t.doors = make([]bool, cells)
	for c, kind := range t.kinds {
		for _, first := range t.hops[c] {
			for _, second := range t.hops[first.to] {
				if kind == wire.Market || kind == wire.Storage {
					t.doors[first.to], t.doors[second.to] = true, true
				}
			}
		}
	}
	return t, nil
}

func (t *track) cell(line, position int) (cell, bool) {
	l := t.Line(line)
	if l == nil || position < 0 || position > l.Length {
		return 0, false
	}
	if point := l.PointAt(position); point != 0 {
		return t.points[point], true
	}
	return t.first[line] + cell(position-1), true
}

func (t *track) isPoint(c cell) bool { return int(c) < len(t.Points) }

func (t *track) isTown(c cell) bool { return t.kinds[c] == wire.Town }

// hop returns the way from a cell to its neighbour.
func (t *track) hop(from, to cell) (hop, bool) {
	for _, h := range t.hops[from] {
		if h.to == to {
			return h, true
		}
	}
	return hop{}, false
}

// field gives each cell's distance from a goal.
func (t *track) field(g goal) []int32 {
	if field, ok := t.fields[g]; ok {
		return field
	}
	field := slices.Repeat([]int32{never}, len(t.hops))
	field[g.cell] = 0
	for queue := []cell{g.cell}; len(queue) > 0; queue = queue[1:] {
		for _, h := range t.hops[queue[0]] {
			if field[h.to] == never && (g.shun == wire.NoCargo || t.kinds[h.to] != g.shun) {
				field[h.to], queue = field[queue[0]]+1, append(queue, h.to)
			}
		}
	}
	if len(t.fields)*len(field) > 32*maxCells {
		clear(t.fields)
	}
	t.fields[g] = field
	return field
}

// course appends the cells that a train passes if it gets no order: its own,
// and on to the next point.
func (t *track) course(dst []cell, train *wire.Train) []cell {
	speed := min(max(train.Speed, -1), 1)
	for position := train.Position; ; position += speed {
		c, ok := t.cell(train.Line, position)
		if !ok {
			return dst
		}
		if dst = append(dst, c); speed == 0 {
			return dst
		}
	}
}
