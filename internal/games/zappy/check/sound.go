package check

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// A call is a broadcast that was sent, or may have been.
type call struct {
	k        *conn // Nil for a ghost's.
	at       ref   // Its order, or a ghost's pbc.
	text     []byte
	from, to micros
	rank     micros // Orders it among the others.
	sign     int32
	sure     bool
	poses    []pose
	blamed   bool // It has its finding on delivery.
}

// A listener judges what players hear.
type listener struct {
	*checker
	calls []call
	ends  []micros // The latest end among the calls up to each.
	echo  bool     // Senders hear themselves.
	heard []bool   // Of the calls in the present player's window.
}

func (c *checker) judgeSounds() {
	l := listener{checker: c}
	l.listCalls()
	l.findEchoes()
	for _, k := range c.players() {
		l.listen(k)
	}
}

func (l *listener) listCalls() {
	tapped := map[string][]call{} // By their texts, the calls of connections that are no known player.
	for _, k := range l.players() {
		for i := range k.orders {
			if o := &k.orders[i]; o.Verb == wire.Broadcast && (o.fate == done || o.mayHaveActed()) {
				b := l.callOf(k, i)
				if l.calls = append(l.calls, b); k.player == nil {
					tapped[string(b.text)] = append(tapped[string(b.text)], b)
				}
			}
		}
	}
	for i := range l.signs {
		g := &l.signs[i]
		if g.tag != wire.Pbc || g.claimed || g.doubted || g.who < 0 {
			continue
		}
		twins := tapped[string(l.slice(g.text))]
		if slices.ContainsFunc(twins, func(b call) bool { return b.from <= l.seen[i]+l.slack && b.to+l.patience >= l.seen[i] }) {
			continue
		}
		b := call{at: g.ref, text: l.slice(g.text), from: l.soonest[i] - l.clock.longest(7, l.seen[i], l.seen[i]), to: l.seen[i], rank: l.seen[i], sign: int32(i)}
		if p := l.cast[g.who]; p.conn == nil {
			b.sure, b.poses = !l.staged(cueSound), []pose{l.ghostPose(p, int32(i))}
			if at, ok := p.tileDuring(instant(momentOf(i))); !ok || at != b.poses[0].Point {
				b.poses = nil
			}
		}
		l.calls = append(l.calls, b)
	}
	slices.SortStableFunc(l.calls, func(a, b call) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.sign, b.sign)) })
	var end micros
	for _, b := range l.calls {
		end = max(end, b.rank)
		l.ends = append(l.ends, end)
	}
}

func (l *listener) callOf(k *conn, i int) call {
	o := &k.orders[i]
	_, text := wire.ParseCommand(l.text(o.sent))
	b := call{k: k, at: o.sent, text: text, from: l.at(o.sent), to: l.at(o.reply), sign: o.sign, sure: o.acted()}
	if b.rank = b.to; !b.sure {
		_, b.to = l.doubtBounds(k, i)
		b.to = min(b.to, l.left(k))
		b.rank = min(b.rank, b.from+l.clock.longest(7*float64(o.ahead+1), b.from, b.from))
	}
	if k.player != nil && b.sure && l.at(o.sent) > l.from {
		b.poses = k.player.during(o)
	}
	if o.sign >= 0 {
		b.rank = l.seen[o.sign]
		if g := &l.signs[o.sign]; b.sure && !bytes.Equal(l.slice(g.text), text) && !sameText(l.slice(g.text), text) {
			l.fault(ruleBroadcastDelivery, g.ref, "a broadcast's text is changed", quoted(text), "", o.sent)
			b.blamed = true
		}
	}
	return b
}

// sameText allows for quotes that a server takes off.
func sameText(heard, sent []byte) bool {
	return bytes.Equal(heard, sent) || len(sent) > 2 && sent[0] == '"' && sent[len(sent)-1] == '"' && bytes.Equal(heard, sent[1:len(sent)-1])
}

