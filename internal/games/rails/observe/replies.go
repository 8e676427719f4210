package observe

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/maps"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// An exchange is a request and its reply.
type exchange struct {
	request
	wire.Request
	link *link
	flaw wire.Flaw
	err  error
	code uint32
	body []byte
	text string // Of a refusal.
}

func (o *Observer) replied(l *link, msg []byte, out *game.Output) {
	o.aliveAt(o.now)
	code, body, whole := wire.Cut(msg)
	switch {
	case l.lost:
		return
	case !whole || len(msg) < wire.HeaderSize:
		o.fault("wire-reply", "the length of a reply to connection %d is not that of its body", l.conn)
		l.lost = true
		return
	case len(l.pending) == 0:
		o.fault("wire-reply", "the server sent connection %d a reply that answers nothing", l.conn)
		return
	case l.loggedOut:
		o.fault("wire-logout", "the server still answers connection %d after its LOGOUT", l.conn)
		l.loggedOut = false
	}
	o.pass("wire-reply")
	x := exchange{request: l.pending[0], link: l, code: code, body: body}
	l.pending, l.bytes = l.pending[1:], l.bytes-len(x.msg)
	x.Request, x.flaw, x.err = o.hints.Dialect.ParseRequest(x.msg)
	o.greets = o.greets || x.action() == wire.ActLogin
	if r := o.roomOf(l); r != nil && x.guessed {
		o.trackOf(r).doubt = true
	}
	o.envelope(&x)
	if l.observer || l.room == 0 && x.Action == wire.ActObserver && x.flaw == wire.Sound {
		o.archive(&x)
	} else if o.screen(&x, out) {
		o.serve(&x, out)
	}
}

// envelope judges the result code, and the body of a refusal.
func (o *Observer) envelope(x *exchange) {
	d := o.hints.Dialect
	result, known := d.Result(x.code)
	if !known {
		o.fault("wire-codes", "%s was answered with result %d, which the %s dialect does not have", x.Action, x.code, d)
		return
	}
	if o.pass("wire-codes"); result != wire.OK && result != wire.Internal {
		x.text = o.decoder.Refusal(x.body)
		o.shaped()
	}
}

// shaped judges the body that was just decoded, and reports whether it is whole.
func (o *Observer) shaped() bool {
	if o.judge == nil {
		return len(o.decoder.Defects) == 0
	}
	for _, rule := range o.decoder.Seen {
		faulted := false
		for _, defect := range o.decoder.Defects {
			if defect.Rule == rule && !faulted {
				o.fault(rule, "%s", defect.Text)
				faulted = true
			}
		}
		if !faulted {
			o.pass(rule)
		}
	}
	return len(o.decoder.Defects) == 0
}

// expect judges a result, and reports whether it is the one that the rule gives.
func (o *Observer) expect(x *exchange, rule string, want wire.Result, why string) bool {
	v, kept := o.compareResult(o.At, rule, wire.Quote(game.FromClient, x.msg), want, why, x.code)
	if _, known := o.hints.Dialect.Result(x.code); known {
		o.tell(v)
	}
	return kept
}

func (o *Observer) compareResult(at Source, rule, asked string, want wire.Result, why string, code uint32) (Verdict, bool) {
	d := o.hints.Dialect
	if code == d.Code(want) {
		return Verdict{Rule: rule}, true
	}
	v := Verdict{Source: at, Rule: rule, Expected: d.Name(d.Code(want)), Found: d.Name(code)}
	if v.Text = fmt.Sprintf("%.200s got %s, not %s", asked, v.Found, v.Expected); why != "" {
		v.Text += ": " + why
	}
	return v, false
}

