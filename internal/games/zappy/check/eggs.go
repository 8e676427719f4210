package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	eggUntold      = breaks(ruleGUIEvents, "the egg of a Fork is not announced")
	falseEgg       = breaks(ruleGUIEvents, "enw names a parent that laid no egg")
	noSuchEgg      = breaks(ruleGUIEvents, "ebo or edi names an egg that is not there")
	wrongEggTold   = breaks(ruleGUIEvents, "ebo names another egg than the one that hatched")
	hatchingUntold = breaks(ruleGUIEvents, "a hatching is not announced")
	hatchesAlone   = breaks(ruleGUIEvents, "an egg hatches though nobody joins")
	bornOffEgg     = breaks(ruleJoinSpawn, "a player is not born on its egg")
	bornOfRivalEgg = breaks(ruleJoinSpawn, "a player hatches from another team's egg")
	eggElsewhere   = breaks(ruleForkEgg, "an egg is not laid on its parent's tile")
	eggsMisnamed   = breaks(ruleIDs, "eggs are not numbered from 0 as they are laid")
	startEggParent = breaks(ruleGUIStartEggs, "a starting egg has a parent")
	otherJoinLines = differs(ruleGUIJoin, anyGUIExtras, "a join is announced in another way")

	triedHatching = decides(ruleJoinSpawn, "a player that hatches from an announced egg")
	triedEgg      = decides(ruleForkEgg, "an egg that is announced")

	namesWrongEggs = newTrait()
)

// An egg is one that the GUI was told of.
type egg struct {
	laid, gone *sign
	team       string // If it is known.
	doubted    bool   // It may be gone unannounced.
}

type nursery struct {
	teams    map[string]*team
	eggs     map[int]*egg // Those that lie on the map.
	nextEgg  int
	eggsTold bool    // The greeting lists eggs.
	eggsLost bool    // The model may lack some, or hold some that are gone.
	births   []*sign // The latest pnw.
	unpaired []*sign // The latest pnw and ebo that have no partner.

	misborn, misnamed int // See [world.misplacedBirth].
}

func newNursery() nursery { return nursery{teams: map[string]*team{}, eggs: map[int]*egg{}} }

// eggsKnown reports whether the model has just the eggs that lie on the map.
func (w *world) eggsKnown() bool {
	return w.eggsTold && !w.eggsLost && !w.garbled[wire.Enw] && !w.garbled[wire.Ebo] && !w.garbled[wire.Edi] &&
		!w.known(eggUntold, noSuchEgg, wrongEggTold, hatchingUntold, bornOffEgg, eggElsewhere)
}

// sureEgg returns an egg that surely lay on a tile at a moment, or nil.
func (w *world) sureEgg(t *tile, at *when) *egg {
	t.eggs = slices.DeleteFunc(t.eggs, func(e *egg) bool { return e.gone != nil && e.gone.at.to < w.judged-w.delay })
	for _, e := range t.eggs {
		if !e.doubted && e.laid.at.before(at) && (e.gone == nil || at.to < e.gone.at.from) {
			return e
		}
	}
	return nil
}

func (w *world) eggAnnounced(g *sign) {
	e := w.eggs[g.Egg]
	if g.Tag == wire.Enw {
		w.laid(g, e)
		return
	}
	if delete(w.eggs, g.Egg); e != nil {
		e.gone = g
	} else if w.eggsTold && !w.eggsLost && !w.garbled[wire.Enw] && !w.follows(noSuchEgg, eggUntold) && w.now < w.over {
		w.fail(noSuchEgg, g.line, "an egg that was announced and still lies", "")
	}
	if g.Tag == wire.Edi {
		w.destroyed(g, e)
		return
	}
	g.egg = e
	w.pairHatching(g)
	w.later(judging, func() {
		if g.partner == nil && e != nil && w.told(g.at.from) && !w.garbled[wire.Pnw] && !w.follows(hatchesAlone, joinUntold) && w.style.Language == traffic.English {
			w.fail(hatchesAlone, g.line, "one ebo for each pnw", "")
		}
	})
}

func (w *world) laid(g *sign, twin *egg) {
	if twin != nil && twin.laid.At == g.At {
		return
	}
	if twin != nil || len(w.eggs) >= maxEggs || !w.geometry.Contains(g.At) {
		w.eggsLost = true
		return
	}
	e, t := &egg{laid: g}, w.tile(g.At)
	w.eggs[g.Egg], t.eggs, w.eggsTold = e, append(t.eggs, e), w.eggsTold || g.early
	if len(w.style.Flags.Teams) == 1 {
		e.team = w.style.Flags.Teams[0]
	}
	if w.untouched {
		if w.expect(g.Egg == w.nextEgg || g.early, eggsMisnamed, g.line, fmt.Sprintf("#%d", w.nextEgg)); g.early && len(w.living) == 0 {
			w.expect(g.Player == -1, startEggParent, g.line, "#-1")
		}
	}
	if w.nextEgg = max(w.nextEgg, g.Egg+1); g.early && len(w.living) == 0 {
		return
	}
	g.of = w.byID[g.Player]
	w.later(linking, func() { w.linkEgg(g, e) })
	w.later(judging, func() { w.judgeEgg(g) })
}

