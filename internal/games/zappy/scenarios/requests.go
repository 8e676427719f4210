package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// requestExperiments tries each request on a process of its own, since any of them may crash the server.
func requestExperiments() []experiment {
	all := []experiment{
		request("", "msz", asksMsz, wire.Msz, askMsz),
		request("sgt", "sgt", asksSgt, wire.Sgt, askSgt),
		request("tna", "tna", asksTna, wire.Tna, askTna),
		request("bct", "bct 1 2", asksBct, wire.Bct, askBct),
		request("mct", "mct", asksMct, wire.Mct, askMct),
		request("ppo", "ppo #n", asksPpo, wire.Ppo, askPpo),
		request("plv", "plv #n", asksPlv, wire.Plv, askPlv),
		request("pin", "pin #n", asksPin, wire.Pin, askPin),
	}
	all[0].cases = append(all[0].cases, formOfAnswers)
	for _, bad := range []struct {
		name, text string
		due        wire.Tag // NoTag if the subject does not say.
	}{
		{"unknown", "xyz", wire.Suc}, {"far-tile", "bct 99 99", wire.Sbp}, {"no-player", "ppo #9999", wire.Sbp}, {"words", "bct a b", wire.Sbp},
		{"no-parameter", "bct", wire.NoTag}, {"no-number", "pin", wire.NoTag}, {"space", " ", wire.NoTag}, {"empty", "", wire.NoTag},
	} {
		c := ruleCase{"gui-answers", strconv.Quote(bad.text)}
		e := request(bad.name, bad.text, c, wire.NoTag, func(t *trial, g *gui, _ *player) bool { return askBadly(t, g, c, bad.text, bad.due) })
		if bad.due == wire.NoTag {
			e.cases = e.cases[1:]
		}
		all = append(all, e)
	}
	return all
}

// request makes an experiment of one request. Ask reports whether the answer is of use to later experiments.
func request(name, text string, c ruleCase, tag wire.Tag, ask func(t *trial, g *gui, p *player) bool) experiment {
	lasts := survives("the request " + strconv.Quote(text))
	return experiment{
		name: name, cases: of(c, lasts), needs: and(canPlay, survivesGUI), after: and(knowsPlayers, joinWithGUI), setup: setup{speed: calmSpeed},
		run: func(t *trial) {
			p := t.gather(0)[0]
			g := t.gui
			if g == nil {
				g = t.watch()
			}
			g.quiet()
			t.stressing(lasts)
			useful := ask(t, g, p)
			t.stillServes(p)
			t.hold(formOfAnswers)
			t.learn(func(p *profile) { p.usable(tag, useful) })
		},
	}
}

// usable notes whether a request can be relied on.
func (p *profile) usable(tag wire.Tag, ok bool) {
	if tag != wire.NoTag {
		p.asks[tag] = ok
	}
}

// answered judges that a request got a line of its kind, and reports whether it did.
func (t *trial) answered(c ruleCase, tag wire.Tag, sent line, reply event) bool {
	f := fault{what: tag.String() + " is not answered as the protocol shows", expected: strconv.Quote(shapes[tag]), found: reply.quoted()}
	return t.judge(c, reply.tag == tag, f, sent, reply.line)
}

func (t *trial) judgeAnswer(c ruleCase, ok bool, what, expected string, sent line, reply event) bool {
	return t.judge(c, ok, fault{what: what, expected: expected, found: reply.quoted()}, sent, reply.line)
}

func askMsz(t *trial, g *gui, _ *player) bool {
	sent, e := g.ask(wire.Msz, nil, "msz")
	want := wire.Point{X: t.size.Width, Y: t.size.Height}
	if t.answered(asksMsz, wire.Msz, sent, e) {
		t.judgeAnswer(asksMsz, e.point(0) == want, "msz is not the size of the map", fillShape(wire.Msz, []int{want.X, want.Y}), sent, e)
	}
	return e.tag == wire.Msz
}

func askSgt(t *trial, g *gui, _ *player) bool {
	sent, e := g.ask(wire.Sgt, nil, "sgt")
	// A server that ignores -f may tell the speed that it has instead.
	if t.answered(asksSgt, wire.Sgt, sent, e) && (e.number(0) != standardSpeed || t.setup.speed == standardSpeed) {
		t.judgeAnswer(asksSgt, e.number(0) == t.setup.speed, "sgt is not the server's f", fillShape(wire.Sgt, []int{t.setup.speed}), sent, e)
	}
	return e.tag == wire.Sgt
}

