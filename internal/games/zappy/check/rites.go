package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// judgeRituals checks each ritual against the table, at its start and at its end.
func (c *checker) judgeRituals() {
	for _, r := range c.rituals {
		if r.pic < 0 {
			continue
		}
		if !c.size.Contains(r.at) {
			c.fault(ruleRitualNotice, c.signs[r.pic].ref, "pic is about a tile that is off the map", "a tile of the map", "")
			continue
		}
		if c.judgeNotices(r); !r.sham {
			c.judgeStart(r)
			c.judgeEnd(r)
		}
	}
	for _, p := range c.cast {
		if p.conn == nil {
			continue
		}
		for i := range p.conn.orders {
			if o := &p.conn.orders[i]; o.Verb == wire.Incantation && o.fate == refused && o.valid() && !o.unsure && c.watched(o) {
				c.judgeDenial(p, o)
			}
		}
	}
}

// judgeNotices checks that the caller heard of the start, and notes who else did.
func (c *checker) judgeNotices(r *ritual) {
	g := &c.signs[r.pic]
	now := c.seen[r.pic]
	told := count(r.members, func(m member) bool { return m.seat != nil && m.seat.begin != none })
	listening := count(r.members, func(m member) bool {
		k := m.p.conn
		return k != nil && !k.deaf && now+c.patience < min(c.left(k), c.horizon) && (k.hello != none || now > c.at(0)+c.patience)
	})
	switch {
	case c.uncalled(r) && r.outcome == success && !r.murky:
		c.judgeSecondVerdict(r)
	case told > 0:
		c.pass(ruleRitualNotice)
		if listening > 1 && !r.murky {
			c.prefer(ruleRitualNoticeAll, told >= listening, g.ref, anyRitual, "only the caller is told of a ritual", `"Elevation underway" for every member`)
		}
	case r.outcome != success && slices.ContainsFunc(r.members, func(m member) bool { return c.deniedAround(m.p.conn, r) }):
		r.sham, r.outcome = true, failure
		c.fault(ruleRitualRefusal, g.ref, "GUIs are told of a refused Incantation", "nothing", "")
	case listening < len(r.members)+r.strangers || r.murky || c.cued(now, cueRitual) || c.failed[ruleRitualNotice]:
	case slices.ContainsFunc(r.members, func(m member) bool { return m.p.conn != nil && c.doubtfulAt(m.p.conn, g.ref) }):
	case slices.ContainsFunc(r.members, func(m member) bool { return c.askedAround(m.p.conn, g.ref) }):
		c.fault(ruleRitualNotice, g.ref, "the caller is not told that its ritual has begun", `"Elevation underway"`, "none for "+c.quote(g.ref))
	default:
		r.sham = true
		c.fault(ruleGUIEvents, g.ref, "a ritual is announced that nobody asked for", "pic only for an Incantation", "")
	}
}

// judgeSecondVerdict finds the ko that was taken for the answer to an Incantation, though that Incantation succeeded.
func (c *checker) judgeSecondVerdict(r *ritual) {
	for _, m := range r.members {
		for _, o := range recentOrders(m.p.conn, m.seat.begin) {
			if o.Verb == wire.Incantation && o.fate == refused && o.after == m.seat.end && o.after != none {
				c.fault(ruleRitualEnd, o.reply, "a ritual that succeeds also fails", `nothing after "Current level"`, "", o.sent, m.seat.begin, m.seat.end)
				return
			}
		}
	}
}

func recentOrders(k *conn, r ref) []order {
	if k == nil {
		return nil
	}
	n := k.sentBefore(r)
	return k.orders[max(0, n-4*wire.QueueLimit):n]
}

func (c *checker) askedAround(k *conn, r ref) bool {
	return slices.ContainsFunc(recentOrders(k, r), func(o order) bool { return o.Verb == wire.Incantation && c.at(o.reply)+c.patience > c.at(r) })
}

// deniedAround reports whether a connection's Incantation got ko as the ritual's pie came, soon after its pic.
func (c *checker) deniedAround(k *conn, r *ritual) bool {
	return slices.ContainsFunc(recentOrders(k, c.signs[r.pic].ref), func(o order) bool {
		return o.Verb == wire.Incantation && o.fate == refused && c.at(o.reply)+c.patience > c.seen[r.pic] && !c.qualifies(r)
	})
}

