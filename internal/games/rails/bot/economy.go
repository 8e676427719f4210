package bot

import "example.com/rewind/internal/games/rails/wire"

// loading returns how long a train that gets to a post in so many ticks should
// stand there, and what it will then hold.
func (p *pilot) loading(c *crew, post *wire.Post, ticks int) (dwell, amount int) {
	now, capacity := post.Stock(post.Kind)
	stock, last := *now, 0
	for _, other := range p.crews {
		if other != c && other.post == post && other.leaves > 0 {
			stock, last = stock-(other.amount-other.Goods), max(last, other.leaves)
		}
	}
	ticks = min(ticks, 1000)
	stock = max(min(stock+post.Refill*max(ticks, last), capacity), 0)
	if last > 0 && capacity < c.GoodsCap {
		stock = min(stock, post.Refill*max(ticks-last, 2))
	}
	lack := c.GoodsCap - c.Goods - stock
	if lack <= 0 {
		return 0, c.GoodsCap
	}
	if post.Refill > 0 && capacity > 0 {
		refill := min(post.Refill, capacity)
		dwell = min((lack+refill-1)/refill, 2*int(p.field(goal{cell: p.home})[p.points[post.Point]]), 40)
		stock += dwell * refill
	}
	return dwell, min(c.Goods+stock, c.GoodsCap)
}

// rate returns how much a train would bring from a post, and in how many ticks it would be home.
func (p *pilot) rate(c *crew, post *wire.Post) (amount, ticks int) {
	via := p.goalFor(c, post)
	out, back := int(p.field(via)[c.cell()]), int(p.field(goal{cell: p.home})[via.cell])
	if out >= never || back >= never {
		return 0, never
	}
	dwell, amount := p.loading(c, post, out)
	return amount, p.vacant(via.cell, out, dwell) + dwell + back
}

// bestPost returns the post of that kind that yields the most for each tick and the trip to it, or nil.
func (p *pilot) bestPost(c *crew, kind wire.Kind) (*wire.Post, run) {
	var best *wire.Post
	bestAmount, bestTicks := 0, 1
	for i := range p.posts {
		post := &p.posts[i]
		if _, placed := p.points[post.Point]; post.Kind != kind || !placed {
			continue
		}
		if amount, ticks := p.rate(c, post); ticks < never && int64(amount)*int64(bestTicks) > int64(bestAmount)*int64(ticks) {
			best, bestAmount, bestTicks = post, amount, ticks
		}
	}
	if best == nil {
		return nil, run{}
	}
	return best, run{bestTicks, bestAmount}
}

// survey finds the best trips from the town when the tracks are free.
func (p *pilot) survey() {
	crews := p.crews
	p.crews, p.claims = nil, p.claims[:0]
	for level := 1; level <= wire.MaxLevel; level++ {
		c := &crew{Train: new(wire.Train), course: []cell{p.home}}
		p.dialect.FitTrain(c.Train, level)
		for _, job := range [...]wire.Kind{wire.Market, wire.Storage} {
			_, p.region.runs[job][level] = p.bestPost(c, job)
		}
	}
	p.crews = crews
}

// present returns the current state, as the start of a simulation. Its hauls are in the
// same order as the crews.
func (p *pilot) present() *future {
	f := &future{region: &p.region, tick: p.tick, town: *p.town, hauls: make([]haul, len(p.crews))}
	for i, c := range p.crews {
		h := haul{level: c.Level, job: c.job, amount: c.amount, ready: p.tick + p.ready(c)}
		switch home := c.cell() == p.home && len(c.path) == 1; {
		case home && c.Goods == 0:
			h.job = wire.NoCargo
		case home:
			h.job, h.amount, h.inside = c.Cargo, c.Goods, true
		case c.job != wire.Market:
			h.job = wire.Storage // Or it comes home empty.
		}
		f.hauls[i] = h
	}
	return f
}

// dispatch gives a job to the train with that index, which is at home. If the town may die
// with the job that the heuristics choose, the other job is simulated too.
func (p *pilot) dispatch(i int) {
	const noise = 50 // A smaller gain in score is luck.
	c := p.crews[i]
	p.setClaims(c, respectAll)
	usual, best := p.present().choose(), -never
	for _, job := range [...]wire.Kind{usual, wire.Market + wire.Storage - usual} {
		post, r := p.bestPost(c, job)
		if post == nil {
			continue
		}
		f := p.present()
		f.send(&f.hauls[i], job, r)
		f.sendAll()
		score, safe := f.judge(p.died)
		if score > best+noise {
			best, c.post, c.job = score, post, job
		}
		if safe {
			break
		}
	}
	switch {
	case c.post == nil:
	case p.plan(c):
		c.overdue = p.tick + 2*c.leaves + lookAhead
	default:
		c.post, c.job, c.amount, p.jammed = nil, wire.NoCargo, 0, p.tick+3
	}
}

// upgrades buys the levels that can be afforded.
func (p *pilot) upgrades() (u wire.Upgrade) {
	f := p.present()
	f.spend()
	for i, c := range p.crews {
		for c.Level < f.hauls[i].level {
			p.dialect.FitTrain(c.Train, c.Level+1)
			u.Trains = append(u.Trains, c.ID)
		}
	}
	if f.town.Level > p.town.Level {
		u.Posts = append(u.Posts, p.town.ID)
	}
	*p.town = f.town
	return u
}

// savesFrom is the tick from which armor is saved for the town's levels. Rivals make armor scarcer.
func (p *pilot) savesFrom() int {
	if len(p.rivals) > 0 {
		return 180
	}
	return 300
}
