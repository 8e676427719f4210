package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// This file judges how rituals begin, and ritual_end.go how they end.

var (
	callerUntold     = breaks(ruleRitualNotice, "the caller is not told that its ritual begins")
	ritualUntold     = breaks(ruleRitualNotice, "a ritual's start is not announced")
	picElsewhere     = breaks(ruleRitualNotice, "pic names a player that is not on its tile")
	picWrongLevel    = breaks(ruleRitualNotice, "pic names a player of another level")
	picTooFew        = breaks(ruleRitualNotice, "pic names too few players")
	picTwice         = breaks(ruleGUIEvents, "a ritual is announced twice")
	tooFewPlayers    = breaks(ruleRitualStart, "a ritual starts with too few players")
	beyondLastLevel  = breaks(ruleRitualStart, "a ritual starts at the last level")
	startsBare       = breaks(ruleRitualStart, "a ritual starts without its stones")
	startsLessSibur  = shares(bugLevel2Sibur, ruleRitualStart, "the ritual from level 2 starts without sibur")
	refusedThoughFit = breaks(ruleRitualStart, "a ritual is refused though the tile has all that it needs")
	refusalShown     = breaks(ruleRitualRefusal, "GUIs are told of a refused Incantation")
	secondRefused    = breaks(ruleRitualParallel, "a second ritual on a tile is refused")
	membersUntold    = differs(ruleRitualNoticeAll, anyRitual, "only the caller is told that a ritual begins")
	picUnsorted      = differs(ruleRitualNoticeAll, anyRitual, "pic does not list its members by rising number")
	picNewLevel      = differs(ruleRitualNoticeAll, anyRitual, "pic gives the level after the ritual")
	leavesSomeOut    = differs(ruleRitualMembers, anyRitual, "a ritual does not take every player that could join")

	triedStart       = decides(ruleRitualStart, "a ritual that starts on stones that were seen")
	triedStartOfTwo  = decides(ruleRitualStart, "a ritual of two")
	triedBareRefusal = decides(ruleRitualStart, "an Incantation on a tile that lacks a stone")
)

// A ritual is one that the GUI was told of.
type ritual struct {
	pic, pie  *sign
	members   []*member
	strangers int  // Members that the model does not know.
	level     int  // Before it, or 0 if that is not known.
	murky     bool // Its pie may be another's.
	faulty    bool // It should not have begun, so its end is not judged.
	stones    wire.Stock
}

type member struct {
	*player
	seat *seat // If its connection was told.
}

// A seat is a ritual as one connection was told of it.
type seat struct {
	began, ended *traffic.Line
	call         *act
	rose, sure   bool
	ritual       *ritual
}

// A temple holds the rituals that have not been judged to their end.
type temple struct {
	open         []*ritual
	refusals     []*act           // The latest Incantations that got ko.
	crowning     bool             // A ritual to the last level has ended.
	results      map[string]*sign // The first pie with each outcome and word.
	toldOldLevel bool             // A pic has given the level before its ritual.
}

// mostStones is the most that any ritual takes.
var mostStones = wire.Stock{0, 2, 2, 3, 3, 2, 1}

func (r *ritual) recipe() (wire.Recipe, bool) { return wire.RecipeFrom(r.level, false) }

func (w *world) incanted(a *act) {
	if a.fate == done {
		a.by.call = a
		return
	}
	w.refusals = append(w.refusals, a)
	w.later(judging, func() { w.judgeRefusal(a) })
	w.later(forgetting, func() { w.refusals = w.refusals[1:] })
}

// ritualTold takes a line that tells a player of the start or the end of a ritual.
func (w *world) ritualTold(p *player, e *traffic.Event) {
	var s *seat
	if n := len(p.seats); n > 0 && p.seats[n-1].ended == nil && e.Kind == traffic.Ended {
		s = p.seats[n-1]
	} else {
		s = &seat{call: p.call, sure: true}
		p.seats, p.call, p.rituals = append(p.seats[max(0, n-8):], s), nil, p.rituals+1
	}
	if s.sure = s.sure && e.Doubt == traffic.Sure; e.Kind == traffic.Ended {
		w.endTold(p, s, e)
		return
	}
	s.began = e.Line
	w.later(judging, func() {
		if s.ritual == nil && s.call != nil && p.linked() && w.told(s.began.At) && s.call.at.from > w.from && !w.garbled[wire.Pic] && !w.picNear(s.began.At) {
			w.fail(ritualUntold, s.began, `"pic X Y L #n ..." on the GUI`, "none", s.call.sent)
		}
	})
}

