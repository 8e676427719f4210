package check

import (
	"bytes"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A sign is one line to a GUI.
type sign struct {
	ref     ref
	tag     wire.Tag
	facing  wire.Facing
	asked   bool  // Taken for the answer to a request, though an event may look the same.
	doubted bool  // Found false, so nothing is built on it.
	claimed bool  // An order accounts for it.
	id      int32 // The player's number.
	who     int32 // The player's index in the world, or -1.
	n       int32 // An egg, a level, a resource or a frequency.
	x, y    int32
	text    extent // A team, a message or a result; of pic, the whole line.
	stock   wire.Stock
}

// statement reports whether a line of this kind tells how things are, and not what has happened.
func statement(tag wire.Tag) bool {
	return tag == wire.Bct || tag == wire.Ppo || tag == wire.Pin || tag == wire.Plv
}

func event(tag wire.Tag) bool { return tag >= wire.Pnw && tag <= wire.Seg }

// A screen is a connection that speaks the GUI protocol.
type screen struct {
	*conn
	signs    []sign
	requests []request
	censuses []census
	greeting int  // The number of signs that came unasked at the start.
	greeted  bool // The log has its greeting from the first line.
	early    bool // It was there before any player.
	firstSst ref
	garbled  [wire.Tags]bool // Kinds of line of which some could not be read.
}

// readScreens parses every GUI's lines, and chooses the one that orders the world.
func (c *checker) readScreens() {
	most := -1
	reported := map[string]*conn{}
	for _, k := range c.conns {
		if k.role != watching {
			continue
		}
		s := &screen{conn: k, signs: make([]sign, 0, len(k.heard)), firstSst: none}
		r := screenReader{checker: c, s: s, reported: reported}
		for _, at := range k.heard {
			r.read(at)
		}
		for _, at := range k.scraps {
			if c.lines[at].kind == game.ReplyPartial && c.cutOff(k) && len(k.heard) == 0 {
				r.complain(ruleGUIFormat, at, "lines to a GUI have no newlines", "a newline")
			}
		}
		c.readRequests(s)
		c.findGreeting(s)
		c.screens = append(c.screens, s)
		if n := count(s.signs, func(g sign) bool { return event(g.tag) }); n > most && len(s.signs) > 0 {
			c.gui, most = s, n
		}
	}
}

type screenReader struct {
	*checker
	s        *screen
	line     wire.GUILine
	reported map[string]*conn // Bad lines, and the GUI that first got each.
}

// complain reports a line, unless another GUI's copy of it has been.
func (r *screenReader) complain(broken rule, at ref, gist, expected string) {
	key := gist + string(r.text(at))
	if first, seen := r.reported[key]; seen && first != r.s.conn {
		return
	}
	r.reported[key] = r.s.conn
	r.fault(broken, at, gist, expected, "")
}

var layouts = [wire.Tags]string{
	wire.Msz: "msz X Y", wire.Bct: "bct X Y q0 … q6", wire.Tna: "tna N", wire.Ppo: "ppo #n X Y O",
	wire.Plv: "plv #n L", wire.Pin: "pin #n X Y q0 … q6", wire.Sgt: "sgt T", wire.Sst: "sst T",
	wire.Pnw: "pnw #n X Y O L N", wire.Pdi: "pdi #n", wire.Pgt: "pgt #n i", wire.Pdr: "pdr #n i",
	wire.Pex: "pex #n", wire.Pbc: "pbc #n M", wire.Pfk: "pfk #n", wire.Pic: "pic X Y L #n …",
	wire.Pie: "pie X Y R", wire.Enw: "enw #e #n X Y", wire.Ebo: "ebo #e", wire.Edi: "edi #e",
	wire.Seg: "seg N", wire.Smg: "smg M", wire.Suc: "suc", wire.Sbp: "sbp",
}

func (r *screenReader) read(at ref) {
	text := r.text(at)
	r.line.Parse(text)
	switch {
	case r.line.Tag == wire.NoTag:
		r.unknown(at, text)
	case r.line.Exact():
		r.pass(ruleGUIFormat)
		r.keep(at, text)
	default:
		r.salvage(at, text)
	}
}

func (r *screenReader) unknown(at ref, text []byte) {
	switch kind := wire.ParseReply(text).Kind; {
	case len(wire.Trim(text)) == 0:
	case kind == wire.ReplyMessage || kind == wire.ReplyEject || kind == wire.ReplyDead || kind == wire.ReplyUnderway || kind == wire.ReplyLevel:
		r.complain(ruleGUIJoin, at, "a GUI is sent a player's line", "only lines of the GUI protocol")
	case len(r.s.signs) == 0 && (kind == wire.ReplyNumber || kind == wire.ReplySize):
		r.infer(anyGUIExtras, "a GUI is greeted like a player")
	case r.repeats["added"] == 0:
		r.repeats["added"]++
		r.infer(anyGUIExtras, "GUIs get added kinds of line")
	}
}

// salvage reports a line with the wrong fields, and keeps what can be read of it.
func (r *screenReader) salvage(at ref, text []byte) {
	const maxPieces = 4096
	tag := r.line.Tag
	cut := r.seam(text)
	if cut < 0 {
		r.complain(ruleGUIFormat, at, tag.String()+" has the wrong fields", quoted(layouts[tag]))
	} else {
		r.complain(ruleGUIFormat, at, tag.String()+gistRunsOn, quoted(layouts[tag]))
	}
	for n := 0; cut > 0 && n < maxPieces; n++ {
		r.line.Parse(text[:cut])
		r.keep(at, text[:cut])
		text = text[cut:]
		if r.line.Parse(text); r.line.Exact() {
			break
		}
		cut = r.seam(text)
	}
	if r.line.Parse(text); r.line.Broken {
		r.s.garbled[r.line.Tag] = true
		r.s.signs = append(r.s.signs, sign{ref: at, tag: r.line.Tag, doubted: true, id: int32(r.line.Player), who: -1})
		return
	}
	r.keep(at, text)
}

// seam returns where a second line begins within one, or -1.
func (r *screenReader) seam(text []byte) int {
	const wordSize = 3
	for i := wordSize; i+wordSize <= min(len(text), 400); i++ {
		if text[i] < 'a' || i+wordSize < len(text) && text[i+wordSize] != ' ' {
			continue
		}
		if r.line.Parse(text[i : i+wordSize]); r.line.Tag == wire.NoTag {
			continue
		}
		if r.line.Parse(text[:i]); r.line.Exact() {
			return i
		}
	}
	return -1
}

func (r *screenReader) keep(at ref, text []byte) {
	l := &r.line
	g := sign{
		ref: at, tag: l.Tag, facing: l.Facing, id: int32(l.Player), who: -1, x: int32(l.At.X), y: int32(l.At.Y),
		n: int32(l.Egg + l.Level + l.Number + int(l.Resource)), text: r.extentOf(l.Text), stock: l.Stock,
	}
	if l.Tag == wire.Pic {
		g.text = r.extentOf(text)
	}
	switch {
	case l.Bare && (l.Tag != wire.Enw || l.Player >= 0 || !bytes.Contains(text, []byte("#"))):
		r.complain(ruleGUIHash, at, "a number is written without its #", quoted(layouts[l.Tag]))
	case numbered[l.Tag]:
		r.pass(ruleGUIHash)
	}
	if l.Tag != wire.Smg {
		r.s.signs = append(r.s.signs, g)
	}
}

var numbered = func() (has [wire.Tags]bool) {
	for tag, layout := range layouts {
		has[tag] = slices.Contains([]byte(layout), '#')
	}
	return has
}()

func (c *checker) findGreeting(s *screen) {
	s.greeted = s.hello != none || len(s.signs) > 0 && s.signs[0].tag == wire.Msz && len(s.requests) == 0
	if !s.greeted && (len(s.signs) == 0 || s.signs[0].tag == wire.Ppo) {
		return
	}
	// The greeting may list those who were there, in any place.
	waiting, next := 0, afterAll
	for _, k := range c.players() {
		if len(s.signs) > 0 && k.hello > s.signs[0].ref {
			next = min(next, k.hello)
		} else if k.hello < s.hello && c.left(k) > c.at(s.hello) {
			waiting++
		}
	}
	for i, g := range s.signs {
		paused := i > 0 && c.at(g.ref) > c.at(s.signs[i-1].ref)+100*millisecond
		live := g.tag == wire.Pnw && (s.hatches(i) || waiting <= 0 && (paused || next < g.ref))
		if live || event(g.tag) && g.tag != wire.Pnw && g.tag != wire.Enw || c.at(g.ref) > c.at(s.signs[0].ref)+second ||
			len(s.requests) > 0 && g.ref > s.requests[0].ref && c.at(s.requests[0].ref) > c.at(s.signs[0].ref)+100*millisecond {
			break
		}
		waiting -= b2i(g.tag == wire.Pnw)
		s.greeting++
	}
	s.early = s.greeted && !slices.ContainsFunc(s.signs[:s.greeting], func(g sign) bool { return g.tag == wire.Pnw }) &&
		!slices.ContainsFunc(c.players(), func(k *conn) bool { return k.hello == none || k.hello < s.hello })
}

// hatches reports whether an ebo stands next to the pnw at i.
func (s *screen) hatches(i int) bool {
	for _, g := range s.signs[i+1 : min(len(s.signs), i+6)] {
		if g.tag == wire.Ebo || g.tag == wire.Pnw {
			return g.tag == wire.Ebo
		}
	}
	return false
}

// judgeGreeting compares what a new GUI is told with the reference's greeting.
func (c *checker) judgeGreeting(s *screen) {
	if s.hello == none || len(s.signs) == 0 || c.at(s.hello)+c.patience > min(c.horizon, c.at(s.closed)) && s.greeting == len(s.signs) {
		return
	}
	greeting := s.signs[:s.greeting]
	fresh := c.unplayed(s)
	var kinds []wire.Tag
	for _, g := range greeting {
		if len(kinds) < 4 && !g.asked && !slices.Contains(kinds, g.tag) {
			kinds = append(kinds, g.tag)
		}
		if g.tag == wire.Enw && fresh && !g.doubted {
			c.expect(ruleGUIStartEggs, g.id == -1, g.ref, "a starting egg has a parent", "#-1")
		}
	}
	c.prefer(ruleGUIGreeting, slices.Equal(kinds, []wire.Tag{wire.Msz, wire.Sgt, wire.Bct, wire.Tna}), s.signs[0].ref,
		anyGUIExtras, "a new GUI is greeted in another way", "msz, sgt, every bct, every tna, the players and the eggs")
	if first := slices.IndexFunc(greeting, func(g sign) bool { return g.tag == wire.Tna && !g.asked }); first >= 0 && s == c.gui {
		teams := s.teamsFrom(c, first)
		c.judgeTeams(teams, first+len(teams) < len(s.signs))
	}
	if len(s.censuses) > 0 && c.size.Height > 1 {
		first := s.signs[s.censuses[0].first:]
		c.prefer(ruleGUIOrder, first[0].x == first[1].x, first[1].ref, anyGUIExtras, "tiles are not listed column by column", "x as the outer loop")
	}
}

// teamsFrom returns the run of tna that starts at i, until a name comes again.
func (s *screen) teamsFrom(c *checker, i int) []sign {
	n := 1
	for i+n < len(s.signs) && s.signs[i+n].tag == wire.Tna && !bytes.Equal(c.slice(s.signs[i+n].text), c.slice(s.signs[i].text)) {
		n++
	}
	return s.signs[i : i+n]
}
