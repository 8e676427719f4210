package check

import (
	"bytes"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// What a player carries is what it has taken, less what it has set down and eaten.

var (
	inventoryUnreadable = breaks(ruleInventoryContent, "an Inventory is not a list of names and counts")
	inventoryLacksFood  = breaks(ruleInventoryContent, "an Inventory leaves out food")
	inventoryFalse      = breaks(ruleInventoryContent, "Inventory is not what the player carries")
	inventorySpaced     = differs(ruleInventoryFormat, anySpacing, "Inventory is spaced or ordered in another way")
	takeMissesPocket    = breaks(ruleTake, "the inventory does not follow the answer to Take")
	setStaysInPocket    = breaks(ruleSet, "the inventory does not follow the answer to Set")
	setAnswerWrong      = breaks(ruleSet, "Set succeeds without the item, or fails with it")
	bornRich            = breaks(ruleJoinSpawn, "a new player carries stones")
	pinShowsTile        = breaks(ruleGUIAnswers, "pin shows the items of the player's tile, in place of its own")

	triedTakeToPocket  = decides(ruleTake, "a Take of a stone that the inventory shows")
	triedSetFromPocket = decides(ruleSet, "a Set of a stone that the inventory shows")
	triedEmptySet      = decides(ruleSet, "a Set of an item that the player lacks")
	triedStones        = decides(ruleInventoryContent, "an Inventory with stones")

	pinIsTile = newTrait()
)

type pocket struct {
	items counter
	// fed is the food that it has taken, less what it has set down.
	fed     struct{ least, most int32 }
	lastFed micros // When it last set food down.
	rituals int    // In which it may have been. A server need not make their members eat.
}

func pocketChange(at *when, verb wire.Verb, r wire.Resource, sure bool, line *traffic.Line) change {
	if verb == wire.Take {
		return itemChange(at, r, 1, sure, byTakeToPocket, line)
	}
	return itemChange(at, r, -1, sure, bySetFromPocket, line)
}

func (w *world) beginPocket(p *player) {
	line := p.admission
	if p.conn == 0 {
		line = p.pnw.line
	}
	born := &claim{amount: amount{wire.Stock{wire.StartingFood}, wire.Stock{wire.StartingFood + 1}}, at: p.born, by: inBirth, fault: bornRich, line: line}
	p.items.memories = append(p.items.memories, memory{claim: born, amount: born.amount})
	level := &claim{amount: single(1, 1), at: p.born, by: inBirth, fault: bornHigh, line: line}
	p.level.memories = append(p.level.memories, memory{claim: level, amount: level.amount})
}

func (w *world) handledInPocket(a *act) {
	p, c := a.by, pocketChange(&a.at, a.Verb, a.Object, true, a.reply)
	if a.fate == refused {
		c.delta, c.by = wire.Stock{}, map[wire.Verb]witness{wire.Take: byRefusedTake, wire.Set: byRefusedSet}[a.Verb]
	}
	if a.Flaw != wire.NoFlaw && a.Flaw != wire.ExtraWord { // The server has accepted a bad line, and may have read any object in it.
		c.sure, c.by, c.about = false, 0, everything
		for r := range c.delta {
			c.delta[r] = c.delta[a.Object]
		}
	}
	p.fed.least, p.fed.most = p.fed.least+c.delta[wire.Food], p.fed.most+c.delta[wire.Food]
	if a.Verb == wire.Set && a.Object == wire.Food {
		p.lastFed = w.now
	}
	if w.add(&p.items, c); a.Verb == wire.Set && a.Flaw == wire.NoFlaw && a.Object != wire.Food {
		w.later(judging, func() { w.judgeSet(a) })
	}
}

func (w *world) mayHandle(a *act) {
	p, c := a.by, pocketChange(&a.at, a.Verb, a.Object, false, a.sent)
	p.fed.least, p.fed.most = p.fed.least+min(c.delta[wire.Food], 0), p.fed.most+max(c.delta[wire.Food], 0)
	w.add(&p.items, c)
	w.takenUnseen(a)
}

// judgeSet checks that a Set succeeds just when the player has the stone.
func (w *world) judgeSet(a *act) {
	had := &claim{amount: anyAmount(), at: a.at.justBefore(), by: inSetAnswer, fault: setAnswerWrong, line: a.reply, cause: a.sent, passing: true}
	had.low[wire.Food] = -unlimited
	if a.fate == done {
		had.low[a.Object] = 1
	} else {
		had.high[a.Object] = 0
	}
	a.spurious = !w.judgeItems(a.by, had, func(_ *memory, r wire.Resource) {
		if r == a.Object {
			w.earn(triedEmptySet)
		}
	})
}

func (w *world) counted(a *act, e *traffic.Event) {
	if e.Reply.Kind != wire.ReplyInventory {
		return
	}
	stock, ok := wire.ParseInventory(e.Text)
	switch {
	case !ok:
		w.fail(inventoryUnreadable, a.reply, `"[name count, …]"`, "", a.sent)
		return
	case !bytes.Contains(e.Text, []byte("food")):
		w.fail(inventoryLacksFood, a.reply, "a count of food", "", a.sent)
		return
	case w.found[inventorySpaced].count < maxDifferences:
		written := []byte{'['}
		for r, n := range stock {
			written = append(wire.AppendField(append(append(written, ' '), wire.Resource(r).String()...), int(n)), ',')
		}
		w.expect(string(append(written[:len(written)-1], " ]"...)) == string(e.Text), inventorySpaced, a.reply, "all seven resources in order, with a space inside each bracket")
	}
	w.later(judging, func() {
		now := &claim{amount: exactly(stock), at: a.at, by: inInventory, fault: inventoryFalse, line: a.reply, cause: a.sent}
		w.judgeItems(a.by, now, func(_ *memory, r wire.Resource) {
			if r != wire.Food && stock[r] > 0 {
				w.earn(triedStones)
			}
		})
	})
}

func (w *world) judgePin(p *player, g *sign) {
	if p.conn == 0 && (w.garbled[wire.Pgt] || w.garbled[wire.Pdr] || w.known(announcements[wire.Take].untold, announcements[wire.Set].untold, wrongResourceTold, wrongPlayerTold)) {
		return
	}
	now := g.claim(inPin, exactly(g.Stock))
	if w.known(pinIsTile) {
		now.fault = pinShowsTile
	}
	if !w.judgeItems(p, now, nil) && w.geometry.Contains(g.At) {
		m, seen := w.lastSight(w.tile(g.At), &g.at)
		w.falsePins++
		w.tilePins += count(seen && g.Stock.Covers(m.low) && m.high.Covers(g.Stock))
		w.learned.shown[pinIsTile] = w.tilePins > 1 && 2*w.tilePins > w.falsePins
	}
}

func (w *world) judgeItems(p *player, now *claim, agreed func(m *memory, r wire.Resource)) bool {
	if now.at.to >= w.over || p.conn != 0 && p.hello == nil && w.mayPrecedeLog(p, now.at.from) {
		return true
	}
	if p.muddled && w.hindered(now.by.rule(), strayReply, outOfTurn) {
		return true
	}
	if now.low == now.high && w.starvedAlready(p, now) {
		return true
	}
	return w.compare(&p.items, now, gauge{
		name: itemName,
		widen: func(m *memory, at *when) {
			for r, n := range m.high {
				m.high[r] = max(n, 0) // A Set of nothing is charged once.
			}
			if w.allowMeals(p, m, at); w.cued(m.claim.at.from, at.to, cueInventory) {
				m.amount = anyAmount()
			}
		},
		agreed: func(m *memory, r wire.Resource) {
			switch {
			case r == wire.Food:
			case m.via[r]&byTakeToPocket != 0 && now.low[r] > m.claim.high[r]:
				w.earn(triedTakeToPocket)
			case m.via[r]&bySetFromPocket != 0 && now.high[r] < m.claim.low[r] && now.by != inSetAnswer:
				w.earn(triedSetFromPocket)
			}
			if agreed != nil {
				agreed(m, r)
			}
		},
	})
}
