package bot

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

const (
	// answerTime is the longest that a chief needs to answer, unless it is in a
	// ritual: it may have to finish a batch that holds a Fork.
	answerTime units = 110
	// stockInterval is the least time between two notes that only tell of stones.
	stockInterval units = 50
)

// seekerState is that of a player with no chief.
type seekerState struct {
	helloAt  units
	hellos   int
	rank     uint8 // As told in the last hello.
	outranks bool  // Somebody else has a better claim to be chief.
}

func newSeeker(hellos int) seekerState { return seekerState{helloAt: longAgo, hellos: hellos} }

// memberState is that of a player with a chief. A chief keeps its own last call here.
type memberState struct {
	call     note
	calledAt units
	breed    bool

	told    note // The last report.
	toldAt  units
	askedAt units // When the player last asked for a beacon that has not come.
}

// review notices what has not been heard for too long.
func (b *Bot) review() {
	b.team.expire(b.now)
	b.replan()
	if b.role == seeker || b.role.leads() {
		return
	}
	patience := beat(&b.member.call) + grace
	if b.role == climber {
		patience += answerTime // A fetcher can be spared, so let it take over.
	}
	if b.now-b.member.calledAt > patience {
		b.leaveTeam()
	}
}

func (b *Bot) leaveTeam() {
	b.role, b.seeker, b.member = seeker, newSeeker(1), memberState{}
	b.team.mates, b.chief = nil, chiefState{}
}

// seek says hello, and becomes chief if nobody has a better claim. A hatchling
// first gives its parent's chief time to answer.
func (b *Bot) seek() {
	s := &b.seeker
	waited := b.now - s.helloAt
	switch {
	case s.helloAt == longAgo || waited > answerTime:
		if s.helloAt != longAgo {
			s.outranks = false
		}
		b.sayHello()
	case !s.outranks && (!b.hatched || s.hellos > 2):
		b.takeCommand()
	case b.hatched && waited < 3*step:
		b.do(wire.Inventory)
	case (b.hatched || b.atNest()) && b.food() >= 3:
		b.look()
	case b.Style == Solo:
		b.gather()
	default:
		b.forage(b.withFood(wish{count: minus(stonesFor(1, 2), b.pocket)}, fetcherFood))
	}
}

func (b *Bot) sayHello() {
	s := &b.seeker
	s.helloAt, s.rank = b.now, b.fitness()
	s.hellos++
	b.chief.applicants = slices.DeleteFunc(b.chief.applicants, func(a applicant) bool { return b.now-a.heardAt > answerTime })
	n := note{rank: s.rank, stock: b.pocket}
	if b.hatched {
		n.flags |= hatched
	}
	if b.Style == Solo {
		n.flags |= neverForks
	}
	b.say(&n)
}

// fitness ranks a would-be chief. One that may fork is better, and best if the
// first ritual's linemate is at hand.
func (b *Bot) fitness() uint8 {
	if b.Style == Solo {
		return 0
	}
	switch t := b.bestTile(linemateWish); {
	case b.level > 1:
		return 1
	case b.pocket[wire.Linemate] > 0:
		return 20
	case t != nil:
		return uint8(max(20-b.commandsTo(t.at), 3))
	}
	return 2
}

func outranks(n *note, rank uint8, id playerID) bool {
	return n.rank > rank || n.rank == rank && n.from < id
}

func (b *Bot) onHello(n *note, k int) {
	switch {
	case b.role.leads():
		b.consider(n, k)
	case b.role != seeker || n.has(hatched):
	case outranks(n, b.claim(), b.id):
		b.seeker.outranks = true
	default:
		b.consider(n, k) // In case this player becomes the chief.
	}
}

// claim returns the rank that others know, or will know, this seeker by.
func (b *Bot) claim() uint8 {
	if b.seeker.helloAt == longAgo {
		return b.fitness()
	}
	return b.seeker.rank
}

func (b *Bot) onCall(n *note, k int) {
	i := slices.IndexFunc(n.orders, func(o order) bool { return o.to == b.id })
	switch {
	case b.role.leads():
		b.onRivalChief(n, k, i >= 0)
		return
	case b.role == seeker && i >= 0 && !n.has(resigned):
		b.join(n)
	case b.role == seeker:
		b.seeker.outranks = true
		return
	case n.from != b.member.call.from:
		return
	case n.has(resigned):
		b.leaveTeam()
		b.seeker.outranks = true
		return
	}
	b.obey(n, k)
	if i >= 0 {
		b.assume(n.orders[i])
	}
}

