package check

import (
	"bytes"
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A misfit is a Look that no state of the world explains.
type misfit struct {
	*finding
	shuffled bool // It shows the right things in the wrong places.
	own      bool // The items on the viewer's own tile are wrong.
	people   bool // Only its players or eggs are wrong.
}

// A looker judges Looks.
type looker struct {
	*checker
	sights  []wire.Sight
	cone    []wire.Point
	written []byte
	misfits []misfit
	eggs    bool // Some Look has shown an egg.
	hidden  ref  // A Look that left out an egg, or none.
}

func (c *checker) judgeLooks() {
	l := looker{checker: c, hidden: none}
	// They are judged in the order of their arrival, as each may rest on the one before.
	type view struct {
		k *conn
		o *order
	}
	var views []view
	for _, k := range c.players() {
		for i := range k.orders {
			if o := &k.orders[i]; o.Verb == wire.Look && o.fate == done && c.lines[o.reply].form == wire.ReplyLook {
				views = append(views, view{k, o})
			}
		}
	}
	slices.SortFunc(views, func(a, b view) int { return int(a.o.reply - b.o.reply) })
	levels, seats := make([]int32, len(c.conns)), make([]int, len(c.conns))
	for _, v := range views {
		told, seat := &levels[v.k.index], &seats[v.k.index]
		*told = max(*told, int32(b2i(v.k.hello != none)))
		for ; *seat < len(v.k.seats) && max(v.k.seats[*seat].begin, v.k.seats[*seat].end) < v.o.reply; *seat++ {
			*told = max(*told, v.k.seats[*seat].level)
		}
		l.judge(v.k, v.o, told)
	}
	l.fileMisfits()
	if l.hidden != none && c.flags.DisplayEggs || l.eggs && !c.flags.DisplayEggs && c.flags.Width > 0 {
		c.infer(anySpacing, map[bool]string{true: "Look shows eggs", false: "Look hides eggs"}[l.eggs])
	}
	if l.eggs && c.flags.DisplayEggs || l.hidden != none && !l.eggs && !c.flags.DisplayEggs && c.flags.Width > 0 {
		c.pass(ruleCLIDisplayEggs)
	}
}

func (l *looker) judge(k *conn, o *order, told *int32) {
	text := l.text(o.reply)
	var ok bool
	if l.sights, ok = wire.ParseLook(l.sights[:0], text); !ok {
		l.fault(ruleLookContent, o.reply, "a Look is not between brackets", "[ and ]", "", o.sent)
		return
	}
	if slices.ContainsFunc(l.sights, func(s wire.Sight) bool { return s.Strange > 0 }) {
		l.fault(ruleLookContent, o.reply, "a Look has a word that names nothing", "player, egg and the seven resources, with spaces between them", "", o.sent)
		return
	}
	l.judgeSpelling(o, text)
	level := l.judgeSize(k, o, told)
	if level == 0 {
		return
	}
	var poses []pose
	if k.player != nil && !o.unsure && l.watched(o) {
		poses = k.player.during(o)
	}
	if len(poses) == 0 || slices.ContainsFunc(poses, func(p pose) bool { return !p.known() }) || l.cued(l.at(o.reply), cueTeleport, cueTile) {
		if l.sights[0].Players == 0 {
			l.misfits = append(l.misfits, misfit{finding: &finding{rule: ruleLookContent, at: o.reply, gist: gistNoViewer, expected: `"player" on the first tile`, context: []ref{o.sent}}, people: true})
		}
		return
	}
	var worst misfit
	for _, p := range poses {
		l.cone = l.size.Cone(l.cone[:0], p.Point, p.facing, level)
		if worst = l.compare(o, p); worst.finding == nil {
			l.accept(o, len(poses) == 1)
			return
		}
	}
	l.misfits = append(l.misfits, worst)
	for _, at := range l.cone {
		l.tile(at).viewed = glimpse{} // It may be the earlier Look that was wrong.
	}
}

const gistNoViewer = "a Look does not show its viewer"

// judgeSpelling compares a Look with how the reference writes it.
func (l *looker) judgeSpelling(o *order, text []byte) {
	if l.checked[ruleLookFormat] >= maxDifferences && l.failed[ruleLookFormat] {
		return
	}
	b := append(l.written[:0], '[')
	for i, s := range l.sights {
		if i > 0 {
			b = append(b, ',')
		}
		for range s.Players {
			b = append(b, " player"...)
		}
		for r, n := range s.Stock {
			for range n {
				b = append(append(b, ' '), wire.Resource(r).String()...)
			}
		}
		for range s.Eggs {
			b = append(b, " egg"...)
		}
	}
	l.written = append(b, " ]"...)
	if bytes.Equal(l.written, text) {
		l.pass(ruleLookFormat)
	} else {
		l.prefer(ruleLookFormat, false, o.reply, anySpacing, "Look is spaced or ordered in another way", quoted(l.written))
	}
}

// judgeSize checks the number of tiles, and returns the level that they stand for, or 0.
func (l *looker) judgeSize(k *conn, o *order, told *int32) int {
	low, high, assumed := l.levelsAt(k, o, *told)
	n, level := len(l.sights), 0
	for wire.ConeTiles(level+1) <= n {
		level++
	}
	exact := wire.ConeTiles(level) == n
	fits := int32(level) >= low && int32(level) <= high
	expected := fmt.Sprintf("%d tiles at level %d", wire.ConeTiles(int(max(low, 1))), max(low, 1))
	switch {
	case exact && fits:
		*told = max(*told, int32(level))
		return level
	case exact && level > 0 && assumed != nil && int32(level) == assumed.level:
		l.stayedBehind(assumed, k.player, o.reply, fmt.Sprintf("a Look of %d tiles", n))
		return level
	case fits && n == wire.ConeTiles(level)+1 && l.sights[n-1] == (wire.Sight{}):
		l.fault(ruleLookOrder, o.reply, "a Look ends in a comma, which makes one tile too many", expected, fmt.Sprintf("%d in %s", n, l.quote(o.reply)), o.sent)
		l.sights = l.sights[:n-1]
		return level
	case n == 1:
		l.fault(ruleLookContent, o.reply, "a Look has no commas between its tiles", expected, "", o.sent)
	default:
		l.fault(ruleLookOrder, o.reply, "a Look has the wrong number of tiles", expected, fmt.Sprintf("%d in %s", n, l.quote(o.reply)), o.sent)
	}
	return 0
}

// levelsAt returns the levels that a player may have during an order, and the
// ritual by which it is only assumed to have reached the lowest.
func (c *checker) levelsAt(k *conn, o *order, told int32) (low, high int32, assumed *ritual) {
	switch {
	case c.staged(cueLevel) && (k.player == nil || c.cued(c.at(o.reply), cueLevel)):
		return 1, wire.MaxLevel, nil
	case k.player != nil && c.at(o.sent) > c.from && c.at(o.reply) < c.to && len(k.player.levels) > 0:
		low, high, assumed = k.player.levelDuring(o.span)
		if !c.told(c.at(o.reply)) || told > high {
			high = min(max(high+1, told), wire.MaxLevel)
		}
		return low, high, assumed
	case k.hello == none || !c.timed:
		return max(told, 1), wire.MaxLevel, nil
	}
	// It may have risen in rituals that only their callers were told of.
	unit, _ := c.clock.units(c.at(k.hello), c.at(o.reply))
	return told, min(max(told, 1+int32(min(float64(c.at(o.reply)-c.at(k.hello))/unit/(wire.RitualUnits-1), wire.MaxLevel))), wire.MaxLevel), nil
}

// compare returns the first tile of a Look that cannot be as it shows.
func (l *looker) compare(o *order, viewer pose) misfit {
	var m misfit
	wrong := 0
	for i, at := range l.cone {
		f := l.compareTile(o, i, at)
		if f == nil {
			continue
		}
		items := f.gist != gistPlayers && f.gist != gistEggs && f.gist != gistNoViewer
		if wrong++; m.finding == nil || items && m.people {
			f.at, f.context = o.reply, append(f.context, o.sent)
			f.expected = fmt.Sprintf("%s on %s, tile %d from %s", f.expected, l.tileText(at), i, l.poseText(viewer))
			f.found += " in " + l.quote(o.reply)
			m.finding, m.people = f, !items
		}
		m.own = m.own || items && i == 0
		m.shuffled = m.shuffled || items && l.showsAnother(o, i, viewer)
	}
	if m.finding != nil && !m.shuffled {
		m.shuffled = l.rearranged(o)
	}
	return m
}

const (
	gistMore    = "a Look shows more than the tile holds"
	gistLess    = "a Look shows less than the tile holds"
	gistPlayers = "a Look shows the wrong number of players"
	gistEggs    = "a Look shows an egg that is not there"
)

func (l *looker) compareTile(o *order, i int, at wire.Point) *finding {
	s, t := &l.sights[i], l.tile(at)
	floor := l.floorDuring(t, o.span)
	if !s.Stock.Covers(floor) {
		return l.lacking(o, t, s.Stock, floor)
	}
	if !s.Stock.Covers(t.viewed.stock) {
		if f := l.lapsed(o, t, s.Stock); f != nil {
			return f
		}
	}
	if s.Stock != floor {
		if ceiling, until, ok := l.ceilingDuring(t, o.span); ok && !ceiling.Covers(s.Stock) && !l.cuedBetween(l.at(o.sent), l.latest(until), cueTile) {
			return &finding{
				rule: ruleLookContent, gist: gistMore, context: []ref{l.signs[until/2].ref},
				expected: "at most " + listed(ceiling), found: listed(s.Stock),
			}
		}
	}
	least := l.crowd.least(at, o.span)
	switch {
	case i == 0 && s.Players == 0:
		return &finding{rule: ruleLookContent, gist: gistNoViewer, expected: "a player", found: "none"}
	case !l.told(l.at(o.reply)) && l.nearby(l.pexes, l.at(o.reply)):
	case s.Players < least || s.Players > least && l.rosterKnown && s.Players > max(l.crowd.most(at, o.span), int32(b2i(at == l.cone[0]))):
		return &finding{rule: ruleLookContent, gist: gistPlayers, expected: between(least, l.crowd.most(at, o.span)) + " players", found: between(s.Players, s.Players)}
	case s.Eggs > 0 && l.eggsKnown && l.told(l.at(o.reply)) && s.Eggs > l.eggCrowd.most(at, o.span) && !l.failed[ruleGUIEvents] && !l.failed[ruleEjectEggs]:
		most := l.eggCrowd.most(at, o.span)
		return &finding{rule: ruleLookContent, gist: gistEggs, expected: "at most " + between(most, most) + " eggs", found: between(s.Eggs, s.Eggs)}
	}
	return nil
}

// lapsed finds items that the last Look at a tile showed, and that nothing has removed since.
func (l *looker) lapsed(o *order, t *tile, shown wire.Stock) *finding {
	last := t.viewed
	if last.at > o.sent || l.typed(last.from, l.at(o.reply), cueTile) || slices.ContainsFunc(t.rituals, func(r *ritual) bool {
		return r.end.hi >= last.span.lo && momentOf(r.pic) <= o.span.hi
	}) {
		return nil
	}
	since := span{last.span.lo, o.span.hi}
	for _, e := range t.entries[t.entryAt(since.lo)+1 : max(t.entryAt(since.hi+1), t.entryAt(since.lo))+1] {
		if e.wrong {
			return nil
		}
		for r := range last.stock {
			last.stock[r] -= int32(b2i(e.kind == entryTake && e.stock[r] < 0))
		}
	}
	for r := range wire.Resources {
		last.stock[r] = max(last.stock[r]-l.slipped(t, r, since), 0)
	}
	if shown.Covers(last.stock) {
		return nil
	}
	return &finding{rule: ruleLookContent, gist: gistLess, expected: "at least " + listed(last.stock), found: listed(shown), context: []ref{last.at}}
}

func (l *looker) lacking(o *order, t *tile, shown, floor wire.Stock) *finding {
	var lost wire.Stock
	for r := range lost {
		lost[r] = max(floor[r]-shown[r], 0)
	}
	i := t.entryAt(o.span.lo)
	f := l.blameLoss(t, i, lost, o.span, false)
	if f == nil {
		f = &finding{rule: ruleLookContent, gist: gistLess}
	}
	f.expected, f.found = "at least "+listed(floor), listed(shown)
	if since := t.entries[i].since; since > dawn {
		f.context = append(f.context, l.signs[since/2].ref)
	}
	return f
}

// showsAnother reports whether a tile of the Look has things that its own tile
// lacks, and is just like some other tile near the viewer.
func (l *looker) showsAnother(o *order, i int, viewer pose) bool {
	shown := l.sights[i].Stock
	if l.floorDuring(l.tile(l.cone[i]), o.span).Covers(shown) {
		return false
	}
	others := 0
	for j, at := range l.cone {
		others += b2i(j != i && l.sights[j].Stock != l.floorDuring(l.tile(at), o.span))
	}
	reach := 1
	for wire.ConeTiles(reach) < len(l.cone) {
		reach++
	}
	for dx := -reach - 1; dx <= reach+1 && others > 0; dx++ {
		for dy := -reach - 1; dy <= reach+1; dy++ {
			if l.floorDuring(l.tile(l.size.Move(viewer.Point, dx, dy)), o.span) == shown {
				return true
			}
		}
	}
	return false
}

// rearranged reports whether the Look would be right with its rows mirrored, or with two tiles swapped.
func (l *looker) rearranged(o *order) bool {
	original := slices.Clone(l.sights)
	defer copy(l.sights, original)
	var wrong []int
	for i, at := range l.cone {
		if l.compareTile(o, i, at) != nil {
			wrong = append(wrong, i)
		}
	}
	fits := func() bool {
		for i, at := range l.cone {
			if l.compareTile(o, i, at) != nil {
				return false
			}
		}
		return true
	}
	for row := 1; wire.ConeTiles(row) <= len(l.sights); row++ {
		slices.Reverse(l.sights[row*row : wire.ConeTiles(row)])
	}
	if fits() {
		return true
	}
	copy(l.sights, original)
	for j := 0; j < len(l.sights) && len(wrong) > 0 && len(wrong) <= 2; j++ {
		i := wrong[0]
		exact := l.sights[j].Stock == l.floorDuring(l.tile(l.cone[i]), o.span) && l.sights[i].Stock == l.floorDuring(l.tile(l.cone[j]), o.span)
		l.sights[i], l.sights[j] = l.sights[j], l.sights[i]
		if exact && fits() {
			return true
		}
		l.sights[i], l.sights[j] = l.sights[j], l.sights[i]
	}
	return false
}

// accept learns from a Look that fits.
func (l *looker) accept(o *order, onePose bool) {
	known := 0
	for i, at := range l.cone {
		t, s := l.tile(at), &l.sights[i]
		n := t.entryAt(o.span.lo)
		e := &t.entries[n]
		known += b2i(e.since > dawn || e.capped || t.viewed.at > 0)
		l.eggs = l.eggs || s.Eggs > 0
		if !onePose {
			continue
		}
		t.viewed = glimpse{o.span, l.at(o.sent), o.reply, s.Stock}
		if e.kind == entryStated && (n+1 == len(t.entries) || t.entries[n+1].at > o.span.hi) {
			l.observeGrowth(t, e, &s.Stock, o.span, l.at(o.sent), o.reply)
		}
		if i == 0 {
			t.glimpses = append(t.glimpses, t.viewed)
			if s.Eggs == 0 && l.hidden == none && l.eggCrowd.least(at, o.span) > 0 {
				l.hidden = o.reply
			}
		}
	}
	if 2*known > len(l.cone) {
		l.pass(ruleLookContent)
		l.pass(ruleLookOrder)
	}
}

// fileMisfits decides from all the wrong Looks together whether it is their
// order or their content that is wrong, since one alone seldom tells.
func (l *looker) fileMisfits() {
	shuffled := count(l.misfits, func(m misfit) bool { return m.shuffled })
	own := count(l.misfits, func(m misfit) bool { return m.own })
	people := count(l.misfits, func(m misfit) bool { return m.people })
	disordered := 5*shuffled >= len(l.misfits) && (own == 0 || 2*own < shuffled) ||
		people < len(l.misfits) && 2*count(l.misfits, func(m misfit) bool { return m.own && m.shuffled }) > len(l.misfits) && l.checked[ruleLookContent] < int64(len(l.misfits))/4
	// If most come after a Set or a ritual on their tile, it is that which went wrong.
	explained := 2*count(l.misfits, func(m misfit) bool { return m.rule != ruleLookContent }) > len(l.misfits)
	for _, m := range l.misfits {
		switch {
		case explained && m.rule != ruleLookContent:
		case disordered && (m.shuffled || shuffled >= 2):
			m.rule, m.gist = ruleLookOrder, gistOtherTiles
		case m.rule != ruleLookContent:
			m.rule, m.gist = ruleLookContent, gistLess
		}
		l.file(m.finding)
	}
}
