package scenarios

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

func ritualExperiments() []experiment {
	needs, steered := and(canPlay, replyCase(wire.Take), replyCase(wire.Set)), of(stepsAhead, startsAlone, risesAlone)
	return []experiment{
		{cases: of(startsAlone, risesAlone, noticeAlone, stonesGo, toldPie, tellsRite, formOfRituals, hashOfRituals), needs: needs, after: knowsItems, run: trySoloRitual},
		{name: "bare", cases: of(lacksStone, refusedOnce), needs: needs, after: knowsItems, run: tryBareTile},
		{name: "late-stone", cases: of(staysRefused), needs: and(needs, lacksStone), after: knowsRituals, run: tryLateStone},
		{name: "cost", cases: of(ritualCost), needs: and(needs, startsAlone, turnCost), after: of(othersGoOn), setup: setup{speed: 2 * calmSpeed}, run: tryRitualCost},
		{name: "frozen", cases: of(callerFrozen), needs: and(needs, startsAlone), setup: setup{speed: 2 * calmSpeed}, run: tryFrozenCaller},
		{name: "member", cases: of(memberFrozen), needs: and(needs, startsAlone, stepsAhead), setup: setup{speed: 2 * calmSpeed}, run: tryFrozenMember},
		{name: "pair", cases: of(startsPair, risesPair, noticePair), needs: steered, after: knowsRituals, run: tryPair},
		{name: "lonely", cases: of(lacksPartner), needs: steered, after: knowsRituals, run: tryLonely},
		{name: "far-look", cases: of(lookFar), needs: steered, after: and(knowsRituals, lookCone), run: tryFarLook},
	}
}

func robbedExperiments() []experiment {
	return []experiment{{cases: of(checksEnd, tellsFail), needs: of(stepsAhead, startsAlone, risesAlone), after: and(knowsRituals, toldPie), run: tryRobbed}}
}

func pushedExperiments() []experiment {
	return []experiment{{cases: of(survivesPushed, stonesKept), needs: of(stepsAhead, startsAlone), after: knowsRituals, run: tryPushedCaller}}
}

var (
	survivesPushed = survives("a caller that is ejected during its ritual")
	stonesKept     = ruleCase{"ritual-stones", "a ritual that fails leaves its stone"}
)

// soloRite gets a new player its stone, and starts its ritual.
func (t *trial) soloRite(p *player) *rite {
	t.furnish([]*player{p}, recipe(1).Stones)
	r := t.incant(p)
	if !r.began() {
		t.avoid(noticeAlone)
		t.giveUp(repeatSame, "The ritual did not begin.")
	}
	return r
}

func trySoloRitual(t *trial) {
	p := t.gather(0)[0]
	// The stones of the next level lie there too, and must stay.
	stones := recipe(1).Stones
	if p.canSteer() {
		stones = recipe(2).Stones
	}
	before := t.furnish([]*player{p}, stones)
	r := t.incant(p)
	r.watched = t.known.grows && t.canAskTiles() && p.canSteer()
	r.finish()
	if r.refused() || !r.first.exists() {
		t.fatal(startsAlone, fault{what: "a ritual is refused though the tile has all that it needs", expected: `"Elevation underway"`, found: r.first.quoted()}, before.line, r.sent, r.first)
	}
	t.hold(startsAlone)
	t.conclude(startsAlone)
	t.judge(noticeAlone, r.began(), fault{what: "the caller is not told that its ritual begins", expected: `"Elevation underway"`, found: r.first.quoted()}, r.sent, r.first)
	t.judgeRise(risesAlone, p, 2, r, r.result)
	for _, extra := range p.fence(wire.Incantation) {
		t.fail(toldPie, fault{what: "a ritual's caller is told more than its result", expected: "nothing after " + r.result.quoted(), found: extra.quoted()}, r.sent, r.result, extra)
	}
	if r.rose() {
		t.judgeStonesGo(p, 1, r, before)
	}
	t.judgeAnnouncements(r, p)
}

