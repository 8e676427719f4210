package rules

import (
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

var unknown = game.Value{Kind: game.Unknown}

// A field is one leaf of the things of type T. It is absent for those that lack it.
type field[T any] struct {
	key string
	get func(r *Room, item T) game.Value
}

// A table is a branch of the room: its players, posts or trains, each by number.
type table[T any] struct {
	ids    func(r *Room) []int
	find   func(r *Room, id int) (T, bool)
	fields []field[T]
}

// only keeps a value if the condition holds.
func only(condition bool, v game.Value) game.Value {
	if !condition {
		return game.Value{}
	}
	return v
}

// unless hides a value that the traffic does not tell.
func unless(hidden bool, v game.Value) game.Value {
	if hidden {
		return unknown
	}
	return v
}

func eventsValue(events []wire.Event) game.Value {
	texts := make([]string, len(events))
	for i, e := range events {
		texts[i] = e.String()
	}
	return only(len(events) > 0, game.String(strings.Join(texts, "; ")))
}

func idsOf[T any](list []T, id func(*T) int) []int {
	ids := make([]int, len(list))
	for i := range list {
		ids[i] = id(&list[i])
	}
	return ids
}

var roomFields = []field[*Room]{
	{"room", func(r, _ *Room) game.Value { return game.String(r.Label) }},
	{"dialect", func(r, _ *Room) game.Value { return game.String(r.Dialect.String()) }},
	{"state", func(r, _ *Room) game.Value { return game.String(r.Phase.String()) }},
	{"tick", func(r, _ *Room) game.Value { return game.Int(r.Tick) }},
	{"num_players", func(r, _ *Room) game.Value { return game.Int(r.Size) }},
	{"num_turns", func(r, _ *Room) game.Value { return only(r.Turns > 0, game.Int(r.Turns)) }},
}

var cooldownFields = []field[*Room]{cooldown(Refugees), cooldown(Hijackers), cooldown(Parasites)}

func cooldown(h Hazard) field[*Room] {
	return field[*Room]{h.String(), func(r, _ *Room) game.Value { return unless(r.Observed, game.Int(r.Cooldowns[h])) }}
}

var players = table[int]{
	ids: func(r *Room) []int { return idsOf(r.Seats, func(s *Seat) int { return int(s.Player) }) },
	find: func(r *Room, id int) (int, bool) {
		for i := range r.Seats {
			if int(r.Seats[i].Player) == id {
				return i, true
			}
		}
		return 0, false
	},
	fields: []field[int]{
		{"name", func(r *Room, i int) game.Value { return game.String(r.Seats[i].Name) }},
		{"id", func(r *Room, i int) game.Value { return game.String(r.Seats[i].ID) }},
		{"town", func(r *Room, i int) game.Value { return game.Int(r.Seats[i].Town) }},
		{"rating", func(r *Room, i int) game.Value { return game.Int(r.Rating(i)) }},
		{"present", func(r *Room, i int) game.Value { return unless(r.Hidden(i), game.Bool(r.Seats[i].Present > 0)) }},
		{"ready", func(r *Room, i int) game.Value { return unless(r.Hidden(i), game.Bool(r.Seats[i].Ready)) }},
	},
}

// Hidden reports whether a player may be acting where an observer cannot see it.
func (r *Room) Hidden(seat int) bool { return r.Observed && r.Seats[seat].Present == 0 }

// postField is a number that posts of some kinds have.
func postField(key string, lacks, lacksToo wire.Kind, get func(*Post) int) field[*Post] {
	return field[*Post]{key, func(_ *Room, p *Post) game.Value {
		return only(p.Kind != lacks && p.Kind != lacksToo, game.Int(get(p)))
	}}
}

var posts = table[*Post]{
	ids:  func(r *Room) []int { return idsOf(r.Posts, func(p *Post) int { return p.ID }) },
	find: func(r *Room, id int) (*Post, bool) { p := r.Post(id); return p, p != nil },
	fields: []field[*Post]{
		{"name", func(_ *Room, p *Post) game.Value { return game.String(p.Name) }},
		{"type", func(_ *Room, p *Post) game.Value { return game.String(p.Kind.String()) }},
		{"point", func(_ *Room, p *Post) game.Value { return game.Int(p.Point) }},
		{"player", func(r *Room, p *Post) game.Value {
			if seat := r.SeatOf(p.Owner); seat >= 0 {
				return game.Int(r.Seats[seat].Player)
			}
			return game.Value{}
		}},
		postField("level", wire.Market, wire.Storage, func(p *Post) int { return p.Level }),
		postField("population", wire.Market, wire.Storage, func(p *Post) int { return p.Population }),
		postField("product", wire.Storage, wire.Storage, func(p *Post) int { return p.Product }),
		postField("armor", wire.Market, wire.Market, func(p *Post) int { return p.Armor }),
		postField("population_capacity", wire.Market, wire.Storage, func(p *Post) int { return p.PopulationCap }),
		postField("product_capacity", wire.Storage, wire.Storage, func(p *Post) int { return p.ProductCap }),
		postField("armor_capacity", wire.Market, wire.Market, func(p *Post) int { return p.ArmorCap }),
		postField("replenishment", wire.Town, wire.Town, func(p *Post) int { return p.Refill }),
		{"events", func(_ *Room, p *Post) game.Value { return eventsValue(p.Events) }},
	},
}

var trains = table[*Train]{
	ids:  func(r *Room) []int { return idsOf(r.Trains, func(t *Train) int { return t.ID }) },
	find: func(r *Room, id int) (*Train, bool) { t := r.Train(id); return t, t != nil },
	fields: []field[*Train]{
		{"player", func(r *Room, t *Train) game.Value { return game.Int(r.Seats[t.Seat].Player) }},
		{"line", func(_ *Room, t *Train) game.Value { return game.Int(t.Line) }},
		{"position", func(_ *Room, t *Train) game.Value { return game.Int(t.Position) }},
		{"point", func(r *Room, t *Train) game.Value {
			if r.Map == nil || r.Map.Line(t.Line) == nil {
				return unknown
			}
			return only(r.PointOf(t) != 0, game.Int(r.PointOf(t)))
		}},
		{"speed", func(_ *Room, t *Train) game.Value { return game.Int(t.Speed) }},
		{"next_line", func(_ *Room, t *Train) game.Value {
			return unless(t.Unsure, only(t.NextLine != 0, game.Int(t.NextLine)))
		}},
		{"next_speed", func(_ *Room, t *Train) game.Value {
			return unless(t.Unsure, only(t.NextLine != 0, game.Int(t.NextSpeed)))
		}},
		{"level", func(_ *Room, t *Train) game.Value { return game.Int(t.Level) }},
		{"goods", func(_ *Room, t *Train) game.Value { return game.Int(t.Goods) }},
		{"goods_capacity", func(_ *Room, t *Train) game.Value { return game.Int(t.GoodsCap) }},
		{"goods_type", func(_ *Room, t *Train) game.Value { return game.String(t.Cargo.Goods()) }},
		{"cooldown", func(_ *Room, t *Train) game.Value { return game.Int(t.Cooldown) }},
		{"events", func(_ *Room, t *Train) game.Value { return eventsValue(t.Events) }},
	},
}

// A node is one path of the tree, as three functions. A leaf has only the first.
type node struct {
	value func() game.Value
	keys  func() []string
	child func(key string) game.Node
}

func (n node) Value() game.Value { return n.value() }

func (n node) Keys() []string {
	if n.keys == nil || n.value().Kind != game.Branch {
		return nil
	}
	return n.keys()
}

func (n node) Child(key string) game.Node {
	if n.child == nil {
		return nil
	}
	return n.child(key)
}

// item is the node of one thing, which find looks up at each reading.
func item[T any](h *House, fields []field[T], find func(*Room) (T, bool)) node {
	read := func(get func(*Room, T) game.Value) game.Value {
		if r := h.Room(); r != nil {
			if found, ok := find(r); ok {
				return get(r, found)
			}
		}
		return game.Value{}
	}
	return node{
		value: func() game.Value { return read(func(*Room, T) game.Value { return game.Value{Kind: game.Branch} }) },
		keys: func() (keys []string) {
			for _, f := range fields {
				if read(f.get).Kind != game.Absent {
					keys = append(keys, f.key)
				}
			}
			return keys
		},
		child: func(key string) game.Node {
			for _, f := range fields {
				if f.key == key {
					return node{value: func() game.Value { return read(f.get) }}
				}
			}
			return nil
		},
	}
}

func (t *table[T]) node(h *House) node {
	return node{
		value: func() game.Value { return only(h.Room() != nil, game.Value{Kind: game.Branch}) },
		keys: func() (keys []string) {
			for _, id := range t.ids(h.Room()) {
				keys = append(keys, strconv.Itoa(id))
			}
			return keys
		},
		child: func(key string) game.Node {
			id, err := strconv.Atoi(key)
			if err != nil {
				return nil
			}
			return item(h, t.fields, func(r *Room) (T, bool) { return t.find(r, id) })
		},
	}
}

// State returns the tree of the room in focus, which is empty until that room exists.
func (h *House) State() game.Node {
	itself := func(r *Room) (*Room, bool) { return r, true }
	room := item(h, roomFields, itself)
	branches := map[string]game.Node{
		"players": players.node(h), "posts": posts.node(h), "trains": trains.node(h),
		"event_cooldowns": item(h, cooldownFields, itself),
	}
	return node{
		value: func() game.Value { return game.Value{Kind: game.Branch} },
		keys: func() []string {
			if h.Room() == nil {
				return nil
			}
			return append(room.keys(), "players", "posts", "trains", "event_cooldowns")
		},
		child: func(key string) game.Node {
			if branch, ok := branches[key]; ok {
				return branch
			}
			return room.child(key)
		},
	}
}
