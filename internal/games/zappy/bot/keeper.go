package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	nestFoodPerClimber = 5 // The food kept on the nest for each climber that still needs some.
	nativeFetchers     = 4
	maxFetchers        = 20

	// maxDrain is the most free slots that a keeper fills so that its own eggs
	// are the only ones left to hatch.
	maxDrain = 32
	// maxFailedForks forks in a row with no hatchling mean that forking does not work here.
	maxFailedForks = 5

	siteTime    units = 150 // The longest search for a nest with linemate.
	hatchTime   units = 2 * step
	recruitTime units = 400 // After this, climbers need not have hatched on the nest.
)

var linemateWish = wish{count: wire.Stock{wire.Linemate: 1}, urgent: wire.Stock{wire.Linemate: 1}}

type keeperState struct {
	probed      bool  // It has asked how many slots are free.
	probing     bool  // It awaits the answer.
	lent        int   // Slots that it has filled, and that the user's other processes may want.
	repaid      int   // Eggs that it has laid for them.
	latecomers  int   // Those that have come; after one, more are likely.
	awaited     int   // Hatchlings that have not said hello yet.
	dueAt       units // When they should have.
	helpers     int   // Members told to fork in the last call.
	failedForks int   // Forks since a hatchling last said hello.

	stockedAt [2]units // When it last had the stones for the coming ritual, and for two.

	pushedAt units
	pushes   int
	warUntil units
}

func (b *Bot) becomeKeeper() {
	b.role, b.chief.since, b.chief.rallying = keeper, b.now, false
	b.keeper = keeperState{pushedAt: longAgo}
	b.member.call.role, b.member.told.role = keeper, keeper
	b.team.plan, b.team.shortAt = b.census().plan(), b.now
	if b.nest.sure {
		b.chief.rallying = true
	}
}

// keep is a keeper's turn. Its tasks are tried in order of urgency,
// until one reports that it has sent commands.
func (b *Bot) keep() {
	if b.keeper.failedForks > maxFailedForks {
		b.chief.forkFailed, b.chief.owed = true, true
		b.becomeCaptain()
		b.lead()
		return
	}
	if b.member.call.has(clearing) { // The climbers are frozen now, or will say that they are not.
		b.member.call.flags &^= clearing
		b.team.doubt()
	}
	switch {
	case b.resign(), b.feedSelf(), b.findSite(), b.returnToNest():
	case b.food() < 2 && b.eat(), b.awaitHatchlings(), b.answer():
	case b.team.plan.recruits > 0 && b.layOut(0), b.team.plan.recruits > 0 && b.breed():
	case b.now-b.here().seenAt > 2*step:
		b.look()
	case b.layOut(0), b.dodge(), b.eat(), b.announce(), b.layOut(1):
	case b.repaySlots(1 + wire.Winners*b.keeper.latecomers), b.breed():
	case b.repaySlots(wire.Winners), b.takeSurplus():
	default:
		b.look()
	}
}

// findSite looks for a tile with the first ritual's linemate, and makes it the nest.
func (b *Bot) findSite() bool {
	if b.chief.rallying {
		return false
	}
	t := b.bestTile(linemateWish)
	switch searched := b.now - b.chief.since; {
	case searched > siteTime || b.pocket[wire.Linemate] > 0 && b.here().players <= 1 || t != nil && t.at == b.at:
		b.moveNest()
		return false
	case t != nil:
		b.walk(t.at, maxBatch)
	default:
		b.explore(wish{})
		b.look()
	}
	return true
}

// feedSelf forages if the keeper would starve before a donor came.
func (b *Bot) feedSelf() bool {
	c := &b.climber
	bare := b.memory.at(b.nest.at).stock[wire.Food] == 0 || !b.chief.rallying
	c.foraging = b.food() < 1 && bare || c.foraging && b.food() < 2
	if c.foraging && !b.report() {
		b.forage(b.withFood(wish{leash: true}, fetcherFood))
	}
	return c.foraging
}

func (b *Bot) eat() bool {
	return b.food() <= ritualFood && b.move(wire.Take, least(b.here().stock, meals(2)))
}

func (b *Bot) awaitHatchlings() bool {
	k := &b.keeper
	if b.now >= k.dueAt {
		k.awaited = 0
	}
	if k.awaited > 0 {
		b.do(wire.Inventory)
	}
	return k.awaited > 0
}

