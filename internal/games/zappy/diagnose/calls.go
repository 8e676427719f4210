package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
)

// calls remembers the latest broadcasts, because a listener is not told who sent one.
type calls struct {
	last    call // The latest that the server carried out.
	pending [32]call
	next    int
}

type call struct {
	by   *player
	text string
	time int64
}

func (c *calls) made(p *player, text string, now moment) { c.last = call{p, text, now.time} }

// sent notes a command, since a capture may show the listeners' lines before the GUI's.
func (c *calls) sent(p *player, text string) {
	c.pending[c.next%len(c.pending)], c.next = call{by: p, text: text}, c.next+1
}

// sender returns who sent a text, or nil if that is not certain.
func (c *calls) sender(text []byte, listener *player, now moment) (by *player) {
	if c.last.time == now.time && c.last.by != listener && c.last.text == string(text) {
		return c.last.by
	}
	for _, sent := range &c.pending {
		if sent.by != nil && sent.by != listener && sent.text == string(text) {
			if by != nil && by != sent.by {
				return nil
			}
			by = sent.by
		}
	}
	return by
}

func (s *Study) heard(t *talk, l *line, text []byte) {
	by, p := s.calls.sender(text, t.player, s.now), t.player
	if by == nil || p == nil {
		t.hearing.pending = false
		return
	}
	if l.from, l.rival = by.id, by.team != p.team; l.rival {
		return
	}
	if l.n == 0 {
		t.summoned = s.now
	}
	t.hearing.heard(t, l)
}

// hearing is how a player moved after its teammates' latest calls.
type hearing struct {
	pending bool // It has not moved since the call.
	call    moment
	side    uint8
	caller  game.Player

	moves [16]response
	count int
}

// A response is the first move that a player sent after a call.
type response struct {
	side uint8
	verb wire.Verb
}

func (h *hearing) heard(t *talk, l *line) {
	if l.from != h.caller {
		h.count = 0 // With several callers, we cannot tell which one it follows.
	}
	moving := false
	for _, a := range t.queue {
		moving = moving || a.verb >= wire.Forward && a.verb <= wire.Left
	}
	h.pending, h.call, h.side, h.caller = !moving && l.n >= 1 && l.n <= 8, l.moment, uint8(l.n), l.from
}

// away reports whether a move leads away from that side.
func (r response) away() bool {
	ahead, right := wire.Bearing(int(r.side))
	return right < 0 && r.verb == wire.Right || right > 0 && r.verb == wire.Left || right == 0 && ahead < 0 && r.verb == wire.Forward
}

func (h *hearing) moved(p *player, verb wire.Verb, now moment) {
	if !h.pending {
		return
	}
	r := response{h.side, verb}
	h.moves[h.count%len(h.moves)], h.count, h.pending = r, h.count+1, false
	if h.count >= len(h.moves) && r.away() && h.steersAway() {
		if found := p.team.habits.note(soundMisread, p.id, h.call); found != nil {
			found.clue(h.call, "%s heard %s from side %d, which is %s", phrase.Player(p.id), phrase.Player(h.caller), r.side, sides[r.side])
			found.clue(now, "%s sent %s", phrase.Player(p.id), phrase.Quote(verb.String()))
		}
	}
}

var sides = [9]string{
	"on its tile", "ahead", "ahead on its left", "on its left", "behind on its left",
	"behind it", "behind on its right", "on its right", "ahead on its right",
}

// steersAway reports whether the latest moves depend on the side alone, as those of a
// follower do, and mostly lead the wrong way. A player who ignores the calls answers one
// side in several ways, or every side in the same way.
func (h *hearing) steersAway() bool {
	var answer [9]wire.Verb
	var used [wire.Verbs]bool
	away, turnsAway := 0, 0
	for _, r := range h.moves {
		if answer[r.side] != wire.NoVerb && answer[r.side] != r.verb {
			return false
		}
		if answer[r.side], used[r.verb] = r.verb, true; r.away() {
			if away++; r.verb != wire.Forward {
				turnsAway++
			}
		}
	}
	steers := used[wire.Left] && used[wire.Right] || used[wire.Forward] && (used[wire.Left] || used[wire.Right]) && turnsAway > 0
	return away >= 5 && steers && (answer[1] == wire.NoVerb || answer[1] == wire.Forward || answer[5] == wire.Forward)
}

const (
	callCheck  = 50  // How often a team's callers are looked at, in time units.
	callPeriod = 100 // A caller broadcasts at least this often.
	longCall   = 800 // So long without an answer is a habit.
)

// calling is how a team has called for partners since its latest advance.
type calling struct {
	callsChecked int64
	ignored      rally // One calls, and nobody comes.
	rivalry      rally // All call.
}

// A rally is the time for which calls brought nobody.
type rally struct {
	time    int64
	began   moment
	level   int
	callers []game.Player
	tiles   []game.Place
}

func (p *player) calls(now moment) bool {
	n := int64(p.stay.tried[wire.Broadcast])
	return n >= 5 && n*callPeriod >= now.time-p.stay.from.time && p.at.Known && !p.frozen
}

// checkCalls looks for players who stand and call, while their partners stay away.
func (t *team) checkCalls(now moment) {
	elapsed := min(now.time-t.callsChecked, 2*callCheck)
	if t.callsChecked = now.time; len(t.stretches) == 0 {
		return
	}
	l := &t.stretches[len(t.stretches)-1].lack
	if l.cause == rising || l.peers < 2 || l.level > 1 && l.cause != apart || l.level == 1 && l.crowd > 1 {
		return
	}
	var callers []*player
	for _, p := range t.living {
		if p.level == l.level && p.calls(now) {
			callers = append(callers, p)
		}
	}
	recipe, _ := wire.RecipeFrom(l.level, false)
	if len(callers) == 0 || l.crowd >= max(2, recipe.Players) {
		return
	}
	r := &t.ignored
	scattered := slices.ContainsFunc(callers, func(p *player) bool { return p.at != callers[0].at })
	if scattered && 3*len(callers) >= 2*l.peers {
		r = &t.rivalry
	} else if l.level == 1 {
		return
	}
	if r.time += elapsed; len(callers) > len(r.callers) {
		r.began, r.level, r.callers, r.tiles = moment{}, l.level, nil, nil
		for _, p := range callers {
			r.callers, r.tiles = append(r.callers, p.id), append(r.tiles, p.at)
			if from := p.before(p.risen); from.after(r.began) {
				r.began = from
			}
		}
	}
}

// judgeCalls adds the habits of a team whose calls were still in vain at the end.
func (h *habits) judgeCalls(t *team) {
	kind, r := allCalling, &t.rivalry
	if r.time < longCall {
		kind, r = callsIgnored, &t.ignored
	}
	if r.time < longCall || h[soundMisread].count > 0 {
		return
	}
	tiles := make([]string, len(r.tiles))
	for i, at := range r.tiles {
		tiles[i] = tileName(at)
	}
	for _, id := range r.callers {
		if found := h.note(kind, id, r.began); found != nil && id == r.callers[0] {
			found.clue(r.began, "%s, at level %d, stood and called on %s", phrase.Players(r.callers), r.level, phrase.List(tiles))
		}
	}
}
