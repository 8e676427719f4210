package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	maxRituals  = 1 << 12
	maxFailures = 8 // Failed rituals kept for one team.
)

// A ritual is one under way.
type ritual struct {
	began   moment
	at      game.Place
	level   int
	members []*player
	harm    harm // The latest act that could break it.
}

// A harm is a push, or the taking of a stone.
type harm struct {
	moment
	by, victim *player
	stone      wire.Resource
}

// A failure is a ritual that did not succeed.
type failure struct {
	moment
	level  int
	at     game.Place
	reason view.Reason
	harm   harm
}

// refusals counts a team's refused Incantations.
type refusals struct {
	first, last moment
	at          game.Place // Of the last.
	count       int64
	top         int64 // By players of the team's highest level.
	alone       int64 // For too few players.
	carried     int64 // For lack of stones that the caller had in its inventory.
	bare        int64 // For lack of other stones.
}

func (s *Study) ritualBegan(e *game.Event) {
	if len(s.rituals) >= maxRituals {
		clear(s.rituals) // The server never ends them.
	}
	s.rituals[e.Args[0]] = &ritual{began: s.now, at: e.Place, level: int(e.Args[1])}
	if p := s.player(e.Player); p != nil {
		p.did(s.now, action{verb: wire.Incantation})
	}
}

func (s *Study) joinedRitual(p *player, e *game.Event) {
	if r := s.rituals[e.Args[0]]; r != nil {
		r.members = append(r.members, p)
		p.frozen, p.level, p.team.changed = true, max(1, r.level), s.now
		p.set, p.firstSet, p.refusals = wire.Stock{}, moment{}, repetitions{}
	}
}

func (s *Study) pushedOut(by, victim *player) {
	if !victim.frozen {
		return
	}
	for _, r := range s.rituals {
		if r.at == victim.at && slices.Contains(r.members, victim) {
			r.harm = harm{moment: s.now, by: by, victim: victim}
		}
	}
}

func (s *Study) ritualEnded(e *game.Event) {
	r := s.rituals[e.Args[0]]
	if r == nil {
		return
	}
	delete(s.rituals, e.Args[0])
	var teams []*team
	for _, p := range r.members {
		if p.frozen, p.team.changed = false, s.now; !slices.Contains(teams, p.team) {
			teams = append(teams, p.team)
		}
	}
	for _, t := range teams {
		if e.Kind == view.RitualFailed {
			t.failed(r, view.ReasonOf(*e), s.now)
		} else {
			s.succeeded(t, r)
		}
	}
	if h := r.harm; h.happened() && slices.Contains(teams, h.by.team) && (e.Kind == view.RitualFailed || h.victim != nil && h.victim.at != r.at) {
		explains := h.victim != nil || view.ReasonOf(*e) != view.FewPlayers
		if explains && (h.victim == nil || h.victim.team == h.by.team) {
			if found := h.by.team.habits.note(harmsTeammate, h.by.id, h.moment); found != nil {
				found.clue(h.moment, "%s", h.words(r.level, r.at))
			}
		}
	}
}

func (h *harm) words(level int, at game.Place) string {
	what := " took a " + h.stone.String() + " from"
	if h.victim != nil {
		what = " pushed " + phrase.Player(h.victim.id) + " out of"
	}
	return phrase.Player(h.by.id) + what + " ritual " + ritualName(level) + on(at)
}

func (s *Study) succeeded(t *team, r *ritual) {
	if pile := s.ground.at(r.at).pile; pile != nil && pile.owner == t {
		pile.rituals, pile.used = pile.rituals+1, s.now
	}
	risen := func(p *player) bool { return slices.Contains(r.members, p) && p.at == r.at && !p.ended.happened() }
	count, rivals := 0, 0
	for _, p := range r.members {
		if risen(p) && p.team == t {
			count++
		} else if risen(p) {
			rivals++
		}
	}
	for _, p := range t.living {
		// Its chance goes with the last ritual of its level that others hold without it.
		if p.level == r.level && !p.frozen && !risen(p) && r.at.Known {
			p.behind = lapse{moment: s.now, level: r.level, at: r.at, was: p.at, risen: count, rivals: rivals}
		} else if risen(p) {
			p.behind = lapse{}
		}
	}
}

// failed notes a ritual that failed, and counts its time as lost.
func (t *team) failed(r *ritual, reason view.Reason, now moment) {
	if r.level >= t.nextRitual() {
		if len(t.broken) == maxFailures {
			t.broken = slices.Delete(t.broken, 1, 2)
		}
		t.broken = append(t.broken, failure{now, r.level, r.at, reason, r.harm})
	}
	others := slices.ContainsFunc(t.living, func(p *player) bool { return p.frozen })
	if n := len(t.stretches); n > 0 && t.stretches[n-1].cause == rising && !others {
		t.stretches[n-1].cause = ritualsFailing
	}
}

func (s *Study) ritualRefused(p *player, e *game.Event) {
	reason := view.ReasonOf(*e)
	s.checkRecipe(p, reason == view.FewStones)
	s.repeated(p, action{verb: wire.Incantation, refused: true}, wire.Incantation.String())
	p.team.changed = s.now
	top := len(p.team.stretches) == 0 || p.level >= p.team.stretches[len(p.team.stretches)-1].level
	for _, r := range [...]*refusals{&p.team.refusals, &p.team.lately} {
		if r.count++; r.count == 1 {
			r.first = s.now
		}
		if r.last, r.at = s.now, p.at; top {
			r.top++
		}
		switch {
		case reason == view.FewPlayers:
			r.alone++
		case reason == view.FewStones && sum(p.tile.stock, p.stock).Covers(s.recipe(p.level).Stones):
			r.carried++
		case reason == view.FewStones:
			r.bare++
		}
	}
}
