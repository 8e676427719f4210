package traffic

import (
	"math"
	"sort"

	"example.com/rewind/game"
)

const endOfLog = math.MaxInt64

// A period is a range of lines, both ends included, whose pairing is in doubt.
type period struct {
	from, to int64
	doubt    Doubt
}

func (p period) join(other period) period {
	switch {
	case other.doubt == Sure:
		return p
	case p.doubt == Sure:
		return other
	}
	return period{min(p.from, other.from), max(p.to, other.to), max(p.doubt, other.doubt)}
}

// A plan is what a survey tells a reader about the pairing of replies.
type plan struct {
	moves  map[int64]move
	doubts map[game.Conn][]period // In order, and not overlapping.
	size   int
	full   int64 // The line from which there was no more room, or 0.
	draft  *plan // What the searches that are still open would add.

	drafted int64 // The last line that the draft covers.
	revised int64 // The first line up to there whose move has changed, or 0.
}

func (p *plan) room(index int64) bool {
	if p.moves == nil {
		p.moves, p.doubts = map[int64]move{}, map[game.Conn][]period{}
	}
	if p.size++; p.size > maxHints && (p.full == 0 || index < p.full) {
		p.full = index
	}
	return p.size <= maxHints
}

func (p *plan) addMove(index int64, m move) {
	if old, ok := p.move(index); index <= p.drafted && (!ok || old != m) {
		revise(&p.revised, index)
	}
	if p.room(index) {
		p.moves[index] = m
	}
}

// revise lowers first to index. Zero stands for no line.
func revise(first *int64, index int64) {
	if index > 0 && (*first == 0 || index < *first) {
		*first = index
	}
}

// redraft replaces the draft by one that covers the lines up to last.
func (p *plan) redraft(draft *plan, last int64) {
	if old := p.draft; old != nil {
		for _, pair := range [][2]*plan{{old, draft}, {draft, old}} {
			for index, m := range pair[0].moves {
				_, final := p.moves[index]
				if other, ok := pair[1].moves[index]; !final && index <= p.drafted && (!ok || other != m) {
					revise(&p.revised, index)
				}
			}
		}
	}
	p.draft, p.drafted = draft, last
}

func (p *plan) addDoubt(conn game.Conn, added period) {
	if added.doubt == Sure || !p.room(added.from) {
		return
	}
	periods := p.doubts[conn]
	for n := len(periods); n > 0 && periods[n-1].to >= added.from; n-- {
		added, periods, p.size = added.join(periods[n-1]), periods[:n-1], p.size-1
	}
	p.doubts[conn] = append(periods, added)
}

func (p *plan) move(index int64) (move, bool) {
	m, ok := p.moves[index]
	if !ok && p.draft != nil {
		return p.draft.move(index)
	}
	return m, ok
}

func (p *plan) doubt(conn game.Conn, index int64) (doubt Doubt) {
	if p.full > 0 && index >= p.full {
		return Adrift
	}
	periods := p.doubts[conn]
	if i := sort.Search(len(periods), func(i int) bool { return periods[i].to >= index }); i < len(periods) && periods[i].from <= index {
		doubt = periods[i].doubt
	}
	if p.draft != nil {
		return max(doubt, p.draft.doubt(conn, index))
	}
	return doubt
}
