package scenarios

import (
	"slices"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// These scenarios try the game itself.

func hasLinemate(s wire.Stock) bool { return s[wire.Linemate] > 0 }

func playWalk(s *session) {
	s.spectate()
	ada := s.join(0)
	for range 4 {
		for step := range min(max(s.size.Width, s.size.Height), 15) {
			ada.do("Forward")
			if ada.pose(); step%2 == 0 {
				ada.study()
			}
		}
		s.fence()
		ada.pose()
		s.fence()
		ada.do("Right")
		ada.pose()
	}
	for range 4 {
		ada.do("Left")
		ada.pose()
		ada.study()
	}
}

func playSound(s *session) {
	s.spectate()
	sender := s.join(0)
	listeners := []*player{s.join(0), s.join(1), s.join(1)}
	everyone := func(do func(p *player)) {
		var parts []func()
		for _, p := range listeners {
			parts = append(parts, func() { do(p) })
		}
		together(parts...)
	}
	allFacings := func() {
		for range 4 {
			sender.do("Broadcast here")
			s.settle()
			everyone(func(p *player) { p.do("Right"); p.pose() })
		}
	}
	for range 3 {
		sender.pose()
		allFacings()
		sender.do("Forward", "Forward", "Left", "Forward")
	}
	sender.do("Broadcast two words", "Broadcast a,b:c")
	// From the same tile, and from next to it, a sound has only one right direction.
	listeners[0].meet(sender)
	sender.do("Broadcast same-tile")
	for _, moves := range [][]string{{"Forward"}, {"Right", "Forward"}} {
		sender.do(moves...)
		sender.pose()
		allFacings()
	}
}

func playEject(s *session) {
	s.spectate()
	ada, bob, cy := s.join(0), s.join(1), s.join(0)
	together(func() { bob.meet(ada) }, func() { cy.meet(ada) })
	for round := range 8 {
		s.settle()
		ada.look()
		ada.do("Eject")
		s.settle()
		for _, p := range []*player{ada, bob, cy} {
			p.pose()
		}
		together(func() { ada.do("Forward") }, func() { bob.do("Right") })
		if round%2 == 1 {
			ada.do("Left")
		}
	}
	// An egg of the ejector's team, then one of the other's, then nothing at all.
	for _, layer := range []*player{ada, bob} {
		layer.meet(ada)
		layer.do("Fork")
		s.fence()
		layer.do("Connect_nbr")
		s.fence()
		ada.do("Eject")
		s.fence()
		layer.do("Connect_nbr")
	}
	ada.do("Look", "Eject")
}

func playFork(s *session) {
	s.spectate()
	parent := s.join(0)
	count := func(p *player) {
		s.fence()
		p.do("Connect_nbr")
		s.fence()
	}
	for range 2 {
		count(parent)
		s.join(0).close() // The team is full.
		parent.do("Forward", "Forward", "Fork")
		count(parent)
		parent.pose()
		child := s.join(0)
		child.show()
		child.do("Look", "Inventory")
	}
	count(parent)
	count(s.join(1))
}

func playObjects(s *session) {
	gui := s.spectate()
	// Over more than two periods, so that both a refill and its absence show.
	watchGround := func() {
		for range 10 {
			gui.ask("mct")
			s.pass(wire.RefillUnits / 4)
		}
	}
	watchGround()
	ada := s.join(0)
	for range 3 {
		ada.seek(func(ground wire.Stock) bool { return slices.Max(ground[1:]) > 0 })
		here := ada.study()[0].Stock
		for r := range wire.Resources {
			ada.do("Take " + r.String()) // Some are there, and some are not.
			if here[r] > 0 {
				ada.do("Inventory")
			}
		}
		ada.show()
		watchGround()
	}
	ada.do("Forward")
	for r := range wire.Resources {
		ada.do("Set "+r.String(), "Inventory")
	}
	ada.study()
	ada.show()
	watchGround()
}

func playStarvation(s *session) {
	s.spectate()
	silent, curious, fed, wasteful := s.join(0), s.join(0), s.join(1), s.join(1)
	const life = 10 * wire.FoodUnits
	// A player that is still alive two meals late has shown what there is to show.
	starve := func(p *player, units int, poll bool) {
		for end := time.Now().Add(s.units(units + 2*wire.FoodUnits)); !p.lost && s.going() && time.Now().Before(end); p.drain() {
			if s.pass(wire.FoodUnits / 3); poll {
				p.do("Inventory")
			}
		}
	}
	together(
		func() { starve(silent, life, false) },
		func() { starve(curious, life, true) },
		func() {
			fed.seek(func(ground wire.Stock) bool { return ground[wire.Food] > 0 })
			fed.do("Take food", "Inventory")
			starve(fed, life+wire.FoodUnits, true)
		},
		func() {
			wasteful.put(wire.Stock{wire.Food: 7})
			starve(wasteful, life, true)
		},
	)
	s.join(0).do("Connect_nbr", "Look")
}

// aftermath shows the checker the tile and the players after a ritual.
func aftermath(s *session, players ...*player) {
	s.gui.ask("mct")
	for _, p := range players {
		p.show()
		p.study()
		p.sync()
	}
}

func playRituals(s *session) {
	s.spectate()
	ada, bob := s.join(0), s.join(1)
	second, _ := wire.RecipeFrom(2, false)
	together(func() {
		if ada.seek(func(ground wire.Stock) bool { return !hasLinemate(ground) }) && ada.study()[0].Stock[wire.Linemate] == 0 && ada.begin() {
			ada.outcome()
		}
		ada.collect(wire.Stock{wire.Food: 2, wire.Linemate: 3})
	}, func() {
		bob.collect(wire.Stock{wire.Food: 2, wire.Deraumere: 1, wire.Sibur: 1})
	})
	if !bob.meet(ada) {
		return
	}
	// Stones that this ritual does not need must be left, and so must a surplus.
	together(func() { ada.put(wire.Stock{wire.Linemate: 2}) }, func() { bob.put(wire.Stock{wire.Deraumere: 1, wire.Sibur: 1}) })
	if !hold(ada, bob) {
		return
	}
	if bob.level == 1 { // Only as many rose as were needed.
		ada.put(wire.Stock{wire.Linemate: 1})
		hold(bob)
	}
	bob.standOff()
	if !ada.study()[0].Stock.Covers(second.Stones) {
		ada.put(wire.Stock{wire.Linemate: 1})
	}
	if ada.begin() { // It is alone, so this is a fault.
		ada.outcome()
	}
	bob.do("Forward")
	hold(bob, ada)
}

// hold has a ritual run its course, while its members try to act. It reports whether it began.
func hold(caller *player, others ...*player) bool {
	s := caller.s
	if caller.study(); !caller.begin() {
		return false
	}
	s.pass(wire.RitualUnits / 10)
	members := append(others, caller)
	for _, p := range members {
		if !p.lost {
			p.send("Right", "Left")
		}
	}
	caller.outcome()
	for _, p := range members {
		p.sync()
	}
	aftermath(s, members...)
	return true
}

// spoil has a player begin a ritual alone, and another step in to do mischief.
func spoil(s *session, mischief func(rival *player)) {
	s.spectate()
	ada, rival := s.join(0), s.join(1)
	if !ada.seek(hasLinemate) || !rival.meet(ada) {
		return
	}
	rival.standOff()
	if ada.study(); !ada.begin() {
		return
	}
	rival.do("Forward")
	mischief(rival)
	ada.pose()
	s.gui.ask("mct")
	s.pass(wire.RitualUnits * 2 / 3)
	s.gui.ask("mct")
	ada.outcome()
	aftermath(s, ada, rival)
}

func playRobbed(s *session) {
	spoil(s, func(rival *player) { rival.strip(wire.Linemate); rival.look() })
}

func playPushed(s *session) {
	// The rival leaves too, or it would be a player of the right level on the tile.
	spoil(s, func(rival *player) { rival.do("Eject", "Right", "Forward") })
}
