package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	// ritualFood outlasts a ritual and the pause after it.
	ritualFood = 3
	// ritualTime is from the start of one ritual to that of the next.
	ritualTime units = wire.RitualUnits + 22
	// mealsPerPause is what a climber takes between two rituals. All take alike,
	// since the slowest holds up the rest.
	mealsPerPause = 2
)

type climberState struct {
	foraging bool  // It has left the nest for food.
	leftAt   units // When it took the role.
	roseAt   units
	failedAt units // When a ritual was last refused, or failed.
	wary     bool  // A ritual has failed, so stones may not be safe on the ground.
	triedAt  units
}

// quota returns the food that lasts from now to the win.
func (b *Bot) quota() int32 {
	level := b.level
	if b.team.plan.recruits == 0 {
		level = min(level, b.team.plan.level)
	}
	left := units(max(wire.MaxLevel-1-level, 0)) * ritualTime
	if !b.atNest() || !b.member.call.has(rally) {
		left += b.walkTime() + 2*wire.FoodUnits
	}
	return mealsFor(left) + b.reserve()
}

// reserve returns the food that a climber takes into a ritual. With no keeper to
// feed it, it must also last until it finds more, should the ritual fail.
func (b *Bot) reserve() int32 {
	if b.member.call.role == keeper {
		return ritualFood
	}
	return ritualFood + 1
}

func (b *Bot) climberFlags() flags {
	var f flags
	if b.member.call.has(rally) && b.atNest() && !b.climber.foraging && b.food() >= b.reserve() {
		f |= ready
	}
	// One meal of slack keeps the flag from changing at every meal.
	if slack := b.food() - b.quota(); slack >= 0 || slack == -1 && b.member.told.has(fed) {
		f |= fed
	}
	return f
}

// climb is a climber's turn. On the nest it does the first thing that there is to do.
func (b *Bot) climb() {
	c := &b.climber
	switch {
	case !b.member.call.has(rally):
		b.risen, c.foraging = false, false
		b.gather()
	case b.restock():
	case !b.atNest():
		if !b.report() {
			b.goHome()
		}
	case b.eatAtNest(), b.layStones(), b.report(), b.callRitual(), b.eatWhileWaiting():
	case b.now-b.member.toldAt < 4*step || b.level == 1 && b.now-b.member.calledAt < 9*step || b.now-b.member.calledAt < 2*step && b.member.call.has(clearing):
		b.do(wire.Inventory) // The others' reports are about to come in.
	default:
		b.look()
	}
}

// gather collects food and stones for the whole climb. The first ritual needs
// no partner and widens the view, so it is held on the spot.
func (b *Bot) gather() {
	if b.level == 1 && b.riseAlone() || b.role != seeker && b.report() {
		return
	}
	need := stonesLeft(max(b.team.plan.level, 2))
	w := wish{count: minus(need, plus(b.team.stones(), b.pocket))}
	if b.level == 1 {
		w.count[wire.Linemate], w.urgent[wire.Linemate] = 1-min(b.pocket[wire.Linemate], 1), 1
	}
	b.forage(b.withFood(w, b.quota()+2))
}

func (b *Bot) riseAlone() bool {
	here := b.here()
	// Others on the tile would be frozen too. On a tiny map they never leave.
	crowded := here.players > 1 && b.now-b.climber.leftAt < 2*wire.RitualUnits
	if !b.fresh() || crowded || b.food() <= ritualFood || b.now < b.climber.triedAt+3*step {
		return false
	}
	if here.stock[wire.Linemate] == 0 && !b.move(wire.Set, least(b.pocket, recipe(1).Stones)) {
		return false
	}
	b.climber.triedAt = b.now
	b.do(wire.Incantation)
	b.look()
	return true
}

// restock forages for a climber that the nest cannot feed, and reports whether it is at it.
func (b *Bot) restock() bool {
	c := &b.climber
	bare := !b.atNest() || b.fresh() && b.here().stock[wire.Food] == 0
	hungry, enough := b.food() < b.reserve(), b.food() >= b.quota()
	if b.member.call.role == keeper {
		// A donor is on its way, and the map may have no food: what lies on a
		// rival's nest counts against the refills.
		bare = bare && (b.atNest() || !b.canReachNestFood())
		hungry, enough = b.food() < 2, b.food() > ritualFood || !b.atNest() && b.canReachNestFood()
	}
	c.foraging = (c.foraging || bare && hungry) && !enough
	if c.foraging && !b.report() {
		b.forage(b.withFood(wish{leash: true, steal: true}, b.quota()))
	}
	return c.foraging
}

