package rules

import (
	"errors"
	"fmt"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/snap"
)

// A Codec writes a snapshot or reads one, so that each type lists its fields once.
type Codec struct {
	written []byte
	reader  *snap.Reader
}

// Write appends to dst what code visits.
func Write(dst []byte, code func(*Codec)) []byte {
	c := Codec{written: dst}
	code(&c)
	return c.written
}

// Read fills what code visits.
func Read(snapshot []byte, code func(*Codec)) error {
	c := Codec{reader: snap.NewReader(snapshot)}
	code(&c)
	if err := c.reader.Done(); err != nil {
		return fmt.Errorf("rails snapshot: %w", err)
	}
	return nil
}

// Reading reports whether the codec fills the values that it is given.
func (c *Codec) Reading() bool { return c.reader != nil }

// Fail rejects the snapshot that is being read.
func (c *Codec) Fail(err error) { c.reader.Fail(err) }

// Ranged codes an integer that must be from low to high.
func Ranged[T snap.Integer](c *Codec, n *T, low, high int) {
	if c.Reading() {
		*n = T(c.reader.Range(low, high))
	} else {
		c.written = snap.Int(c.written, *n)
	}
}

// Ints codes integers that fit 32 bits.
func (c *Codec) Ints(ns ...*int) {
	for _, n := range ns {
		if c.Reading() {
			*n = c.reader.Int()
		} else {
			c.written = snap.Int(c.written, int32(*n))
		}
	}
}

// Long codes an integer of 64 bits.
func Long[T ~int64](c *Codec, n *T) {
	if c.Reading() {
		*n = T(c.reader.Int64())
	} else {
		c.written = snap.Int(c.written, *n)
	}
}

// Flags codes booleans.
func (c *Codec) Flags(flags ...*bool) {
	for _, flag := range flags {
		if c.Reading() {
			*flag = c.reader.Bool()
		} else {
			c.written = snap.Bool(c.written, *flag)
		}
	}
}

// Text codes a string or bytes.
func Text[T ~string | ~[]byte](c *Codec, texts ...*T) {
	for _, text := range texts {
		if c.Reading() {
			*text = T(c.reader.Text())
		} else {
			c.written = snap.Text(c.written, *text)
		}
	}
}

// List codes a slice whose items take at least one byte each.
func List[T any](c *Codec, list *[]T, code func(*T)) {
	if !c.Reading() {
		c.written = snap.Len(c.written, len(*list))
		for i := range *list {
			code(&(*list)[i])
		}
		return
	}
	*list = nil
	for n := c.reader.Len(); n > 0 && c.reader.Err() == nil; n-- {
		var item T
		code(&item)
		*list = append(*list, item)
	}
}

// Events codes an event list.
func (c *Codec) Events(events *[]wire.Event) {
	List(c, events, func(e *wire.Event) {
		Ranged(c, &e.Topic, 0, int(wire.Topics)-1)
		c.Ints(&e.Tick, &e.Value)
	})
}

// Code writes or reads a room, except its laws, number and label.
func (r *Room) Code(c *Codec) {
	Text(c, &r.Name)
	Ranged(c, &r.Phase, int(wire.Waiting), int(wire.Finished))
	c.Ints(&r.Size, &r.Turns, &r.Tick, &r.Cooldowns[Refugees], &r.Cooldowns[Hijackers], &r.Cooldowns[Parasites])
	c.Flags(&r.Closed, &r.Observed)
	Long(c, &r.Opened)
	Long(c, &r.Ticked)
	List(c, &r.Seats, func(s *Seat) {
		Ranged(c, &s.Player, 1, math.MaxInt32)
		Text(c, &s.ID, &s.Name)
		c.Ints(&s.Town, &s.Present, &s.Rating)
		c.Flags(&s.Ready)
	})
	List(c, &r.Posts, func(p *Post) {
		Ranged(c, &p.Kind, 0, int(wire.Storage))
		Text(c, &p.Name, &p.Owner)
		c.Ints(&p.ID, &p.Point, &p.Level, &p.Population, &p.PopulationCap, &p.Product, &p.ProductCap,
			&p.Armor, &p.ArmorCap, &p.Price, &p.Penalty, &p.Refill)
		c.Events(&p.Events)
		c.Events(&p.Recent)
	})
	List(c, &r.Trains, func(t *Train) {
		Ranged(c, &t.Seat, 0, len(r.Seats)-1)
		Ranged(c, &t.Cargo, 0, int(wire.Storage))
		c.Ints(&t.ID, &t.Line, &t.Position, &t.Speed, &t.Level, &t.Price, &t.Goods, &t.GoodsCap, &t.Cooldown,
			&t.Fuel, &t.FuelCap, &t.NextLine, &t.NextSpeed)
		c.Flags(&t.Unsure)
		c.Events(&t.Events)
		c.Events(&t.Recent)
		if c.Reading() && t.Seat < len(r.Seats) {
			t.Owner = r.Seats[t.Seat].ID
		}
	})
}

