package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A player's own connection gives its moves and pushes in their exact order, so its path
// follows from where it was born. The GUI's lines are checked against that path. They may be
// missing or repeated, so each need only fit some point that is not behind the last one's.

var (
	forwardAstray = breaks(ruleMoveForward, "Forward does not lead to the tile ahead")
	turnAstray    = breaks(ruleMoveTurn, "Right or Left does not turn a quarter that way")
	otherNorth    = differs(ruleMoveAxes, anyAxes, "north is towards y+1")

	triedStep  = decides(ruleMoveForward, "a step")
	triedWrap  = decides(ruleMoveForward, "a step over the edge of the map")
	triedRight = decides(ruleMoveTurn, "Right")
	triedLeft  = decides(ruleMoveTurn, "Left")
)

// A spot is a pose, as far as it is known. A facing of 0 is not known.
type spot struct {
	traffic.Pose
	placed bool
}

func (s spot) known() bool { return s.placed && s.Facing.Valid() }

// A stay is the time from one change of a player's pose to the next.
type stay struct {
	spot
	of      *player
	index   int
	began   *when
	by      witness // The action that began it, or 0 if that may have been anything.
	act     *act
	push    *notice
	next    *stay
	fog     bool // The player may be anywhere while it lasts.
	blurred bool // A contradiction leaves it unknown.
	seen    bool // A line to the GUI showed it.
	fixed   bool // It is on its tile's list, and no longer changes.
}

// A track is a player's path, from the oldest stay that may still matter.
type track struct {
	oldest, last *stay
	milestones   []*stay // See [track.cutPast].
	unsure       []*act
	fogged       *when // The fog that has not ended yet.

	guesses     []guess
	unconfirmed witness // The actions between the last line that fitted and the guesses.
	dispute     *dispute
}

// A guess is one way to place the GUI's lines so far on the path.
type guess struct {
	root  *stay
	trail []spot // From the root on. The last is where the latest line stood.
	at    *stay
	rebel bool // It believes the line in dispute.
}

func (g *guess) spot() spot { return g.trail[len(g.trail)-1] }

// A dispute is a line that fitted no guess. The next line tells whether it was false.
type dispute struct {
	line     *sign
	actions  witness
	from     spot
	expected spot
	step     *stay
	// turnedByPush means that only a push can explain the facing in the line.
	turnedByPush bool
}

func (w *world) beginTrack(p *player) {
	s := &stay{of: p, began: &p.born}
	p.oldest, p.last, p.guesses = s, s, []guess{{root: s, at: s, trail: []spot{{}}}}
	w.later(placing, func() { w.placeStay(nil, s) })
}

func (w *world) step(p *player, s *stay) {
	before := p.last
	s.of, s.index, before.next, p.last = p, before.index+1, s, s
	w.later(placing, func() { w.placeStay(before, s) })
	w.later(forgetting, func() { w.forgetStay(s) })
}

func (w *world) moved(a *act) {
	p := a.by
	switch by := map[bool]witness{true: byForward, false: byTurn}[a.Verb == wire.Forward]; {
	case a.fate != done:
	case a.first != a.last && w.known(actsEarly): // A push came during the move, and either may have been first.
		for s := a.first.next; s != nil; s = s.next {
			w.blur(s)
		}
		w.fog(p, &a.at)
	default:
		w.step(p, &stay{began: &a.at, by: by, act: a})
	}
}

// fog says that a player may have made any moves in a period.
func (w *world) fog(p *player, at *when) {
	w.step(p, &stay{began: at, fog: true})
	w.step(p, &stay{began: at})
}

func (w *world) beginFog(p *player, from micros) {
	if p.fogged == nil {
		p.fogged = &when{from: from, to: traffic.Forever}
		w.step(p, &stay{began: p.fogged, fog: true})
	}
	p.fogged.from = min(p.fogged.from, from)
}

