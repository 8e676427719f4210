package bot

import "slices"

const (
	// sight is the side of the square, around a rival's last move, that the bot
	// thinks about. So a move costs the same on a board of any size.
	sight  = 20
	stride = sight + 2 // The square has a rim of closed cells.
	far    = 2 * sight * sight
	// maxJumps is how many fields are tried for the start of a new area.
	maxJumps = 24
)

var steps = [4]int{1, -1, stride, -stride}

// distances are the moves to each cell of the square, through empty fields.
type distances [stride * stride]int16

// A scout holds what the bot knows about the square. An empty field counts as the ground
// of the player who is nearest to it.
type scout struct {
	corner       spot
	open         [stride * stride]bool
	mine, theirs distances
	trial        distances
	queue        []int
}

func (s *scout) spot(cell int) spot {
	return spot{s.corner.x + uint32(cell%stride-1), s.corner.y + uint32(cell/stride-1)}
}

// bestMove returns the legal move in the square that wins the most ground.
func (b *Bot) bestMove() (spot, bool) {
	s, best := &b.scout, pick{dice: b.dice}
	var jumps []int
	for _, cell := range b.survey() {
		switch at := s.spot(cell); {
		case !b.legal(at):
		case s.mine[cell] == 1:
			best.offer(at, s.worth(cell))
		default:
			jumps = append(jumps, cell)
		}
	}
	b.dice.Shuffle(len(jumps), func(i, j int) { jumps[i], jumps[j] = jumps[j], jumps[i] })
	for _, cell := range jumps[:min(len(jumps), maxJumps)] {
		const areaCost = 4 * worthOfGround // An area in hand can still reach ground that gets walled off.
		best.offer(s.spot(cell), s.worth(cell)-areaCost)
	}
	return best.at, best.ties > 0
}

// survey measures the square, and returns its empty cells.
func (b *Bot) survey() (empty []int) {
	s, spec := &b.scout, b.Board.Spec()
	corner := func(centre, size uint32) uint32 { return min(max(centre, sight/2)-sight/2, max(size, sight)-sight) }
	s.corner = spot{corner(b.last.x, spec.Width), corner(b.last.y, spec.Height)}
	var mine, theirs []int
	for cell := range s.open {
		s.open[cell], s.mine[cell], s.theirs[cell] = false, far, far
		at := s.spot(cell)
		if x, y := cell%stride, cell/stride; min(x, y) == 0 || max(x, y) > sight || !b.Board.Inside(at.x, at.y) {
			continue
		}
		switch b.Board.Owner(at.x, at.y) {
		case 0:
			s.open[cell], empty = true, append(empty, cell)
		case b.Me:
			mine = append(mine, cell)
		default:
			theirs = append(theirs, cell)
		}
	}
	s.spread(&s.mine, mine...)
	s.spread(&s.theirs, theirs...)
	return empty
}

// spread lowers distances from these cells on, and returns the cells that it changed.
func (s *scout) spread(d *distances, from ...int) []int {
	s.queue = append(slices.Grow(s.queue[:0], len(d)), from...)
	for _, cell := range from {
		d[cell] = 0
	}
	for i := 0; i < len(s.queue); i++ {
		cell := s.queue[i]
		for _, step := range steps {
			if next := cell + step; s.open[next] && d[next] > d[cell]+1 {
				d[next] = d[cell] + 1
				s.queue = append(s.queue, next)
			}
		}
	}
	return s.queue
}

// worthOfGround is the score for each field of ground that a move wins.
const worthOfGround = 8

// worth rates a move by the ground that it wins, then by how near it is to a rival: fields
// that no rival can reach can be taken later.
func (s *scout) worth(cell int) int {
	share := func(d *distances, c int) int { return max(-1, min(1, int(s.theirs[c]-d[c]))) }
	s.trial = s.mine
	gain := 0
	for _, c := range s.spread(&s.trial, cell) {
		gain += share(&s.trial, c) - share(&s.mine, c)
	}
	return gain*worthOfGround/2 - min(int(s.theirs[cell]), worthOfGround/2)
}
