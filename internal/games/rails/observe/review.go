package observe

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// A review takes in one reply to MAP for layer 1, which is in Observer.seen.
type review struct {
	*Observer
	*track
	room   *rules.Room // As shown.
	reader int

	rejected *simulation // That of the log as it is, if no simulation arrived at the reply.
	muddled  bool        // The log itself is in doubt.
	races    []race
	struck   []wire.Event // The hazards that are new in the reader's town.
	latest   int          // The tick of the newest event in the reply, if that is new; else 0.
}

// read follows a reply to MAP for layer 1. Whole says that the reply has no defect.
func (o *Observer) read(x *exchange, r *rules.Room, whole bool, out *game.Output) {
	v := review{Observer: o, track: o.trackOf(r), room: r, reader: x.link.seat}
	if x.taken || len(o.seen.Posts) == 0 || len(o.seen.Posts) > wire.MaxPoints || len(o.seen.Trains) > maxTrains {
		v.doubt = v.doubt || !x.taken // One from before the last tick is in the log already.
		return
	}
	v.races = append(x.races, o.underWay(x.link)...)
	v.survey()
	v.muddled, v.doubt = v.doubt, v.doubt || v.earlierDoubt || v.uneasy > 0
	broken := slices.ContainsFunc(o.decoder.Defects, func(d wire.Defect) bool { return d.Rule != "wire-order" })
	var h *simulation
	if v.base != nil && v.reader < len(v.base.Seats) && v.base.Playable() {
		v.doubt = v.doubt || broken
		h = v.explain()
	}
	before := v.base
	v.adopt(h)
	if h != nil {
		v.relate(h, out)
	}
	v.infer(before, h, out)
	if before == nil && whole {
		v.judgeTables()
	}
	if len(r.Seats) >= r.Size {
		o.start(r, out)
	}
	if r.Home(v.reader) != nil {
		r.ClearEvents(v.reader)
	}
	o.raced(x.link, race{action: wire.ActMap, seat: v.reader})
	v.conclude(h, broken)
}

// calmTicks is how many ticks must match the simulation before a room is judged again,
// after its timer ran at the same time as its players' requests.
const calmTicks = 2

// conclude makes the room as it is now the base for the next read.
func (v *review) conclude(h *simulation, broken bool) {
	timer := h == nil && v.now-v.began >= v.timer-v.timer/5 || h != nil && h.ticks > v.ticks()
	if timer {
		v.mayHaveTicked(v.room)
	}
	switch {
	case len(v.room.Seats) > 1 && (timer || v.muddled && v.base != nil):
		v.uneasy = calmTicks
	case h != nil && h.ticks > 0:
		v.uneasy = max(v.uneasy-1, 0)
	}
	// The room's own tick never falls, and so may be ahead of the server's.
	tick := v.room.Tick
	if h != nil {
		tick = h.room.Tick
	} else if v.base != nil {
		tick = max(v.base.Tick+v.ticks(), v.latest)
	}
	var unknownSeats []int
	for seat := 0; h != nil && seat < len(h.room.Seats); seat++ {
		if m := v.mask(h); m.towns[seat] && (m.reading[seat] || m.upgraded[seat]) {
			unknownSeats = append(unknownSeats, seat)
		}
	}
	v.doubt, v.earlierDoubt, v.unknownSeats = false, broken || len(v.races) > 0 && h == nil, unknownSeats
	v.base, v.log, v.began, v.newest = v.room.Clone(), nil, v.ticked, max(v.newest, v.latest)
	v.base.Tick = tick
}

// eachEvent visits the events of the reply that no earlier reply had.
func (v *review) eachEvent(visit func(post *wire.Post, train *wire.Train, e wire.Event)) {
	for i := range v.seen.Posts {
		for _, e := range v.seen.Posts[i].Events {
			if e.Tick > v.newest {
				visit(&v.seen.Posts[i], nil, e)
			}
		}
	}
	for i := range v.seen.Trains {
		for _, e := range v.seen.Trains[i].Events {
			if e.Tick > v.newest {
				visit(nil, &v.seen.Trains[i], e)
			}
		}
	}
}

