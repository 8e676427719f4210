package rules

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Limits on the rooms that a machine remembers.
const (
	MaxRooms = 1 << 16
	// keptRooms closed rooms keep their posts and trains; older ones only their result.
	keptRooms = 64
)

// A Viewer is any rails machine: the server's or an observer's.
type Viewer interface {
	// Room returns the room in focus, or nil while it does not exist.
	Room() *Room
	// All returns the rooms in order of creation. They must not be changed.
	All() []*Room
}

// A House is the rooms of a machine, and the one in focus. It gives the
// machine [game.House], [Viewer] and its state tree.
type House struct {
	rooms []*Room

	uses    map[string]int // How many rooms have had each name or label.
	focus   string
	focused *Room
}

// All implements [Viewer].
func (h *House) All() []*Room { return h.rooms }

// Room implements [Viewer].
func (h *House) Room() *Room { return h.focused }

// Rooms implements [game.House].
func (h *House) Rooms() []string {
	labels := make([]string, len(h.rooms))
	for i, r := range h.rooms {
		labels[i] = r.Label
	}
	return labels
}

// Focus implements [game.House]. "" is the first room.
func (h *House) Focus(label string) {
	h.focus, h.focused = label, nil
	if i := slices.IndexFunc(h.rooms, h.inFocus); i >= 0 {
		h.focused = h.rooms[i]
	}
}

func (h *House) inFocus(r *Room) bool { return r.Label == h.focus || h.focus == "" && r.Number == 1 }

// Full reports whether no room can be added.
func (h *House) Full() bool { return len(h.rooms) >= MaxRooms }

// Add numbers and labels a new room. The second "Game of Ada" is "Game of Ada #2".
func (h *House) Add(r *Room) {
	if h.uses == nil {
		h.uses = map[string]int{}
	}
	r.Number, r.Label = len(h.rooms)+1, r.Name
	for h.uses[r.Name]++; r.Label == r.Name && h.uses[r.Name] > 1; {
		label := r.Name + " #" + strconv.Itoa(h.uses[r.Name])
		if h.uses[label] == 0 {
			r.Label, h.uses[label] = label, 1
		} else {
			h.uses[r.Name]++
		}
	}
	if h.rooms = append(h.rooms, r); h.inFocus(r) {
		h.focused = r
	}
}

// Leave takes one connection away from a seat, and closes the room when the last one has left.
func (h *House) Leave(r *Room, seat int, out *game.Output) {
	if r.Seats[seat].Present--; r.Seats[seat].Present > 0 {
		return
	}
	r.Seats[seat].Ready = false
	r.Emit(out, EventLeave, seat, game.Notable)
	if slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.Present > 0 }) {
		return
	}
	for i := range r.Seats {
		r.Seats[i].Rating = r.Rating(i)
	}
	if r.Closed = true; r.Phase != wire.Finished {
		r.Phase = wire.Finished
		r.EmitFinish(out)
	}
	h.forget()
}

// forget frees memory: older closed rooms keep only their towns.
func (h *House) forget() {
	closed := 0
	for _, r := range slices.Backward(h.rooms) {
		if r.Closed {
			closed++
		}
		if r.Closed && closed > keptRooms && r.Trains != nil {
			r.Trains, r.places = nil, nil
			r.Posts = slices.Clone(slices.DeleteFunc(r.Posts, func(p Post) bool { return p.Owner == "" }))
			for i := range r.Posts {
				r.Posts[i].Events, r.Posts[i].Recent = nil, nil
			}
		}
	}
}

// Code writes or reads the rooms. Each room that is read starts from laws.
func (h *House) Code(c *Codec, laws Laws) {
	rooms := h.rooms
	List(c, &rooms, func(r **Room) {
		if c.Reading() {
			*r = &Room{Laws: laws}
		}
		(*r).Code(c)
	})
	if !c.Reading() {
		return
	}
	if len(rooms) > MaxRooms {
		c.Fail(fmt.Errorf("it holds %d rooms", len(rooms)))
	}
	h.rooms, h.uses, h.focused = nil, nil, nil
	for _, r := range rooms {
		h.Add(r)
	}
}

// Fresh returns a house with no rooms and the same focus, to read a snapshot into.
func (h *House) Fresh() House { return House{focus: h.focus} }
