package observe

import (
	"fmt"
	"iter"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

const (
	maxLog    = 4096 // Orders and ticks between two reads of layer 1.
	maxRaces  = 128
	maxTrains = rules.MaxPlayers * rules.MaxTrains
)

// A track is what an observer knows of a room beyond the state that it shows.
type track struct {
	chart int         // Its map, as a number from 1 in the observer's charts, or 0.
	base  *rules.Room // As of the last read of layer 1, or nil.
	log   []entry     // What has happened since.
	// doubt says that the log may lack something, or be out of order.
	doubt bool
	// earlierDoubt is doubt that the last read left. It ends with the next read.
	earlierDoubt bool
	uneasy       int // The ticks for which doubt lingers.
	// synced says that the base's tick is the server's, and not just a count.
	synced bool
	sized  bool // Its size and length are known.

	// unknownSeats are the seats whose town and events are known neither from the last read
	// nor from its simulation.
	unknownSeats []int
	shaken       []int              // The trains that have had a MOVE refused since they queued their switch.
	newest       int                // The tick of the newest event that has been seen.
	rested       [rules.Hazards]int // The tick from which each hazard may strike again.
	ticked       game.Time          // When the last tick was seen.
	began        game.Time          // What ticked was at the last read.
}

// An entry of the log is an order, a read of layer 1 (MAP) or a tick (TURN).
type entry struct {
	wire.Request
	Source
	seat int
	code int64 // The server's result, or unanswered.
}

const unanswered = -1

// A race is what another connection did while a read was under way, so that
// the reply may or may not show it.
type race struct {
	action      wire.Action
	seat, train int
}

func (o *Observer) trackOf(r *rules.Room) *track { return o.tracks[r.Number-1] }

func (t *track) ticks() (n int) {
	for _, e := range t.log {
		if e.Action == wire.ActTurn {
			n++
		}
	}
	return n
}

func (t *track) append(e entry) {
	if len(t.log) >= maxLog {
		t.base, t.log, t.synced = nil, nil, false
	}
	if t.base != nil {
		t.log = append(t.log, e)
	}
}

// watchClock notes that the server's timer may have run a tick which no TURN reports.
func (o *Observer) watchClock(l *link) {
	if r := o.roomOf(l); r != nil && l.nextTurn() != 0 && o.now-o.trackOf(r).ticked >= o.timer-o.timer/5 {
		o.trackOf(r).doubt = true
	}
}

// mayHaveTicked is told that a read may have shown a tick before any TURN's
// reply did. Those replies must not count it again: a tick too few is found at
// the next read, but one too many never is.
func (o *Observer) mayHaveTicked(r *rules.Room) {
	for _, l := range o.links {
		if l.room != r.Number || l.nextTurn() < 0 {
			continue
		}
		for i := range l.pending {
			p := &l.pending[i]
			taken := p.taken
			if p.taken, p.guessed = true, true; !taken && p.action() == wire.ActTurn {
				break
			}
		}
	}
}

// awaited yields the requests of a room that await their replies.
func (o *Observer) awaited(r *rules.Room) iter.Seq2[*link, *request] {
	return func(yield func(*link, *request) bool) {
		for _, l := range o.links {
			for i := 0; l.room == r.Number && i < len(l.pending); i++ {
				if !yield(l, &l.pending[i]) {
					return
				}
			}
		}
	}
}

// nextTurn returns how many of a connection's open requests are ahead of the
// TURN that the next tick answers, or -1 if there is none.
func (l *link) nextTurn() int {
	ahead := 0
	for i := range l.pending {
		switch p := &l.pending[i]; {
		case p.taken:
		case p.action() == wire.ActTurn:
			return ahead
		default:
			ahead++
		}
	}
	return -1
}

// tick follows the first reply that reports a tick.
func (o *Observer) tick(r *rules.Room, told *link, out *game.Output) {
	t := o.trackOf(r)
	switch {
	case r.Phase == wire.Finished && r.Tick == r.Turns:
		o.fault("game-length", "the game was made for %d ticks, and TURN is still accepted", r.Turns)
		r.Turns = -1
	case r.Phase == wire.Finished:
		o.fault("game-state-guard", "TURN was refused as if the game were over, and is now accepted again")
	}
	o.start(r, out)
	r.Phase = wire.Running
	ready := make([]bool, len(r.Seats))
	ready[told.seat] = true
	for _, l := range o.links {
		if l != told && l.room == r.Number {
			ready[l.seat] = o.catchUp(r, l, out) || ready[l.seat]
		}
	}
	timed := slices.Contains(ready, false) || o.now-t.ticked >= o.timer-o.timer/5
	for l, p := range o.awaited(r) {
		ready[l.seat] = ready[l.seat] || p.guessed
		p.guessed = p.guessed || p.taken && (timed || t.doubt)
	}
	o.judgeBarrier(r, ready)
	t.append(entry{Request: wire.Request{Action: wire.ActTurn}})
	if t.ticked = o.now; r.Playable() {
		r.Advance(&game.Output{Mute: true}) // The next read tells what really happened.
		r.Settle()
	} else if r.Tick++; r.Tick == r.Turns {
		r.Phase = wire.Finished
	}
	for _, l := range o.links {
		if l.room == r.Number {
			r.Seats[l.seat].Ready = l.nextTurn() >= 0
		}
	}
	if r.Phase == wire.Finished {
		r.EmitFinish(out)
	}
}

// catchUp logs what a connection sent ahead of its TURN, whose replies are late
// only in the capture. It reports whether there is such a TURN.
func (o *Observer) catchUp(r *rules.Room, l *link, out *game.Output) bool {
	t, ready := o.trackOf(r), l.nextTurn() >= 0
	for i := range l.pending {
		p := &l.pending[i]
		if p.taken {
			continue
		}
		asked, flaw, _ := o.hints.Dialect.ParseRequest(p.msg)
		reads := asked.Action == wire.ActMap && asked.Layer == 1
		if p.taken = ready || reads; flaw == wire.Sound && asked.Action == wire.ActTurn {
			break
		}
		e := entry{Request: asked, seat: l.seat, code: unanswered}
		switch {
		case flaw != wire.Sound:
		case !ready:
			t.doubt = true // The timer and this request crossed.
		case reads:
			t.doubt = t.doubt || t.ticks() > 0 // It takes events with it.
			t.append(e)
		case asked.Action == wire.ActMove || asked.Action == wire.ActUpgrade:
			t.append(e)
			if refusal, _ := o.carryOut(r, e, true, out); refusal != nil {
				r.EmitRefusal(out, l.seat, e.Action, refusal)
			}
		}
	}
	return ready
}

// judgeBarrier checks the rule turn-barrier: a tick needs every player's TURN, or the timer.
func (o *Observer) judgeBarrier(r *rules.Room, ready []bool) {
	t, late := o.trackOf(r), -1
	for seat := range r.Seats {
		if !ready[seat] && !o.hidden(r, seat) {
			late = seat
		}
	}
	elapsed := o.now - t.ticked
	switch {
	case late < 0:
		// A tick that came when the timer was due may have crossed a TURN.
		t.doubt = t.doubt || len(r.Seats) > 1 && elapsed >= o.timer-o.timer/5 && !slices.Contains(ready, false)
		if !slices.Contains(ready, false) {
			o.pass("turn-barrier")
		}
	case !o.hints.Timed || r.Tick == 0 || t.doubt:
	case o.hints.Tick == 0:
		o.timer = min(o.timer, elapsed)
	case elapsed < o.timer/2-second/4:
		o.fault("turn-barrier", "tick %d ran %d ms after the last, before %s had sent TURN", r.Tick+1, elapsed/1000, r.Seats[late].Name)
	default:
		o.pass("turn-barrier")
	}
}

// hidden reports whether a player may be giving orders that the capture lacks.
func (o *Observer) hidden(r *rules.Room, seat int) bool {
	return !o.hints.Whole && r.Seats[seat].Present == 0
}

// order follows the reply to a MOVE or an UPGRADE.
func (o *Observer) order(x *exchange, out *game.Output) {
	r := o.roomOf(x.link)
	t := o.trackOf(r)
	e := entry{Request: x.Request, Source: o.At, seat: x.link.seat, code: int64(x.code)}
	if x.taken {
		// The model decided it in place of the server, and the next read will show whether the model was right.
		return
	}
	t.append(e)
	o.raced(x.link, race{x.Action, e.seat, x.Move.Train})
	if x.code == 0 && o.hints.Dialect == wire.Final {
		o.start(r, out)
	}
	refusal, decided := o.carryOut(r, e, t.ticks() == 0, out)
	switch {
	case x.code != 0:
		if refusal != nil && o.hints.Dialect.Code(refusal.Result) != x.code {
			refusal = nil
		}
		o.refused(x, refusal, out)
	case (!decided || refusal != nil) && x.Action == wire.ActMove:
		r.Emit(out, rules.EventMove, e.seat, game.Routine, x.Move.Train, x.Move.Line, x.Move.Speed, int(rules.Ordered))
	}
}

// carryOut applies a logged order to a room, unless the server refused it. It
// returns the model's own answer, if the model can decide. Placed says that no
// tick has passed since the trains were last seen.
func (o *Observer) carryOut(r *rules.Room, e entry, placed bool, out *game.Output) (refusal *rules.Refusal, decided bool) {
	if e.seat >= len(r.Seats) || !r.Playable() {
		return nil, false
	}
	target := r
	if e.code > 0 {
		target, out = r.Clone(), &game.Output{Mute: true}
	}
	if e.Action == wire.ActUpgrade {
		// An unsure train may have brought armor, or have come home.
		unsure := slices.ContainsFunc(r.Trains, func(t rules.Train) bool { return t.Unsure && t.Seat == e.seat })
		refusal = target.Upgrade(e.seat, e.Upgrade, out)
		for _, id := range e.Upgrade.Trains {
			if t := r.Train(id); t != nil && refusal != nil && e.code == 0 {
				t.Unsure = true
			}
		}
		return refusal, placed || !unsure
	}
	t := r.Train(e.Move.Train)
	if t != nil && t.Unsure && t.Seat == e.seat && !placed {
		return nil, false
	}
	refusal = target.Move(e.seat, e.Move, out)
	if t != nil && t.Seat == e.seat && (e.code == 0 || e.code == unanswered && refusal == nil) {
		t.Unsure = refusal != nil
	}
	return refusal, true
}

// raced adds a race to each read that another connection of the room is waiting for.
func (o *Observer) raced(actor *link, what race) {
	for _, l := range o.links {
		for i := 0; l != actor && l.room == actor.room && i < len(l.pending); i++ {
			if p := &l.pending[i]; p.action() == wire.ActMap && len(p.races) < maxRaces {
				p.races = append(p.races, what)
			}
		}
	}
}

// underWay lists the requests of a room's other connections that the server
// may have dealt with already, though no reply has been seen.
func (o *Observer) underWay(reader *link) (races []race) {
	for _, l := range o.links {
		for i := 0; l != reader && l.room == reader.room && i < len(l.pending) && len(races) < maxRaces; i++ {
			if l.pending[i].taken {
				continue
			}
			asked, _, _ := o.hints.Dialect.ParseRequest(l.pending[i].msg)
			if asked.Action == wire.ActTurn {
				break
			}
			races = append(races, race{min(asked.Action, wire.ActMap), l.seat, asked.Move.Train})
		}
	}
	return races
}

func (e entry) String() string {
	if e.Action == wire.ActMove {
		return fmt.Sprintf("MOVE (%s)", e.Move)
	}
	return fmt.Sprintf("UPGRADE (posts %v, trains %v)", e.Upgrade.Posts, e.Upgrade.Trains)
}