func (w *world) picNear(at micros) bool {
	return slices.ContainsFunc(w.open, func(r *ritual) bool { return abs(r.pic.line.At-at) <= w.patience })
}

func (w *world) ritualAnnounced(g *sign) {
	const mostOpen = 1 << 10
	if !w.geometry.Contains(g.At) || len(w.open) >= mostOpen {
		w.garbled[wire.Pic] = true
		return
	}
	r := &ritual{pic: g, stones: mostStones}
	for _, id := range g.Members {
		if p := w.named(id, g); p == nil {
			r.strangers++
		} else if !slices.ContainsFunc(r.members, func(m *member) bool { return m.player == p }) {
			r.members = append(r.members, &member{player: p})
			p.rituals += count(p.conn == 0 || w.known(membersUntold))
		}
	}
	if n := len(w.open); n > 0 && w.open[n-1].pie == nil && w.open[n-1].pic.line.Text == g.line.Text && w.now < w.open[n-1].pic.line.At+w.slack && len(r.members) > 0 {
		w.fail(picTwice, g.line, "one pic", "", w.open[n-1].pic.line)
		return
	}
	w.expect(slices.IsSorted(g.Members), picUnsorted, g.line, "the lowest number first")
	t := w.tile(g.At)
	w.open, t.rituals = append(w.open, r), append(t.rituals, r)
	w.later(linking, func() { w.seatMembers(r) })
	w.later(placing, func() { w.placeStart(r) })
	w.later(judging, func() {
		w.judgeStart(r)
		w.endRituals(g.line.At)
	})
}

// seatMembers pairs a ritual with the first start that each member was told of around its pic.
func (w *world) seatMembers(r *ritual) {
	for _, m := range r.members {
		for _, s := range m.seats {
			if m.seat == nil && s.ritual == nil && s.began != nil && abs(s.began.At-r.pic.line.At) <= w.patience && (s.ended == nil || s.ended.At+w.lag >= r.pic.line.At) {
				m.seat, s.ritual = s, r
			}
		}
	}
}

func (w *world) placeStart(r *ritual) {
	t, at := w.tile(r.pic.At), r.pic.at
	// This change adds nothing. It names the ritual as a witness for stones that go while it runs.
	at.to, at.shown = at.to+w.usual(wire.RitualUnits-10, at.to, at.to), 0
	w.add(&t.counter, change{at: &at, by: byEarlyStones, about: everything &^ 1, line: r.pic.line})
	if w.known(endUntold) {
		at := when{from: at.from, to: at.to + w.most(20, at.to, at.to)}
		w.add(&t.counter, change{at: &at, delta: negated(mostStones), about: everything})
		for _, m := range r.members {
			w.add(&m.level, change{at: &at, delta: wire.Stock{1}, about: 1})
		}
	}
}

func negated(s wire.Stock) wire.Stock {
	for r := range s {
		s[r] = -s[r]
	}
	return s
}

// findLevel works out the level of a ritual from its members, or else from its pic.
func (w *world) findLevel(r *ritual) {
	told := r.pic.Level
	for _, m := range r.members {
		low, high := w.levelAt(m.player, &r.pic.at)
		if low == high && (r.level == 0 || m.seat != nil && m.seat.call != nil || low == told && r.level != told && !w.known(picNewLevel)) {
			if r.level = low; m.seat != nil && m.seat.call != nil {
				break
			}
		}
	}
	switch {
	case r.level == 0 && (told == 1 || w.toldOldLevel):
		r.level, w.toldOldLevel = told, true
	case r.level == 0 && w.known(picNewLevel):
		r.level = told - 1
	case r.level == 0:
	case told == r.level+1:
		w.fail(picNewLevel, r.pic.line, fmt.Sprint(r.level), "")
	case told == r.level:
		w.toldOldLevel = true
	case !w.follows(picWrongLevel, wrongNewLevel, riseNotKept):
		w.fail(picWrongLevel, r.pic.line, fmt.Sprintf("level %d or %d", r.level, r.level+1), "")
	}
	if recipe, ok := r.recipe(); ok {
		r.stones = recipe.Stones
	}
}

// caller returns the Incantation that began a ritual, or nil.
func (r *ritual) caller() *act {
	for _, m := range r.members {
		if m.seat != nil && m.seat.call != nil {
			return m.seat.call
		}
	}
	return nil
}

