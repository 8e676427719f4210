package scenarios

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// A tileSource is a way to learn from a GUI what lies on the map.
type tileSource int

const (
	noSource     tileSource = iota
	fromBct                 // The request bct X Y.
	fromMct                 // The request mct.
	fromGreeting            // The greeting of a new GUI.
	tileSources
)

func (s tileSource) String() string {
	return [...]string{"nothing", "bct", "mct", "a GUI's greeting"}[s]
}

// A tile is what lay on a tile, with the line that said so.
type tile struct {
	line
	stock wire.Stock
}

// A chart is some tiles of the map at one moment.
type chart map[wire.Point]tile

// totals adds up each resource.
func (c chart) totals() (sum wire.Stock) {
	for _, tile := range c {
		for r, n := range tile.stock {
			sum[r] += n
		}
	}
	return sum
}

func transpose(p wire.Point) wire.Point { return wire.Point{X: p.Y, Y: p.X} }

// query reads the tiles from a source as the server names them, or all tiles if none is given.
// It returns nil if the server does not send them all.
func (t *trial) query(source tileSource, points ...wire.Point) chart {
	g, found := t.gui, chart{}
	if len(points) == 0 {
		for i := range t.size.Area() {
			points = append(points, t.size.Point(i))
		}
	}
	has := func(points ...wire.Point) func(line) bool {
		return func(since line) bool {
			for _, p := range slices.Backward(points) {
				e := g.tiles[p]
				if !e.exists() || e.at < since.at {
					return false
				}
				found[p] = tile{e.line, e.stock(2)}
			}
			return true
		}
	}
	complete := false
	switch source {
	case fromBct:
		for _, p := range points {
			g.request("bct "+strconv.Itoa(p.X)+" "+strconv.Itoa(p.Y), patience/2, func(sent line) bool { complete = has(p)(sent); return complete })
			if !complete {
				break
			}
		}
	case fromMct:
		whole := func(sent line) bool {
			count := 0
			for _, e := range g.tiles {
				if e.at >= sent.at {
					count++
				}
			}
			complete = count == t.size.Area() && has(points...)(sent)
			return complete
		}
		g.request("mct", patience, whole)
	case fromGreeting:
		g = t.watch()
		complete = t.until(grace, func() bool { return has(points...)(g.named) })
	}
	if !complete {
		return nil
	}
	return found
}

// survey returns the true content of some tiles, or of all if none is given. It ends the trial if it cannot.
func (t *trial) survey(points ...wire.Point) chart {
	source := t.known.ground
	if len(points) > 0 && len(points) <= 4 {
		source = t.known.tiles
	}
	if t.gui == nil || source == noSource {
		t.need(joinWithGUI, asksMct, asksBct, trueTiles)
		t.giveUp(noRepeat, "The server does not tell a GUI what lies on the map.")
	}
	swapped := t.known.transposed[source]
	if swapped {
		if t.size.Width != t.size.Height {
			t.need(trueTiles)
		}
		points = slices.Clone(points)
		for i := range points {
			points[i] = transpose(points[i])
		}
	}
	if source != fromGreeting {
		t.gui.sync()
	}
	found := t.query(source, points...)
	if found == nil {
		t.giveUp(repeatSlower, "The server did not send the tiles that were asked for by %v.", source)
	}
	if swapped {
		return found.transposed()
	}
	return found
}

func (c chart) transposed() chart {
	turned := chart{}
	for p, tile := range c {
		turned[transpose(p)] = tile
	}
	return turned
}

// canAskTiles reports whether the GUI can be asked for tiles as often as we like.
func (t *trial) canAskTiles() bool {
	return t.gui != nil && (t.known.tiles == fromBct || t.known.tiles == fromMct)
}

// here returns what lies on the player's tile. It asks the GUI if it can, because that takes no time.
func (p *player) here() tile {
	if p.t.canAskTiles() && p.canSteer() {
		return p.t.survey(p.at)[p.at]
	}
	p.t.avoid(lookItems)
	sights, a := p.look()
	return tile{a.line, sights[0].Stock}
}

