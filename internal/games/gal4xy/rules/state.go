package rules

import (
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// State implements [game.Machine]. It holds everything.
func (w *World) State() game.Node { return sight{World: w, viewer: spectate.Public, all: true}.tree() }

// View implements [spectate.Source]. The public view has every sector once the
// game has started or, with fog, once it is over.
func (w *World) View(viewer game.Player) game.Node { return sight{World: w, viewer: viewer}.tree() }

// A sight is the part of the world that one viewer may see.
type sight struct {
	*World

	viewer game.Player
	all    bool
	// pooled, if not nil, marks the seats whose knowledge the viewer has: those of a capture.
	pooled *[wire.MaxSeats + 1]bool
}

func (s sight) whole() bool {
	revealed := s.phase == over || s.phase == playing && !s.settings.Fog
	return s.pooled == nil && (s.phase > unmade && s.all || revealed && s.viewer == spectate.Public)
}

// own reports whether the viewer may see a player's planets and ships. In the lobby nobody
// may, or they could take each seat in turn to learn its home.
func (s sight) own(id game.Player) bool {
	if s.pooled != nil {
		return s.pooled[id]
	}
	return s.whole() || s.phase >= playing && id != 0 && id == s.viewer
}

func (s sight) knows(at wire.Sector) knowledge {
	switch {
	case s.whole():
		return explored
	case s.pooled != nil:
		best := unexplored
		for i := range s.players {
			best = max(best, s.players[i].knows[at])
		}
		return best
	case s.viewer < 1 || int(s.viewer) > len(s.players) || !s.own(s.viewer):
		return unexplored
	}
	return s.player(s.viewer).knows[at]
}

// only makes a value absent unless a condition holds.
func only(holds bool, v game.Value) game.Value {
	if holds {
		return v
	}
	return game.Value{}
}

// flag is true, or absent.
func flag(on bool) game.Value { return only(on, game.Bool(true)) }

func (s sight) tree() game.Node {
	var options, players spectate.Record
	for name, on := range s.settings.Each() {
		options = options.Leaf(strings.ReplaceAll(name, "-", "_"), func() game.Value { return flag(*on) })
	}
	for i := range s.players {
		players = players.With(strconv.Itoa(i+1), s.playerNode(game.Player(i+1)))
	}
	return spectate.Record{}.
		Leaf("phase", func() game.Value { return game.String([...]string{"lobby", "lobby", "playing", "over"}[s.phase]) }).
		Leaf("turn", func() game.Value { return game.Int(s.turn) }).
		Leaf("seats", func() game.Value { return game.Int(s.settings.Seats) }).
		Leaf("winner", func() game.Value { return only(s.phase == over, game.String(s.winners())) }).
		Leaf("you", func() game.Value { return only(s.viewer != spectate.Public, game.Int(s.viewer)) }).
		Leaf("key", s.key).
		With("options", options).
		With("players", players).
		With("sectors", spectate.List{List: s.sectorKeys, Item: s.sectorNode})
}

// key returns the viewer's seat key, which lets them rejoin.
func (s sight) key() game.Value {
	if p := s.find(func(p *player) bool { return p.id == s.viewer && p.name != "" }); p != nil {
		return game.Int(p.key)
	}
	return game.Value{}
}

func (s sight) playerNode(id game.Player) game.Node {
	var node spectate.Record
	add := func(key string, public bool, get func(*player) game.Value) {
		node = node.Leaf(key, func() game.Value {
			if p := s.player(id); p.name != "" && (public || s.own(id)) {
				return get(p)
			}
			return game.Value{}
		})
	}
	add("name", true, func(p *player) game.Value { return game.String(p.name) })
	add("symbol", true, func(p *player) game.Value { return game.String(string(rune(p.symbol))) })
	add("connected", true, func(p *player) game.Value { return game.Bool(p.conn != 0) })
	add("ended", true, func(p *player) game.Value { return game.Bool(p.ended) })
	add("out", true, func(p *player) game.Value { return game.Bool(p.out) })
	add("home", false, func(p *player) game.Value { return only(p.home != wire.Nowhere, game.String(p.home.Key())) })
	add("planets", false, func(p *player) game.Value { return game.Int(len(s.planetsOf(p.id))) })
	add("ships", false, func(p *player) game.Value { return game.Int(s.shipsOf(p)) })
	add("treasury", false, func(p *player) game.Value { return only(s.settings.Economy, game.Int(p.treasury)) })
	return node
}

var sectorKeys = func() (keys [wire.Sectors]string) {
	for at := range keys {
		keys[at] = wire.Sector(at).Key()
	}
	return keys
}()

func (s sight) sectorKeys() []string {
	var keys []string
	for at, key := range sectorKeys {
		bound := func(p *player) bool { return s.own(p.id) && p.sent[at] != wire.Fleet{} }
		if s.knows(wire.Sector(at)) != unexplored || s.find(bound) != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s sight) sectorNode(key string) game.Node {
	at := wire.ParseKey(key)
	if at == wire.Nowhere {
		return nil
	}
	here := &s.sectors[at] // Restore overwrites the array in place.
	seen := func() bool { return s.knows(at) == explored }
	var incoming spectate.Record
	for i := range s.players {
		id := game.Player(i + 1)
		incoming = incoming.With(strconv.Itoa(i+1), fleetNode(func() bool { return s.own(id) }, func() *wire.Fleet { return &s.player(id).sent[at] }))
	}
	node := spectate.Record{}.
		Leaf("planet", func() game.Value { return only(seen(), game.Bool(here.hasPlanet())) }).
		Leaf("tie", func() game.Value { return flag(s.knows(at) == tied) }).
		Leaf("owner", func() game.Value { return only(seen() && here.owner != 0, game.Int(here.owner)) }).
		Leaf("bonus", func() game.Value { return only(s.whole() && here.bonus > 0, game.Int(here.bonus)) })
	return append(node, s.planetNode(here)...).
		Leaf("holder", func() game.Value { return only(here.holder != 0 && s.own(here.holder), game.Int(here.holder)) }).
		With("ships", fleetNode(func() bool { return s.own(here.holder) }, func() *wire.Fleet { return &here.ships })).
		With("incoming", incoming).
		Leaf("explored_by", func() game.Value { return s.explorers(at) })
}

func (s sight) planetNode(here *sector) spectate.Record {
	own := func() bool { return here.hasPlanet() && s.own(here.owner) }
	climate := func(gravity bool) func() game.Value {
		return func() game.Value {
			word, other := here.Climate()
			if gravity {
				word = other
			}
			return only(own() && s.settings.Economy, game.String(word))
		}
	}
	return spectate.Record{}.
		Leaf("income", func() game.Value { return only(own(), game.Int(here.Income)) }).
		Leaf("stock", func() game.Value { return only(own() && !s.settings.Economy, game.Int(here.Stock)) }).
		Leaf("ore", func() game.Value { return only(own() && s.settings.Economy, game.Int(here.Ore)) }).
		Leaf("temperature", climate(false)).
		Leaf("gravity", climate(true)).
		Leaf("auto", func() game.Value { return only(own() && s.settings.ManualBuild, game.Bool(!here.Manual)) }).
		Leaf("builds", func() game.Value { return only(own() && s.settings.ShipTypes, game.String(here.Builds.String())) }).
		With("queued", fleetNode(own, func() *wire.Fleet { return &here.Queued }))
}

func fleetNode(visible func() bool, fleet func() *wire.Fleet) game.Node {
	node := make(spectate.Record, wire.Kinds)
	for kind := range wire.Kinds {
		node[kind] = spectate.Entry{Key: kind.String(), Node: spectate.Leaf(func() game.Value {
			n := fleet()[kind]
			return only(n > 0 && visible(), game.Int(n))
		})}
	}
	return node
}

// explorers lists the seats that have explored a sector, as digits.
func (s sight) explorers(at wire.Sector) game.Value {
	var seats []byte
	for i := 0; (s.whole() || s.pooled != nil) && i < len(s.players); i++ {
		if s.players[i].knows[at] == explored {
			seats = append(seats, '1'+byte(i))
		}
	}
	return only(seats != nil, game.String(string(seats)))
}
