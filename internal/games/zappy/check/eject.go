package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	pushAstray     = breaks(ruleEjectPush, "a player is not pushed one tile the way the ejector faces")
	pushUntold     = breaks(ruleEjectPush, "a pushed player is not told")
	notPushed      = breaks(ruleEjectPush, "a player on the ejector's tile is not pushed")
	pushedByNobody = breaks(ruleEjectPush, "a player is pushed though no other player on its tile ejects")
	pushSideWrong  = breaks(ruleEjectDirection, "eject: K is not the side that the player came from")
	pushNoSide     = breaks(ruleEjectDirection, "eject: K is not one of the four sides")
	eggsSurvive    = shares(bugEggsSurvive, ruleEjectEggs, "Eject destroys no egg")
	eggSurvives    = breaks(ruleEjectEggs, "an egg on the ejector's tile is not destroyed")
	farEggBroken   = breaks(ruleEjectEggs, "Eject destroys an egg on another tile")
	eggVanishes    = breaks(ruleForkTiming, "an egg is destroyed though no Eject met it")
	pushTurns      = breaks(ruleEjectResult, "a pushed player is turned")
	pushSaysKO     = breaks(ruleEjectResult, "an Eject that pushes a player says ko")
	emptySaysOK    = differs(ruleEjectResult, anyEjectResult, "an Eject that meets nothing says ok")

	triedPush     = decides(ruleEjectPush, "a push that the GUI shows")
	triedSidePush = decides(ruleEjectDirection, "a push from the left or the right")
	triedLinePush = decides(ruleEjectDirection, "a push from ahead or behind")

	destroysEggs = newTrait()
)

// An ejection is an Eject that was sent, or a pex.
type ejection struct {
	act     *act
	sign    *sign
	victims int // Those that no other ejection can have pushed.
}

func (x *ejection) by() *player {
	if x.act != nil {
		return x.act.by
	}
	return x.sign.of
}

func (w *world) ejectionTime(x *ejection) when {
	if x.act != nil {
		return when{from: x.act.at.from, to: x.act.at.to}
	}
	return w.during(call{sign: x.sign})
}

// ejectorSpot returns the pose that an ejector surely had.
func (w *world) ejectorSpot(x *ejection) spot {
	at := w.ejectionTime(x)
	stays := x.by().staysAt(&at)
	if x.act != nil && x.act.last != nil {
		stays = x.act.stays
	}
	var found *spot
	for s := range stays {
		switch {
		case found == nil:
			found = new(s.spot)
		case found.Facing != s.Facing:
			found.Facing = 0
		}
		found.placed = found.placed && s.placed && found.Point == s.Point
	}
	if found == nil {
		return spot{}
	}
	return *found
}

func (w *world) addEjection(x *ejection) {
	if len(w.ejections) == cap(w.ejections) {
		w.ejections = slices.DeleteFunc(w.ejections, func(old *ejection) bool { return w.ejectionTime(old).to < w.judged-2*w.delay })
	}
	w.ejections = append(w.ejections, x)
}

// An Eject may destroy eggs that the GUI never knew of, or is not told of.
func (w *world) mayBreakEggs(at *when) {
	if !w.eggsKnown() || w.known(eggsSurvive, eggSurvives) || w.gui == 0 {
		w.changeSlots("", change{at: at, delta: wire.Stock{-unlimited}})
	}
}

func (w *world) ejectSent(a *act) {
	w.addEjection(&ejection{act: a})
	w.mayBreakEggs(&a.at)
}

func (w *world) ejectAnnounced(g *sign) {
	x := &ejection{sign: g}
	w.addEjection(x)
	w.unsettle(g.of, g)
	w.mayBreakEggs(new(w.ejectionTime(x)))
}

// ejectionsAt returns the ejections that can have caused something, other than a player's own.
func (w *world) ejectionsAt(except *player, at *when) (found []*ejection) {
	for _, x := range w.ejections {
		if t := w.ejectionTime(x); x.by() != except && t.from <= at.to && t.to+w.lag >= at.from && (x.act != nil && x.act.Verb == wire.Eject || x.sign != nil && x.sign.act == nil) {
			found = append(found, x)
		}
	}
	return found
}

