package bot

import (
	"errors"
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// A pilot is the default style. It plans round trips that cross no other
// train, keeps the town fed, and spends armor on levels.
type pilot struct {
	router
	dialect wire.Dialect
	id      string
	temper  int // Differs between bots, so that two do not mirror each other.
	home    cell
	crews   []*crew
	rivals  map[int]rival

	tick   int
	jammed int  // No train is sent out until after this tick, since the last found no way.
	died   bool // The town has been without people.
	region region

	// These are of the present tick.
	posts   []wire.Post
	town    *wire.Post
	threats []claim
}

func (p *pilot) decide(now *wire.Situation) (upgrade wire.Upgrade, moves []wire.Move, err error) {
	if err := p.observe(now); err != nil || len(p.crews) == 0 {
		return upgrade, nil, err
	}
	if p.region.savesFrom = p.savesFrom(); p.tick%redrawEvery == 1 {
		p.survey()
	}
	for _, c := range p.crews {
		p.review(c)
	}
	upgrade = p.upgrades()
	for i, c := range p.crews {
		if c.cell() == p.home && len(c.path) == 1 && c.Cooldown == 0 && c.Goods == 0 && p.tick > p.jammed {
			p.dispatch(i)
		}
	}
	p.ration()
	p.untangle()
	p.brake()
	for _, c := range p.crews {
		moves = p.orders(moves, c)
	}
	return upgrade, moves, nil
}

// observe takes in layer 1, and moves every plan on by one tick.
func (p *pilot) observe(now *wire.Situation) error {
	i := slices.IndexFunc(now.Posts, func(post wire.Post) bool { return post.Owner == p.id })
	if i < 0 {
		return errors.New("layer 1 shows no town of ours")
	}
	p.tick, p.posts, p.town = p.tick+1, now.Posts, &now.Posts[i]
	p.home = p.points[p.town.Point]
	p.region.observe(p.town.Events)
	p.died = p.died || p.town.Population == 0
	known := p.crews
	p.crews = nil
	for i := range now.Trains {
		t := &now.Trains[i]
		if _, placed := p.cell(t.Line, t.Position); t.Owner != p.id || !placed {
			continue
		}
		c := new(crew)
		if n := len(p.crews); n < len(known) {
			c = known[n]
		}
		p.follow(c, t)
		p.crews = append(p.crews, c)
	}
	p.threats = p.threats[:0]
	for i := range now.Trains {
		if t := &now.Trains[i]; t.Owner != p.id && len(p.crews) > 0 {
			p.threats = append(p.threats, p.foresee(t)...)
		}
	}
	return nil
}

func (p *pilot) follow(c *crew, t *wire.Train) {
	c.Train, c.course, c.pinned = t, p.course(c.course[:0], t), false
	c.leaves, c.due = c.leaves-1, max(c.due-1, 0)
	if len(c.path) > 1 {
		c.path = c.path[1:]
	}
	if len(c.path) > 0 && c.path[0] != c.cell() {
		c.path = nil // It crashed, or the timer ran a tick without us.
	}
	if c.post != nil {
		c.post = wire.Find(p.posts, c.post.ID, func(post *wire.Post) int { return post.ID })
	}
	if c.cell() == p.home && len(c.path) <= 1 {
		c.post, c.job, c.amount, c.due, c.path = nil, wire.NoCargo, 0, 0, []cell{p.home}
	}
}

// review ends a train's loading, and gives a plan to one that has none.
func (p *pilot) review(c *crew) {
	lost := len(c.path) == 0 || len(c.path) == 1 && c.cell() != p.home
	if c.post != nil && c.Cargo != wire.NoCargo {
		full := c.Goods >= c.GoodsCap || c.Cargo != c.job
		switch done := c.leaves <= 0 && c.cell() == p.points[c.post.Point]; {
		case done && !full && 4*c.Goods < 3*c.amount && !c.lingered:
			lost, c.lingered = true, true // Rivals got there first, so wait for more.
		case done || full:
			c.post, lost, c.lingered = nil, lost || c.leaves > 0, false
		}
	}
	if c.job == wire.Storage && c.Cargo == wire.NoCargo && p.tick > c.overdue {
		// Rivals keep it from the storage, so it may as well fetch food.
		p.setClaims(c, respectAll)
		c.post, _ = p.bestPost(c, wire.Market)
		c.job, lost = wire.Market, true
	}
	if c.post == nil {
		c.job, c.amount = c.Cargo, c.Goods
	}
	if lost {
		p.replan(c)
	}
}