// judgeRise checks that a member is told its new level, and has it.
func (t *trial) judgeRise(c ruleCase, p *player, level int, r *rite, told line) bool {
	reply := parse(told)
	f := fault{what: "a member of a ritual that should succeed does not rise", expected: fmt.Sprintf(`"Current level: %d"`, level), found: told.quoted()}
	if reply.Kind == wire.ReplyLevel {
		f.what = "Current level is not the next level"
	}
	if !t.judge(c, reply.Kind == wire.ReplyLevel && reply.N == level, f, r.sent, r.first, told) || level > 2 || t.faulty(replyCase(wire.Look)) {
		return reply.Kind == wire.ReplyLevel && reply.N == level
	}
	// A Look that has not grown may be the Look's own fault, so the GUI must agree.
	if sights, a := p.look(); len(sights) <= wire.ConeTiles(level-1)+1 {
		if plv := t.gui.about(wire.Plv, p); plv.exists() && plv.number(1) < level {
			t.fail(c, fault{what: "a member is told a new level, and does not have it", expected: fmt.Sprint("level ", level), found: plv.quoted()}, told, a.line, plv.line)
			return false
		}
	}
	return true
}

// judgeStonesGo compares the tile after a success with what it had before.
func (t *trial) judgeStonesGo(p *player, level int, r *rite, before tile) {
	after, stones := p.here(), recipe(level).Stones
	f := fault{expected: describe(stones) + " to leave the tile", found: after.quoted()}
	var left wire.Stock
	for res := wire.Linemate; res < wire.Resources; res++ {
		switch due := before.stock[res] - stones[res]; {
		case after.stock[res] < due && (after.stock[res] < 0 || before.stock[res] > stones[res] && stones[res] == 0):
			f.what = "a ritual uses up other stones than those of the table"
		case after.stock[res] >= before.stock[res] && stones[res] > 0:
			left[res] = stones[res]
		}
	}
	if f.what == "" && left != (wire.Stock{}) {
		if t.known.grows {
			t.stonesGoAtOnce(p, level, r)
			return
		}
		if f.what, f.chance = "a ritual's stones stay on the tile", true; level == 2 && left == only(wire.Sibur, 1) {
			f.what, f.shared = "the ritual from level 2 leaves its sibur", "bug-level2-sibur"
		}
	}
	t.judge(stonesGo, f.what == "", f, before.line, r.sent, r.result, after.line)
}

// stonesGoAtOnce is for a server whose refills hide what a ritual used. It needs the tile as it was just before the end.
func (t *trial) stonesGoAtOnce(p *player, level int, r *rite) {
	if level > 1 || !r.last.exists() {
		t.postpone(stonesGo, repeatSame, "Refills hid what a ritual did to its tile.")
		return
	}
	after := p.here()
	f := fault{what: "a ritual's stones stay on the tile", expected: "1 linemate to leave the tile", found: after.quoted(), chance: true}
	t.judge(stonesGo, after.stock[wire.Linemate] < r.last.stock[wire.Linemate], f, r.last.line, r.result, after.line)
}

func (t *trial) judgeAnnouncements(r *rite, p *player) {
	if t.gui == nil || !p.placed {
		for _, c := range of(noticeAlone, toldPie, tellsRite, formOfRituals, hashOfRituals) {
			t.relies(c, survivesGUI, joinWithGUI, tellsJoin)
		}
		return
	}
	g := t.gui
	pie := g.await(r.sent, grace, wire.Pie, nil)
	g.sync()
	t.hold(formOfRituals, hashOfRituals)
	t.judgePic(noticeAlone, r, 1, p)
	f := fault{what: "the end of a ritual is not announced on its tile", expected: fillShape(wire.Pie, []int{p.at.X, p.at.Y}), found: pie.quoted()}
	if t.judge(toldPie, pie.exists() && (!p.canSteer() || pie.point(0) == p.at), f, r.sent, r.result, pie.line) && r.rose() {
		t.learn(func(p *profile) { p.success = pie.rest })
	}
	for _, tag := range []wire.Tag{wire.Pic, wire.Pie} {
		switch events := g.since(r.sent, tag); len(events) {
		case 0:
			t.skip(tellsRite, blockedBy(map[wire.Tag]string{wire.Pic: noticeAlone.rule, wire.Pie: toldPie.rule}[tag], "a ritual is not announced"))
		case 1:
			t.hold(tellsRite)
		default:
			t.fail(tellsRite, fault{what: "a ritual is announced more than once", expected: "one " + tag.String(), found: fmt.Sprint(len(events))}, r.sent, events[0].line, events[1].line)
		}
	}
}