// qualifies reports whether the tile surely had all that the ritual needs.
func (c *checker) qualifies(r *ritual) bool {
	recipe := r.recipe()
	return r.level > 0 && len(r.members) >= recipe.Players && c.floorDuring(c.tile(r.at), instant(momentOf(r.pic))).Covers(recipe.Stones)
}

// present counts the players of a level that surely are, and that may be, on a tile.
func (c *checker) present(at wire.Point, level int32, s span, free bool) (surely, maybe int) {
	for _, p := range c.cast {
		if p.life.hi < s.lo || p.life.lo > s.hi || !p.maybeOn(at, s) {
			continue
		}
		low, high, assumed := p.levelDuring(s)
		maybe += b2i(low <= level && high >= level || assumed != nil && assumed.level == level)
		busy := slices.ContainsFunc(p.busy, func(r *ritual) bool { return momentOf(r.pic) <= s.hi+2 && r.end.hi+16 >= s.lo })
		if p.conn != nil {
			busy = busy || slices.ContainsFunc(p.conn.seats, func(seat seat) bool { return seat.ritual == nil })
		}
		surely += b2i(low == level && high == level && assumed == nil && p.surelyOn(at, s) && (!free || !busy) && (p.fresh || c.pastStart(s.lo)))
	}
	maybe += count(c.players(), func(k *conn) bool { return k.player == nil })
	return surely, maybe
}

// pastStart reports whether any ritual that began before the GUI came is over.
func (c *checker) pastStart(m moment) bool {
	return c.timed && c.earliest(m) > c.from+c.patience+c.clock.longest(wire.RitualUnits, c.from, c.from)
}

func (c *checker) judgeStart(r *ritual) {
	g, recipe := &c.signs[r.pic], r.recipe()
	at := span{momentOf(r.pic) - 1, momentOf(r.pic) + 1}
	if r.level == 0 {
		return
	}
	blame := func(broken rule, gist, expected, found string) {
		r.blamed = true
		c.fault(broken, g.ref, gist, expected, found)
	}
	_, maybe := c.present(r.at, r.level, at, false)
	absent := slices.IndexFunc(r.members, func(m member) bool { return !m.p.maybeOn(r.at, at) })
	outranked := slices.IndexFunc(r.members, func(m member) bool {
		low, high, _ := m.p.levelDuring(at)
		return low > r.level || high < r.level
	})
	switch {
	case r.level == wire.MaxLevel:
		blame(ruleRitualStart, "a ritual starts at the last level", `"ko"`, "")
	case absent >= 0 && !slices.ContainsFunc(r.members, func(m member) bool { return m.p.maybeOn(r.at, at) }):
		blame(ruleRitualNotice, gistElsewhere, "the caller's tile", "")
	case maybe+r.strangers < recipe.Players && c.rosterKnown:
		blame(ruleRitualStart, "a ritual starts with too few players", fmt.Sprintf("%d of level %d on the tile", recipe.Players, r.level), fmt.Sprintf("%d, in %s", maybe, c.quote(g.ref)))
	case absent >= 0:
		blame(ruleRitualNotice, "pic names a player that is not on its tile", fmt.Sprintf("#%d to be left out", r.members[absent].p.id), "")
	case outranked >= 0:
		blame(ruleRitualNotice, "pic names a player of another level", fmt.Sprintf("#%d to be left out", r.members[outranked].p.id), "")
	case len(r.members)+r.strangers < recipe.Players:
		if !c.failed[ruleRitualNotice] {
			blame(map[bool]rule{true: ruleRitualNotice, false: ruleRitualStart}[c.everyMove && c.rosterKnown], "pic names too few players", fmt.Sprintf("%d", recipe.Players), "")
		}
		r.blamed = true
	default:
		c.judgeMembership(r)
		c.judgeStones(r, ruleRitualStart, momentOf(r.pic), g.ref)
	}
}

