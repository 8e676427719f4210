package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// An anchor is a pose after so many steps.
type anchor struct {
	steps int
	pose
}

// A guess is one way to place the GUI's lines so far on the path.
type guess struct {
	anchor
	seed anchor // Where it last learned something.
}

const maxGuesses = 32

// A tracker follows one player.
type tracker struct {
	*checker
	p       *player
	guesses []guess
	next    []guess
	anchors []anchor
	blurs   [][2]int // The first and last poses that a contradiction leaves unknown.
	matched int32    // The last line that fitted.
	shaken  bool     // The guesses stem from a contradiction.
	settled int      // Steps that were surely over before the present line.
}

// follow works out a linked player's poses.
func (c *checker) follow(p *player) {
	t := tracker{checker: c, p: p, guesses: []guess{{}}, anchors: []anchor{{}}}
	p.faults, p.checked = nil, [stepPush + 1]int64{}
	for i := range p.steps {
		p.steps[i].sign = -1
	}
	last := int32(-1)
	for _, i := range p.signs {
		if g := &c.signs[i]; !g.doubted && (g.tag == wire.Ppo || g.tag == wire.Pnw || g.tag == wire.Pin && !c.everyMove) {
			t.see(i)
			last = i
		}
	}
	t.finish(last)
	p.poses = make([]pose, len(p.steps)+1)
	for k, next := 0, 0; k < len(p.poses); k++ {
		if k > 0 {
			p.poses[k] = c.advance(p.poses[k-1], &p.steps[k-1])
		}
		for ; next < len(t.anchors) && t.anchors[next].steps == k; next++ {
			p.poses[k] = t.anchors[next].pose
		}
	}
	for _, blur := range t.blurs {
		clear(p.poses[min(blur[0], blur[1]+1) : blur[1]+1])
	}
}

func (t *tracker) anchor(a anchor) {
	if a.steps >= t.anchors[len(t.anchors)-1].steps {
		t.anchors = append(t.anchors, a)
	}
}

// reach returns the fewest and the most steps that can precede a line.
func (t *tracker) reach(i int32) (least, most int) {
	steps := t.p.steps
	if t.p.fresh && i == t.p.born {
		return 0, 0
	}
	for t.settled < len(steps) && steps[t.settled].to < t.soonest[i]-t.haste {
		t.settled++
	}
	most = t.settled
	for _, h := range t.guesses {
		most = max(most, h.steps)
	}
	for most < len(steps) && steps[most].from <= t.seen[i]+t.haste {
		most++
	}
	return t.settled, most
}

func (t *tracker) see(i int32) {
	g := &t.signs[i]
	stated := pose{t.point(g), g.facing, true}
	least, most := t.reach(i)
	if slices.ContainsFunc(t.p.steps[least:most], func(s step) bool { return s.kind == stepFog }) {
		return // The line may be from within the fog.
	}
	if t.seen[i]+t.slack+t.stall+t.lag > min(t.left(t.p.conn), t.end()) && t.pushedHere(i) {
		return // The log may end before the player hears of this push.
	}
	t.next = t.next[:0]
	if t.size.Contains(stated.Point) {
		for _, h := range t.guesses {
			t.extend(h, stated, least, most)
		}
	}
	if len(t.next) == 0 {
		t.contradict(i, stated, least, most)
		return
	}
	if len(t.next) > maxGuesses {
		return
	}
	t.matched = i
	before := t.guesses[0]
	confirmed := len(t.guesses) == 1 && len(t.next) == 1 && before.known() && t.next[0].seed == before.seed
	t.guesses, t.next = t.next, t.guesses
	if len(t.guesses) > 1 {
		return
	}
	now := t.guesses[0]
	t.shaken = false
	if now.seed != before.seed || len(t.next) > 1 {
		t.anchor(now.seed)
		t.anchor(now.anchor)
	}
	for k := before.steps; k < now.steps && len(t.next) == 1; k++ {
		s := &t.p.steps[k]
		if s.sign = i; confirmed && s.kind <= stepPush {
			t.p.checked[s.kind]++
		}
	}
}

