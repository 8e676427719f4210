package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// Limits of the search for ticks that no TURN reported.
const (
	maxUnseenTicks = 600
	// A few unseen ticks are tried between any two entries of a short log.
	fewTicks, shortLog = 3, 64
)

// A simulation is the log, or a guess at it, played from the last read.
type simulation struct {
	room    *rules.Room
	ticks   int
	out     game.Output  // The events of its ticks.
	orders  []game.Event // Those of its orders.
	shaken  []int        // As in a track.
	forgets bool         // A refused MOVE drops the queued switch, as on the origin.
	results []Verdict    // On the server's answers to its orders.
}

func (h *simulation) fork() *simulation {
	return &simulation{
		room: h.room.Clone(), ticks: h.ticks, out: game.Output{Events: slices.Clip(h.out.Events)},
		orders: slices.Clip(h.orders), results: slices.Clip(h.results), shaken: slices.Clip(h.shaken),
	}
}

// tick runs one tick, with the hazards that the reader's town reports for it.
func (h *simulation) tick(struck []wire.Event) {
	h.ticks++
	h.room.Advance(&h.out)
	for hazard := range rules.Hazards {
		for _, e := range struck {
			if e.Topic == hazard.Topic() && e.Tick == h.room.Tick {
				h.room.Strike(hazard, min(max(e.Value, 0), rules.MaxPower), &h.out)
			}
		}
	}
	h.room.Settle()
}

// noteRefusedMove follows a refused MOVE.
func (h *simulation) noteRefusedMove(id int) {
	switch t := h.room.Train(id); {
	case t == nil || t.NextLine == 0:
	case h.forgets:
		t.NextLine, t.NextSpeed = 0, 0
	case !slices.Contains(h.shaken, id):
		h.shaken = append(h.shaken, id)
	}
}

// droppedSwitches checks whether switches dropped by refused MOVEs explain the reply.
func (v *review) droppedSwitches() *simulation {
	h := v.begin(v.quirks, v.ticks())
	h.forgets, h.shaken = true, nil
	for _, id := range v.shaken {
		h.noteRefusedMove(id)
	}
	if v.differ(v.play(h, v.log)) != nil {
		return nil
	}
	return h
}

// play runs entries of the log.
func (v *review) play(h *simulation, log []entry) *simulation {
	for _, e := range log {
		switch {
		case e.Action == wire.ActTurn:
			h.tick(v.struck)
		case e.seat >= len(h.room.Seats):
		case e.Action == wire.ActMap:
			h.room.ClearEvents(e.seat)
		default:
			out, unsure := game.Output{Events: h.orders}, v.unsure(h)
			refusal, decided := v.carryOut(h.room, e, h.ticks == 0, &out)
			if e.Action == wire.ActMove && (e.code > 0 || refusal != nil) {
				h.noteRefusedMove(e.Move.Train)
			}
			if h.orders = out.Events; !decided || e.code == unanswered {
				continue
			}
			// A train whose orders are not known may have crashed into this one.
			if verdict := v.judgeOrder(h.room, e, refusal); verdict.Text == "" || h.ticks == 0 || !unsure {
				h.results = append(h.results, verdict)
			}
		}
	}
	return h
}

func (v *review) judgeOrder(r *rules.Room, e entry, refusal *rules.Refusal) Verdict {
	rule := "move-checks"
	if e.Action == wire.ActUpgrade {
		rule = "upgrade-checks"
		for _, ids := range [][]int{e.Upgrade.Posts, e.Upgrade.Trains} {
			if len(slices.Compact(slices.Sorted(slices.Values(ids)))) < len(ids) {
				rule = "upgrade-twice"
			}
		}
	}
	if refusal == nil {
		refusal = &rules.Refusal{}
	}
	switch refusal.Cause {
	case rules.CoolingDown:
		rule = "crash-cooldown"
	case rules.BadSpeed:
		rule = "wire-bad-input"
	case rules.MidLine:
		rule = "move-mid-line"
	case rules.WrongWay:
		rule = "move-queue"
	case rules.NotConnected:
		if rule = "move-at-point"; r.Train(e.Move.Train).Speed != 0 {
			rule = "move-queue"
		}
	case rules.UnknownTrain, rules.UnknownPost:
		// It may be that of a player who has joined unseen.
		if e.code == int64(r.Dialect.Code(wire.Denied)) && v.room.Phase == wire.Waiting {
			return Verdict{Rule: rule}
		}
	default:
	}
	// A result that the dialect lacks has been reported already.
	if _, known := r.Dialect.Result(uint32(e.code)); !known || e.code == int64(r.Dialect.Code(refusal.Result)) {
		return Verdict{Rule: rule}
	}
	verdict, _ := v.compareResult(e.Source, rule, e.String(), refusal.Result, refusal.Text, uint32(e.code))
	return verdict
}

// begin returns a simulation at the last read, for a log of so many ticks. While the
// server's tick is not known, a new event tells it; a log without ticks uses no event for
// this.
func (v *review) begin(q quirks, ticks int) *simulation {
	h := &simulation{room: v.base.Clone(), shaken: slices.Clip(v.shaken)}
	laws := v.laws(q)
	laws.Map = h.room.Map
	if h.room.Laws = laws; !v.synced && v.latest > 0 && ticks > 0 && (ticks == 1 || v.latest-ticks > h.room.Tick) {
		h.room.Tick = v.latest - ticks
	}
	return h
}

// otherQuirks looks for rules, of those that a server may choose, which explain the reply.
func (v *review) otherQuirks() *simulation {
	for _, q := range []quirks{{true, false}, {false, true}, {true, true}} {
		// A server that has shown a quirk keeps it.
		q.otherHalt, q.killsShortfall = q.otherHalt || v.quirks.otherHalt, q.killsShortfall || v.quirks.killsShortfall
		if q == v.quirks || v.hints.Dialect != wire.Classic {
			continue
		}
		if h := v.play(v.begin(q, v.ticks()), v.log); v.differ(h) == nil {
			if !v.doubt { // Or it may be by chance.
				v.quirks = q
				v.applyLaws(v.room)
			}
			return h
		}
	}
	return nil
}

// unseenTicks looks for ticks of the server's timer which explain the reply.
func (v *review) unseenTicks() *simulation {
	limit := maxUnseenTicks
	if v.hints.Timed {
		// Before an accusation, allow for the fastest timer that there can be.
		timer := max(v.hints.Tick%game.Never, second/1000)
		if v.doubt {
			timer = max(v.timer, timer)
		}
		limit = int(min((v.now-v.began)/timer+2, maxUnseenTicks))
	}
	afterTick := 0
	for i, e := range v.log {
		if e.Action == wire.ActTurn {
			afterTick = i + 1
		}
	}
	for at := len(v.log); at >= 0; at-- {
		most := limit
		if at != 0 && at != len(v.log) && at != afterTick {
			if most = min(most, fewTicks); len(v.log) > shortLog {
				continue
			}
		}
		// The tick that a new event names assumes that no other came unseen, so do not rely on it.
		before := v.play(v.begin(v.quirks, 0), v.log[:at])
		for range most {
			before.tick(v.struck)
			if h := v.play(before.fork(), v.log[at:]); v.differ(h) == nil {
				return h
			}
		}
	}
	return nil
}

// withoutTicks reports whether the reply is as if no TURN had run a tick.
func (v *review) withoutTicks() bool {
	orders := slices.DeleteFunc(slices.Clone(v.log), func(e entry) bool { return e.Action == wire.ActTurn })
	return len(orders) < len(v.log) && v.differ(v.play(v.begin(v.quirks, 0), orders)) == nil
}
