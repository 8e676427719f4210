package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/games/zappy/wire"
)

// A gui is a connection that has answered GRAPHIC. It judges the form of every line as it comes.
type gui struct {
	*conn
	named  line
	asking sync.Mutex // Held from a request to its answer.

	// The trial's lock guards the rest.
	events  []event              // All lines but bct.
	tiles   map[wire.Point]event // The last bct of each tile.
	lastBct event
}

// An event is a line to a GUI. It does not exist if the line that we waited for did not come.
type event struct {
	line
	tag     wire.Tag
	numbers []int  // The words after the tag, up to the first that is no number. A # is left out.
	rest    string // The team, the text or the result, in the lines that have one.
	exact   bool   // It has exactly the fields of its kind.
}

// number returns the field at that index, or a value that no field has.
func (e event) number(i int) int {
	if i < len(e.numbers) {
		return e.numbers[i]
	}
	return -1 << 30
}

func (e event) point(i int) wire.Point { return wire.Point{X: e.number(i), Y: e.number(i + 1)} }

// stock returns the seven counts from field i on.
func (e event) stock(i int) (stock wire.Stock) {
	for r := range stock {
		stock[r] = int32(e.number(i + r)) //nolint:gosec // A count that wrapped below zero should read as negative.
	}
	return stock
}

// watch connects a GUI, and waits for the end of its greeting.
func (t *trial) watch() *gui {
	g := &gui{conn: t.connect(), tiles: map[wire.Point]event{}}
	g.welcome()
	t.read(func() { g.hear, g.isGUI = g.sort, true })
	if g.named = g.send(wire.Graphic); t.gui == nil {
		t.gui = g
	}
	// A server need not greet, so its silence must do as a sign that it has read the line.
	t.until(grace/4, func() bool { return len(g.events) > 0 || g.lastBct.exists() })
	g.quiet()
	return g
}

// quiet waits until no line has come for a moment, or until it is plain that lines never stop.
func (g *gui) quiet() {
	const moment = 25 * time.Millisecond
	for range 12 {
		seen := 0
		g.t.read(func() { seen = g.received })
		g.t.until(moment, func() bool { return false })
		if g.t.read(func() { seen -= g.received }); seen == 0 {
			return
		}
	}
}

// gather connects a GUI and a player for each team index, in the order that the server can take.
func (t *trial) gather(teams ...int) (players []*player) {
	if !t.known.guiLast && t.known.takesGUI {
		t.watch()
	}
	for _, team := range teams {
		players = append(players, t.join(team))
	}
	if t.known.greetsPlayer && (t.known.guiLast || !t.sound(tellsJoin)) {
		t.introduce(players)
	}
	return players
}

// introduce learns who and where the players are from the greeting of a new GUI.
func (t *trial) introduce(players []*player) {
	g := t.watch()
	var births []event
	t.until(grace, func() bool {
		births = g.after(g.named, wire.Pnw)
		return len(births) >= len(players)
	})
	slices.SortFunc(births, func(a, b event) int { return a.number(0) - b.number(0) })
	if len(births) == len(players) {
		for i, p := range players {
			g.place(p, births[i])
		}
	}
}

// identify learns a new player's number and pose from its pnw.
func (g *gui) identify(p *player) {
	if pnw := g.await(p.named, grace, wire.Pnw, func(e event) bool { return !g.knows(e.number(0)) }); pnw.exists() {
		g.place(p, pnw)
	}
}

func (g *gui) knows(id int) bool {
	return slices.ContainsFunc(g.t.players, func(p *player) bool { return p.id == id })
}

func (g *gui) place(p *player, pnw event) {
	t := g.t
	t.read(func() { p.id = pnw.number(0) })
	if p.born, p.pose = pnw.line, t.poseIn(pnw); t.known.poseByPpo {
		p.pose = t.poseIn(g.about(wire.Ppo, p))
	}
	p.placed = t.size.Contains(p.at)
}

// poseIn reads the pose in a pnw or a ppo.
func (t *trial) poseIn(e event) pose {
	return pose{e.point(1), wire.Facing(max(0, min(9, e.number(3)+t.known.facingShift)))} //nolint:gosec // It is from 0 to 9.
}

