package bot

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// beaconInterval is the time between calls while somebody is walking towards them.
const beaconInterval = 3 * step

// chiefState is what keepers and captains have in common.
type chiefState struct {
	applicants []applicant
	owed       bool  // Somebody waits for a call.
	askedAt    units // When somebody last asked for a beacon.
	heir       *note // A better chief's call that admitted this player.
	site       uint8
	rallying   bool
	since      units // When it took its present role.
	forkFailed bool  // Forking has brought it nobody.
}

// An applicant is a player that said hello.
type applicant struct {
	id      playerID
	level   int
	flags   flags
	native  bool // It hatched on the nest.
	heardAt units
}

// takeCommand makes a seeker the chief of a team of one. A player that has
// climbed a long way tries to go on with the teammates that it has.
func (b *Bot) takeCommand() {
	b.chief = chiefState{askedAt: longAgo, applicants: b.chief.applicants}
	b.member = memberState{call: note{from: b.id, rank: b.seeker.rank}, toldAt: b.now}
	b.team.mates, b.team.stampLog.floor = nil, 0
	b.chief.owed = b.Style == Solo || b.level > 1 || b.seeker.hellos > 1
	if b.Style == Colony && b.level <= 2 {
		b.becomeKeeper()
		b.keep()
	} else {
		b.becomeCaptain()
		b.lead()
	}
}

func (b *Bot) becomeCaptain() {
	b.role, b.chief.since, b.chief.rallying = captain, b.now, false
	b.member.call.role, b.member.told.role = captain, captain
	b.member.call.flags &^= rally
}

// rank grows with the team's progress, so that the team further on absorbs the other.
func (b *Bot) rank() uint8 {
	top := 1
	for level, n := range b.census() {
		if n > 1 {
			top = level
		}
	}
	rank := 32 + 16*top + min(len(b.team.mates), 15)
	if b.Style == Colony {
		rank += 48
	}
	return uint8(rank)
}

func (b *Bot) consider(n *note, k int) {
	c := &b.chief
	c.applicants = slices.DeleteFunc(c.applicants, func(a applicant) bool { return a.id == n.from })
	if len(c.applicants) < maxMates {
		c.applicants = append(c.applicants, applicant{
			id: n.from, level: n.level, flags: n.flags, heardAt: b.now,
			native: k == 0 && n.has(hatched) && b.atNest(),
		})
	}
	if n.has(hatched) {
		b.keeper.awaited = max(b.keeper.awaited-1, 0)
		b.keeper.failedForks = 0
	} else if b.keeper.repaid > 0 {
		b.keeper.latecomers++
	}
}

// onRivalChief merges two teams of the same name. The lesser chief calls, the
// greater admits it, and the lesser resigns, which sends its members over too.
func (b *Bot) onRivalChief(n *note, k int, named bool) {
	switch {
	case n.has(resigned):
	case !outranks(n, b.member.call.rank, b.id):
		b.consider(n, k)
	case named:
		heir := *n
		b.chief.heir = &heir
	default:
		b.chief.owed = true
	}
}

// resign hands the team over, if a better chief has admitted this one.
func (b *Bot) resign() bool {
	heir := b.chief.heir
	if heir == nil {
		return false
	}
	if len(b.team.mates)+len(b.chief.applicants) > 0 {
		b.say(&note{flags: resigned, aim: 1})
	}
	b.nest.forget()
	b.join(heir)
	b.member.calledAt = b.now
	b.team.stampLog.trust(heir)
	b.assume(heir.orders[slices.IndexFunc(heir.orders, func(o order) bool { return o.to == b.id })])
	return true
}

