package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// A player is a connection that has joined a team. It has one command under way at a time,
// unless an experiment says otherwise, so that faults of the queue do not show.
type player struct {
	*conn
	team  string
	named line // The team's name, as we sent it.
	// slots and size are the lines of the handshake.
	slots, size line

	id     int  // Its number for GUIs, or -1.
	born   line // Its pnw.
	placed bool // Whether pose is known. It is kept up to date from the player's own moves.
	pose
	carried wire.Stock // The stones that it has taken and not set.

	// The trial's lock guards the rest.
	messages, pushes []line
	death            line
	mortal           bool // The experiment expects it to die.
}

// A pose is where a player stands and which way it faces, in the server's own coordinates.
type pose struct {
	at     wire.Point
	facing wire.Facing
}

// An answer is the line that answers a command. It does not exist if there was none.
type answer struct {
	line
	wire.Reply
	sent   line
	extras []line // Other lines that came for the same command.
}

func (a answer) ok() bool { return a.Kind == wire.ReplyOK }
func (a answer) ko() bool { return a.Kind == wire.ReplyKO }

// took returns the time from the command to its answer. The true time cannot be longer.
func (a answer) took() time.Duration { return a.at - a.sent.at }

// parse reads a line to a player. It understands wrong capital letters, which are charged elsewhere.
func parse(l line) wire.Reply {
	text := l.text
	for _, start := range []string{"ok", "ko", wire.Underway, "Current level"} {
		if len(text) >= len(start) && strings.EqualFold(text[:len(start)], start) {
			text = start + text[len(start):]
		}
	}
	return wire.ParseReply([]byte(text))
}

// knock names a team on a new connection, and reports whether the server let it in.
func (t *trial) knock(team string) (*player, bool) {
	p := &player{conn: t.connect(), team: team, id: -1}
	p.welcome()
	p.named = p.send(team)
	return p, p.admitted()
}

// admitted reads the answer to a team's name. Two lines of numbers let a player in, whatever the numbers.
func (p *player) admitted() bool { return p.admittedWithin(patience) }

func (p *player) admittedWithin(wait time.Duration) bool {
	t := p.t
	p.slots = p.take(wait)
	switch kind := parse(p.slots).Kind; {
	case kind == wire.ReplySize:
		p.slots, p.size = line{}, p.slots
		p.take(grace / 4) // The lines may be the wrong way round.
	case p.slots.kind != "server" || kind == wire.ReplyKO || !strings.ContainsAny(p.slots.text, "0123456789"):
		return false
	default:
		// Some servers say 0 to a client that they refuse, and then nothing, or ko.
		if p.size = p.take(patience / 2); p.size.kind != "server" || parse(p.size).Kind == wire.ReplyKO {
			return false
		}
	}
	t.read(func() {
		early := p.lines
		p.lines, p.hear = nil, p.sort
		for _, l := range early {
			p.sort(l)
		}
		t.players = append(t.players, p)
	})
	return true
}

var guiLine = regexp.MustCompile(`^` + guiTags + ` #?[0-9]`)

// noticeCases are the cases that the spelling of a ritual's notices counts against.
var noticeCases = map[wire.ReplyKind]ruleCase{wire.ReplyUnderway: noticeAlone, wire.ReplyLevel: toldPie}

// sort puts a line with the notices of its kind, or with the answers.
func (p *player) sort(l line) {
	switch reply := parse(l); {
	case strings.HasPrefix(l.text, "message"):
		p.messages = append(p.messages, l)
	case strings.HasPrefix(l.text, "eject"):
		p.pushes = append(p.pushes, l)
	case reply.Kind == wire.ReplyDead:
		if p.death = l; !p.mortal {
			p.t.stopLocked(excuse{reason: "A player starved before the experiment was over."}, repeatSlower)
		}
	case reply.Kind == wire.ReplyOther && guiLine.MatchString(l.text):
		p.t.failLocked(cleanLines, fault{what: "a player is sent a line that is meant for GUIs", detail: l.quoted()}, l)
		if glued := l.text[len(l.text)-2:]; glued == "ok" || glued == "ko" {
			l.text = glued
			p.sort(l)
		}
	case strings.TrimSpace(l.text) == "":
		p.t.failLocked(cleanLines, fault{what: "a player is sent an empty line"}, l)
	default:
		if c, notice := noticeCases[reply.Kind]; notice && wire.ParseReply([]byte(l.text)).Kind != reply.Kind {
			p.t.failLocked(c, fault{what: "a ritual's notice has other capital letters than in the subject", detail: l.quoted()}, l)
		}
		p.lines = append(p.lines, l)
	}
}

