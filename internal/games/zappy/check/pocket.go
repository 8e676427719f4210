package check

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"example.com/rewind/internal/games/zappy/wire"
)

// What a player carries is what it has taken less what it has set down. Both
// Inventory and pin tell it, so when one is wrong the other shows whether the
// line lied or the Take did.

// A handling is a Take or a Set.
type handling struct {
	r     wire.Resource
	n     int32 // 1 for a Take and -1 for a Set that succeeded; 0 for a Set that failed.
	lost  bool  // Whether it happened is not known.
	span  span
	at    ref
	o     *order
	total wire.Stock // After it.
}

// A tallying is a statement of an inventory.
type tallying struct {
	stock       wire.Stock
	at          ref
	sign        *sign // Nil for Inventory.
	least, most int   // Handlings that came before it.
	from, to    micros
}

// A pocket follows one player's inventory.
type pocket struct {
	*checker
	k         *conn // Nil for a ghost.
	p         *player
	handlings []handling
	tallies   []tallying

	known     bool
	offset    wire.Stock    // What it holds beyond the total of its handlings. Food is left to the appetite.
	excuse    [2]wire.Stock // By source: the offset of the last false line.
	confirmed int           // Handlings before the last true statement.
	counted   bool
	appetite
}

func (c *checker) judgePockets() {
	for _, k := range c.players() {
		b := pocket{checker: c, k: k, p: k.player, known: k.hello != none}
		b.readOrders()
		b.readPins()
		b.judge()
	}
	for _, p := range c.cast {
		if p.conn == nil {
			b := pocket{checker: c, p: p, known: p.fresh}
			b.readEvents()
			b.readPins()
			b.judge()
		}
	}
	c.judgeLifespans()
}

func (b *pocket) add(h handling) {
	h.total = b.totalAfter(len(b.handlings))
	if !h.lost {
		h.total[h.r] += h.n
	}
	b.handlings = append(b.handlings, h)
}

func (b *pocket) totalAfter(n int) wire.Stock {
	if n == 0 {
		return wire.Stock{}
	}
	return b.handlings[n-1].total
}

func (b *pocket) readOrders() {
	for i := range b.k.orders {
		o := &b.k.orders[i]
		h := handling{r: o.Object, n: 1, span: o.span, at: o.reply, o: o}
		switch {
		case o.Verb == wire.Inventory && o.fate == done && b.lines[o.reply].form == wire.ReplyInventory:
			b.readInventory(o)
			continue
		case o.Verb != wire.Take && o.Verb != wire.Set || !o.runnable():
			continue
		case o.mayHaveActed():
			h.lost = true
			if b.gui != nil {
				_, end := b.doubtBounds(b.k, i)
				h.span.hi = b.notAfter(end)
			}
		case o.fate == refused && (o.Verb == wire.Take || !o.valid()):
			continue
		case o.fate == refused:
			h.n = 0
		case o.Verb == wire.Set:
			h.n = -1
		}
		if o.sign >= 0 && !h.lost {
			h.span.hi = momentOf(o.sign)
		}
		b.add(h)
	}
}

func (b *pocket) readInventory(o *order) {
	text := b.text(o.reply)
	stock, ok := wire.ParseInventory(text)
	if !ok {
		b.fault(ruleInventoryContent, o.reply, "an Inventory cannot be read", `"[name count, …]"`, "", o.sent)
		return
	}
	var buffer [128]byte
	written := append(buffer[:0], '[')
	for r, n := range stock {
		written = append(strconv.AppendInt(append(append(append(written, ' '), wire.Resource(r).String()...), ' '), int64(n), 10), ',')
	}
	written = append(written[:len(written)-1], " ]"...)
	if bytes.Equal(written, text) {
		b.pass(ruleInventoryFormat)
	} else {
		b.prefer(ruleInventoryFormat, false, o.reply, anySpacing, "Inventory is spaced or ordered in another way", quoted(string(written)))
	}
	if bytes.Count(text, []byte{','}) < int(wire.Resources)-1 && stock[wire.Food] == 0 && !bytes.Contains(text, []byte("food")) {
		b.fault(ruleInventoryContent, o.reply, "an Inventory leaves out food", "a count of food", "", o.sent)
	} else if !o.unsure {
		n := len(b.handlings)
		b.tallies = append(b.tallies, tallying{stock, o.reply, nil, n, n, b.at(o.sent), b.at(o.reply)})
	}
}