// survey collects the new hazards, and the reasons for doubt that the reply itself gives.
func (v *review) survey() {
	town, ticks := v.room.Seats[v.reader].Town, v.ticks()
	v.eachEvent(func(post *wire.Post, _ *wire.Train, e wire.Event) {
		v.latest = max(v.latest, min(e.Tick, rules.MaxTicks))
		if post == nil || post.ID != town {
			return
		}
		if e.Topic == wire.Refugees || e.Topic == wire.Bandits || e.Topic == wire.Parasites {
			v.struck = append(v.struck, e)
		}
		// A full list may have lost the hazards of earlier ticks.
		full := len(post.Events) >= rules.MaxEvents || len(post.Events) >= rules.FinalEvents && v.hints.Dialect == wire.Final
		v.doubt = v.doubt || full && ticks > 1
	})
	v.doubt = v.doubt || len(v.races) >= maxRaces ||
		slices.ContainsFunc(v.races, func(x race) bool { return x.seat == v.reader || x.action == wire.ActLogin })
	for _, p := range v.awaited(v.room) {
		v.doubt = v.doubt || p.guessed
	}
	if v.base != nil {
		unsure := slices.ContainsFunc(v.base.Trains, func(t rules.Train) bool { return t.Unsure })
		v.doubt = v.doubt || !v.synced && v.latest > 0 && (ticks > 1 || v.latest != v.base.Tick+ticks)
		v.doubt = v.doubt || ticks > 1 && unsure || len(v.seen.Trains) > len(v.base.Trains)
	}
}

// explain returns the simulation that arrives at the reply, or nil, and gives the verdicts.
func (v *review) explain() *simulation {
	h := v.play(v.begin(v.quirks, v.ticks()), v.log)
	fault := v.differ(h)
	if fault == nil {
		v.approve(h)
		return h
	}
	if other := v.otherQuirks(); other != nil {
		v.approve(other)
		return other
	}
	if other := v.droppedSwitches(); other != nil {
		if !v.doubt {
			v.fault("wire-refusal-pure", "after tick %d, a train has lost its queued switch to a MOVE that was refused", h.room.Tick)
		}
		v.approve(other)
		return other
	}
	if later := v.unseenTicks(); later != nil {
		switch elapsed := v.now - v.began; {
		case v.doubt || !v.hints.Timed || v.hints.Tick != 0 && elapsed >= v.timer/2:
		case v.hints.Tick == 0:
			v.timer = min(v.timer, elapsed)
		default:
			v.fault("turn-barrier", "%d ticks ran where TURNs asked for %d, and the timer was not due", later.ticks, h.ticks)
		}
		v.ticked = max(v.ticked, v.now-v.timer) // When exactly is not known.
		v.approve(later)
		return later
	}
	v.synced, v.rejected = false, h
	switch {
	case v.doubt || v.unsure(h) && h.ticks > 1:
		v.doubted++
	case v.withoutTicks():
		v.fault("turn-reply", "TURN was answered, but layer 1 shows that tick %d has not run", h.room.Tick)
	default:
		if fault.Source == (Source{}) {
			fault.Source, fault.Text = v.At, fmt.Sprintf("after tick %d, %s", h.room.Tick, fault.Text)
		}
		v.tell(*fault)
	}
	return nil
}

func (v *review) unsure(h *simulation) bool {
	return slices.ContainsFunc(h.room.Trains, func(t rules.Train) bool { return t.Unsure })
}