// canReachNestFood reports whether the nest has food, and the player the life to get there.
func (b *Bot) canReachNestFood() bool {
	at, known := b.nest.guess()
	life := units(b.food())*wire.FoodUnits + wire.FoodUnits/2
	return b.member.call.stock[wire.Food] >= ritualFood && (!known || units(b.commandsTo(at))*step < life)
}

// eatAtNest eats from the nest: blindly just after a ritual, when every command
// delays the next, and otherwise only when food runs short.
func (b *Bot) eatAtNest() bool {
	if b.risen {
		b.risen, b.climber.roseAt = false, b.now
		lack := b.quota() - b.food()
		pauses := int32(max(wire.MaxLevel-b.level, 1))
		share := b.member.call.stock[wire.Food] / wire.Winners
		if b.countedAt == b.now && b.food() >= b.reserve() && b.member.call.role == keeper {
			b.report() // It is ready whatever the meal brings, so nobody need wait for that.
		}
		b.move(wire.Take, meals(min(lack, share, max(mealsPerPause, lack/pauses))))
		return true // The closing Inventory tells what the ritual has eaten.
	}
	switch {
	case b.food() >= b.reserve():
		return false
	case !b.fresh():
		b.look()
		return true
	}
	return b.move(wire.Take, least(b.here().stock, meals(b.reserve()+1-b.food())))
}

// eatWhileWaiting eats for later while the climber has to wait anyway.
func (b *Bot) eatWhileWaiting() bool {
	idle := b.now-b.member.toldAt > 4*step && b.fresh()
	return idle && b.food() <= b.quota() && b.here().stock[wire.Food] > wire.Winners && b.move(wire.Take, meals(1))
}

// layStones puts down what the nest lacks: for the whole climb at once, or for
// one ritual at a time where there are thieves.
func (b *Bot) layStones() bool {
	level := b.team.plan.level
	need := stonesLeft(level)
	if b.climber.wary {
		need = stonesFor(level, max(level, b.level))
	}
	if least(b.pocket, minus(need, b.here().stock)) == (wire.Stock{}) {
		return false
	}
	if !b.fresh() {
		b.look()
		return true
	}
	return b.move(wire.Set, least(b.pocket, minus(need, b.here().stock)))
}

// callRitual starts the next ritual if it is this climber's to start. Every
// climber hears every report, so all agree on who that is.
func (b *Bot) callRitual() bool {
	p, call := b.census().plan(), &b.member.call
	if p.recruits > 0 || p.level != b.level || !b.member.told.has(ready) || b.keeperInTheWay() {
		return false
	}
	present := 1
	for i := range b.team.mates {
		if m := &b.team.mates[i]; m.role.climbs() && m.level == b.level && m.flags&ready != 0 {
			if m.id < b.id {
				return false
			}
			present++
		}
	}
	here, failedAt := b.here(), b.climber.failedAt
	promised := call.stocked >= b.level && b.member.calledAt > failedAt &&
		(b.now-b.climber.roseAt < settleTime || call.has(clearing))
	seen := b.fresh() && here.stock.Covers(recipe(b.level).Stones) && int(here.players) >= p.quorum
	if present < p.quorum || !promised && !seen || failedAt > 0 && b.now-failedAt < 4*step {
		return false
	}
	b.do(wire.Incantation)
	return true
}

// keeperInTheWay reports whether a ritual started now would freeze the keeper too.
func (b *Bot) keeperInTheWay() bool {
	call, since := &b.member.call, b.now-b.member.calledAt
	if call.role != keeper || call.level != b.level {
		return false
	}
	return !call.has(clearing) || since <= step || since > 4*step
}

func (b *Bot) onRitualFailed() {
	b.climber.failedAt, b.climber.wary = b.now, b.level > 1
	b.member.told.level = 0
	b.here().seenAt = longAgo
}
