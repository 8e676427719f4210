package scenarios

import (
	"fmt"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

const (
	meal = wire.FoodUnits
	life = (wire.StartingFood + 1) * meal
)

func hungerExperiments() []experiment {
	timed := setup{speed: 2 * calmSpeed}
	return []experiment{
		{name: "meals", cases: of(mealTime), needs: and(canPlay, inventoryForm), after: and(knowsPlayers, turnCost, othersGoOn), setup: timed, slow: true, run: tryMeals},
		{cases: of(lifeLength, extraFood, toldDead, toldPdi), needs: canPlay, after: and(knowsGUI, turnCost, othersGoOn), setup: timed, long: true, run: tryStarving},
		{name: "body", cases: of(tellsDeath, lookNoDead), needs: canPlay, after: and(knowsItems, lookPlayers), run: tryDeadBody},
	}
}

func tryMeals(t *trial) {
	const meals, slack = 5, 3
	p, r := t.join(0), t.newRuler(t.join(1))
	type bite struct {
		earliest time.Duration
		answer
	}
	var bites []bite
	stock, last := p.inventory()
	if stock[wire.Food] > meal {
		t.stop(blockedBy(inventoryCounts.rule, "Inventory gives food in time units"), noRepeat)
	}
	if stock[wire.Food] <= meals {
		t.fatal(mealTime, fault{what: "a new player has too little food", expected: "9 or 10", found: last.quoted()}, p.named, last.line)
	}
	for start := t.now(); len(bites) <= meals; {
		t.sleep(t.units(2))
		now, a := p.inventory()
		// A server may show 10 and then 9 at once.
		if now[wire.Food] < stock[wire.Food] && t.inUnits(a.at-p.named.at) > meal/4 {
			bites = append(bites, bite{last.sent.at, a})
			if eaten := stock[wire.Food] - now[wire.Food]; eaten > 1 && t.inUnits(a.at-last.sent.at) < meal/2 {
				t.fatal(mealTime, fault{what: "a meal uses up more than one food", expected: "1", found: fmt.Sprint(eaten)}, last.line, a.line)
			}
		} else if due := 3 * meal * (len(bites) + 1) / 2; r.units(start, t.now()) > float64(meal+due) {
			t.fatal(mealTime, fault{what: "the time between two meals is too long", expected: "a meal every 126 time units", found: fmt.Sprintf("%d in %d", len(bites), meal+due)}, p.named, a.sent, a.line)
		}
		stock, last = now, a
	}
	r.catchUp()
	first, final := bites[0], bites[meals]
	between := span{wall: t.inUnits(final.at-first.earliest) / meals, own: r.units(first.at, final.earliest) / meals}
	between.blur = between.wall - t.inUnits(final.earliest-first.at)/meals
	t.judgeSpan(mealTime, "the time between two meals", meal, slack, between, first.line, final.line)
}

// end returns the first sign of a player's death: "dead", a hang-up, or its pdi. The lock must be held.
func (p *player) end() line {
	if p.death.exists() {
		return p.death
	}
	if g := p.t.gui; g != nil && p.id >= 0 {
		for _, e := range g.after(p.named, wire.Pdi) {
			if e.number(0) == p.id {
				return e.line
			}
		}
	}
	return p.hangup
}

// doomed adds players that the experiment lets die.
func (t *trial) doomed(players ...*player) {
	t.read(func() {
		for _, p := range players {
			p.mortal = true
		}
	})
}

// tryStarving lets two players starve, of which the second has one food less.
func tryStarving(t *trial) {
	const relay, longest = 800, 1800 // In units.
	players := t.gather(0, 0, 1)
	whole, lesser := players[0], players[1]
	t.doomed(players...)
	r := t.newRuler(players[2])
	set := lesser.do("Set food")
	dropped := 1
	if t.sound(inventoryForm) {
		all, _ := whole.inventory()
		left, _ := lesser.inventory()
		dropped = int(all[wire.Food] - left[wire.Food])
	}
	var ends [2]line
	for relieved := false; !ends[0].exists() || !ends[1].exists(); {
		t.until(t.units(meal/4), func() bool {
			ends = [2]line{whole.end(), lesser.end()}
			return ends[0].exists() && ends[1].exists()
		})
		// The ruler would starve too, so a younger player takes over.
		if passed := r.units(0, t.now()); passed > longest {
			t.fatal(lifeLength, fault{what: "a player that eats nothing does not die", expected: "death after 1260 time units", found: fmt.Sprintf("none after %d", longest)}, whole.named, t.lastLine())
		} else if !relieved && (passed > relay || t.inUnits(t.now()) > relay*t.known.stretch) && !t.known.guiLast {
			relieved = true
			next := t.join(1)
			t.doomed(next)
			r.handOver(next)
		} else if t.inUnits(t.now()) > 4*longest*t.known.stretch {
			t.giveUp(repeatSlower, "The server's clock could not be followed for a whole life.")
		}
	}
	t.judgeDeath(whole, ends[0])
	lived := r.span(whole.size.at, ends[0].at)
	lived.wall = t.inUnits(ends[0].at - whole.named.at)
	t.judgeSpan(lifeLength, "the life of a new player", life, meal+4, lived, whole.named, ends[0])

	// Both lives are stretched alike, by load or by a fault, so only their ratio counts.
	shorter := 1 - float64(ends[1].at-lesser.named.at)/float64(ends[0].at-whole.named.at)
	switch f := (fault{what: "one food is not worth one meal", expected: "a life that is a tenth shorter", found: fmt.Sprintf("%.0f%% shorter", 100*shorter), chance: true}); {
	case !set.ok():
		t.skip(extraFood, blockedBy(setLays.rule, "Set food is refused"))
	case dropped > 2 && dropped < meal/2:
		t.skip(extraFood, blockedBy(setRemoves.rule, "Set food takes several from the inventory"))
	case shorter > 0.04 && shorter < 0.17:
		t.hold(extraFood)
	case lived.own < 0.8*lived.wall:
		t.postpone(extraFood, repeatSlower, busyMachine)
	default:
		t.fail(extraFood, f, set.sent, set.line, ends[0], ends[1])
	}
}

func (t *trial) judgeDeath(p *player, end line) {
	var dead line
	t.until(grace, func() bool { dead = p.death; return dead.exists() })
	t.judge(toldDead, dead.exists(), fault{what: "a player that starves is not sent dead", expected: `"dead"`, found: "nothing"}, p.named, end)
	if t.gui == nil || p.id < 0 {
		t.relies(toldPdi, survivesGUI, joinWithGUI, tellsJoin)
		return
	}
	pdi := t.gui.await(p.named, grace, wire.Pdi, func(e event) bool { return e.number(0) == p.id })
	t.judge(toldPdi, pdi.exists(), fault{what: "the death of a player that starves is not announced", expected: fillShape(wire.Pdi, []int{p.id}), found: "none"}, p.born, end)
}

// tryDeadBody has a player set down its food and starve beside another.
func tryDeadBody(t *trial) {
	players := t.gather(0, 1)
	victim, viewer := players[0], players[1]
	g := t.needGUI(players...)
	t.doomed(victim)
	visible := viewer.canSteer() && !t.known.blind && !t.faulty(replyCase(wire.Look))
	if visible {
		t.meet(t.middle(), players...)
	}
	const spared = 4 // The meals that the viewer outlives it by.
	for range spared {
		if !victim.do("Set food").ok() {
			t.stop(blockedBy(setLays.rule, "Set food is refused"), noRepeat)
		}
	}
	var before []wire.Sight
	if visible {
		before, _ = viewer.look()
	}
	var end line
	if !t.until(t.allow(life), func() bool { end = victim.end(); return end.exists() }) {
		t.stop(blockedBy(lifeLength.rule, "a player that eats nothing does not die"), noRepeat)
	}
	t.pass(wire.Look.Cost())
	if visible && before[0].Players > 0 {
		t.judgePlayers(lookNoDead, viewer, int(before[0].Players)-1, "a Look shows a player that has died")
		t.conclude(lookNoDead)
	} else {
		t.relies(lookNoDead, stepsAhead, lookShape, lookPlayers)
	}
	// Some servers announce the death again when the dead player's client hangs up.
	victim.close()
	t.pass(wire.Look.Cost())
	if !g.await(victim.named, grace, wire.Pdi, nil).exists() {
		t.stop(blockedBy(toldPdi.rule, "the death of a player that starves is not announced"), noRepeat)
	}
	t.expectEvent(tellsDeath, []*gui{g}, victim.named, "a death", wire.Pdi, victim.id)
}
