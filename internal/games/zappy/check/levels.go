package check

import (
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A rank is the levels that a player may have from some moment on.
type rank struct {
	from      moment
	low, high int32
	assumed   *ritual // By which it rose to low, if no line says that it did.
}

func (p *player) level() rank { return p.levels[len(p.levels)-1] }

func (p *player) setLevel(from moment, low, high int32, assumed *ritual) {
	p.levels = append(p.levels, rank{max(from, p.level().from), low, min(high, max(low, wire.MaxLevel)), assumed})
}

func (p *player) levelDuring(s span) (low, high int32, assumed *ritual) {
	i := max(sort.Search(len(p.levels), func(i int) bool { return p.levels[i].from >= s.lo })-1, 0)
	low, high, assumed = p.levels[i].low, p.levels[i].high, p.levels[i].assumed
	for i++; i < len(p.levels) && p.levels[i].from <= s.hi; i++ {
		low, high = min(low, p.levels[i].low), max(high, p.levels[i].high)
	}
	return low, high, assumed
}

// A ladder follows every player's level through the GUI's story.
type ladder struct {
	*checker
	starts, ends map[int32]*ritual
	offset       int32 // What pic adds to the level, or -1 until that is seen.
	winner       string
	wonAt        int32
	announced    bool
}

func (c *checker) traceLevels() {
	l := ladder{checker: c, starts: map[int32]*ritual{}, ends: map[int32]*ritual{}, offset: -1, wonAt: -1}
	for _, r := range c.rituals {
		l.starts[r.pic], l.ends[r.pie] = r, r
	}
	for _, p := range c.cast {
		p.levels = []rank{{dawn, 1, wire.MaxLevel, nil}}
	}
	for n := range c.signs {
		i, g := int32(n), &c.signs[n]
		switch {
		case g.doubted:
		case g.tag == wire.Pnw && g.who >= 0:
			l.born(i, c.cast[g.who])
		case g.tag == wire.Plv && g.who >= 0:
			l.stated(i, c.cast[g.who])
		case g.tag == wire.Pic && l.starts[i] != nil:
			l.started(l.starts[i])
		case g.tag == wire.Pie && l.ends[i] != nil:
			l.ended(l.ends[i])
		case g.tag == wire.Seg:
			l.judgeWinner(i)
		}
	}
	l.judgeNoWinner()
}

func (l *ladder) born(i int32, p *player) {
	g := &l.signs[i]
	level := g.n
	if p.fresh && !l.expect(ruleJoinSpawn, level == 1, g.ref, "a player is not born at level 1", "level 1") {
		p.setLevel(dawn, 1, max(level, 1), nil)
		return
	}
	p.setLevel(dawn, level, level+int32(b2i(!p.fresh)), nil) // It may be in a ritual that began earlier.
}

func (l *ladder) stated(i int32, p *player) {
	g, now := &l.signs[i], p.level()
	var current *ritual
	if n := len(p.busy); n > 0 {
		n = sort.Search(n, func(n int) bool { return p.busy[n].pic > i })
		if n > 0 && p.busy[n-1].end.hi >= momentOf(i) {
			current = p.busy[n-1]
		}
	}
	told := p.conn != nil && slices.ContainsFunc(p.conn.seats, func(s seat) bool { return s.level == g.n && l.at(s.end) < l.seen[i]+l.patience })
	first, limit := l.cluster(int(i))
	var beside *ritual
	for _, j := range []int32{int32(first - 1), int32(limit)} {
		if r := l.ends[j]; j >= 0 && r != nil && (beside == nil || r.member(p) != nil) && !g.asked {
			beside = r
		}
	}
	switch {
	case current != nil && g.n == now.high+1 && current.outcome != failure && (beside == current || current.pie < 0 || current.murky):
		if current.pie >= 0 && !current.murky {
			return // The pie that follows raises it.
		}
	case g.n >= now.low && g.n <= now.high:
		if int(i) < l.gui.greeting {
			return
		}
	case told || l.cued(l.seen[i], cueLevel):
	case now.assumed != nil && g.n == now.assumed.level:
		l.stayedBehind(now.assumed, p, g.ref, l.quote(g.ref))
	case beside != nil && beside.member(p) == nil && g.n == now.high+1:
		l.judgeBystander(beside, p, g)
	case beside != nil:
		l.fault(ruleRitualEnd, g.ref, "plv after a ritual has the wrong level", "level "+between(now.low, now.high)+" to rise by one if it succeeded", "")
		p.setLevel(momentOf(i), min(now.low, g.n), max(now.high, g.n), nil)
		return
	default:
		l.fault(g.falseRule(), g.ref, "plv is not the player's level", between(now.low, now.high), "")
		if !g.asked {
			p.setLevel(momentOf(i), min(now.low, g.n), max(now.high, g.n), nil)
		}
		return
	}
	if g.n != now.low || g.n != now.high || now.assumed != nil {
		if g.n > now.high {
			p.setLevel(l.notBefore(l.soonest[i]), now.low, g.n, nil)
		}
		p.setLevel(momentOf(i), g.n, g.n, nil)
		l.findWinner(i, p)
	}
}

func (l *ladder) judgeBystander(r *ritual, p *player, g *sign) {
	switch {
	case r.pic < 0 || r.strangers > 0:
	case p.maybeOn(r.at, r.end) && (r.level == 0 || r.level == g.n-1) && r.outcome != failure:
		l.fault(ruleRitualEndMembers, g.ref, "a player that pic did not name rises with the members", "only the members to rise", "", l.signs[r.pic].ref)
	default:
		l.fault(ruleRitualEnd, g.ref, "a player rises that had no part in the ritual", "only its members to rise", "", l.signs[r.pic].ref)
	}
}

// stayedBehind reports a member that turns out not to have risen.
func (c *checker) stayedBehind(r *ritual, p *player, at ref, found string) {
	if m := r.member(p); !m.blamed {
		m.blamed = true
		c.fault(ruleRitualEnd, at, "a member of a successful ritual does not rise", fmt.Sprintf("#%d at level %d", p.id, r.level+1), found, c.signs[r.pic].ref, c.signs[r.pie].ref)
	}
}

func (l *ladder) started(r *ritual) {
	g := &l.signs[r.pic]
	votes := map[int32]int{}
	for _, m := range r.members {
		if now := m.p.level(); now.low == now.high {
			// One that is only assumed to have risen may be the one that is wrong.
			if votes[now.low] += 1 + b2i(now.assumed == nil) + b2i(m.seat != nil && m.seat.order >= 0); votes[now.low] > votes[r.level] {
				r.level = now.low
			}
		}
	}
	if i := slices.IndexFunc(r.members, func(m member) bool { return m.seat != nil && m.seat.level > 1 }); r.level == 0 && i >= 0 && !r.murky {
		r.level = r.members[i].seat.level - 1
	}
	shift := g.n - r.level
	switch {
	case r.level == 0 && l.offset >= 0:
		r.level = g.n - l.offset
	case r.level == 0:
	case shift == l.offset || l.offset < 0 && (shift == 0 || shift == 1):
		l.offset = shift
		l.prefer(ruleRitualNoticeAll, shift == 0, g.ref, anyRitual, "pic gives the level that is aimed at", "the level before the ritual")
	case l.cued(l.seen[r.pic], cueLevel):
		r.level = 0
	default:
		behind := slices.IndexFunc(r.members, func(m member) bool { a := m.p.level().assumed; return a != nil && a.level == g.n-max(l.offset, 0) })
		if behind >= 0 {
			l.stayedBehind(r.members[behind].p.level().assumed, r.members[behind].p, g.ref, l.quote(g.ref))
			r.level = g.n - max(l.offset, 0)
		} else {
			l.fault(ruleRitualNotice, g.ref, "pic has the wrong level", fmt.Sprintf("level %d", r.level+max(l.offset, 0)), "")
		}
	}
	if r.level < 1 || r.level > wire.MaxLevel {
		r.level = 0
	}
	for _, m := range r.members {
		l.enrol(r, m.p)
	}
}

// enrol sets the levels that a member may have while its ritual runs.
func (l *ladder) enrol(r *ritual, p *player) {
	now, at := p.level(), momentOf(r.pic)
	switch {
	case r.level == 0:
	case now.assumed != nil && now.assumed.level == r.level:
		l.stayedBehind(now.assumed, p, l.signs[r.pic].ref, l.quote(l.signs[r.pic].ref))
		p.setLevel(at, r.level, r.level, nil)
	case r.level >= now.low && r.level <= now.high:
		p.setLevel(at, r.level, r.level, nil)
	}
	if now = p.level(); r.outcome != failure && (r.pie < 0 || r.murky) {
		p.setLevel(at+1, now.low, now.high+1, nil)
	}
}

func (l *ladder) ended(r *ritual) {
	at := momentOf(r.pie)
	first, _ := l.cluster(int(r.pie))
	if r.pic < 0 {
		for _, p := range l.cast {
			if now := p.level(); p.maybeOn(r.at, r.end) && !slices.ContainsFunc(l.signs[first:r.pie], func(g sign) bool { return g.tag == wire.Plv && g.who == p.index }) {
				p.setLevel(momentOf(first), now.low, now.high+1, nil)
			}
		}
		return
	}
	for i := range r.members {
		m := &r.members[i]
		now := m.p.level()
		if r.outcome == failure || r.murky || m.p.died >= 0 && m.p.died < r.pie {
			continue
		}
		if now.from >= momentOf(first) && now.from > momentOf(r.pic)+1 {
			continue // Its plv has come already.
		}
		m.p.setLevel(momentOf(first), now.low, now.high+1, nil)
		switch {
		case m.rose && r.level > 0:
			m.p.setLevel(at, r.level+1, r.level+1, nil)
		case m.rose:
			m.p.setLevel(at, now.low+1, now.high+1, nil)
		case m.seat != nil && m.seat.end != none && !m.seat.unsure:
			m.p.setLevel(at, now.low, now.high+int32(b2i(m.p.surelyOn(r.at, r.end))), nil)
		case r.outcome == success && now.low == r.level && now.high == r.level && m.p.surelyOn(r.at, span{momentOf(r.pic), at}):
			m.p.setLevel(at, now.low+1, now.high+1, r)
		}
	}
	for _, m := range r.members {
		l.findWinner(r.pie, m.p)
	}
}

// champions counts a team's players that surely are, and that may be, alive at the last level.
func (l *ladder) champions(team string, i int32) (surely, maybe int) {
	at := momentOf(i)
	for _, p := range l.cast {
		now := p.level()
		if p.life.lo > at || p.life.hi < at-moment(4*len(l.cast)) || now.high < wire.MaxLevel {
			continue
		}
		maybe += b2i(p.team == team || p.born < 0)
		// The server hangs up on the winners at once.
		alive := p.surely.hi >= at || p.died < 0 && p.conn != nil && p.conn.dead == none && l.cutOff(p.conn)
		surely += b2i(p.team == team && now.low >= wire.MaxLevel && now.assumed == nil && alive)
	}
	return surely, maybe
}

func (l *ladder) findWinner(i int32, p *player) {
	if l.wonAt >= 0 || p.level().low < wire.MaxLevel || int(i) < l.gui.greeting {
		return
	}
	if surely, _ := l.champions(p.team, i); surely >= wire.Winners {
		l.winner, l.wonAt = p.team, i
	}
}

func (l *ladder) judgeWinner(i int32) {
	g := &l.signs[i]
	team := string(l.slice(g.text))
	_, maybe := l.champions(team, i)
	for _, r := range l.rituals { // Its pie and plv may follow.
		if r.pic >= 0 && r.pic < i && r.end.hi > momentOf(i) && r.level == wire.MaxLevel-1 && r.outcome != failure {
			maybe += count(r.members, func(m member) bool { return m.p.team == team })
		}
	}
	switch {
	case l.announced:
		l.fault(ruleEndWin, g.ref, "the winner is announced twice", "one seg", "")
	case l.wonAt >= 0 && team != l.winner && maybe < wire.Winners:
		l.fault(ruleEndWin, g.ref, "seg names the wrong team", quoted("seg "+l.winner), "")
	case maybe >= wire.Winners:
		l.pass(ruleEndWin)
	case l.flags.Duration > 0:
		l.pass(ruleCLIDuration)
	case l.rosterKnown && int(i) > l.gui.greeting && !l.cued(l.seen[i], cueLevel):
		l.fault(ruleEndWin, g.ref, "a team wins without six players at level 8", "6", fmt.Sprintf("%d at most, in %s", maybe, l.quote(g.ref)))
	}
	l.announced = true
}

func (l *ladder) judgeNoWinner() {
	const moreLines = 50
	if l.wonAt < 0 || l.announced || l.gui.garbled[wire.Seg] {
		return
	}
	now := l.seen[l.wonAt]
	closed := l.shutdown != none && l.at(l.shutdown) >= now-l.patience && l.at(l.gui.closed) > now+l.patience && l.end() > now+l.patience
	if l.told(now+l.slack) && now+l.patience < l.to || closed || l.header.Untimed && len(l.signs) > int(l.wonAt)+moreLines || l.cutOff(l.gui.conn) && l.at(l.gui.closed) < now+l.patience {
		l.fault(ruleEndWin, l.signs[l.wonAt].ref, "six players of a team are at level 8, and nobody wins", quoted("seg "+l.winner), "none")
	}
	l.won, l.over = true, min(l.over, now) // So the hang-ups that follow are no crash.
}

// judgeAftermath checks what the server does once the game is won.
func (c *checker) judgeAftermath() {
	if !c.won || c.gui == nil {
		return
	}
	for _, k := range c.players() {
		switch {
		case c.left(k) < c.over-c.patience:
		case k.hello != none && c.at(k.hello) > c.over+c.slack:
			c.fault(ruleEndWin, k.admit, "a player joins after the game has ended", `"ko" or a hang-up`, "", k.hello).bug = bugAfterEnd
		case c.cutOff(k):
			c.expect(ruleEndAfter, k.dead < c.victory || k.player != nil && k.player.died >= 0 && c.signs[k.player.died].ref < c.victory, k.closed, "players are told dead when the game ends", "only a hang-up")
		case min(c.at(k.closed), c.end()) > c.over+c.patience && len(k.heard) > 0:
			c.fault(ruleEndAfter, k.heard[len(k.heard)-1], "players stay connected after the game has ended", "a hang-up", "none")
		}
	}
}
