package bot

import (
	"fmt"
	"math"
	"slices"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// The search's numbers. A field is worth fieldWorth.
const (
	fieldWorth  = 100
	goldenWorth = 500 // A golden move that is not used yet.
	spareWorth  = 50  // Each area that a player may still start.
	// A spare area or a golden move can enter the rival's ground. These are the
	// hundredths of that ground that the first spare area, the second, and the golden move win.
	firstRaid, secondRaid, goldenRaid = 30, 20, 20
	// effort is how many positions one move may look at. It is a count and not a time,
	// so a seed always gives the same game.
	effort = 5000
	// breadth is how many of the moves that look best are looked into.
	breadth = 8
)

// A side is one player in a position.
type side struct {
	fields set
	areas  int
	golden bool // Not used yet.
}

// A position is a game of two, seen by the player who moves next.
type position struct{ mover, rival side }

// A choice is a move, with the position after it and its worth to the one who made it.
type choice struct {
	field set
	after position
	worth int
}

// A search looks some moves ahead, by alpha-beta.
type search struct {
	board set
	row   uint
	limit int // Of areas.
	left  int // Positions that may still be looked at.
}

// searchable reports whether a game is one of two players on a board that fits a set.
func searchable(spec engine.Spec) bool {
	return spec.Players == 2 && spec.Width < 63 && uint64(spec.Width+1)*uint64(spec.Height) <= setBits
}

// searchMove returns the line of the move that looks best after the deepest search that
// the effort allows.
func (b *Bot) searchMove() string {
	s, now := b.smallBoard()
	choices := s.choices(now)
	if len(choices) == 0 {
		return wire.Pass
	}
	b.dice.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	sortChoices(choices)
	choices = choices[:min(len(choices), 2*breadth)]
	const deepest = 12
	for depth := 1; depth <= deepest && s.left > 0 && len(choices) > 1; depth++ {
		best, alpha := 0, -math.MaxInt32
		for i, c := range choices {
			if worth := -s.worth(c.after, depth, -math.MaxInt32, -alpha); worth > alpha && s.left > 0 {
				best, alpha = i, worth
			}
		}
		found := choices[best]
		choices = slices.Insert(slices.Delete(choices, best, best+1), 0, found)
	}
	return s.line(now, choices[0])
}

// line returns a move as it goes on the wire.
func (s *search) line(now position, c choice) string {
	word, bit := wire.Move, uint(c.field.bit())
	if !c.field.and(now.rival.fields).empty() {
		word = wire.Golden
	}
	return fmt.Sprintf("%s %d %d", word, bit%s.row, bit/s.row)
}

func (b *Bot) smallBoard() (*search, position) {
	spec := b.Board.Spec()
	s := &search{row: uint(spec.Width) + 1, limit: int(min(spec.Areas, setBits)), left: effort}
	var owned [3]set
	for y := range spec.Height {
		for x := range spec.Width {
			field, owner := single(int(y*(spec.Width+1)+x)), b.Board.Owner(x, y)
			s.board, owned[owner] = s.board.or(field), owned[owner].or(field)
		}
	}
	of := func(p engine.Player) side { return side{owned[p], int(b.Board.Areas(p)), !b.Board.Spent(p)} }
	return s, position{of(b.Me), of(3 - b.Me)}
}

func sortChoices(choices []choice) {
	slices.SortStableFunc(choices, func(a, b choice) int { return b.worth - a.worth })
}

// choices returns the legal moves, each rated by the position that it leads to.
func (s *search) choices(p position) []choice {
	fields := s.board.without(p.mover.fields)
	if !p.mover.golden {
		fields = fields.without(p.rival.fields)
	}
	if p.mover.areas >= s.limit {
		fields = fields.and(p.mover.fields.around(s.row))
	}
	choices := make([]choice, 0, fields.count())
	for field := range fields.each() {
		mover, rival, beside := p.mover, p.rival, field.around(s.row)
		mover.areas += 1 - mover.fields.areasAt(beside, s.row)
		if mover.fields = mover.fields.or(field); !field.and(rival.fields).empty() {
			mover.golden, rival.fields = false, rival.fields.without(field)
			if rival.areas += rival.fields.areasAt(beside, s.row) - 1; rival.areas > s.limit {
				continue
			}
		}
		after := position{rival, mover}
		choices = append(choices, choice{field, after, -s.rate(after)})
	}
	s.left -= len(choices) + 1
	return choices
}

// worth returns what a position is worth to its mover, looking depth moves ahead. The
// result is exact only between alpha and beta, and means nothing once the effort is used up.
func (s *search) worth(p position, depth, alpha, beta int) int {
	if s.left <= 0 {
		return 0
	}
	choices := s.choices(p)
	switch {
	case len(choices) == 0 && depth == 1:
		return s.rate(p)
	case len(choices) == 0:
		return -s.worth(position{p.rival, p.mover}, depth-1, -beta, -alpha)
	case depth == 1:
		return slices.MaxFunc(choices, func(a, b choice) int { return a.worth - b.worth }).worth
	}
	sortChoices(choices)
	for _, c := range choices[:min(len(choices), breadth)] {
		if alpha = max(alpha, -s.worth(c.after, depth-1, -beta, -alpha)); alpha >= beta {
			break
		}
	}
	return alpha
}

// rate estimates the mover's lead at the end. An empty field is the ground of the player
// who can reach it first.
func (s *search) rate(p position) int {
	open := s.board.without(p.mover.fields).without(p.rival.fields)
	mine, theirs := p.mover.fields, p.rival.fields
	var myGround, theirGround int
	for !mine.or(theirs).empty() {
		mine, theirs = mine.around(s.row).and(open), theirs.around(s.row).and(open)
		open = open.without(mine).without(theirs)
		myGround, theirGround = myGround+mine.without(theirs).count(), theirGround+theirs.without(mine).count()
	}
	return s.prospects(p.mover, myGround, theirGround) - s.prospects(p.rival, theirGround, myGround)
}

// prospects rates one player's fields and ground, and their means to enter the rival's ground.
func (s *search) prospects(player side, ground, rivalGround int) int {
	spare := min(s.limit-player.areas, 2)
	worth := fieldWorth*(player.fields.count()+ground) + spareWorth*spare
	raid := [...]int{0, firstRaid, firstRaid + secondRaid}[max(spare, 0)]
	if player.golden {
		worth, raid = worth+goldenWorth, raid+goldenRaid
	}
	return worth + raid*rivalGround*fieldWorth/100
}
