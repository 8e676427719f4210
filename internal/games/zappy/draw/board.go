// Package draw is Zappy's board. One unit is one tile, whose top left corner is
// at its coordinates.
package draw

import (
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// How much is drawn depends on the points that a tile takes.
const (
	densityBelow   = 9  // Under this, the board is a density map.
	freeMiddleFrom = 34 // Resources leave the middle of the tile to the players.
	countsFrom     = 46 // Piles show their counts.
	namesFrom      = 96 // Players show their numbers, and single items their count.
)

// Board implements [board.Board]. Its fields are scratch space: each call fills
// what it reads. The zero value is ready for use.
type Board struct {
	seats   []seat
	leaders []seat
	crowd   []view.Player
	moves   map[game.Player]board.Past
	shown   []*board.Past
	density []int32
	blurred []int32
}

func world(m game.Machine) view.World {
	w, ok := m.(view.World)
	if !ok {
		panic("draw: the machine is not Zappy's")
	}
	return w
}

// Traits implements [board.Board].
func (*Board) Traits() board.Traits {
	return board.Traits{Pace: 100, Memory: outcomeUnits, Wrap: true, CloseUp: 112, Footer: footer}
}

// Bounds implements [board.Board].
func (*Board) Bounds(s *board.Scene) board.Rect {
	size := world(s.Machine).Size()
	return board.Box(0, 0, float64(size.Width), float64(size.Height))
}

// A painter draws one picture.
type painter struct {
	*Board

	c     *board.Canvas
	s     *board.Scene
	w     view.World
	theme *board.Theme
	teams []int
}

// Draw implements [board.Board].
func (b *Board) Draw(c *board.Canvas, s *board.Scene) {
	w := world(s.Machine)
	p := painter{b, c, s, w, s.Theme, teamColors(w)}
	p.selectDrawnEvents()
	if s.Zoom < densityBelow {
		p.densityMap()
	} else {
		p.ground()
	}
	p.seams()
	p.fieldOfView()
	p.ritualGlows()
	if s.Zoom >= densityBelow {
		p.resources()
	}
	p.eggs()
	p.effectsBelow()
	crowded := p.players()
	p.ritualRings()
	p.effectsAbove()
	for _, tile := range crowded { // Late, so that no neighbour or ring covers them.
		p.headCount(p.seatTile(s, tile))
	}
	if !s.Projector {
		p.rulers()
		p.legend()
		p.winner()
	}
}

// teamColors gives each team its number for [board.Theme.Team]. It goes by the order of the names,
// because a server may list its teams to a spectator in another order than its own.
func teamColors(w view.World) []int {
	sorted := slices.Sorted(slices.Values(w.Teams()))
	inOrder, colors := board.TeamColors(sorted), make([]int, len(sorted))
	for team, name := range w.Teams() {
		i, _ := slices.BinarySearch(sorted, name)
		colors[team] = inOrder[i]
	}
	return colors
}

func (p painter) teamColor(team int) board.Color {
	if team < 0 || team >= len(p.teams) {
		return p.theme.Muted
	}
	return p.theme.Team(p.teams[team])
}

func middle(at wire.Point) board.Point { return board.Pt(float64(at.X)+0.5, float64(at.Y)+0.5) }

// ahead returns the move on the picture that a step in that direction makes.
func ahead(w view.World, f wire.Facing) board.Point {
	dx, dy := f.Vector()
	if w.Setup().NorthUp {
		dy = -dy
	}
	return board.Pt(float64(dx), float64(dy))
}

// Pick implements [board.Board]. A player covers its tile, and a group of leaders also the tiles around it.
func (b *Board) Pick(s *board.Scene, at board.Point) string {
	tile := wire.Point{X: int(at.X), Y: int(at.Y)}
	size, path, level := world(s.Machine).Size(), tilePath(tile), view.Unknown-1
	for dy := -widestRing; dy <= widestRing; dy++ {
		for dx := -widestRing; dx <= widestRing; dx++ {
			near := wire.Point{X: (tile.X + dx + widestRing*size.Width) % max(size.Width, 1), Y: (tile.Y + dy + widestRing*size.Height) % max(size.Height, 1)}
			shift := middle(tile).Add(board.Pt(float64(dx), float64(dy))).Sub(middle(near))
			for _, seat := range b.seatTile(s, near) {
				if !seat.hidden && seat.Level > level && seat.at.Add(shift).Sub(at).Len() <= seat.radius {
					path, level = playerPath(seat.ID), seat.Level
				}
			}
		}
	}
	return path
}

// Locate implements [board.Board].
func (b *Board) Locate(s *board.Scene, path string) (board.Rect, bool) {
	w := world(s.Machine)
	branch, key, _ := strings.Cut(path, ".")
	tile := view.Nowhere
	switch n, err := strconv.Atoi(key); {
	case branch == "tiles":
		tile = parseTile(key)
	case err != nil:
	case branch == "players":
		return b.locatePlayer(s, w, game.Player(n))
	case branch == "eggs":
		if egg, ok := w.Egg(n); ok {
			tile = egg.At
		}
	case branch == "rituals":
		if ritual, ok := view.FindRitual(w, n); ok {
			tile = ritual.At
		}
	}
	return board.Cell(tile.X, tile.Y), w.Size().Contains(tile)
}

func (b *Board) locatePlayer(s *board.Scene, w view.World, id game.Player) (board.Rect, bool) {
	if player, alive := w.Player(id); alive {
		for _, seat := range b.seatTile(s, player.At) {
			if seat.ID == id {
				return board.Around(gliding(s, w, seat, lastMove(s, id)), seat.radius*1.15), true
			}
		}
	}
	for _, e := range s.Events { // One who has just died is shown where it died.
		if e.Player == id && e.Place.Known && (e.Kind == view.Death || e.Kind == view.Starved) {
			return board.Around(middle(view.PointOf(e.Place)), 0.3), true
		}
	}
	return board.Rect{}, false
}

func playerPath(id game.Player) string { return "players." + strconv.Itoa(int(id)) }

func tilePath(at wire.Point) string { return "tiles." + strconv.Itoa(at.X) + "," + strconv.Itoa(at.Y) }

func parseTile(key string) wire.Point {
	left, right, _ := strings.Cut(key, ",")
	x, errX := strconv.Atoi(left)
	y, errY := strconv.Atoi(right)
	if errX != nil || errY != nil {
		return view.Nowhere
	}
	return wire.Point{X: x, Y: y}
}

// Marker implements [board.EventMarker].
func (*Board) Marker(e game.Event) board.Pin {
	switch e.Kind {
	case view.RitualFailed:
		return board.Failure
	case view.Starved, view.Death:
		return board.Loss
	case view.RitualEnd, view.Win:
		return board.Success
	case view.RitualRefused, view.Console, view.Speed:
		return board.Note
	}
	return board.NoPin
}