const guiTags = `(msz|bct|tna|pnw|ppo|plv|pin|pex|pic|pie|pfk|pdr|pgt|pdi|enw|ebo|edi|sgt|sst|seg|pbc)`

// gluedLine finds the start of a second line in one that has lost its newline.
var gluedLine = regexp.MustCompile(`[0-9 ]` + guiTags + ` #?[0-9]`)

// numberFor returns a number for a word that stands in place of a player's or an egg's number,
// such as a UUID. It returns false if the line has no such number at that index. The lock must be held.
func (t *trial) numberFor(tag wire.Tag, field int, word string) (int, bool) {
	const first, shortest = 1_000_000, 8
	shape := strings.Fields(strings.Replace(shapes[tag], "...", strings.Repeat("#n ", wire.Winners), 1))
	if field+1 >= len(shape) || shape[field+1][0] != '#' || len(word) < shortest {
		return 0, false
	}
	if !slices.Contains(t.names, word) {
		t.names = append(t.names, word)
	}
	return first + slices.Index(t.names, word), true
}

// sort reads a line, and judges its form.
func (g *gui) sort(l line) {
	var parsed wire.GUILine
	parsed.Parse([]byte(l.text))
	if at := gluedLine.FindStringSubmatchIndex; parsed.Tag != wire.NoTag && !parsed.Exact() && at(l.text[3:]) != nil {
		cut := 3 + at(l.text[3:])[2]
		g.t.failLocked(formOf(parsed.Tag), fault{what: parsed.Tag.String() + " does not end in a newline"}, l)
		first, second := l, l
		first.text, second.text = l.text[:cut], l.text[cut:]
		g.sort(first)
		g.sort(second)
		return
	}
	e := event{line: l, tag: parsed.Tag, rest: string(parsed.Text), exact: parsed.Exact()}
	words := strings.Fields(l.text)
	for i, word := range words[min(1, len(words)):] {
		n, err := strconv.Atoi(strings.TrimPrefix(word, "#"))
		ok := err == nil
		if !ok {
			n, ok = g.t.numberFor(e.tag, i, word)
		}
		if !ok {
			break
		}
		e.numbers = append(e.numbers, n)
	}
	if e.tag == wire.Pbc && !e.exact && len(e.numbers) > 0 {
		e.rest = strings.Join(words[2:], " ")
	}
	if e.tag == wire.Pie && len(words) > 3 {
		e.rest = strings.Join(words[3:], " ")
	}
	if g.judgeForm(e, &parsed); e.tag != wire.Bct {
		g.events = append(g.events, e)
		return
	}
	g.t.kept--
	if g.lastBct = e; g.t.size.Contains(e.point(0)) && len(e.numbers) >= 2+int(wire.Resources) {
		g.tiles[e.point(0)] = e
	}
}

// judgeForm finds the faults of gui-format and gui-hash in a line. Lines of other kinds are allowed.
func (g *gui) judgeForm(e event, parsed *wire.GUILine) {
	t := g.t
	// A count below zero may be written as a huge number. That is a fault of whatever lowered it.
	wrapped := e.tag == wire.Bct && len(e.numbers) == 2+int(wire.Resources) && len(strings.Fields(e.text)) == 1+len(e.numbers)
	// Likewise, a facing beyond 4 is a fault of the turn that led to it.
	overturned := e.tag == wire.Ppo && len(e.numbers) == 4 && len(strings.Fields(e.text)) == 5 && e.number(3) > len(facings)
	if e.tag != wire.NoTag && !e.exact && !wrapped && !overturned {
		t.failLocked(formOf(e.tag), fault{what: e.tag.String() + " does not have the fields of its kind", expected: strconv.Quote(shapes[e.tag]), found: e.quoted()}, e.line)
	}
	// The parent of a starting egg is no player, and the subject does not say how to write that.
	orphan := e.tag == wire.Enw && e.number(1) < 0 && strings.HasPrefix(e.text, "enw #")
	if parsed.Bare && !orphan && (e.tag == wire.Pnw || check.HashEverywhere(t.Subject)) {
		c := hashOfActions
		if form := formOf(e.tag); form == formOfJoins {
			c = hashOfJoins
		} else if form == formOfRituals {
			c = hashOfRituals
		}
		t.failLocked(c, fault{what: "the number of a player or an egg is written without #", expected: strconv.Quote(shapes[e.tag]), found: e.quoted()}, e.line)
	}
}