// startTime returns when a ritual was checked, which may be before its pic was written.
func (w *world) startTime(r *ritual) when {
	at := r.pic.at
	at.stated = true // It changes nothing, so no earlier line can show what comes after it.
	if call := r.caller(); call != nil {
		at.from, at.conn, at.first, at.last = min(call.at.from, at.to), call.at.conn, call.at.first, call.at.last
	}
	return at
}

func (w *world) judgeStart(r *ritual) {
	w.findLevel(r)
	at, t := w.startTime(r), w.tile(r.pic.At)
	if w.shamRitual(r) {
		r.faulty = true
		w.fail(refusalShown, r.pic.line, "nothing", "")
		return
	}
	w.judgeNotices(r)
	recipe, ok := r.recipe()
	if !ok || at.to >= w.over || w.cued(at.from, at.to, cueTeleport, cueLevel) {
		if r.faulty = true; r.level == wire.MaxLevel && at.to < w.over && !w.everCued(cueLevel) {
			w.fail(beyondLastLevel, r.pic.line, `"ko"`, "")
		}
		return
	}
	if r.faulty = !w.judgeMembers(r, t, recipe, &at); !r.faulty {
		r.faulty = !w.judgeStones(r, t, &at, startsBare, startsLessSibur, triedStart)
		w.tried[triedStartOfTwo] = w.tried[triedStartOfTwo] || recipe.Players > 1
	}
	if slices.ContainsFunc(t.rituals, func(other *ritual) bool {
		return other.pic.at.before(&r.pic.at) && (other.pie == nil || r.pic.at.before(&other.pie.at))
	}) {
		w.pass(ruleRitualParallel)
	}
}

// shamRitual reports whether a pic is that of an Incantation that got ko.
func (w *world) shamRitual(r *ritual) bool {
	return r.caller() == nil && slices.ContainsFunc(w.refusals, func(a *act) bool {
		return a.at.overlaps(&r.pic.at) && slices.ContainsFunc(r.members, func(m *member) bool { return m.player == a.by && m.seat == nil })
	}) && !slices.ContainsFunc(r.members, func(m *member) bool { return m.seat != nil || m.conn == 0 }) && r.strangers == 0
}

// judgeNotices notes who was told that a ritual began.
func (w *world) judgeNotices(r *ritual) {
	t := r.pic.line.At
	if r.caller() == nil || !w.told(t) {
		return
	}
	w.pass(ruleRitualNotice)
	for _, m := range r.members {
		if m.present(t-w.lag, t+w.patience) {
			w.expect(m.seat != nil, membersUntold, r.pic.line, `"Elevation underway" for every member`)
		}
	}
}

// present counts the players of a level that surely were, and that may have been, on a tile.
func (w *world) present(t *tile, level int, at *when) (surely []*player, maybe int) {
	for p := range w.near(t, at) {
		low, high := w.levelAt(p, at)
		if maybe += count(low <= level && level <= high); low == level && high == level && p.isOn(t.at, at) {
			surely = append(surely, p)
		}
	}
	return surely, maybe
}

// busy reports whether a player may be in another ritual than r at a moment.
func (w *world) busyAt(p *player, r *ritual, at *when) bool {
	if !p.newborn && at.from < w.from+w.most(wire.RitualUnits, w.from, at.to) || w.garbled[wire.Pic] || w.known(ritualUntold) {
		return true
	}
	return slices.ContainsFunc(w.open, func(other *ritual) bool {
		return other != r && other.pic.at.from <= at.to && (other.pie == nil || other.pie.at.to+w.lag >= at.from) &&
			slices.ContainsFunc(other.members, func(m *member) bool { return m.player == p })
	})
}

