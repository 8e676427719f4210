package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	notHeard       = breaks(ruleBroadcastDelivery, "a player does not hear a broadcast")
	heardFalsely   = breaks(ruleBroadcastDelivery, "a player hears a broadcast twice, or one that nobody sent")
	textChanged    = breaks(ruleBroadcastDelivery, "a broadcast's text is changed")
	soundAstray    = breaks(ruleSoundDirection, "K is not the side that the sound comes from")
	soundNoSide    = breaks(ruleSoundDirection, "K is no direction")
	hearsItself    = differs(ruleBroadcastSender, anySound, "a sender hears its own broadcast")
	otherSectors   = differs(ruleSoundSectors, anySound, "sounds are sorted into other sectors")
	triedWords     = decides(ruleBroadcastDelivery, "a broadcast of several words")
	triedSameTile  = decides(ruleSoundDirection, "a sound from the listener's tile")
	triedFromSide  = decides(ruleSoundDirection, "a sound from the left or the right")
	triedRoundEdge = decides(ruleSoundDirection, "a sound whose shortest way is over the edge of the map")
)

// A call is a broadcast that was sent, or that the GUI was told of.
type call struct {
	act  *act
	sign *sign
}

// air holds the recent calls.
type air struct {
	calls    []call
	lastText string // Of the latest message. Most messages repeat it.
}

func (c call) text() string {
	if c.act != nil {
		return c.act.text
	}
	return c.sign.text
}

// during returns when a call was made. A server may announce it at the end, and deliver it at the start.
func (w *world) during(c call) when {
	if c.act != nil {
		return c.act.at
	}
	return when{from: c.sign.at.from - w.usual(8, c.sign.at.to, c.sign.at.to), to: c.sign.at.to}
}

// sameText allows for quotes that a server takes off, and for runs of blanks that it shortens.
func sameText(a, b string) bool {
	if a == b {
		return true
	}
	words := func(s string) []string { return strings.Fields(strings.Trim(strings.TrimSpace(s), `"`)) }
	return strings.ContainsAny(a+b, " \t\"\r") && slices.Equal(words(a), words(b))
}

func (w *world) addCall(c call) {
	if len(w.calls) == cap(w.calls) {
		w.calls = slices.DeleteFunc(w.calls, func(old call) bool { return w.during(old).to < w.judged-3*w.delay })
	}
	w.calls = append(w.calls, c)
}

func (w *world) callSent(a *act) { w.addCall(call{act: a}) }

func (w *world) callAnnounced(g *sign) { w.addCall(call{sign: g}) }

func (w *world) called(a *act) {
	if a.fate == done {
		w.later(judging, func() { w.judgeCall(a) })
	}
}

func (w *world) heard(p *player, n *notice, text []byte) {
	if string(text) != w.lastText {
		w.lastText = string(text)
	}
	if n.text = w.lastText; n.k != traffic.Unreadable && (n.k < 0 || n.k > 8) {
		w.fail(soundNoSide, n.line, "0 to 8", "")
		n.k = traffic.Unreadable
	}
	p.inbox = append(p.inbox, n)
	w.later(forgetting, func() {
		if p.inbox = p.inbox[1:]; !n.heard {
			w.judgeStrayMessage(p, n)
		}
	})
}

// mayCarry reports whether a message can be of a call at that moment.
func (w *world) mayCarry(n *notice, at *when, late micros) bool {
	return at.from <= n.line.At && at.to+late >= n.line.At
}

// messageOf returns the first message to a player that fits a call and is not used up, or nil.
func (w *world) messageOf(p *player, a *act, fits func(n *notice) bool) *notice {
	first, _ := slices.BinarySearchFunc(p.inbox, a.at.from, func(n *notice, t micros) int { return count(n.line.At >= t)*2 - 1 })
	for _, n := range p.inbox[first:] {
		if n.line.At > a.at.to+w.patience {
			break
		}
		if !n.heard && fits(n) {
			return n
		}
	}
	return nil
}

// judgeCall finds a broadcast in the messages of each player that was there.
func (w *world) judgeCall(a *act) {
	same := func(n *notice) bool { return sameText(n.text, a.text) }
	reported := a.shown != nil && !a.fits(a.shown)
	for _, p := range w.living {
		if p == a.by || !p.present(a.at.from-w.slack, a.at.to+w.patience) || a.at.to+w.patience > min(w.end, w.over) {
			continue
		}
		if n := w.messageOf(p, a, same); n != nil {
			n.heard = true
			if w.pass(ruleBroadcastDelivery); strings.Contains(a.text, " ") {
				w.tried[triedWords] = true
			}
			w.judgeSide(p, n, a)
			continue
		}
		n := w.messageOf(p, a, func(n *notice) bool { return w.mayCarry(n, &a.at, w.lag) && len(w.callsOf(n, w.patience)) == 0 })
		switch {
		case n != nil:
			if n.heard = true; !reported && n.k != traffic.Unreadable {
				w.fail(textChanged, n.line, quoted(a.text), "", a.sent)
			}
			if !slices.ContainsFunc(w.calls, func(c call) bool {
				return c.act != a && (c.act != nil || c.sign.act == nil) && w.mayCarry(n, new(w.during(c)), w.lag)
			}) {
				w.judgeSide(p, n, a)
			}
		case !reported && !w.muddled(a.by, notHeard):
			w.fail(notHeard, a.sent, "a message for "+w.who(p.conn), "none for "+quoted(a.sent.Text), a.reply)
		}
		reported = true
	}
	if w.messageOf(a.by, a, same) == nil && a.at.to+w.patience < min(w.end, a.by.gone.from) {
		w.pass(ruleBroadcastSender)
	}
}

