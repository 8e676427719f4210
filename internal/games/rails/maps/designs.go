package maps

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

var designs = map[string]func() *wire.Map{"grid": grid, "wheel": wheel, "yard": yard}

// grid has eight points a side and four towns in its corners. Each town has a
// market near by, and the storages lie in the middle, where trains meet. It
// looks the same from every corner.
func grid() *wire.Map {
	const side, pitch = 8, 30
	b := newBuilder("grid", side*pitch, side*pitch)
	id := func(x, y int) int { return y*side + x + 1 }
	for y := range side {
		for x := range side {
			b.point(x*pitch+pitch/2, y*pitch+pitch/2)
		}
	}
	for y := range side {
		for x := range side {
			if x+1 < side {
				b.line(3, id(x, y), id(x+1, y))
			}
			if y+1 < side {
				b.line(3, id(x, y), id(x, y+1))
			}
		}
	}
	around := func(x, y int) []int {
		const last = side - 1
		return []int{id(x, y), id(last-y, x), id(y, last-x), id(last-x, last-y)}
	}
	b.sites(wire.Town, around(0, 0)...)
	b.sites(wire.Market, around(2, 1)...)
	b.sites(wire.Storage, around(3, 3)...)
	return &b.Map
}

// wheel is for two: a rim of twelve points, an inner ring of six, and a hub
// with the one storage that both need.
func wheel() *wire.Map {
	b := newBuilder("wheel", 240, 240)
	sines := []int{0, 50, 87, 100, 87, 50, 0, -50, -87, -100, -87, -50} // Hundredths, each 30 degrees.
	for i := range 12 {
		b.point(120-sines[(i+3)%12], 120-sines[i])
		b.line(3, i+1, (i+1)%12+1)
	}
	for i := range 6 {
		b.point(120-sines[(2*i+3)%12]/2, 120-sines[2*i]/2)
		b.line(3, 2*i+1, 13+i)
		b.line(3, 13+i, 13+(i+1)%6)
		b.line(2, 13+i, 19)
	}
	b.point(120, 120)
	b.sites(wire.Town, 1, 7)
	b.sites(wire.Market, 4, 10)
	b.sites(wire.Storage, 19)
	b.Sites[len(b.Sites)-1].Refill = 8
	return &b.Map
}

// yard is small enough to follow by hand: two rows of three points.
func yard() *wire.Map {
	b := newBuilder("yard", 180, 120)
	for i := range 6 {
		b.point(30+60*(i%3), 30+60*(i/3))
	}
	for _, l := range [][3]int{{2, 1, 2}, {2, 2, 3}, {2, 4, 5}, {2, 5, 6}, {3, 1, 4}, {1, 2, 5}, {3, 3, 6}} {
		b.line(l[0], l[1], l[2])
	}
	b.sites(wire.Town, 1, 6)
	b.sites(wire.Market, 3)
	b.sites(wire.Storage, 4)
	return &b.Map
}

const maxTowns = 16

// Generate returns a map that depends only on the seed and the number of
// towns. It is a bent lattice with some lines missing and some diagonals added,
// in which a train can get everywhere and no line is a dead end.
func Generate(seed uint64, towns int) *wire.Map {
	const pitch = 40
	dice := &game.SeededDice{Seed: seed}
	roll := func(bound int) int { return dice.Draw("map", bound) }
	width, height := 6+towns/2+roll(3), 5+towns/2+roll(2)
	b := newBuilder(fmt.Sprintf("random:%d:%d", seed, towns), width*pitch, height*pitch)
	for i := range width * height {
		b.point(i%width*pitch+pitch/2+roll(17)-8, i/width*pitch+pitch/2+roll(17)-8)
	}
	for i := range width * height {
		x, y, id := i%width, i/width, i+1
		// Only lines across go missing, and only in every other row, so each lies on a loop.
		if x+1 < width && (y%2 == 0 || y == height-1 || roll(3) > 0) {
			b.line(2+roll(3), id, id+1)
		}
		if y+1 < height {
			b.line(2+roll(3), id, id+width)
		}
		if x+1 < width && y+1 < height && roll(7) == 0 {
			flip := roll(2)
			b.line(4+roll(2), id+flip, id+width+1-flip)
		}
	}
	b.scatter(towns, roll(len(b.Points)))
	return &b.Map
}

// scatter adds posts to a map that has none: towns as far apart as may be,
// each with a market and a storage at about the same distances.
func (b *builder) scatter(towns, start int) {
	g := newGraph(&b.Map)
	homes := g.spread(start, towns)
	taken := slices.Clone(homes)
	near := func(reach int) (points []int) {
		for _, home := range homes {
			best, distance := -1, g.distances(home)
			miss := func(i int) int { return max(distance[i]-reach, reach-distance[i]) }
			for i := range distance {
				if !slices.Contains(taken, i) && (best < 0 || miss(i) < miss(best)) {
					best = i
				}
			}
			if best >= 0 {
				taken, points = append(taken, best), append(points, b.Points[best].ID)
			}
		}
		return points
	}
	ids := make([]int, len(homes))
	for i, home := range homes {
		ids[i] = b.Points[home].ID
	}
	b.sites(wire.Town, ids...)
	b.sites(wire.Market, near(9)...)
	b.sites(wire.Storage, near(14)...)
}
