package rules

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
)

// openTurn starts the clock, and gives each player their position.
func (s step) openTurn() {
	if s.due = game.Never; s.phase == playing && s.settings.Timeout > 0 {
		s.due = s.now + s.settings.Timeout
	}
	for i := range s.players {
		s.players[i].ended = false
		s.prompt(&s.players[i])
	}
}

// timeUp resolves a turn that somebody has not ended in time. The orders that they gave still count.
func (s step) timeUp() {
	if s.due = game.Never; s.phase != playing {
		return
	}
	for i := range s.players {
		if p := &s.players[i]; p.awaited() {
			s.announceTimeout(p, s.turn, s.settings.Timeout)
		}
	}
	s.resolve()
}

func (s step) announceTimeout(p *player, turn int, limit game.Time) {
	e := p.event(EventTimeout, wire.Nowhere, fmt.Sprintf("did not end turn %d within %d ms", turn, limit))
	e.Mark = game.Setback
	s.hub.Announce(s.out, e)
}

func (s step) resolve() {
	s.turn++
	for at := range s.sectors {
		if planet := &s.sectors[at]; planet.owner != 0 {
			*s.purse(s.player(planet.owner), planet) += planet.Income
		}
	}
	s.build()
	for at := range wire.Sector(wire.Sectors) {
		s.arrive(at)
	}
	s.build() // A bonus may have filled a stock.
	s.eliminate()
	s.decide()
	s.openTurn()
}

// purse returns the credits that pay for a planet's ships.
func (w *World) purse(p *player, planet *sector) *int {
	if w.settings.Economy {
		return &p.treasury
	}
	return &planet.Stock
}

// pay pays for one ship, if there is enough.
func (w *World) pay(p *player, planet *sector, kind wire.Kind) bool {
	purse := w.purse(p, planet)
	if *purse < planet.Price(kind) || w.settings.Economy && planet.Ore == 0 {
		return false
	}
	if *purse -= planet.Price(kind); w.settings.Economy {
		planet.Ore--
	}
	return true
}

// build goes round each player's planets, one ship at a time, until none can
// build. Those ships, and those ordered, then appear.
func (s step) build() {
	for i := range s.players {
		p := &s.players[i]
		planets := s.planetsOf(p.id)
		for built := true; built; {
			built = false
			for _, at := range planets {
				if planet := &s.sectors[at]; !planet.Manual && s.pay(p, planet, planet.Builds) {
					planet.Queued[planet.Builds]++
					built = true
				}
			}
		}
		for _, at := range planets {
			planet := &s.sectors[at]
			for kind, n := range planet.Queued.All() {
				planet.holder, planet.ships[kind] = p.id, planet.ships[kind]+n
				s.announceBuild(p, at, kind, n)
			}
			planet.Queued = wire.Fleet{}
		}
	}
}

func (s step) announceBuild(p *player, at wire.Sector, kind wire.Kind, n int) {
	s.say(p.conn, "%s %s %d %v", wire.Built, at.Words(), n, kind)
	s.hub.AnnounceTo(s.out, p.event(EventBuild, at, fmt.Sprintf("built %s at %v", kind.Count(n), at)), p.id)
}

// land puts a player's arriving ships in the sector, after they won the battle or met no enemy.
func (s step) land(p *player, at wire.Sector, scouted bool) {
	p.knows[at] = explored
	for near := range at.Around() {
		if scouted {
			p.knows[near] = explored
		}
	}
	switch here := &s.sectors[at]; {
	case !here.hasPlanet():
		s.collect(p, at)
	case here.owner == p.id:
	case here.owner != 0:
		s.lose(s.player(here.owner), p, at)
		s.gain(p, at)
	case !s.settings.ShipTypes:
		s.gain(p, at)
	case here.ships[wire.Settler] > 0:
		if here.ships[wire.Settler]--; here.ships.Total() == 0 {
			here.holder = 0
		}
		s.gain(p, at)
	}
}

