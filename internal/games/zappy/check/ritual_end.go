package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	endUntold        = breaks(ruleRitualEnd, "a ritual's end is not announced")
	pieAlone         = breaks(ruleGUIEvents, "a ritual ends that never began, or ends twice")
	pieMisleads      = breaks(ruleRitualEnd, "pie says the same for success and for failure")
	succeedsAndFails = breaks(ruleRitualEnd, "a ritual that succeeds also fails")
	succeedsTooFew   = breaks(ruleRitualEnd, "a ritual succeeds though too few members are left")
	succeedsBare     = breaks(ruleRitualEnd, "a ritual succeeds though its stones have been taken")
	failsThoughFit   = breaks(ruleRitualEnd, "a ritual fails though nothing spoiled it")
	memberLeftBehind = breaks(ruleRitualEnd, "a member that stayed does not rise with the others")
	wrongStonesSpent = breaks(ruleRitualEnd, "a ritual uses up other stones than those of the table")
	stonesStay       = breaks(ruleRitualEnd, "a ritual's stones stay on the tile")
	siburStays       = shares(bugLevel2Sibur, ruleRitualEnd, "the ritual from level 2 leaves its sibur")
	stonesSpentEarly = breaks(ruleRitualStones, "a ritual uses up its stones before it ends, or when it fails")
	latecomerCounts  = breaks(ruleRitualEndMembers, "a latecomer counts towards a ritual")
	failsWithEnough  = breaks(ruleRitualEndMembers, "a ritual fails though enough members stayed")
	absentRises      = breaks(ruleRitualEndMembers, "a member that has left the tile rises")
	failsThoughSaved = breaks(ruleRitualNoAbort, "a ritual fails though it was saved in time")
	failsEarly       = differs(ruleRitualNoAbort, anyRitual, "a spoiled ritual ends early")
	otherResults     = differs(ruleRitualResult, anyRitual, "pie's result is not 1 or 0")

	triedSuccess      = decides(ruleRitualEnd, "a success on stones that were seen")
	triedSuccessOfTwo = decides(ruleRitualEnd, "a success of two")
	triedStonesGo     = decides(ruleRitualEnd, "a tile that is seen after a success")
	triedFailure      = decides(ruleRitualEnd, "a ritual that is spoiled")
)

// endTold takes "Current level: K", or the ko that ends a ritual.
func (w *world) endTold(p *player, s *seat, e *traffic.Event) {
	if s.ended, s.rose = e.Line, e.Reply.Kind == wire.ReplyLevel; !s.rose {
		return
	}
	at := w.seen(e.Line)
	if s.began != nil && w.known(actsEarly) {
		at.from = s.began.At - w.lag
	}
	w.add(&p.level, change{at: &at, delta: wire.Stock{1}, sure: true, by: byRise, about: 1, line: e.Line})
	stay, level := p.last, e.Reply.N
	w.later(placing, func() {
		if s.ritual == nil || s.ritual.pie == nil { // Its stones went from the tile without a pie.
			w.spendUnseen(stay, &at)
		}
	})
	if level != traffic.Unreadable {
		told := &claim{amount: single(level, level), at: at.justAfter(), by: inNewLevel, fault: wrongNewLevel, line: e.Line, cause: s.began}
		w.later(judging, func() { w.judgeLevel(p, told) })
	}
}

func (w *world) spendUnseen(s *stay, at *when) {
	if !s.placed {
		w.removeAnywhere(mostStones, at.to)
		return
	}
	w.add(&w.tile(s.Point).counter, change{at: at, delta: negated(mostStones), about: everything})
	w.countSpent(mostStones, at.to)
}

func (w *world) countSpent(stones wire.Stock, at micros) {
	for r, n := range stones {
		for range n {
			w.removed[r].add(at)
		}
	}
}

// unseenRitual allows for the end of a ritual whose members are not known.
func (w *world) unseenRitual(g *sign) {
	at := when{from: g.at.from, to: g.at.to + w.lag}
	if !g.Broken && w.geometry.Contains(g.At) {
		w.spendUnseen(&stay{spot: spot{traffic.Pose{Point: g.At}, true}}, &at)
	} else {
		w.removeAnywhere(mostStones, at.to)
	}
	for _, p := range w.living {
		if p.conn == 0 || w.known(membersUntold) {
			w.add(&p.level, change{at: &at, delta: wire.Stock{1}, about: 1})
		}
	}
}