// adopt makes the reply the room's state. The simulation is nil if none arrived at it.
func (v *review) adopt(h *simulation) {
	r := v.room
	r.Posts, r.Trains = r.Posts[:0], r.Trains[:0]
	for _, p := range v.seen.Posts {
		if p.Owner != "" {
			if seat := v.seat(r, p.Owner, v.nameOf(p.Owner), p.ID); seat >= 0 {
				r.Seats[seat].Town = p.ID
			}
		}
		r.Posts = append(r.Posts, rules.Post{Post: p})
	}
	for _, t := range v.seen.Trains {
		if seat := r.SeatOf(t.Owner); seat >= 0 {
			r.Trains = append(r.Trains, rules.Train{Train: t, Seat: seat, Unsure: t.Speed != 0 || v.hidden(r, seat)})
		}
	}
	for seat := range r.Seats {
		if row := v.ratingOf(&r.Seats[seat]); row != nil {
			r.Seats[seat].Rating = row.Value
		}
	}
	if r.Tick, v.shaken = max(r.Tick, v.latest), nil; h != nil {
		v.inherit(h)
	} else if v.rejected != nil && !v.muddled && len(v.races) == 0 {
		v.salvage()
	}
}

// salvage keeps the queued switches of the trains that a faulty reply has right.
func (v *review) salvage() {
	for i := range v.room.Trains {
		t := &v.room.Trains[i]
		if model := v.rejected.room.Train(t.ID); model != nil && !model.Unsure && course(&model.Train) == course(&t.Train) &&
			!slices.Contains(v.rejected.shaken, t.ID) && !v.hidden(v.room, t.Seat) {
			t.Unsure, t.NextLine, t.NextSpeed = false, model.NextLine, model.NextSpeed
		}
	}
}

// inherit keeps from a simulation what the reply does not show, and what raced with it.
func (v *review) inherit(h *simulation) {
	r := v.room
	v.shaken = slices.DeleteFunc(slices.Clone(h.shaken), func(id int) bool { return h.room.Train(id) == nil || h.room.Train(id).NextLine == 0 })
	r.Tick = max(r.Tick, h.room.Tick)
	v.synced = !v.muddled && h.ticks == v.ticks() && (v.synced || v.latest == h.room.Tick && h.ticks == 1)
	m := v.mask(h)
	for i := range r.Trains {
		t := &r.Trains[i]
		switch model := h.room.Train(t.ID); {
		case model == nil || model.Unsure || m.blind[t.ID] || v.hidden(r, t.Seat) || m.ordered[t.ID] && (v.muddled || v.uneasy > 0):
			t.Unsure = t.Unsure || m.ordered[t.ID]
		case m.ordered[t.ID] || m.upgraded[t.Seat]:
			goods, cargo := t.Goods, t.Cargo
			*t = *model
			t.Goods, t.Cargo = goods, cargo
			// It may not be known yet whether this server lets a train roll on.
			if e := last(h.orders, 0, t.ID, rules.EventMove); e != nil && rules.Effect(e.Args[3]) == rules.RollsOn {
				t.Unsure = true
			}
		case (v.muddled || h.ticks > v.ticks()) && slices.ContainsFunc(v.log, func(e entry) bool { return e.Move.Train == t.ID }):
			// Where among its orders the ticks really fell decides whether a switch is queued.
		default:
			t.Unsure, t.NextLine, t.NextSpeed = false, model.NextLine, model.NextSpeed
		}
		if model := h.room.Train(t.ID); model != nil && m.reading[t.Seat] && !m.blind[t.ID] {
			t.Events = model.Events
		}
	}
	for seat := range h.room.Seats {
		if town := r.Home(seat); town != nil && m.upgraded[seat] {
			*town = *h.room.Home(seat)
		} else if town != nil && m.reading[seat] {
			town.Events = h.room.Home(seat).Events
		}
	}
}

// nameOf finds the name of a player whose login was not seen.
func (v *review) nameOf(id string) string {
	for _, row := range v.seen.Ratings {
		if row.ID == id {
			return row.Name
		}
	}
	// The classic table has no ids, so the name is known only if one is left over.
	left := slices.DeleteFunc(slices.Clone(v.seen.Ratings), func(row wire.Rating) bool {
		return slices.ContainsFunc(v.room.Seats, func(s rules.Seat) bool { return s.Name == row.Name })
	})
	if len(left) == 1 {
		return left[0].Name
	}
	return fmt.Sprintf("player %.8s", id)
}