// join makes the sender of a call this player's chief.
func (b *Bot) join(n *note) {
	b.member = memberState{call: *n, toldAt: b.now, askedAt: longAgo}
	b.team.mates, b.team.stampLog.floor, b.chief = nil, n.stamp, chiefState{}
	if at, known := b.nest.guess(); known {
		b.nest.suspect(at)
	}
}

func (b *Bot) obey(n *note, k int) {
	m := &b.member
	if n.site != m.call.site {
		b.nest.forget()
		b.team.doubt()
		m.told.level = 0
	}
	b.team.stampLog.trust(n)
	// The call came at some time during the running command.
	m.call, m.calledAt = *n, b.now+units(min(b.running().Cost(), wire.Fork.Cost()))
	if n.has(beacon) {
		b.nest.hear(k, b.pose, b.running())
		m.askedAt = longAgo
	}
	if n.role == captain {
		b.onReport(n, k)
		b.role = climber
	}
	if slices.ContainsFunc(n.orders, func(o order) bool { return o.role == climber }) {
		m.told.level = 0 // The newcomer has heard no report yet.
	}
}

func (b *Bot) assume(o order) {
	b.role, b.member.breed = o.role, o.breed && b.Style == Colony
	if b.role == donor && !b.hatched { // A process that the user started never leaves.
		b.role = fetcher
	}
	b.fetcher = fetcherState{leftAt: b.now}
	b.climber.leftAt = b.now
}

func (b *Bot) onReport(n *note, k int) {
	m := b.team.update(n, b.now)
	astray := n.has(ready) && k != 0 && b.atNest() && b.running() != wire.Forward
	if astray {
		m.flags &^= ready
	}
	if b.role.leads() && (astray || n.has(lost)) {
		b.chief.owed, b.chief.askedAt = true, b.now
	}
}

// status returns what the player would say of itself now.
func (b *Bot) status() note {
	n := note{level: b.level, stock: stones(b.pocket)}
	if b.role.climbs() {
		n.flags = b.climberFlags()
	}
	return n
}

// hasNews reports whether teammates need to hear the player's status again.
func (b *Bot) hasNews(status *note) bool {
	m := &b.member
	since := b.now - m.toldAt
	switch {
	case since >= beat(&m.told):
		return true
	case !b.role.climbs():
		return false
	}
	matters := ready
	if !m.call.has(rally) {
		matters = fed
	}
	return status.level != m.told.level || (status.flags^m.told.flags)&matters != 0 ||
		status.stock != m.told.stock && since >= stockInterval && b.member.call.role == captain
}

// report broadcasts the player's status if it is news, and says whether it did.
func (b *Bot) report() bool {
	status := b.status()
	if !b.hasNews(&status) {
		return false
	}
	b.tell(status)
	return true
}

// tell broadcasts a status: as a call, if the player is a chief.
func (b *Bot) tell(status note) {
	b.member.told, b.member.toldAt = status, b.now
	if b.role.leads() {
		b.callTeam(status)
	} else {
		b.say(&status)
	}
}

func (b *Bot) atNest() bool { return b.nest.sure && b.at == b.nest.at }

// goHome walks to the nest, and asks for a beacon when it runs out of clues.
func (b *Bot) goHome() {
	to, known := b.nest.guess()
	switch {
	case b.nest.sure:
		b.walk(to, maxBatch)
	case known && to != b.at:
		b.walk(to, 3)
	case b.nest.passed && !b.fresh():
		b.look()
	case b.nest.passed && b.here().players > crowd:
		b.nest.pin(b.at)
	case b.now-b.member.askedAt > answerTime:
		status := b.status()
		status.flags |= lost
		b.member.askedAt = b.now
		b.tell(status)
	default:
		b.look()
	}
}

func (b *Bot) onEjected() {
	b.member.told.level = 0
	if b.role == keeper {
		b.onKeeperPushed()
	} else {
		b.team.doubt()
	}
}
