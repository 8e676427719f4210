package scenarios

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/rewind/internal/games/zappy/wire"
)

func summitExperiments() []experiment {
	return []experiment{{
		cases: of(tableEnough, tableNeeded, fiveDoNot), needs: of(stepsAhead, startsAlone, risesAlone), after: and(knowsRituals, memberFrozen),
		setup: setup{slots: mostClimbers}, owned: true, long: true, run: trySummit,
	}}
}

func climbExperiments() []experiment {
	return []experiment{{
		cases: of(sixWin), needs: of(stepsAhead, startsAlone, risesAlone), after: and(knowsRituals, memberFrozen), setup: setup{slots: mostClimbers}, long: true, run: tryClimb,
	}}
}

// A climb is some players who rise together on one tile.
type climb struct {
	*trial
	players []*player
	at      wire.Point
	testing bool  // It also tries what each ritual needs.
	last    *rite // Its ritual, once that has begun.
}

// mostClimbers is how many players it takes to bring six to the top, if each ritual raises only those that it needs.
const mostClimbers = 8

// ascend takes a player of each of these six teams from level 1 to level 8, and returns
// the last ritual. The server may end when that one does.
func (t *trial) ascend(testing bool, teams ...int) (last *rite) {
	if t.known.exactGroups {
		teams = append(teams, 1, 1)
	}
	players := t.gather(teams...)
	t.needGUI(players...)
	if !t.canAskTiles() {
		t.need(asksMct, asksBct, trueTiles) // Players who search blindly starve before they have all the stones.
	}
	for level := 1; level < wire.MaxLevel; level++ {
		size := wire.Winners
		if t.known.exactGroups {
			size = recipe(level).Players
		}
		t.doomed(players[len(players)/size*size:]...) // The last rituals have no use for them.
		players = players[:len(players)/size*size]
		var groups []*climb
		var leaders []*player
		t.reserved = nil
		for group := range slices.Chunk(players, size) {
			n := len(groups)
			at := t.size.Move(t.middle(), -2*(n%3), -2*(n/3))
			groups, leaders = append(groups, &climb{t, group, at, testing && n == 0, nil}), append(leaders, group[0])
			t.reserved = append(t.reserved, at)
		}
		t.climbTogether(level, groups, leaders)
		last = groups[0].last
	}
	return last
}

// climbTogether has each group hold its ritual. All are in place before any begins, so that nobody passes through a ritual.
func (t *trial) climbTogether(level int, groups []*climb, leaders []*player) {
	meals := int32(6)
	if groups[0].testing {
		meals = 12 // The tests of the table take longer than the ritual.
	}
	t.together(leaders, func(i int, _ *player) {
		c := groups[i]
		c.nourish(c.players, meals)
		c.prepare(c.at, recipe(level).Stones, c.players...)
	})
	if groups[0].testing {
		groups[0].last = groups[0].tryTable(level)
	}
	if level == wire.MaxLevel-1 {
		t.read(func() { t.mayEnd = true })
	}
	t.together(leaders, func(i int, p *player) {
		c, before := groups[i], p.here()
		if c.last == nil {
			c.last = c.start(level, before)
		}
		if c.last.finish(); level < wire.MaxLevel-1 {
			c.rise(level, c.last, before)
		}
	})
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
			if len(c.players) == recipe(level).Players {
				c.giveUp(repeatSame, "A ritual did not raise all its members.")
			}
			c.learn(func(p *profile) { p.exactGroups = true })
			c.giveUp(repeatSame, "A ritual raised only some of six players, which the subject allows.")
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
		c.nourish(c.players, 6)
		c.prepare(c.at, need.Stones, c.players...)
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
func (t *trial) crowned(r *rite) event {
	seg := t.gui.await(r.sent, patience/2, wire.Seg, nil)
	ended := !seg.exists() && t.until(grace, func() bool { return t.ended })
	// A server that ends with the game may not send the players their last line.
	if !seg.exists() && !ended && !r.rose() {
		t.giveUp(repeatSame, "The last ritual did not succeed.")
	}
	return seg
}

func trySummit(t *trial) {
	testing := !t.faulty(staysRefused) && !t.faulty(lacksStone)
	if !testing {
		t.relies(tableNeeded, staysRefused, lacksStone)
	}
	r := t.ascend(testing, 0, 0, 0, 0, 0, 1)
	t.conclude(tableEnough, tableNeeded)
	seg := t.crowned(r)
	t.judge(fiveDoNot, !seg.exists(), fault{what: "a team wins with five players at level 8", expected: "no seg", found: seg.quoted()}, r.sent, r.result, seg.line)
}

func tryClimb(t *trial) {
	r := t.ascend(false, slices.Repeat([]int{0}, wire.Winners)...)
	seg := t.crowned(r)
	f := fault{what: "six players of one team reach level 8, and GUIs are not told that it wins", expected: strconv.Quote("seg " + t.team(0)), found: seg.quoted()}
	t.judge(sixWin, seg.rest == t.team(0), f, r.sent, r.first, r.result, seg.line)
}