// judgePic checks that the GUI was told of a ritual's tile, level and members.
func (t *trial) judgePic(c ruleCase, r *rite, level int, members ...*player) {
	const firstMember = 3
	pic, at := t.gui.await(r.sent, grace, wire.Pic, nil), r.caller.at
	var want []int
	for _, p := range members {
		want = append(want, p.id)
	}
	slices.Sort(want)
	named := slices.Sorted(slices.Values(pic.numbers[min(firstMember, len(pic.numbers)):]))
	f := fault{expected: fmt.Sprintf("tile %s, level %d and the players %v", show(at), level, want), found: pic.quoted()}
	switch {
	case !pic.exists():
		f.what = "the start of a ritual is not announced"
	case !pic.exact:
		t.skip(c, blockedBy(formOfRituals.rule, "pic does not have the fields of its kind"))
	case r.caller.canSteer() && pic.point(0) != at:
		f.what = "pic names another tile than the ritual's"
	case pic.number(2) != level && pic.number(2) != level+1:
		f.what = "pic gives another level than the ritual's"
	case !slices.Equal(slices.Compact(named), want):
		f.what = "pic does not name just the members of the ritual"
	}
	t.judge(c, f.what == "", f, r.sent, r.first, pic.line)
}

// bareRefusal calls a ritual on a tile that has no linemate. A refill may bring one in time, so it tries again.
func (t *trial) bareRefusal(p *player) (r *rite, before tile) {
	if !t.canAskTiles() {
		t.avoid(lookEach)
	}
	for range 8 {
		if before = p.thin(allBut(wire.Linemate, 0)); before.stock[wire.Linemate] <= 0 {
			return t.incant(p), before
		}
		p.wander()
	}
	t.avoid(takeRemoves)
	t.giveUp(repeatSame, "The player found no tile without linemate.")
	return nil, before
}

func tryBareTile(t *trial) {
	p := t.gather(0)[0]
	r, before := t.bareRefusal(p)
	f := fault{what: "a ritual starts without its stones", expected: `"ko"`, found: r.first.quoted(), chance: true}
	if !r.first.exists() {
		f.what, f.chance = "an Incantation that cannot start is not answered", false
	}
	if !t.judge(lacksStone, r.refused(), f, before.line, r.sent, r.first) {
		t.skip(refusedOnce, blockedBy(lacksStone.rule, f.what))
		return
	}
	t.conclude(lacksStone)
	prompt := t.inUnits(r.first.at-r.sent.at) < wire.RitualUnits/2
	next := p.send("Inventory")
	t.outlast(wire.RitualUnits + 20)
	lines := slices.Concat(p.forget(), p.fence(wire.Incantation))
	list := slices.IndexFunc(lines, func(l line) bool { return parse(l).Kind == wire.ReplyInventory })
	busy := list < 0 || t.inUnits(lines[list].at-next.at) > wire.RitualUnits/2
	if list >= 0 {
		lines = slices.Delete(lines, list, list+1)
	}
	t.learn(func(p *profile) { p.slowRefusal = p.slowRefusal || prompt && (busy || len(lines) > 0) })
	switch {
	case len(lines) == 0:
		t.hold(refusedOnce)
	case slices.ContainsFunc(lines, func(l line) bool { return parse(l).Kind == wire.ReplyLevel }):
		t.fail(staysRefused, ranAnyway(lines[0]), r.sent, r.first, lines[0])
		t.postpone(refusedOnce, repeatSame, "A refused ritual ran anyway.")
	default:
		t.fail(refusedOnce, fault{what: "a refused Incantation gets a second answer", expected: "nothing more", found: lines[0].quoted()}, r.sent, r.first, lines[0])
	}
}

func ranAnyway(l line) fault {
	return fault{what: "a ritual that was refused runs anyway", expected: "nothing more", found: l.quoted()}
}

func tryLateStone(t *trial) {
	players := t.gather(0, 1)
	p, helper := players[0], players[1]
	if !t.known.slowRefusal { // It has nothing running that a stone could save, so the caller can bring the stone itself.
		helper = p
	} else {
		t.needGUI(players...)
		p.walk(t.middle())
	}
	helper.fetch(recipe(1).Stones)
	if helper != p {
		helper.stand(pose{t.size.Move(p.at, -1, 0), wire.East})
	}
	r, _ := t.bareRefusal(p)
	if !r.refused() {
		t.giveUp(repeatSame, "A refill brought the stone too early.")
	}
	if helper != p {
		helper.walk(p.at)
	}
	set := helper.do("Set linemate")
	t.outlast(wire.RitualUnits + 20)
	lines := slices.Concat(set.extras, p.forget(), p.fence(wire.Incantation))
	rose := slices.IndexFunc(lines, func(l line) bool { return parse(l).Kind == wire.ReplyLevel })
	if t.hold(staysRefused); rose >= 0 {
		t.fail(staysRefused, ranAnyway(lines[rose]), r.sent, r.first, set.sent, lines[rose])
	}
}