func (w *world) endFog(p *player, by micros) {
	if p.fogged != nil {
		p.fogged.to = by
		w.step(p, &stay{began: p.fogged})
		p.fogged = nil
	}
}

// located takes a ppo or a pnw. A ghost is known to stand still only on a server that announces every move.
func (w *world) located(p *player, g *sign) {
	stated := spot{traffic.Pose{Point: g.At, Facing: g.Facing}, w.geometry.Contains(g.At)}
	switch {
	case p.conn != 0:
		w.later(linking, func() { w.follow(p, g, stated) })
	case w.style.Moves != traffic.Yes:
	case p.last.spot != stated || p.last.blurred:
		at := g.at
		at.stated = false
		w.step(p, &stay{spot: stated, began: &at, seen: true})
	}
}

// unsettle forgets where the ghosts on a tile are, since an Eject may have moved them unannounced.
func (w *world) unsettle(ejector *player, g *sign) {
	for i := 0; i < len(w.living) && w.ghosts > 0; i++ {
		p := w.living[i]
		if p.conn == 0 && p != ejector && p.last.placed && (ejector == nil || ejector.conn != 0 || !ejector.last.placed || ejector.last.Point == p.last.Point) {
			w.step(p, &stay{began: &g.at})
		}
	}
}

// advance returns where a stay is, given the one before. A push goes the given way, if that is known.
func (w *world) advance(from spot, s *stay, way wire.Facing) spot {
	switch {
	case s.by == byTurn && !from.Facing.Valid():
	case s.by == byTurn && s.act.Verb == wire.Right:
		from.Facing = from.Facing.Right()
	case s.by == byTurn:
		from.Facing = from.Facing.Left()
	case s.by == byForward && from.known():
		from.Point = w.geometry.Ahead(from.Pose, 1, 0)
	case s.by == byPush && from.placed && way.Valid():
		from.Point = w.geometry.Ahead(traffic.Pose{Point: from.Point, Facing: way}, 1, 0)
	case s.by == 0:
		return spot{}
	default:
		return spot{Pose: traffic.Pose{Facing: from.Facing}}
	}
	return from
}

// covers reports whether a stay may have been in progress at a moment.
func (s *stay) covers(at *when) bool {
	return !at.before(s.began) && (s.next == nil || !s.next.began.before(at))
}

// staysAt yields the stays that may have been in progress at a moment.
func (p *player) staysAt(at *when) func(yield func(*stay) bool) {
	return func(yield func(*stay) bool) {
		for s := p.oldest; s != nil && (s == p.oldest || !at.before(s.began)); s = s.next {
			if (s.next == nil || !s.next.began.before(at)) && !yield(s) {
				return
			}
		}
	}
}

// mayBeOn reports whether a player may have stood on a tile at a moment.
func (p *player) mayBeOn(tile wire.Point, at *when) bool {
	for s := range p.staysAt(at) {
		if !s.placed || s.Point == tile {
			return true
		}
	}
	return false
}

// isOn reports whether a player surely stood on a tile at a moment.
func (p *player) isOn(tile wire.Point, at *when) bool {
	for s := range p.staysAt(at) {
		if !s.placed || s.Point != tile {
			return false
		}
	}
	return p.born.before(at) && at.before(&p.gone)
}

// moving reports whether a player has a move that may have run at that time without an answer.
func (p *player) moving(at micros) bool {
	return p.fogged != nil && p.fogged.from <= at || slices.ContainsFunc(p.acts, func(a *act) bool {
		return a.Verb >= wire.Forward && a.Verb <= wire.Left && a.sent.At <= at
	})
}

// movesLate reports whether the traffic has shown that a move has its effect only with its reply.
// Otherwise a move that is still running may have been made already.
func (w *world) movesLate() bool {
	return w.style.Moves == traffic.Yes && !w.known(actsEarly) && w.lateEffects > 4*w.earlyEffects
}

