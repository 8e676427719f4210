package check

import (
	"bytes"
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

const (
	referenceMaxRate = 10_000
	maxAnswerDelay   = 10 * second
	maxAnswerSearch  = 100_000 // Lines.
	maxOutstanding   = 20      // Requests. With more, the GUI may not be keeping up.
)

// A request is one line from a GUI.
type request struct {
	ref        ref
	tag        wire.Tag
	wellFormed bool
	bare       bool
	id, n      int32
	x, y       int32
	answer     int // The index of the sign that answers it, or -1.
	due        wire.Tag
	strict     bool // Whether the specification, and not just the reference, says what is due.
	free       bool // Whether any answer will do.
}

func (c *checker) readRequests(s *screen) {
	var l wire.GUILine
	for _, r := range s.said {
		l.ParseRequest(c.text(r))
		s.requests = append(s.requests, request{
			ref: r, tag: l.Tag, wellFormed: l.Exact(), bare: l.Bare, answer: -1,
			id: int32(l.Player), n: int32(l.Number), x: int32(l.At.X), y: int32(l.At.Y),
		})
		if l.Tag == wire.Sst && s.firstSst == none {
			s.firstSst = r
		}
	}
}

// A life is when one GUI was told of a player.
type life struct{ born, died ref }

func (s *screen) lives() map[int32]life {
	lives := map[int32]life{}
	for i := range s.signs {
		g := &s.signs[i]
		if !event(g.tag) || !numbered[g.tag] || g.tag >= wire.Pic {
			continue
		}
		l, known := lives[g.id]
		switch {
		case !known:
			l = life{g.ref, afterAll}
		case g.tag == wire.Pnw: // The number is used again, so who has it is never sure.
			l = life{afterAll, afterAll}
		}
		if g.tag == wire.Pdi && l.born != afterAll {
			l.died = g.ref
		}
		lives[g.id] = l
	}
	return lives
}

// settleDue works out what a request should get.
func (c *checker) settleDue(s *screen, q *request, lives map[int32]life) {
	text := c.text(q.ref)
	words := len(bytes.Fields(text))
	q.due, q.strict = q.tag, true
	switch {
	case len(wire.Trim(text)) != len(text) && words > 0:
		q.free = true
	case q.tag == wire.NoTag:
		q.due, q.strict = wire.Suc, words > 0
	case !q.wellFormed:
		q.due, q.strict = wire.Sbp, words == requestWords[q.tag]
	case q.tag == wire.Bct && !modelled(c.size), q.tag == wire.Sst && c.flags.LockSpeed:
		q.free = true
	case q.tag == wire.Bct && !c.size.Contains(wire.Point{X: int(q.x), Y: int(q.y)}), q.tag == wire.Sst && q.n < 1:
		q.due = wire.Sbp
	case q.tag == wire.Sst && q.n > referenceMaxRate:
		q.due, q.strict = wire.Sbp, false
	case numbered[q.tag]:
		const improbable = 999
		l, known := lives[q.id]
		switch {
		case !known && (q.id < 0 || q.id >= improbable || s.early && !s.garbled[wire.Pnw] && len(lives) >= len(c.players())):
			q.due = wire.Sbp
		case !known || l.born > q.ref:
			q.free = true
		case l.died < q.ref:
			q.due, q.strict = wire.Sbp, false
		}
		q.strict = q.strict && !q.bare
	}
}

var requestWords = [wire.Tags]int{wire.Msz: 1, wire.Bct: 3, wire.Mct: 1, wire.Tna: 1, wire.Ppo: 2, wire.Plv: 2, wire.Pin: 2, wire.Sgt: 1, wire.Sst: 2}

func complaint(tag wire.Tag) bool { return tag == wire.Suc || tag == wire.Sbp }

// An answerer finds the answers on one GUI's connection, where events look just like them.
type answerer struct {
	*checker
	s      *screen
	lives  map[int32]life
	from   int // No answer is still to be found before this sign.
	census int
	short  int // How many fewer complaints there are than bad requests.
}

func (c *checker) pairRequests(s *screen) {
	if len(s.requests) == 0 {
		return
	}
	a := answerer{checker: c, s: s, lives: s.lives()}
	last := none
	for i := range s.signs {
		if complaint(s.signs[i].tag) {
			a.short, last = a.short-1, s.signs[i].ref
		}
	}
	for i := range s.requests {
		q := &s.requests[i]
		if c.settleDue(s, q, a.lives); complaint(q.due) && q.ref < last {
			a.short++
		}
	}
	for i := range s.requests {
		a.find(i)
	}
}

func (a *answerer) find(n int) {
	signs, q := a.s.signs, &a.s.requests[n]
	a.from = max(a.from, sort.Search(len(signs), func(i int) bool { return signs[i].ref > q.ref }))
	since := a.at(q.ref)
	if a.from > 0 {
		since = max(since, a.at(signs[a.from-1].ref))
	}
	lookalike := -1 // A line of the kind asked for, where a complaint is due.
	for i := a.from; i < min(len(signs), a.from+maxAnswerSearch) && a.at(signs[i].ref) < since+maxAnswerDelay; i++ {
		g := &signs[i]
		switch {
		case g.asked:
		case complaint(g.tag) && a.belongsLater(n, g, lookalike):
			a.short--
			a.claim(q, lookalike, since)
			return
		case complaint(g.tag) || (!complaint(q.due) || q.free) && a.answers(q, i):
			a.claim(q, i, since)
			return
		case g.tag == q.tag && a.at(g.ref) < since+300*millisecond && (complaint(q.due) && lookalike < 0 && a.improvises(q, g) || a.invented(g)):
			lookalike = i
			if !complaint(q.due) {
				a.claim(q, i, since)
				return
			}
		case q.tag == wire.Mct && g.tag == wire.Bct && complaint(q.due) && lookalike < 0:
			lookalike = i
		}
	}
	a.claim(q, lookalike, since)
}

// improvises reports whether a line may be what a server made of a bad request.
func (a *answerer) improvises(q *request, g *sign) bool {
	return !numbered[g.tag] || g.id == q.id || !q.wellFormed
}

// invented reports whether a line is about a player who never does anything else.
func (a *answerer) invented(g *sign) bool {
	_, known := a.lives[g.id]
	return numbered[g.tag] && !known && a.s.early && !a.s.garbled[wire.Pnw] && len(a.lives) >= len(a.players())
}

// belongsLater reports whether a complaint is for a later request, this one having been ignored.
func (a *answerer) belongsLater(n int, g *sign, lookalike int) bool {
	q := &a.s.requests[n]
	if complaint(q.due) && a.short <= 0 {
		return false
	}
	for _, later := range a.s.requests[n+1 : min(n+maxOutstanding, len(a.s.requests))] {
		waited := a.at(later.ref) - a.at(q.ref)
		switch {
		case later.ref > g.ref || !complaint(later.due):
		case complaint(q.due):
			answered := lookalike >= 0 && a.s.signs[lookalike].ref < later.ref
			if answered || waited > 20*millisecond || later.due == g.tag && q.due != g.tag {
				return true
			}
		case waited > 300*millisecond && a.short >= 0 && !q.free && !numbered[q.tag]:
			return true
		}
	}
	return false
}

func (a *answerer) answers(q *request, i int) bool {
	g := &a.s.signs[i]
	switch q.tag {
	case wire.Mct:
		for a.census < len(a.s.censuses) && a.s.censuses[a.census].first < i {
			a.census++
		}
		return a.census < len(a.s.censuses) && a.s.censuses[a.census].first == i || g.tag == wire.Bct && (g.doubted || !modelled(a.size))
	case wire.Sst:
		return g.tag == wire.Sst && (g.n == q.n || len(a.screens) == 1) || g.tag == wire.Sgt && (i >= a.s.greeting || g.n == q.n)
	case wire.Bct:
		return g.tag == wire.Bct && (g.doubted || g.x == q.x && g.y == q.y)
	default:
		return g.tag == q.tag && (g.doubted || g.id == q.id)
	}
}

func (a *answerer) claim(q *request, i int, since micros) {
	if q.answer = i; i < 0 {
		return
	}
	signs, size := a.s.signs, 1
	switch g := &signs[i]; {
	case g.tag == wire.Tna:
		size = len(a.s.teamsFrom(a.checker, i))
	case q.tag == wire.Mct && !complaint(q.due) && g.tag == wire.Bct && !g.doubted:
		size = max(a.size.Area(), 1)
	case a.invented(g):
		g.doubted = true
	}
	for j := range size {
		signs[i+j].asked = true
	}
	if a.at(signs[i].ref) < since+300*millisecond && !complaint(q.due) || complaint(signs[i].tag) {
		a.from = i + size
	}
}

// judgeRequests judges the kind of each answer. The world's model judges what it says.
func (c *checker) judgeRequests(s *screen) {
	last := -1
	for i, q := range s.requests {
		if q.answer >= 0 && !statement(s.signs[q.answer].tag) {
			last = i
		}
	}
	outstanding := count(s.requests[last+1:], func(q request) bool { return q.answer < 0 })
	lives := map[int32]life{}
	if len(s.requests) > 0 {
		lives = s.lives()
	}
	for i := range s.requests {
		switch q := &s.requests[i]; {
		case q.answer >= 0:
			c.judgeAnswerTo(s, q, lives)
		case q.free || s.deaf:
		case q.tag == wire.Mct && q.wellFormed && c.judgeScatteredMap(s, q):
		case i < last && c.at(s.signs[s.requests[last].answer].ref) < c.at(q.ref)+maxAnswerDelay:
			c.file(c.ignored(q))
		case outstanding <= maxOutstanding:
			c.waits = append(c.waits, wait{s.conn, q.ref, 0, c.ignored(q)})
		}
	}
	for i := s.greeting; i < len(s.signs); i++ {
		if g := &s.signs[i]; g.tag == wire.Sgt && !g.doubted && g.asked && c.timed {
			c.judgeRate(g)
		}
	}
}

func (q *request) broken() rule {
	if q.strict {
		return ruleGUIAnswers
	}
	return ruleGUIRequests
}

func (q *request) dueText() string {
	if q.due == wire.Mct {
		return "a bct for every tile"
	}
	return quoted(layouts[q.due])
}

func (c *checker) ignored(q *request) *finding {
	f := &finding{rule: q.broken(), at: q.ref, gist: q.tag.String() + " is not answered", expected: q.dueText(), found: "no answer to " + c.quote(q.ref)}
	if complaint(q.due) {
		f.gist = "a bad request is not answered"
	}
	if c.lines[q.ref].split {
		f.rule, f.gist = ruleLineFraming, "a request that arrives in pieces is lost"
	}
	said := c.conns[c.lines[q.ref].conn].said
	for i, _ := slices.BinarySearch(said, q.ref); i > 0 && c.at(q.ref)-c.at(said[i-1]) <= sameWrite; i-- {
		if c.lines[said[i-1]].merged || c.lines[said[i-1]].split {
			f.rule, f.gist = ruleLineFraming, "only the first request of a write is answered"
		}
	}
	return f
}

func (c *checker) judgeAnswerTo(s *screen, q *request, lives map[int32]life) {
	g := &s.signs[q.answer]
	wrong := func(gist string) *finding { return c.fault(q.broken(), g.ref, gist, q.dueText(), "", q.ref) }
	switch {
	case q.free:
	case complaint(q.due) && g.tag == q.due:
		c.pass(q.broken())
	case complaint(q.due) && complaint(g.tag):
		wrong("a bad request gets " + g.tag.String() + " in place of " + q.due.String())
	case complaint(q.due):
		if f := wrong("a request with a bad parameter is answered"); !q.wellFormed && q.strict {
			f.bug = bugGUINumbers
		}
	case complaint(g.tag) && (numbered[q.tag] && lives[q.id].died < g.ref || c.at(g.ref) >= c.over-c.patience):
	case complaint(g.tag) && c.lines[q.ref].split:
		c.fault(ruleLineFraming, g.ref, "a request that arrives in pieces is refused", q.dueText(), "", q.ref)
	case complaint(g.tag) && q.bare:
		wrong("a request without # is refused")
	case complaint(g.tag):
		wrong(q.tag.String() + " is refused, though written as the protocol shows it")
	case numbered[q.tag] && g.id != q.id && !s.garbled[g.tag]:
		wrong(q.tag.String() + " is answered about another player")
	default:
		c.judgeValue(s, q, g)
	}
}

func (c *checker) judgeValue(s *screen, q *request, g *sign) {
	switch {
	case g.doubted:
	case q.tag == wire.Sst && g.n != q.n && len(c.screens) == 1:
		c.fault(ruleGUIAnswers, g.ref, "sst sets another speed than it was given", fmt.Sprintf(`"sst %d"`, q.n), "", q.ref)
		g.doubted = true
	case q.tag == wire.Sst && g.tag == wire.Sgt:
		c.fault(ruleGUIAnswers, g.ref, "sst is answered with sgt", fmt.Sprintf(`"sst %d"`, q.n), "", q.ref).bug = bugSstReply
	case q.tag == wire.Tna:
		teams := s.teamsFrom(c, q.answer)
		c.judgeTeams(teams, q.answer+len(teams) < len(s.signs) || c.at(g.ref)+c.patience < c.end())
	default:
		c.pass(q.broken())
	}
}

func (c *checker) judgeRate(g *sign) {
	short, long := c.clock.units(c.at(g.ref)-c.patience, c.at(g.ref))
	if g.n <= 0 || unitOf(int(g.n)) < short || unitOf(int(g.n)) > long {
		c.fault(ruleGUIAnswers, g.ref, "sgt is not the server's speed", fmt.Sprintf(`"sgt %.0f"`, float64(second)/short), "")
	}
}

// judgeScatteredMap judges an answer to mct that is not one whole run of bct,
// and reports whether there was one.
func (c *checker) judgeScatteredMap(s *screen, q *request) bool {
	first, _ := slices.BinarySearchFunc(s.signs, q.ref, func(g sign, r ref) int { return int(g.ref - r) })
	tiles, last, run, longest := map[[2]int32]bool{}, q.ref, 0, 0
	for _, g := range s.signs[first:min(len(s.signs), first+4*c.size.Area()+1000)] {
		if run++; g.tag != wire.Bct {
			run = 0
		} else if c.size.Contains(wire.Point{X: int(g.x), Y: int(g.y)}) {
			tiles[[2]int32{g.x, g.y}] = true
		}
		if run > longest {
			longest, last = run, g.ref
		}
	}
	switch {
	case len(tiles) == c.size.Area() && 2*longest < c.size.Area():
		return true
	case longest < max(c.size.Area()/4, 4):
		return false
	case last != s.signs[len(s.signs)-1].ref || c.at(last)+c.patience < min(c.horizon, c.at(s.closed)):
		c.fault(ruleGUIAnswers, last, "mct does not list every tile once", fmt.Sprintf("%d different tiles", c.size.Area()), fmt.Sprintf("a run of %d bct", longest), q.ref)
	}
	return true
}

// roundTrips returns how long a GUI waited for the answers that no event resembles.
func (c *checker) roundTrips(s *screen) []micros {
	var trips []micros
	idle := none // The answer after which no request was waiting.
	for _, q := range s.requests {
		if q.answer < 0 {
			continue
		}
		g := &s.signs[q.answer]
		if !statement(g.tag) && q.ref > idle && !s.deaf {
			trips = append(trips, c.at(g.ref)-c.at(q.ref))
		}
		idle = g.ref
	}
	return trips
}
