package observe

import (
	"cmp"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// maxSeats bounds the players that an observer follows in one room.
const maxSeats = 4 * rules.MaxPlayers

// A person is a player of any room.
type person struct {
	id, name, secret string
	met              bool // A login was seen, so the secret is known.
}

// number returns the player with that id, who may be new, or Nobody if there are too many.
func (o *Observer) number(id, name string) game.Player {
	i := slices.IndexFunc(o.people, func(p person) bool { return p.id == id })
	if i < 0 && len(o.people) >= maxPeople {
		return game.Nobody
	} else if i < 0 {
		i, o.people = len(o.people), append(o.people, person{id: id, name: name})
	}
	return game.Player(i + 1)
}

// seat returns the seat of the player with that id, which may be new, or -1 if there are too many.
func (o *Observer) seat(r *rules.Room, id, name string, town int) int {
	if seat := r.SeatOf(id); seat >= 0 || len(r.Seats) >= maxSeats {
		return seat
	}
	player := o.number(id, name)
	if player == game.Nobody {
		return -1
	}
	r.Seats = append(r.Seats, rules.Seat{Player: player, ID: id, Name: name, Town: town})
	r.Size = max(r.Size, len(r.Seats))
	return len(r.Seats) - 1
}

func (o *Observer) login(x *exchange, out *game.Output) {
	asked := x.Login
	if o.hints.Players > 0 {
		asked.Game, asked.Players, asked.Turns = rules.SharedRoom, o.hints.Players, -1
	}
	var r *rules.Room
	for _, other := range o.links {
		if candidate := o.roomOf(other); candidate != nil && candidate.Name == asked.Room() {
			r = candidate
		}
	}
	refusal := o.admit(x, asked, r)
	if x.code != 0 {
		o.refused(x, refusal, out)
		return
	}
	p := o.decoder.Player(x.body)
	whole := o.shaped()
	if p.ID == "" || r == nil && o.Full() {
		x.link.lost = true
		return
	}
	if r == nil {
		r = o.open(asked, &p)
	}
	if whole {
		o.judgeSeat(r, asked, &p)
	}
	rejoined := r.SeatOf(p.ID) >= 0 && o.people[o.number(p.ID, p.Name)-1].met
	seat := o.seat(r, p.ID, p.Name, p.Town.ID)
	if x.link.lost = seat < 0; x.link.lost {
		return
	}
	o.people[r.Seats[seat].Player-1] = person{p.ID, p.Name, asked.Secret, true}
	r.Seats[seat].Present++
	o.leave(x.link, out)
	x.link.room, x.link.seat = r.Number, seat
	o.settle(r, seat, &p)
	o.announce(r, seat, rejoined, out)
}

func (o *Observer) announce(r *rules.Room, seat int, rejoined bool, out *game.Output) {
	again := 0
	if rejoined {
		again = 1
	}
	r.Emit(out, rules.EventLogin, seat, game.Notable, r.Seats[seat].Town, again)
	if len(r.Seats) >= r.Size {
		o.start(r, out)
	}
}

func (o *Observer) start(r *rules.Room, out *game.Output) {
	if r.Phase == wire.Waiting {
		r.Phase, o.trackOf(r).ticked = wire.Running, o.now
		r.Emit(out, rules.EventStart, -1, game.Notable, r.Size)
	}
}

// admit judges a login by the refusals that are certain, and returns the one that applies.
func (o *Observer) admit(x *exchange, asked wire.Login, r *rules.Room) *rules.Refusal {
	if o.hints.Dialect == wire.Classic {
		return nil // Its description has no lobby.
	}
	known := slices.IndexFunc(o.people, func(p person) bool { return p.met && p.name == asked.Name })
	rule, refusal := "login-refusals", &rules.Refusal{Result: wire.Denied, Cause: rules.LoginRefused}
	switch {
	case known >= 0 && o.people[known].secret != asked.Secret:
		rule, refusal.Text = "login-secret", "that name first came with another secret"
	case r != nil && o.trackOf(r).sized && len(r.Seats) >= r.Size &&
		!slices.ContainsFunc(r.Seats, func(s rules.Seat) bool { return s.Name == asked.Name }):
		refusal.Text = "the game is full"
	default:
		return nil
	}
	// Another refusal may come first, so only an accepted login is a fault.
	if x.code != 0 && x.code != o.hints.Dialect.Code(wire.Denied) || !o.expect(x, rule, wire.Denied, refusal.Text) {
		return nil
	}
	return refusal
}

// open adds a room for the first login that names it.
func (o *Observer) open(asked wire.Login, p *wire.Player) *rules.Room {
	r := &rules.Room{Name: asked.Room(), Size: min(max(asked.Players, 1), maxSeats), Turns: -1, Phase: wire.Waiting, Observed: true}
	// In the final dialect only the login that creates a game sets its size and length.
	creator := len(p.Trains) > 0 && p.Trains[0].ID == 1 && p.Rating == 0
	t := &track{chart: len(o.charts), ticked: o.now, began: o.now}
	t.sized = o.hints.Dialect == wire.Contest && asked.Game != "" || o.hints.Dialect == wire.Final && creator
	if t.sized && asked.Turns > 0 {
		r.Turns = asked.Turns
	}
	o.Add(r)
	o.tracks = append(o.tracks, t)
	o.applyLaws(r)
	return r
}

// judgeSeat judges the town and trains that a login was given.
func (o *Observer) judgeSeat(r *rules.Room, asked wire.Login, p *wire.Player) {
	if p.Name != asked.Name && asked.Name != "" {
		o.fault("json-player", "a login as %q was answered for %q", asked.Name, p.Name)
	}
	if seat := r.SeatOf(p.ID); seat >= 0 {
		if town := r.Seats[seat].Town; town != p.Town.ID {
			o.fault("login-rejoin", "%s had town %d, and came back to town %d", p.Name, town, p.Town.ID)
		} else {
			o.pass("login-rejoin")
		}
		return
	}
	// If its trains do not have the next free numbers, somebody else has joined unseen.
	if o.trackOf(r).base == nil || len(r.Trains) == 0 || len(p.Trains) == 0 || p.Trains[0].ID != r.Trains[len(r.Trains)-1].ID+1 {
		return
	}
	free := slices.IndexFunc(r.Posts, func(post rules.Post) bool { return post.Kind == wire.Town && post.Owner == "" })
	if free >= 0 && r.Posts[free].ID != p.Town.ID {
		o.fault("login-seat", "%s got town %d, but the first free town is %d", p.Name, p.Town.ID, r.Posts[free].ID)
		return
	}
	for _, t := range p.Trains {
		if t.Level != 1 || t.Goods != 0 || t.Speed != 0 {
			o.fault("login-seat", "%s's new train %d is not empty, standing and at level 1", p.Name, t.ID)
			return
		}
	}
	o.pass("login-seat")
}

// settle shows a player's town and trains until layer 1 is read.
func (o *Observer) settle(r *rules.Room, seat int, p *wire.Player) {
	t := o.trackOf(r)
	t.doubt = t.doubt || t.base != nil
	r.Seats[seat].Name, r.Seats[seat].Rating = p.Name, max(r.Seats[seat].Rating, p.Rating)
	if town := r.Post(p.Town.ID); town != nil {
		town.Post = p.Town
	} else {
		r.Posts = append(r.Posts, rules.Post{Post: p.Town})
		slices.SortFunc(r.Posts, func(a, b rules.Post) int { return cmp.Compare(a.ID, b.ID) })
	}
	for _, train := range p.Trains {
		if train.Owner = p.ID; r.Train(train.ID) == nil && len(r.Trains) < maxTrains {
			r.Trains = append(r.Trains, rules.Train{Train: train, Seat: seat, Unsure: train.Speed != 0})
			slices.SortFunc(r.Trains, func(a, b rules.Train) int { return cmp.Compare(a.ID, b.ID) })
		}
	}
}

func (o *Observer) leave(l *link, out *game.Output) {
	r := o.roomOf(l)
	if r == nil {
		return
	}
	// An order that got no reply may or may not have been carried out, and
	// the player may come back where the capture does not see it.
	t := o.trackOf(r)
	t.doubt = t.doubt || len(l.pending) > 0 || !o.hints.Whole
	o.Leave(r, l.seat, out)
	if l.room, l.seat = 0, 0; r.Closed {
		*t = track{chart: t.chart}
	}
}

// halted accepts the server's statement that a game is not running.
func (o *Observer) halted(r *rules.Room, phase wire.Phase, out *game.Output) {
	switch {
	case phase == wire.Waiting && r.Phase != wire.Finished:
		if r.Phase = wire.Waiting; o.trackOf(r).sized && len(r.Seats) < r.Size {
			o.pass("game-state-guard")
		}
	case r.Phase != wire.Finished:
		r.Phase = wire.Finished
		r.EmitFinish(out)
	case r.Tick == r.Turns:
		o.pass("game-length")
	default:
		o.pass("game-state-guard")
	}
}