// extend adds every way in which a guess can go on to fit a line.
func (t *tracker) extend(h guess, stated pose, least, most int) {
	last, radius := h.pose, 0 // A push of unknown direction still goes only one tile.
	for ; h.steps <= most; h.steps++ {
		if h.placed {
			last, radius = h.pose, 0
		}
		near := !last.placed || last.Point == stated.Point || radius > 0 && t.size.Distance(last.Point, stated.Point) <= radius
		if h.steps >= least && near && (h.facing == 0 || stated.facing == 0 || h.facing == stated.facing) {
			learned := h
			learned.Point, learned.placed, learned.facing = stated.Point, true, max(h.facing, stated.facing)
			if learned.pose == h.pose {
				t.keep(h)
				return
			}
			learned.seed = learned.anchor
			t.keep(learned)
		}
		if h.steps == most {
			return
		}
		s := &t.p.steps[h.steps]
		h.pose, last.placed = t.advance(h.pose, s), last.placed && s.kind <= stepPush
		radius += b2i(s.kind == stepForward || s.kind == stepPush)
	}
}

func (t *tracker) keep(h guess) {
	if i := slices.IndexFunc(t.next, func(other guess) bool { return other.anchor == h.anchor }); i < 0 {
		t.next = append(t.next, h)
	} else if h.seed.steps > t.next[i].seed.steps {
		t.next[i] = h
	}
}

// contradict reports a line that fits no guess. The line may be false or the
// player may really be there, so both are followed until the next tells.
func (t *tracker) contradict(i int32, stated pose, least, most int) {
	h := slices.MinFunc(t.guesses, func(a, b guess) int { return a.steps - b.steps })
	lost := h.steps
	if !t.shaken {
		if f := t.blame(i, h, stated, most); f != nil {
			t.p.faults = append(t.p.faults, f)
			if f.rule == ruleGUIAnswers {
				t.signs[i].doubted = true
				return
			}
			lost += b2i(len(f.context) > 0) // The step is to blame, so the pose before it stands.
		}
	}
	t.shaken, t.blurs = true, append(t.blurs, [2]int{lost, most})
	t.anchor(anchor{steps: lost})
	old := slices.Clone(t.guesses[:min(len(t.guesses), 2)])
	t.guesses = t.guesses[:0]
	for k := max(least, h.steps); k <= most && t.size.Contains(stated.Point); k++ {
		t.guesses = append(t.guesses, guess{anchor{k, stated}, anchor{k, stated}})
	}
	if len(t.guesses) == 0 {
		t.guesses = append(t.guesses, guess{anchor{steps: h.steps}, anchor{steps: h.steps}})
	}
	t.guesses = append(t.guesses, old...)
}

