package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
)

// A side is one player's ships in a sector.
type side struct {
	*player

	inPlace, arriving wire.Fleet
	arrived           bool
	brought           int // The power before any duel.
}

func (s *side) power() int {
	power := 0
	for k, spec := range wire.Specs {
		power += s.inPlace[k]*spec.InPlace + s.arriving[k]*spec.Arriving
	}
	return power
}

// absorb removes ships until the damage that is left is too small for the next ship.
// Within a kind, ships that were already in the sector go first.
func (s *side) absorb(damage int) {
	lose := func(ships *int, each int) bool {
		lost := min(*ships, damage/each)
		*ships, damage = *ships-lost, damage-lost*each
		return *ships == 0
	}
	for k, spec := range wire.Specs {
		if !lose(&s.inPlace[k], spec.InPlace) || !lose(&s.arriving[k], spec.Arriving) {
			return
		}
	}
}

// arrive brings in the ships that are bound for a sector.
func (s step) arrive(at wire.Sector) {
	here := &s.sectors[at]
	if s.find(func(p *player) bool { return p.sent[at] != wire.Fleet{} }) == nil {
		return
	}
	var sides []*side
	for i := range s.players {
		p := &s.players[i]
		own := &side{player: p, arriving: p.sent[at], arrived: p.sent[at] != wire.Fleet{}}
		if p.sent[at] = (wire.Fleet{}); here.holder == p.id {
			own.inPlace = here.ships
		}
		if own.brought = own.power(); own.brought > 0 {
			sides = append(sides, own)
		}
	}
	winner := sides[0]
	if len(sides) > 1 {
		winner = s.fight(at, sides)
		s.report(at, sides, winner)
	}
	if here.holder, here.ships = 0, (wire.Fleet{}); winner == nil {
		return
	}
	if here.holder, here.ships = winner.id, winner.inPlace.Plus(winner.arriving); winner.arrived {
		s.land(winner.player, at, winner.arriving[wire.Scout] > 0)
	}
}

// fight runs the duels of a battle, and returns who is left, or nil.
func (s step) fight(at wire.Sector, sides []*side) *side {
	ring := slices.Clone(sides)
	if len(ring) > 2 {
		ring = s.shuffle(at, ring)
	}
	for len(ring) > 1 { // The attacker is first.
		s.duel(at, ring[0], ring[1])
		ring = slices.DeleteFunc(append(ring[1:], ring[0]), func(s *side) bool { return s.power() == 0 })
	}
	if len(ring) == 0 {
		return nil
	}
	return ring[0]
}

// shuffle orders the sides with one random draw. The draw is an index into all their
// permutations in lexicographic order; 0 is seat order.
func (s step) shuffle(at wire.Sector, sides []*side) (ring []*side) {
	orders := 1
	for n := range len(sides) {
		orders *= n + 1
	}
	draw := s.dice.Draw(RingDraw, orders)
	e := game.Event{Kind: EventRing, Player: game.Nobody, Other: game.Nobody, Place: place(at), Args: [4]int32{int32(draw), int32(orders)}}
	for len(sides) > 0 {
		orders /= len(sides)
		i := draw / orders
		ring, draw = append(ring, sides[i]), draw%orders
		sides = slices.Delete(sides, i, i+1)
	}
	e.Text = fmt.Sprintf("the ring at %v is %s", at, roll(ring))
	s.out.Emit(e) // Players learn only the powers and the outcome, so duels enter no view.
	return ring
}

func roll(sides []*side) string {
	names := make([]string, len(sides))
	for i, s := range sides {
		names[i] = fmt.Sprintf("%s (%d)", s.label(), s.brought)
	}
	return strings.Join(names, ", ")
}

func (s step) duel(at wire.Sector, attacker, defender *side) {
	e := attacker.event(EventDuel, at, fmt.Sprintf("with %d met %s with %d: ", attacker.power(), defender.label(), defender.power()))
	e.Other = defender.id
	strong, weak := attacker, defender
	if weak.power() > strong.power() {
		strong, weak = weak, strong
	}
	damage := weak.power()
	weak.inPlace, weak.arriving = wire.Fleet{}, wire.Fleet{}
	if strong.absorb(damage); strong.power() == 0 {
		e.Text += "they destroyed each other"
	} else {
		e.Text += fmt.Sprintf("%s won, with %d left", strong.label(), strong.power())
		if s.sectors[at].hasPlanet() && !weak.dumb {
			weak.knows[at] = explored
		}
	}
	s.out.Emit(e)
}

// report tells those who fought every side's power, and the outcome.
func (s step) report(at wire.Sector, sides []*side, winner *side) {
	e := game.Event{Kind: EventBattle, Player: game.Nobody, Other: game.Nobody, Place: place(at), Mark: game.Notable}
	outcome, victor := "a tie", game.Player(0)
	if winner != nil {
		outcome, victor, e.Player, e.Team = winner.label()+" won", winner.id, winner.id, winner.name
	}
	line := fmt.Sprintf("%s %s %d", wire.Battle, at.Words(), victor)
	var fought []game.Player
	for _, side := range sides {
		line, fought = fmt.Sprintf("%s %d %d", line, side.id, side.brought), append(fought, side.id)
	}
	e.Text = fmt.Sprintf("battle at %v between %s: %s", at, roll(sides), outcome)
	s.hub.AnnounceTo(s.out, e, fought...)
	for _, side := range sides {
		if s.say(side.conn, "%s", line); winner == nil {
			side.knows[at] = max(side.knows[at], tied)
		}
		if side != winner {
			lost := side.event(EventDefeat, at, fmt.Sprintf("lost a fleet of power %d at %v", side.brought, at))
			lost.Other, lost.Args = e.Player, [4]int32{int32(side.brought), int32(verdict(side, sides, winner))}
			s.hub.AnnounceTo(s.out, lost, side.id)
		}
	}
}

// verdict says why a side lost. It uses only what that side is told.
func verdict(loser *side, sides []*side, winner *side) Defeat {
	switch {
	case winner == nil:
		return Tie
	case slices.ContainsFunc(sides, func(s *side) bool { return s.brought > loser.brought }):
		return Outnumbered
	}
	return LostInRing
}