// findEchoes infers whether a sender hears itself.
func (l *listener) findEchoes() {
	const sample = 50
	echoed, silent := none, 0
	echoes := 0
	for i := 0; i < len(l.calls) && echoes+silent < sample; i++ {
		b := &l.calls[i]
		if b.k == nil || !b.sure || b.to+l.patience > min(l.left(b.k), l.horizon) || l.hasTwin(i) {
			continue
		}
		first, _ := slices.BinarySearch(b.k.notices, b.at)
		notices := b.k.notices[first:]
		limit := sort.Search(len(notices), func(n int) bool { return l.at(notices[n]) > b.to+l.slack+l.stall })
		if n := slices.IndexFunc(notices[:limit], func(r ref) bool { return sameText(l.message(r), b.text) }); n >= 0 {
			echoed, echoes = notices[n], echoes+1
		} else {
			silent++
		}
	}
	if l.echo = echoes > silent; l.echo {
		l.prefer(ruleBroadcastSender, false, echoed, anySound, "a sender hears its own broadcast", "only ok")
	} else if silent > 0 {
		l.pass(ruleBroadcastSender)
	}
}

// hasTwin reports whether another player said the same at about the same time.
func (l *listener) hasTwin(i int) bool {
	b := &l.calls[i]
	return slices.ContainsFunc(l.calls[max(0, i-200):min(len(l.calls), i+200)], func(other call) bool {
		return other.k != b.k && other.to+l.slack+l.stall >= b.from && other.from <= b.to+l.slack+l.stall && bytes.Equal(other.text, b.text)
	})
}

func (l *listener) message(r ref) []byte {
	if l.lines[r].form != wire.ReplyMessage {
		return nil
	}
	_, text, _ := bytes.Cut(l.text(r), []byte{','})
	return wire.Trim(text)
}

// listen pairs each message that a player got with a broadcast, and finds those that it did not get.
func (l *listener) listen(k *conn) {
	born := max(l.joined(k), 0)
	first, _ := slices.BinarySearch(l.ends, born-2*l.patience)
	limit := sort.Search(len(l.calls), func(i int) bool { return l.calls[i].rank > min(l.left(k), l.end())+2*l.patience })
	calls := l.calls[first:max(limit, first)]
	l.heard = append(l.heard[:0], make([]bool, len(calls))...)
	var strays []ref
	next, last := 0, -1
	for _, r := range k.notices {
		if l.lines[r].form != wire.ReplyMessage {
			continue
		}
		for next < len(calls) && (l.heard[next] || calls[next].k == k && !l.echo || calls[next].rank+2*l.patience < l.at(r) || calls[next].to+l.patience < l.at(r)) {
			next++
		}
		i := l.following(k, r, calls, last)
		if i < 0 {
			i = l.source(k, r, calls, next)
		}
		if i >= 0 {
			l.heard[i], last = true, i
			l.judgeDirection(k, r, calls, i)
		} else {
			strays = append(strays, r)
		}
	}
	for _, r := range strays {
		l.judgeStray(k, r, calls)
	}
	for i := range calls {
		l.judgeDelivery(k, &calls[i], l.heard[i])
	}
}

// owed reports whether a player must have been sent a broadcast.
func (l *listener) owed(k *conn, b *call) bool {
	present := k.admit != none && l.at(k.admit)+l.slack < b.from || k.admit == none && len(k.heard) > 0 && l.at(k.heard[0])+l.patience < b.from
	return b.sure && b.k != k && (b.k != nil || k.player != nil) && present && !k.deaf && b.to+l.patience < min(l.left(k), l.horizon)
}

// following returns the broadcast after the last one heard, if a message is plainly of that, or -1.
func (l *listener) following(k *conn, r ref, calls []call, last int) int {
	i := last + 1
	for i < len(calls) && calls[i].k == k && !l.echo {
		i++
	}
	if last < 0 || i == len(calls) || l.heard[i] {
		return -1
	}
	if b, at := &calls[i], l.at(r); !b.sure || b.k == k || b.from > at || b.to+l.slack+l.stall+l.lag < at || !bytes.Equal(l.message(r), b.text) {
		return -1
	}
	return i
}

