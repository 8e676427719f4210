package rules

import "example.com/rewind/internal/games/gal4xy/wire"

// generate makes a random galaxy, and tries again if it has too few planets. Then it picks
// the home planets.
func (s step) generate() {
	for len(s.planetsOf(0)) < len(s.players) {
		for at := range s.sectors {
			if s.dice.Draw("planet", 4) == 0 {
				s.sectors[at] = sector{Planet: wire.Planet{Income: 100 * (1 + s.dice.Draw("income", 10)), Builds: s.settings.Standard()}}
			} else {
				s.sectors[at] = sector{bonus: 50 * (1 + s.dice.Draw("bonus", 5))}
			}
		}
	}
	for i := range s.players {
		p, free := &s.players[i], s.planetsOf(0)
		p.home = free[s.dice.Draw("home", len(free))]
		p.knows[p.home] = explored
		home := &s.sectors[p.home]
		home.owner, home.holder, home.ships = p.id, p.id, wire.Fleet{wire.Plain: 1}
		if s.settings.ShipTypes {
			home.ships = wire.Fleet{wire.Scout: 1, wire.Settler: 1}
		}
	}
	for at := range s.sectors {
		if planet := &s.sectors[at]; s.settings.Economy && planet.hasPlanet() {
			s.endow(planet)
		}
	}
}

// endow gives a planet its temperature, gravity and ore. Homes are mild and normal.
func (s step) endow(planet *sector) {
	grades := [...]wire.Grade{wire.Low, 0, 0, wire.High}
	if planet.owner == 0 {
		planet.Temperature = grades[s.dice.Draw("temperature", len(grades))]
		planet.Gravity = grades[s.dice.Draw("gravity", len(grades))]
	}
	planet.Income = planet.Income * (100 + 20*int(planet.Temperature)) / 100
	if planet.Ore = 30 + 10*int(planet.Gravity); planet.Temperature == wire.High {
		planet.Ore -= 5
	}
}