// shapes are the lines of the protocol as the subject writes them.
var shapes = [wire.Tags]string{
	wire.Msz: "msz X Y", wire.Bct: "bct X Y q0 q1 q2 q3 q4 q5 q6", wire.Tna: "tna N", wire.Ppo: "ppo #n X Y O", wire.Plv: "plv #n L",
	wire.Pin: "pin #n X Y q0 q1 q2 q3 q4 q5 q6", wire.Sgt: "sgt T", wire.Sst: "sst T", wire.Pnw: "pnw #n X Y O L N", wire.Pdi: "pdi #n",
	wire.Pgt: "pgt #n i", wire.Pdr: "pdr #n i", wire.Pex: "pex #n", wire.Pbc: "pbc #n M", wire.Pfk: "pfk #n", wire.Pic: "pic X Y L #n ...",
	wire.Pie: "pie X Y R", wire.Enw: "enw #e #n X Y", wire.Ebo: "ebo #e", wire.Edi: "edi #e", wire.Seg: "seg N", wire.Smg: "smg M",
	wire.Suc: "suc", wire.Sbp: "sbp",
}

// formOf returns the case of gui-format that has the lines of a kind.
func formOf(tag wire.Tag) ruleCase {
	switch tag {
	case wire.Pnw, wire.Ebo, wire.Tna, wire.Msz, wire.Sgt:
		return formOfJoins
	case wire.Bct, wire.Ppo, wire.Plv, wire.Pin, wire.Sst, wire.Suc, wire.Sbp:
		return formOfAnswers
	case wire.Pic, wire.Pie, wire.Seg:
		return formOfRituals
	}
	return formOfActions
}

// after returns the events of a kind that came after a line. The lock must be held.
func (g *gui) after(l line, tag wire.Tag) (events []event) {
	for _, e := range g.recent(l) {
		if e.tag == tag {
			events = append(events, e)
		}
	}
	return events
}

// recent returns all the events that came after a line. The lock must be held.
func (g *gui) recent(l line) []event {
	first, _ := slices.BinarySearchFunc(g.events, l.at, func(e event, at time.Duration) int { return int(e.at - at) })
	return g.events[first:]
}

// since is [gui.after] for a caller that does not hold the lock.
func (g *gui) since(l line, tag wire.Tag) (events []event) {
	g.t.read(func() { events = g.after(l, tag) })
	return events
}

// await waits for the first event of a kind after a line. If matches is not nil, the event must satisfy it.
func (g *gui) await(l line, wait time.Duration, tag wire.Tag, matches func(event) bool) (found event) {
	g.t.until(wait, func() bool {
		for _, e := range g.recent(l) {
			if e.tag == tag && (matches == nil || matches(e)) {
				found = e
				break
			}
		}
		return found.exists() || g.hangup.exists()
	})
	return found
}

// request sends a request, and waits until answered says that its answer has come, or until it is
// refused. It returns the request, and the refusal if there was one.
func (g *gui) request(text string, wait time.Duration, answered func(sent line) bool) (sent line, refusal event) {
	g.asking.Lock()
	defer g.asking.Unlock()
	sent = g.send(text)
	g.t.until(wait, func() bool {
		if answered(sent) {
			return true
		}
		for _, e := range g.recent(sent) {
			if e.tag == wire.Sbp || e.tag == wire.Suc || e.text == "ko" {
				refusal = e
				return true
			}
		}
		refusal.line = g.hangup
		return refusal.exists()
	})
	return sent, refusal
}

// ask sends a request, and returns it with the first line of that kind, or else the refusal.
func (g *gui) ask(tag wire.Tag, matches func(event) bool, format string, args ...any) (sent line, reply event) {
	sent, refusal := g.request(fmt.Sprintf(format, args...), patience/2, func(sent line) bool {
		for _, e := range g.after(sent, tag) {
			if matches == nil || matches(e) {
				reply = e
			}
		}
		return reply.exists()
	})
	if !reply.exists() {
		return sent, refusal
	}
	return sent, reply
}