// judgeMembers reports whether the players of a ritual may be the right ones.
func (w *world) judgeMembers(r *ritual, t *tile, recipe wire.Recipe, at *when) bool {
	surely, maybe := w.present(t, r.level, at)
	absent := slices.IndexFunc(r.members, func(m *member) bool { return !m.mayBeOn(t.at, at) })
	outranked := slices.IndexFunc(r.members, func(m *member) bool { low, high := w.levelAt(m.player, at); return low > r.level || high < r.level })
	named := len(r.members) + r.strangers
	switch {
	case absent >= 0 && r.members[absent].conn != 0 && w.mistaken(r.members[absent].player):
	case w.known(pushUntold, pushAstray, forwardAstray, riseNotKept) && (absent >= 0 || outranked >= 0 || maybe < recipe.Players):
		w.follows(picElsewhere, pushUntold, pushAstray, forwardAstray, riseNotKept)
	case absent >= 0 && !slices.ContainsFunc(r.members, func(m *member) bool { return m.mayBeOn(t.at, at) }):
		w.fail(picElsewhere, r.pic.line, "the tile of its members", "")
	case maybe+r.strangers < recipe.Players && w.rosterKnown():
		w.fail(tooFewPlayers, r.pic.line, fmt.Sprintf("%d of level %d on the tile", recipe.Players, r.level), fmt.Sprintf("%d, in %s", maybe, quoted(r.pic.line.Text)))
	case absent >= 0:
		w.fail(picElsewhere, r.pic.line, fmt.Sprintf("#%d to be left out", r.members[absent].id), "")
	case outranked >= 0:
		w.fail(picWrongLevel, r.pic.line, fmt.Sprintf("#%d to be left out", r.members[outranked].id), "")
	case named < recipe.Players && len(surely) >= recipe.Players:
		w.fail(picTooFew, r.pic.line, fmt.Sprint(recipe.Players), "")
	case named < recipe.Players:
		const reason = "A pic names too few players. The log does not tell whether the others were there."
		w.doubt(ruleRitualStart, reason)
		w.doubt(ruleRitualNotice, reason)
	default:
		left := slices.ContainsFunc(surely, func(p *player) bool {
			return !slices.ContainsFunc(r.members, func(m *member) bool { return m.player == p }) && !w.busyAt(p, r, at)
		})
		if left || named > recipe.Players {
			w.expect(!left, leavesSomeOut, r.pic.line, "all of that level on the tile")
		}
		return true
	}
	return false
}

// judgeStones checks that a ritual's stones lay on its tile at a moment, and reports false if they seem not to have.
func (w *world) judgeStones(r *ritual, t *tile, at *when, bare, lessSibur fault, tried trial) bool {
	m, seen := w.lastSight(t, at)
	if !seen || w.known(stonesSpentEarly) {
		return true
	}
	var lack wire.Stock
	for res, n := range r.stones {
		lack[res] = max(n-max(m.high[res], 0), 0)
	}
	if lack == (wire.Stock{}) {
		if m.low.Covers(r.stones) {
			w.earn(tried)
		}
		return true
	}
	// Players do not choose when a ritual ends, as they choose when it starts.
	if _, blind := w.blindSight(t, at); !blind && bare == startsBare {
		return true
	}
	f := bare
	if r.level == 2 && lack == (wire.Stock{wire.Sibur: 1}) {
		f = lessSibur
	}
	if w.suspect(f, true, w.refillChance(lack, &m.claim.at, at)) && !w.follows(f, takeLeavesItem, stonesStay, lookFalse, looksElsewhere, setStaysInPocket) {
		w.fail(f, r.pic.line, listed(r.stones)+" on "+tileText(t.at), "at most "+listed(m.high), m.claim.line)
	}
	return false
}

// judgeRefusal checks that a refused Incantation lacked something.
func (w *world) judgeRefusal(a *act) {
	at, placed := a.tile()
	low, high := w.levelAt(a.by, &a.at)
	recipe, ok := wire.RecipeFrom(low, false)
	if !placed || low != high || !ok || !w.watched(&a.at) || w.cued(a.at.from, a.at.to, cueTeleport, cueLevel) {
		return
	}
	t := w.tile(at)
	surely, maybe := w.present(t, low, &a.at)
	if m, seen := w.lastSight(t, &a.at); seen && !m.high.Covers(recipe.Stones) && len(surely) >= recipe.Players {
		// A server that asks for no stones would have begun the ritual.
		w.suspect(startsBare, false, w.refillChance(wire.Stock{wire.Linemate: 1}, &m.claim.at, &a.at))
		w.earn(triedBareRefusal)
	} else if maybe < recipe.Players {
		w.pass(ruleRitualStart)
	}
	surely = slices.DeleteFunc(surely, func(p *player) bool { return w.busyAt(p, nil, &a.at) })
	floor := w.floor(t, &a.at)
	expected := fmt.Sprintf(`"Elevation underway", with %s and %d of level %d on %s`, listed(floor), len(surely), low, tileText(at))
	switch {
	case len(surely) < recipe.Players || !floor.Covers(recipe.Stones):
	case slices.ContainsFunc(t.rituals, func(r *ritual) bool {
		return r.pic.at.from <= a.at.to && (r.pie == nil || r.pie.at.to+w.lag >= a.at.from)
	}):
		w.fail(secondRefused, a.reply, expected, "", a.sent)
	case !w.muddled(a.by, refusedThoughFit) && !w.follows(refusedThoughFit, callerUntold, pushUntold):
		w.fail(refusedThoughFit, a.reply, expected, "", a.sent)
	}
}