func (w *world) endAnnounced(g *sign) {
	var r *ritual
	w.later(linking, func() {
		if r = w.ending(g); r != nil {
			r.pie = g
			w.seatLate(r)
		}
	})
	w.later(placing, func() {
		if r == nil {
			w.unseenRitual(g)
		} else {
			w.placeEnd(r)
		}
	})
	w.later(judging, func() {
		if r == nil {
			w.judgeLonePie(g)
		} else {
			w.judgeEnd(r)
		}
	})
	w.later(forgetting, func() {
		if r != nil {
			w.closeRitual(r)
		}
	})
}

// due returns when a ritual ends, by its members' lines or else by its length.
func (w *world) due(r *ritual) (at micros, told bool) {
	for _, m := range r.members {
		if m.seat != nil && m.seat.ended != nil {
			return m.seat.ended.At, true
		}
	}
	return r.pic.line.At + w.usual(wire.RitualUnits, r.pic.line.At, r.pic.line.At), false
}

// ending chooses, among the rituals that are open on a tile, the one that a pie ends.
func (w *world) ending(g *sign) (best *ritual) {
	gap := func(r *ritual) micros { at, _ := w.due(r); return abs(at - g.line.At) }
	// At the start of a log, a pie may be that of a ritual whose pic is not there.
	maybeOlder := !w.untouched && g.line.At < w.from+w.patience+w.most(wire.RitualUnits, w.from, g.line.At)
	var rivals []*ritual
	for _, r := range w.open {
		if r.pie != nil || r.pic.At != g.At || r.pic.line.Index > g.line.Index || maybeOlder && w.style.Timed && gap(r) > w.patience {
			continue
		}
		if rivals = append(rivals, r); best == nil || w.style.Timed && gap(r)+w.lag < gap(best) {
			best = r
		}
	}
	for _, r := range rivals {
		r.murky = r.murky || maybeOlder || len(rivals) > 1 && (!w.style.Timed || gap(r) <= gap(best)+2*w.lag)
	}
	return best
}

// seatLate pairs a ritual with the end that a member was told of without its start.
func (w *world) seatLate(r *ritual) {
	for _, m := range r.members {
		for _, s := range m.seats {
			if m.seat == nil && s.ritual == nil && s.began == nil && abs(s.ended.At-r.pie.line.At) <= w.patience {
				m.seat, s.ritual = s, r
			}
		}
	}
}

// outcome returns how a ritual ended, and whether its members' own lines say so.
func (w *world) outcome(r *ritual) (rose traffic.Answer, witnessed bool) {
	failed := 0
	for _, m := range r.members {
		switch s := m.seat; {
		case s == nil || s.ended == nil:
		case s.rose:
			return traffic.Yes, true
		case s.sure:
			failed++
		}
	}
	switch {
	case failed > 0 && failed == len(r.members)+r.strangers:
		return traffic.No, true
	case r.murky || w.known(pieMisleads):
		return traffic.Untold, false
	}
	return w.style.Succeeded(r.pie.text), false
}

// endTime returns when a ritual ended. The lines about it may come in any order.
func (w *world) endTime(r *ritual) when {
	at := r.pie.at
	if due, told := w.due(r); told {
		at.from, at.to = min(at.from, due-w.lag), max(at.to, due)
	}
	// The stones may go just after the pie is written, so only later statements need to show it.
	if at.shown = 0; !r.murky {
		at.shown = r.pie.at.shown
	} else {
		at.from, at.to = at.from-w.patience, at.to+w.patience
	}
	return at
}

func (w *world) placeEnd(r *ritual) {
	rose, _ := w.outcome(r)
	at, t := w.endTime(r), w.tile(r.pic.At)
	if r.level == 0 && r.stones == mostStones && r.pic.line.At >= w.judged { // The ritual is shorter than the wait between two stages.
		rose = map[bool]traffic.Answer{true: traffic.No}[rose == traffic.No]
	}
	if rose == traffic.No {
		w.add(&t.counter, change{at: &at, by: byEarlyStones, about: everything &^ 1, line: r.pie.line})
	} else {
		sure := rose == traffic.Yes && r.stones != mostStones
		w.add(&t.counter, change{at: &at, delta: negated(r.stones), sure: sure, by: byRitualStones, about: everything &^ 1, line: r.pie.line})
		w.countSpent(r.stones, at.to)
	}
	for _, m := range r.members {
		if m.seat == nil || m.seat.ended == nil {
			w.add(&m.level, change{at: &at, delta: wire.Stock{1}, about: 1})
		}
	}
}