// judgeMembership notes whether everybody who could take part does.
func (c *checker) judgeMembership(r *ritual) {
	// A player who came after the Incantation was sent may have come too late.
	at := span{momentOf(r.pic) - 1, momentOf(r.pic) - 1}
	for _, m := range r.members {
		if m.seat != nil && m.seat.order >= 0 {
			at.lo = min(at.lo, m.p.conn.orders[m.seat.order].span.lo)
		}
	}
	left := 0
	for _, p := range c.cast {
		if p.surely.hi < at.lo || p.life.lo > at.hi || r.member(p) != nil || !p.surelyOn(r.at, at) || !p.fresh {
			continue
		}
		low, high, assumed := p.levelDuring(at)
		left += b2i(low == r.level && high == r.level && assumed == nil && !slices.ContainsFunc(p.busy, func(other *ritual) bool {
			return other.pic < r.pic && other.end.hi >= at.lo
		}))
	}
	if left > 0 || len(r.members) > r.recipe().Players {
		c.prefer(ruleRitualMembers, left == 0, c.signs[r.pic].ref, anyRitual, "a ritual does not take every player that could join", "all of that level on the tile")
	}
	if slices.ContainsFunc(c.tile(r.at).rituals, func(other *ritual) bool { return other.pic >= 0 && other.pic < r.pic && other.pie > r.pic }) {
		c.pass(ruleRitualParallel)
	}
}

func shortfall(have, need wire.Stock) (lack wire.Stock, short bool) {
	for r := range lack {
		lack[r] = max(need[r]-have[r], 0)
	}
	return lack, lack != wire.Stock{}
}

// siburBug marks the one wrong row of the reference's table.
func siburBug(r *ritual, lack wire.Stock) bug {
	if r.level == 2 && lack == (wire.Stock{wire.Sibur: 1}) {
		return bugLevel2Sibur
	}
	return ""
}

// judgeStones checks that a ritual's stones were there at a moment, and reports whether they were seen to be.
func (c *checker) judgeStones(r *ritual, broken rule, at moment, line ref) bool {
	t, need := c.tile(r.at), r.recipe().Stones
	f := &finding{rule: broken, at: line, gist: "a ritual starts without its stones", expected: listed(need) + " on " + c.tileText(r.at)}
	if broken == ruleRitualEnd {
		f.gist = "a ritual succeeds though its stones have been taken"
	}
	kind := f.gist
	before := t.entryAt(at) + 1
	if broken == ruleRitualEnd {
		before = slices.IndexFunc(t.entries, func(e entry) bool { return e.ritual == r })
	}
	if before < 0 {
		return false
	}
	if ceiling, until, ok := c.ceilingDuring(t, instant(at)); ok && broken == ruleRitualStart && !c.typed(c.latest(at), c.latest(until), cueTile) {
		if lack, short := shortfall(ceiling, need); short && !r.prepaid && !slices.ContainsFunc(t.entries[before-1:], func(e entry) bool { return e.wrong && e.at <= r.end.hi }) {
			f.found, f.bug, f.context = "no more than "+listed(ceiling), siburBug(r, lack), []ref{c.signs[until/2].ref}
			r.blamed = true
			c.file(f)
			return false
		}
	}
	s, ok := c.sight(t, before, at)
	lack, short := shortfall(s.stock, need)
	switch {
	case !ok || r.prepaid:
		return false
	case !short:
		c.pass(broken)
		return true
	}
	f.found, f.bug, f.context = listed(s.stock), siburBug(r, lack), []ref{s.at}
	chance := c.chance(lack, s.from, at-1)
	if broken == ruleRitualStart {
		chance = c.chanceFor(r.caller(), lack, s, at-1)
	}
	c.try(kind, f, chance)
	c.try(fmt.Sprint(kind, r.level), f, chance)
	r.blamed = true // Or its end would be suspected of the same.
	return false
}