// linkEgg pairs an egg with its Fork. One that has none may have given any team a slot.
func (w *world) linkEgg(g *sign, e *egg) {
	team := ""
	if p := g.of; p != nil {
		for _, a := range p.unshown {
			if a.Verb == wire.Fork && a.laid == nil && a.fate != refused && a.sent.At <= g.line.At && (g.act == nil || g.act.fate != done && a.fate == done) {
				g.act = a
			}
		}
		if g.act != nil || p.conn == 0 && !g.early && !w.known(falseEgg) {
			team, e.team = p.team, p.team
		}
	}
	if g.act != nil {
		if g.act.laid = g; g.act.fate == done && g.of.hello != nil {
			return
		}
	}
	at := g.at
	at.from -= w.usual(wire.Fork.Cost()+1, at.to, at.to)
	w.changeSlots(team, change{at: &at, delta: wire.Stock{1}})
}

func (w *world) judgeEgg(g *sign) {
	p, a := g.of, g.act
	switch {
	case p == nil || g.early || !p.linked() || w.everCued(cueFork):
	case a == nil && p.hello != nil && !w.known(slotReturns):
		w.fail(falseEgg, g.line, "the player whose Fork it is", "")
	case a == nil || a.fate != done:
	case p.mayBeOn(g.At, &when{from: a.at.from, to: g.at.to}):
		w.earn(triedEgg)
		w.pass(ruleForkTiming)
	case !w.follows(eggElsewhere, falseEgg, pushUntold):
		w.fail(eggElsewhere, g.line, w.spotText(a.last.spot), "", a.sent, a.reply)
	}
}

// pairHatching pairs a pnw with the ebo that stands next to it, whichever comes first.
func (w *world) pairHatching(g *sign) {
	const reach = 8
	w.unpaired = slices.DeleteFunc(w.unpaired, func(old *sign) bool { return old.partner != nil || old.serial < g.serial-reach })
	for _, other := range slices.Backward(w.unpaired) {
		pnw, ebo := g, other
		if g.Tag == wire.Ebo {
			pnw, ebo = other, g
		}
		// A pnw of the greeting has no ebo of its own.
		if sameTile := ebo.egg != nil && ebo.egg.laid.At == pnw.At; other.Tag != g.Tag && (sameTile || !pnw.early || pnw.of.conn != 0) {
			if g.partner = other; sameTile {
				break
			}
		}
	}
	if w.unpaired = append(w.unpaired, g); g.partner != nil {
		g.partner.partner = g
	}
}

// judgeHatching compares a newcomer with the egg that is said to have hatched.
func (w *world) judgeHatching(p *player, g *sign) {
	if !w.geometry.Contains(g.At) || w.style.Language != traffic.English {
		return
	}
	h, here := g.partner, w.tile(g.At)
	lying := slices.ContainsFunc(here.eggs, func(e *egg) bool {
		return e.laid.line.Index < g.line.Index && (e.gone == nil || e.gone.line.Index > g.line.Index) && (e.team == "" || e.team == p.team)
	})
	if h == nil {
		// A server may have no eggs for its first slots, or let in one player too many.
		if lying && w.eggsTold && w.told(g.line.At) && !w.garbled[wire.Ebo] && !w.follows(hatchingUntold, wrongSlotCount) {
			w.fail(hatchingUntold, g.line, `"ebo #e" beside it`, "none for "+quoted(g.line.Text))
		}
		w.eggsLost = w.eggsLost || lying
		return
	}
	w.expect(h.line.Index > g.line.Index, otherJoinLines, g.line, "pnw, pin, ebo")
	switch {
	case h.egg == nil:
		w.hindered(ruleJoinSpawn, noSuchEgg)
	case h.egg.laid.At != g.At:
		w.misplacedBirth(g, h, lying || !w.eggsTold || w.known(noSuchEgg))
	case h.egg.team != "" && h.egg.team != p.team && !w.follows(bornOfRivalEgg, wrongTeamTold, wrongEggTold, falseEgg):
		w.fail(bornOfRivalEgg, g.line, "an egg of "+quoted(p.team), "one of "+quoted(h.egg.team), h.egg.laid.line, h.line)
	default:
		w.earn(triedHatching)
	}
}

// misplacedBirth takes a player that is not born on the egg that ebo names. If another egg may lie
// on its tile, the ebo may be false instead. Both faults are the same every time, so most cases decide.
func (w *world) misplacedBirth(g, h *sign, otherEgg bool) {
	w.eggsLost, w.misborn, w.misnamed = true, w.misborn+count(!otherEgg), w.misnamed+count(otherEgg)
	switch w.learned.shown[namesWrongEggs] = w.misnamed >= w.misborn; {
	case w.follows(bornOffEgg, eggElsewhere):
	case w.known(namesWrongEggs):
		w.fail(wrongEggTold, h.line, "an egg on "+tileText(g.At), "", g.line, h.egg.laid.line)
		w.hindered(ruleJoinSpawn, wrongEggTold)
	default:
		w.fail(bornOffEgg, g.line, tileText(h.egg.laid.At), "", h.egg.laid.line, h.line)
	}
}
