package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

var (
	pushesAcross = ruleCase{"eject-push", "across each of the four edges"}
	pushSides    = ruleCase{"eject-direction", "each facing of the ejector, and of the player that is pushed"}
)

func ejectExperiments() []experiment {
	needs, lone := and(canPlay, stepsAhead), setup{slots: 1}
	eggs := and(knowsMap, forkAdds, fullTeam)
	return []experiment{
		{cases: of(pushesAll, pushSides), needs: needs, after: knowsMap, setup: setup{slots: 3}, run: tryPushes},
		{name: "edges", cases: of(pushesAcross), needs: and(needs, pushesAll), setup: setup{width: 12, height: 10}, run: tryPushesAcross},
		{name: "event", cases: of(tellsEject), needs: needs, after: knowsMap, setup: lone, run: tryEjectEvent},
		{name: "own-egg", cases: of(ownEgg, tellsEdi), needs: canPlay, after: eggs, setup: lone, owned: true, run: tryOwnEgg},
		{name: "other-egg", cases: of(othersEgg), needs: needs, after: eggs, setup: lone, owned: true, run: tryOthersEgg},
		{name: "far-eggs", cases: of(distantEgg), needs: needs, after: eggs, setup: lone, owned: true, run: tryDistantEggs},
	}
}

// pushedTo returns a line that says where a player is after a push.
func (t *trial) pushedTo(p *player, eject answer) event {
	if !t.known.asks[wire.Ppo] {
		// The GUI need not be told of a push, but it is told of the turns.
		p.move("Left")
		_, e := t.moveAndFind(p, "Right")
		return e
	}
	e := t.locate(p, eject.sent)
	if len(e.numbers) < 4 {
		t.giveUp(repeatSame, "The GUI was not told where a player is.")
	}
	return e
}

// push ejects, and judges what happens to each victim. It reports whether they all went the right way.
func (t *trial) push(c ruleCase, ejector *player, victims []*player) bool {
	a, to, ok := ejector.do("Eject"), t.ahead(ejector.pose), true
	for _, p := range victims {
		told := p.notices(&p.pushes, a.sent, grace)
		e := t.pushedTo(p, a)
		now := t.poseIn(e)
		f := fault{detail: "the ejector was on " + ejector.String(), expected: show(to), found: e.quoted()}
		switch {
		case now.at == p.at:
			f.what = "a player on the ejector's tile is not pushed"
		case now.at != to && c == pushesAcross:
			f.what = "a push does not wrap at the edge of the map"
		case now.at != to:
			f.what = "a player is not pushed the way the ejector faces"
		case len(told) != 1:
			f.what, f.expected, f.found = "a pushed player is not told once", `"eject: K"`, quoteAll(told)
		}
		if len(told) > 0 && c == pushesAll && (now.at == to || now.at == p.at) {
			t.judgeSide(ejector, p, a, told[0])
		}
		if !t.judge(c, f.what == "", f, append(told, a.sent, a.line, e.line)...) {
			ok = false
		}
		p.pose = now
	}
	return ok
}

func (t *trial) judgeSide(ejector, victim *player, a answer, told line) {
	want := wire.EjectDirection(ejector.facing, victim.facing)
	f := fault{
		what: "eject: K is not the side that the player came from", expected: fmt.Sprintf(`"eject: %d"`, want), found: told.quoted(),
		detail: fmt.Sprintf("the ejector faced %v, and the player %v", ejector.facing, victim.facing),
	}
	k, _ := direction(told)
	if t.judge(pushSides, k == want, f, a.sent, told); parse(told).Kind != wire.ReplyEject {
		t.fail(answersPlay, fault{what: "a push is not told in the form of the subject", expected: `"eject: K"`, found: told.quoted()}, told)
	}
}

func tryPushes(t *trial) {
	players := t.gather(0, 0, 0, 1, 1)
	ejector, victims := players[0], players[1:]
	t.needGUI(players...)
	for _, facing := range facings {
		t.together(players, func(i int, p *player) {
			if at := t.middle(); p == ejector {
				p.stand(pose{at, facing})
			} else {
				p.stand(pose{at, facings[i-1]})
			}
		})
		if !t.push(pushesAll, ejector, victims) {
			t.skip(pushSides, blockedBy(pushesAll.rule, "players are not pushed as they should be"))
			return
		}
	}
}

func tryPushesAcross(t *trial) {
	players := t.gather(0, 1, 0, 1, 0, 1, 0, 1)
	t.needGUI(players...)
	t.together(players, func(i int, p *player) { p.stand(t.edge(facings[i/2])) })
	for pair := range slices.Chunk(players, 2) {
		if !t.push(pushesAcross, pair[0], pair[1:]) {
			return
		}
	}
}