// judgeDenial checks that a refused Incantation lacked something.
func (c *checker) judgeDenial(p *player, o *order) {
	poses := p.during(o)
	low, high, assumed := p.levelDuring(o.span)
	recipe, ok := wire.RecipeFrom(int(low), false)
	if len(poses) != 1 || !poses[0].placed || low != high || assumed != nil || !ok || c.cued(c.at(o.reply), cueTeleport, cueTile, cueLevel) {
		return
	}
	t := c.tile(poses[0].Point)
	floor := c.floorDuring(t, o.span)
	crowded := int(c.crowd.most(t.at, o.span)) >= recipe.Players
	if s, seen := c.sight(t, t.entryAt(o.span.lo)+1, o.span.lo+1); seen && !s.stock.Covers(recipe.Stones) && crowded {
		c.try("a ritual starts without its stones", nil, 0)
		c.try(fmt.Sprint("a ritual starts without its stones", low), nil, 0)
		c.pass(ruleRitualStart)
	}
	if !crowded {
		c.pass(ruleRitualStart)
		return
	}
	if !floor.Covers(recipe.Stones) {
		return
	}
	if surely, _ := c.present(t.at, low, o.span, true); surely < recipe.Players {
		return
	}
	f := &finding{
		rule: ruleRitualStart, at: o.reply, gist: "a ritual is refused though the tile has all that it needs", context: []ref{o.sent},
		expected: fmt.Sprintf(`"Elevation underway", with %s and %d of level %d on %s`, listed(floor), recipe.Players, low, c.tileText(t.at)),
	}
	if slices.ContainsFunc(t.rituals, func(r *ritual) bool { return momentOf(r.pic) <= o.span.hi && r.end.hi >= o.span.lo }) {
		f.rule, f.gist = ruleRitualParallel, "a second ritual on a tile is refused"
	} else if loss := c.blameLoss(t, t.entryAt(o.span.lo), recipe.Stones, o.span, false); loss != nil && loss.rule == ruleRitualStones {
		f.rule, f.gist = loss.rule, loss.gist
	}
	c.file(f)
}

func (c *checker) judgeEnd(r *ritual) {
	start := c.seen[r.pic]
	if r.pie < 0 {
		due := min(start+c.clock.longest(1.1*wire.RitualUnits, start, c.end()), c.closing(r))
		if c.timed && c.told(due) && due+c.patience < c.to && !c.gui.garbled[wire.Pie] {
			c.fault(ruleRitualEnd, c.signs[r.pic].ref, "a ritual's end is not announced", `"pie" on the GUI`, "none for "+c.quote(c.signs[r.pic].ref))
		}
		return
	}
	switch {
	case r.murky || r.level == 0 || r.level == wire.MaxLevel:
	case r.outcome == success:
		c.judgeSuccess(r)
	case r.outcome == failure && !r.blamed:
		c.judgeFailure(r)
	}
	for i := range r.members {
		c.judgeMember(r, &r.members[i])
	}
}

func (c *checker) judgeSuccess(r *ritual) {
	g, recipe := &c.signs[r.pie], r.recipe()
	first, _ := c.cluster(int(r.pie))
	at := span{momentOf(first) - 1, momentOf(first) - 1}
	stayed := r.strangers + count(r.members, func(m member) bool { return m.p.maybeOn(r.at, at) })
	_, maybe := c.present(r.at, r.level, at, false)
	switch {
	case r.blamed:
	case stayed < recipe.Players && maybe+r.strangers >= recipe.Players:
		c.fault(ruleRitualEndMembers, g.ref, "a latecomer counts towards a ritual", "it to fail", "", c.signs[r.pic].ref)
	case stayed < recipe.Players && c.rosterKnown:
		c.fault(ruleRitualEnd, g.ref, "a ritual succeeds though too few members are left", fmt.Sprintf("%d on the tile", recipe.Players), between(stayed, stayed), c.signs[r.pic].ref)
	case c.judgeStones(r, ruleRitualEnd, momentOf(r.pie), g.ref):
		c.judgeLeftovers(r)
	}
}

// judgeLeftovers checks that a success took its stones off the tile.
func (c *checker) judgeLeftovers(r *ritual) {
	t := c.tile(r.at)
	i := slices.IndexFunc(t.entries, func(e entry) bool { return e.ritual == r })
	s, _ := c.sight(t, i, momentOf(r.pie))
	after, at, seen := c.sightAfter(t, i)
	if i+1 < len(t.entries) && t.entries[i+1].wrong && !seen {
		after, at, seen = t.entries[i+1].stock, witness{c.signs[t.entries[i+1].sign].ref, t.entries[i+1].at}, true
	}
	if !seen {
		return
	}
	var left, due wire.Stock
	for res, n := range r.recipe().Stones {
		due[res] = s.stock[res] - n
		left[res] = min(max(after[res]-due[res], 0), n)
	}
	var f *finding
	if left != (wire.Stock{}) {
		f = &finding{
			rule: ruleRitualEnd, at: at.ref, gist: "a ritual's stones stay on the tile", bug: siburBug(r, left), context: []ref{s.at, c.signs[r.pie].ref},
			expected: fmt.Sprintf("%s to leave %s", listed(r.recipe().Stones), c.tileText(r.at)), found: listed(left) + " left, in " + c.quote(at.ref),
		}
	}
	chance := c.chanceAround(left, s.from, momentOf(r.pie), at.moment)
	c.try("leftovers", f, chance)
	c.try(fmt.Sprint("leftovers", r.level), f, chance)
}

