package bot

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// lookAhead is how many ticks of a plan are checked against other trains at each tick.
const lookAhead = 8

// parkedAfter is the ticks after which a standing rival is expected to stay for good.
const parkedAfter = 42

// A crew is one of our trains and its plan. Plans are whole round trips and
// never cross one another, so only rivals can force a change.
type crew struct {
	*wire.Train
	course []cell // Where it goes with no order.
	path   []cell // Its cell at each tick from now until it is home.

	post   *wire.Post // Where it is to load, or nil once it has.
	job    wire.Kind  // What it is fetching, or NoCargo.
	amount int        // How much it should bring.
	leaves int        // The tick, from now, at which it leaves the post.
	due    int        // The tick, from now, before which it should not be home.

	overdue  int  // The tick of the game by which it should long have loaded.
	lingered bool // It has put off leaving its post once.
	pinned   bool // It made others give way in this tick, and gives way to none.
}

func (c *crew) cell() cell { return c.course[0] }

// arrival is the tick, from now, at which it gets home.
func (c *crew) arrival() int { return len(c.path) - 1 }

// A rival is what we remember of another player's train.
type rival struct {
	cell  cell
	stood int // Ticks for which it has not moved.
}

// foresee expects a moving rival to run on to the next point, and a standing
// one to stay about as long again as it has stood.
func (p *pilot) foresee(t *wire.Train) []claim {
	course := p.course(nil, t)
	if len(course) == 0 {
		return nil
	}
	r := p.rivals[t.ID]
	if r.stood++; r.cell != course[0] {
		r = rival{cell: course[0]}
	}
	p.rivals[t.ID] = r
	c := claim{path: course, until: len(course) + 1 + r.stood}
	parked := r.stood > parkedAfter+p.temper
	if parked {
		c.until = never
	}
	// Two trains that wait for each other would wait for ever, so the train with the lower
	// number may move next to the other one when that one has stopped.
	senior := t.ID < p.crews[0].ID
	c.solid = p.agile && (!p.isTown(course[0]) || course[0] != p.home && r.stood <= 2)
	c.halo = p.agile && t.Cooldown == 0 && !parked && (senior || r.stood < 1)
	claims := []claim{c}
	if p.agile || !senior || len(course) > 1 || r.stood > 12+p.temper || t.Cooldown > 0 {
		return claims
	}
	// Where no train can turn back, keep off every line that a train with priority may take now.
	for _, h := range p.hops[course[0]] {
		position, _ := p.Line(h.line).PositionOf(p.Points[min(int(course[0]), len(p.Points)-1)].ID)
		way := p.course(nil, &wire.Train{Line: h.line, Position: position, Speed: h.speed})
		claims = append(claims, claim{path: way, until: len(way) - 1})
	}
	return claims
}

// A caution says which claims a plan respects. If a train finds no route at one level, it tries the next.
type caution int

const (
	respectAll caution = iota
	makeWay            // Our other trains must plan again.
	ignoreRivals
	ignoreAll
)

// setClaims sets the router's claims for one of our trains.
func (p *pilot) setClaims(c *crew, level caution) {
	p.claims = p.claims[:0]
	for _, other := range p.crews {
		switch {
		case other == c || level == ignoreAll || len(other.path) == 0:
		case level == respectAll || level == ignoreRivals || other.pinned:
			p.claims = append(p.claims, claim{path: other.path, until: other.arrival()})
		default:
			firm := p.firm(other)
			p.claims = append(p.claims, claim{path: firm, until: len(firm)})
		}
	}
	if level < ignoreRivals {
		p.claims = append(p.claims, p.threats...)
	}
}

// firm returns the cells that a train will pass whatever it is told.
func (p *pilot) firm(c *crew) []cell {
	if p.agile {
		return c.course[:1]
	}
	return c.course
}

// plan routes a train for its job, avoiding the claims that are set.
func (p *pilot) plan(c *crew) bool {
	t := trip{start: p.firm(c), home: p.home, due: c.due}
	if c.post != nil {
		via := p.goalFor(c, c.post)
		t.via = &via
		t.dwell, c.amount = p.loading(c, c.post, int(p.field(via)[c.cell()]))
	}
	path, leaves, ok := p.route(t)
	if ok {
		c.path, c.leaves = path, leaves
	}
	return ok
}

// goalFor keeps an empty train away from the other cargo, which it would load in passing.
func (p *pilot) goalFor(c *crew, post *wire.Post) goal {
	g := goal{cell: p.points[post.Point]}
	if c.Cargo == wire.NoCargo {
		g.shun = wire.Market + wire.Storage - post.Kind
	}
	return g
}

// replan finds a new route for a train, at the most careful level that has one.
func (p *pilot) replan(c *crew) {
	for level := respectAll; level <= ignoreAll; level++ {
		p.setClaims(c, level)
		if c.pinned = level == makeWay; p.plan(c) {
			return
		}
		if post := c.post; post != nil {
			// Another train may stay at its post for the rest of the game.
			if c.post, _ = p.bestPost(c, c.job); c.post != post && p.plan(c) {
				return
			}
			c.post = post
		}
	}
	if c.post != nil {
		c.post = nil
		p.replan(c)
		return
	}
	c.path = slices.Clone(c.course) // There is no way home.
}

// untangle plans again for each train whose next ticks cross a claim, until none do.
func (p *pilot) untangle() {
	for range 4 {
		calm := true
		for _, c := range p.crews {
			if c.pinned {
				continue
			}
			if p.setClaims(c, respectAll); !p.passable(c.path, lookAhead) {
				p.replan(c)
				calm = calm && !c.pinned
			}
		}
		if calm {
			return
		}
	}
}

// brake holds back each train whose next step is not safe after all. Where trains can stop
// anywhere, a standing train is safe from all trains that use this same rule.
func (p *pilot) brake() {
	next := func(c *crew) cell { return c.path[min(1, len(c.path)-1)] }
	unsafe := func(c *crew) bool {
		to := next(c)
		return slices.ContainsFunc(p.threats, func(threat claim) bool { return p.bars(&threat, to) }) ||
			slices.ContainsFunc(p.crews, func(other *crew) bool {
				return other != c && (next(other) == to && !p.isTown(to) || other.cell() == to && next(other) == c.cell())
			})
	}
	for again := p.agile; again; {
		again = false
		for _, c := range p.crews {
			if next(c) != c.cell() && unsafe(c) {
				c.path, c.leaves, again = slices.Insert(c.path, 0, c.cell()), c.leaves+1, true
			}
		}
	}
}

// orders appends the MOVEs that take a train to the next cell of its plan.
func (p *pilot) orders(dst []wire.Move, c *crew) []wire.Move {
	halt := wire.Move{Train: c.ID, Line: c.Line}
	h, moves := hop{}, false
	if len(c.path) > 1 {
		h, moves = p.hop(c.cell(), c.path[1])
	}
	switch {
	case c.Cooldown > 0 || moves && len(c.course) > 1 && c.course[1] == h.to:
		return dst
	case c.Speed != 0 && (!moves || h.line != c.Line):
		dst = append(dst, halt) // A moving train would only queue the change of line.
	}
	if moves {
		dst = append(dst, wire.Move{Train: c.ID, Line: h.line, Speed: h.speed})
	}
	return dst
}
