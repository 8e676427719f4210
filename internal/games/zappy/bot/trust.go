package bot

// A rival can repeat a signed word, from another tile or in another game. Three
// rules make that harmless:
//
//   - Each sender's stamps must rise. Broadcasts reach everybody at once, so a
//     player has heard the original of whatever was said since its birth.
//   - A player obeys a chief only from the call that names it. Its name is
//     random, so that call is newer than the player.
//   - A report counts only if it is signed for that chief and stamped later than
//     that call.
//
// What is left is a hello or a call from before the hearer was born, which can
// earn one answer and nothing else.

const maxSenders = 4096

// A stampLog remembers the stamps that a player has heard.
type stampLog struct {
	latest map[playerID]uint64
	clock  uint64 // The highest stamp sent or trusted.
	floor  uint64 // Reports up to this stamp may be older than the player.
}

// isNew reports whether a note is newer than any from its sender, and remembers it.
func (l *stampLog) isNew(n *note) bool {
	if n.stamp <= l.latest[n.from] {
		return false
	}
	if l.latest == nil || len(l.latest) >= maxSenders {
		l.latest, l.floor = make(map[playerID]uint64), l.clock
	}
	l.latest[n.from] = n.stamp
	return true
}

func (l *stampLog) trust(n *note) { l.clock = max(l.clock, n.stamp) }

func (l *stampLog) next() uint64 {
	l.clock++
	return l.clock
}

// overhear takes in a broadcast that came from direction k.
func (b *Bot) overhear(k int, word []byte) {
	n, signed := b.signer.read(word, b.member.call.from)
	if b.Style == Raider {
		b.followRivals(k, signed)
		return
	}
	if !signed || n.from == b.id || !b.team.stampLog.isNew(&n) {
		return
	}
	switch {
	case n.role == seeker:
		b.onHello(&n, k)
	case n.role.leads():
		b.onCall(&n, k)
	case b.role != seeker && n.stamp > b.team.stampLog.floor:
		b.team.stampLog.trust(&n)
		b.onReport(&n, k)
	}
}

// say signs and broadcasts a note about the player itself.
func (b *Bot) say(n *note) {
	n.from, n.stamp, n.role, n.level = b.id, b.team.stampLog.next(), b.role, b.level
	b.broadcast(b.signer.write(n, b.member.call.from))
}