func askTna(t *trial, g *gui, _ *player) bool {
	sent, e := g.ask(wire.Tna, nil, "tna")
	if !t.answered(asksTna, wire.Tna, sent, e) {
		return false
	}
	var names []string
	var lines []line
	t.until(grace, func() bool { return len(g.after(sent, wire.Tna)) >= len(t.setup.teams) })
	g.quiet()
	for _, e := range g.since(sent, wire.Tna) {
		names, lines = append(names, e.rest), append(lines, e.line)
	}
	slices.Sort(names)
	want := slices.Sorted(slices.Values(t.setup.teams))
	f := fault{what: "tna does not list each team once", expected: strings.Join(want, ", "), found: strconv.Quote(strings.Join(names, ", "))}
	return t.judge(asksTna, slices.Equal(names, want), f, append(lines, sent)...)
}

func askBct(t *trial, g *gui, _ *player) bool {
	return t.askTile(g, wire.Point{X: 1, Y: 2}) && t.askTile(g, wire.Point{Y: t.size.Height - 1}) && t.askTile(g, wire.Point{X: t.size.Width - 1})
}

func (t *trial) askTile(g *gui, at wire.Point) bool {
	var e event
	sent, refusal := g.request(fmt.Sprintf("bct %d %d", at.X, at.Y), patience/2, func(sent line) bool {
		if tile := g.tiles[at]; tile.exists() && tile.at >= sent.at {
			e = tile
		}
		return e.exists()
	})
	if t.read(func() {
		if !e.exists() && !refusal.exists() && g.lastBct.at >= sent.at {
			refusal = g.lastBct
		}
	}); !e.exists() {
		e = refusal
	}
	return t.judgeAnswer(asksBct, e.tag == wire.Bct && e.point(0) == at, "bct is not answered with that tile", fillShape(wire.Bct, []int{at.X, at.Y}), sent, e)
}

func askMct(t *trial, g *gui, _ *player) bool {
	if t.query(fromMct) != nil {
		t.hold(asksMct)
		return true
	}
	sent, n := t.lastLine(), 0
	var last line
	t.read(func() {
		for _, e := range g.tiles {
			if e.at >= sent.at {
				n++
			}
		}
		if recent := g.recent(sent); len(recent) > 0 {
			last = recent[0].line
		}
	})
	t.fail(asksMct, fault{what: "mct does not list every tile", expected: fmt.Sprintf("%d tiles", t.size.Area()), found: strconv.Itoa(n)}, sent, last)
	return false
}

// askAbout asks about a player, and learns whether the server wants its number without #.
func (t *trial) askAbout(c ruleCase, g *gui, tag wire.Tag, p *player) (line, event) {
	if t.needGUI(p); p.id < 0 {
		t.giveUp(repeatSame, "The GUI was not told of the player.")
	}
	if !p.born.exists() || !strings.Contains(p.born.text, strconv.Itoa(p.id)) {
		t.stop(blockedBy(formOfJoins.rule, "pnw gives no number that a request could name"), noRepeat)
	}
	ask := func(hash string) (line, event) {
		sent, e := g.ask(tag, func(e event) bool { return e.number(0) == p.id }, "%v %s%d", tag, hash, p.id)
		// Some servers send such lines all the time, and still refuse the request.
		g.sync()
		if refusals := slices.Concat(g.since(sent, wire.Sbp), g.since(sent, wire.Suc)); len(refusals) > 0 {
			e = refusals[0]
		}
		return sent, e
	}
	sent, e := ask("#")
	if other := g.since(sent, tag); !e.exists() && len(other) > 0 {
		e = event{line: other[0].line}
	}
	hash := "#"
	if !t.answered(c, tag, sent, e) {
		hash = ""
		sent, e = ask("")
	}
	if e.tag == tag {
		t.learn(func(p *profile) { p.hash[tag] = hash })
	}
	return sent, e
}

func askPpo(t *trial, g *gui, p *player) bool {
	sent, e := t.askAbout(asksPpo, g, wire.Ppo, p)
	if e.tag != wire.Ppo || len(e.numbers) < 4 {
		return false
	}
	if now := t.poseIn(e); now != p.pose {
		// After a turn, the server's own ppo tells which of the two lines was wrong.
		turn := p.do("Right")
		if told := g.await(turn.sent, grace/4, wire.Ppo, nil); told.exists() && told.point(1) == now.at && now.at != p.at {
			t.fail(tellsJoin, fault{what: "pnw is not where the player is", expected: now.String(), found: p.born.quoted()}, p.born, e.line, told.line)
			t.learn(func(p *profile) { p.poseByPpo = true })
			return true
		}
		return t.judgeAnswer(asksPpo, false, "ppo is not where the player is", "the tile and the facing in "+p.born.quoted(), sent, e)
	}
	return true
}

