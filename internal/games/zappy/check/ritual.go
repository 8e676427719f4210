package check

import (
	"maps"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

type outcome uint8

const (
	undecided outcome = iota
	success
	failure
)

// A member is one player's part in a ritual.
type member struct {
	p      *player
	seat   *seat // If its connection was told.
	rose   bool  // A plv or a Current level says so.
	blamed bool
}

// A ritual is one that the GUI or a player was told of.
type ritual struct {
	pic, pie  int32 // Either may be -1.
	at        wire.Point
	named     wire.Point // By its pic.
	nowhere   bool
	level     int32 // Before it, or 0 if that is not known.
	members   []member
	strangers int // Members that the GUI knows nothing else of.
	outcome   outcome
	end       span
	murky     bool // Its pie may be another's.
	sham      bool // It was refused, yet announced.
	prepaid   bool // Its stones went when it started.
	blamed    bool
}

func (r *ritual) recipe() wire.Recipe {
	recipe, ok := wire.RecipeFrom(int(r.level), false)
	if !ok { // The most that any ritual takes.
		recipe.Stones = wire.Stock{0, 2, 2, 3, 3, 2, 1}
	}
	return recipe
}

// spent returns the stones that the ritual may have used up.
func (r *ritual) spent() wire.Stock {
	if r.outcome == failure {
		return wire.Stock{}
	}
	return r.recipe().Stones
}

func (r *ritual) member(p *player) *member {
	if i := slices.IndexFunc(r.members, func(m member) bool { return m.p == p }); i >= 0 {
		return &r.members[i]
	}
	return nil
}

// caller returns the Incantation that began the ritual, if it is in the log.
func (r *ritual) caller() owner {
	for _, m := range r.members {
		if m.seat != nil && m.seat.order >= 0 {
			return owner{m.p, &m.p.conn.orders[m.seat.order]}
		}
	}
	return owner{}
}

// uncalled reports whether every member was drawn in by another, which cannot be.
func (c *checker) uncalled(r *ritual) bool {
	return r.strangers == 0 && len(r.members) > 0 && !c.staged(cueRitual) && !slices.ContainsFunc(r.members, func(m member) bool {
		return m.seat == nil || m.seat.order >= 0 || m.seat.begin == none || c.doubtfulAt(m.p.conn, m.seat.begin)
	})
}

// listRituals gathers the rituals from pic, pie and the players' own lines, and settles how each ended.
func (c *checker) listRituals() {
	c.rituals = nil
	for _, p := range c.cast {
		p.busy = nil
	}
	c.readPics()
	for _, p := range c.cast {
		if p.conn != nil {
			c.seatPlayer(p)
		}
	}
	c.readPies()
	c.settleOutcomes()
	for _, k := range c.players() {
		for i := range k.seats {
			c.addUnannounced(k, &k.seats[i])
		}
	}
}

func (c *checker) readPics() {
	var l wire.GUILine
	living := map[int]*player{}
	for _, p := range c.cast {
		if p.born < 0 { // A pic may be the first line to name it.
			living[int(p.id)] = p
		}
	}
	for i := range c.signs {
		g := &c.signs[i]
		if g.who >= 0 && g.tag != wire.Enw {
			living[int(g.id)] = c.cast[g.who]
		}
		if g.tag != wire.Pic || g.doubted {
			continue
		}
		r := &ritual{pic: int32(i), pie: -1, at: c.point(g), end: span{momentOf(i), dusk}}
		l.Parse(c.slice(g.text))
		for _, id := range l.Members {
			if p := living[id]; p == nil {
				r.strangers++
			} else if r.member(p) == nil {
				r.members = append(r.members, member{p: p})
			}
		}
		if c.relocate(r); c.repeatsStart(r) {
			continue
		}
		for _, m := range r.members {
			m.p.busy = append(m.p.busy, r)
		}
		c.prefer(ruleRitualNoticeAll, slices.IsSorted(l.Members), g.ref, anyRitual, "pic does not list its members by rising number", "the lowest number first")
		c.rituals = append(c.rituals, r)
	}
}

// relocate moves a ritual to the tile of its members, if pic names another.
func (c *checker) relocate(r *ritual) {
	at := span{momentOf(r.pic) - 1, momentOf(r.pic) + 1}
	if r.named = r.at; len(r.members) == 0 || slices.ContainsFunc(r.members, func(m member) bool { return m.p.maybeOn(r.at, at) }) {
		return
	}
	if tile, ok := r.members[0].p.tileDuring(at); ok {
		c.fault(ruleRitualNotice, c.signs[r.pic].ref, gistElsewhere, c.tileText(tile), "")
		r.at = tile
	}
}

const gistElsewhere = "pic names a tile that its members are not on"

// repeatsStart reports whether a pic is a second one for the ritual just announced.
func (c *checker) repeatsStart(r *ritual) bool {
	if len(c.rituals) == 0 || len(r.members) == 0 {
		return false
	}
	last := c.rituals[len(c.rituals)-1]
	if last.at != r.at || len(last.members) != len(r.members) || r.pic-last.pic > 2 || c.signs[r.pic-1].tag == wire.Pie ||
		slices.ContainsFunc(r.members, func(m member) bool { return last.member(m.p) == nil }) {
		return false
	}
	c.fault(ruleGUIEvents, c.signs[r.pic].ref, "a ritual is announced twice", "one pic", "", c.signs[last.pic].ref)
	return true
}

// seatPlayer pairs a player's rituals on the GUI with those on its own connection.
func (c *checker) seatPlayer(p *player) {
	seats := p.conn.seats
	for i := range seats {
		seats[i].ritual = nil
	}
	// The gap is from the pic to the seat's start, which is guessed if only its end was told.
	gap := func(s *seat, r *ritual) micros {
		if s.begin != none {
			return abs(c.at(s.begin) - c.seen[r.pic])
		}
		length := c.clock.longest(wire.RitualUnits, c.seen[r.pic], c.seen[r.pic])
		if late := c.at(s.end) - c.seen[r.pic]; s.level == 0 && late > 0 && late < length {
			return c.patience / 2
		}
		return max(abs(c.at(s.end)-length-c.seen[r.pic])-length/8, 0) + c.slack // A guess loses a tie.
	}
	even := len(seats) == len(p.busy)
	next := 0
	for n, r := range p.busy {
		best := -1
		for i := next; i < len(seats) && (best < 0 || !even); i++ {
			if gap(&seats[i], r) <= c.patience && (best < 0 || gap(&seats[i], r) < gap(&seats[best], r)) {
				best = i
			} else if c.at(max(seats[i].begin, seats[i].end)) > c.seen[r.pic]+c.patience+c.clock.longest(2*wire.RitualUnits, 0, forever) {
				break
			}
		}
		if best < 0 || !even && n+1 < len(p.busy) && gap(&seats[best], p.busy[n+1]) < gap(&seats[best], r) {
			continue
		}
		r.member(p).seat, seats[best].ritual, next = &seats[best], r, best+1
		r.murky = r.murky || !even && c.clock.longest(wire.RitualUnits, c.seen[r.pic], c.seen[r.pic]) < 2*(c.lag+c.stall)
	}
}

// closing returns when a member was told of the end.
func (c *checker) closing(r *ritual) micros {
	end := forever
	for _, m := range r.members {
		if m.seat != nil {
			end = min(end, c.at(m.seat.end))
		}
	}
	return end
}

func (c *checker) readPies() {
	open := map[wire.Point][]*ritual{}
	announced, next := c.rituals, 0
	for i := range c.signs {
		g := &c.signs[i]
		for ; next < len(announced) && int(announced[next].pic) < i; next++ {
			open[announced[next].at] = append(open[announced[next].at], announced[next])
		}
		if g.tag != wire.Pie || g.doubted {
			continue
		}
		at := c.point(g)
		for _, r := range announced[max(0, next-16):next] {
			if len(open[at]) == 0 && r.named == at && r.pie < 0 {
				at = r.at // Its pie is as wrong as its pic.
			}
		}
		n := c.ending(open[at], i)
		if n < 0 {
			c.judgeLonePie(int32(i))
			continue
		}
		r := open[at][n]
		r.pie, r.end = int32(i), instant(momentOf(i))
		open[at] = slices.Delete(open[at], n, n+1)
	}
}

// ending chooses, among the rituals open on a tile, the one that a pie ends.
func (c *checker) ending(open []*ritual, pie int) int {
	now := c.seen[pie]
	first, limit := c.cluster(pie)
	due := func(r *ritual) micros {
		if end := c.closing(r); end < forever {
			return end
		}
		if !c.timed {
			return now
		}
		return c.seen[r.pic] + c.clock.longest(wire.RitualUnits, c.seen[r.pic], c.seen[r.pic])
	}
	gap := func(r *ritual) micros { return abs(due(r) - now) }
	best := -1
	for n, r := range open {
		// At the start of a log a pie may be that of a ritual whose pic is not there.
		if !c.gui.early && (!c.timed && len(open) == 1 && !c.namesMember(r, first, limit) && c.namesAny(first, limit) ||
			c.timed && (gap(r) > c.patience || c.endsLater(pie, due(r))) && now < c.from+c.patience+c.clock.longest(wire.RitualUnits, now, now)) {
			continue
		}
		if best < 0 || gap(r)+c.slack+c.lag+c.stall < gap(open[best]) {
			best = n
		}
	}
	if best >= 0 && len(open) > 1 && c.timed && gap(open[best]) > c.patience {
		for _, r := range open {
			r.murky = true
		}
	}
	return best
}

// endsLater reports whether a ritual that is due at that time is better ended by a later pie than by this one.
func (c *checker) endsLater(pie int, due micros) bool {
	g, early := &c.signs[pie], due-c.seen[pie]
	if early <= 0 {
		return false
	}
	for i := pie + 1; i < len(c.signs) && c.seen[i] < due+early; i++ {
		if h := &c.signs[i]; h.tag == wire.Pie && h.x == g.x && h.y == g.y {
			return early > c.slack+c.lag || c.seen[i]-c.seen[pie] > 2*(c.slack+c.lag)
		}
	}
	return early > c.slack+c.lag+c.stall && !c.told(due)
}

func (c *checker) namesMember(r *ritual, first, limit int) bool {
	return slices.ContainsFunc(c.signs[first:limit], func(g sign) bool { return g.tag == wire.Plv && g.who >= 0 && r.member(c.cast[g.who]) != nil })
}

func (c *checker) namesAny(first, limit int) bool {
	return slices.ContainsFunc(c.signs[first:limit], func(g sign) bool { return g.tag == wire.Plv && !g.asked })
}

// judgeLonePie handles a pie that ends no announced ritual.
func (c *checker) judgeLonePie(i int32) {
	g := &c.signs[i]
	now := c.seen[i]
	seated, refused := false, false
	for _, k := range c.players() {
		seated = seated || slices.ContainsFunc(k.seats, func(s seat) bool { return s.ritual == nil && abs(c.at(s.end)-now) <= c.patience })
		n := k.sentBefore(g.ref)
		refused = refused || slices.ContainsFunc(k.orders[max(0, n-4*wire.QueueLimit):n], func(o order) bool {
			return o.Verb == wire.Incantation && o.fate != done && abs(min(c.at(o.reply), now)-now) <= c.patience
		})
	}
	again := i > 0 && c.signs[i-1].tag == wire.Pie && c.signs[i-1].x == g.x && c.signs[i-1].y == g.y && c.gui.early
	early := !c.gui.early && (!c.timed || now < c.from+c.patience+c.clock.longest(wire.RitualUnits, now, now))
	switch {
	case again && (!refused || slices.ContainsFunc(c.rituals, func(r *ritual) bool { return r.pie == i-1 && c.uncalled(r) })):
		c.fault(ruleGUIEvents, g.ref, "a ritual ends twice", "one pie for each pic", "", c.signs[i-1].ref)
		return
	case seated || early || c.gui.garbled[wire.Pic]:
	case refused || !c.closed && c.signs[i].text.size == 1 && c.slice(g.text)[0] == '0':
		c.fault(ruleRitualRefusal, g.ref, "GUIs are told of a refused Incantation", "nothing", "")
		return
	default:
		if n := slices.IndexFunc(c.rituals, func(r *ritual) bool {
			return r.pie < 0 && r.pic >= 0 && r.pic < i && abs(c.closing(r)-now) <= c.patience
		}); n >= 0 {
			r := c.rituals[n]
			c.fault(ruleRitualEnd, g.ref, "pie names another tile than its pic", c.tileText(r.at), "", c.signs[r.pic].ref)
			r.pie, r.end = i, instant(momentOf(i))
			return
		}
		c.fault(ruleGUIEvents, g.ref, "a ritual ends that never began", "a pic for each pie", "")
	}
	first, _ := c.cluster(int(i))
	c.rituals = append(c.rituals, &ritual{pic: -1, pie: i, at: c.point(g), end: span{momentOf(first), momentOf(i)}})
}

// settleOutcomes decides each ritual by what its members were told, and the
// rest by what their pie's word has meant elsewhere.
func (c *checker) settleOutcomes() {
	stated := make([]int32, len(c.cast))
	risen := map[int32]bool{} // The plv that raise a level.
	for i := range c.signs {
		if g := &c.signs[i]; (g.tag == wire.Plv || g.tag == wire.Pnw) && g.who >= 0 {
			risen[int32(i)] = g.tag == wire.Plv && !g.asked && stated[g.who] > 0 && g.n > stated[g.who]
			stated[g.who] = g.n
		}
	}
	meanings := map[string]*[3]int{}
	for _, r := range c.rituals {
		if r.outcome = c.witnessed(r, risen); r.pie >= 0 && !r.murky {
			word := string(c.slice(c.signs[r.pie].text))
			if meanings[word] == nil {
				meanings[word] = new([3]int)
			}
			meanings[word][r.outcome]++
		}
	}
	won, lost := commonest(meanings, success), commonest(meanings, failure)
	for _, r := range c.rituals {
		if r.pie < 0 {
			if end := c.closing(r); end < forever {
				r.end.hi = c.notAfter(end) + 1
			}
			continue
		}
		word := string(c.slice(c.signs[r.pie].text))
		switch {
		case r.murky && r.outcome == undecided:
			r.end.lo = momentOf(r.pic)
		case r.outcome != undecided:
			c.judgeResult(r, word, won, lost, meanings)
		case word == won && won != lost:
			r.outcome = success
		case word == lost && won != lost, won != "" && word != won && len(meanings) == 2 && meanings[word][success] == 0:
			r.outcome = failure
		}
	}
}

func commonest(meanings map[string]*[3]int, o outcome) string {
	best := ""
	for _, word := range slices.Sorted(maps.Keys(meanings)) {
		if n := meanings[word][o]; n > 0 && (best == "" || n > meanings[best][o]) {
			best = word
		}
	}
	return best
}

// witnessed returns how a ritual ended, if its members' lines tell.
func (c *checker) witnessed(r *ritual, risen map[int32]bool) outcome {
	if r.pie >= 0 {
		first, limit := c.cluster(int(r.pie))
		for i := first; i < limit; i++ {
			if g := &c.signs[i]; risen[int32(i)] && r.member(c.cast[g.who]) != nil {
				r.member(c.cast[g.who]).rose = true
			}
		}
	}
	result, failed := undecided, 0
	for i := range r.members {
		m := &r.members[i]
		if m.rose = m.rose || m.seat != nil && m.seat.level != 0; m.rose {
			result = success
		}
		gone := r.pie >= 0 && m.p.died >= 0 && m.p.died < r.pie
		failed += b2i(gone || m.seat != nil && m.seat.end != none && !m.seat.unsure)
		// The others may not be told, but a caller that stayed shares their fate.
		if m.seat != nil && m.seat.order >= 0 && m.seat.end != none && !m.seat.unsure && r.pie >= 0 && m.p.surelyOn(r.at, r.end) {
			failed += len(r.members) + r.strangers
		}
	}
	if result == undecided && len(r.members) > 0 && failed >= len(r.members)+r.strangers {
		return failure
	}
	return result
}

func (c *checker) judgeResult(r *ritual, word, won, lost string, meanings map[string]*[3]int) {
	g := &c.signs[r.pie]
	if r.murky {
		return
	}
	usual := map[outcome]string{success: won, failure: lost}[r.outcome]
	rarer := r.outcome == failure && (meanings[word][failure] <= meanings[word][success] && word != "0" || word == "1") ||
		r.outcome == success && (meanings[word][success] < meanings[word][failure] && word != "1" || word == "0")
	switch {
	case won == lost && word == won && rarer:
		c.fault(ruleRitualEnd, g.ref, "pie says the same for success and for failure", "two different results", "")
	case word != usual:
		c.fault(ruleRitualEnd, g.ref, "pie's result does not follow how the ritual ended", quoted(usual)+", as for the others that ended so", "")
	default:
		c.prefer(ruleRitualResult, word == map[outcome]string{success: "1", failure: "0"}[r.outcome], g.ref, anyRitual,
			"pie's result is not 1 or 0", "1 for success and 0 for failure")
	}
}

// addUnannounced accounts for a ritual that a player was in and that no pic of its own tells of.
func (c *checker) addUnannounced(k *conn, s *seat) {
	if s.ritual != nil || s.end != none && s.level == 0 && s.begin == none {
		return
	}
	start := c.at(s.begin)
	if s.begin == none {
		start = c.at(s.end) - c.clock.longest(wire.RitualUnits, c.at(s.end), c.at(s.end))
	}
	beside := slices.ContainsFunc(c.rituals, func(r *ritual) bool { return r.pic >= 0 && abs(c.seen[r.pic]-start) <= c.patience })
	if k.player != nil && s.begin != none && c.told(start) && start > c.from+c.patience/4 && !c.gui.garbled[wire.Pic] && !s.unsure {
		switch {
		case beside && s.order >= 0:
			c.fault(ruleRitualNotice, s.begin, "pic leaves out the caller", "the caller among its members", "a pic without it")
		case beside:
			c.fault(ruleRitualNotice, s.begin, "pic leaves out a member", "every member in it", "a pic without this one")
		case s.order >= 0:
			c.fault(ruleRitualNotice, s.begin, gistNoPic, `"pic" on the GUI`, "none", k.orders[s.order].sent)
		}
	}
	if (s.level != 0 || s.end == none) && (!beside || k.player != nil) {
		r := &ritual{pic: -1, pie: -1, nowhere: true, level: max(s.level-1, 0), end: span{c.notBefore(start), c.notAfter(c.at(s.end))}}
		if k.player != nil {
			at, placed := k.player.tileDuring(instant(c.notBefore(start + c.patience/4)))
			r.at, r.nowhere = at, !placed
		}
		c.rituals = append(c.rituals, r)
	}
}
