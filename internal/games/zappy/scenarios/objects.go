package scenarios

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/wire"
)

func objectExperiments() []experiment {
	needs := and(canPlay, replyCase(wire.Take), replyCase(wire.Set))
	return []experiment{
		{cases: of(takeGives, takeRemoves, setLays, setRemoves, inventoryCounts), needs: needs, after: and(knowsMap, lookEach), run: tryEachResource},
		{name: "pile", cases: of(takePile), needs: needs, after: knowsItems, setup: setup{speed: 2 * calmSpeed}, run: tryPile},
		{name: "absent", cases: of(takeAbsent, setAbsent), needs: needs, after: and(knowsMap, newborn), setup: setup{speed: 2 * calmSpeed}, run: tryAbsent},
	}
}

// A holding is how much of one resource a player carries and stands on, with the lines that say so.
type holding struct {
	carried, lying int32
	pocket, ground line
}

func (p *player) holding(r wire.Resource) (h holding) {
	if p.t.sound(inventoryForm) {
		stock, a := p.inventory()
		h.carried, h.pocket = stock[r], a.line
	}
	tile := p.here()
	h.lying, h.ground = tile.stock[r], tile.line
	return h
}

// A handling is a Take or a Set, with what the player had before and after it.
type handling struct {
	answer
	before, after holding
}

func (p *player) handle(verb wire.Verb, r wire.Resource, before holding) handling {
	a := p.do("%v %v", verb, r)
	return handling{a, before, p.holding(r)}
}

func (h handling) pocketFault(what string, change int32, r wire.Resource) (fault, []line) {
	f := fault{what: what, expected: fmt.Sprintf("%d %v", h.before.carried+change, r), found: h.after.pocket.quoted(), chance: r == wire.Food}
	return f, []line{h.before.pocket, h.sent, h.line, h.after.pocket}
}

func (h handling) groundFault(what string, change int32, r wire.Resource) (fault, []line) {
	f := fault{what: what, expected: fmt.Sprintf("%d %v", h.before.lying+change, r), found: h.after.ground.quoted()}
	return f, []line{h.before.ground, h.sent, h.line, h.after.ground}
}

func tryEachResource(t *trial) {
	p := t.gather(0)[0]
	for _, c := range of(takeGives, setRemoves, inventoryCounts) {
		t.relies(c, inventoryForm)
	}
	if !t.canAskTiles() {
		t.avoid(lookEach)
	}
	// Food comes last, because a faulty Set may leave the player with none.
	for r := range wire.Resources {
		if !t.takeAndSet(p, (r+1)%wire.Resources) {
			return
		}
	}
}

// takeAndSet takes one item and sets it down again. A refill or a meal can hide a change, so it
// tries again before it finds such a fault. It reports whether both commands did their work.
func (t *trial) takeAndSet(p *player, r wire.Resource) bool {
	const tries = 5
	now := p.holding(r)
	for now.lying <= 0 {
		p.seek(only(r, 1))
		now = p.holding(r)
	}
	for try := 1; ; try++ {
		take := p.handle(wire.Take, r, now)
		if !take.ok() && r != wire.Linemate && (!t.canAskTiles() || !p.canSteer()) && !t.sound(lookEach) {
			t.giveUp(repeatSame, "A Take failed, but only a Look showed the item, and that Look may be wrong.")
		} else if !take.ok() {
			t.fail(oneKind(r, takeGives, takePile), fault{what: "Take fails though the tile has the item", expected: `"ok"`, found: take.quoted()}, now.ground, take.sent, take.line)
			return false
		}
		t.announced(p, wire.Pgt, r, take.sent)
		set := p.handle(wire.Set, r, take.after)
		kept, meal := take.after.lying >= now.lying, r == wire.Food && (take.after.carried == now.carried || set.after.carried == take.after.carried-2)
		if (kept || meal) && try < tries && set.ok() && set.after.lying > 0 {
			now = set.after
			continue
		}
		return t.judgeTake(r, take, set) && t.judgeSet(p, r, set)
	}
}

// oneKind returns the case that a refusal counts against. Linemate is tried first. If only a later
// resource is refused, the basic case stays sound, so that the experiments that need it can run.
func oneKind(r wire.Resource, basic, other ruleCase) ruleCase {
	if r == wire.Linemate {
		return basic
	}
	return other
}

// announced checks the number of the resource in a pgt or a pdr that has come.
func (t *trial) announced(p *player, tag wire.Tag, r wire.Resource, sent line) {
	if t.gui == nil || p.id < 0 {
		return
	}
	for _, e := range t.gui.since(sent, tag) {
		if e.number(0) == p.id && len(e.numbers) == 2 && e.number(1) != int(r) {
			t.fail(tellsItems, fault{what: tag.String() + " names the wrong resource", expected: fillShape(tag, []int{p.id, int(r)}), found: e.quoted()}, sent, e.line)
		}
	}
}

