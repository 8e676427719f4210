package check

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/wire"
)

// judgeSilentMember checks that a member who was told nothing is frozen all the same.
func (c *checker) judgeSilentMember(r *ritual, m *member) {
	if !c.timed {
		return
	}
	until := min(c.soonest[r.pie], c.seen[r.pie]-c.lag-c.stall) - c.slack
	for _, o := range recentOrders(m.p.conn, c.signs[r.pie].ref) {
		if o.acted() && o.Cost() > 1 && o.Verb != wire.Incantation && c.at(o.sent) > c.seen[r.pic]+c.slack && c.at(o.reply) < until {
			c.fault(ruleRitualFrozen, o.reply, gistThawed, "no answer until the ritual ends", "", o.sent, c.signs[r.pic].ref)
			return
		}
	}
}

const gistThawed = "a member of a ritual goes on with its commands"

// judgeFreezes checks, on a player's own connection, that it does nothing during its rituals.
func (c *checker) judgeFreezes(k *conn) {
	next := 0
	for _, s := range k.seats {
		if s.begin == none {
			continue
		}
		unit, _ := c.clock.units(c.at(s.begin), c.at(s.begin))
		until := c.at(s.end)
		if s.end == none {
			if until = c.at(s.begin) + c.shortest(wire.RitualUnits, unit) - c.stall - c.lag; !c.timed {
				continue
			}
			if s.ritual != nil && s.ritual.pie >= 0 {
				until = min(until, c.soonest[s.ritual.pie])
			} else if s.order < 0 {
				continue // It may have failed early, with only the caller told.
			}
		}
		for next < len(k.orders) && k.orders[next].reply <= s.begin && k.orders[next].fate != pending {
			next++
		}
		c.judgeFreeze(s, k.orders[next:], until-c.slack-micros(2*unit))
	}
}

func (c *checker) judgeFreeze(s seat, orders []order, until micros) {
	running := s.order < 0
	for i := range orders {
		o := &orders[i]
		switch {
		case o.unsure || c.at(o.sent) > until:
			return
		case o.jumped || o.fate == skipped:
		case c.at(o.reply) >= until:
			if s.end != none {
				c.pass(ruleRitualFrozen)
				c.pass(ruleRitualSuspend)
			}
			return
		case o.fate == refused || o.Cost() == 0 || o.Verb == wire.Incantation || running && o.sent < s.begin:
			running = running && (o.Cost() == 0 || o.fate == refused && !o.valid())
			c.prefer(ruleRitualSuspend, false, o.reply, anyRitual, "a member's running or free command is answered during the ritual", "it to wait")
		default:
			c.fault(ruleRitualFrozen, o.reply, gistThawed, "no answer until the ritual ends", "", o.sent, s.begin, s.end)
			return
		}
	}
}

// judgeOwnLevels checks, with no GUI to compare, that a player rises one level at a time.
func (c *checker) judgeOwnLevels(k *conn) {
	level, silent := int32(1), false
	for _, s := range k.seats {
		if s.level == 0 || s.level == unreadable {
			continue
		}
		silent = silent || c.timed && c.at(s.end)-c.joined(k) > c.clock.longest(float64(s.level-1)*(wire.RitualUnits-1), 0, forever)
		if k.player == nil && k.hello != none && !c.staged(cueLevel) && (s.level <= level || s.level > wire.MaxLevel || s.level > level+1 && !silent) {
			c.fault(ruleRitualEnd, s.end, "Current level is not one above the last", fmt.Sprintf(`"Current level: %d"`, level+1), "")
		}
		level, silent = s.level, false
	}
	if n := len(k.seats); n > 0 && k.player == nil && c.timed {
		if s := k.seats[n-1]; s.end == none && s.order >= 0 && !s.unsure {
			c.waits = append(c.waits, wait{k, s.begin, c.clock.longest(1.1*wire.RitualUnits, c.at(s.begin), c.end()), &finding{
				rule: ruleRitualEnd, at: s.begin, gist: "the caller is not told how its ritual ended", expected: `"Current level: k" or "ko"`, found: "nothing",
			}})
		}
	}
}

// thawedBy returns a time by which a ritual that may hold a player, untold, has ended.
func (c *checker) thawedBy(k *conn, since micros) micros {
	length := c.clock.longest(1.1*wire.RitualUnits, since, c.end())
	if k.player == nil || !c.told(since) {
		if c.gui != nil && len(c.rituals) == 0 && c.told(since) {
			return 0
		}
		return since + length
	}
	if n := len(k.player.busy); n > 0 {
		return c.seen[k.player.busy[n-1].pic] + length
	}
	return 0
}
