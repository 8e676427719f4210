package rules

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Lengths of event lists.
const (
	MaxEvents   = 256 // For an owner who never reads them.
	FinalEvents = 5   // What the final dialect keeps after each tick.
)

// A Room is one game. The server plays it, and an observer follows somebody
// else's game with it.
type Room struct {
	Laws
	Number int    // From 1, in order of creation.
	Name   string // As clients know it.
	Label  string // The name, made unique in its recording.
	Size   int    // The players that it waits for.
	Turns  int    // Its length in ticks, or -1.
	Phase  wire.Phase
	Closed bool // Everybody has left.
	Tick   int

	Seats     []Seat
	Posts     []Post
	Trains    []Train
	Cooldowns [Hazards]int
	Opened    game.Time // When it was created.
	Ticked    game.Time // When it started or last ticked.
	// Observed marks a room rebuilt from traffic, where no hazard's cooldown is known.
	Observed bool

	places []place // Scratch for one tick.
}

// A Seat is a player in a room.
type Seat struct {
	Player   game.Player
	ID, Name string
	Town     int
	Present  int // How many connections the player has here.
	Ready    bool
	Rating   int // As of the last tick or of closing; see [Room.Rating].
}

// A Post is a post, with what the wire does not show of it.
type Post struct {
	wire.Post
	Recent []wire.Event // The newest events, read or not. Final dialect only.
}

// A Train is a train, with what the wire does not show of it.
type Train struct {
	wire.Train
	Seat int // Its owner, as an index into Seats.
	// NextLine, unless 0, and NextSpeed are the switch queued for the point ahead.
	NextLine, NextSpeed int
	Recent              []wire.Event
	// Unsure marks a train whose orders an observer has not seen. Ticks do not change it.
	Unsure bool
}

// NewRoom returns a game that nobody has joined.
func NewRoom(s *Settings) *Room {
	r := &Room{Laws: s.Laws, Phase: wire.Waiting, Turns: -1}
	for h, odds := range s.Odds {
		r.Cooldowns[h] = odds.First
	}
	for _, site := range s.Map.Sites {
		p := wire.Post{ID: site.ID, Point: site.Point, Name: site.Name, Kind: site.Kind}
		switch site.Kind {
		case wire.Market:
			p.Product, p.ProductCap, p.Refill = site.Product, site.Product, site.Refill
		case wire.Storage:
			p.Armor, p.ArmorCap, p.Refill = site.Armor, site.Armor, site.Refill
		default:
			p.Population, p.Product, p.Armor = site.Population, site.Product, site.Armor
			s.Dialect.FitTown(&p, 1)
		}
		r.Posts = append(r.Posts, Post{Post: p})
	}
	return r
}

// Post returns the post with that id, or nil.
func (r *Room) Post(id int) *Post { return wire.Find(r.Posts, id, func(p *Post) int { return p.ID }) }

// Train returns the train with that id, or nil.
func (r *Room) Train(id int) *Train {
	return wire.Find(r.Trains, id, func(t *Train) int { return t.ID })
}

// PostAt returns the post at a point, or nil.
func (r *Room) PostAt(point int) *Post {
	if p := r.Map.Point(point); p != nil && p.Post != 0 {
		return r.Post(p.Post)
	}
	return nil
}

// SeatOf returns the index of the player with that id, or -1.
func (r *Room) SeatOf(id string) int {
	return slices.IndexFunc(r.Seats, func(s Seat) bool { return s.ID == id })
}

// Home returns the town of a seat.
func (r *Room) Home(seat int) *Post { return r.Post(r.Seats[seat].Town) }

// PointOf returns the point that a train is at, or 0.
func (r *Room) PointOf(t *Train) int { return r.Map.Line(t.Line).PointAt(t.Position) }

// Join gives a new player the first free town, and trains (login-seat). There must be a free town.
func (r *Room) Join(s Seat, trains int) int {
	town := &r.Posts[slices.IndexFunc(r.Posts, func(p Post) bool { return p.Kind == wire.Town && p.Owner == "" })]
	town.Owner, s.Town = s.ID, town.ID
	r.Seats = append(r.Seats, s)
	for range trains {
		t := Train{Train: wire.Train{ID: len(r.Trains) + 1, Owner: s.ID}, Seat: len(r.Seats) - 1}
		r.Dialect.FitTrain(&t.Train, 1)
		t.Fuel = t.FuelCap
		r.park(&t)
		r.Trains = append(r.Trains, t)
	}
	return len(r.Seats) - 1
}

func (r *Room) park(t *Train) {
	home := r.Home(t.Seat).Point
	berth := r.Map.FirstLine(home)
	t.Line, t.Speed, t.NextLine, t.NextSpeed = berth.ID, 0, 0, 0
	t.Position, _ = berth.PositionOf(home)
}

// Rating returns a seat's rating as the dialect reports it now.
func (r *Room) Rating(seat int) int {
	if r.Dialect == wire.Final || r.Closed || r.Observed {
		return r.Seats[seat].Rating
	}
	return r.Worth(seat)
}