// join adds a guess to a list. Guesses that have met again can no longer be told apart, so they lose their trails.
func join(guesses []guess, h guess) []guess {
	for i, other := range guesses {
		if other.at == h.at && other.spot() == h.spot() {
			guesses[i] = guess{root: h.at, at: h.at, trail: []spot{h.spot()}, rebel: h.rebel || other.rebel}
			return guesses
		}
	}
	return append(guesses, h)
}

// extend adds every way in which a guess can go on to fit a line. It reports false if there are too many.
func (w *world) extend(found []guess, first guess, g *sign, stated spot) ([]guess, bool) {
	const mostGuesses = 128
	var room [2][4]guess
	now, next := append(room[0][:0], first), room[1][:0]
	for s := first.at; len(now) > 0; s, now, next = s.next, next, now[:0] {
		for _, h := range now {
			at := h.spot()
			fits := s.covers(&g.at) && (!at.placed || at.Point == stated.Point) && (at.Facing == 0 || stated.Facing == 0 || at.Facing == stated.Facing)
			if fits && (at.known() || stated.Facing == 0) {
				found = join(found, h)
				continue
			} else if fits {
				found = join(found, guess{root: s, at: s, trail: []spot{stated}, rebel: h.rebel})
			}
			if s.next == nil || g.at.before(s.next.began) {
				continue
			}
			// A push may go any way.
			for way := wire.North; way == wire.North || way <= wire.West && s.next.by == byPush && at.placed; way++ {
				next = join(next, guess{h.root, append(slices.Clip(h.trail), w.advance(at, s.next, way)), s.next, h.rebel})
			}
		}
		if len(found)+len(next) > mostGuesses {
			return nil, false
		}
	}
	return found, true
}

// fitting returns the guesses after a line, or false if it tells nothing, since it may be from within a fog.
func (w *world) fitting(p *player, g *sign, stated spot) (found []guess, clear bool) {
	for s := range p.staysAt(&g.at) {
		if s.fog && (g.Tag != wire.Pnw || !p.newborn) {
			return nil, false
		}
	}
	if g.Tag == wire.Pnw && p.newborn && p.hello.At > w.from && p.oldest.index == 0 {
		return []guess{{root: p.oldest, at: p.oldest, trail: []spot{stated}}}, stated.placed
	}
	clear = true
	for i := 0; i < len(p.guesses) && stated.placed && clear; i++ {
		found, clear = w.extend(found, p.guesses[i], g, stated)
	}
	return found, clear
}

func (w *world) follow(p *player, g *sign, stated spot) {
	found, clear := w.fitting(p, g, stated)
	switch {
	case !clear || !stated.placed && !slices.ContainsFunc(p.guesses, func(h guess) bool { return h.spot().placed }):
		return
	case len(found) == 0:
		w.contradict(p, g, stated)
		return
	case p.dispute != nil && slices.ContainsFunc(found, func(h guess) bool { return h.rebel != found[0].rebel }):
	case p.dispute != nil:
		w.decide(p, found[0].rebel)
		for i := range found {
			found[i].rebel = false
		}
	}
	if p.guesses = found; len(found) == 1 {
		w.confirm(p, g)
	}
}

// followPin checks the tile in a pin. Where moves are not announced, it is the only check of them.
func (w *world) followPin(p *player, g *sign) {
	stated := spot{traffic.Pose{Point: g.At}, w.geometry.Contains(g.At)}
	if found, clear := w.fitting(p, g, stated); p.conn == 0 || !clear || len(found) > 0 || p.dispute != nil || w.mayBePushed(p, g) || w.mistaken(p) {
		return
	}
	all := inPin
	if w.style.Moves != traffic.Yes {
		all |= p.unconfirmed | w.suspectSteps(p, g, stated).actions
	}
	switch culprit := w.blame(all); {
	case w.follows(statementFaults[wire.Pin][0], forwardAstray, pushAstray, pushUntold) && culprit == inPin:
	case culprit == inPin:
		w.fail(statementFaults[wire.Pin][count(g.asked)], g.line, w.spotText(w.suspectSteps(p, g, stated).from), "")
	case culprit != 0:
		w.fail(actionFaults[culprit], g.line, "a tile that the player's moves lead to", "")
	}
}