// callsOf returns the calls that a message can be of.
func (w *world) callsOf(n *notice, late micros) (calls []call) {
	for _, c := range w.calls {
		if at := w.during(c); w.mayCarry(n, &at, late) && (c.act == nil && c.sign.act == nil || c.act != nil && c.act.fate != refused) && sameText(n.text, c.text()) {
			calls = append(calls, c)
		}
	}
	return calls
}

// judgeStrayMessage judges a message that no broadcast was owed for.
func (w *world) judgeStrayMessage(p *player, n *notice) {
	at := n.line.At
	if !w.told(at) || n.k == traffic.Unreadable || w.garbled[wire.Pbc] || w.cued(at, at, cueSound, cueTell) {
		return
	}
	calls := w.callsOf(n, w.patience)
	for _, c := range calls {
		switch a := c.act; {
		case a == nil || a.fate != done || a.by != p && (!p.present(a.at.from-w.slack, a.at.to+w.patience) || a.at.to+w.patience > min(w.end, w.over)):
			return
		case a.by == p:
			w.fail(hearsItself, n.line, "only ok", "", a.sent)
			return
		}
	}
	if !slices.ContainsFunc(w.living, func(other *player) bool { return other.conn != 0 && other.hello == nil && w.mayPrecedeLog(other, at) }) &&
		!w.follows(heardFalsely, textChanged, announcements[wire.Broadcast].untold, badAccepted, broadcastRefused, wordsRefused, mergedLost) {
		w.fail(heardFalsely, n.line, "one message for each broadcast", "")
	}
}

// sides returns what a grader accepts and what the reference says, for all the poses that a
// listener and a sender may have had. It returns nothing if one of them is not known.
func (w *world) sides(n *notice, sender func(func(*stay) bool)) (fair, exact wire.Sounds) {
	for listener := n.stay; listener != nil; listener = listener.next {
		for s := range sender {
			if !listener.known() || !s.placed {
				return 0, 0
			}
			from, to := w.geometry.Plain(s.Point), w.geometry.Plain(listener.Point)
			fair |= w.geometry.FairSounds(to, listener.Facing, from)
			exact |= 1 << w.geometry.Sound(to, listener.Facing, from)
		}
		// The move that is running may have acted, and so may one whose line follows at once.
		next := listener.next
		if next == nil || next.began.from > n.line.At || next.began.to > n.line.At+w.slack && next.by != 0 && (listener != n.stay || w.movesLate()) {
			break
		}
	}
	return fair | exact, exact
}

func (w *world) judgeSide(p *player, n *notice, a *act) {
	fair, exact := w.sides(n, a.stays)
	if fair == 0 || n.k == traffic.Unreadable || n.line.At < w.from || p.moving(n.line.At) && (w.known(actsEarly) || p.fogged != nil) {
		w.hindered(ruleSoundDirection, forwardAstray, turnAstray)
		return
	}
	if !exact.Has(n.k) {
		// The message may be of another call with the same text.
		for _, c := range w.callsOf(n, w.lag) {
			var otherFair, otherExact wire.Sounds
			if c.act != nil && c.act.fate == done {
				otherFair, otherExact = w.sides(n, c.act.stays)
			}
			if otherFair == 0 || otherExact.Has(n.k) || c.act != a && otherFair.Has(n.k) {
				return
			}
		}
	}
	from, to := a.first, n.stay
	switch {
	case fair.Has(n.k):
		w.earnSide(n.k, from.Point, to.Point)
		if exact.Has(n.k) {
			w.pass(ruleSoundSectors)
		} else {
			w.fail(otherSectors, n.line, sidesText(exact), "", a.sent)
		}
	case !w.cued(n.at.from, n.at.to, cueTeleport) && !w.follows(soundAstray, pushUntold, notPushed):
		w.fail(soundAstray, n.line, fmt.Sprintf("%s, for a sound from %s heard on %s", sidesText(fair), tileText(from.Point), w.spotText(to.spot)), "", a.sent)
	}
}

func (w *world) earnSide(k int, from, to wire.Point) {
	w.pass(ruleSoundDirection)
	dx, dy := w.geometry.Delta(to, from)
	w.tried[triedSameTile] = w.tried[triedSameTile] || k == 0
	w.tried[triedFromSide] = w.tried[triedFromSide] || k != 0 && k != 1 && k != 5
	w.tried[triedRoundEdge] = w.tried[triedRoundEdge] || dx != from.X-to.X || dy != from.Y-to.Y
}

func sidesText(set wire.Sounds) string {
	var words []string
	for k := range 9 {
		if set.Has(k) {
			words = append(words, strconv.Itoa(k))
		}
	}
	return strings.Join(words, " or ")
}