func tryRitualCost(t *trial) {
	const slack = 20
	players := t.gather(0, 1)
	p, other := players[0], players[1]
	t.furnish(players[:1], recipe(1).Stones)
	if other.placed && other.at == p.at {
		t.giveUp(repeatSame, "Two players were on one tile.")
	}
	ruler := t.newRuler(other)
	r := t.incant(p)
	if r.finish(); !r.rose() {
		t.avoid(risesAlone)
		t.giveUp(repeatSame, "The ritual did not succeed.")
	}
	ruler.catchUp()
	t.judgeSpan(ritualCost, "a ritual", wire.RitualUnits, slack, ruler.span(r.sent.at, r.result.at), r.sent, r.first, r.result)
}

// judgeFrozen sends a member a command during the ritual. It may wait or be refused, but it must not run.
func (t *trial) judgeFrozen(c ruleCase, member *player, r *rite) {
	t.sleep(t.units(wire.Right.Cost()))
	member.forget()
	sent := member.send("Right")
	var first line
	for !first.exists() || parse(first).Kind == wire.ReplyUnderway {
		if first = member.take(t.allow(wire.RitualUnits)); first.kind != "server" {
			t.avoid(risesAlone)
			t.giveUp(repeatSame, "A member of a ritual was told nothing.")
		}
	}
	ran := parse(first).Kind == wire.ReplyOK && t.inUnits(first.at-r.sent.at) < wire.RitualUnits/2
	if ran && member != r.caller {
		// A server may take only as many members as the ritual needs.
		if r.finish(); parse(member.outcome()).Kind != wire.ReplyLevel {
			t.learn(func(p *profile) { p.exactGroups = true })
			t.hold(c)
			return
		}
	} else if ran {
		if r.finish(); t.inUnits(r.result.at-r.sent.at) < wire.RitualUnits/2 {
			t.stop(blockedBy(ritualCost.rule, "a ritual is too short"), noRepeat)
		}
	}
	t.judge(c, !ran, fault{what: "a member's command runs during the ritual", expected: "no answer until the ritual ends", found: first.quoted()}, r.sent, r.first, sent, first)
}

func tryFrozenCaller(t *trial) {
	p := t.gather(0)[0]
	t.judgeFrozen(callerFrozen, p, t.soloRite(p))
}

func tryFrozenMember(t *trial) {
	players := t.gather(0, 0)
	t.needGUI(players...)
	t.prepare(t.middle(), recipe(1).Stones, players...)
	t.judgeFrozen(memberFrozen, players[1], t.soloRite(players[0]))
}

// twoAtLevelTwo returns two players of different teams at level 2, and one at level 1, on a tile with the stones.
func (t *trial) twoAtLevelTwo() (players []*player, before tile) {
	players = t.gather(0, 1, 0)
	t.needGUI(players...)
	at := t.middle()
	t.reserved = append(t.reserved, at)
	t.raise([]wire.Point{t.size.Move(at, 1, 0), t.size.Move(at, -1, 0)}, players[:2]...)
	t.nourish(players, 6)
	return players, t.prepare(at, recipe(2).Stones, players...)
}

func tryPair(t *trial) {
	players, before := t.twoAtLevelTwo()
	caller, partner, bystander := players[0], players[1], players[2]
	partner.forget()
	r := t.incant(caller)
	if r.refused() || !r.first.exists() {
		f := fault{what: "a ritual of two players of different teams is refused", expected: `"Elevation underway"`, found: r.first.quoted()}
		if !r.first.exists() {
			f.what = "a ritual of two players, beside one of another level, does not begin for its caller"
		}
		t.fatal(startsPair, f, before.line, r.sent, r.first)
	}
	t.hold(startsPair)
	if !t.faulty(noticeAlone) || t.relies(noticePair, noticeAlone) {
		t.judgePic(noticePair, r, 2, caller, partner)
	}
	t.conclude(startsPair, noticePair)
	r.finish()
	if !t.judgeRise(risesPair, caller, 3, r, r.result) || !t.judgeRise(risesPair, partner, 3, r, partner.outcome()) {
		return
	}
	t.judgeStonesGo(caller, 2, r, before)
	for _, l := range slices.Concat(bystander.forget(), bystander.fence(wire.Incantation)) {
		if parse(l).Kind == wire.ReplyLevel {
			t.fail(risesPair, fault{what: "a player of another level rises with a ritual", expected: "nothing", found: l.quoted()}, r.sent, l)
		}
	}
}

