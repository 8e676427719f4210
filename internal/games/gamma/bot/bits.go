package bot

import (
	"iter"
	"math/bits"
)

// A set holds fields of a small board, one bit each, row after row. Each row is
// followed by one bit that is no field, so that a step sideways cannot change the row.
type set struct{ low, high uint64 }

const setBits = 128

func single(bit int) set {
	if bit < 64 {
		return set{low: 1 << bit}
	}
	return set{high: 1 << (bit - 64)}
}

func (s set) or(t set) set      { return set{s.low | t.low, s.high | t.high} }
func (s set) and(t set) set     { return set{s.low & t.low, s.high & t.high} }
func (s set) without(t set) set { return set{s.low &^ t.low, s.high &^ t.high} }
func (s set) empty() bool       { return s.low|s.high == 0 }
func (s set) count() int        { return bits.OnesCount64(s.low) + bits.OnesCount64(s.high) }

// first returns the set of only the lowest bit.
func (s set) first() set {
	if s.low != 0 {
		return set{low: s.low & -s.low}
	}
	return set{high: s.high & -s.high}
}

// bit returns the number of the lowest bit.
func (s set) bit() int {
	if s.low != 0 {
		return bits.TrailingZeros64(s.low)
	}
	return 64 + bits.TrailingZeros64(s.high)
}

// each yields the fields, each as a set of its own.
func (s set) each() iter.Seq[set] {
	return func(yield func(set) bool) {
		for rest := s; !rest.empty() && yield(rest.first()); {
			rest = rest.without(rest.first())
		}
	}
}

// around returns the bits beside those of the set, where a row takes up row bits, below 64.
func (s set) around(row uint) set {
	up, down := row&63, (64-row)&63
	return set{
		s.low<<1 | s.low>>1 | s.high<<63 | s.low<<up | s.low>>up | s.high<<down,
		s.high<<1 | s.high>>1 | s.low>>63 | s.high<<up | s.high>>up | s.low>>down,
	}
}

// areasAt counts the areas of the set that have one of the given fields.
func (s set) areasAt(fields set, row uint) (areas int) {
	for fields = fields.and(s); !fields.empty(); areas++ {
		area := fields.first()
		for before := (set{}); area != before && !fields.without(area).empty(); {
			before, area = area, area.or(area.around(row).and(s))
		}
		fields = fields.without(area)
	}
	return areas
}
