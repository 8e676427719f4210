package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A player is what we remember of one, alive or not.
type player struct {
	id      game.Player
	team    *team
	talk    *talk // Never nil. It is blank if the recording does not have its connection.
	level   int
	at      game.Place
	tile    *tile // Where the place is unknown, it holds what the player's own Look showed.
	stock   wire.Stock
	frozen  bool
	born    moment
	arrived moment // On its tile.
	risen   moment
	behind  lapse // When its teammates rose without it, unless it has caught up since.

	ended  moment
	reason view.Reason
	diedIn moment // The start of the ritual that it died in,
	sped   moment // and the change of speed that had made that too long.

	conduct
	handling
}

// A lapse is a ritual that raised a player's teammates, and not the player.
type lapse struct {
	moment
	level  int
	at     game.Place // The ritual's tile.
	was    game.Place // The player's.
	risen  int        // How many of its team rose,
	rivals int        // and of other teams.
}

// player returns a living player whose team is known, or nil.
func (s *Study) player(id game.Player) *player {
	if p := s.latest; p != nil && p.id == id {
		return p
	}
	p := s.players[id]
	if p == nil {
		seen, alive := s.world.Player(id)
		if !alive || seen.Team == view.Unknown {
			return nil
		}
		t := s.team(s.world.Teams()[seen.Team])
		if t == nil {
			return nil
		}
		p = &player{id: id, team: t, talk: &talk{slots: view.Unknown}, born: s.now, tile: new(tile)}
		p.begin(s.now)
		s.players[id] = p
		s.refresh(p)
		t.admit(p, s.now)
	}
	s.latest = p
	return p
}

// refresh reads from the world what no event has told.
func (s *Study) refresh(p *player) {
	seen, alive := s.world.Player(p.id)
	if !alive {
		return
	}
	if at := view.PlaceOf(seen.At); at != p.at {
		s.place(p, at)
	}
	p.level, p.stock, p.team.changed = max(1, seen.Level), seen.Inventory, s.now
	s.noSibur = s.world.Setup().NoSibur
}

func (s *Study) joined(p *player, conn game.Conn) {
	if t := s.talks.open[conn]; t != nil {
		s.link(t, p)
	}
	s.countEggs(p.team, -1)
}

// place moves a player to another tile.
func (s *Study) place(p *player, at game.Place) {
	s.checkRecipe(p, false)
	p.leave(s.now)
	p.arrived = s.now
	p.at, p.team.changed, p.handling = at, s.now, handling{gave: p.gave, peak: p.peak}
	if !at.Known {
		p.tile = &tile{}
		return
	}
	p.tile = s.ground.at(at)
	if !p.tile.known {
		p.tile.learn(s.world.Tile(view.PointOf(at)).Stock)
	}
}

func (s *Study) looked(p *player, e *game.Event) {
	if p.did(s.now, action{verb: wire.Look}); p.at.Known {
		return
	}
	if sights, _ := wire.ParseLook(nil, []byte(e.Text)); len(sights) > 0 {
		p.tile.stock, p.tile.seenPlayers, p.team.changed = sights[0].Stock, int(sights[0].Players), s.now
	}
}

func (s *Study) pushed(e *game.Event) {
	p := s.player(e.Other)
	if p == nil {
		return
	}
	if by := s.players[e.Player]; by != nil {
		s.pushedOut(by, p)
	}
	s.place(p, e.Place)
}

func (s *Study) rose(p *player, e *game.Event) {
	p.level, p.handling, p.team.changed = int(e.Args[0]), handling{gave: p.gave, peak: p.peak}, s.now
	if e.Args[0] > max(1, e.Args[1]) {
		p.risen = s.now
		p.team.rose(p, s.now)
	}
}

// An exodus is the latest players to disconnect at about the same time. If nobody is left
// after it, somebody may simply have stopped the programs.
type exodus struct {
	began   moment
	players []*player
}

func (s *Study) died(p *player, reason view.Reason) {
	s.checkRecipe(p, false)
	p.ended, p.reason = s.now, reason
	for _, r := range s.rituals {
		if p.frozen && slices.Contains(r.members, p) {
			p.diedIn = r.began
			if s.sped.after(r.began) && s.now.time-r.began.time > wire.RitualUnits+wire.RefillUnits {
				p.sped = s.sped
			}
		}
	}
	p.frozen = false
	delete(s.players, p.id)
	s.latest = nil
	t := p.team
	t.living = slices.DeleteFunc(t.living, func(other *player) bool { return other == p })
	p.company = p.accompanied()
	t.lose(p)

	// Stopping a handful of programs takes about a fifth of a second.
	together := max(20, int64(s.world.Setup().Frequency)/5)
	disconnected := reason == view.HungUp || reason == view.CutOff
	if !disconnected || s.now.time-s.exodus.began.time > together || len(s.exodus.players) > maxGone+len(s.players) {
		for _, gone := range s.exodus.players {
			gone.team.habits.judgeEnd(gone)
		}
		s.exodus = exodus{began: s.now}
	}
	if disconnected {
		if len(s.exodus.players) == 0 {
			s.exodus.began = s.now
		}
		s.exodus.players = append(s.exodus.players, p)
	} else {
		t.habits.judgeEnd(p)
	}
}

// accompanied reports whether a teammate is on the player's tile, or has died there since it came.
func (p *player) accompanied() bool {
	beside := func(other *player) bool {
		return other != p && other.tile == p.tile && (!other.ended.happened() || other.ended.after(p.arrived))
	}
	return p.tile.seenPlayers > 1 || slices.ContainsFunc(p.team.living, beside) || slices.ContainsFunc(p.team.gone, beside)
}

// donor reports whether the player gave its food away.
func (p *player) donor() bool { return p.gave > 0 && p.gave >= p.stock[wire.Food] }

// until returns the player's death, or now if it lives.
func (p *player) until(now moment) moment {
	if p.ended.happened() && now.after(p.ended) {
		return p.ended
	}
	return now
}

func idsOf(players []*player) []game.Player {
	ids := make([]game.Player, len(players))
	for i, p := range players {
		ids[i] = p.id
	}
	slices.Sort(ids)
	return ids
}
