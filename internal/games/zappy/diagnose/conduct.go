package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	longStay   = 400 // The time on one tile, or without a command, that makes a period of its own.
	maxPeriods = 24  // Kept for one player.

	remembered = 64 // The latest actions of a player.
	maxPattern = 16 // The most actions in one round of a loop.
	loopProof  = 48 // So many actions must follow the pattern.
)

// An action is a command that was carried out or refused.
type action struct {
	verb    wire.Verb
	object  wire.Resource
	refused bool
}

// A tally counts a player's actions.
type tally struct {
	tried   [wire.Verbs]int32
	refused int32
	food    int32 // Taken.
	stones  int32 // Taken.
}

func (t *tally) add(other *tally) {
	for verb, n := range &other.tried {
		t.tried[verb] += n
	}
	t.refused, t.food, t.stones = t.refused+other.refused, t.food+other.food, t.stones+other.stones
}

// A manner is what a player does in a period.
type manner uint8

const (
	roaming manner = iota
	staying        // On one tile.
	silent         // It sends nothing.
)

// A period is a part of a player's life.
type period struct {
	manner   manner
	from, to moment
	at       game.Place
	tally
	straw *straw // What came before a silence.
}

func (p *period) length() int64 { return p.to.time - p.from.time }

// A loop is a run of actions that repeats one pattern.
type loop struct {
	from, to moment
	pattern  [maxPattern]action
	size     int // Of the pattern; 0 if there is no loop.
	actions  int
	trigger  line // What it was told as the loop began, if that was unusual.
}

// hunger is what a player has done since it last took food.
type hunger struct {
	unfed      tally
	foodSeen   int32 // The Looks that showed food.
	foodMissed int32 // The Takes of food that were refused.
}

// conduct is a player's life, folded.
type conduct struct {
	periods    []period
	roam, stay period // Both are open. The stay joins the roaming unless it grows long.
	total      tally
	lastLook   moment
	lastCall   moment
	lastFood   moment
	hunger
	blindSteps int // Moves since its last Look.
	company    bool

	recent  [remembered]action
	when    [remembered]moment
	actions int
	loop    loop // The present one,
	longest loop // and the longest that has ended.
}

func (c *conduct) begin(now moment) {
	c.roam, c.stay = period{from: now}, period{manner: staying, from: now}
}

func (p *player) did(now moment, a action) {
	p.team.sent[a.verb]++
	p.total.tried[a.verb]++
	counts := &p.stay.tally
	if a.verb == wire.Forward && !a.refused {
		counts = &p.roam.tally
		p.blindSteps++
	}
	counts.tried[a.verb]++
	p.unfed.tried[a.verb]++
	switch {
	case a.refused:
		counts.refused++
		if a.verb == wire.Take && a.object == wire.Food {
			p.foodMissed++
		}
	case a.verb == wire.Broadcast:
		p.lastCall = now
	case a.verb == wire.Look:
		p.lastLook, p.blindSteps = now, 0
	case a.verb == wire.Take && a.object == wire.Food:
		counts.food++
		p.lastFood, p.hunger = now, hunger{}
	case a.verb == wire.Take:
		counts.stones++
	}
	p.followLoop(now, a)
}

// followLoop extends the present loop, or looks for a new one every few actions.
func (p *player) followLoop(now moment, a action) {
	if l := &p.loop; l.size > 0 && a == l.pattern[l.actions%l.size] {
		l.actions, l.to = l.actions+1, now
	} else if l.size > 0 {
		if l.to.time-l.from.time >= p.longest.to.time-p.longest.from.time {
			p.longest = *l
		}
		l.size = 0
	}
	p.recent[p.actions%remembered], p.when[p.actions%remembered] = a, now
	if p.actions++; p.loop.size > 0 || p.actions < loopProof || p.actions%(remembered-loopProof) != 0 {
		return
	}
	back := func(n int) int { return (p.actions - n) % remembered }
	for size := 1; size <= maxPattern; size++ {
		run := size
		for run < min(p.actions, remembered) && p.recent[back(run+1)] == p.recent[back(run+1-size)] {
			run++
		}
		if run >= loopProof {
			p.loop = loop{from: p.when[back(run)], to: now, size: size, actions: run}
			for i := range size {
				p.loop.pattern[i] = p.recent[back(run-i)]
			}
			p.loop.trigger = p.talk.unusualBefore(p.loop.from)
			return
		}
	}
}

// leave ends the player's stay on its tile.
func (p *player) leave(now moment) {
	if now.time-p.stay.from.time < longStay {
		p.roam.add(&p.stay.tally)
	} else {
		p.periods = fold(p.settle(p.periods, now))
		p.roam = period{from: now}
	}
	p.stay = period{manner: staying, from: now}
}

// settle appends the open periods, as if they ended now.
func (p *player) settle(periods []period, now moment) []period {
	roam, stay := p.roam, p.stay
	roam.to, stay.to, stay.at = stay.from, now, p.at
	if stay.length() < longStay && roam.length() > 0 {
		roam.add(&stay.tally)
		roam.to = now
		return append(periods, roam)
	}
	if roam.length() > 0 {
		periods = append(periods, roam)
	}
	return append(periods, stay)
}

// cut ends the roaming at the player's last move, so that what it does from now on is
// counted apart.
func (p *player) cut(now moment) {
	if p.roam.to = p.stay.from; p.roam.length() > 0 && now.time-p.stay.from.time < 2*longStay {
		p.periods, p.roam = fold(append(p.periods, p.roam)), period{from: p.stay.from}
	}
}

// spoke ends a silence, if the command that the player has just sent follows one.
func (p *player) spoke(now moment) {
	if quiet, ok := p.silence(now); ok {
		p.periods = fold(append(p.settle(p.periods, p.before(quiet.from)), quiet))
		p.begin(now)
	}
}

// before returns a moment, or the start of the player's stay if that is later. That
// happens when somebody pushes a silent player.
func (p *player) before(m moment) moment {
	if p.stay.from.after(m) {
		return p.stay.from
	}
	return m
}

// silence returns the period for which the player has now sent nothing, if it is long.
func (p *player) silence(now moment) (period, bool) {
	t := p.talk
	if t.conn == 0 || len(t.queue) > 0 || t.calling || !t.answer.happened() || now.time-t.answer.time < longStay {
		return period{}, false
	}
	last := t.straw
	return period{manner: silent, from: t.answer.moment, to: now, at: p.at, straw: &last}, true
}

// life returns all the player's periods up to now.
func (p *player) life(now moment) []period {
	now = p.until(now)
	if quiet, ok := p.silence(now); ok {
		return append(p.settle(slices.Clone(p.periods), p.before(quiet.from)), quiet)
	}
	return p.settle(slices.Clone(p.periods), now)
}

// fold joins the shortest neighbours until there are few enough periods.
func fold(periods []period) []period {
	for len(periods) > maxPeriods {
		best := 0
		span := func(i int) int64 { return periods[i+1].to.time - periods[i].from.time }
		for i := range len(periods) - 1 {
			if span(i) < span(best) {
				best = i
			}
		}
		joined, next := &periods[best], &periods[best+1]
		joined.add(&next.tally)
		joined.manner, joined.to, joined.straw = roaming, next.to, nil
		periods = slices.Delete(periods, best+1, best+2)
	}
	return periods
}