// A stockpile is the map as the players of a trial last saw it, less what they are on their way to take.
type stockpile struct {
	sync.Mutex
	chart chart
	at    time.Duration
}

// claim returns the nearest tile that has one of the wanted resources, and that resource.
func (p *player) claim(wanted wire.Stock) (at wire.Point, r wire.Resource, ok bool) {
	t, s := p.t, &p.t.stock
	s.Lock()
	defer s.Unlock()
	if s.chart == nil || t.now()-s.at > t.units(3*wire.RefillUnits) {
		s.chart, s.at = t.survey(), t.now()
	}
	best := 0
	for i := range t.size.Area() {
		point := t.size.Point(i)
		dx, dy := t.route(p.at, point)
		cost := max(dx, -dx) + max(dy, -dy)
		if ahead, right := p.facing.Relative(dx, dy); ahead < 0 {
			cost += 2
		} else if right != 0 {
			cost++
		}
		for res := range wire.Resources {
			if wanted[res] > 0 && s.chart[point].stock[res] > 0 && (!ok || cost < best) && !slices.Contains(t.reserved, point) {
				at, r, ok, best = point, res, true, cost
			}
		}
	}
	if ok {
		claimed := s.chart[at]
		claimed.stock[r]--
		s.chart[at] = claimed
	}
	return at, r, ok
}

// seek takes the player to a tile that has one of the wanted resources, and returns that resource.
// It follows the GUI's map if it can, and otherwise wanders and looks.
func (p *player) seek(wanted wire.Stock) wire.Resource {
	t := p.t
	for range 3 * t.size.Area() {
		if t.canAskTiles() && p.canSteer() {
			if at, r, ok := p.claim(wanted); ok {
				p.walk(at)
				return r
			}
			t.pass(wire.RefillUnits)
			if t.avoid(refilling, shares); t.inUnits(t.now()) > 20*wire.RitualUnits*t.known.stretch {
				break
			}
			continue
		}
		stock := p.here().stock
		for r := range wire.Resources {
			if wanted[r] > 0 && stock[r] > 0 && (!p.placed || !slices.Contains(t.reserved, p.at)) {
				return r
			}
		}
		if stock[wire.Food] > 0 && t.inUnits(t.now()) > 2*meal { // A blind search can outlast the player's food.
			p.do("Take food")
		}
		p.wander()
	}
	t.giveUp(repeatSame, "A player found none of the items that the experiment needs.")
	return 0
}

// wander takes a step to some other tile.
func (p *player) wander() {
	if rand.IntN(6) == 0 {
		if p.canSteer() {
			p.face([]wire.Facing{p.facing.Right(), p.facing.Left()}[rand.IntN(2)])
		} else {
			p.move([]string{"Right", "Left"}[rand.IntN(2)])
		}
	}
	if p.canSteer() {
		p.walk(p.t.ahead(p.pose))
	} else {
		p.move("Forward")
	}
}

// fetch gathers these items, in addition to what the player carries.
func (p *player) fetch(wanted wire.Stock) {
	for misses := 0; wanted.Sum() > 0; {
		r := p.seek(wanted)
		if p.do("Take %v", r).ok() {
			wanted[r], misses = wanted[r]-1, 0
		} else if misses++; misses > 12 {
			p.t.avoid(takeGives, replyCase(wire.Take))
			p.t.giveUp(repeatSame, "A player could not take the items that the experiment needs.")
		}
	}
}

// only returns a stock of one resource.
func only(r wire.Resource, n int32) (stock wire.Stock) {
	stock[r] = n
	return stock
}

// feed gathers food up to a target, if the player has less than low.
func (p *player) feed(low, target int32) {
	for range 4 {
		stock, _ := p.inventory()
		if stock[wire.Food] >= low {
			return
		}
		p.fetch(only(wire.Food, target-stock[wire.Food]))
		low = (low + target) / 2
	}
}

