package check

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A refill may add to any tile unannounced. So a tile that holds less than it must is a
// contradiction, and one that holds more than it should is only a suspicion.

var (
	takeSpoilsTile = breaks(ruleTake, "Take removes more from the tile than its one item")
	takeLeavesItem = breaks(ruleTake, "an item that is taken stays on the tile")
	takesNothing   = breaks(ruleTake, "Take succeeds though the tile lacks the item")
	takeRefused    = breaks(ruleTake, "Take fails though the tile has the item")
	setMissesTile  = breaks(ruleSet, "an item that is set down does not reach the tile")

	triedTakeFromTile = decides(ruleTake, "a Take that the tile shows")
	triedPile         = decides(ruleTake, "a Take from a pile of two or more")
	triedEmptyTake    = decides(ruleTake, "a Take from a tile that lacks the item")
	triedSetOnTile    = decides(ruleSet, "a Set that the tile shows")
)

type tile struct {
	counter
	at      wire.Point
	stays   []*stay
	eggs    []*egg
	rituals []*ritual
	robbed  [wire.Resources]micros // When each resource may last have been taken.
}

// A ground is every tile, and what happened on tiles that are not known.
type ground struct {
	tiles        []*tile
	astray       []*stay
	unplacedLook micros                   // The latest Look whose tiles are not known.
	searches     int                      // Counts the calls of [world.near].
	slipped      [wire.Resources]timeline // The items that left some tile, which is not known.
	dropped      [wire.Resources]timeline // Those that were set down on one.
	removed      [wire.Resources]timeline // All the items that left the ground.
	added        [wire.Resources]timeline // All that were set down.
}

func (w *world) tile(at wire.Point) *tile {
	i := w.geometry.Index(at)
	if w.tiles[i] == nil {
		w.tiles[i] = &tile{at: at}
	}
	return w.tiles[i]
}

// near yields each player that may have stood on a tile at a moment, once.
func (w *world) near(t *tile, at *when) func(yield func(*player) bool) {
	return func(yield func(*player) bool) {
		w.searches++
		for _, stays := range [...][]*stay{t.stays, w.astray} {
			for _, s := range stays {
				if p := s.of; p.found != w.searches && s.covers(at) && !p.gone.before(at) {
					if p.found = w.searches; !yield(p) {
						return
					}
				}
			}
		}
	}
}

// crowd returns how many players stood on a tile at a moment.
func (w *world) crowd(t *tile, at *when) (least, most int32) {
	for p := range w.near(t, at) {
		least, most = least+int32(count(p.id >= 0 && p.isOn(t.at, at))), most+1
	}
	return least, most
}

// around counts the entries of a timeline that may lie between two moments. An entry has the
// time of the line that told of it, which may come well after the action.
func (w *world) around(t *timeline, from, to *when) int32 {
	if len(t.times) == 0 {
		return 0
	}
	return t.count(from.from, to.to+w.lag+w.usual(8, to.to, to.to))
}

func (w *world) removeAnywhere(items wire.Stock, at micros) {
	for r, n := range items {
		for range n {
			w.slipped[r].add(at)
			w.removed[r].add(at)
		}
	}
}

// handled takes a Take or a Set that is answered.
func (w *world) handled(a *act) {
	w.handledInPocket(a)
	if a.fate == done {
		w.later(placing, func() { w.placeHandling(a.stays, a.Verb, a.Object, &a.at, true, a.reply) })
	}
	if a.Verb == wire.Take {
		w.later(judging, func() { w.judgeTake(a) })
	}
}

// placeUnclaimed places a pgt or a pdr that is not of a command that surely ran.
func (w *world) placeUnclaimed(p *player, g *sign) {
	if g.certain {
		return
	}
	at, verb := g.at, announcedVerbs[g.Tag]
	at.from -= w.usual(8, at.to, at.to)
	if w.placeHandling(p.staysAt(&at), verb, g.Resource, &at, false, g.line); p.conn == 0 {
		w.add(&p.items, pocketChange(&g.at, verb, g.Resource, true, g.line))
	}
}

func (w *world) placeHandling(stays func(func(*stay) bool), verb wire.Verb, r wire.Resource, at *when, sure bool, line *traffic.Line) {
	var tiles []*tile
	n, by, all, elsewhere := int32(-1), byTakeFromTile, &w.removed[r], &w.slipped[r]
	if verb == wire.Set {
		n, by, all, elsewhere = 1, bySetOnTile, &w.added[r], &w.dropped[r]
	}
	all.add(line.At)
	for s := range stays {
		if !s.placed {
			elsewhere.add(line.At)
			return
		}
		if t := w.tile(s.Point); len(tiles) == 0 || tiles[len(tiles)-1] != t {
			tiles = append(tiles, t)
		}
	}
	for _, t := range tiles {
		if verb == wire.Take {
			t.robbed[r] = line.At
		}
		w.add(&t.counter, itemChange(at, r, n, sure && len(tiles) == 1, by, line))
	}
}

