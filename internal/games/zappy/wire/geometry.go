package wire

// A Facing is an orientation, numbered as on the wire. Zero is unknown.
type Facing uint8

// The orientations. North is towards y-1.
const (
	North Facing = 1 + iota
	East
	South
	West
)

// Valid reports whether f is one of the four orientations.
func (f Facing) Valid() bool { return f >= North && f <= West }

// Right returns the facing after a right turn.
func (f Facing) Right() Facing { return f&3 + 1 }

// Left returns the facing after a left turn.
func (f Facing) Left() Facing { return (f+2)&3 + 1 }

// Back returns the opposite facing.
func (f Facing) Back() Facing { return (f+1)&3 + 1 }

// Vector returns the move that one step forward makes; (0, 0) for an unknown facing.
func (f Facing) Vector() (dx, dy int) {
	return [8]int{East: 1, West: -1}[f&7], [8]int{North: -1, South: 1}[f&7]
}

// String returns the facing's name in lower case.
func (f Facing) String() string {
	if !f.Valid() {
		return "unknown"
	}
	return [...]string{"north", "east", "south", "west"}[f-1]
}

// Relative turns a move on the map into distances ahead and to the right.
func (f Facing) Relative(dx, dy int) (ahead, right int) {
	fx, fy := f.Vector()
	return dx*fx + dy*fy, dy*fx - dx*fy
}

// Absolute is the inverse of [Facing.Relative].
func (f Facing) Absolute(ahead, right int) (dx, dy int) {
	fx, fy := f.Vector()
	return ahead*fx - right*fy, ahead*fy + right*fx
}

// A Point is a tile.
type Point struct{ X, Y int }

// Size is that of a map, both of whose axes wrap. The methods that return a
// point need a size of at least 1x1.
type Size struct{ Width, Height int }

// Area returns the number of tiles.
func (s Size) Area() int { return s.Width * s.Height }

// Contains reports whether p is on the map.
func (s Size) Contains(p Point) bool { return p.X >= 0 && p.X < s.Width && p.Y >= 0 && p.Y < s.Height }

// Index numbers the tiles from 0, row by row.
func (s Size) Index(p Point) int { return p.Y*s.Width + p.X }

// Point is the inverse of [Size.Index].
func (s Size) Point(index int) Point { return Point{index % s.Width, index / s.Width} }

// Move returns the tile at (dx, dy) from p.
func (s Size) Move(p Point, dx, dy int) Point {
	return Point{wrap(p.X+dx, s.Width), wrap(p.Y+dy, s.Height)}
}

func wrap(n, side int) int {
	if uint(n) < uint(side) {
		return n
	}
	return (n%side + side) % side
}

// Forward returns the tile in front of p.
func (s Size) Forward(p Point, f Facing) Point {
	dx, dy := f.Vector()
	return s.Move(p, dx, dy)
}

// Mirror flips p from north to south. Where a server's north is towards y+1,
// its points obey this package's geometry once they are mirrored.
func (s Size) Mirror(p Point) Point { return Point{p.X, s.Height - 1 - p.Y} }

// Delta returns the shortest move between two tiles. At exactly half the map it
// keeps the way that does not wrap.
func (s Size) Delta(from, to Point) (dx, dy int) {
	return shortest(to.X-from.X, s.Width), shortest(to.Y-from.Y, s.Height)
}

func shortest(d, side int) int {
	switch {
	case 2*d > side:
		return d - side
	case 2*d < -side:
		return d + side
	}
	return d
}

// Distance returns the fewest steps between two tiles, not counting turns.
func (s Size) Distance(from, to Point) int {
	dx, dy := s.Delta(from, to)
	return max(dx, -dx) + max(dy, -dy)
}

// ConeTiles returns how many tiles a player of that level sees.
func ConeTiles(level int) int { return (level + 1) * (level + 1) }

// ConeOffset returns where tile i of a Look lies from the viewer.
func ConeOffset(i int) (ahead, right int) {
	for (ahead+1)*(ahead+1) <= i {
		ahead++
	}
	return ahead, i - ahead*ahead - ahead
}

// Cone appends the tiles that a player sees, in the order of a Look.
func (s Size) Cone(dst []Point, at Point, f Facing, level int) []Point {
	for ahead := range level + 1 {
		for right := -ahead; right <= ahead; right++ {
			dx, dy := f.Absolute(ahead, right)
			dst = append(dst, s.Move(at, dx, dy))
		}
	}
	return dst
}

// Sound returns the K that a listener hears: 0 on the sender's tile, else 1
// (ahead) to 8 anticlockwise, with the sectors of the reference server.
func (s Size) Sound(listener Point, f Facing, sender Point) int {
	dx, dy := s.Delta(listener, sender)
	a, r := f.Relative(dx, dy)
	// These rays lie on a sector's edge, and were measured to fall on its other side.
	steep, shallow := dx < 0 && dy == -3*dx, dy > 0 && dx == 3*dy
	switch {
	case a == 0 && r == 0:
		return 0
	case steep && f == East:
		return 6
	case steep && f == South, shallow && f == East:
		return 8
	case -a < 3*r && 3*r <= a:
		return 1
	case r < 3*a && 3*a <= -r:
		return 3
	case a <= 3*r && 3*r < -a:
		return 5
	case -r <= 3*a && 3*a < r:
		return 7
	}
	return diagonal(a, r)
}

func diagonal(ahead, right int) int {
	switch {
	case ahead > 0 && right < 0:
		return 2
	case ahead > 0:
		return 8
	case right < 0:
		return 4
	}
	return 6
}

// Sounds is a set of directions K.
type Sounds uint16

// Has reports whether k is in the set.
func (s Sounds) Has(k int) bool { return k >= 0 && k <= 8 && s&(1<<k) != 0 }

// FairSounds returns every K that some fair reading of the rules gives: one on
// an axis or a diagonal, else the two beside the true bearing, and at half the
// map those of either way round.
func (s Size) FairSounds(listener Point, f Facing, sender Point) Sounds {
	dx, dy := s.Delta(listener, sender)
	otherX, otherY := dx, dy
	if 2*max(dx, -dx) == s.Width {
		otherX = -dx
	}
	if 2*max(dy, -dy) == s.Height {
		otherY = -dy
	}
	return beside(f.Relative(dx, dy)) | beside(f.Relative(otherX, dy)) |
		beside(f.Relative(dx, otherY)) | beside(f.Relative(otherX, otherY))
}

func beside(ahead, right int) Sounds {
	if ahead == 0 && right == 0 {
		return 1
	}
	var set Sounds
	if ahead != 0 && right != 0 {
		set = 1 << diagonal(ahead, right)
	}
	switch along, across := max(ahead, -ahead), max(right, -right); {
	case along > across && ahead > 0:
		set |= 1 << 1
	case along > across:
		set |= 1 << 5
	case along < across && right < 0:
		set |= 1 << 3
	case along < across:
		set |= 1 << 7
	}
	return set
}

// Bearing returns the neighbouring tile that direction k names; (0, 0) unless k is 1 to 8.
func Bearing(k int) (ahead, right int) {
	if k < 1 || k > 8 {
		return 0, 0
	}
	return [...]int{1, 1, 0, -1, -1, -1, 0, 1}[k-1], [...]int{0, -1, -1, -1, 0, 1, 1, 1}[k-1]
}

// EjectDirection returns the K of "eject: K": the side that the victim came from.
func EjectDirection(ejector, victim Facing) int {
	return [...]int{5, 7, 1, 3}[(victim-ejector)&3]
}
