package scenarios

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// mostTicks is how long a town waits for each random event to come.
const mostTicks = 600

func (r *run) goods() {
	for _, kind := range []wire.Kind{wire.Market, wire.Storage} {
		if s := r.solo(kind.String()); s != nil {
			s.fetch(kind)
			s.close()
		}
	}
	if s := r.solo("mixed"); s != nil {
		s.carryTheWrongCargo()
	}
}

func (s *seat) toPost(from int, kind wire.Kind) []leg {
	return s.route(from, func(l leg) bool { return s.kindAt(l.to) == kind }, nil)
}

// fetch sends all trains round by the nearest post of a kind, so that they may bring more than
// the town has room for. If there is no other way back, one train goes alone.
func (s *seat) fetch(kind wire.Kind) {
	home, trains := s.me.Town.Point, s.trains()
	out := s.toPost(home, kind)
	if out == nil {
		return
	}
	isHome := func(l leg) bool { return l.to == home }
	back := s.route(out[len(out)-1].to, isHome, func(l leg) bool {
		return slices.ContainsFunc(out, func(used leg) bool { return used.line == l.line || used.to == l.to })
	})
	if back == nil {
		trains, back = trains[:1], s.route(out[len(out)-1].to, isHome, nil)
	}
	s.drive(slices.Concat(out, back), trains...)
	s.tick(2)
}

// carryTheWrongCargo takes product to a storage, and waits at both posts.
func (s *seat) carryTheWrongCargo() {
	train, at := s.trains()[0], s.me.Town.Point
	for _, kind := range []wire.Kind{wire.Market, wire.Storage} {
		if way := s.toPost(at, kind); way != nil {
			s.drive(way, train)
			s.tick(2)
			at = way[len(way)-1].to
		}
	}
}

func (r *run) upgrades() {
	if s := r.solo("refusals"); s != nil {
		s.refuseUpgrades()
	}
	if s := r.solo("town"); s != nil {
		s.upgrade([]int{s.me.Town.ID}, nil)
		if s.tick(2); s.town().Level < 2 && s.me.Town.Armor < wire.TownPrice(1) {
			r.cannotTry("A town starts with too little armor for its own upgrade.", "levels-town")
		}
		s.upgrade([]int{s.me.Town.ID}, nil)
	}
	if s := r.solo("train"); s != nil {
		first := s.trains()[:1]
		s.upgrade(nil, first)
		if s.tick(2); s.train(first[0]).Level < 2 && s.me.Town.Armor < wire.TrainPrice(1) {
			r.cannotTry("A town starts with too little armor for any upgrade.", "levels-train", "upgrade-effect")
		}
		s.upgrade(nil, first)
		s.tick(1)
	}
	if s := r.solo("twice"); s != nil {
		s.upgrade(nil, slices.Repeat(s.trains()[:1], 2))
	}
}

func (s *seat) refuseUpgrades() {
	s.upgrade(nil, nil)
	s.upgrade([]int{absent}, nil)
	s.upgrade(nil, []int{absent})
	for _, kind := range []wire.Kind{wire.Market, wire.Town} {
		if i := slices.IndexFunc(s.now.Posts, func(p wire.Post) bool { return p.Kind == kind && p.ID != s.me.Town.ID }); i >= 0 {
			s.upgrade([]int{s.now.Posts[i].ID}, nil)
		}
	}
	s.upgrade([]int{s.me.Town.ID}, s.trains())
	if way := s.toLongLine(1); way != nil {
		s.drive(way, s.trains()[0])
		s.upgrade(nil, s.trains()[:1])
	}
}

// events lets a town wait until each random event has come twice, and it has starved.
func (r *run) events() {
	s := r.solo("town")
	if s == nil {
		return
	}
	var seen [wire.Topics]int
	enough := func() bool {
		return min(seen[wire.Bandits], seen[wire.Parasites], seen[wire.Refugees], seen[wire.LackProduct]) >= 2
	}
	for ticks := 0; ticks < mostTicks && !enough() && r.stopped == ""; ticks++ {
		s.tick(1)
		for _, e := range s.town().Events {
			seen[e.Topic]++
		}
	}
	// Events must stay while nobody reads them, and then be gone.
	s.need(turn)
	s.tick(1)
	s.look()
}