func askPlv(t *trial, g *gui, p *player) bool {
	sent, e := t.askAbout(asksPlv, g, wire.Plv, p)
	if e.tag == wire.Plv && e.number(1) != 1 && t.relies(asksPlv, newborn) {
		t.judgeAnswer(asksPlv, false, "plv is not the player's level", fillShape(wire.Plv, []int{p.id, 1}), sent, e)
	}
	return e.tag == wire.Plv && e.number(1) == 1
}

func askPin(t *trial, g *gui, p *player) bool {
	const counts = 3 // The field of the first.
	before, _ := p.inventory()
	sent, e := t.askAbout(asksPin, g, wire.Pin, p)
	after, a := p.inventory()
	if e.tag != wire.Pin || len(e.numbers) < counts+int(wire.Resources) {
		return false
	}
	told := e.stock(counts)
	f := fault{what: "pin is not what the player carries", expected: describe(after), found: e.quoted()}
	// One of the two may count the food that is being eaten.
	before[wire.Food], after[wire.Food] = before[wire.Food]+1, after[wire.Food]-1
	ok := before.Covers(told) && told.Covers(after)
	if !ok && before[wire.Food] > wire.FoodUnits {
		t.stop(blockedBy(inventoryCounts.rule, "Inventory gives food in time units"), noRepeat)
	}
	return t.judge(asksPin, ok, f, sent, e.line, a.line)
}

func askBadly(t *trial, g *gui, c ruleCase, text string, due wire.Tag) bool {
	wait := patience / 2
	if due == wire.NoTag {
		wait = grace / 4
	}
	var zero event
	sent, refusal := g.request(text, wait, func(sent line) bool {
		if e := g.tiles[wire.Point{}]; text == "bct a b" && e.exists() && e.at >= sent.at {
			zero = e
		}
		return false
	})
	if due == wire.NoTag {
		return false
	}
	f := fault{what: fmt.Sprintf("%q is not answered %v", text, due), expected: strconv.Quote(due.String()), found: refusal.quoted()}
	if !refusal.exists() && zero.exists() {
		f.found, f.shared, refusal = zero.quoted(), "bug-gui-numbers", zero
	}
	return t.judge(c, refusal.tag == due, f, sent, refusal.line)
}

func speedExperiments() []experiment {
	e := request("", "sst T", asksSst, wire.Sst, askSst)
	e.setup.speed, e.after = 2*calmSpeed, and(e.after, turnCost, asksSgt)
	return []experiment{e}
}

// askSst slows the server down, since a command that is early proves something on any machine.
func askSst(t *trial, g *gui, p *player) bool {
	to := max(t.setup.speed/4, 1)
	var e event
	sent, refusal := g.request(fmt.Sprint("sst ", to), patience/2, func(sent line) bool {
		if told := slices.Concat(g.after(sent, wire.Sst), g.after(sent, wire.Sgt)); len(told) > 0 {
			e = told[0]
		}
		return e.exists()
	})
	if !e.exists() {
		e = refusal
	}
	f := fault{what: "sst is not answered as the protocol shows", expected: fillShape(wire.Sst, []int{to}), found: e.quoted()}
	if e.tag == wire.Sgt && e.number(0) == to {
		f.what, f.shared = "sst is answered with sgt", "bug-sst-reply"
	}
	if !t.judge(asksSst, e.tag == wire.Sst && e.number(0) == to, f, sent, e.line) && f.shared == "" {
		t.conclude(asksSst)
		t.read(func() { t.mayStall = true })
		return false
	}
	if t.setup.speed = to; !t.relies(asksSst, turnCost) {
		return true
	}
	var m timing
	for range 3 {
		m.time(p, "Right")
	}
	if len(m.tries) > 0 {
		turn := m.median()
		f := fault{what: "sst does not change the speed", expected: "7 time units for Right", found: t.showTime(t.inUnits(turn.took()))}
		t.judge(asksSst, t.inUnits(turn.took()) >= shortest(wire.Right.Cost()), f, sent, e.line, turn.sent, turn.line)
	}
	return true
}