// answer calls if somebody is waiting for that.
func (b *Bot) answer() bool {
	c := &b.chief
	// Until the first egg is laid, those who came with the keeper can wait.
	waiting := len(c.applicants) > 0 && (b.keeper.probed || b.team.plan.recruits == 0)
	if !c.owed && !waiting && b.now-max(b.member.calledAt, c.since) < briskBeat {
		return false
	}
	b.tell(b.status())
	return true
}

// announce calls when the nest has changed in a way that the team acts on.
func (b *Bot) announce() bool {
	call, ground, aim := &b.member.call, b.here().stock, b.team.plan.level
	since := b.now - b.member.calledAt
	better := min(stockedLevel(ground, aim), aim+1) > call.stocked ||
		min(ground[wire.Food]/wire.Winners, mealsPerPause) > call.stock[wire.Food]/wire.Winners
	changed := aim != call.aim || (ground[wire.Food] < lowNestFood) != (call.stock[wire.Food] < lowNestFood) ||
		stones(b.held()) != stones(call.stock)
	walkers := b.now-b.chief.askedAt < 3*beaconInterval
	if better || changed && since >= 2*stockInterval || walkers && since >= beaconInterval {
		b.tell(b.status())
		return true
	}
	return false
}

// layOut puts on the nest the stones of the coming ritual, and of so many more.
func (b *Bot) layOut(more int) bool {
	return b.move(wire.Set, least(b.pocket, minus(b.spread(more), b.here().stock)))
}

// held returns what the keeper has, on the nest and in its inventory.
func (b *Bot) held() wire.Stock { return plus(b.memory.at(b.nest.at).stock, b.pocket) }

// spread returns the stones that belong on the nest: those of the coming ritual
// and of so many more, but for a ritual that has long lacked some.
func (b *Bot) spread(more int) wire.Stock {
	k, aim := &b.keeper, b.team.plan.level
	last := min(aim+more, stockedLevel(b.held(), aim))
	if last == min(aim+more, wire.MaxLevel-1) {
		k.stockedAt[more] = b.now
	} else if b.now-k.stockedAt[more] < 2*settleTime { // A ritual may just have ended.
		return stones(b.here().stock)
	}
	return stonesFor(aim, last)
}

// takeSurplus picks up the stones that are not needed yet. There they are safe
// from thieves, and no longer count against the map's refills.
func (b *Bot) takeSurplus() bool {
	surplus := minus(stones(b.here().stock), b.spread(1))
	for r := wire.Thystame; r > wire.Food; r-- {
		if surplus[r] > 0 && b.pocket[r] < maxTold {
			var some wire.Stock
			some[r] = min(surplus[r], 2)
			return b.move(wire.Take, some)
		}
	}
	return false
}

// keeperCall adds what only a keeper says to a call that admits these applicants.
func (b *Bot) keeperCall(n *note, admitted []applicant) {
	b.member.told.role = keeper
	if b.now < b.keeper.warUntil {
		n.flags |= war
	}
	for i, o := range n.orders {
		if o.role == climber && admitted[i].native {
			b.team.find(o.to).flags |= ready
		}
	}
	if b.mustDodge() {
		n.flags |= clearing
		return
	}
	// The keeper lays one of the missing eggs itself.
	missing := b.missing() - 1
	for i := range n.orders {
		if a := admitted[i]; missing > 0 && a.native && a.flags&neverForks == 0 {
			n.orders[i].breed = true
			b.team.find(a.id).deadline += units(wire.Fork.Cost())
			b.keeper.helpers++
			missing--
		}
	}
}

// mustDodge reports whether a ritual of the keeper's own level is about to start.
func (b *Bot) mustDodge() bool {
	p := b.team.plan
	if p.recruits > 0 || p.level != b.level || !b.atNest() || !b.here().stock.Covers(recipe(p.level).Stones) {
		return false
	}
	present := b.team.count(func(m *mate) bool {
		return m.role == climber && m.level == p.level && m.flags&ready != 0
	})
	return present >= p.quorum
}

func (b *Bot) dodge() bool {
	if !b.mustDodge() {
		return false
	}
	b.tell(b.status())
	return true
}

// stepAside follows a clearing call: off the nest, and back once the ritual has begun.
func (b *Bot) stepAside() {
	for _, verb := range [...]wire.Verb{wire.Forward, wire.Right, wire.Right, wire.Look, wire.Forward} {
		b.do(verb)
	}
	b.look()
}