// blame names the rule that a line shows to be broken, or returns nil if the log may just lack a push.
func (t *tracker) blame(i int32, h guess, stated pose, most int) *finding {
	g, steps := &t.signs[i], t.p.steps[h.steps:most]
	f := &finding{rule: ruleGUIEvents, at: g.ref, gist: g.tag.String() + " puts a player where it is not", expected: t.poseText(h.pose)}
	culprit := 0
	if !t.everyMove { // Any step since the last line may be the wrong one.
		after := h.pose
		for k := range steps {
			after = t.advance(after, &steps[k])
		}
		turned := stated.facing != 0 && after.facing != stated.facing
		culprit = max(slices.IndexFunc(steps, func(s step) bool { return (s.kind == stepLeft || s.kind == stepRight) == turned }), 0)
	}
	shoved := t.nearby(t.pexes, t.seen[i]) && t.size.Contains(stated.Point) && h.placed && t.size.Distance(h.Point, stated.Point) <= 2
	switch {
	case g.tag == wire.Pnw && !t.size.Contains(stated.Point):
		f.rule, f.gist, f.expected = ruleJoinSpawn, "a player is born off the map", "a tile of the map"
	case shoved && (t.seen[i]+t.patience > min(t.left(t.p.conn), t.horizon) || t.p.conn.deaf):
		return nil
	case t.pushedHere(i) && !slices.ContainsFunc(steps, func(s step) bool { return s.kind == stepPush }) && h.facing == stated.facing:
		f.rule, f.gist, f.expected, f.found = ruleEjectPush, gistUntold, `"eject: K" on its connection`, "only "+t.quote(g.ref)
		if t.ejectsNow(i) {
			f.gist, f.expected, f.found = "Eject moves the ejector", t.poseText(h.pose), ""
		}
	case g.asked && (t.everyMove && (len(steps) == 0 || steps[0].to > t.seen[i]) || len(steps) == 0):
		f.rule, f.gist = ruleGUIAnswers, g.tag.String()+" is answered with the wrong place"
	case len(steps) > 0 && steps[culprit].kind <= stepPush:
		after := h.pose
		for k := range culprit + 1 {
			after = t.advance(after, &steps[k])
		}
		s := &steps[culprit]
		f.rule, f.gist = stepRules[s.kind], stepGists[s.kind]
		if s.kind == stepPush && stated.facing != after.facing && (!after.placed || after.Point == stated.Point) {
			f.rule, f.gist = ruleEjectResult, "a pushed player is turned"
		}
		f.expected, f.context = t.poseText(after)+", from "+t.poseText(h.pose), []ref{s.ref}
		if s.order != nil {
			f.context = append(f.context, s.order.sent)
		}
	}
	return f
}

var (
	stepRules = [...]rule{ruleMoveForward, ruleMoveTurn, ruleMoveTurn, ruleEjectPush}
	stepGists = [...]string{
		"Forward does not lead to the tile ahead", "Right does not turn a quarter clockwise",
		"Left does not turn a quarter anticlockwise", "a player is not pushed one tile the way the ejector faces",
	}
)

// pushedHere reports whether the line at i stands with a pex.
func (c *checker) pushedHere(i int32) bool { return c.pexAround(i) != nil }

func (c *checker) pexAround(i int32) *sign {
	const reach = 32
	for _, way := range []int32{-1, 1} {
		for j := i + way; j >= 0 && int(j) < len(c.signs) && abs(j-i) < reach && abs(c.seen[j]-c.seen[i]) <= c.slack; j += way {
			if tag := c.signs[j].tag; tag == wire.Pex {
				return &c.signs[j]
			} else if tag != wire.Ppo && tag != wire.Edi {
				break
			}
		}
	}
	return nil
}

func (t *tracker) ejectsNow(i int32) bool { return t.pexAround(i).who == t.p.index }

// finish catches a last move that was announced with the pose before it.
func (t *tracker) finish(last int32) {
	h := t.guesses[0]
	if len(t.guesses) > 1 {
		t.anchor(anchor{steps: slices.MinFunc(t.guesses, func(a, b guess) int { return a.steps - b.steps }).steps + 1})
		return
	}
	if last < 0 || h.steps == len(t.p.steps) || !h.known() || !t.everyMove {
		return
	}
	s := &t.p.steps[h.steps]
	repeated := h.steps == 0 && last != t.p.born || h.steps > 0 && t.p.steps[h.steps-1].sign != last && t.p.steps[h.steps-1].sign >= 0
	repeated = repeated && t.matched == last
	if repeated && s.kind < stepPush && !s.unanswered && !t.signs[last].asked && t.seen[last] >= s.to-t.slack && t.told(s.to) && t.advance(h.pose, s) != h.pose {
		if f := t.blame(last, h, h.pose, h.steps+1); f != nil {
			t.p.faults = append(t.p.faults, f)
		}
		t.anchor(anchor{steps: h.steps + 1})
	}
}

func (c *checker) poseText(p pose) string {
	switch {
	case p.known():
		return fmt.Sprintf("%s facing %s", c.tileText(p.Point), p.facing)
	case p.placed:
		return c.tileText(p.Point)
	case p.facing.Valid():
		return "a tile facing " + p.facing.String()
	}
	return "a tile of the map"
}

const gistUntold = "a pushed player is not told"
