package check

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A refill may add to any tile unannounced, so the model keeps two bounds: a
// floor, from the last bct and the changes since, and a ceiling, from the next
// bct and the changes until then.

type entryKind uint8

const (
	entryStart entryKind = iota
	entryStated
	entryTake
	entrySet
	entryRitual
)

// An entry is one line in the history of a tile. Its bounds hold until the next.
type entry struct {
	kind         entryKind
	capped       bool // Whether the ceiling is known.
	wrong        bool // A statement that contradicts the history before it.
	sign         int32
	at           moment
	since, until moment     // The statements on which the bounds rest.
	stock        wire.Stock // As stated, or the change.
	floor        wire.Stock
	ceiling      wire.Stock
	ritual       *ritual
}

// A glimpse is a tile, as a Look showed it.
type glimpse struct {
	span  span
	from  micros
	at    ref
	stock wire.Stock
}

// A drift is the changes that the GUI does not put in order.
type drift struct{ taken, set [wire.Resources]tally }

func (d *drift) seal() {
	for r := range wire.Resources {
		d.taken[r].seal()
		d.set[r].seal()
	}
}

type tile struct {
	at       wire.Point
	entries  []entry
	drift    *drift
	glimpses []glimpse // By those who stood on it.
	viewed   glimpse   // The last by anybody.
	rituals  []*ritual
	exposed  micros // Until when its time has been counted towards the evidence on refills.
}

// A ground is the history of every tile.
type ground struct {
	tiles    []*tile
	stray    drift // On tiles that are not known.
	strays   bool
	removals [wire.Resources]tally // Of all items that left the ground.
	sets     [wire.Resources]tally
	owners   map[int32]owner // Of each pgt and pdr.
	leads    bool            // A tile's bct comes before the event that changed it.
}

func (c *checker) tile(at wire.Point) *tile {
	i := c.size.Index(at)
	if c.tiles[i] == nil {
		c.tiles[i] = &tile{at: at, entries: []entry{{at: dawn, since: dawn, sign: -1}}}
	}
	return c.tiles[i]
}

// layGround builds the history of every tile, and judges the GUI's statements by it.
func (c *checker) layGround() {
	c.ground = ground{tiles: make([]*tile, c.size.Area())}
	c.surveyStatements()
	c.owners = c.addLooseChanges()
	ends := map[int32]*ritual{}
	for _, r := range c.rituals {
		c.addRitual(r, ends)
	}
	for i := range c.signs {
		g := &c.signs[i]
		switch {
		case g.tag == wire.Bct && !g.doubted:
			if c.expect(g.falseRule(), c.size.Contains(c.point(g)), g.ref, "bct is about a tile that is off the map", "a tile of the map") {
				c.checked[g.falseRule()]--
				t := c.tile(c.point(g))
				t.entries = append(t.entries, entry{kind: entryStated, sign: int32(i), at: momentOf(i), stock: g.stock})
			}
		case g.tag == wire.Pgt || g.tag == wire.Pdr:
			c.addChange(int32(i), c.owners[int32(i)])
		case ends[int32(i)] != nil:
			r := ends[int32(i)]
			c.insert(c.tile(r.at), entry{kind: entryRitual, sign: int32(i), at: momentOf(i), stock: negated(r.spent()), ritual: r})
		}
	}
	c.stray.seal()
	for r := range wire.Resources {
		c.removals[r].seal()
		c.sets[r].seal()
	}
	for _, t := range c.tiles {
		if t != nil {
			if t.drift != nil {
				t.drift.seal()
			}
			c.raiseFloors(t)
			t.lowerCeilings()
		}
	}
}

func negated(s wire.Stock) wire.Stock {
	for r := range s {
		s[r] = -s[r]
	}
	return s
}

// surveyStatements infers on which side of an event its bct comes, and finds bct that repeat an inventory.
func (c *checker) surveyStatements() {
	var before, after, events, pairs int
	var echoes []int
	for i := 1; i < len(c.signs); i++ {
		g, last := &c.signs[i], &c.signs[i-1]
		switch {
		case g.tag == wire.Pgt || g.tag == wire.Pdr:
			after += b2i(c.adjacentTile(i, 1) != nil)
			before += b2i(c.adjacentTile(i, -1) != nil)
			events++
		case g.tag == wire.Bct && last.tag == wire.Pin && !g.asked && g.x == last.x && g.y == last.y:
			if pairs++; g.stock == last.stock && g.stock[wire.Food] > 2 {
				echoes = append(echoes, i)
			}
		}
	}
	c.leads = before > after && 10*before >= 9*events
	if len(echoes) < 2 || 2*len(echoes) <= pairs {
		return
	}
	for _, i := range echoes {
		c.fault(ruleGUIEvents, c.signs[i].ref, "bct repeats a player's inventory", "what lies on the tile", "", c.signs[i-1].ref)
		c.signs[i].doubted = true
	}
}

// adjacentTile returns the unasked bct next to the line at i, with only pin and ppo between them.
func (c *checker) adjacentTile(i, way int) *sign {
	for j := i + way; j >= c.gui.greeting && j < len(c.signs) && abs(j-i) <= 4 && !c.signs[j].asked; j += way {
		if g := &c.signs[j]; g.tag == wire.Bct && !g.doubted {
			return g
		} else if g.tag != wire.Pin && g.tag != wire.Ppo {
			break
		}
	}
	return nil
}

// An owner is the order behind a pgt or pdr.
type owner struct {
	p *player
	o *order
}