func (b *pocket) readEvents() {
	for _, i := range b.p.signs {
		if g := &b.signs[i]; g.tag == wire.Pgt || g.tag == wire.Pdr {
			first, _ := b.cluster(int(i))
			b.add(handling{r: wire.Resource(g.n), n: 1 - 2*int32(b2i(g.tag == wire.Pdr)), span: span{momentOf(first) - 1, momentOf(i)}, at: g.ref})
		}
	}
	b.known = b.known && !b.gui.garbled[wire.Pgt] && !b.gui.garbled[wire.Pdr]
}

func (b *pocket) readPins() {
	if b.p == nil || b.k == nil && (b.gui.garbled[wire.Pgt] || b.gui.garbled[wire.Pdr]) {
		return
	}
	// Pins that put a player elsewhere may be mixing players up.
	if count(b.p.signs, func(i int32) bool { return b.signs[i].tag == wire.Pin && b.signs[i].doubted }) > 1 {
		return
	}
	least := 0
	for _, i := range b.p.signs {
		g := &b.signs[i]
		if g.tag != wire.Pin || g.doubted || b.k != nil && b.k.hello == none && b.doubtfulAt(b.k, g.ref) {
			continue
		}
		for least < len(b.handlings) && b.handlings[least].span.hi < momentOf(i) {
			least++
		}
		most := least
		for most < len(b.handlings) && b.handlings[most].span.lo <= momentOf(i) && !b.handlings[most].lost {
			most++
		}
		if most == len(b.handlings) || b.handlings[most].span.lo > momentOf(i) {
			b.tallies = append(b.tallies, tallying{g.stock, g.ref, g, least, most, b.soonest[i], b.seen[i]})
		}
	}
	sort.SliceStable(b.tallies, func(i, j int) bool {
		x, y := &b.tallies[i], &b.tallies[j]
		return x.least < y.least || x.least == y.least && x.at < y.at
	})
}

func (b *pocket) judge() {
	b.wake()
	next := 0
	for i := range b.tallies {
		for ; next < b.tallies[i].least; next++ {
			b.judgeHandling(next)
		}
		b.judgeTally(i)
	}
	for ; next < len(b.handlings); next++ {
		b.judgeHandling(next)
	}
	b.judgeLife()
}

// judgeHandling checks that a Set succeeds just when the player has the item.
func (b *pocket) judgeHandling(i int) {
	h := &b.handlings[i]
	if h.lost {
		if h.o.fate != pending {
			b.known, b.fed = false, false
		}
		return
	}
	if h.n > 0 || !b.known || b.staged(cueInventory) {
		return
	}
	low := b.totalAfter(i)[h.r] + b.offset[h.r]
	high := low
	if h.r == wire.Food {
		var ok bool
		if low, high, ok = b.foodBefore(i); !ok {
			return
		}
	}
	var context []ref
	if h.o != nil {
		context = []ref{h.o.sent}
	}
	switch {
	case h.n < 0 && high <= 0:
		b.fault(ruleSet, h.at, gistSetNothing, `"ko"`, "", context...)
		b.known = false
	case h.n == 0 && low > 0 && b.excuse == [2]wire.Stock{}:
		b.fault(ruleSet, h.at, "Set fails though the player has the item", `"ok", as it carried `+between(low, high)+" "+h.r.String(), "", context...)
	case low > 0 || high <= 0:
		b.pass(ruleSet)
	}
}

// beyond returns the stones that a statement shows beyond the total of so many handlings.
func (b *pocket) beyond(t *tallying, n int) wire.Stock {
	var extra wire.Stock
	total := b.totalAfter(n)
	for r := wire.Linemate; r < wire.Resources; r++ {
		extra[r] = t.stock[r] - total[r]
	}
	return extra
}