func (w *world) ejectionNear(except *player, at *when) bool {
	return len(w.ejectionsAt(except, at)) > 0
}

// pushers returns the ejections that can have begun a stay.
func (w *world) pushers(before, s *stay) []*ejection {
	return slices.DeleteFunc(w.ejectionsAt(s.of, s.began), func(x *ejection) bool {
		at := w.ejectorSpot(x)
		return at.placed && before.placed && at.Point != before.Point
	})
}

// pushWay returns the way in which a stay's player was surely pushed, or 0.
func (w *world) pushWay(before, s *stay) (way wire.Facing) {
	if s.by != byPush {
		return 0
	}
	for i, x := range w.pushers(before, s) {
		if facing := w.ejectorSpot(x).Facing; i > 0 && facing != way || !x.by().last.fixed && x.act != nil && x.act.last != nil && !x.act.last.fixed {
			return 0
		} else {
			way = facing
		}
	}
	return way
}

func (w *world) pushed(p *player, n *notice) {
	if n.k != traffic.Unreadable && (n.k%2 != 1 || n.k < 1 || n.k > 7) {
		w.fail(pushNoSide, n.line, "1, 3, 5 or 7", "")
		n.k = traffic.Unreadable
	}
	// A server may push when Eject starts, and tell of it when Eject ends.
	if w.known(actsEarly) {
		n.at.from -= w.usual(8, w.now, w.now)
	}
	s := &stay{began: &n.at, by: byPush, push: n, fog: p.fogged != nil}
	w.step(p, s)
	w.later(judging, func() { w.judgePush(n.stay, s) })
}

func (w *world) judgePush(before, s *stay) {
	n, pushers := s.push, w.pushers(before, s)
	if len(pushers) == 0 {
		if w.told(n.line.At) && w.rosterKnown() && !w.garbled[wire.Pex] && !w.cued(n.at.from, n.at.to, cueTell, cueTeleport) &&
			!w.follows(pushedByNobody, pushUntold, pushAstray, forwardAstray, announcements[wire.Eject].untold) {
			w.fail(pushedByNobody, n.line, "nothing", "")
		}
		return
	}
	if len(pushers) == 1 {
		pushers[0].victims++
	}
	way := w.pushWay(before, s)
	if !way.Valid() || s.fog {
		return
	}
	var context []*traffic.Line
	if a := pushers[0].act; a != nil {
		context = []*traffic.Line{a.sent, a.reply}
	}
	if due := w.advance(before.spot, s, way); s.seen && s.placed && due.placed && s.Point == due.Point {
		w.earn(triedPush)
	} else if s.seen && s.placed && due.placed {
		w.fail(pushAstray, n.line, tileText(due.Point)+", from "+tileText(before.Point), tileText(s.Point), context...)
		return
	}
	turning := s.next != nil && s.next.by != byForward && s.next.began.from < n.line.At && !w.movesLate()
	if !before.Facing.Valid() || turning || n.k == traffic.Unreadable || s.of.moving(n.line.At) && w.known(actsEarly) {
		return
	}
	switch k := wire.EjectDirection(way, before.Facing); {
	case k != n.k:
		w.fail(pushSideWrong, n.line, fmt.Sprintf(`"eject: %d" for a player facing %s, pushed to the %s`, k, before.Facing, way), "", context...)
	case k == 3 || k == 7:
		w.earn(triedSidePush)
	default:
		w.earn(triedLinePush)
	}
}

func (w *world) pushedSomebody(a *act) bool {
	return slices.ContainsFunc(w.ejections, func(x *ejection) bool { return x.act == a && x.victims > 0 })
}

// pushUnseen reports whether an Eject pushed somebody, and no pex can be about it.
func (w *world) pushUnseen(a *act) bool {
	return w.pushedSomebody(a) && !slices.ContainsFunc(w.ejections, func(x *ejection) bool {
		return x.sign != nil && x.sign.of == a.by && x.sign.line.At >= a.at.from && x.sign.line.At <= a.at.to+w.patience
	})
}