// addLooseChanges adds the Takes and Sets that have no line on the GUI, and returns the orders of those that have.
func (c *checker) addLooseChanges() map[int32]owner {
	owners := map[int32]owner{}
	ghosts := count(c.cast, func(p *player) bool { return p.conn == nil && p.born >= 0 })
	announced := len(c.arrivals(wire.Pgt)) > 0 && !c.failed[ruleGUIEvents]
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			switch {
			case o.Verb != wire.Take && o.Verb != wire.Set, o.fate != done && !o.mayHaveActed(), !o.runnable(), c.at(o.reply) < c.from-c.patience:
			case o.sign >= 0:
				owners[o.sign] = owner{k.player, o}
			case announced && (!o.acted() || k.player == nil && ghosts > 0) && c.toldOf(k, i):
				// Had it changed anything, one of the GUI's lines says so.
			case k.player != nil && o.acted():
				c.addLoose(k.player.during(o), o.Verb, o.Object, o.span)
			default:
				_, end := c.doubtBounds(k, i)
				c.addLoose([]pose{{}}, o.Verb, o.Object, span{o.span.lo, c.notAfter(min(end, c.left(k)))})
			}
		}
	}
	return owners
}

// toldOf reports whether the GUI was listening for as long as an order may have run.
func (c *checker) toldOf(k *conn, i int) bool {
	end := c.at(k.orders[i].reply)
	if !k.orders[i].acted() {
		end = min(c.left(k), c.at(k.orders[i].sent)+c.clock.longest(10*wire.RitualUnits, 0, forever), max(end, c.at(k.orders[i].sent)))
		if j := k.sentBefore(k.orders[i].sent) + 4*wire.QueueLimit; j < len(k.orders) && k.orders[j].reply != none {
			end = min(end, c.at(k.orders[j].reply))
		}
	}
	return c.told(end) && c.at(k.orders[i].sent) > c.from
}

func (c *checker) addLoose(poses []pose, verb wire.Verb, r wire.Resource, s span) {
	c.countChange(verb, r, s)
	for _, p := range poses {
		d := &c.stray
		if p.placed {
			t := c.tile(p.Point)
			if t.drift == nil {
				t.drift = new(drift)
			}
			d = t.drift
		} else {
			c.strays = true
		}
		if verb == wire.Take {
			d.taken[r].add(s)
		} else {
			d.set[r].add(s)
		}
	}
}

func (c *checker) countChange(verb wire.Verb, r wire.Resource, s span) {
	if verb == wire.Take {
		c.removals[r].add(s)
	} else {
		c.sets[r].add(s)
	}
}

// addChange adds a pgt or pdr to the tile that its player was on.
func (c *checker) addChange(i int32, by owner) {
	g := &c.signs[i]
	verb, kind, n := wire.Take, entryTake, int32(-1)
	if g.tag == wire.Pdr {
		verb, kind, n = wire.Set, entrySet, 1
	}
	at, r := instant(momentOf(i)), wire.Resource(g.n)
	poses := []pose{{}}
	switch {
	case by.o != nil && by.o.acted():
		poses = by.p.during(by.o)
	case g.who >= 0:
		poses[0].Point, poses[0].placed = c.cast[g.who].tileDuring(at)
	}
	way := 1 - 2*b2i(c.leads)
	if next := c.adjacentTile(int(i), way); next != nil && !c.refillsTold() && c.size.Contains(c.point(next)) {
		told := pose{Point: c.point(next), placed: true}
		if slices.ContainsFunc(poses, func(p pose) bool { return !p.placed || p.Point == told.Point }) {
			poses = nil
		}
		poses = append(slices.Clip(poses), told)
	}
	if len(poses) > 1 || !poses[0].placed || g.doubted {
		if by.o != nil {
			at.lo = by.o.span.lo
		}
		c.addLoose(poses, verb, r, span{at.lo - 4, at.hi})
		return
	}
	c.countChange(verb, r, at)
	e := entry{kind: kind, sign: i, at: at.lo}
	e.stock[r] = n
	c.insert(c.tile(poses[0].Point), e)
}

// refillsTold reports whether a bct beside an event may be a refill's, and not the event's own.
func (c *checker) refillsTold() bool {
	if c.tilesTold == 0 {
		events, beside := 0, 0
		for i := range c.signs {
			if tag := c.signs[i].tag; tag == wire.Pgt || tag == wire.Pdr {
				events++
				beside += b2i(c.adjacentTile(i, 1-2*b2i(c.leads)) != nil)
			}
		}
		c.tilesTold = 2*b2i(beside == events || 50*beside >= 49*events) - 1
	}
	return c.tilesTold < 0
}

// insert adds a change, before the bct that already shows it if there is one.
func (c *checker) insert(t *tile, e entry) {
	n := len(t.entries)
	t.entries = append(t.entries, e)
	last := t.entries[n-1]
	if first, _ := c.cluster(int(e.sign)); last.kind != entryStated || int(last.sign) < first || c.signs[last.sign].asked {
		return
	}
	shown := c.leads
	if before := t.entries[n-2]; e.kind == entryRitual && !shown {
		// Does it show a loss that only this ritual explains?
		for r, change := range e.stock {
			shown = shown || change < 0 && before.kind == entryStated && last.stock[r] < before.stock[r]
		}
	}
	if shown {
		e.at = last.at
		t.entries[n-1], t.entries[n] = e, last
	}
}

func (c *checker) addRitual(r *ritual, ends map[int32]*ritual) {
	placed := c.size.Contains(r.at) && !r.nowhere
	if placed {
		t := c.tile(r.at)
		t.rituals = append(t.rituals, r)
	}
	exact := placed && r.pie >= 0 && (r.outcome == failure || r.outcome == success && r.level > 0)
	if exact {
		ends[r.pie] = r
	}
	for res, n := range r.spent() {
		for range n {
			if exact {
				c.removals[res].add(r.end)
			} else {
				c.addLoose([]pose{{Point: r.at, placed: placed}}, wire.Take, wire.Resource(res), r.end)
			}
		}
	}
}
