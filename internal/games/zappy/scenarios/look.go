package scenarios

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

func lookExperiments() []experiment {
	knowsSteps := and(knowsGUI, wraps, stepsAhead, keepsPut)
	return []experiment{
		{name: "shape", cases: of(lookShape), needs: and(canPlay, replyCase(wire.Look)), setup: setup{speed: calmSpeed}, run: tryLookShape},
		{name: "tiles", cases: of(lookItems, trueTiles), needs: and(canPlay, replyCase(wire.Look)), after: and(knowsSteps, lookShape), run: tryOwnTile},
		{name: "each", cases: of(lookEach), needs: and(canPlay, replyCase(wire.Look)), after: knowsMap, run: tryEachItem},
		{name: "players", cases: of(lookPlayers), needs: and(canPlay, replyCase(wire.Look)), after: knowsMap, run: tryPlayersInLook},
		{name: "cone", cases: of(lookCone), needs: of(stepsAhead), after: and(knowsMap, lookEach), run: tryCone},
	}
}

// tilesOf drops the empty tile that a comma at the end of a Look makes.
func tilesOf(sights []wire.Sight, level int) []wire.Sight {
	if n := wire.ConeTiles(level); len(sights) == n+1 && sights[n] == (wire.Sight{}) {
		return sights[:n]
	}
	return sights
}

func (t *trial) judgeShape(c ruleCase, level int, sights []wire.Sight, a answer) {
	f := fault{what: "a Look has the wrong number of tiles", expected: fmt.Sprintf("%d at level %d", wire.ConeTiles(level), level), found: fmt.Sprintf("%d in %s", len(sights), a.quoted())}
	if len(tilesOf(sights, level)) < len(sights) {
		f.what = "a Look ends in a comma, which makes one tile too many"
	}
	t.judge(c, len(sights) == wire.ConeTiles(level), f, a.sent, a.line)
}

func tryLookShape(t *trial) {
	p := t.join(0)
	sights, a := p.look()
	if slices.ContainsFunc(sights, func(s wire.Sight) bool { return s.Strange > 0 }) {
		t.fail(lookItems, fault{what: "a Look has a word that names nothing", expected: "player, egg and the seven resources", found: a.quoted()}, a.sent, a.line)
	}
	t.judgeShape(lookShape, 1, sights, a)
	if own := slices.IndexFunc(sights, func(s wire.Sight) bool { return s.Players > 0 }); own > 0 && t.alonePlaying() {
		// A viewer that is left out leaves the first tile empty too, but then no tile has a player.
		t.fail(lookShape, fault{what: "the player's own tile is not the first of a Look", expected: `"player" on the first tile`, found: a.quoted(), chance: true}, a.sent, a.line)
		t.learn(func(p *profile) { p.blind = true })
	}
}

func (t *trial) alonePlaying() (alone bool) {
	t.read(func() { alone = !t.crowded && len(t.players) == 1 })
	return alone
}

// A glance is a Look at the player's own tile, beside what each source said of it before and after.
type glance struct {
	a             answer
	seen          wire.Stock
	before, after [tileSources][2]tile // As the server names the tile, and with X and Y swapped.
}

func (g *glance) fits(source tileSource, swapped int) bool {
	return g.seen.Covers(g.before[source][swapped].stock) && g.after[source][swapped].stock.Covers(g.seen)
}

func (t *trial) sources() (sources []tileSource) {
	if t.known.asks[wire.Bct] {
		sources = append(sources, fromBct)
	}
	if t.known.asks[wire.Mct] {
		sources = append(sources, fromMct)
	} else if t.known.greetsMap {
		sources = append(sources, fromGreeting)
	}
	return sources
}

func (t *trial) glance(p *player) (g glance) {
	ask := func(into *[tileSources][2]tile) {
		for _, source := range t.sources() {
			swapped := p.at
			if t.size.Contains(transpose(p.at)) {
				swapped = transpose(p.at)
			}
			t.gui.sync()
			found := t.query(source, p.at, swapped)
			if found == nil {
				t.giveUp(repeatSlower, "The server did not send the tiles that were asked for by %v.", source)
			}
			into[source] = [2]tile{found[p.at], found[swapped]}
		}
	}
	ask(&g.before)
	sights, a := p.look()
	g.seen, g.a = sights[0].Stock, a
	ask(&g.after)
	return g
}