// takenUnseen allows for a Take that may have run, where the GUI would not tell of it.
func (w *world) takenUnseen(a *act) {
	if a.Verb == wire.Take && (!w.told(w.now) || w.known(announcements[wire.Take].untold, wrongResourceTold, wrongPlayerTold)) {
		w.slipped[a.Object].add(w.now)
		w.removed[a.Object].add(w.now)
	}
}

// unseenTakes reports whether items may leave tiles with no sign in the log.
func (w *world) unseenTakes() bool {
	return (w.ghosts > 0 || !w.rosterKnown()) && w.known(announcements[wire.Take].untold, wrongResourceTold, wrongPlayerTold)
}

// allowElsewhere widens a tile's memory by what may have happened to it from tiles that are not known.
func (w *world) allowElsewhere(m *memory, at *when) {
	for r := range wire.Resources {
		m.low[r] -= w.around(&w.slipped[r], &m.claim.at, at)
		m.high[r] += w.around(&w.dropped[r], &m.claim.at, at)
	}
	if w.unseenTakes() || w.cuedAfter(m.claim.line, at.to, cueTile) {
		m.amount = anyAmount()
	}
}

// lastSight returns what a tile held at a moment if no refill has come since it was last seen whole.
func (w *world) lastSight(t *tile, at *when) (memory, bool) {
	for m := range t.earlier(at) {
		if m.claim.by != inRitualStart && !w.blamed(m.claim.by) && w.watched(at) {
			w.allowElsewhere(m, at)
			return *m, true
		}
	}
	return memory{}, false
}

// blindSight is lastSight, for an action that was not chosen because of a refill. That is so if the
// log has all that the players saw of the tile. Otherwise the action would be lucky on purpose.
func (w *world) blindSight(t *tile, at *when) (memory, bool) {
	m, ok := w.lastSight(t, at)
	return m, ok && w.ghosts == 0 && w.rosterKnown() && m.claim == t.memories[len(t.memories)-1].claim && w.unplacedLook < m.claim.at.from
}

// floor returns what a tile surely held at a moment.
func (w *world) floor(t *tile, at *when) (floor wire.Stock) {
	if m, ok := w.lastSight(t, at); ok && !w.blamed(bySetOnTile|byTakeFromTile|byRitualStones|byEarlyStones) {
		return m.low
	}
	return floor
}

// judgeTile compares a claim with what is known of a tile.
func (w *world) judgeTile(t *tile, now *claim, agreed func(m *memory, r wire.Resource)) bool {
	if now.low == now.high && !w.blamed(now.by) {
		w.suspectLeftovers(t, now)
	}
	return w.compare(&t.counter, now, gauge{
		name: func(r wire.Resource) string { return itemName(r) + " on " + tileText(t.at) },
		widen: func(m *memory, at *when) {
			w.allowElsewhere(m, at)
			for r := range wire.Resources {
				if m.low[r], m.high[r] = max(m.low[r], 0), unlimited; m.via[r]&byRitualStones != 0 {
					m.via[r] &^= byEarlyStones
				}
			}
			if w.cued(m.claim.at.from, at.to, cueTile) {
				m.low = wire.Stock{}
			}
		},
		agreed: func(m *memory, r wire.Resource) {
			if agreed != nil {
				agreed(m, r)
			}
			switch via := m.via[r]; {
			case via == bySetOnTile && m.low[r] > m.claim.low[r]:
				w.earn(triedSetOnTile)
			case via == byTakeFromTile && m.claim.low[r] > now.high[r] && now.by != inTakeAnswer:
				if w.earn(triedTakeFromTile); now.low[r] > 0 {
					w.earn(triedPile)
				}
			}
		},
	})
}

// suspectLeftovers looks for items that a Take or a ritual should have removed.
func (w *world) suspectLeftovers(t *tile, now *claim) {
	m, ok := w.lastSight(t, &now.at)
	if !ok {
		return
	}
	w.weighGrowth(&m, now)
	var left, due wire.Stock
	for r, via := range m.via {
		excess := now.low[r] - max(m.high[r], 0)
		switch via &^= byEarlyStones; {
		case m.high[r] >= m.claim.high[r] || m.low[r] != m.high[r] || m.high[r] < 0:
		case via == byTakeFromTile:
			var one wire.Stock
			if one[r] = 1; w.suspect(takeLeavesItem, excess > 0, w.leftoverChance(one, &m, now)) {
				w.fail(takeLeavesItem, now.line, between(m.high[r], m.high[r])+itemName(wire.Resource(r))+" on "+tileText(t.at), "", m.claim.line, m.action)
			}
		case via == byRitualStones:
			due[r] = m.claim.high[r] - m.high[r]
			left[r] = min(max(excess, 0), due[r])
		}
	}
	if due != (wire.Stock{}) {
		w.suspectStonesLeft(t, &m, now, due, left)
	}
}