func (t *trial) judgeTake(r wire.Resource, take, set handling) bool {
	lost := take.before.lying - take.after.lying
	f, evidence := take.groundFault("Take removes more than one item from the tile", -1, r)
	if lost < 1 {
		f.what, f.chance = "an item that is taken stays on the tile", true
	}
	t.judge(takeRemoves, lost == 1, f, evidence...)
	if !t.sound(inventoryForm) {
		return true
	}
	if take.after.carried == take.before.carried+1 {
		t.hold(takeGives, inventoryCounts)
		return true
	}
	// If the stone can be set down again, the player had it, and it is the list that is wrong.
	if r != wire.Food && set.ok() && set.after.lying > set.before.lying && take.after.carried <= take.before.carried && !t.players[0].do("Set %v", r).ok() {
		f, evidence := take.pocketFault("Inventory does not show a stone that the player carries", 1, r)
		t.fail(inventoryCounts, f, append(evidence, set.sent, set.line)...)
		t.skip(setRemoves, blockedBy(inventoryCounts.rule, f.what))
		t.hold(takeGives)
		return true
	}
	if r == wire.Food && take.before.carried > wire.FoodUnits {
		t.fail(inventoryCounts, fault{what: "Inventory gives food in time units", expected: "9 or 10 food", found: take.before.pocket.quoted()}, take.before.pocket)
		return true
	}
	f, evidence = take.pocketFault("Take does not add one item to the inventory", 1, r)
	t.fail(takeGives, f, evidence...)
	return false
}

func (t *trial) judgeSet(p *player, r wire.Resource, set handling) bool {
	if !set.ok() {
		f := fault{what: "Set fails though the player has the item", detail: r.String(), expected: `"ok"`, found: set.quoted()}
		t.fail(oneKind(r, setLays, setRemoves), f, set.before.pocket, set.sent, set.line)
		return r != wire.Linemate
	}
	t.announced(p, wire.Pdr, r, set.sent)
	f, evidence := set.groundFault("an item that is set down does not reach the tile", 1, r)
	ok := t.judge(setLays, set.after.lying > set.before.lying, f, evidence...)
	if t.sound(inventoryForm) && set.before.carried > 0 && set.before.carried <= wire.FoodUnits {
		f, evidence := set.pocketFault("Set does not take one item from the inventory", -1, r)
		t.judge(setRemoves, set.after.carried == set.before.carried-1, f, evidence...)
	}
	return ok
}

func tryPile(t *trial) {
	const tries = 5
	p := t.gather(0)[0]
	if t.avoid(takeRemoves); !t.canAskTiles() {
		t.avoid(lookEach)
	}
	for now := p.holding(wire.Food); ; now = p.holding(wire.Food) {
		if now.lying >= 2 {
			break
		} else if t.inUnits(t.now()) > 3*wire.RitualUnits {
			t.giveUp(repeatSame, "The player found no pile.")
		} else if t.sound(setLays) {
			p.do("Set food")
		} else {
			p.wander()
		}
	}
	for try := 1; try <= tries; try++ {
		take := p.handle(wire.Take, wire.Food, p.holding(wire.Food))
		lost, got := take.before.lying-take.after.lying, take.after.carried-take.before.carried
		if lost > 1 || got > 1 && take.before.carried <= wire.FoodUnits {
			f, evidence := take.groundFault("Take from a pile moves more than one item", -1, wire.Food)
			t.fail(takePile, f, append(evidence, take.before.pocket, take.after.pocket)...)
			return
		} else if lost == 1 {
			t.hold(takePile)
			return
		}
	}
	t.giveUp(repeatSame, "Refills hid what a Take did to a pile.")
}

func tryAbsent(t *trial) {
	p := t.gather(0)[0]
	if !t.faulty(newborn) || t.relies(setAbsent, newborn) {
		a := p.do("Set mendiane")
		t.judge(setAbsent, a.ko(), fault{what: "Set succeeds though the player lacks the item", expected: `"ko"`, found: a.quoted()}, a.sent, a.line)
		t.conclude(setAbsent)
	}
	if !t.canAskTiles() {
		t.avoid(lookEach)
	}
	// A refill may bring one of them in time, but not three.
	var evidence []line
	for lucky := 0; lucky < 3; p.wander() {
		if tile := p.here(); tile.stock[wire.Thystame] == 0 {
			a := p.do("Take thystame")
			if !a.ok() {
				t.hold(takeAbsent)
				return
			}
			lucky, evidence = lucky+1, []line{tile.line, a.sent, a.line}
		}
	}
	t.fail(takeAbsent, fault{what: "Take succeeds though the tile lacks the item", expected: `"ko"`, found: `"ok"`}, evidence...)
}