func (w *world) judgeLonePie(g *sign) {
	t := g.line.At
	switch {
	case w.garbled[wire.Pic] || !w.untouched && t < w.from+w.patience+w.most(wire.RitualUnits, w.from, t):
	case slices.ContainsFunc(w.refusals, func(a *act) bool { return w.mayCarry(&notice{line: g.line}, &a.at, w.patience) }),
		w.ghosts > 0 && w.style.Succeeded(g.text) != traffic.Yes:
		w.fail(refusalShown, g.line, "nothing", "")
	case !w.follows(pieAlone, ritualUntold, picElsewhere, refusedTwice):
		w.fail(pieAlone, g.line, "one pie for each pic", "")
	}
}

func (w *world) judgeEnd(r *ritual) {
	rose, witnessed := w.outcome(r)
	if witnessed && !r.murky && !r.faulty {
		w.judgeResult(r.pie, rose)
	}
	recipe, ok := r.recipe()
	if w.crowning = w.crowning || r.level == wire.MaxLevel-1; !ok || r.faulty && rose == traffic.No || w.cued(r.pic.at.from, r.pie.at.to, cueTeleport, cueLevel, cueKill) {
		return
	}
	// The ritual's own changes do not count, so the moment is one just before them.
	at := w.endTime(r)
	at.shown = max(at.shown-1, 0)
	switch rose {
	case traffic.Yes:
		w.judgeSuccess(r, recipe, &at)
	case traffic.No:
		w.judgeFailure(r, recipe, &at)
	case traffic.Untold:
	}
}

// judgeResult compares the word of a pie with what the members were told.
func (w *world) judgeResult(g *sign, rose traffic.Answer) {
	const mostWords = 32
	if w.results == nil {
		w.results = map[string]*sign{}
	}
	word := map[traffic.Answer]string{traffic.Yes: "1", traffic.No: "0"}[rose]
	if other := w.results[fmt.Sprint(rose != traffic.Yes, g.text)]; other != nil {
		w.fail(pieMisleads, g.line, "two different results", "", other.line)
	} else if w.expect(g.text == word, otherResults, g.line, "1 for success and 0 for failure"); len(w.results) < mostWords {
		w.results[fmt.Sprint(rose == traffic.Yes, g.text)] = g
	}
}

func (w *world) judgeSuccess(r *ritual, recipe wire.Recipe, at *when) {
	t, whole := w.tile(r.pic.At), when{from: r.pic.at.from, to: at.to}
	w.judgeSecondVerdict(r)
	stayed := r.strangers
	for _, m := range r.members {
		here := m.mayBeOn(t.at, at) && !m.gone.before(at)
		switch stayed += count(here); {
		case m.seat == nil || !m.seat.sure || r.faulty:
		case m.seat.rose:
			w.expect(here, absentRises, m.seat.ended, `"ko"`)
		case m.stayedOn(t.at, &whole) && m.present(whole.from, at.to+w.patience) && w.told(at.to) && m.seat.began != nil && !w.known(pushUntold):
			w.fail(memberLeftBehind, r.pie.line, fmt.Sprintf(`"Current level: %d" for #%d`, r.level+1, m.id), endText(m.seat), m.seat.began, m.seat.ended)
		}
	}
	switch _, maybe := w.present(t, r.level, &when{from: at.from - w.lag, to: at.to}); {
	case r.faulty:
	case stayed < recipe.Players && (maybe >= recipe.Players || !w.rosterKnown()):
		w.fail(latecomerCounts, r.pie.line, "it to fail", "", r.pic.line)
	case stayed < recipe.Players:
		w.fail(succeedsTooFew, r.pie.line, fmt.Sprintf("%d on the tile", recipe.Players), fmt.Sprint(stayed), r.pic.line)
	default:
		w.tried[triedSuccessOfTwo] = w.tried[triedSuccessOfTwo] || recipe.Players > 1
		w.judgeStones(r, t, at, succeedsBare, succeedsBare, triedSuccess)
	}
}

// judgeSecondVerdict finds a ritual that nobody seems to have called, because its caller got ko after the success.
func (w *world) judgeSecondVerdict(r *ritual) {
	if r.caller() != nil || r.strangers > 0 || w.everCued(cueRitual) || slices.ContainsFunc(r.members, func(m *member) bool { return m.seat == nil || m.hello == nil || len(m.unsure) > 0 }) {
		return
	}
	for _, a := range w.refusals {
		if m := r.members[0]; len(r.members) == 1 && a.by == m.player && m.seat.began != nil && a.sent.Index < m.seat.began.Index && a.reply.Index > m.seat.began.Index {
			w.fail(succeedsAndFails, a.reply, `nothing after "Current level"`, "", a.sent, m.seat.began, m.seat.ended)
		}
	}
}