func (v *review) ratingOf(s *rules.Seat) *wire.Rating {
	for i := range v.seen.Ratings {
		if row := &v.seen.Ratings[i]; row.ID == s.ID || row.ID == "" && row.Name == s.Name {
			return row
		}
	}
	return nil
}

// relate emits the events of a simulation's ticks, except those that it could not predict.
func (v *review) relate(h *simulation, out *game.Output) {
	m := v.mask(h)
	h.out.Events = slices.DeleteFunc(h.out.Events, func(e game.Event) bool {
		id := int(e.Args[0])
		switch e.Kind {
		case rules.EventTick:
			return false
		case rules.EventCrash, rules.EventSwitch, rules.EventHalt, rules.EventUnload, rules.EventSpill:
			return m.blind[id]
		case rules.EventLoad:
			return m.blind[id] || m.posts[int(e.Args[1])]
		}
		return m.towns[h.room.SeatOf(h.room.Post(id).Owner)]
	})
	for _, e := range h.out.Events {
		out.Emit(e)
	}
}

// infer emits what the reply shows by itself and no simulation has told: crashes,
// new levels of unseen players, and falls in population. Before is the last read.
func (v *review) infer(before *rules.Room, h *simulation, out *game.Output) {
	if before == nil {
		return
	}
	r, told := v.room, map[[2]int]bool{}
	var m mask
	if h == nil && r.Tick > before.Tick {
		r.Emit(out, rules.EventTick, -1, game.Routine, r.Tick)
	} else if h != nil {
		m = v.mask(h)
		for _, e := range h.out.Events {
			told[[2]int{int(e.Args[0]), int(e.Args[1])}] = told[[2]int{int(e.Args[0]), int(e.Args[1])}] || e.Kind == rules.EventCrash
		}
	}
	// An owner's read clears a crash's event, and may be answered after a rival's read that lacks it.
	// With no tick between the two, the simulation for the rival's has told that crash.
	retold := h != nil && h.ticks == 0 && !v.earlierDoubt
	v.eachEvent(func(_ *wire.Post, train *wire.Train, e wire.Event) {
		if train == nil || e.Topic != wire.Crash || retold {
			return
		}
		pair := [2]int{min(train.ID, e.Value), max(train.ID, e.Value)}
		if a, b := r.Train(pair[0]), r.Train(pair[1]); a != nil && b != nil && !told[pair] {
			told[pair] = true
			r.EmitCrash(out, &rules.Train{Train: wire.Train{ID: a.ID}, Seat: a.Seat}, &rules.Train{Train: wire.Train{ID: b.ID}, Seat: b.Seat}, rules.Unseen)
		}
	})
	for seat := range min(len(before.Seats), len(r.Seats)) {
		if was, is := before.Home(seat), r.Home(seat); was != nil && is != nil && (h == nil || m.towns[seat]) {
			v.inferTown(seat, was, is, r.Tick-before.Tick, out)
		}
	}
}

func (v *review) inferTown(seat int, was, is *rules.Post, ticks int, out *game.Output) {
	for level := was.Level; level < is.Level && level > 0 && v.hidden(v.room, seat); level++ {
		v.room.Emit(out, rules.EventTownLevel, seat, game.Milestone, level+1, is.ID, wire.TownPrice(level))
	}
	switch loss := was.Population - is.Population; {
	case loss <= 0:
	case loss == 1 && ticks == 1 && was.Product < was.Population && is.Product <= 1 && is.Armor > 0:
		v.room.Emit(out, rules.EventFamine, seat, game.Setback, is.ID, is.Population, was.Product)
	default:
		v.room.Emit(out, rules.EventDecline, seat, game.Setback, is.ID, is.Population, 0, loss)
	}
}