// about asks for the ppo, plv or pin of a player. The event does not exist if the server cannot be asked.
func (g *gui) about(tag wire.Tag, p *player) event {
	if g == nil || !g.t.known.asks[tag] || p.id < 0 {
		return event{}
	}
	g.sync()
	if _, e := g.ask(tag, func(e event) bool { return e.number(0) == p.id }, "%v %s%d", tag, g.t.known.hash[tag], p.id); e.tag == tag {
		return e
	}
	return event{}
}

// sync waits for all that the server has sent to this GUI so far.
func (g *gui) sync() {
	if g.t.known.asks[wire.Msz] {
		g.ask(wire.Msz, nil, "msz")
	} else {
		g.quiet()
	}
}

// locate returns a line that says where a player is, now that it has moved after the given line.
func (t *trial) locate(p *player, moved line) event {
	if t.gui == nil || p.id < 0 {
		return event{}
	}
	if t.known.asks[wire.Ppo] {
		return t.gui.about(wire.Ppo, p)
	}
	its := func(e event) bool { return e.number(0) == p.id }
	if t.gui.await(moved, grace/4, wire.Ppo, its).exists() {
		t.gui.sync()
		pushed := slices.DeleteFunc(t.gui.since(moved, wire.Ppo), func(e event) bool { return !its(e) })
		return pushed[len(pushed)-1]
	}
	if t.known.greetsPlayer {
		fresh := t.watch()
		return fresh.await(fresh.named, grace, wire.Pnw, its)
	}
	return event{}
}

// needGUI ends the trial unless a GUI is connected, and knows these players.
func (t *trial) needGUI(players ...*player) *gui {
	if t.gui == nil || slices.ContainsFunc(players, func(p *player) bool { return !p.placed }) {
		t.need(joinWithGUI, tellsJoin)
		t.giveUp(repeatSame, "The GUI was not told where a player is.")
	}
	return t.gui
}

// expectEvent finds a fault unless each GUI was told of something exactly once, after a line.
// The line must start with the given numbers. It returns the first GUI's event.
func (t *trial) expectEvent(c ruleCase, guis []*gui, cause line, what string, tag wire.Tag, numbers ...int) (first event) {
	for i, g := range guis {
		g.await(cause, grace, tag, nil)
		g.sync()
		events, to := g.since(cause, tag), ""
		if i > 0 {
			to = " to the second GUI"
		}
		switch {
		case len(events) == 0:
			t.fail(c, fault{what: what + " is not announced" + to, expected: strconv.Quote(shapes[tag]), found: "no " + tag.String()}, cause)
		case len(events) > 1:
			t.fail(c, fault{what: what + " is announced more than once" + to, expected: "one " + tag.String(), found: strconv.Itoa(len(events))}, cause, events[0].line, events[1].line)
		case !events[0].exact && len(events[0].numbers) < len(numbers):
			t.skip(c, blockedBy("gui-format", tag.String()+" lacks fields"))
		case !matchesNumbers(events[0], numbers):
			f := fault{what: tag.String() + " has wrong values" + to, expected: fillShape(tag, numbers), found: events[0].quoted()}
			t.fail(c, f, cause, events[0].line)
		default:
			if t.hold(c); i == 0 {
				first = events[0]
			}
			continue
		}
		break
	}
	return first
}

// anyNumber stands for a field that may have any value.
const anyNumber = -1 << 31

func matchesNumbers(e event, numbers []int) bool {
	for i, n := range numbers {
		if n != anyNumber && e.number(i) != n {
			return false
		}
	}
	return true
}

// fillShape writes a line of the protocol with its first fields filled in.
func fillShape(tag wire.Tag, numbers []int) string {
	words := strings.Fields(shapes[tag])
	for i, n := range numbers {
		if n != anyNumber {
			words[i+1] = strings.TrimRight(words[i+1][:1], "XYOLNTiq") + strconv.Itoa(n)
		}
	}
	return strconv.Quote(strings.Join(words, " "))
}