// Snapshot implements [game.Machine].
func (w *World) Snapshot(dst []byte) []byte { return Write(dst, w.code) }

// Restore implements [game.Machine].
func (w *World) Restore(snapshot []byte) error {
	fresh := World{House: w.Fresh(), settings: w.settings, revision: w.revision, graph: w.graph, coordinates: w.coordinates}
	if err := Read(snapshot, fresh.code); err != nil {
		return err
	}
	if err := fresh.rebuild(); err != nil {
		return fmt.Errorf("rails snapshot: %w", err)
	}
	*w = fresh
	return nil
}

func (w *World) code(c *Codec) {
	Long(c, &w.now)
	List(c, &w.accounts, func(a *account) { Text(c, &a.name, &a.id, &a.secret) })
	w.Code(c, w.settings.Laws)
	List(c, &w.sessions, func(each **session) {
		if c.Reading() {
			*each = new(session)
		}
		s, number := *each, 0
		if s.room != nil {
			number = s.room.Number
		}
		Ranged(c, &s.conn, 1, math.MaxInt32)
		if Ranged(c, &number, 0, len(w.rooms)); number > 0 {
			s.room = w.rooms[number-1]
			Ranged(c, &s.seat, 0, len(s.room.Seats)-1)
			Ranged(c, &s.held, 0, int(wire.ActTurn))
		}
		if s.held != 0 {
			Long(c, &s.since)
		}
		if w.keepsAskedNames() {
			Text(c, &s.asked)
		}
		List(c, &s.backlog, func(msg *[]byte) { Text(c, msg) })
	})
}

// rebuild checks what the rules rely on, and derives what a snapshot leaves out.
func (w *World) rebuild() error {
	w.byName = make(map[string]game.Player, len(w.accounts))
	for i, a := range w.accounts {
		w.byName[a.name] = game.Player(i + 1)
	}
	present := map[*Seat]int{}
	for i, s := range w.sessions {
		if i > 0 && s.conn <= w.sessions[i-1].conn || s.room != nil && s.room.Closed {
			return errors.New("its connections are inconsistent")
		}
		if s.room != nil {
			present[&s.room.Seats[s.seat]]++
		}
		for _, msg := range s.backlog {
			s.backlogBytes += len(msg)
		}
	}
	for _, r := range w.rooms {
		if !r.Playable() || !r.consistent(present) {
			return fmt.Errorf("room %d is inconsistent", r.Number)
		}
		if !r.Closed {
			w.open = append(w.open, r)
		}
	}
	w.due, _, _ = w.nextTimer()
	return nil
}

// consistent reports whether the room's seats match its connections, and an
// open room has a free town for each player that it waits for.
func (r *Room) consistent(present map[*Seat]int) bool {
	free := 0
	for _, p := range r.Posts {
		if p.Kind == wire.Town && p.Owner == "" && r.Map.FirstLine(p.Point) != nil {
			free++
		} else if p.Kind == wire.Town && p.Owner == "" {
			return false
		}
	}
	for i := range r.Seats {
		if r.Seats[i].Present != present[&r.Seats[i]] {
			return false
		}
	}
	for i, t := range r.Trains {
		if t.ID != i+1 {
			return false
		}
	}
	return r.Closed || len(r.Seats) <= min(r.Size, MaxPlayers) && r.Size-len(r.Seats) <= free
}
