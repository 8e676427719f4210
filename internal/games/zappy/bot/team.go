package bot

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

const (
	maxMates = 1024

	// A player broadcasts at least this often, and more often while a ritual depends on it.
	briskBeat units = 150
	slowBeat  units = 500
	// grace is how much later than that it is assumed to be dead. It may be in a ritual.
	grace units = wire.RitualUnits + 80

	// settleTime is how long reports take to come in after a ritual, during which
	// the team seems split between two levels.
	settleTime units = 60
)

// A mate is what a teammate last said of itself.
type mate struct {
	id       playerID
	role     role
	level    int
	flags    flags
	stock    wire.Stock
	native   bool // It joined on the nest.
	deadline units
}

// A team is one player's picture of the others.
type team struct {
	mates    []mate
	stampLog stampLog

	plan    plan
	shortAt units // Since when it has lacked climbers, or longAgo.
}

func newTeam() team { return team{plan: plan{level: 1, recruits: wire.Winners}} }

// find returns a teammate's entry, new if need be; a blank one if the list is full.
func (t *team) find(id playerID) *mate {
	if i := slices.IndexFunc(t.mates, func(m mate) bool { return m.id == id }); i >= 0 {
		return &t.mates[i]
	}
	if len(t.mates) == maxMates {
		return new(mate)
	}
	t.mates = append(t.mates, mate{id: id})
	return &t.mates[len(t.mates)-1]
}

func (t *team) update(n *note, now units) *mate {
	m := t.find(n.from)
	m.role, m.level, m.flags, m.stock = n.role, n.level, n.flags, stones(n.stock)
	m.deadline = now + beat(n) + grace
	return m
}

// beat returns the time within which the sender of a note will speak again.
func beat(n *note) units {
	if n.has(ready) || n.role == keeper {
		return briskBeat
	}
	return slowBeat
}

func (t *team) expire(now units) {
	t.mates = slices.DeleteFunc(t.mates, func(m mate) bool { return m.deadline < now })
}

func (t *team) count(match func(*mate) bool) int {
	n := 0
	for i := range t.mates {
		if match(&t.mates[i]) {
			n++
		}
	}
	return n
}

// doubt forgets who was ready, until they say so again.
func (t *team) doubt() {
	for i := range t.mates {
		t.mates[i].flags &^= ready
	}
}

// stones adds up what the climbers hold.
func (t *team) stones() wire.Stock {
	var sum wire.Stock
	for i := range t.mates {
		if t.mates[i].role.climbs() {
			sum = plus(sum, t.mates[i].stock)
		}
	}
	return sum
}

// A census counts climbers by level.
type census [wire.MaxLevel + 1]int

// A plan says which ritual comes next.
type plan struct {
	level    int
	quorum   int // The climbers of that level that must take part.
	recruits int // The new climbers without whom the team cannot win.
}

// plan finds the highest level from which the team can still win: those who
// rise join those above, and must be enough for each ritual on the way.
func (c census) plan() plan {
	for level := wire.MaxLevel; level >= 1; level-- {
		quorum, above := recipe(level).Players, 0
		for next := level + 1; next <= wire.MaxLevel; next++ {
			above += c[next]
			quorum = max(quorum, recipe(next).Players-above)
		}
		quorum = max(quorum, wire.Winners-above)
		if c[level] >= quorum || level == 1 {
			return plan{level: level, quorum: quorum, recruits: max(quorum-c[level], 0)}
		}
	}
	panic("zappy: level 1 always has a plan")
}

func (b *Bot) census() census {
	var c census
	if b.role.climbs() {
		c[b.level]++
	}
	for i := range b.team.mates {
		if m := &b.team.mates[i]; m.role.climbs() {
			c[m.level]++
		}
	}
	return c
}

// replan updates the team's plan. It gives up a good one only once reports have had time to settle.
func (b *Bot) replan() {
	t := &b.team
	switch p := b.census().plan(); {
	case p.recruits == 0:
		t.plan, t.shortAt = p, longAgo
	case t.shortAt == longAgo:
		t.shortAt = b.now
	case t.plan.recruits > 0 || b.now-t.shortAt > settleTime:
		t.plan = p
	}
}