// tryOwnTile compares Look with each way in which a GUI learns a tile. Where they differ, Take tells which is right.
func tryOwnTile(t *trial) {
	const steps, enough = 24, 5
	p := t.gather(0)[0]
	if t.known.blind {
		t.need(lookShape)
	}
	if !p.canSteer() || len(t.sources()) == 0 || t.faulty(keepsPut) {
		t.relies(trueTiles, joinWithGUI, tellsJoin, stepsAhead, asksMct, asksBct, keepsPut)
		t.lookByTaking(p)
		return
	}
	var glances []glance
	for step, full := 0, 0; step < steps && full < enough; step++ {
		if p.wander(); p.at.X == p.at.Y {
			continue
		}
		g := t.glance(p)
		if glances = append(glances, g); g.seen != (wire.Stock{}) && g.seen != g.before[t.sources()[0]][1].stock {
			full++
		}
		if !slices.ContainsFunc(t.sources(), func(s tileSource) bool { return g.fits(s, 0) || g.fits(s, 1) }) && t.lookIsWrong(p, &g) {
			t.learnSources(nil)
			t.hold(trueTiles)
			return
		}
	}
	if !slices.ContainsFunc(glances, func(g glance) bool { return g.seen != wire.Stock{} }) {
		t.giveUp(repeatSame, "The player saw no item.")
	}
	t.hold(lookItems)
	t.learnSources(glances)
}

// lookIsWrong settles a difference between a Look and the GUI by taking the items, and charges the Look if it was false.
func (t *trial) lookIsWrong(p *player, g *glance) bool {
	told := g.before[t.sources()[0]][0]
	for r := range wire.Resources {
		seen, stated := g.seen[r], told.stock[r]
		if seen >= stated && seen <= g.after[t.sources()[0]][0].stock[r] {
			continue
		}
		taken, last := p.takeAll(r, min(max(seen, stated), 12))
		if wrong := taken < seen || taken == stated && stated > seen; !wrong {
			return false
		}
		f := fault{what: "a Look does not show what lies on the player's tile", expected: fmt.Sprintf("%d %v, as bct and Take show", taken, r), found: g.a.quoted()}
		t.learn(func(p *profile) { p.seesMore = taken < seen })
		t.fail(lookItems, f, told.line, g.a.sent, g.a.line, last.sent, last.line)
		return true
	}
	return false
}

// takeAll takes a resource until that fails, or up to a limit, and returns how many it got and the last answer.
func (p *player) takeAll(r wire.Resource, most int32) (taken int32, last answer) {
	for ; taken < most; taken++ {
		if last = p.do("Take %v", r); !last.ok() {
			break
		}
	}
	return taken, last
}

// learnSources judges each source by the glances, and chooses those that later experiments use.
func (t *trial) learnSources(glances []glance) {
	for _, source := range slices.Backward(t.sources()) {
		wrong := slices.IndexFunc(glances, func(g glance) bool { return !g.fits(source, 0) })
		swapped := wrong >= 0 && !slices.ContainsFunc(glances, func(g glance) bool { return !g.fits(source, 1) })
		if wrong < 0 {
			t.hold(trueTiles)
		} else {
			g := glances[wrong]
			f := fault{what: source.String() + " does not give the items that lie on a tile", expected: describe(g.seen), found: g.before[source][0].quoted()}
			if swapped {
				f.what = source.String() + " has X and Y swapped"
			}
			t.fail(trueTiles, f, g.before[source][0].line, g.a.sent, g.a.line)
		}
		if wrong < 0 || swapped {
			t.learn(func(p *profile) {
				if p.transposed[source], p.tiles = swapped, source; source != fromBct || p.ground == noSource {
					p.ground = source
				}
			})
		}
	}
}

// lookByTaking checks a Look with no help from a GUI: the items that it shows can be taken, and then it shows fewer.
func (t *trial) lookByTaking(p *player) {
	const steps = 40
	t.avoid(replyCase(wire.Take))
	for range steps {
		sights, _ := p.look()
		if i := slices.IndexFunc(sights[0].Stock[:], func(n int32) bool { return n > 0 }); i >= 0 {
			r, n := wire.Resource(i), min(sights[0].Stock[i], 3)
			if taken, _ := p.takeAll(r, n); taken < n {
				t.giveUp(noRepeat, "A Look shows an item that Take does not get, and no GUI tells which is right.")
			}
			if again, _ := p.look(); again[0].Stock[r] == sights[0].Stock[r]-n {
				t.hold(lookItems)
				return
			}
		}
		p.wander()
	}
	t.giveUp(noRepeat, "A Look does not follow what is taken, and no GUI tells which is right.")
}

// tryEachItem walks to each resource and to a pile, and compares the Look there with the GUI's map.
func tryEachItem(t *trial) {
	p := t.gather(0)[0]
	if t.known.blind {
		t.need(lookShape)
	}
	if t.known.tiles == noSource || !p.canSteer() {
		t.eachItemByHand(p)
		return
	}
	for r := range wire.Resources {
		p.seek(only(r, 1))
		if r == wire.Food {
			p.do("Set food")
			p.do("Set food")
		}
		before := t.survey(p.at)[p.at]
		sights, a := p.look()
		after, seen := t.survey(p.at)[p.at], sights[0].Stock
		f := fault{what: "a Look does not show what lies on the player's tile", expected: describe(before.stock), found: a.quoted()}
		if !t.judge(lookEach, seen.Covers(before.stock) && after.stock.Covers(seen), f, before.line, a.sent, a.line, after.line) {
			return
		}
	}
}

