package scenarios

import (
	"slices"
	"strconv"

	"example.com/rewind/internal/games/zappy/wire"
)

var (
	unknownTeam = ruleCase{"join-reply", "a name that is no team's"}
	longerName  = ruleCase{"join-reply", "a team's name with letters added"}
	shorterName = ruleCase{"join-reply", "the first letters of a team's name"}

	survivesNames = survives("names that are no team's")
	survivesGUI   = survives("a GUI that connects")
)

func handshakeExperiments() []experiment {
	calm := setup{speed: calmSpeed}
	refusal := func(name string, c ruleCase, wrong func(team string) string) experiment {
		return experiment{name: name, cases: of(c, survivesNames), needs: of(admits), setup: calm, run: func(t *trial) { tryWrongName(t, c, wrong(t.team(0))) }}
	}
	return []experiment{
		{cases: of(welcomes, admits), setup: calm, run: tryJoining},
		{name: "crowd", cases: of(welcomesMany), after: of(admits), setup: calm, run: tryCrowd},
		refusal("unknown", unknownTeam, func(string) string { return "nosuchteam" }),
		refusal("longer", longerName, func(team string) string { return team + "x" }),
		refusal("shorter", shorterName, func(team string) string { return team[:max(len(team)-1, 1)] }),
		{name: "gui-last", cases: of(survivesGUI), needs: canPlay, setup: calm, run: tryGUILast},
		{name: "gui-first", cases: of(joinWithGUI, tellsJoin, newborn, formOfJoins, hashOfJoins), needs: and(canPlay, survivesGUI), after: knowsPlayers, setup: calm, run: tryGUIFirst},
	}
}

func tryJoining(t *trial) {
	p := &player{conn: t.connect(), team: t.team(0), id: -1}
	first := p.take(patience)
	if !first.exists() {
		t.learn(func(p *profile) { p.silent = true })
	}
	t.judge(welcomes, first.text == wire.Welcome, fault{what: "the server's first line is not WELCOME", expected: `"WELCOME"`, found: first.quoted()}, first)
	t.conclude(welcomes)
	p.named = p.send(p.team)
	if in := p.admitted(); !in && t.shared() {
		t.giveUp(noRepeat, "The team %s has no free slot.", p.team)
	} else {
		t.judge(admits, in, fault{what: "a team's name does not let a player in", expected: "a slot count and the map's size", found: p.slots.quoted()}, p.named, p.slots, p.size)
	}
	t.keepSpareSlots(p)
}

func tryCrowd(t *trial) {
	if t.known.silent {
		t.need(welcomes)
	}
	for range 3 {
		t.connect().welcome()
	}
	t.hold(welcomesMany)
}

func tryWrongName(t *trial, c ruleCase, name string) {
	if slices.Contains(t.setup.teams, name) {
		t.giveUp(noRepeat, "%q is the name of a team.", name)
	}
	t.stressing(survivesNames)
	p := &player{conn: t.connect(), team: name, id: -1}
	p.welcome()
	p.named = p.send(name)
	// The subject does not say how to refuse a client, so silence is no fault.
	t.judge(c, !p.admittedWithin(grace), fault{what: "a name that is no team's lets a player in", detail: strconv.Quote(name), expected: `"ko" or a hang-up`, found: p.slots.quoted()}, p.named, p.slots, p.size)
	t.hold(survivesNames)
}

// tryGUILast connects a GUI to a game that has a player.
func tryGUILast(t *trial) {
	p := t.join(0)
	t.stressing(survivesGUI)
	g := t.watch()
	greets := g.await(g.named, grace/4, wire.Pnw, nil).exists()
	t.stillServes(p)
	t.learn(func(p *profile) { p.takesGUI, p.greetsPlayer = true, greets })
}

func tryGUIFirst(t *trial) {
	g := t.watch()
	p, in := t.knock(t.team(0))
	if !in {
		t.learn(func(p *profile) { p.guiLast = true })
		t.fatal(joinWithGUI, fault{what: "a player is not let in while a GUI is connected", expected: "a slot count and the map's size", found: p.slots.quoted()}, g.named, p.named, p.slots)
	}
	t.learn(func(p *profile) { p.guiLast = false })
	t.hold(joinWithGUI, formOfJoins, hashOfJoins)
	t.conclude(joinWithGUI)
	if pnw := t.expectEvent(tellsJoin, []*gui{g}, p.named, "a join", wire.Pnw); pnw.exists() {
		t.judgeNewborn(p, pnw)
	} else {
		t.skip(newborn, blockedBy(tellsJoin.rule, "a join is not announced"))
		t.skip(hashOfJoins, blockedBy(tellsJoin.rule, "a join is not announced"))
	}
	t.keepSpareSlots(p)
}

func (t *trial) judgeNewborn(p *player, pnw event) {
	const level = 4 // Its field.
	if pnw.exact && pnw.rest != p.team {
		t.fail(tellsJoin, fault{what: "pnw names the wrong team", expected: strconv.Quote(p.team), found: pnw.quoted()}, p.named, pnw.line)
	}
	if len(pnw.numbers) <= level {
		t.skip(newborn, blockedBy(formOfJoins.rule, "pnw lacks fields"))
		return
	}
	t.judge(newborn, t.size.Contains(pnw.point(1)), fault{what: "a player is born off the map", expected: "a tile of the map", found: pnw.quoted()}, pnw.line)
	if pnw.number(level) != 1 {
		// Its Look tells whether the player or the line is wrong.
		c, f := newborn, fault{what: "a new player is not at level 1", expected: "level 1", found: pnw.quoted()}
		if sights, _ := p.look(); len(sights) <= wire.ConeTiles(1)+1 {
			c, f.what = tellsJoin, "pnw gives a new player another level than 1"
		}
		t.fail(c, f, pnw.line)
	}
	if t.relies(newborn, inventoryForm) {
		stock, a := p.inventory()
		stock[wire.Food] = 0
		t.judge(newborn, stock == wire.Stock{}, fault{what: "a new player carries stones", expected: "none", found: describe(stock)}, a.sent, a.line)
	}
}