// confirm gives the stays their poses, once only one guess is left.
func (w *world) confirm(p *player, g *sign) {
	h := &p.guesses[0]
	all, s := inPpo|p.unconfirmed, h.root
	for i, at := range h.trail {
		if !s.fixed && !w.blamed(inPpo) {
			s.spot, s.seen = at, s.seen || s == h.at || !w.blamed(actions&^(byForward-1))
		}
		if i > 0 {
			all |= s.by
			w.earnStep(s, h.trail[i-1], at)
		}
		s = s.next
	}
	if w.agree(all); len(h.trail) == 2 && h.at.act != nil && !g.asked && w.style.Moves == traffic.Yes {
		w.effectTime(h.at.act, g)
	}
	p.unconfirmed, p.guesses[0] = 0, guess{root: h.at, at: h.at, trail: []spot{h.spot()}}
}

func (w *world) earnStep(s *stay, from, to spot) {
	switch {
	case s.by == byTurn && s.act.Verb == wire.Right:
		w.earn(triedRight)
	case s.by == byTurn:
		w.earn(triedLeft)
	case s.by == byForward && abs(to.X-from.X)+abs(to.Y-from.Y) > 1:
		w.earn(triedWrap)
	case s.by == byForward && to.Y != from.Y && w.geometry.Height > 2:
		w.expect(!w.geometry.NorthUp, otherNorth, s.act.reply, "y-1", s.act.sent)
		fallthrough
	case s.by == byForward:
		w.earn(triedStep)
	}
}

// suspectSteps finds the actions that may have put a player where a line says that it is.
func (w *world) suspectSteps(p *player, g *sign, stated spot) *dispute {
	h := slices.MinFunc(p.guesses, func(a, b guess) int { return a.at.index - b.at.index })
	d := &dispute{line: g, from: h.spot(), expected: h.spot()}
	for s := h.at.next; s != nil && !g.at.before(s.began); s = s.next {
		// Where every move is announced, the line is about the first move that has had none.
		if d.step != nil && !s.began.before(&g.at) && (w.style.Moves == traffic.Yes || g.Tag == wire.Pin) {
			break
		}
		d.actions, d.expected, d.step = d.actions|s.by, w.advance(d.expected, s, 0), s
	}
	if turned := stated.Facing != 0 && d.expected.Facing != stated.Facing; !turned {
		d.actions &^= byTurn
	} else if d.actions&byTurn != 0 {
		d.actions = byTurn
	} else {
		d.actions, d.turnedByPush = 0, d.actions&byPush != 0
	}
	return d
}

// mayBePushed reports whether the log may lack the notice of a push, or a move's answer, that would explain a line.
func (w *world) mayBePushed(p *player, g *sign) bool {
	t := g.line.At
	return p.moving(t) || (!p.present(t, t+w.patience) || t+w.patience > w.end) && w.ejectionNear(p, &g.at)
}