// screen judges what needs no model of the game. It reports whether the
// request is one for the rules of the game to decide.
func (o *Observer) screen(x *exchange, out *game.Output) bool {
	d, r := o.hints.Dialect, o.roomOf(x.link)
	var phase wire.Phase
	if r != nil {
		// Only the server knows whether others have joined, so accept the phase that it reports.
		if phase = wire.Running; x.code == d.Code(wire.WrongState) && (d != wire.Classic || x.Action == wire.ActTurn) {
			phase = wire.Waiting
			if r.Tick > 0 {
				phase = wire.Finished
			}
		}
	}
	refusal := rules.Screen(d, x.Action, x.flaw, x.err, phase)
	if refusal == nil && x.Action == wire.ActMap {
		refusal = rules.CheckLayer(x.Layer)
	}
	bodyless := len(x.msg) == wire.HeaderSize && x.Action != wire.ActLogout
	switch {
	case refusal == nil && bodyless && d != wire.Final && x.code == d.Code(wire.BadCommand):
		o.expect(x, "wire-empty-body", wire.OK, "a length of 0 means {}")
		o.refused(x, nil, out)
		return false
	case refusal == nil:
		if bodyless && d != wire.Final {
			o.pass("wire-empty-body")
		}
		return true
	case refusal.Cause == rules.NotRunning:
		o.halted(r, phase, out)
	case bodyless && (x.Action == wire.ActLogin || d != wire.Final) && x.code != d.Code(refusal.Result):
		refusal = nil // A LOGIN's body may have been withheld, and older servers refuse an empty one first.
	case !o.expect(x, screenRule(refusal, x.flaw), refusal.Result, refusal.Text):
		refusal = nil
	}
	if x.code != 0 {
		o.refused(x, refusal, out)
	} else if r != nil {
		o.trackOf(r).doubt = true // Nobody can tell what the server made of it.
	}
	return x.code == 0 && x.Action == wire.ActLogin
}

func screenRule(refusal *rules.Refusal, flaw wire.Flaw) string {
	switch {
	case refusal.Cause == rules.NotLoggedIn:
		return "login-required"
	case refusal.Cause == rules.LoginRefused:
		return "login-refusals"
	case refusal.Cause == rules.UnknownLayer:
		return "map-bad-layer"
	case flaw == wire.BadBody || flaw == wire.MissingKey:
		return "wire-bad-json"
	}
	return "wire-bad-input"
}

// refused emits a refusal: the model's, or the server's own words if there is none.
func (o *Observer) refused(x *exchange, refusal *rules.Refusal, out *game.Output) {
	if refusal == nil {
		result, _ := o.hints.Dialect.Result(x.code)
		refusal = &rules.Refusal{Result: result, Train: x.Move.Train, Text: "the traffic does not tell why"}
		if x.text != "" {
			refusal.Text = fmt.Sprintf("the server said %q", x.text)
		}
	}
	o.roomOf(x.link).EmitRefusal(out, x.link.seat, x.Action, refusal)
}

func (o *Observer) serve(x *exchange, out *game.Output) {
	switch x.Action {
	case wire.ActLogin:
		o.login(x, out)
		return
	case wire.ActMove, wire.ActUpgrade:
		o.bodyless(x)
		o.order(x, out)
		return
	case wire.ActTurn:
		if x.code == o.hints.Dialect.Code(wire.Timeout) && o.hints.Dialect != wire.Classic {
			o.refused(x, &rules.Refusal{Result: wire.Timeout, Cause: rules.TimedOut, Text: "no tick came in time"}, out)
			o.trackOf(o.roomOf(x.link)).doubt = true
			return
		}
	}
	if !o.expect(x, "wire-accept", wire.OK, "") {
		o.refused(x, nil, out)
		if x.link.room != 0 {
			o.trackOf(o.roomOf(x.link)).doubt = true
		}
		return
	}
	switch r := o.roomOf(x.link); x.Action {
	case wire.ActLogout:
		o.bodyless(x)
		x.link.loggedOut = true
		o.leave(x.link, out)
	case wire.ActTurn:
		if o.bodyless(x); !x.taken {
			o.tick(r, x.link, out)
		}
	case wire.ActPlayer:
		if p := o.decoder.Player(x.body); o.shaped() && p.ID != r.Seats[x.link.seat].ID {
			o.fault("json-player", "PLAYER tells %s of player %s", r.Seats[x.link.seat].Name, p.ID)
		}
	case wire.ActGames:
		o.decoder.Games(x.body)
		o.shaped()
	default:
		o.layer(x, r, out)
	}
}

func (o *Observer) bodyless(x *exchange) {
	if x.code == 0 && len(x.body) > 0 {
		o.fault("wire-no-body", "the OK for %s has a body of %d bytes", x.Action, len(x.body))
	} else if x.code == 0 {
		o.pass("wire-no-body")
	}
}

// layer takes in a reply to MAP. The room is nil for an observer's connection.
func (o *Observer) layer(x *exchange, r *rules.Room, out *game.Output) {
	switch x.Layer {
	case 0:
		graph := o.decoder.Graph(x.body)
		if err := graph.CheckGraph(); o.shaped() && err != nil && len(graph.Points) <= wire.MaxPoints {
			o.fault("json-layer-0", "%v", err)
		}
	case 10:
		o.decoder.Coordinates(x.body)
		o.shaped()
	default:
		o.decoder.Situation(x.body, &o.seen)
		if whole := o.shaped(); r != nil {
			o.read(x, r, whole, out)
		}
		return
	}
	if r != nil {
		o.redraw(r, x.Layer, string(x.body))
	}
}