// leftoverChance is refillChance for items that are seen after an action should have removed them. No
// refill can make up for that action if the line was written together with the action's own.
func (w *world) leftoverChance(items wire.Stock, m *memory, now *claim) chance {
	var own wire.Stock
	if now.by == inBct && now.line.At-m.action.At < millisecond/2 {
		for r := range own {
			own[r] = m.claim.high[r] - m.high[r]
		}
	}
	return w.chanceBut(items, own, &m.claim.at, &now.at)
}

// refillChance returns the most that the probability can be that refills put these items on one tile between two moments.
func (w *world) refillChance(items wire.Stock, from, to *when) chance {
	return w.chanceBut(items, wire.Stock{}, from, to)
}

// chanceBut leaves out some of the items that were removed in the period.
func (w *world) chanceBut(items, unreplaced wire.Stock, from, to *when) chance {
	unit, _ := w.style.Units(from.from, to.to)
	if w.refillsStopped(from.from, to.to) {
		return always(0)
	} else if unit == 0 {
		return always(1)
	}
	p, refills := always(1), (float64(to.to-from.from)/unit+1)/wire.RefillUnits
	since := when{from: from.from - w.most(wire.RefillUnits, from.from, from.from)}
	for r, n := range items {
		if n == 0 {
			continue
		}
		lacking := float64(max(w.around(&w.removed[r], &since, to)-unreplaced[r], 0)) / float64(w.geometry.Area())
		if since.from < w.from {
			lacking += float64(count(!w.untouched))
		}
		// The chance of n or more is at most that of one, to the power of n.
		whole := refills * max(float64(wire.Resource(r).Density())/100, 1/float64(w.geometry.Area()))
		p[0] *= math.Pow(min(whole, 1), float64(n))
		p[1] *= math.Pow(min(lacking, 1), float64(n))
	}
	return p
}

func (w *world) judgeTake(a *act) {
	at, placed := a.tile()
	if !placed || !w.watched(&a.at) || a.Flaw != wire.NoFlaw {
		return
	}
	t := w.tile(at)
	if a.fate == refused {
		none := &claim{amount: anyAmount(), at: a.at, by: inTakeAnswer, fault: takeRefused, line: a.reply, cause: a.sent, passing: true}
		if none.high[a.Object] = 0; w.judgeTile(t, none, nil) {
			w.earn(triedEmptyTake)
		}
	}
	// The Take's own change does not count, so the moment is one just before it.
	m, ok := w.blindSight(t, new(a.at.justBefore()))
	if !ok || m.high[a.Object] > 0 {
		return
	}
	var one wire.Stock
	if one[a.Object] = 1; w.suspect(takesNothing, a.fate == done, w.refillChance(one, &m.claim.at, &a.at)) && !w.follows(takesNothing, takeLeavesItem, lookFalse, looksElsewhere) {
		a.spurious = true
		w.fail(takesNothing, a.reply, `"ko"`, "", m.claim.line, a.sent)
	}
}

func (w *world) judgeBct(g *sign) {
	if !w.geometry.Contains(g.At) {
		w.fail(statementFaults[wire.Bct][count(g.asked)], g.line, "a tile of the map", "")
		return
	}
	if t := w.tile(g.At); g.at.to < w.over {
		if !g.asked && !g.early {
			w.refillTold(t, g)
		}
		w.judgeTile(t, g.claim(inBct, exactly(g.Stock)), nil)
	}
}

// judgeHugeBct reads a bct whose counts are too large for a number, as counts below zero. That is
// what an unsigned count becomes when too much is taken from it.
func (w *world) judgeHugeBct(g *sign) {
	words := strings.Fields(g.line.Text)
	if len(words) != 3+int(wire.Resources) || !w.geometry.Contains(g.At) || words[1]+" "+words[2] != fmt.Sprint(g.At.X, g.At.Y) {
		return
	}
	for r, word := range words[3:] {
		n, err := strconv.ParseUint(word, 10, 64)
		if err != nil {
			return
		}
		g.Stock[r] = int32(n)
	}
	w.judgeTile(w.tile(g.At), g.claim(inBct, exactly(g.Stock)), nil)
}
