package wire

import (
	"cmp"
	"fmt"
	"slices"
)

// Limits of a map.
const (
	MaxPoints = 4096
	MaxLines  = 16384
	MaxLength = 1000        // Of one line.
	MaxID     = 100_000_000 // Also of an amount or a coordinate.
	MaxName   = 256         // Bytes in the name of a map, post, player or game.
)

// A Map is the railway and what its posts hold at the start. Each list is in
// rising order of id. One that was read from the wire has no Sites.
type Map struct {
	ID     int     `json:"idx"`
	Name   string  `json:"name"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Points []Point `json:"points"`
	Lines  []Line  `json:"lines"`
	Sites  []Site  `json:"posts"`
}

// A Point is where lines meet. X and Y are for drawing only.
type Point struct {
	ID   int `json:"idx"`
	X    int `json:"x"`
	Y    int `json:"y"`
	Post int `json:"post,omitempty"` // The post that stands here, or 0.
}

// A Line runs from position 0 at point From to position Length at point To.
type Line struct {
	ID     int `json:"idx"`
	Length int `json:"length"`
	From   int `json:"from"`
	To     int `json:"to"`
}

// A Site is a post as a game starts.
type Site struct {
	ID         int    `json:"idx"`
	Point      int    `json:"point"`
	Name       string `json:"name"`
	Kind       Kind   `json:"type"`
	Population int    `json:"population,omitempty"`
	Product    int    `json:"product,omitempty"`
	Armor      int    `json:"armor,omitempty"`
	Refill     int    `json:"replenishment,omitempty"`
}

// Find returns the item with that id in a list in rising order of id, or nil.
// It takes one probe when the ids are consecutive.
func Find[T any](list []T, id int, idOf func(*T) int) *T {
	if len(list) == 0 {
		return nil
	}
	if i := id - idOf(&list[0]); i >= 0 && i < len(list) && idOf(&list[i]) == id {
		return &list[i]
	}
	low, high := 0, len(list)
	for low < high {
		mid := (low + high) / 2
		switch cmp.Compare(idOf(&list[mid]), id) {
		case 0:
			return &list[mid]
		case -1:
			low = mid + 1
		default:
			high = mid
		}
	}
	return nil
}

// Point returns the point with that id, or nil.
func (m *Map) Point(id int) *Point { return Find(m.Points, id, func(p *Point) int { return p.ID }) }

// Line returns the line with that id, or nil.
func (m *Map) Line(id int) *Line { return Find(m.Lines, id, func(l *Line) int { return l.ID }) }

// FirstLine returns the lowest-numbered line that touches a point, or nil.
func (m *Map) FirstLine(point int) *Line {
	for i := range m.Lines {
		if l := &m.Lines[i]; l.From == point || l.To == point {
			return l
		}
	}
	return nil
}

// Towns counts the towns, which is the most players that a game can have.
func (m *Map) Towns() int {
	towns := 0
	for _, s := range m.Sites {
		if s.Kind == Town {
			towns++
		}
	}
	return towns
}

// PointAt returns the point at a position of the line, or 0 between its ends.
func (l *Line) PointAt(position int) int {
	switch position {
	case 0:
		return l.From
	case l.Length:
		return l.To
	}
	return 0
}

// PositionOf returns where the line touches a point, if it does.
func (l *Line) PositionOf(point int) (position int, touches bool) {
	if point == l.From {
		return 0, true
	}
	return l.Length, point == l.To
}

// Shift adds to the ids of all points, lines and posts.
func (m *Map) Shift(points, lines, posts int) {
	for i := range m.Points {
		p := &m.Points[i]
		if p.ID += points; p.Post != 0 {
			p.Post += posts
		}
	}
	for i := range m.Lines {
		l := &m.Lines[i]
		l.ID, l.From, l.To = l.ID+lines, l.From+points, l.To+points
	}
	for i := range m.Sites {
		s := &m.Sites[i]
		s.ID, s.Point = s.ID+posts, s.Point+points
	}
}

// A MapError is a fault in one item of a map.
type MapError struct {
	Item string // "point", "line" or "post".
	ID   int
	Text string
}

func (e *MapError) Error() string { return fmt.Sprintf("%s %d %s", e.Item, e.ID, e.Text) }

func mapError(item string, id int, format string, args ...any) error {
	return &MapError{item, id, fmt.Sprintf(format, args...)}
}

// CheckGraph reports the first fault in the points and lines.
func (m *Map) CheckGraph() error {
	if len(m.Points) < 2 || len(m.Points) > MaxPoints {
		return fmt.Errorf("the map has %d points, and needs 2 to %d", len(m.Points), MaxPoints)
	}
	if len(m.Lines) < 1 || len(m.Lines) > MaxLines {
		return fmt.Errorf("the map has %d lines, and needs 1 to %d", len(m.Lines), MaxLines)
	}
	for i, p := range m.Points {
		switch {
		case p.ID < 1 || p.ID > MaxID:
			return mapError("point", p.ID, "needs an id from 1 to %d", MaxID)
		case i > 0 && p.ID <= m.Points[i-1].ID:
			return mapError("point", p.ID, "is listed twice, or out of order")
		case min(p.X, p.Y) < -MaxID || max(p.X, p.Y) > MaxID:
			return mapError("point", p.ID, "lies beyond %d", MaxID)
		}
	}
	for i, l := range m.Lines {
		switch {
		case l.ID < 1 || l.ID > MaxID:
			return mapError("line", l.ID, "needs an id from 1 to %d", MaxID)
		case i > 0 && l.ID <= m.Lines[i-1].ID:
			return mapError("line", l.ID, "is listed twice, or out of order")
		case l.Length < 1 || l.Length > MaxLength:
			return mapError("line", l.ID, "has length %d, and needs 1 to %d", l.Length, MaxLength)
		case m.Point(l.From) == nil:
			return mapError("line", l.ID, "starts at point %d, which does not exist", l.From)
		case m.Point(l.To) == nil:
			return mapError("line", l.ID, "ends at point %d, which does not exist", l.To)
		}
	}
	return nil
}

// Check reports the first fault that would keep a game from being played on the map.
func (m *Map) Check() error {
	if err := m.CheckGraph(); err != nil {
		return err
	}
	if len(m.Name) > MaxName {
		return fmt.Errorf("the map's name is longer than %d bytes", MaxName)
	}
	for i := range m.Sites {
		if err := m.checkSite(i); err != nil {
			return err
		}
	}
	for _, p := range m.Points {
		if s := Find(m.Sites, p.Post, func(s *Site) int { return s.ID }); p.Post != 0 && (s == nil || s.Point != p.ID) {
			return mapError("point", p.ID, "names post %d, which does not stand there", p.Post)
		}
	}
	if m.Towns() == 0 {
		return fmt.Errorf("the map has no town (a post of type %d)", Town)
	}
	return nil
}

func (m *Map) checkSite(i int) error {
	s := m.Sites[i]
	point := m.Point(s.Point)
	amounts := []int{s.Population, s.Product, s.Armor, s.Refill}
	switch {
	case s.ID < 1 || s.ID > MaxID:
		return mapError("post", s.ID, "needs an id from 1 to %d", MaxID)
	case i > 0 && s.ID <= m.Sites[i-1].ID:
		return mapError("post", s.ID, "is listed twice, or out of order")
	case s.Kind < Town || s.Kind > Storage:
		return mapError("post", s.ID, "has type %d; the types are 1 (town), 2 (market) and 3 (storage)", s.Kind)
	case point == nil:
		return mapError("post", s.ID, "stands at point %d, which does not exist", s.Point)
	case point.Post != s.ID:
		return mapError("post", s.ID, "stands at point %d, which holds post %d", s.Point, point.Post)
	case len(s.Name) > MaxName:
		return mapError("post", s.ID, "has a name of more than %d bytes", MaxName)
	case slices.Min(amounts) < 0 || slices.Max(amounts) > MaxID || s.Population > maxPopulation:
		return mapError("post", s.ID, "needs a population from 0 to %d, and other amounts from 0 to %d", maxPopulation, MaxID)
	case s.Kind == Town && m.FirstLine(s.Point) == nil:
		return mapError("post", s.ID, "is a town at point %d, which no line touches", s.Point)
	}
	return nil
}

// maxPopulation keeps every rating within 32 bits.
const maxPopulation = 1_000_000
