package maps

import (
	"math"
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// A graph lists the neighbours of each point, by index.
type graph [][]edge

type edge struct{ to, length int }

func newGraph(m *wire.Map) graph {
	index := make(map[int]int, len(m.Points))
	for i, p := range m.Points {
		index[p.ID] = i
	}
	g := make(graph, len(m.Points))
	for _, l := range m.Lines {
		a, b := index[l.From], index[l.To]
		g[a], g[b] = append(g[a], edge{b, l.Length}), append(g[b], edge{a, l.Length})
	}
	return g
}

// distances gives the way from one point to each. Those with no way count as just beyond the farthest.
func (g graph) distances(from int) []int {
	distance, queued := slices.Repeat([]int{-1}, len(g)), make([]bool, len(g))
	distance[from] = 0
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		queued[at] = false
		for _, e := range g[at] {
			if d := distance[at] + e.length; distance[e.to] < 0 || d < distance[e.to] {
				if distance[e.to] = d; !queued[e.to] {
					queue, queued[e.to] = append(queue, e.to), true
				}
			}
		}
	}
	beyond := slices.Max(distance) + 1
	for i, d := range distance {
		if d < 0 {
			distance[i] = beyond
		}
	}
	return distance
}

// spread picks up to n points that lines touch, each as far as can be from those before it.
func (g graph) spread(start, n int) []int {
	var picked []int
	nearest := g.distances(start)
	for len(picked) < n {
		best := -1
		for i, d := range nearest {
			if len(g[i]) > 0 && !slices.Contains(picked, i) && (best < 0 || d > nearest[best]) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		for i, d := range g.distances(best) {
			if len(picked) == 0 || d < nearest[i] {
				nearest[i] = d
			}
		}
		picked = append(picked, best)
	}
	return picked
}

type vector struct{ x, y float64 }

// Layout gives coordinates to a map that has none, so that distances on the
// page follow those along the lines. It is stress majorization against at most
// 128 anchor points. Products are rounded one by one, so that every platform
// gives the same coordinates.
func Layout(m *wire.Map) {
	const anchorLimit, rounds = 128, 60
	g := newGraph(m)
	anchors := g.spread(0, anchorLimit)
	ways := make([][]int, len(anchors))
	for i, a := range anchors {
		ways[i] = g.distances(a)
	}
	at := make([]vector, len(g))
	axis := func(i, a int) float64 { return float64(ways[a%len(ways)][i] - ways[(a+1)%len(ways)][i]) }
	across := crossing(ways, anchors)
	for i := range at {
		// The small offsets separate points that would get the same coordinates.
		at[i] = vector{axis(i, 0)/2 + float64(i%7)/16, float64(across[0][i]-across[1][i])/2 + float64(i%11)/16}
	}
	for range rounds {
		for i := range at {
			var sum pull
			for a, anchor := range anchors {
				sum.add(at[i], at[anchor], ways[a][i])
			}
			for _, e := range g[i] {
				sum.add(at[i], at[e.to], e.length)
			}
			if sum.weight > 0 {
				at[i] = vector{sum.x / sum.weight, sum.y / sum.weight}
			}
		}
	}
	level(at, g)
	fit(m, at)
}

// crossing picks two anchors that are far apart, and both far from the first two.
func crossing(ways [][]int, anchors []int) [2][]int {
	best, pair := -1, [2][]int{ways[0], ways[0]}
	for a := 2; a < len(ways); a++ {
		for b := a + 1; b < len(ways); b++ {
			aside := min(ways[0][anchors[a]], ways[1][anchors[a]], ways[0][anchors[b]], ways[1][anchors[b]])
			if score := ways[a][anchors[b]] + aside; score > best {
				best, pair = score, [2][]int{ways[a], ways[b]}
			}
		}
	}
	return pair
}

// A pull is the weighted sum of the positions that the other points suggest for one point.
type pull struct{ x, y, weight float64 }

func (p *pull) add(self, other vector, way int) {
	dx, dy := self.x-other.x, self.y-other.y
	apart := math.Sqrt(float64(dx*dx) + float64(dy*dy))
	if way == 0 || apart == 0 {
		return
	}
	weight, stretch := 1/float64(float64(way)*float64(way)), float64(way)/apart
	p.x += float64(weight * (other.x + float64(dx*stretch)))
	p.y += float64(weight * (other.y + float64(dy*stretch)))
	p.weight += weight
}

// level turns the picture so that as many lines as can run along the axes.
func level(at []vector, g graph) {
	times := func(a, b vector) vector {
		return vector{float64(a.x*b.x) - float64(a.y*b.y), float64(a.x*b.y) + float64(a.y*b.x)}
	}
	// As complex numbers, directions a right angle apart have one fourth power.
	var mean vector
	for i, edges := range g {
		for _, e := range edges {
			d := vector{at[e.to].x - at[i].x, at[e.to].y - at[i].y}
			d = times(d, d)
			d = times(d, d)
			mean = vector{mean.x + d.x, mean.y + d.y}
		}
	}
	for range 2 { // Two square roots, up to scale.
		mean.x += math.Sqrt(float64(mean.x*mean.x) + float64(mean.y*mean.y))
		if mean == (vector{}) {
			mean.y = 1
		}
	}
	for i := range at {
		at[i] = times(at[i], vector{mean.x, -mean.y})
	}
}

func fit(m *wire.Map, at []vector) {
	const size, margin = 1000, 50
	low, high := at[0], at[0]
	for _, v := range at {
		low, high = vector{min(low.x, v.x), min(low.y, v.y)}, vector{max(high.x, v.x), max(high.y, v.y)}
	}
	extent := max(high.x-low.x, high.y-low.y, 1e-9)
	scale := func(d float64) int { return margin + int(math.Round(d/extent*(size-2*margin))) }
	m.Width, m.Height = scale(high.x-low.x)+margin, scale(high.y-low.y)+margin
	for i, v := range at {
		m.Points[i].X, m.Points[i].Y = scale(v.x-low.x), scale(v.y-low.y)
	}
}
