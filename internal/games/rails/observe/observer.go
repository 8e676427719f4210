// Package observe rebuilds rails games from the traffic of somebody else's server.
//
// Each reply to MAP for layer 1 tells the whole visible state. Between two of
// them the observer logs the orders and ticks that it saw, and at the second it
// replays the log from the first. If the replay arrives at what the server
// says, its events are what happened. If not, and nothing could have happened
// unseen, the server broke a rule. Either way the observer adopts the reply.
package observe

import (
	"bytes"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// Limits on what an observer remembers.
const (
	maxPending      = 8192 // Unanswered requests of one connection.
	maxPendingBytes = 2 << 20
	maxLinks        = 1 << 14
	maxPeople       = 1 << 16
)

const second game.Time = 1_000_000

// A Source is where in a recording something was seen.
type Source struct {
	Step int64
	Line int
}

// A Verdict is one case of one rule. The rule was kept if Text is empty.
type Verdict struct {
	Source
	Rule            string
	Text            string
	Expected, Found string
}

// An Observer is a [game.Machine] that follows a capture.
type Observer struct {
	rules.House
	// At is the source of the next input, for verdicts.
	At Source

	hints   Hints
	judge   func(Verdict)
	now     game.Time
	links   []*link  // In rising order of connection.
	tracks  []*track // One for each room.
	people  []person // Player n is at n-1.
	charts  []chart
	quirks  quirks
	timer   game.Time // The shortest time after which the server is thought to tick by itself.
	dropped *Verdict  // Requests that were hung up on; a fault only if the server lives on.
	gaveUp  game.Time // When that was.
	greets  bool      // The server has answered a LOGIN.
	doubted int       // The replies that could be neither confirmed nor faulted.

	decoder wire.Decoder
	seen    wire.Situation
	parsed  map[chart]*wire.Map
}

// quirks are the ways in which a server may depart from its dialect: how speed 0
// halts a train, and in classic how many hijackers kill. On both, the origin and
// the game's description disagree.
type quirks struct{ otherHalt, killsShortfall bool }

// A link is one connection.
type link struct {
	conn    game.Conn
	opened  game.Time
	room    int // Its room's number, or 0.
	seat    int
	pending []request
	bytes   int

	observer, picked bool // It sent OBSERVER; it has selected a game.
	listed           int  // The highest game number that it was told of.
	loggedOut        bool
	// lost means that its replies can no longer be matched with requests.
	lost bool
	// cutShort is how many bytes came that made no whole reply.
	cutShort int
}

// A request awaits its reply.
type request struct {
	msg  []byte
	sent game.Time
	// taken means that a tick which came after it has been seen, so it is in the log already.
	taken bool
	// guessed means that it may as well have come after that tick, which the timer may have run.
	guessed bool
	// races are what others did while this read of layer 1 was under way.
	races []race
}

func (r *request) action() wire.Action {
	word, _, _ := wire.Cut(r.msg)
	return wire.Action(word)
}

// New returns an observer. Judge, if not nil, is told of each case of each rule.
func New(h Hints, judge func(Verdict)) *Observer {
	o := &Observer{hints: h, judge: judge, timer: h.Tick, decoder: wire.Decoder{Dialect: h.Dialect}}
	if o.quirks.otherHalt = h.RollsOn && h.Dialect != wire.Classic; o.timer == 0 {
		o.timer = second
	}
	return o
}

// Due implements [game.Machine].
func (*Observer) Due() game.Time { return game.Never }

// Status implements [game.Machine].
func (o *Observer) Status() game.Status { return o.Room().Status() }

// Client implements [game.Machine].
func (o *Observer) Client(conn game.Conn) game.Client {
	switch l := o.link(conn); {
	case l == nil:
		return game.Client{Player: game.Nobody}
	case l.observer:
		return game.Client{Role: game.Spectating, Player: game.Nobody}
	case l.room == 0:
		return game.Client{Role: game.Joining, Player: game.Nobody}
	default:
		seat := o.roomOf(l).Seats[l.seat]
		return game.Client{Role: game.Playing, Player: seat.Player, Team: seat.Name, Waiting: len(l.pending) > 0}
	}
}

func (o *Observer) find(conn game.Conn) (int, bool) {
	return slices.BinarySearchFunc(o.links, conn, func(l *link, conn game.Conn) int { return int(l.conn - conn) })
}

func (o *Observer) link(conn game.Conn) *link {
	if i, found := o.find(conn); found {
		return o.links[i]
	}
	return nil
}

// roomOf returns a connection's room, or nil.
func (o *Observer) roomOf(l *link) *rules.Room {
	if l.room == 0 {
		return nil
	}
	return o.All()[l.room-1]
}

// Step implements [game.Machine].
func (o *Observer) Step(now game.Time, in game.Input, _ game.Dice, out *game.Output) {
	o.now = now
	i, found := o.find(in.Conn)
	// A transcript may lack its "open" lines.
	if !found && in.Conn > 0 && len(o.links) < maxLinks && (in.Kind == game.Connect || in.Kind == game.Message) {
		o.links, found = slices.Insert(o.links, i, &link{conn: in.Conn, opened: now}), true
	}
	if !found {
		return
	}
	l := o.links[i]
	o.watchClock(l)
	switch in.Kind {
	case game.Message:
		o.asked(l, in.Data)
	case game.Reply:
		o.replied(l, in.Data, out)
	case game.ReplyPartial:
		if _, _, err := new(wire.Wire).Split(game.FromServer, in.Data); err != nil {
			o.fault("wire-reply", "the framing of replies is broken: %v", err)
			l.lost = true
		}
		l.cutShort += len(in.Data)
	case game.Partial:
		l.lost = true
	case game.Takeover:
		l.pending, l.bytes = nil, 0
	case game.Disconnect, game.Hangup:
		o.closed(l, in)
		o.leave(l, out)
		o.links = slices.Delete(o.links, i, i+1)
	default:
	}
}

func (o *Observer) asked(l *link, msg []byte) {
	if l.lost = l.lost || len(l.pending) >= maxPending || l.bytes > maxPendingBytes; l.lost {
		return
	}
	l.pending, l.bytes = append(l.pending, request{msg: bytes.Clone(msg), sent: o.now}), l.bytes+len(msg)
	if r := o.roomOf(l); r != nil && l.pending[len(l.pending)-1].action() == wire.ActTurn {
		r.Seats[l.seat].Ready = true
	}
}

// closed judges what a connection was still owed when it closed.
func (o *Observer) closed(l *link, in game.Input) {
	const patience = 15 * second
	if l.loggedOut && in.Kind == game.Hangup {
		o.pass("wire-logout")
	}
	if l.lost || l.loggedOut || len(l.pending) == 0 || len(in.Data) > 0 {
		return
	}
	first := l.pending[0]
	v := Verdict{Source: o.At, Rule: "wire-reply", Expected: "one whole reply", Found: "none"}
	if l.cutShort > 0 {
		v.Found = fmt.Sprintf("%d bytes of one", l.cutShort)
	}
	switch action := first.action(); {
	case in.Kind == game.Hangup:
		v.Text = fmt.Sprintf("the server hung up on connection %d without answering its %s", l.conn, action)
		if !o.hints.Dialect.Has(action) {
			v.Rule = "wire-bad-input"
		}
		o.hungUp(v, l)
	case o.now-first.sent > patience && (l.cutShort > 0 || action != wire.ActTurn && action != wire.ActLogin):
		v.Text = fmt.Sprintf("connection %d waited %d s for the reply to its %s, and left", l.conn, (o.now-first.sent)/second, action)
		o.tell(v)
	}
}

// hungUp judges a hang-up on a request. A server that is stopped hangs up on everybody,
// so the verdict waits for a sign that the server lived on. But a server that has
// answered no LOGIN never worked, so nothing excuses it.
func (o *Observer) hungUp(v Verdict, l *link) {
	o.aliveAt(l.opened)
	if l.pending[0].action() == wire.ActLogin && !o.greets {
		o.tell(v)
	} else if o.dropped == nil {
		o.dropped, o.gaveUp = &v, o.now
	}
}

// aliveAt notes that the server was running at that time.
func (o *Observer) aliveAt(t game.Time) {
	if o.dropped != nil && t-o.gaveUp > second/4 {
		o.tell(*o.dropped)
		o.dropped = nil
	}
}

func (o *Observer) tell(v Verdict) {
	if o.judge != nil {
		o.judge(v)
	}
}

func (o *Observer) pass(rule string) { o.tell(Verdict{Rule: rule}) }

func (o *Observer) fault(rule, format string, args ...any) {
	if o.judge != nil {
		o.judge(Verdict{Source: o.At, Rule: rule, Text: fmt.Sprintf(format, args...)})
	}
}

// Variations lists the accepted departures that the traffic showed, in words.
func (o *Observer) Variations() []string {
	found := []string{o.hints.Dialect.String() + " protocol"}
	if o.quirks.otherHalt && o.hints.Dialect == wire.Classic {
		found = append(found, "speed 0 halts a train at once")
	} else if o.quirks.otherHalt {
		found = append(found, "speed 0 halts a train at the next point")
	}
	if o.quirks.killsShortfall {
		found = append(found, "hijackers kill as many as the armor falls short")
	}
	return found
}

// Remarks say what the traffic could not show.
func (o *Observer) Remarks() (remarks []string) {
	if o.hints.Tick == 0 && o.timer < second {
		remarks = append(remarks, "The server ticked in under a second without every player's TURN. "+
			"That is taken to be its timer; state its --tick to have it judged.")
	}
	if o.doubted > 0 {
		remarks = append(remarks, fmt.Sprintf("Replies to MAP that were not judged, because orders or ticks may have gone unseen: %d.", o.doubted))
	}
	if o.dropped != nil {
		remarks = append(remarks, fmt.Sprintf("At step %d %s. It said no more, so it may have been stopped.", o.dropped.Step, o.dropped.Text))
	}
	return remarks
}