// archive judges the observer interface. It follows no game.
func (o *Observer) archive(x *exchange) {
	l := x.link
	x.Request, x.flaw, x.err = wire.ParseObserverRequest(x.msg)
	switch {
	case x.flaw == wire.BadValue:
		o.expect(x, "wire-bad-input", wire.BadCommand, x.err.Error())
	case x.flaw != wire.Sound:
		o.expect(x, "observer-map", wire.BadCommand, x.err.Error())
	case x.Action == wire.ActObserver:
		if l.observer = o.expect(x, "observer-list", wire.OK, "") || l.observer; x.code == 0 {
			for _, g := range o.decoder.PastGames(x.body) {
				l.listed = max(l.listed, g.ID)
			}
			o.shaped()
		}
	case x.Action == wire.ActGame:
		// A game beyond the list may have begun since.
		if l.picked = l.picked || x.code == 0; x.Index < 1 || x.Index > l.listed && x.code != 0 {
			o.expect(x, "observer-pick", wire.NotFound, "no game has that number")
		} else if x.Index == l.listed {
			o.expect(x, "observer-pick", wire.OK, "")
		}
	case x.Action != wire.ActMap && x.Action != wire.ActTurn || !l.picked:
		o.expect(x, "observer-map", wire.BadCommand, "an observer sends GAME, and then MAP and TURN")
	case x.Action == wire.ActTurn:
		o.expect(x, "observer-seek", wire.OK, "")
	case rules.CheckLayer(x.Layer) != nil:
		o.expect(x, "map-bad-layer", wire.NotFound, "")
	case o.expect(x, "observer-map", wire.OK, ""):
		o.layer(x, nil, nil)
	}
}

// A chart is the bodies of layers 0 and 10, either of which may be empty.
type chart struct{ graph, coordinates string }

const maxCharts = 32

// redraw gives a room the map that it was just told.
func (o *Observer) redraw(r *rules.Room, layer int, body string) {
	t := o.trackOf(r)
	var ch chart
	if t.chart > 0 {
		ch = o.charts[t.chart-1]
	}
	// A classic server may forget events at any MAP.
	t.doubt = t.doubt || o.hints.Dialect == wire.Classic && t.ticks() > 0
	if layer == 10 {
		ch.coordinates = body
	} else {
		t.doubt = t.doubt || ch.graph != "" && ch.graph != body
		ch.graph = body
	}
	for t.chart = len(o.charts); t.chart > 0 && o.charts[t.chart-1] != ch; {
		t.chart--
	}
	if t.chart == 0 && len(o.charts) < maxCharts {
		o.charts = append(o.charts, ch)
		t.chart = len(o.charts)
	}
	o.applyLaws(r)
}

// applyLaws gives a room its map, and the rules that the server has shown.
func (o *Observer) applyLaws(r *rules.Room) {
	t := o.trackOf(r)
	r.Laws = o.laws(o.quirks)
	if t.chart > 0 {
		r.Map = o.parse(o.charts[t.chart-1])
	}
	if t.base != nil {
		t.base.Laws = r.Laws
	}
}

func (o *Observer) laws(q quirks) rules.Laws {
	laws := rules.Defaults(o.hints.Dialect).Laws
	laws.RollOn, laws.OneVictim = laws.RollOn != q.otherHalt, laws.OneVictim && !q.killsShortfall
	return laws
}

// parse returns a chart's map, or nil if it has no sound graph.
func (o *Observer) parse(ch chart) *wire.Map {
	if m, ok := o.parsed[ch]; ok {
		return m
	}
	decoder := wire.Decoder{Dialect: o.hints.Dialect}
	m := decoder.Graph([]byte(ch.graph))
	if m.CheckGraph() != nil {
		m = nil
	} else if !place(m, decoder.Coordinates([]byte(ch.coordinates))) {
		maps.Layout(m)
	}
	if o.parsed == nil || len(o.parsed) > 2*maxCharts {
		o.parsed = map[chart]*wire.Map{}
	}
	o.parsed[ch] = m
	return m
}

// place copies coordinates into a map, if there are sound ones for each point.
func place(m, coordinates *wire.Map) bool {
	for i := range m.Points {
		at := coordinates.Point(m.Points[i].ID)
		if at == nil || max(at.X, at.Y, -at.X, -at.Y) > wire.MaxID {
			return false
		}
		m.Points[i].X, m.Points[i].Y = at.X, at.Y
	}
	m.Width, m.Height = coordinates.Width, coordinates.Height
	return true
}
