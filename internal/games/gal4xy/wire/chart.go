package wire

import "slices"

// A Chart is what a client knows of a game from the server's lines.
type Chart struct {
	Options
	Holdings

	Seats   int // 0 until the server has greeted.
	Turns   int // The last turn.
	Me      int // 0 until seated.
	Key     string
	Players [MaxSeats + 1]Rival // By seat.
	Turn    int
	Over    bool
	Winners []int
}

// A Rival is one seat, as everybody knows it.
type Rival struct {
	Name, Symbol string // Both "" while the seat is free.
	Absent, Out  bool
}

// Holdings are what one player owns and sees in a turn.
type Holdings struct {
	Map      [Sectors]byte
	Home     Sector
	Treasury int
	Planets  [Sectors]*Planet
	Fleets   [Sectors]Fleet
	Sent     [Sectors]Fleet // By target.
}

// Explored reports whether the map tells what a sector holds.
func (h *Holdings) Explored(s Sector) bool { return h.Map[s] != Unexplored && h.Map[s] != Tied }

// Owner returns the seat that the map shows in a sector, or 0.
func (h *Holdings) Owner(s Sector) int {
	if seat := int(h.Map[s]) - '0'; seat >= 1 && seat <= MaxSeats {
		return seat
	}
	return 0
}

// Hear applies one line from the server, and returns its words.
func (c *Chart) Hear(text []byte) Line {
	l := ParseLine(string(text))
	switch l.Word(0) {
	case Welcome:
		*c = Chart{Seats: l.Seat(1), Turns: l.Int(2), Holdings: blank()}
		for name, on := range c.Each() {
			*on = slices.Contains(l, name)
		}
	case You:
		c.Me, c.Key = l.Seat(1), l.Word(2)
	case Player:
		c.Players[l.Seat(1)] = Rival{Symbol: l.Word(2), Absent: l.Word(3) == "absent", Out: l.Word(3) == Out, Name: l.Rest(4)}
	default:
		c.follow(l)
	}
	return l
}

func blank() Holdings {
	h := Holdings{Home: Nowhere}
	for s := range h.Map {
		h.Map[s] = Unexplored
	}
	return h
}

func (c *Chart) follow(l Line) {
	switch l.Word(0) {
	case Left:
		c.Players[l.Seat(1)] = Rival{}
	case Out:
		c.Players[l.Seat(1)].Out = true
	case Turn:
		c.Turn = l.Int(1)
	case Over:
		c.Turn, c.Over, c.Winners = l.Int(1), true, nil
		for i := 2; i < len(l); i++ {
			c.Winners = append(c.Winners, l.Seat(i))
		}
	case Position:
		c.Holdings = blank()
	case Treasury:
		c.Treasury = l.Int(1)
	case Map:
		if first := At(l.Int(1), 0); first != Nowhere {
			copy(c.Map[first:first+Size], l.Word(2))
		}
	case Home, Owned, Queued, Stays, Sent:
		if at := l.At(1); at != Nowhere {
			c.hold(at, l)
		}
	}
}

func (h *Holdings) hold(at Sector, l Line) {
	const mostShips = 1 << 22 // More than can be built, and few enough to add up.
	kind, _ := ParseKind(l.Word(4))
	switch ships := min(max(l.Int(3), 0), mostShips); l[0] {
	case Home:
		h.Home = at
	case Stays:
		h.Fleets[at][kind] = ships
	case Sent:
		h.Sent[at][kind] = ships
	case Queued:
		if h.Planets[at] != nil {
			h.Planets[at].Queued[kind] = ships
		}
	case Owned:
		kind, _ = ParseKind(l.Word(6))
		h.Planets[at] = &Planet{
			Income: l.Int(3), Stock: l.Int(4), Manual: l.Word(5) != Auto, Builds: kind,
			Ore: l.Int(7), Temperature: parseGrade(temperatures, l.Word(8)), Gravity: parseGrade(gravities, l.Word(9)),
		}
	}
}