// judgeEject checks that an Eject cleared its tile.
func (w *world) judgeEject(a *act) {
	at, placed := a.tile()
	if !placed || !w.told(a.at.to) || a.at.from < w.from {
		return
	}
	t, span := w.tile(at), when{from: a.at.from, to: a.at.to + w.lag}
	for _, s := range t.stays {
		p := s.of
		if p != a.by && p.present(span.from, span.to+w.patience) && s.covers(&span) && p.isOn(at, &span) && !w.wasPushed(p, &span) && !w.follows(notPushed, pushUntold, forwardAstray) {
			w.fail(notPushed, a.reply, fmt.Sprintf(`%s to leave %s, with "eject: K"`, w.who(p.conn), tileText(at)), "that it stayed, and heard nothing", a.sent)
			return
		}
	}
	e := w.sureEgg(t, &span)
	if e != nil && !w.garbled[wire.Edi] && !w.eggsLost && !w.hindered(ruleEjectEggs, noSuchEgg, wrongEggTold, hatchingUntold, bornOffEgg, eggElsewhere) {
		f := eggsSurvive
		if w.style.Flags.DisplayEggs || w.known(destroysEggs) {
			f = eggSurvives
		}
		w.fail(f, a.reply, fmt.Sprintf(`"edi #%d" for the egg on %s`, e.laid.Egg, tileText(at)), "none", e.laid.line, a.sent)
		for _, e := range t.eggs {
			e.doubted = e.doubted || e.laid.at.before(&span)
		}
	}
	w.judgeEjectAnswer(a, t, &span)
}

func (w *world) wasPushed(p *player, at *when) bool {
	for s := range p.staysAt(at) {
		if s.by == byPush && !s.began.before(at) {
			return true
		}
	}
	return false
}

func (w *world) judgeEjectAnswer(a *act, t *tile, span *when) {
	_, most := w.crowd(t, span)
	switch {
	case w.pushedSomebody(a):
		w.expect(a.fate == done, pushSaysKO, a.reply, `"ok"`, a.sent)
	case most > 1 || len(t.eggs) > 0 || !w.eggsKnown() || !w.rosterKnown():
	// With its default flags the reference hides eggs, destroys none, and answers every Eject with ok.
	case a.fate == refused || w.style.Flags.DisplayEggs || w.known(showsEggs, destroysEggs):
		w.expect(a.fate == refused, emptySaysOK, a.reply, `"ko"`, a.sent)
	}
}

// destroyed takes an edi. The egg is nil if it is not known.
func (w *world) destroyed(g *sign, e *egg) {
	at := w.during(call{sign: g})
	w.later(placing, func() {
		c := change{at: &at, delta: wire.Stock{-1}, by: byBrokenEgg, line: g.line}
		if c.sure = e != nil && w.ejectionNear(nil, &at); e != nil {
			w.changeSlots(e.team, c)
		} else {
			w.changeSlots("", c)
		}
	})
	w.later(judging, func() {
		if e != nil && w.told(g.line.At) {
			w.judgeDestruction(g, e)
		}
	})
}

func (w *world) judgeDestruction(g *sign, e *egg) {
	near := w.ejectionsAt(nil, &g.at)
	switch {
	case slices.ContainsFunc(near, func(x *ejection) bool { at := w.ejectorSpot(x); return !at.placed || at.Point == e.laid.At }):
		w.learn(destroysEggs)
		w.pass(ruleEjectEggs)
	case len(near) == 0 || slices.ContainsFunc(w.births, func(birth *sign) bool {
		return birth.At == e.laid.At && birth.at.overlaps(&when{from: g.at.from, to: g.at.to})
	}):
		if w.ghosts == 0 && w.rosterKnown() {
			w.fail(eggVanishes, g.line, "it to lie until it hatches", "", e.laid.line)
		}
	case !w.follows(farEggBroken, noSuchEgg, wrongEggTold, eggElsewhere):
		w.learn(destroysEggs)
		w.fail(farEggBroken, g.line, "only those on the ejector's tile", "", e.laid.line)
	}
}