// callTeam broadcasts a call, which admits the applicants and tells of the nest.
func (b *Bot) callTeam(n note) {
	c := &b.chief
	batch := c.applicants[:min(len(c.applicants), maxOrders)]
	for _, a := range batch {
		n.orders = append(n.orders, b.admit(a))
	}
	b.replan()
	n.site, n.aim = c.site, b.team.plan.level
	if b.role == keeper {
		b.keeperCall(&n, batch)
	}
	c.applicants = slices.Delete(c.applicants, 0, len(batch))
	if c.rallying {
		n.flags |= rally
		ground := b.memory.at(b.nest.at).stock
		n.stock, n.stocked = plus(n.stock, ground), stockedLevel(ground, n.aim)
		if b.role == keeper { // It will pick up the rest.
			n.stocked = min(n.stocked, n.aim+1)
		}
		if b.atNest() {
			n.flags |= beacon
		}
	}
	n.rank, c.owed = b.rank(), false
	b.say(&n)
	b.member.call, b.member.calledAt = n, b.now
	if n.has(clearing) {
		b.stepAside()
	}
}

func (b *Bot) admit(a applicant) order {
	b.team.find(a.id).role = seeker // It may have been counted before.
	job := climber
	if b.role == keeper {
		job = b.chooseRole(a)
	}
	m := b.team.find(a.id)
	*m = mate{id: a.id, role: job, level: a.level, native: a.native, deadline: b.now + answerTime}
	switch job {
	case fetcher:
		m.deadline = b.now + slowBeat + grace
	case donor:
		m.deadline = b.now + (wire.StartingFood+2)*step
	default:
		if b.role == captain {
			m.deadline += grace
		}
	}
	return order{to: a.id, role: job}
}

// moveNest makes the chief's own tile the nest.
func (b *Bot) moveNest() {
	b.nest.pin(b.at)
	b.team.doubt()
	b.chief.site++
	b.chief.rallying = true
	b.member.call.flags |= rally
}

// lead is a captain's turn: it decides whether the team gathers or meets, and
// otherwise climbs like the rest.
func (b *Bot) lead() {
	c := &b.chief
	switch {
	case b.resign():
		return
	case b.Style == Colony && !c.forkFailed && b.team.plan.recruits > 0 && b.now-max(c.since, b.team.shortAt) > 2*answerTime:
		b.becomeKeeper()
		b.keep()
		return
	case !c.rallying && b.suppliedForClimb():
		b.moveNest()
		c.owed, c.since = true, b.now
	case c.rallying && b.needsMoreGathering():
		c.rallying, c.owed, b.climber.foraging = false, true, false
	}
	if c.owed || len(c.applicants) > 0 || b.awaitsWalkers() {
		b.tell(b.status())
		return
	}
	b.climb()
}

// suppliedForClimb reports whether the team holds all the stones and food that it will need.
func (b *Bot) suppliedForClimb() bool {
	p := b.team.plan
	if p.recruits > 0 || p.level == 1 || b.climberFlags()&fed == 0 {
		return false
	}
	fedMates := b.team.count(func(m *mate) bool { return m.level >= p.level && m.flags&fed != 0 })
	return fedMates >= wire.Winners-1 && plus(b.team.stones(), b.pocket).Covers(stonesLeft(p.level))
}

// needsMoreGathering reports whether the next ritual cannot be held without gathering more.
func (b *Bot) needsMoreGathering() bool {
	p := b.team.plan
	if p.recruits > 0 || b.climber.foraging {
		return true
	}
	if !b.atNest() || !b.fresh() || b.risen || b.now-b.climber.roseAt < settleTime {
		return false
	}
	held := plus(plus(b.team.stones(), b.pocket), b.here().stock)
	return !held.Covers(recipe(p.level).Stones)
}

func (b *Bot) awaitsWalkers() bool {
	c := &b.chief
	if !c.rallying || !b.atNest() || b.now-b.member.calledAt < beaconInterval {
		return false
	}
	if b.now-c.askedAt < 2*beaconInterval {
		return true
	}
	walking := b.team.count(func(m *mate) bool { return m.flags&ready == 0 })
	return walking > 0 && b.now-c.since < b.walkTime()
}

// walkTime is about the longest that a player needs to reach the nest.
func (b *Bot) walkTime() units { return units(b.size.Width+b.size.Height)*5 + 60 }