func tryLonely(t *trial) {
	players := t.gather(0, 0)
	t.needGUI(players...)
	p, at := players[0], t.middle()
	t.raise([]wire.Point{at}, p)
	t.nourish(players, 5)
	before := t.prepare(at, recipe(2).Stones, players...)
	r := t.incant(p)
	f := fault{what: "a ritual starts with too few players of its level", expected: `"ko", with one player of level 2 and one of level 1`, found: r.first.quoted()}
	if !r.first.exists() {
		t.avoid(lacksStone)
	}
	t.judge(lacksPartner, r.refused(), f, before.line, r.sent, r.first)
}

func tryFarLook(t *trial) {
	players := t.gather(0, 1)
	t.needGUI(players...)
	t.raise([]wire.Point{{}, {X: t.size.Width - 1, Y: t.size.Height - 1}}, players...)
	if t.faulty(lookCone) {
		t.need(lookCone)
	}
	t.lookAround(lookFar, 2, players...)
}

// ambush returns a caller on a tile with its stone, and a second player that faces it from the next tile.
func (t *trial) ambush() (caller, other *player) {
	players := t.gather(0, 1)
	t.needGUI(players...)
	at := t.middle()
	players[1].stand(pose{t.size.Move(at, -1, 0), wire.East})
	t.prepare(at, recipe(1).Stones, players[0])
	players[0].thin(allBut(wire.Linemate, 1))
	return players[0], players[1]
}

func tryRobbed(t *trial) {
	caller, thief := t.ambush()
	r := t.soloRite(caller)
	thief.move("Forward")
	first := thief.do("Take linemate")
	if !first.ok() {
		t.giveUp(noRepeat, "The server does not let a ritual's stone be taken, which the subject allows.")
	}
	// A refill may bring another stone, so the thief goes on to the end.
	ended := func() bool { return len(caller.lines) > 0 }
	for start := t.now(); !t.until(0, ended) && t.now()-start < t.allow(2*wire.RitualUnits); {
		thief.do("Take linemate")
	}
	r.finish()
	f := fault{what: "a ritual succeeds though its stone was taken", expected: `"ko"`, found: r.result.quoted(), chance: true}
	if !r.rose() {
		f.what, f.chance = "the caller is not told that its ritual failed", false
	}
	if !t.judge(checksEnd, parse(r.result).Kind == wire.ReplyKO, f, r.sent, r.first, first.sent, first.line, r.result) {
		t.skip(tellsFail, blockedBy(checksEnd.rule, f.what))
		return
	}
	pie := t.gui.await(r.sent, grace, wire.Pie, nil)
	switch {
	case !pie.exists():
		t.fail(toldPie, fault{what: "the end of a ritual that fails is not announced", expected: `"pie X Y R"`, found: "no pie"}, r.sent, r.result)
		t.skip(tellsFail, blockedBy(toldPie.rule, "the end of a ritual that fails is not announced"))
	case pie.rest == t.known.success:
		t.fail(toldPie, fault{what: "pie says the same for success and for failure", expected: "another result than " + t.known.success, found: pie.quoted()}, r.result, pie.line)
		fallthrough
	default:
		t.expectEvent(tellsFail, []*gui{t.gui}, r.sent, "the end of a ritual that fails", wire.Pie)
	}
}

// tryPushedCaller requires only that the server goes on. The subject does not say what becomes of the ritual.
func tryPushedCaller(t *trial) {
	caller, other := t.ambush()
	r := t.soloRite(caller)
	t.stressing(survivesPushed)
	other.move("Forward")
	other.do("Eject")
	r.finish()
	if after := other.here(); parse(r.result).Kind == wire.ReplyKO && t.relies(stonesKept, lookItems) {
		f := fault{what: "a ritual that fails uses up its stone", expected: "1 linemate", found: after.quoted()}
		t.judge(stonesKept, after.stock[wire.Linemate] > 0, f, r.sent, r.result, after.line)
	} else {
		t.skip(stonesKept, excuse{reason: "The ritual of a caller that was pushed away was not seen to fail."})
	}
	t.stillServes(other)
}
