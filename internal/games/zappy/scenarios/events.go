package scenarios

import (
	"strconv"

	"example.com/rewind/internal/games/zappy/wire"
)

func eventExperiments() []experiment {
	calm, needs := setup{speed: 2 * calmSpeed}, and(canPlay, survivesGUI)
	return []experiment{
		{cases: of(tellsItems, formOfActions, hashOfActions), needs: needs, after: knowsGUI, setup: calm, run: tryItemEvents},
		{name: "broadcast", cases: of(tellsShout, toldPbc), needs: needs, after: knowsGUI, setup: calm, run: tryBroadcastEvent},
		{name: "fork", cases: of(tellsFork), needs: needs, after: and(knowsGUI, forkAdds), setup: setup{slots: 1, speed: calm.speed}, run: tryForkEvents},
	}
}

// audience returns a player, and two GUIs of which the second came after it.
func (t *trial) audience() (*player, []*gui) {
	p := t.gather(0)[0]
	first := t.needGUI(p)
	return p, []*gui{first, t.watch()}
}

// expectNone finds a fault if a GUI was told of something that did not happen.
func (t *trial) expectNone(c ruleCase, g *gui, cause answer, tag wire.Tag, what string) {
	g.sync()
	if events := g.since(cause.sent, tag); len(events) > 0 {
		t.fail(c, fault{what: what + " is announced", expected: "no " + tag.String(), found: events[0].quoted()}, cause.sent, cause.line, events[0].line)
	}
}

func tryItemEvents(t *trial) {
	p, guis := t.audience()
	turn := p.do("Right")
	guis[0].await(turn.sent, grace/4, wire.Ppo, nil)
	set := p.do("Set food")
	if set.ko() {
		t.stop(blockedBy(setLays.rule, "Set food is refused"), noRepeat)
	}
	t.expectEvent(tellsItems, guis, set.sent, "a Set", wire.Pdr, p.id, int(wire.Food))
	take := p.do("Take food")
	if take.ko() {
		t.stop(blockedBy(takeGives.rule, "Take food is refused"), noRepeat)
	}
	t.expectEvent(tellsItems, guis, take.sent, "a Take", wire.Pgt, p.id, int(wire.Food))
	if failed := p.do("Set thystame"); failed.ko() {
		t.expectNone(tellsItems, guis[0], failed, wire.Pdr, "a Set that failed")
	}
	if failed := p.do("Take thystame"); failed.ko() {
		t.expectNone(tellsItems, guis[0], failed, wire.Pgt, "a Take that failed")
	}
	t.hold(formOfActions, hashOfActions)
}

func tryBroadcastEvent(t *trial) {
	const text = "hello"
	p, guis := t.audience()
	a := p.do("Broadcast %s", text)
	if a.ko() {
		t.stop(blockedBy(oneWord.rule, "a broadcast is refused"), noRepeat)
	}
	// A missing pbc is one fault, which is charged to gui-events.
	pbc := t.expectEvent(tellsShout, guis, a.sent, "a broadcast", wire.Pbc, p.id)
	if all := guis[0].since(a.sent, wire.Pbc); !pbc.exists() && len(all) == 0 {
		t.skip(toldPbc, blockedBy(tellsShout.rule, "a broadcast is not announced"))
	} else if pbc = all[0]; len(pbc.numbers) > 0 {
		t.judge(toldPbc, sameText(pbc.rest, text), fault{what: "pbc does not carry the text of the broadcast", expected: strconv.Quote(text), found: pbc.quoted()}, a.sent, pbc.line)
	}
}

func tryForkEvents(t *trial) {
	p, guis := t.audience()
	a := p.do("Fork")
	if a.ko() {
		t.stop(blockedBy(forkAdds.rule, "Fork is refused"), noRepeat)
	}
	t.expectEvent(tellsFork, guis, a.sent, "a Fork", wire.Pfk, p.id)
	if len(guis[0].since(a.sent, wire.Enw)) == 0 && !guis[0].await(a.sent, grace, wire.Enw, nil).exists() && !t.shared() {
		t.need(forkAdds) // There may be no egg to announce.
	}
	enw := t.expectEvent(tellsFork, guis, a.sent, "an egg", wire.Enw, anyNumber, p.id, p.at.X, p.at.Y)
	if t.shared() || t.known.guiLast || !enw.exists() || !t.sound(forkAdds) || t.known.slowEggs {
		return
	}
	child := t.join(0)
	t.expectEvent(tellsFork, guis, child.named, "a hatching", wire.Ebo, enw.number(0))
}