// contradict takes a line that fits no guess. The line may be false, or the player may really
// be there, so both are followed until the next line tells.
func (w *world) contradict(p *player, g *sign, stated spot) {
	if p.dispute != nil {
		w.decide(p, true)
		if i := slices.IndexFunc(p.guesses, func(h guess) bool { return h.rebel }); i >= 0 {
			p.guesses = p.guesses[i:]
		}
	}
	d := w.suspectSteps(p, g, stated)
	if d.actions |= p.unconfirmed; d.actions&byPush == 0 && d.from.Facing == stated.Facing && w.ejectionNear(p, &g.at) && stated.placed && w.geometry.Distance(d.from.Point, stated.Point) == 1 {
		d.actions = byUntoldPush
	}
	for i := range p.guesses {
		p.guesses[i].rebel = false
	}
	if excused := w.mayBePushed(p, g) || w.cued(g.at.from, g.at.to, cueTeleport) || w.mistaken(p); excused {
		p.guesses = nil
	} else {
		p.dispute, p.guesses = d, p.guesses[:min(len(p.guesses), 4)]
	}
	for s := p.oldest; s != nil && !g.at.before(s.began); s = s.next {
		now := s.covers(&g.at) || s.next == nil
		if !s.seen && !s.fixed || now && (d.step == nil || d.actions == byUntoldPush || s.next == nil && !s.seen) {
			w.blur(s)
		}
		if now {
			p.guesses = append(p.guesses, guess{root: s, at: s, trail: []spot{stated}, rebel: p.dispute != nil})
		}
	}
	if p.unconfirmed = 0; len(p.guesses) == 0 {
		p.guesses = []guess{{root: p.last, at: p.last, trail: []spot{{}}}}
	}
}

// blur makes a stay's pose unknown, even if it is already on its tile's list.
func (w *world) blur(s *stay) {
	if s.blurred = true; s.fixed && s.placed {
		s.spot, w.astray = spot{}, append(w.astray, s)
	}
}

// decide ends a dispute. If moved is false, the player went on as if the line had not come.
func (w *world) decide(p *player, moved bool) {
	d, all := p.dispute, inPpo
	// Two wrong turns can add up to two right ones, so a known fault comes first.
	if p.dispute = nil; moved && d.actions != 0 || w.blamed(d.actions) {
		all = d.actions
	}
	if moved && d.turnedByPush {
		w.fail(pushTurns, d.line.line, "it to keep its facing", "")
		return
	}
	g, culprit := d.line, w.blame(all)
	var context []*traffic.Line
	if d.step != nil && d.step.act != nil {
		context = []*traffic.Line{d.step.act.sent, d.step.act.reply}
	} else if d.step != nil && d.step.push != nil {
		context = []*traffic.Line{d.step.push.line}
	}
	switch culprit {
	case 0:
	case inPpo:
		if f := statementFaults[wire.Ppo][count(g.asked)]; !w.follows(f, pushUntold) {
			w.fail(f, g.line, w.spotText(d.expected), "", context...)
		}
	case byUntoldPush:
		w.fail(pushUntold, g.line, `"eject: K" on its connection`, "only "+quoted(g.line.Text))
	default:
		if f := actionFaults[culprit]; culprit == byTurn || !w.follows(f, pushUntold) {
			w.fail(f, g.line, w.spotText(d.expected)+", from "+w.spotText(d.from), "", context...)
		}
	}
}

// placeStay fixes a stay, and adds it to its tile. One that no line showed follows from the one before.
func (w *world) placeStay(before, s *stay) {
	if s.fixed = true; !s.seen && before != nil {
		s.spot = w.advance(before.spot, s, w.pushWay(before, s))
		switch {
		case w.blamed(byTurn) && s.by == byTurn, s.by == byPush && w.known(pushTurns):
			s.Facing = 0
		case w.blamed(s.by&(byForward|byPush)) || w.blamed(inPpo):
			s.placed = false
		}
	}
	if s.blurred || s.fog {
		s.spot = spot{}
	}
	if before != nil && (!s.placed || !before.placed || s.Point != before.Point) {
		s.of.lastMove = min(s.began.to, w.now)
	}
	if s.placed {
		t := w.tile(s.Point)
		t.stays = append(w.recent(t.stays), s)
	} else {
		w.astray = append(w.recent(w.astray), s)
	}
}

func (w *world) spotText(s spot) string {
	switch {
	case s.known():
		return fmt.Sprintf("%s facing %s", tileText(s.Point), s.Facing)
	case s.placed:
		return tileText(s.Point)
	case s.Facing.Valid():
		return "a tile next to it, facing " + s.Facing.String()
	}
	return "a tile of the map"
}