// join adds a player to the team with that index. If a GUI is connected, it learns where the player is.
func (t *trial) join(team int) *player {
	p, in := t.tryJoin(team)
	if !in {
		t.avoid(slotsFlag, fullTeam)
		if t.shared() {
			t.giveUp(noRepeat, "The team %s has no free slot.", p.team)
		}
		t.fatal(fullTeam, fault{what: "a team that has a free slot refuses a player", expected: "a slot count and the map's size", found: p.slots.quoted()}, p.named, p.slots, p.size)
	}
	return p
}

func (t *trial) tryJoin(team int) (*player, bool) {
	if t.gui != nil && t.known.guiLast {
		t.need(joinWithGUI)
	}
	p, in := t.knock(t.team(team))
	if in && t.gui != nil && t.sound(tellsJoin) {
		t.gui.identify(p)
	}
	if in {
		t.keepSpareSlots(p)
	}
	return p, in
}

// sentinel returns a command whose answer cannot be taken for that of the verb, and the form of that answer.
func (p *player) sentinel(verb wire.Verb) (string, wire.ReplyKind) {
	if verb == wire.Inventory || p.t.faulty(replyCase(wire.Inventory)) {
		return "Look", wire.ReplyLook
	}
	return "Inventory", wire.ReplyInventory
}

// form returns the form that an answer to the verb can have, but for ko.
func form(verb wire.Verb) wire.ReplyKind {
	switch verb {
	case wire.Look:
		return wire.ReplyLook
	case wire.Inventory:
		return wire.ReplyInventory
	case wire.ConnectNbr:
		return wire.ReplyNumber
	}
	return wire.ReplyOK
}

// fits reports whether a line can be the answer to the verb, even if it is malformed.
func fits(verb wire.Verb, l line) bool {
	kind := parse(l).Kind
	return kind == form(verb) || kind == wire.ReplyKO || kind == wire.ReplyOther || verb == wire.NoVerb
}

// try sends a line and returns its answer, and judges neither.
func (p *player) try(text string) answer {
	p.forget()
	return p.await(p.send(text))
}

// forget drops the lines that nobody has asked for, and returns them.
func (p *player) forget() (lines []line) {
	p.t.read(func() { lines, p.lines = p.lines, nil })
	return lines
}

// await waits for the answer to a line. If none comes in time, it sends a second command. Once
// that is answered, the first answer is missing, and not just late.
func (p *player) await(sent line) answer {
	t := p.t
	command, _ := wire.ParseCommand([]byte(sent.text))
	verb, a := command.Verb, answer{sent: sent}
	if verb == wire.Eject {
		t.ejected.Store(true)
	}
	limit, mute := t.allow(verb.Cost()), t.known.mute[verb]
	if mute {
		limit = t.units(verb.Cost() + 2)
	}
	if !p.collect(&a, verb, limit) {
		a.extras = append(a.extras, p.fence(verb)...)
		if at := slices.IndexFunc(a.extras, func(l line) bool { return fits(verb, l) }); at >= 0 {
			a.line, a.extras = a.extras[at], slices.Delete(a.extras, at, at+1)
		} else if !mute {
			p.collect(&a, verb, grace)
		}
	} else if t.known.echoes[verb] {
		a.extras = append(a.extras, p.fence(verb)...)
	}
	a.Reply = parse(a.line)
	return a
}

// collect reads lines until one fits the verb, and reports whether one did.
func (p *player) collect(a *answer, verb wire.Verb, limit time.Duration) bool {
	for {
		switch l := p.take(limit); {
		case l.kind != "server":
			return false
		case fits(verb, l):
			a.line = l
			return true
		default:
			a.extras = append(a.extras, l)
		}
	}
}

// probe sends a sentinel, and returns the lines that come before its answer. If that answer never
// comes, ok is false and last is the hang-up, if there was one.
func (p *player) probe(verb wire.Verb) (lines []line, sent, last line, ok bool) {
	text, kind := p.sentinel(verb)
	sent = p.send(text)
	for {
		last = p.take(p.t.allow(verb.Cost()+wire.Look.Cost()) + patience - grace)
		if last.kind != "server" {
			return lines, sent, last, false
		}
		// A list without its brackets is a fault of the list, and still shows that the player is served.
		if found := parse(last).Kind; found == kind || found == wire.ReplyOther && strings.Contains(last.text, "food") {
			return lines, sent, last, true
		}
		lines = append(lines, last)
	}
}

