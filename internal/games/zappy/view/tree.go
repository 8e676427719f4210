package view

import (
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Tree returns the state tree of a world. Times are in time units, and hold no
// countdown, so that a path changes only when something happens to it.
//
//	width, height, frequency, paused, over, winner
//	teams.NAME.{slots, players, levels.L}
//	players.N.{team, conn, level, x, y, facing, inventory.RESOURCE, next_meal, frozen, ritual, queue.I}
//	tiles.X,Y.{RESOURCE, players, eggs}
//	eggs.N.{team, parent, x, y}
//	rituals.N.{x, y, level, caller, members.I, start, end}
func Tree(w World) game.Node {
	setup := func(read func(Setup) game.Value) game.Node {
		return leaf(func() game.Value { return read(w.Setup()) })
	}
	return record{always, []entry{
		{"width", leaf(func() game.Value { return positive(w.Size().Width) })},
		{"height", leaf(func() game.Value { return positive(w.Size().Height) })},
		{"frequency", setup(func(s Setup) game.Value { return positive(s.Frequency) })},
		{"paused", setup(func(s Setup) game.Value { return game.Bool(s.Paused) })},
		{"over", setup(func(s Setup) game.Value { return game.Bool(s.Over) })},
		{"winner", setup(func(s Setup) game.Value { return only(s.Winner != "", game.String(s.Winner)) })},
		{"teams", byEvents(w, teamsNode(w), changesTeams)},
		{"players", byPlayerEvents(w, game.Nobody, numbered(always, playerKeys(w), func(n int) game.Node { return playerNode(w, game.Player(n)) }))},
		{"tiles", byEvents(w, tilesNode(w), changesTiles)},
		{"eggs", eggsNode(w)},
		{"rituals", byEvents(w, numbered(always, ritualKeys(w), func(n int) game.Node { return ritualNode(w, n) }), changesRituals)},
	}}
}

func playerKeys(w World) func() []string {
	return func() (keys []string) {
		for p := range w.Players() {
			keys = append(keys, strconv.Itoa(int(p.ID)))
		}
		return keys
	}
}

func playerNode(w World, id game.Player) game.Node {
	alive := func() bool { _, ok := w.Player(id); return ok }
	of := func(read func(p Player) game.Value) game.Node {
		return leaf(func() game.Value {
			if p, ok := w.Player(id); ok {
				return read(p)
			}
			return game.Value{}
		})
	}
	inventory := record{exists: alive}
	for r := range wire.Resources {
		inventory.entries = append(inventory.entries,
			entry{r.String(), of(func(p Player) game.Value { return count(p.Inventory[r]) })})
	}
	carried := func() optional[wire.Stock] {
		p, alive := w.Player(id)
		return optional[wire.Stock]{p.Inventory, alive}
	}
	return trackPlayer(w, id, record{alive, []entry{
		{"team", of(func(p Player) game.Value { return teamName(w, p.Team) })},
		{"conn", of(func(p Player) game.Value { return positive(int(p.Conn)) })},
		{"level", of(func(p Player) game.Value { return count(p.Level) })},
		{"x", of(func(p Player) game.Value { return count(p.At.X) })},
		{"y", of(func(p Player) game.Value { return count(p.At.Y) })},
		{"facing", of(func(p Player) game.Value { return known(p.Facing.Valid(), game.String(p.Facing.String())) })},
		{"inventory", byValue(inventory, carried)},
		{"next_meal", of(func(p Player) game.Value { return turn(p.NextMeal) })},
		{"frozen", of(func(p Player) game.Value { return game.Bool(p.Frozen) })},
		{"ritual", of(func(p Player) game.Value { return only(p.Frozen, count(p.Ritual)) })},
		{"queue", trackPlayer(w, id, queueNode(w, id, alive))},
	}})
}

func queueNode(w World, id game.Player, alive func() bool) game.Node {
	keys := func() []string {
		p, _ := w.Player(id)
		return upTo(p.Queued)
	}
	return numbered(alive, keys, func(n int) game.Node {
		return leaf(func() game.Value {
			i := 0
			for order := range w.Queue(id) {
				if i == n {
					return game.String(order.Line)
				}
				i++
			}
			return game.Value{}
		})
	})
}

func tilesNode(w World) game.Node {
	var listed wire.Size
	var keys []string
	list := func() []string {
		size := w.Size()
		if size == listed {
			return slices.Clone(keys)
		}
		listed, keys = size, make([]string, 0, size.Area())
		for x := range size.Width {
			for y := range size.Height {
				keys = append(keys, strconv.Itoa(x)+","+strconv.Itoa(y))
			}
		}
		return slices.Clone(keys)
	}
	return table{always, list, func(key string) game.Node {
		left, right, _ := strings.Cut(key, ",")
		x, okX := natural(left)
		y, okY := natural(right)
		at, size := wire.Point{X: x, Y: y}, w.Size()
		if !okX || !okY || size.Area() > 0 && !size.Contains(at) {
			return nil
		}
		return tileNode{w, at}
	}}
}

// A tileNode builds no children until asked, since a walk visits 40,000 of them.
type tileNode struct {
	w  World
	at wire.Point
}

var tileKeys = []string{"food", "linemate", "deraumere", "sibur", "mendiane", "phiras", "thystame", "players", "eggs"}

func (t tileNode) Value() game.Value { return branch(t.w.Size().Contains(t.at)) }

// Track implements [game.Tracker].
func (t tileNode) Track() tracker {
	return compareValue(func() optional[Tile] { return optional[Tile]{t.w.Tile(t.at), t.w.Size().Contains(t.at)} })
}

func (t tileNode) Keys() []string {
	if !t.w.Size().Contains(t.at) {
		return nil
	}
	return slices.Clone(tileKeys)
}

func (t tileNode) Child(key string) game.Node {
	i := slices.Index(tileKeys, key)
	if i < 0 {
		return nil
	}
	return leaf(func() game.Value {
		if !t.w.Size().Contains(t.at) {
			return game.Value{}
		}
		switch tile := t.w.Tile(t.at); key {
		case "players":
			return count(tile.Players)
		case "eggs":
			return count(tile.Eggs)
		default:
			return count(tile.Stock[i])
		}
	})
}

func eggsNode(w World) game.Node {
	node := numbered(always, eggKeys(w), func(n int) game.Node {
		return byValue(eggNode(w, n), func() (egg optional[Egg]) {
			egg.value, egg.exists = w.Egg(n)
			return egg
		})
	})
	return byEvents(w, byList(node, func(eggs []Egg) []Egg { return slices.AppendSeq(eggs, w.Eggs()) }), changesEggs)
}

func eggKeys(w World) func() []string {
	return func() (keys []string) {
		for egg := range w.Eggs() {
			keys = append(keys, strconv.Itoa(egg.ID))
		}
		return keys
	}
}

func eggNode(w World, id int) game.Node {
	of := func(read func(Egg) game.Value) game.Node {
		return leaf(func() game.Value {
			egg, ok := w.Egg(id)
			return only(ok, read(egg))
		})
	}
	return record{func() bool { _, ok := w.Egg(id); return ok }, []entry{
		{"team", of(func(e Egg) game.Value { return teamName(w, e.Team) })},
		{"parent", of(func(e Egg) game.Value { return only(e.Parent != game.Nobody, game.Int(e.Parent)) })},
		{"x", of(func(e Egg) game.Value { return count(e.At.X) })},
		{"y", of(func(e Egg) game.Value { return count(e.At.Y) })},
	}}
}

func ritualKeys(w World) func() []string {
	return func() (keys []string) {
		for _, ritual := range w.Rituals() {
			keys = append(keys, strconv.Itoa(ritual.ID))
		}
		return keys
	}
}

// FindRitual returns the ritual under way that has this ID.
func FindRitual(w World, id int) (Ritual, bool) {
	rituals := w.Rituals()
	if i := slices.IndexFunc(rituals, func(r Ritual) bool { return r.ID == id }); i >= 0 {
		return rituals[i], true
	}
	return Ritual{}, false
}

func ritualNode(w World, id int) game.Node {
	exists := func() bool { _, ok := FindRitual(w, id); return ok }
	of := func(read func(Ritual) game.Value) game.Node {
		return leaf(func() game.Value {
			ritual, ok := FindRitual(w, id)
			return only(ok, read(ritual))
		})
	}
	memberKeys := func() []string {
		ritual, _ := FindRitual(w, id)
		return upTo(len(ritual.Members))
	}
	member := func(i int) game.Node {
		return of(func(r Ritual) game.Value {
			if i >= len(r.Members) {
				return game.Value{}
			}
			return game.Int(r.Members[i])
		})
	}
	return byEvents(w, record{exists, []entry{
		{"x", of(func(r Ritual) game.Value { return count(r.At.X) })},
		{"y", of(func(r Ritual) game.Value { return count(r.At.Y) })},
		{"level", of(func(r Ritual) game.Value { return count(r.Level) })},
		{"caller", of(func(r Ritual) game.Value { return count(r.Caller) })},
		{"members", numbered(exists, memberKeys, member)},
		{"start", of(func(r Ritual) game.Value { return turn(r.Start) })},
		{"end", of(func(r Ritual) game.Value { return turn(r.End) })},
	}}, changesRituals)
}

func teamsNode(w World) game.Node {
	keys := func() (keys []string) {
		for _, name := range w.Teams() {
			if key := teamKey(name); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		return keys
	}
	return byList(table{always, keys, func(key string) game.Node { return teamNode(w, key) }}, func(all []teamCounts) []teamCounts {
		for team := range w.Teams() {
			all = append(all, countTeam(w, team))
		}
		return all
	})
}

// teamCounts is all that the state tree shows of a team.
type teamCounts struct {
	team, slots int
	heads       Heads
}

func countTeam(w World, team int) teamCounts { return teamCounts{team, w.Slots(team), w.Heads(team)} }

func teamKey(name string) string { return strings.ReplaceAll(name, ".", "_") }

func teamNode(w World, key string) game.Node {
	found, name := -1, ""
	index := func() int {
		if teams := w.Teams(); found < 0 || found >= len(teams) || teams[found] != name {
			if found = slices.IndexFunc(teams, func(name string) bool { return teamKey(name) == key }); found >= 0 {
				name = teams[found]
			}
		}
		return found
	}
	exists := func() bool { return index() >= 0 }
	heads := func(level int) game.Node {
		return leaf(func() game.Value {
			team := index()
			return only(team >= 0, game.Int(w.Heads(team)[level]))
		})
	}
	levels := record{exists: exists}
	for level := 1; level <= wire.MaxLevel; level++ {
		levels.entries = append(levels.entries, entry{strconv.Itoa(level), heads(level)})
	}
	track := func(node game.Node) game.Node {
		return byEvents(w, byValue(node, func() teamCounts { return countTeam(w, index()) }), changesTeams)
	}
	return track(record{exists, []entry{
		{"slots", leaf(func() game.Value { return only(exists(), count(w.Slots(index()))) })},
		{"players", heads(0)},
		{"levels", track(levels)},
	}})
}

func teamName(w World, team int) game.Value {
	if teams := w.Teams(); team >= 0 && team < len(teams) {
		return game.String(teams[team])
	}
	return game.Value{Kind: game.Unknown}
}
