package traffic

import (
	"cmp"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// Replies do not name their commands. Commands may be dropped, notices look like answers,
// and a faulty server loses or invents lines. So a survey keeps several guesses about each
// player's replies, and gives each guess a cost for what it must excuse. The cheapest wins.
// Where another is almost as cheap, the replies on which they disagree are doubtful.

// What each reading of a reply costs. From costFault up, it means that the server did wrong.
const (
	costRare    = 1
	costDialect = 4
	costLate    = 10
	costFault   = 20
	costHasty   = 24
	costRefusal = 30
	costJump    = 36
	costStrayKO = 40
	costLost    = 50
	costStray   = 55
	costMisfit  = 60

	maxGuesses = 12
	maxSpread  = 130 // Between the costs of the best guess and the worst that is kept.
	maxJumped  = 64
	lookAhead  = 64 // The replies after which a choice becomes final.
)

// A guess is one way to explain a player's replies so far.
type guess struct {
	Turn
	cost           int
	frozenAt, free Micros // When its ritual began, and when the last command or ritual ended.
	last           move
	unusual        bool   // The last move is not the obvious one, and is not in hints yet.
	hints          *hint  // The moves that are not the obvious ones, newest first.
	doubt          period // Where it absorbed a guess that was almost as good.
	before         Turn   // Before the last move.
}

type hint struct {
	previous *hint
	index    int64
	move     move
}

// A search holds the guesses for one connection, best first.
type search struct {
	guesses, fresh []guess
	adrift         int64 // The line from which commands may be missing, or 0.
	checkpoint     int64 // What was chosen before this line becomes final next.
	replies        int   // Since the checkpoint.
}

func newSearch(c *Conn, index int64) *search {
	s := &search{guesses: []guess{{}}}
	if c.Midway {
		s.adrift = index
	}
	return s
}

// oldest gives up on the commands before floor, and returns the first that may still be
// answered. Like the next three methods, it also works without a search.
func (s *search) oldest(c *Conn, floor int) int {
	oldest := c.Turn.Next
	for i := 0; s != nil && i < len(s.guesses); i++ {
		s.guesses[i].advance(floor)
		oldest = min(oldest, s.guesses[i].Next)
	}
	return oldest
}

func (s *search) restart(c *Conn) { s.oldest(c, c.Said) }

func (s *search) sent(c *Conn, index int64) {
	if s != nil && s.adrift == 0 && c.Said-c.Turn.Next > wire.QueueLimit {
		s.adrift = index
	}
}

func (s *search) doubt() Doubt {
	if s != nil && s.adrift > 0 {
		return Adrift
	}
	return Sure
}

// read takes a reply, and returns how the best guess reads it. It leaves the connection
// as that guess was before the reply.
func (s *search) read(c *Conn, survey *Survey, line *Line, form wire.ReplyKind) move {
	w := weighing{search: s, c: c, form: form, now: line.At, index: line.Index}
	w.short, w.long = survey.clock.recentUnits()
	s.fresh = s.fresh[:0]
	for _, g := range s.guesses {
		w.expand(g)
	}
	s.guesses, s.fresh = s.fresh, s.guesses
	s.prune(c, line.Index)
	best := s.guesses[0]
	c.Turn = best.before
	if s.replies++; len(s.guesses) == 1 {
		s.commit(c, &survey.plan, line.Index+1)
	} else if s.replies >= lookAhead {
		s.commit(c, &survey.plan, s.checkpoint)
		s.checkpoint, s.replies = line.Index, 0
	}
	if s.adrift > 0 && s.settled(c) {
		survey.plan.addDoubt(c.ID, period{s.adrift, line.Index, Adrift})
		s.adrift = 0
	}
	return best.last
}

// settled reports whether one guess has won, and it leaves no command that may have been dropped.
func (s *search) settled(c *Conn) bool {
	best := &s.guesses[0]
	return best.Next > 0 && best.last.kind == moveAnswer && (len(s.guesses) == 1 || s.guesses[1].cost >= best.cost+costFault) &&
		c.command(int(best.last.serial)).Line.Index > s.adrift && (best.Next == c.Said || c.Said-best.Next < wire.QueueLimit &&
		!slices.ContainsFunc(c.Commands[len(c.Commands)-(c.Said-best.Next):], func(cmd Command) bool { return cmd.Ahead >= wire.QueueLimit }))
}

func (s *search) prune(c *Conn, index int64) {
	slices.SortStableFunc(s.guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	best, spread := &s.guesses[0], maxSpread
	if best.Next == c.Said && !best.Frozen && best.last.kind == moveAnswer && best.hints == nil && !best.unusual && s.adrift == 0 {
		spread = costFault - 1 // Everything is answered, so a guess that needs a fault can gain nothing later.
	}
	n := min(len(s.guesses), maxGuesses)
	for s.guesses[n-1].cost > best.cost+spread {
		n--
	}
	for i := n; i < len(s.guesses); i++ {
		best.absorb(&s.guesses[i], index)
	}
	s.guesses = s.guesses[:n]
	for i := range s.guesses {
		if g := &s.guesses[i]; g.unusual {
			g.hints, g.unusual = &hint{g.hints, index, g.last}, false
		}
	}
}

// parted returns the first line that two guesses read differently, or now.
func parted(a, b *hint, now int64) int64 {
	for a != b {
		if a == nil || b != nil && b.index > a.index {
			a, b = b, a
		}
		now, a = a.index, a.previous
	}
	return now
}

// absorb takes the place of a rival. If the rival was almost as good, neither can be trusted where they differ.
func (g *guess) absorb(rival *guess, index int64) {
	if rival.cost < g.cost+costFault {
		g.doubt = g.doubt.join(period{parted(g.hints, rival.hints, index), index, Ambiguous}).join(rival.doubt)
	}
}

// commit makes the best guess final for the lines before an index.
func (s *search) commit(c *Conn, p *plan, before int64) {
	best := &s.guesses[0]
	kept := s.guesses[:1]
	for _, g := range s.guesses[1:] {
		if from := parted(best.hints, g.hints, before); from >= before {
			kept = append(kept, g)
		} else if g.cost < best.cost+costFault {
			s.adrift = min(cmp.Or(s.adrift, from), from) // The true guess may be the one that is dropped here.
		}
	}
	s.guesses = kept
	for h := best.hints; h != nil; h = h.previous {
		if h.index < before {
			p.addMove(h.index, h.move)
		}
	}
	p.addDoubt(c.ID, best.doubt)
	best.doubt = period{}
	for i := range s.guesses {
		link := &s.guesses[i].hints
		for *link != nil && (*link).index >= before {
			link = &(*link).previous
		}
		*link = nil
	}
}

// conclude writes the best guess into a plan as if no more lines came, and leaves the search as it is.
func (s *search) conclude(c *Conn, p *plan, now Micros, unit float64) {
	guesses := slices.Clone(s.guesses)
	for i := range guesses {
		guesses[i].cost += owed(c, &guesses[i], now, unit)
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	best := &guesses[0]
	for i := range guesses[1:] {
		best.absorb(&guesses[1+i], endOfLog)
	}
	for h := best.hints; h != nil; h = h.previous {
		p.addMove(h.index, h.move)
	}
	if p.addDoubt(c.ID, best.doubt); s.adrift > 0 {
		p.addDoubt(c.ID, period{s.adrift, endOfLog, Adrift})
	}
}

// owed is the cost of the commands that a guess leaves unanswered for long.
func owed(c *Conn, g *guess, now Micros, unit float64) int {
	for serial := g.Next; serial < c.Said; serial++ {
		if cmd := c.command(serial); !droppable(c, cmd) {
			if g.Frozen || max(g.free, cmd.Line.At)+Micros(unit*float64(cmd.Cost()))+Second > now {
				return costRare
			}
			return costLost + c.Said - serial
		}
	}
	return 0
}

// droppable reports whether the queue can have been full when a command was sent: the
// answers to ten others have come since.
func droppable(c *Conn, cmd *Command) bool {
	const misread = 2 // The replies that the best guess of that time may have taken for answers.
	return c.Heard-cmd.Heard >= wire.QueueLimit && cmd.Ahead >= wire.QueueLimit-misread
}