func (s step) gain(p *player, at wire.Sector) {
	planet := &s.sectors[at]
	planet.owner, planet.Stock, planet.Manual, planet.Builds = p.id, 0, false, s.settings.Standard()
	if p.home == wire.Nowhere {
		p.home = at
	}
	s.announceGain(p, at, planet.Income)
}

func (s step) announceGain(p *player, at wire.Sector, income int) {
	s.say(p.conn, "%s %s %d", wire.Gained, at.Words(), income)
	s.hub.AnnounceTo(s.out, p.event(EventGain, at, fmt.Sprintf("gained the planet at %v, with income %d", at, income)), p.id)
}

func (s step) announceLoss(p, captor *player, at wire.Sector) {
	s.say(p.conn, "%s %s", wire.Lost, at.Words())
	e := p.event(EventLoss, at, fmt.Sprintf("lost the planet at %v to %s", at, captor.label()))
	e.Other, e.Mark = captor.id, game.Setback
	s.hub.AnnounceTo(s.out, e, p.id)
}

func (s step) lose(p, captor *player, at wire.Sector) {
	s.sectors[at].owner = 0
	s.announceLoss(p, captor, at)
	if p.home != at {
		return
	}
	p.home = wire.Nowhere
	if left := s.planetsOf(p.id); len(left) > 0 {
		p.home = left[s.dice.Draw("new-home", len(left))]
		s.hub.AnnounceTo(s.out, p.event(EventHome, p.home, fmt.Sprintf("has a new home at %v", p.home)), p.id)
	}
}

// collect takes a sector's bonus, which stays there if the finder has no planet.
func (s step) collect(p *player, at wire.Sector) {
	amount, credited := s.sectors[at].bonus, p.home
	if amount == 0 || credited == wire.Nowhere {
		return
	}
	if s.settings.BonusNearest {
		credited = slices.MinFunc(s.planetsOf(p.id), func(a, b wire.Sector) int { return a.Distance(at) - b.Distance(at) })
	}
	planet, where, words := &s.sectors[credited], " "+credited.Words(), credited.String()
	s.sectors[at].bonus = 0
	*s.purse(p, planet) += amount
	if s.settings.Economy && s.settings.BonusNearest {
		planet.Ore++
		words = "the treasury, and 1 ore for " + words
	} else if s.settings.Economy {
		where, words = "", "the treasury"
	}
	s.say(p.conn, "%s %s %d%s", wire.Bonus, at.Words(), amount, where)
	s.hub.AnnounceTo(s.out, p.event(EventBonus, at, fmt.Sprintf("found %d at %v for %s", amount, at, words)), p.id)
}

func (s step) eliminate() {
	for i := range s.players {
		if p := &s.players[i]; !p.out && p.home == wire.Nowhere {
			s.putOut(p)
		}
	}
}

func (s step) putOut(p *player) {
	p.out = true
	s.tell("%s %d", wire.Out, p.id)
	e := p.event(EventOut, wire.Nowhere, "has no planet left, and is out")
	e.Mark = game.Setback
	s.hub.Announce(s.out, e)
}

// decide ends the game if one player is left, or the last turn has been played.
// Then most planets wins, then most ships, and beyond that the win is shared.
func (s step) decide() {
	var living []*player
	for i := range s.players {
		if !s.players[i].out {
			living = append(living, &s.players[i])
		}
	}
	if len(living) > 1 && s.turn <= s.settings.Turns {
		return
	}
	rank := func(a, b *player) int {
		return cmp.Or(len(s.planetsOf(a.id))-len(s.planetsOf(b.id)), s.shipsOf(a)-s.shipsOf(b))
	}
	for _, p := range living {
		p.won = !slices.ContainsFunc(living, func(other *player) bool { return rank(other, p) > 0 })
	}
	s.finish()
}

func (s step) finish() {
	s.phase = over
	text := fmt.Sprintf("%s won in turn %d", s.winners(), s.turn)
	s.hub.Announce(s.out, game.Event{Kind: EventEnd, Player: game.Nobody, Other: game.Nobody, Mark: game.Notable, Text: text})
}