// lacking returns what a stock lacks of the stones that are needed.
func lacking(stock, needed wire.Stock) (lack wire.Stock) {
	for r := wire.Linemate; r < wire.Resources; r++ {
		if needed[r] > 0 {
			lack[r] = max(0, needed[r]-stock[r])
		}
	}
	return lack
}

// fetchTogether shares out the stones that the players do not carry yet, and has them gathered.
func (t *trial) fetchTogether(players []*player, stones wire.Stock) {
	shares, turn := make([]wire.Stock, len(players)), 0
	for r := wire.Linemate; r < wire.Resources; r++ {
		for _, p := range players {
			stones[r] -= p.carried[r]
		}
		for range stones[r] {
			shares[turn%len(players)][r]++
			turn++
		}
	}
	t.together(players, func(i int, p *player) { p.fetch(shares[i]) })
}

// furnish sees to it that the tile of these players has at least the stones, and returns what lies
// there. They all stand on it. If they carry too few stones, they go for more, and come back.
func (t *trial) furnish(players []*player, stones wire.Stock) tile {
	t.avoid(takeGives, setLays)
	for range 6 {
		seen := players[0].here()
		lack := lacking(seen.stock, stones)
		if lack.Sum() == 0 {
			return seen
		}
		gifts := make([]wire.Stock, len(players))
		for r := range wire.Resources {
			for i, p := range players {
				gifts[i][r] = max(0, min(lack[r], p.carried[r]))
				lack[r] -= gifts[i][r]
			}
		}
		if lack.Sum() > 0 {
			t.restock(players, lacking(seen.stock, stones))
			continue
		}
		t.together(players, func(i int, p *player) {
			for r := range wire.Resources {
				for range gifts[i][r] {
					if p.do("Set %v", r).ko() {
						p.carried[r] = 0
					}
				}
			}
		})
	}
	t.avoid(takeRemoves, setRemoves)
	t.giveUp(repeatSame, "The stones of a ritual could not be put on its tile.")
	return tile{}
}

// reserve keeps players from gathering on a tile. It only reads if the tile is reserved already, so groups can call it at once.
func (t *trial) reserve(at wire.Point) {
	if !slices.Contains(t.reserved, at) {
		t.reserved = append(t.reserved, at)
	}
}

// restock sends players from their tile to gather stones. They come back if they can be steered.
func (t *trial) restock(players []*player, stones wire.Stock) {
	home := players[0].at
	if len(players) == 1 && !players[0].canSteer() {
		t.fetchTogether(players, stones)
		return
	}
	t.reserve(home)
	t.fetchTogether(players, stones)
	t.meet(home, players...)
}

// thin takes stones from the player's tile until it has no more than the limit, and returns what lies there then.
func (p *player) thin(limit wire.Stock) tile {
	for range 5 {
		seen, taken := p.here(), false
		for r := wire.Linemate; r < wire.Resources; r++ {
			for range min(seen.stock[r]-limit[r], 12) {
				taken = p.do("Take %v", r).ok() || taken
			}
		}
		if !taken {
			return seen
		}
	}
	return p.here()
}

// allBut returns a limit for [player.thin] that lets all stones lie, but only n of one kind.
func allBut(r wire.Resource, n int32) wire.Stock {
	limit := wire.Stock{1 << 20, 1 << 20, 1 << 20, 1 << 20, 1 << 20, 1 << 20, 1 << 20}
	limit[r] = n
	return limit
}

// describe writes a stock in words.
func describe(stock wire.Stock) string {
	var parts []string
	for r := range wire.Resources {
		if stock[r] != 0 {
			parts = append(parts, strconv.Itoa(int(stock[r]))+" "+r.String())
		}
	}
	if len(parts) == 0 {
		return "no item"
	}
	return strings.Join(parts, ", ")
}
