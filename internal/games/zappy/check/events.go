package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// An announcement is how GUIs are told of a command.
type announcement struct {
	tag            wire.Tag
	tried          trial
	untold, untrue fault
}

func newAnnouncement(tag wire.Tag, noun string) announcement {
	return announcement{
		tag, decides(ruleGUIEvents, noun), breaks(ruleGUIEvents, noun+" is not announced"),
		breaks(ruleGUIEvents, noun+" is announced twice, or though it did not happen"),
	}
}

var (
	announcements = map[wire.Verb]announcement{
		wire.Take: newAnnouncement(wire.Pgt, "a Take"), wire.Set: newAnnouncement(wire.Pdr, "a Set"),
		wire.Broadcast: newAnnouncement(wire.Pbc, "a broadcast"), wire.Eject: newAnnouncement(wire.Pex, "an ejection"),
		wire.Fork: newAnnouncement(wire.Pfk, "a Fork"),
	}
	announcedVerbs = [wire.Tags]wire.Verb{wire.Pgt: wire.Take, wire.Pdr: wire.Set, wire.Pbc: wire.Broadcast, wire.Pex: wire.Eject, wire.Pfk: wire.Fork}

	wrongResourceTold = breaks(ruleGUIEvents, "pgt or pdr names the wrong resource")
	wrongPlayerTold   = breaks(ruleGUIEvents, "an event names the wrong player")
	actsEarly         = differs(ruleCommandClock, anyEffectTime, "commands act when they start")
)

// deedAnnounced takes a pgt, pdr, pbc, pex or pfk.
func (w *world) deedAnnounced(p *player, g *sign) {
	w.later(linking, func() { w.link(p, g) })
	switch g.Tag {
	case wire.Pgt, wire.Pdr:
		w.later(placing, func() { w.placeUnclaimed(p, g) })
	case wire.Pbc:
		w.callAnnounced(g)
	case wire.Pex:
		w.ejectAnnounced(g)
	default:
	}
	w.later(judging, func() { w.judgeUnclaimed(p, g) })
}

func (a *act) fits(g *sign) bool {
	switch g.Tag {
	case wire.Pgt, wire.Pdr:
		return a.Object == g.Resource || a.Flaw != wire.NoFlaw
	case wire.Pbc:
		return sameText(a.text, g.text)
	default:
		return true
	}
}

// mayExplain reports whether an act can have caused a line, whatever the line's fields say.
func (w *world) mayExplain(a *act, g *sign) bool {
	return a.Verb == announcedVerbs[g.Tag] && a.shown == nil && a.sent.At-w.haste() <= g.line.At
}

// link pairs an event with the oldest command that it fits. Commands that surely ran come first.
func (w *world) link(p *player, g *sign) {
	var best *act
	rivals := 0
	rank := func(a *act) int { // An Eject that pushes nobody may be announced or not, whatever it answers.
		return 4*count(a.at.to+w.patience >= g.line.At) + 2*count(a.fate == done) + count(a.fate != refused)
	}
	for _, a := range p.unshown {
		if w.mayExplain(a, g) && a.fits(g) && (a.fate != refused || a.Verb == wire.Eject) {
			if rivals += count(a.fate != done); best == nil || rank(a) > rank(best) {
				best = a
			}
		}
	}
	if best == nil {
		return
	}
	if best.shown, g.act, g.certain = g, best, rivals == 0; best.fate != done {
		return
	}
	kind := announcements[best.Verb]
	if w.earn(kind.tried); g.Tag == wire.Pfk || g.Tag == wire.Pex {
		return
	}
	// With too many lines, a command may be paired with one that came before it ran.
	if w.lagged(g.line.At - best.reply.At); rivals == 0 && !w.known(kind.untrue, kind.untold, wrongPlayerTold, wrongResourceTold) {
		best.at.shown = g.line.Index
	}
	w.effectTime(best, g)
}