func endText(s *seat) string {
	if s.ended == nil {
		return "nothing"
	}
	return quoted(s.ended.Text)
}

// stayedOn reports whether a member surely stood on a tile for a whole ritual. Its track no
// longer reaches back that far, so it goes by when its present stay on that tile began.
func (m *member) stayedOn(tile wire.Point, whole *when) bool {
	end := when{from: whole.to, to: whole.to}
	return m.isOn(tile, &end) && m.lastMove < whole.from
}

func (w *world) judgeFailure(r *ritual, recipe wire.Recipe, at *when) {
	t, whole := w.tile(r.pic.At), when{from: r.pic.at.from, to: at.to}
	stayed, here := 0, 0
	for _, m := range r.members {
		stayed, here = stayed+count(m.stayedOn(t.at, &whole)), here+count(m.isOn(t.at, at))
	}
	stones := w.floor(t, at).Covers(recipe.Stones)
	robbed := false
	for res, n := range recipe.Stones {
		robbed = robbed || n > 0 && (t.robbed[res] >= whole.from || w.around(&w.slipped[res], &whole, at) > 0)
	}
	switch {
	case !stones || here < recipe.Players:
		w.earn(triedFailure)
		if least := w.least(wire.RitualUnits, r.pic.at.from, at.to); least > 0 {
			w.expect(at.to-r.pic.at.from >= least, failsEarly, r.pie.line, "300 time units", r.pic.line)
		}
	case w.follows(failsThoughFit, pushUntold, starvesUnseen, pieMisleads):
	case robbed || stayed < recipe.Players:
		w.fail(failsThoughSaved, r.pie.line, "it to succeed", "", r.pic.line)
	case stayed < len(r.members)+r.strangers:
		w.fail(failsWithEnough, r.pie.line, "it to succeed", "", r.pic.line)
	default:
		w.fail(failsThoughFit, r.pie.line, "it to succeed", "", r.pic.line)
	}
}

// suspectStonesLeft weighs a tile that is seen after a success. Left is the part of the due stones that is still there.
func (w *world) suspectStonesLeft(t *tile, m *memory, now *claim, due, left wire.Stock) {
	if w.known(stonesSpentEarly) {
		return
	}
	levelTwo, _ := wire.RecipeFrom(2, false)
	cases := []struct {
		f     fault
		items wire.Stock
		seems bool
	}{
		{siburStays, wire.Stock{wire.Sibur: 1}, left == wire.Stock{wire.Sibur: 1}},
		{stonesStay, wire.Stock{wire.Linemate: 1}, left != wire.Stock{} && (due != levelTwo.Stones || left != wire.Stock{wire.Sibur: 1})},
	}
	if left == (wire.Stock{}) {
		w.earn(triedStonesGo)
		w.pass(ruleRitualStones)
	}
	for _, c := range cases[count(due != levelTwo.Stones):] {
		if c.seems {
			c.items = left
		}
		if w.suspect(c.f, c.seems, w.leftoverChance(c.items, m, now)) {
			w.fail(c.f, now.line, fmt.Sprintf("%s to leave %s", listed(due), tileText(t.at)), listed(left)+" left, in "+quoted(now.line.Text), m.claim.line, m.action)
		}
	}
}

// closeRitual forgets a ritual that has been judged.
func (w *world) closeRitual(r *ritual) {
	is := func(other *ritual) bool { return other == r }
	t := w.tile(r.pic.At)
	w.open, t.rituals = slices.DeleteFunc(w.open, is), slices.DeleteFunc(t.rituals, is)
}

// endRituals reports the rituals whose pie should have come by a time.
func (w *world) endRituals(by micros) {
	for _, r := range slices.Clone(w.open) {
		start := r.pic.line.At
		due, told := w.due(r)
		if !told {
			due = start + w.most(wire.RitualUnits, start, by)
		}
		if r.pie != nil || due+w.patience >= by {
			continue
		}
		// Nobody is left to be told, where all the members have gone.
		alive := slices.ContainsFunc(r.members, func(m *member) bool { return m.gone.from > due })
		if w.closeRitual(r); w.told(due) && alive && !r.faulty && !r.murky && !w.garbled[wire.Pie] && !w.follows(endUntold, picElsewhere, picTwice, refusalShown) {
			w.fail(endUntold, r.pic.line, `"pie X Y R" on the GUI`, "none for "+quoted(r.pic.line.Text))
		}
	}
}