// fitting returns the fewest and the most handlings after which a statement shows that offset.
func (b *pocket) fitting(t *tallying, offset wire.Stock) (least, most int, ok bool) {
	for n := t.least; n <= t.most; n++ {
		if b.beyond(t, n) == offset {
			if most = n; !ok {
				least, ok = n, true
			}
		}
	}
	return least, most, ok
}

func (t *tallying) source() int { return b2i(t.sign != nil) }

func (t *tallying) falseRule() rule {
	if t.sign != nil {
		return t.sign.falseRule()
	}
	return ruleInventoryContent
}

func (b *pocket) judgeTally(i int) {
	t := &b.tallies[i]
	if b.staged(cueInventory) && b.cuedBetween(b.tallies[max(i-1, 0)].from, t.to, cueInventory) {
		b.known, b.fed = false, false
		return
	}
	least, most, fits := b.fitting(t, b.offset)
	_, _, excused := b.fitting(t, b.excuse[t.source()])
	switch {
	case !b.known && t.least == t.most:
		b.known, b.offset, b.confirmed, b.counted = true, b.beyond(t, t.least), t.least, true
		b.judgeFood(i, t.least, t.most)
	case !b.known:
	case fits:
		b.passTally(t, least)
		b.judgeFood(i, least, most)
	case !excused:
		b.miscounted(i)
	}
}

func (b *pocket) passTally(t *tallying, n int) {
	if t.sign == nil {
		b.pass(ruleInventoryContent)
	}
	if b.confirmed < n && slices.ContainsFunc(b.handlings[b.confirmed:n], func(h handling) bool { return h.n > 0 && h.r != wire.Food }) {
		b.pass(ruleTake)
	}
	b.confirmed, b.counted = max(b.confirmed, n), true
}

// miscounted reports a statement of the wrong stones, and adopts it if the other source agrees.
func (b *pocket) miscounted(i int) {
	t := &b.tallies[i]
	shown := b.beyond(t, t.least)
	expected := b.totalAfter(t.least)
	var culprit *handling
	for r := range expected {
		expected[r] += b.offset[r]
	}
	expected[wire.Food] = 0
	for n := min(b.confirmed, t.least); n < t.least; n++ {
		h := &b.handlings[n]
		if h.n != 0 && (shown[h.r] != b.offset[h.r] || culprit == nil && n == t.least-1 && b.confirmed == n) {
			culprit = h
		}
	}
	later := b.tallies[i+1 : min(len(b.tallies), i+200)]
	real := culprit != nil && shown[culprit.r] != b.offset[culprit.r] && b.k != nil
	if j := slices.IndexFunc(later, func(u tallying) bool { return u.source() != t.source() }); j >= 0 {
		_, _, old := b.fitting(&later[j], b.offset)
		real = !old
	} else if i > 0 && b.tallies[i-1].source() != t.source() && b.confirmed >= t.least {
		real = false
	}
	f := &finding{rule: t.falseRule(), at: t.at, gist: "Inventory is not what the player carries", expected: "these stones: " + listed(expected)}
	if t.sign != nil {
		f.gist = gistFalsePin
	}
	switch {
	case real && culprit != nil:
		f.rule, f.gist = culprit.blame()
		f.context = []ref{culprit.at}
	case !b.counted && t.least == 0 && (real || len(later) == 0):
		f.rule, f.gist = ruleJoinSpawn, gistBornRich
	}
	b.file(f)
	if real {
		b.offset, b.confirmed, b.counted, b.fed = shown, t.least, true, false
	} else {
		b.excuse[t.source()] = shown
	}
}

func (h *handling) blame() (rule, string) {
	if h.n > 0 {
		return ruleTake, gistNotAdded
	}
	return ruleSet, gistNotRemoved
}

func foodText(low, high int32) string { return fmt.Sprintf("%s food", between(max(low, 0), high)) }

const gistSetNothing = "Set succeeds though the player lacks the item"