// fence returns the lines that the server still sends for the commands so far. It ends
// the trial if the player is no longer served.
func (p *player) fence(verb wire.Verb) []line {
	before := p.t.lastLine()
	lines, sent, last, ok := p.probe(verb)
	if !ok {
		p.t.read(func() {
			if p.death.exists() {
				p.t.stopLocked(excuse{reason: "A player starved before the experiment was over."}, repeatSlower)
			}
		})
		if last.exists() {
			p.t.avoid(toldDead)
			if p.t.inUnits(last.at-p.named.at) > (wire.StartingFood-1)*wire.FoodUnits {
				p.t.giveUp(repeatSlower, "The server closed the connection of a player who may have starved.")
			}
		}
		p.t.fatal(answersPlay, fault{what: "a player is no longer answered", expected: "an answer to " + sent.quoted(), found: last.quoted()}, before, sent, last)
	}
	return lines
}

// do runs a well-formed command. A missing or malformed answer is a fault of reply-format.
// The player's pose and stones are updated as if the command had done what it should.
func (p *player) do(format string, args ...any) answer {
	a := p.try(fmt.Sprintf(format, args...))
	command, _ := wire.ParseCommand([]byte(a.sent.text))
	verb := command.Verb
	if !p.t.faulty(replyCase(verb)) {
		if f, wrong := malformed(verb, a); wrong {
			p.t.fail(answersPlay, f, a.sent, a.line)
		}
	}
	switch {
	case a.ko():
	case verb == wire.Forward:
		p.at = p.t.ahead(p.pose)
	case verb == wire.Right:
		p.facing = p.facing.Right()
	case verb == wire.Left:
		p.facing = p.facing.Left()
	case verb == wire.Take && a.ok():
		p.carried[command.Object]++
	case verb == wire.Set && a.ok():
		p.carried[command.Object]--
	}
	return a
}

// malformed returns what is wrong with the form of an answer. The lists of Look and
// Inventory, and a refused Broadcast, have rules of their own.
func malformed(verb wire.Verb, a answer) (fault, bool) {
	mayFail := verb == wire.Take || verb == wire.Set || verb == wire.Eject || verb == wire.Broadcast || verb == wire.Fork
	want := map[wire.ReplyKind]string{wire.ReplyOK: `"ok"`, wire.ReplyNumber: "a number"}[form(verb)]
	f := fault{expected: want, found: a.quoted()}
	if want == "" {
		f.expected = "a list"
	} else if verb == wire.Take || verb == wire.Set || verb == wire.Eject {
		f.expected = `"ok" or "ko"`
	}
	switch kind := wire.ParseReply([]byte(a.text)).Kind; {
	case !a.exists() && len(a.extras) > 0:
		f.what, f.found = verb.String()+" gets an answer of the wrong form", a.extras[0].quoted()
	case !a.exists():
		f.what = verb.String() + " gets no answer"
	case a.ko() && !mayFail:
		f.what = verb.String() + " is refused"
	case kind == wire.ReplyOther && want != "":
		f.what = verb.String() + " gets an answer of the wrong form"
	}
	return f, f.what != ""
}

// look returns the tiles that the player sees. There is at least one.
func (p *player) look() ([]wire.Sight, answer) {
	p.t.avoid(replyCase(wire.Look))
	a := p.do("Look")
	sights, ok := wire.ParseLook(nil, []byte(a.text))
	if !ok && (!a.exists() || a.ko()) {
		p.t.stop(blockedBy("reply-format", "Look gets no list"), noRepeat)
	} else if !ok {
		p.t.fatal(lookItems, fault{what: "the answer to Look is not a list in brackets", expected: `"[player, ...]"`, found: a.quoted()}, a.sent, a.line)
	}
	return sights, a
}

// inventory returns what the player says that it carries.
func (p *player) inventory() (wire.Stock, answer) {
	p.t.need(inventoryForm)
	a := p.do("Inventory")
	stock, ok := wire.ParseInventory([]byte(a.text))
	if !ok && (!a.exists() || a.ko()) {
		p.t.stop(blockedBy("reply-format", "Inventory gets no list"), noRepeat)
	} else if !ok {
		p.t.fatal(inventoryCounts, unreadableInventory(a), a.sent, a.line)
	}
	return stock, a
}

func unreadableInventory(a answer) fault {
	return fault{what: "the answer to Inventory is not a list of names and counts", expected: `"[food 9, linemate 0, ...]"`, found: a.quoted()}
}

// slotsLeft returns the answer to Connect_nbr, whose N is the count.
func (p *player) slotsLeft() answer {
	a := p.do("Connect_nbr")
	if a.Kind != wire.ReplyNumber {
		p.t.stop(blockedBy("reply-format", "Connect_nbr gets no number"), noRepeat)
	}
	return a
}

// notices waits for a notice after a step, and returns those that have come.
func (p *player) notices(list *[]line, since line, wait time.Duration) (found []line) {
	p.t.until(wait, func() bool {
		found = slices.DeleteFunc(slices.Clone(*list), func(l line) bool { return l.step < since.step })
		return len(found) > 0
	})
	return found
}