func tryEjectEvent(t *trial) {
	players := t.gather(0, 1)
	guis := []*gui{t.needGUI(players...), t.watch()}
	t.meet(t.middle(), players...)
	a := players[0].do("Eject")
	if len(players[1].notices(&players[1].pushes, a.sent, grace)) == 0 && !guis[0].await(a.sent, 0, wire.Pex, nil).exists() {
		t.stop(blockedBy(pushesAll.rule, "a player on the ejector's tile is not pushed"), noRepeat)
	}
	t.expectEvent(tellsEject, guis, a.sent, "an ejection", wire.Pex, players[0].id)
}

// lay has a player of a full team lay an egg, and returns the answer to its Fork.
func (t *trial) lay(p *player) answer {
	t.need(fullTeam, slotsFlag)
	if t.known.slowEggs {
		t.giveUp(noRepeat, "The server's eggs take too long to hatch.")
	}
	a := p.do("Fork")
	if a.ko() {
		t.stop(blockedBy(forkAdds.rule, "Fork is refused"), noRepeat)
	}
	return a
}

// judgeBroken finds a fault if a full team can be joined after an Eject on its only egg. It reports whether the egg is gone.
func (t *trial) judgeBroken(c ruleCase, team int, ejector *player, fork answer) (answer, bool) {
	a := ejector.do("Eject")
	t.pass(2)
	child, in := t.knock(t.team(team))
	if !in {
		if t.relies(c, forkAdds) { // Otherwise there may never have been an egg.
			t.hold(c)
		}
		return a, t.sound(forkAdds)
	}
	f := fault{what: "an egg on the ejector's tile is not destroyed", expected: "that the team is full", found: child.slots.quoted()}
	// With its default flags, the reference destroys no egg, and answers every Eject with ok.
	if !strings.Contains(strings.Join(t.Flags, " "), "--display-eggs true") {
		ejector.move("Forward")
		ejector.move("Forward")
		if a.ok() && ejector.do("Eject").ok() && (t.gui == nil || len(t.gui.since(a.sent, wire.Edi)) == 0) {
			f.what, f.shared = "Eject destroys no egg", "bug-eggs-survive"
		}
	}
	t.fail(c, f, fork.sent, fork.line, a.sent, a.line, child.named, child.slots)
	return a, false
}

func tryOwnEgg(t *trial) {
	t.avoid(replyCase(wire.Eject))
	players := t.gather(0, 1)
	if players[0].placed && players[0].at == players[1].at {
		t.giveUp(repeatSame, "Two players were born on one tile.")
	}
	if t.gui != nil && t.known.guiLast {
		t.need(joinWithGUI)
	}
	a, broken := t.judgeBroken(ownEgg, 0, players[0], t.lay(players[0]))
	switch {
	case !broken:
		t.skip(tellsEdi, blockedBy(ownEgg.rule, "an egg on the ejector's tile is not destroyed"))
	case t.gui == nil:
		t.need(survivesGUI, joinWithGUI)
	default:
		t.expectEvent(tellsEdi, []*gui{t.gui}, a.sent, "a destroyed egg", wire.Edi)
	}
}

func tryOthersEgg(t *trial) {
	players := t.gather(0, 1)
	t.needGUI(players...)
	t.meet(t.middle(), players...)
	if t.known.guiLast {
		t.need(joinWithGUI)
	}
	fork := t.lay(players[1])
	players[0].face(wire.East)
	t.judgeBroken(othersEgg, 1, players[0], fork)
}

func tryDistantEggs(t *trial) {
	players := t.gather(0, 1)
	t.needGUI(players...)
	centre := t.middle()
	t.together(players, func(i int, p *player) {
		p.walk(t.size.Move(centre, 1-i, i))
		t.lay(p)
		p.stand(pose{centre, wire.West})
	})
	a := players[0].do("Eject")
	t.pass(2)
	f := fault{what: "Eject destroys an egg on another tile", expected: "that the egg lies on"}
	if t.gui.sync(); len(t.gui.since(a.sent, wire.Edi)) > 0 {
		edi := t.gui.since(a.sent, wire.Edi)[0]
		f.found = edi.quoted()
		t.fatal(distantEgg, f, a.sent, edi.line)
	}
	t.need(forkAdds)
	for team := range players {
		child, in := t.tryJoin(team)
		f.found = "that its team is full"
		t.judge(distantEgg, in, f, a.sent, a.line, child.named, child.slots)
	}
}