// source returns the broadcast that a message is of, or -1.
func (l *listener) source(k *conn, r ref, calls []call, next int) int {
	const reach = 4096
	text, at := l.message(r), l.at(r)
	best := -1
	for i := next; i < min(len(calls), next+reach) && calls[i].rank <= at+2*l.patience; i++ {
		b := &calls[i]
		if l.heard[i] || b.from > at+l.slack || b.to+l.patience < at || b.to+l.slack < l.joined(k) || !sameText(text, b.text) || b.k == k && !l.echo {
			continue
		}
		// One that the player need not have got is taken only if it is the nearer.
		if best < 0 || abs(b.rank-at) < abs(calls[best].rank-at) {
			best = i
		}
		if b.sure && b.k != k && (k.admit != none && l.at(k.admit) < b.from) && b.to+l.slack+l.stall+l.lag >= at || b.rank > at {
			break
		}
	}
	return best
}

func (l *listener) judgeStray(k *conn, r ref, calls []call) {
	at := l.at(r)
	near := sort.Search(len(calls), func(i int) bool { return calls[i].rank >= at-2*l.patience })
	best, twin, rivals := -1, false, 0
	for i := near; i < min(len(calls), near+4096) && calls[i].rank <= at+2*l.patience; i++ {
		b := &calls[i]
		if !l.heard[i] && b.k != k && b.sure && b.from <= at+l.slack && sameText(l.message(r), b.text) {
			l.heard[i] = true // It was passed over for a twin.
			return
		}
		if b.from > at+l.slack || b.to+l.patience < at {
			continue
		}
		if !b.sure && (len(b.text) == 0 || sameText(l.message(r), b.text)) || b.k == k && sameText(l.message(r), b.text) && l.lines[r].n == 0 {
			return
		}
		rivals += b2i(b.k != k && b.to+l.slack+l.stall+l.lag >= at)
		twin = twin || sameText(l.message(r), b.text)
		if !l.heard[i] && b.k != k && b.sure && b.to >= l.joined(k) && (best < 0 || abs(b.rank-at) < abs(calls[best].rank-at)) {
			best = i
		}
	}
	switch {
	case l.cued(at, cueSound, cueTell) || l.doubtfulStart(at):
	case best >= 0 && (!twin || l.lines[r].n == unreadable) && (l.closed || l.gui != nil || resembles(l.message(r), calls[best].text)):
		b := &calls[best]
		if l.heard[best] = true; !b.blamed && l.lines[r].n != unreadable {
			l.fault(ruleBroadcastDelivery, r, "a broadcast's text is changed", quoted(b.text), "", b.at)
		}
		if b.blamed = true; rivals == 1 {
			l.judgeDirection(k, r, calls, best)
		}
	case l.told(at) && !l.gui.garbled[wire.Pbc] && (l.closed || l.checked[ruleGUIEvents] > 0 && !l.failed[ruleGUIEvents]) && l.lines[r].n != unreadable:
		l.fault(ruleBroadcastDelivery, r, "a player hears a broadcast twice, or one that nobody sent", "one message for each broadcast", "")
	}
}

// doubtfulStart reports whether a notice may be of a command sent before the log began.
func (c *checker) doubtfulStart(at micros) bool {
	return at < c.at(0)+c.patience+c.clock.longest(2*wire.RitualUnits, 0, 0) && slices.ContainsFunc(c.players(), func(k *conn) bool { return k.hello == none })
}

func resembles(heard, sent []byte) bool { return len(heard) > 0 && bytes.HasPrefix(sent, heard) }

func (l *listener) judgeDelivery(k *conn, b *call, heard bool) {
	switch {
	case heard && b.k != k && !b.blamed:
		l.pass(ruleBroadcastDelivery)
	case !heard && !b.blamed && l.owed(k, b) && !l.twinTookIt(k, b):
		b.blamed = true
		l.fault(ruleBroadcastDelivery, b.at, "a player does not hear a broadcast", "a message for "+l.who(k), "none for "+l.quote(b.at))
	}
}

