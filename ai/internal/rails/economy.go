package rails

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// reserve is the armor that hijackers can take in so many ticks: their
// cooldown allows one unit in five ticks, and one full blow.
func reserve(ticks int) int { return 4 + ticks/5 }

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

// rate is what a train would fetch from a post, and in how many ticks it would be home.
func (p *pilot) rate(c *crew, post *wire.Post) (amount, ticks int) {
	via := p.goalFor(c, post)
	out, back := int(p.field(via)[c.cell()]), int(p.field(goal{cell: p.home})[via.cell])
	if out >= never || back >= never {
		return 0, never
	}
	dwell, amount := p.loading(c, post, out)
	return amount, p.vacant(via.cell, out, dwell) + dwell + back
}

// bestPost returns the post of that kind that yields the most for each tick, or nil.
func (p *pilot) bestPost(c *crew, kind wire.Kind) *wire.Post {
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
	return best
}

// roundTrip is the ticks to the nearest post of that kind and back, or 0 if there is none.
func (p *pilot) roundTrip(kind wire.Kind) int {
	field, nearest := p.field(goal{cell: p.home}), never
	for _, post := range p.posts {
		if c, placed := p.points[post.Point]; placed && post.Kind == kind {
			nearest = min(nearest, int(field[c]))
		}
	}
	return 2 * nearest % (2 * never)
}

// deliveries lists what is on its way home, in order of arrival.
func (p *pilot) deliveries(kind wire.Kind) (crews []*crew, total int) {
	for _, c := range p.crews {
		if c.job == kind && c.amount > 0 {
			crews, total = append(crews, c), total+c.amount
		}
	}
	slices.SortStableFunc(crews, func(a, b *crew) int { return a.arrival() - b.arrival() })
	return crews, total
}

// owed is the price of every level that we lack.
func (p *pilot) owed() (price int) {
	for level := p.town.Level; level < wire.MaxLevel; level++ {
		price += wire.TownPrice(level)
	}
	for _, c := range p.crews {
		for level := c.Level; level < wire.MaxLevel; level++ {
			price += wire.TrainPrice(level)
		}
	}
	return price
}

// dispatch gives a job to a train that is at home.
func (p *pilot) dispatch(c *crew) {
	foodTrip, armorTrip := p.roundTrip(wire.Market), p.roundTrip(wire.Storage)
	miners, armor := p.deliveries(wire.Storage)
	farmers, food := p.deliveries(wire.Market)
	armor += p.town.Armor
	hungry := p.outlook().hungerWithin(armorTrip+foodTrip, farmers)
	loads := make([]load, 2*len(farmers))
	for i, farmer := range farmers {
		// Their next loads are a promise, which waiting at the gate makes late.
		loads[i], loads[len(farmers)+i] = load{farmer.arrival(), farmer.amount}, load{farmer.arrival() + foodTrip*5/4, farmer.amount}
	}
	slices.SortStableFunc(loads, func(a, b load) int { return a.ready - b.ready })
	horizon := min(2*foodTrip, 1000)
	dying := p.outlook().endurance(1, horizon, loads) < horizon
	quota := len(p.crews) / 2
	if dying {
		quota = (len(p.crews) + 2) / 4
	}
	exposed := armor < reserve(2*armorTrip+foodTrip) && len(miners) == 0
	building := armor < p.owed()+reserve(2*armorTrip)

	var jobs []wire.Kind
	switch {
	case hungry && len(farmers) <= len(miners) || 3*len(miners) >= 2*len(p.crews)-1 && len(miners) > 0:
		jobs = []wire.Kind{wire.Market, wire.Storage}
	case exposed || building && (!hungry || len(miners) < quota):
		jobs = []wire.Kind{wire.Storage, wire.Market}
	case hungry || p.town.Product+food+c.GoodsCap <= p.town.ProductCap+foodTrip*p.town.Population:
		jobs = []wire.Kind{wire.Market}
	case armor+c.GoodsCap <= p.town.ArmorCap:
		jobs = []wire.Kind{wire.Storage}
	}
	for _, job := range jobs {
		p.stake(c, respectAll)
		if c.post = p.bestPost(c, job); c.post != nil {
			if c.job = job; p.plan(c) {
				c.overdue = p.tick + 2*c.leaves + lookAhead
			} else {
				c.post, c.job, c.amount, p.jammed = nil, wire.NoCargo, 0, p.tick+slack
			}
			return
		}
	}
}

// upgrades spends the armor that hijackers cannot need before more comes.
// Trains come first, since they fetch the rest.
func (p *pilot) upgrades() (u wire.Upgrade) {
	wait := p.roundTrip(wire.Storage) + 8
	if p.roundTrip(wire.Storage) == 0 {
		return u // What is spent would never come back.
	}
	keep := reserve(wait)
	if miners, _ := p.deliveries(wire.Storage); len(miners) > 0 {
		keep = reserve(miners[0].arrival() + 8)
	}
	for _, c := range p.crews {
		if c.cell() == p.home && c.Cargo == wire.Storage {
			keep = max(keep-c.Goods, 0) // It unloads the rest before the next hijackers.
		}
	}
	pay := func(price int) bool {
		if price == 0 || p.town.Armor-price < keep {
			return false
		}
		p.town.Armor -= price
		return true
	}
	// Bigger trains pay for themselves early in a game; later the town cannot wait for them.
	saving := p.town.Level < wire.MaxLevel && p.tick > p.savesFrom()
	for level := 1; level < wire.MaxLevel && (level == 1 || !saving); level++ {
		for _, c := range p.crews {
			if c.Level == level && c.cell() == p.home && len(c.path) == 1 && pay(wire.TrainPrice(level)) {
				p.dialect.FitTrain(c.Train, level+1)
				u.Trains = append(u.Trains, c.ID)
			}
		}
		// Small loads of food are what kills a town, so set aside the price of those that are away.
		for _, c := range p.crews {
			roomy := keep+wire.TrainPrice(1)+wire.TownPrice(1) <= p.town.ArmorCap
			if level == 1 && c.Level == 1 && c.job == wire.Market && roomy {
				keep += wire.TrainPrice(1)
			}
		}
	}
	lowest := slices.MinFunc(p.crews, func(a, b *crew) int { return a.Level - b.Level }).Level
	_, coming := p.deliveries(wire.Storage)
	cramped := p.town.Armor+coming > p.town.ArmorCap+100 || p.town.Armor >= p.town.ArmorCap
	if (saving || cramped || lowest > p.town.Level) && pay(wire.TownPrice(p.town.Level)) {
		p.dialect.FitTown(p.town, p.town.Level+1)
		u.Posts = append(u.Posts, p.town.ID)
	}
	return u
}

// savesFrom is the tick from which armor is saved for the town's levels. Rivals make armor scarcer.
func (p *pilot) savesFrom() int {
	if len(p.rivals) > 0 {
		return 180
	}
	return 270
}