// effectTime notes whether a command that ran alone was announced nearer to its start or to its end.
func (w *world) effectTime(a *act, g *sign) {
	const enough = 3
	cost := w.least(a.Cost(), a.sent.At, a.reply.At)
	switch {
	case a.at.first != slotAfter(a.sent) || cost < 4*w.slack || a.reply.At-a.sent.At > 2*cost+w.lag:
	case g.line.At >= a.sent.At+cost/2:
		w.lateEffects++
		w.pass(ruleCommandClock)
	default:
		if w.earlyEffects++; w.earlyEffects >= enough && w.earlyEffects > w.lateEffects/4 {
			w.fail(actsEarly, g.line, "it with the reply", "", a.sent, a.reply)
		}
	}
}

// judgeUnclaimed reports an event that no command of its player explains.
func (w *world) judgeUnclaimed(p *player, g *sign) {
	kind := announcements[announcedVerbs[g.Tag]]
	if g.act != nil || !p.linked() {
		return
	}
	near := func(a *act) bool { return w.mayExplain(a, g) && a.at.to+w.patience >= g.line.At }
	ranNear := func(a *act) bool { return near(a) && a.fate == done }
	if slices.ContainsFunc(p.unshown, func(a *act) bool { return near(a) && a.fate == unsure }) || p.hello == nil && (w.mayPrecedeLog(p, g.line.At) || w.mistaken(p)) {
		return
	}
	if i := slices.IndexFunc(p.unshown, ranNear); i >= 0 {
		a := p.unshown[i]
		if a.shown = g; g.Tag == wire.Pbc {
			w.fail(textChanged, g.line, quoted(a.text), "", a.sent)
		} else {
			w.fail(wrongResourceTold, g.line, fmt.Sprintf("%d, for %s", a.Object, a.Object), "", a.sent, a.reply)
		}
		return
	}
	for _, other := range w.living {
		if i := slices.IndexFunc(other.unshown, func(a *act) bool { return ranNear(a) && a.fits(g) }); i >= 0 {
			other.unshown[i].shown = g
			w.fail(wrongPlayerTold, g.line, fmt.Sprintf("#%d", other.id), "", other.unshown[i].sent, other.unshown[i].reply)
			return
		}
	}
	denied := slices.ContainsFunc(p.unshown, func(a *act) bool { return near(a) && a.fits(g) })
	if !w.muddled(p, kind.untrue) && (!denied || !w.follows(kind.untrue, takeMissesPocket, setStaysInPocket, cannotFail)) {
		w.fail(kind.untrue, g.line, "one "+g.Tag.String()+" for each", "")
	}
}

// mayPrecedeLog reports whether something may be the effect of a command that was sent before the log began.
func (w *world) mayPrecedeLog(p *player, at micros) bool {
	return p.lastDone == 0 || at < p.admission.At+w.patience+w.usual(2*wire.RitualUnits, at, at)
}

// forgetAct reports a command that ran and was never announced.
func (w *world) forgetAct(a *act) {
	p := a.by
	i := slices.Index(p.unshown, a)
	if i < 0 {
		return
	}
	p.unshown = slices.Delete(p.unshown, i, i+1)
	kind, announced := announcements[a.Verb]
	switch {
	case !announced || a.fate != done || a.Flaw != wire.NoFlaw || a.sent.At <= w.from || !w.told(a.reply.At) || p.gone.from < a.reply.At-w.lag:
	case a.shown == nil && a.Verb != wire.Eject && w.mistaken(p):
	case a.spurious && w.follows(kind.untold, setAnswerWrong, takesNothing):
	case a.Verb == wire.Fork && a.laid == nil && !w.garbled[wire.Enw] && !w.follows(eggUntold, falseEgg):
		w.fail(eggUntold, a.reply, `"enw #e #n X Y" on the GUI`, "none", a.sent)
		fallthrough
	default:
		if a.shown == nil && !w.garbled[kind.tag] && (a.Verb != wire.Eject || w.pushUnseen(a)) && a.sent.Text[0] != ' ' && a.sent.Text[0] != '\t' && !w.muddled(p, kind.untold) {
			w.fail(kind.untold, a.reply, quoted(layouts[kind.tag])+" on the GUI", "none", a.sent)
		}
	}
}