// twinTookIt reports whether the player got as many messages with that text as it was owed, around that time.
func (l *listener) twinTookIt(k *conn, b *call) bool {
	from, to := b.from-2*l.patience, b.to+2*l.patience
	owed := 0
	first := sort.Search(len(l.calls), func(i int) bool { return l.calls[i].rank >= from-l.patience })
	for i := first; i < len(l.calls) && l.calls[i].rank <= to+l.patience; i++ {
		if other := &l.calls[i]; bytes.Equal(other.text, b.text) && other.k != k {
			if !l.owed(k, other) {
				return true
			}
			owed++
		}
	}
	return l.echo && owed > 1
}

// posesAt returns the poses in which a player may have been when a notice was written.
func (l *listener) posesAt(p *player, r ref) []pose {
	k := p.stepsBefore(r)
	if k > 0 && p.steps[k-1].to > l.at(r) {
		return nil
	}
	last := k
	for n := k; n < min(len(p.steps), k+2) && p.steps[n].from <= l.at(r); n++ {
		s := &p.steps[n]
		// The move that is running may have acted, and so may one whose line follows at once.
		if s.to <= l.at(r)+l.slack || !l.actsLate && (n == k || s.kind != stepPush && p.steps[k].kind == stepPush) || s.kind >= stepJump {
			last = n + 1
		}
	}
	return p.poses[k : last+1]
}

func (l *listener) judgeDirection(k *conn, r ref, calls []call, i int) {
	heard, b := int(l.lines[r].n), &calls[i]
	if heard == unreadable {
		return
	}
	if b.k == k {
		l.expect(ruleSoundDirection, heard == 0 || l.explainedByTwin(k, r, calls, i), r, "a sender hears itself from elsewhere", `"message 0"`)
		return
	}
	if k.player == nil || l.at(r) < l.from || l.at(r) > l.to {
		return
	}
	fair, exact, known := l.directions(l.posesAt(k.player, r), b)
	switch {
	case !known:
	case fair.Has(heard):
		l.pass(ruleSoundDirection)
		if exact.Has(heard) || !l.explainedByTwin(k, r, calls, i) {
			l.prefer(ruleSoundSectors, exact.Has(heard), r, anySound, "sounds are sorted into other sectors", directionsText(exact, exact.Has(heard)))
		}
	case l.explainedByTwin(k, r, calls, i) || l.cued(l.at(r), cueTeleport):
	default:
		from, to := b.poses[0], l.posesAt(k.player, r)[0]
		l.fault(ruleSoundDirection, r, "K is not the side that the sound comes from",
			fmt.Sprintf("%s for a sound from %s heard on %s", directionsText(fair, false), l.tileText(from.Point), l.poseText(to)), "", b.at)
	}
}

// directions returns what a grader accepts and what the reference says, for all the poses that the two may have had.
func (l *listener) directions(poses []pose, b *call) (fair, exact wire.Sounds, known bool) {
	for _, p := range poses {
		for _, sender := range b.poses {
			if !p.known() || !sender.placed {
				return 0, 0, false
			}
			fair |= l.size.FairSounds(p.Point, p.facing, sender.Point)
			exact |= 1 << l.size.Sound(p.Point, p.facing, sender.Point)
		}
	}
	return fair | exact, exact, fair != 0
}

// explainedByTwin reports whether a message fits another broadcast of the same text, with which it may have been confused.
func (l *listener) explainedByTwin(k *conn, r ref, calls []call, i int) bool {
	const reach = 256
	at, heard := l.at(r), int(l.lines[r].n)
	for j := max(0, i-reach); j < min(len(calls), i+reach); j++ {
		b := &calls[j]
		if j == i || b.from > at+l.slack || b.to+l.slack+l.stall+l.lag < at || !bytes.Equal(b.text, calls[i].text) {
			continue
		}
		if b.k == k {
			if heard == 0 && l.echo {
				return true
			}
			continue
		}
		if k.player == nil {
			return true
		}
		if fair, _, known := l.directions(l.posesAt(k.player, r), b); !known || fair.Has(heard) {
			return true
		}
	}
	return false
}

func directionsText(set wire.Sounds, skip bool) string {
	if skip {
		return ""
	}
	var words []string
	for k := range 9 {
		if set.Has(k) {
			words = append(words, strconv.Itoa(k))
		}
	}
	return strings.Join(words, " or ")
}
