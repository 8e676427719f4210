package scenarios

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/rewind/internal/games/zappy/wire"
)

func summitExperiments() []experiment {
	return []experiment{{
		cases: of(tableEnough, tableNeeded, fiveDoNot), needs: of(stepsAhead, startsAlone, risesAlone), after: knowsRituals,
		setup: setup{slots: wire.Winners}, owned: true, long: true, run: trySummit,
	}}
}

func climbExperiments() []experiment {
	return []experiment{{
		cases: of(sixWin), needs: of(stepsAhead, startsAlone, risesAlone), after: knowsRituals, setup: setup{slots: wire.Winners}, long: true, run: tryClimb,
	}}
}

// A climb takes six players from level 1 to level 8, all together on one tile.
type climb struct {
	*trial
	players []*player
	at      wire.Point
	testing bool // It also tries what each ritual needs.
}

func (t *trial) newClimb(teams ...int) *climb {
	c := &climb{trial: t, players: t.gather(teams...), at: t.middle()}
	t.needGUI(c.players...)
	if !t.canAskTiles() {
		t.avoid(lookEach)
	}
	return c
}

// ascend runs the rituals, and returns the last. The server may end when that one does.
func (c *climb) ascend() (r *rite) {
	for level := 1; level < wire.MaxLevel; level++ {
		c.nourish(c.players, 6)
		before := c.prepare(c.at, recipe(level).Stones, c.players...)
		if r = nil; c.testing {
			r = c.tryTable(level)
			before = c.players[0].here()
		}
		if level == wire.MaxLevel-1 {
			c.read(func() { c.mayEnd = true })
		}
		if r == nil {
			r = c.start(level, before)
		}
		if r.finish(); level < wire.MaxLevel-1 {
			c.rise(level, r, before)
		}
	}
	return r
}

func (c *climb) start(level int, before tile) *rite {
	for _, p := range c.players {
		p.forget()
	}
	r := c.incant(c.players[0])
	if r.refused() || !r.first.exists() {
		f := fault{what: fmt.Sprintf("the ritual from level %d is refused, though the tile has what the table asks for", level), expected: `"Elevation underway"`, found: r.first.quoted()}
		if c.faulty(startsPair) {
			c.need(startsPair)
		}
		c.fatal(tableEnough, f, before.line, r.sent, r.first)
	}
	c.hold(tableEnough)
	return r
}

func (c *climb) rise(level int, r *rite, before tile) {
	for _, p := range c.players {
		told := r.result
		if p != r.caller {
			told = p.outcome()
		}
		if reply := parse(told); reply.Kind != wire.ReplyLevel || reply.N != level+1 {
			c.avoid(risesPair)
			if p == r.caller && level > 1 {
				c.fatal(risesPair, fault{what: "a member of a ritual that should succeed does not rise", expected: fmt.Sprintf(`"Current level: %d"`, level+1), found: told.quoted()}, before.line, r.sent, r.first, told)
			}
			c.giveUp(noRepeat, "A ritual raised only some of six players. A server may take no more members than it needs, but then the climb cannot go on.")
		}
	}
	if c.testing && !c.known.grows {
		c.judgeStonesGo(r.caller, level, r, before)
	}
	if seg := c.gui.since(c.gui.named, wire.Seg); len(seg) > 0 {
		c.fatal(sixWin, fault{what: "the game ends before any player has level 8", expected: "no seg", found: seg[0].quoted()}, r.result, seg[0].line)
	}
}

// tryTable calls the ritual with one stone missing, for each kind, and with one player missing. It leaves
// just the table's stones on the tile. If a call starts the ritual, it returns that.
func (c *climb) tryTable(level int) *rite {
	caller, need := c.players[0], recipe(level)
	if level == 1 || c.known.slowRefusal && level > 3 {
		return nil // A slow refusal takes as long as a ritual.
	}
	for r := wire.Linemate; r < wire.Resources; r++ {
		if need.Stones[r] == 0 || c.known.slowRefusal && r != wire.Sibur {
			continue
		}
		tile := caller.thin(allBut(r, need.Stones[r]-1))
		if tile.stock[r] >= need.Stones[r] {
			continue
		}
		f := fault{what: fmt.Sprintf("the ritual from level %d starts with too little %v", level, r), expected: `"ko"`, chance: true}
		if level == 2 && r == wire.Sibur {
			f.shared = "bug-level2-sibur"
		}
		if rite := c.expectRefusal(f, tile.line); rite != nil {
			return rite
		}
		c.furnish(c.players, need.Stones)
	}
	if !c.known.slowRefusal {
		absent := c.players[need.Players-1:]
		c.together(absent, func(_ int, p *player) { p.walk(c.size.Move(c.at, 1, 0)) })
		f := fault{what: fmt.Sprintf("the ritual from level %d starts with too few players", level), expected: fmt.Sprintf(`"ko", with %d on the tile`, need.Players-1)}
		if c.expectRefusal(f) != nil {
			c.stop(blockedBy(tableNeeded.rule, f.what), noRepeat)
		}
		c.meet(c.at, absent...)
	}
	if !c.known.grows {
		caller.thin(need.Stones)
	}
	c.furnish(c.players, need.Stones)
	return nil
}

// expectRefusal calls a ritual that must be refused, and returns it if it starts.
func (c *climb) expectRefusal(f fault, evidence ...line) *rite {
	for _, p := range c.players {
		p.forget()
	}
	r := c.incant(c.players[0])
	if !r.first.exists() {
		c.avoid(lacksStone)
	}
	if f.found = r.first.quoted(); !c.judge(tableNeeded, r.refused(), f, append(evidence, r.sent, r.first)...) {
		return r
	}
	if c.avoid(staysRefused); r.settle() {
		c.stop(blockedBy(staysRefused.rule, "a ritual that was refused runs anyway"), noRepeat)
	}
	return nil
}

// crowned returns the seg that follows the last ritual, if there is one.
func (c *climb) crowned(r *rite) event {
	seg := c.gui.await(r.sent, patience/2, wire.Seg, nil)
	ended := false
	c.read(func() { ended = c.ended })
	// A server that ends with the game may not send the players their last line.
	if !seg.exists() && !ended && !r.rose() {
		c.giveUp(repeatSame, "The last ritual did not succeed.")
	}
	return seg
}

func trySummit(t *trial) {
	c := t.newClimb(0, 0, 0, 0, 0, 1)
	c.testing = !t.faulty(staysRefused) && !t.faulty(lacksStone)
	if !c.testing {
		t.relies(tableNeeded, staysRefused, lacksStone)
	}
	r := c.ascend()
	t.conclude(tableEnough, tableNeeded)
	seg := c.crowned(r)
	t.judge(fiveDoNot, !seg.exists(), fault{what: "a team wins with five players at level 8", expected: "no seg", found: seg.quoted()}, r.sent, r.result, seg.line)
}

func tryClimb(t *trial) {
	c := t.newClimb(slices.Repeat([]int{0}, wire.Winners)...)
	r := c.ascend()
	seg := c.crowned(r)
	f := fault{what: "six players of one team reach level 8, and GUIs are not told that it wins", expected: strconv.Quote("seg " + t.team(0)), found: seg.quoted()}
	t.judge(sixWin, seg.rest == t.team(0), f, r.sent, r.first, r.result, seg.line)
}
