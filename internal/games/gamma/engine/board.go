// Package engine is Gamma's board: who holds each field, which areas that
// makes, and which moves are legal. It knows no turns and no wire.
//
// Every field carries the label of its area. Joining and splitting relabel the
// smaller parts, so filling a board costs O(n log n) at worst. Counts are kept
// up as moves are made. Memory follows the fields, never the number of players
// or the area limit, and nothing recurses.
package engine

import (
	"errors"
	"fmt"
	"slices"
)

// A Player is a player's number, from 1. Zero is nobody.
type Player uint32

// A Spec is the four numbers that start a game.
type Spec struct {
	Width   uint32 `json:"width"`
	Height  uint32 `json:"height"`
	Players uint32 `json:"players"`
	Areas   uint32 `json:"areas"` // The most areas that one player may have.
}

const (
	// DefaultMaxFields is the largest board unless a setting says otherwise.
	DefaultMaxFields = 50_000_000
	// CeilingFields is the largest board that any setting allows.
	CeilingFields = 100_000_000
)

// Fields returns the number of fields.
func (s Spec) Fields() uint64 { return uint64(s.Width) * uint64(s.Height) }

// Check says why no game can be made of s, if none can.
func (s Spec) Check(maxFields uint64) error {
	if s.Width == 0 || s.Height == 0 || s.Players == 0 || s.Areas == 0 {
		return errors.New("the width, height, players and areas must all be at least 1")
	}
	if limit := min(maxFields, CeilingFields); s.Fields() > limit {
		return fmt.Errorf("a board of %dx%d is larger than the limit of %d fields", s.Width, s.Height, limit)
	}
	return nil
}

type (
	cell   = int32 // A field's index. Cells that are always empty surround the board.
	label  = int32 // An index into Board.areas; 0 is that of empty cells.
	seatID = int32 // An index into Board.seats; 0 is nobody's.
)

// A Board is one game. Even its queries update caches, so it is for one goroutine.
type Board struct {
	spec    Spec
	stride  cell
	sides   [4]cell // The offsets of up, right, down and left.
	labels  []label
	holders []seatID // By cell, like labels.
	areas   []area
	unused  []label
	seats   []seat
	seatOf  map[Player]seatID
	recent  seatID // The seat last looked up.
	taken   int64
	moves   int64 // Counts changes, so that an answer can be kept until the next.
	cuts    cuts
}

type area struct {
	seat seatID
	size int32
	// searched counts the cells visited by searches since the area last changed,
	// or is indexed while cuts.pieces is right for all its cells.
	searched int32
}

const indexed = -1

// A seat is the record of a player who has moved.
type seat struct {
	player   Player
	fields   int32
	areas    int32
	frontier int32 // Empty fields that touch the player's.
	spent    bool  // The golden move has been made.
	// contacts holds every field of another player that touches this player's,
	// and some that no longer do. It is dropped with the golden move.
	contacts []cell
	deniedAt int64 // Board.moves when no golden move was last found.
}

// roomyAreas is how many areas are allocated at once. Memory that is never written costs
// nothing, and growing by copying would double the peak.
const roomyAreas = 1 << 20

// New returns an empty board.
func New(spec Spec, maxFields uint64) (*Board, error) {
	if err := spec.Check(maxFields); err != nil {
		return nil, err
	}
	stride := cell(spec.Width) + 1
	cells := stride*(cell(spec.Height)+2) + 1
	return &Board{
		spec: spec, stride: stride, sides: [4]cell{stride, 1, -stride, -1},
		labels: make([]label, cells), holders: make([]seatID, cells),
		areas: make([]area, 1, 1+min(spec.Fields(), uint64(spec.Players)*uint64(spec.Areas), roomyAreas)), seats: make([]seat, 1),
		seatOf: map[Player]seatID{}, cuts: cuts{pieces: make([]uint8, cells)},
	}, nil
}

// Spec returns what the board was made of.
func (b *Board) Spec() Spec { return b.spec }

// Inside reports whether a field is on the board.
func (b *Board) Inside(x, y uint32) bool { return x < b.spec.Width && y < b.spec.Height }

func (b *Board) cell(x, y uint32) cell { return (cell(y)+1)*b.stride + cell(x) + 1 }

func (b *Board) holder(c cell) seatID { return b.holders[c] }

func (b *Board) exists(p Player) bool { return p >= 1 && uint32(p) <= b.spec.Players }

// seat returns a player's seat. A player who has not moved yet gets the seat of nobody.
func (b *Board) seat(p Player) seatID {
	if b.seats[b.recent].player != p {
		b.recent = b.seatOf[p]
	}
	return b.recent
}

// Owner returns who holds a field; nobody if it is empty or off the board.
func (b *Board) Owner(x, y uint32) Player {
	if !b.Inside(x, y) {
		return 0
	}
	return b.seats[b.holder(b.cell(x, y))].player
}

// Taken returns how many fields are not empty.
func (b *Board) Taken() int64 { return b.taken }

// Busy returns how many fields a player holds.
func (b *Board) Busy(p Player) int64 { return int64(b.seats[b.seat(p)].fields) }

// Areas returns how many areas a player has.
func (b *Board) Areas(p Player) int64 { return int64(b.seats[b.seat(p)].areas) }

// Spent reports whether a player has made their golden move.
func (b *Board) Spent(p Player) bool { return b.seats[b.seat(p)].spent }

func (b *Board) atLimit(s seatID) bool { return uint32(b.seats[s].areas) >= b.spec.Areas }

// Free returns on how many fields a normal move by a player is legal.
func (b *Board) Free(p Player) int64 {
	if !b.exists(p) {
		return 0
	}
	if s := b.seat(p); b.atLimit(s) {
		return int64(b.seats[s].frontier)
	}
	return int64(b.spec.Fields()) - b.taken
}

// HasMoved reports whether a player has made a move.
func (b *Board) HasMoved(p Player) bool { return b.seat(p) != 0 }

// Movers lists, in increasing order, the players who have made a move.
func (b *Board) Movers() []Player {
	players := make([]Player, 0, len(b.seats)-1)
	for _, s := range b.seats[1:] {
		players = append(players, s.player)
	}
	slices.Sort(players)
	return players
}

// Leaders lists, in increasing order, the players who hold the most fields; none on an empty board.
func (b *Board) Leaders() []Player {
	most := int32(1)
	for _, s := range b.seats {
		most = max(most, s.fields)
	}
	return slices.DeleteFunc(b.Movers(), func(p Player) bool { return b.Busy(p) < int64(most) })
}

// touches reports whether a cell shares a side with a cell of the seat. The seat must belong to a player.
func (b *Board) touches(c cell, s seatID) bool {
	return b.holder(c-1) == s || b.holder(c+1) == s || b.holder(c-b.stride) == s || b.holder(c+b.stride) == s
}

// edges returns a bit for each of a field's sides that is an edge of the board.
func (b *Board) edges(x, y uint32) (bits uint) {
	if y+1 == b.spec.Height {
		bits |= 1
	}
	if x+1 == b.spec.Width {
		bits |= 2
	}
	if y == 0 {
		bits |= 4
	}
	if x == 0 {
		bits |= 8
	}
	return bits
}