// eachItemByHand looks until it has seen each resource somewhere, and looks at a pile that it has made itself.
func (t *trial) eachItemByHand(p *player) {
	var seen wire.Stock
	for step := 0; slices.Contains(seen[:], 0); step++ {
		if step == 60 {
			t.giveUp(repeatSame, "The player did not see each resource, and no GUI tells where they lie.")
		}
		sights, _ := p.look()
		for _, s := range sights {
			for r, n := range s.Stock {
				seen[r] += n
			}
		}
		p.wander()
	}
	for range 2 {
		if !p.do("Set food").ok() {
			t.stop(blockedBy(setLays.rule, "Set food is refused"), noRepeat)
		}
	}
	if sights, _ := p.look(); sights[0].Stock[wire.Food] < 2 {
		t.giveUp(noRepeat, "A Look does not show two food that were set down, and no GUI tells whether they lie there.")
	}
	t.hold(lookEach)
}

func (t *trial) judgePlayers(c ruleCase, p *player, want int, what string) bool {
	sights, a := p.look()
	return t.judge(c, int(sights[0].Players) == want, fault{what: what, expected: fmt.Sprintf("%d on the first tile", want), found: a.quoted()}, a.sent, a.line)
}

// tryPlayersInLook uses the tile 0 0, where a server may keep the clients that are no players.
func tryPlayersInLook(t *trial) {
	if t.known.blind {
		t.need(lookShape)
	}
	players := t.gather(0, 0, 1)
	viewer, others := players[0], players[1:]
	t.needGUI(players...)
	t.together(players, func(i int, p *player) { p.walk(wire.Point{X: min(i, 1)}) })
	const what = "a Look shows the wrong number of players"
	if !t.judgePlayers(lookPlayers, viewer, 1, what) {
		return
	}
	t.meet(viewer.at, others...)
	t.judgePlayers(lookPlayers, viewer, len(players), what)
	others[0].walk(wire.Point{Y: 1})
	t.judgePlayers(lookPlayers, viewer, len(players)-1, what)
}

func tryCone(t *trial) {
	players := t.gather(0, 0, 1)
	t.needGUI(players...)
	spots := []wire.Point{t.middle(), {}, {X: t.size.Width - 1, Y: t.size.Height - 1}}
	t.together(players, func(i int, p *player) { p.walk(spots[i]) })
	t.lookAround(lookCone, 1, players...)
}

// lookAround compares a Look in each facing with the GUI's map.
func (t *trial) lookAround(c ruleCase, level int, players ...*player) {
	if t.known.ground == noSource {
		t.need(joinWithGUI, asksMct, asksBct, keepsPut, trueTiles)
	}
	if t.known.seesMore {
		t.need(lookItems)
	}
	t.together(players, func(_ int, p *player) {
		for range facings {
			cone := t.cone(p.pose, level)
			before := t.survey(cone...)
			sights, a := p.look()
			if sights = tilesOf(sights, level); len(sights) != len(cone) {
				if t.avoid(lookShape); level > 1 {
					t.judgeShape(c, level, sights, a)
				}
				return
			}
			t.judgeCone(c, p, cone, sights, a, before, t.survey(cone...))
			p.face(p.facing.Right())
		}
	})
}

func (t *trial) judgeCone(c ruleCase, p *player, cone []wire.Point, sights []wire.Sight, a answer, before, after chart) {
	// A Look that leaves out items is still in the wrong order if it shows one where there is none.
	complete := t.sound(lookEach) && !t.faulty(lookItems)
	for i, at := range cone {
		seen := sights[i].Stock
		if !after[at].stock.Covers(seen) && (complete || i > 0) || complete && !seen.Covers(before[at].stock) {
			f := fault{
				what: "a Look shows other tiles than those of its order", detail: "from " + p.String(),
				expected: fmt.Sprintf("%s in place %d, which is %s", describe(before[at].stock), i, show(at)), found: a.quoted(),
			}
			if !complete && lacks(after[at].stock, seen) == 0 {
				t.relies(c, lookEach, lookItems) // It may only count an item twice.
				return
			}
			t.fail(c, f, before[at].line, a.sent, a.line)
			return
		}
	}
	t.hold(c)
}

// lacks counts the resources that are seen, and of which a tile has none.
func lacks(tile, seen wire.Stock) (n int) {
	for r := range tile {
		if seen[r] > 0 && tile[r] <= 0 {
			n++
		}
	}
	return n
}