func (c *checker) judgeFailure(r *ritual) {
	g, recipe, t := &c.signs[r.pie], r.recipe(), c.tile(r.at)
	whole, end := span{momentOf(r.pic), momentOf(r.pie) - 1}, instant(momentOf(r.pie)-1)
	holds := func(s span, needed int) bool {
		return count(r.members, func(m member) bool { return m.p.surelyOn(r.at, s) }) >= needed && c.floorDuring(t, s).Covers(recipe.Stones)
	}
	switch {
	case r.prepaid || c.typed(c.seen[r.pic], c.seen[r.pie], cueTeleport, cueTile, cueLevel):
	case holds(whole, max(len(r.members), recipe.Players)) && r.strangers == 0:
		c.fault(ruleRitualEnd, g.ref, "a ritual fails though nothing spoiled it", "it to succeed", "", c.signs[r.pic].ref)
	case holds(whole, recipe.Players):
		c.fault(ruleRitualEndMembers, g.ref, "a ritual fails though enough members stayed", "it to succeed", "", c.signs[r.pic].ref)
	case holds(end, recipe.Players):
		c.fault(ruleRitualNoAbort, g.ref, "a ritual fails though it was saved in time", "it to succeed", "", c.signs[r.pic].ref)
	default:
		c.pass(ruleRitualEnd)
		if unit, _ := c.clock.units(c.soonest[r.pic], c.seen[r.pie]); c.timed {
			c.prefer(ruleRitualNoAbort, c.seen[r.pie]-c.soonest[r.pic] >= c.shortest(wire.RitualUnits, unit), g.ref, anyRitual, "a spoiled ritual ends early", "300 time units")
		}
	}
}

// judgeMember checks what one member was told of the end.
func (c *checker) judgeMember(r *ritual, m *member) {
	k, s := m.p.conn, m.seat
	if k == nil || r.murky || m.blamed || r.outcome == undecided {
		return
	}
	if s == nil || s.begin == none {
		c.judgeSilentMember(r, m)
	}
	if s == nil || s.unsure {
		return
	}
	stayed := m.p.surelyOn(r.at, span{momentOf(r.pic), momentOf(r.pie)})
	waited := c.seen[r.pie]+c.patience < min(c.left(k), c.horizon) && !k.deaf
	pie := c.signs[r.pie].ref
	switch {
	case s.level == unreadable:
	case s.level != 0 && r.level > 0 && s.level != r.level+1:
		c.fault(ruleRitualEnd, s.end, "Current level is not one above the ritual's", fmt.Sprintf(`"Current level: %d"`, r.level+1), "", c.signs[r.pic].ref)
	case s.level != 0:
		c.expect(ruleRitualEndMembers, m.p.maybeOn(r.at, span{r.end.lo - 16, r.end.hi}), s.end, "a member that has left the tile rises", `"ko"`)
	case r.outcome == success && stayed && s.end != none:
		c.stayedBehind(r, m.p, s.end, c.quote(s.end))
	case r.outcome == success && (stayed || m.rose) && waited:
		m.blamed = true
		c.fault(ruleRitualEnd, pie, "a member is not told its new level", fmt.Sprintf(`"Current level: %d" for #%d`, r.level+1, m.p.id), "nothing", s.begin)
	case s.end == none && waited && s.order >= 0 && !slices.ContainsFunc(r.members, func(other member) bool { return other.seat != nil && other.seat.order >= 0 && other.seat.end != none }):
		c.fault(ruleRitualEnd, pie, "the caller is not told that its ritual failed", `"ko"`, "nothing", s.begin)
	case s.end == none && waited:
		c.prefer(ruleRitualEndMembers, false, pie, anyRitual, "only the caller is told of a failure", `"ko" for every member`)
	}
}
