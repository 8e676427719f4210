package wire

import (
	"iter"
	"strconv"
)

// AppendOK appends a reply of OK with no body.
func AppendOK(dst []byte) []byte { return begin(dst, 0) }

// AppendRefusal appends the reply to a request that failed.
func (d Dialect) AppendRefusal(dst []byte, r Result, text string) []byte {
	w := begin(dst, d.Code(r))
	if d != Classic && r != Internal {
		w = w.raw("{").text("error", text).raw("}")
	}
	return seal(w, len(dst))
}

func reply(dst []byte) writer { return begin(dst, 0).raw("{") }

// AppendGraph appends the reply to MAP for layer 0.
func (d Dialect) AppendGraph(dst []byte, m *Map) []byte {
	k := &spellings[d]
	w := reply(dst).int("idx", m.ID).key(k.lines).raw("[")
	for _, l := range m.Lines {
		w = w.comma().raw("{").int("idx", l.ID).int("length", l.Length).pair(k.points, l.From, l.To).raw("}")
	}
	w = w.raw("]").text("name", m.Name).key(k.points).raw("[")
	for _, p := range m.Points {
		w = w.comma().raw("{").int("idx", p.ID).intOrNull(k.postID, p.Post).raw("}")
	}
	return seal(w.raw("]}"), len(dst))
}

// AppendCoordinates appends the reply to MAP for layer 10.
func (d Dialect) AppendCoordinates(dst []byte, m *Map) []byte {
	w := reply(dst).key(spellings[d].coordinates).raw("[")
	for _, p := range m.Points {
		w = w.comma().raw("{").int("idx", p.ID).int("x", p.X).int("y", p.Y).raw("}")
	}
	return seal(w.raw("]").int("idx", m.ID).pair("size", m.Width, m.Height).raw("}"), len(dst))
}

// AppendSituation appends the reply to MAP for layer 1.
func (d Dialect) AppendSituation(dst []byte, mapID int, posts iter.Seq[*Post], trains iter.Seq[*Train], ratings []Rating) []byte {
	k := &spellings[d]
	w := reply(dst).int("idx", mapID).key(k.posts).raw("[")
	for p := range posts {
		w = d.post(w.comma(), p)
	}
	w = d.ratings(w.raw("]").key(k.ratings), ratings).key(k.trains).raw("[")
	for t := range trains {
		w = d.train(w.comma(), t)
	}
	return seal(w.raw("]}"), len(dst))
}

// AppendPlayer appends the reply to LOGIN or PLAYER.
func (d Dialect) AppendPlayer(dst []byte, p *Player) []byte {
	k := &spellings[d]
	w := reply(dst).key("home").raw("{").int("idx", p.Town.Point).int(k.postID, p.Town.ID).raw("}").text("idx", p.ID)
	if d != Classic {
		w = w.key("in_game").raw("true")
	}
	if w = w.text("name", p.Name); d == Final {
		w = w.int("rating", p.Rating)
	}
	w = d.post(w.key("town"), &p.Town).key(k.trains).raw("[")
	for i := range p.Trains {
		w = d.train(w.comma(), &p.Trains[i])
	}
	if w = w.raw("]"); d == Contest {
		w = w.key("turn_done").raw(strconv.FormatBool(p.Ready))
	}
	return seal(w.raw("}"), len(dst))
}

// AppendGames appends the reply to GAMES.
func AppendGames(dst []byte, games []Listing) []byte {
	w := reply(dst).key("games").raw("[")
	for _, g := range games {
		w = w.comma().raw("{").text("name", g.Name).int("num_players", g.Players).
			int("num_turns", g.Turns).int("state", int(g.Phase)).raw("}")
	}
	return seal(w.raw("]}"), len(dst))
}

// AppendPastGames appends the reply to OBSERVER.
func AppendPastGames(dst []byte, games []PastGame) []byte {
	w := reply(dst).key("games").raw("[")
	for _, g := range games {
		if w = w.comma().raw("{").text("created_at", g.Created).key("data"); g.Ratings == nil {
			w = w.raw("null")
		} else {
			w = Final.ratings(w, g.Ratings)
		}
		w = w.int("idx", g.ID).int("length", g.Length).int("map_idx", g.MapID).
			text("name", g.Name).int("num_players", g.Players).raw("}")
	}
	return seal(w.raw("]}"), len(dst))
}

func (d Dialect) post(w writer, p *Post) writer {
	k := &spellings[d]
	w = w.raw("{").int("idx", p.ID).text("name", p.Name).int("type", int(p.Kind)).int(k.pointID, p.Point)
	if p.Kind != Storage {
		w = w.int("product", p.Product).int("product_capacity", p.ProductCap)
	}
	if p.Kind != Market {
		w = w.int("armor", p.Armor).int("armor_capacity", p.ArmorCap)
	}
	if p.Kind != Town {
		return d.events(w.int("replenishment", p.Refill), p.Events).raw("}")
	}
	w = w.int("population", p.Population).int("population_capacity", p.PopulationCap).
		int("level", p.Level).intOrNull("next_level_price", p.Price).int(k.penalty, p.Penalty)
	if p.Owner == "" {
		w = w.key(k.playerID).raw("null")
	} else {
		w = w.text(k.playerID, p.Owner)
	}
	return d.events(w, p.Events).raw("}")
}

func (d Dialect) train(w writer, t *Train) writer {
	k := &spellings[d]
	w = w.raw(`{"idx":`).number(t.ID).text(k.playerID, t.Owner).
		raw(`,"line_idx":`).number(t.Line).raw(`,"position":`).number(t.Position).raw(`,"speed":`).number(t.Speed).
		raw(`,"level":`).number(t.Level).intOrNull("next_level_price", t.Price).
		raw(`,"goods":`).number(t.Goods).raw(`,"goods_capacity":`).number(t.GoodsCap).intOrNull(k.cargo, int(t.Cargo)).
		raw(`,"cooldown":`).number(t.Cooldown)
	if d != Classic {
		w = w.raw(`,"fuel":`).number(t.Fuel).raw(`,"fuel_capacity":`).number(t.FuelCap).raw(`,"fuel_consumption":1`)
	}
	return d.events(w, t.Events).raw("}")
}

func (d Dialect) events(w writer, events []Event) writer {
	w = w.key(spellings[d].events).raw("[")
	for _, e := range events {
		t := &topics[e.Topic]
		w = w.comma().raw("{").int("type", t.code).int("tick", e.Tick).int(t.field, e.Value).raw("}")
	}
	return w.raw("]")
}

func (d Dialect) ratings(w writer, ratings []Rating) writer {
	w = w.raw("{")
	for _, r := range ratings {
		if d == Classic {
			w = w.comma().quote(r.Name).raw(":").number(r.Value)
			continue
		}
		w = w.comma().quote(r.ID).raw(":{").text("idx", r.ID).text("name", r.Name).int("rating", r.Value)
		if d == Final {
			w = w.text("town", r.Town)
		}
		w = w.raw("}")
	}
	return w.raw("}")
}