// Worth is the rating formula, applied to the present state.
func (r *Room) Worth(seat int) int {
	town, spent := r.Home(seat), 0
	for level := 1; level < town.Level; level++ {
		spent += wire.TownPrice(level)
	}
	for i := range r.Trains {
		for t, level := &r.Trains[i], 1; t.Seat == seat && level < t.Level; level++ {
			spent += wire.TrainPrice(level)
		}
	}
	if r.Dialect == wire.Final {
		spent *= 2
	}
	return 1000*town.Population + town.Product + town.Armor + spent
}

// Winner returns the name of the one player with the highest rating, or "".
func (r *Room) Winner() string {
	winner, best := "", -1
	for i, s := range r.Seats {
		switch rating := r.Rating(i); {
		case r.Tick == 0:
		case rating > best:
			winner, best = s.Name, rating
		case rating == best:
			winner = ""
		}
	}
	return winner
}

// Status sums up the room, which may be nil.
func (r *Room) Status() game.Status {
	if r == nil {
		return game.Status{}
	}
	status := game.Status{Turn: int64(r.Tick), Over: r.Phase == wire.Finished}
	if status.Over {
		status.Winner = r.Winner()
	}
	return status
}

// Ratings appends the rating table.
func (r *Room) Ratings(dst []wire.Rating) []wire.Rating {
	for i, s := range r.Seats {
		row := wire.Rating{ID: s.ID, Name: s.Name, Value: r.Rating(i)}
		if town := r.Home(i); town != nil {
			row.Town = town.Name
		}
		dst = append(dst, row)
	}
	return dst
}

// ClearEvents forgets the events of a player who has read layer 1 (event-clear).
func (r *Room) ClearEvents(seat int) {
	r.Home(seat).Events = nil
	for i := range r.Trains {
		if t := &r.Trains[i]; t.Seat == seat {
			t.Events = nil
		}
	}
}

// AppendSituation appends the reply to MAP for layer 1.
func (r *Room) AppendSituation(dst []byte) []byte {
	posts := func(yield func(*wire.Post) bool) {
		for i := 0; i < len(r.Posts) && yield(&r.Posts[i].Post); {
			i++
		}
	}
	trains := func(yield func(*wire.Train) bool) {
		for i := 0; i < len(r.Trains) && yield(&r.Trains[i].Train); {
			i++
		}
	}
	var ratings [MaxPlayers]wire.Rating
	return r.Dialect.AppendSituation(dst, r.Map.ID, posts, trains, r.Ratings(ratings[:0]))
}

// Unread returns a copy of the room as if nobody had read any event (observer-map).
func (r *Room) Unread() *Room {
	c := r.Clone()
	for i := range c.Posts {
		c.Posts[i].Events = c.Posts[i].Recent
	}
	for i := range c.Trains {
		c.Trains[i].Events = c.Trains[i].Recent
	}
	return c
}

func (r *Room) appendPlayer(dst []byte, seat int) []byte {
	s := &r.Seats[seat]
	p := wire.Player{ID: s.ID, Name: s.Name, Town: r.Home(seat).Post, Ready: s.Ready, Rating: s.Rating}
	for _, t := range r.Trains {
		if t.Seat == seat {
			p.Trains = append(p.Trains, t.Train)
		}
	}
	return r.Dialect.AppendPlayer(dst, &p)
}

// Clone returns a copy that shares only the map and the event lists, which are
// appended to and never changed.
func (r *Room) Clone() *Room {
	c := *r
	c.Seats, c.Posts, c.Trains, c.places = slices.Clone(r.Seats), slices.Clone(r.Posts), slices.Clone(r.Trains), nil
	for i := range c.Posts {
		p := &c.Posts[i]
		p.Events, p.Recent = slices.Clip(p.Events), slices.Clip(p.Recent)
	}
	for i := range c.Trains {
		t := &c.Trains[i]
		t.Events, t.Recent = slices.Clip(t.Events), slices.Clip(t.Recent)
	}
	return &c
}

// Playable reports whether the room is whole enough to take orders and to
// tick. One from a snapshot or from somebody else's server may not be.
func (r *Room) Playable() bool {
	if r.Map == nil {
		return false
	}
	for i, p := range r.Posts {
		point := r.Map.Point(p.Point)
		if point == nil || point.Post != p.ID || i > 0 && p.ID <= r.Posts[i-1].ID ||
			p.Kind == wire.Town && (p.Level < 1 || p.Level > wire.MaxLevel) {
			return false
		}
	}
	for seat := range r.Seats {
		if home := r.Home(seat); home == nil || home.Kind != wire.Town || r.Map.FirstLine(home.Point) == nil {
			return false
		}
	}
	for i, t := range r.Trains {
		l := r.Map.Line(t.Line)
		if l == nil || t.Position < 0 || t.Position > l.Length || t.Seat < 0 || t.Seat >= len(r.Seats) ||
			t.Level < 1 || t.Level > wire.MaxLevel || i > 0 && t.ID <= r.Trains[i-1].ID ||
			t.NextLine != 0 && r.Map.Line(t.NextLine) == nil {
			return false
		}
	}
	return true
}
