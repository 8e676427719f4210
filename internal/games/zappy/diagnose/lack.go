package diagnose

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A cause is the first thing that a team lacks. They are in the order in which a team
// overcomes them.
type cause uint8

const (
	nobodyLeft cause = iota
	tooFewPlayers
	stonesLacking
	apart
	stonesNotSet
	notCalled
	ritualsFailing
	rising // It lacks nothing: a ritual is under way.
	outrun // Only a verdict has this cause.
	causes
)

var causeNames = [causes]struct{ id, label string }{
	nobodyLeft:     {"nobody-left", "nobody left"},
	tooFewPlayers:  {"too-few-players", "too few players"},
	stonesLacking:  {"stones-lacking", "gathering stones"},
	apart:          {"apart", "apart"},
	stonesNotSet:   {"stones-not-set", "stones not set"},
	notCalled:      {"not-called", "ready but not called"},
	ritualsFailing: {"rituals-failing", "rituals failing"},
	rising:         {"rituals", "rituals"},
	outrun:         {"outrun", "outrun"},
}

// A lack is how far a team is from its next ritual.
type lack struct {
	cause cause // What that ritual lacks.
	short bool  // With its eggs, the team has fewer players than a win needs.
	level int   // Of the ritual.
	peers int   // The players of that level.
	// For stonesLacking, held is all the stones that the team has. For later causes,
	// at is the tile that is nearest to being ready, and crowd the peers on it.
	held  wire.Stock
	at    game.Place
	crowd int
}

// blocker returns the first thing that the team lacks for the win.
func (l *lack) blocker() cause {
	if l.short && l.cause != nobodyLeft && l.cause != rising {
		return tooFewPlayers
	}
	return l.cause
}

// like reports whether two lacks are told in the same words, apart from the stones held.
func (l *lack) like(other *lack) bool {
	switch {
	case l.cause != other.cause || l.short != other.short || l.level != other.level:
		return false
	case l.cause == tooFewPlayers:
		return l.peers == other.peers
	case l.level > 1 && (l.cause == stonesNotSet || l.cause == notCalled):
		return l.at == other.at && l.crowd == other.crowd
	}
	return true
}

// A muster is what one team has on a tile. It is valid for one check.
type muster struct {
	check   int64
	peers   int
	carried wire.Stock
}

// lackOf works out what a team lacks now.
func (s *Study) lackOf(t *team) lack {
	l := lack{short: t.short()}
	if len(t.living) == 0 {
		return l
	}
	s.checks++
	l.level = t.nextRitual()
	recipe := s.recipe(l.level)
	var carried wire.Stock
	catchingUp := false
	for _, p := range t.living {
		m := &p.tile.muster
		if m.check != s.checks {
			*m = muster{check: s.checks}
		}
		for r := wire.Linemate; r < wire.Resources; r++ {
			n := max(0, p.stock[r])
			carried[r], m.carried[r] = carried[r]+n, m.carried[r]+n
		}
		if catchingUp = catchingUp || p.frozen; p.level != l.level {
			continue
		}
		if l.peers, m.peers = l.peers+1, m.peers+1; p.frozen {
			l.cause = rising
		}
	}
	t.noteStock(carried, l.level, s.now)
	switch {
	case l.cause == rising:
	case l.peers < recipe.Players && catchingUp:
		l.cause = rising
	case l.peers < recipe.Players:
		l.cause = tooFewPlayers
	default:
		t.findBestTile(&l, &recipe, carried)
	}
	if l.cause == notCalled && t.refusals.last.happened() && s.now.time-t.refusals.last.time < wire.RefillUnits && t.refusals.at == l.at {
		l.cause = ritualsFailing
	}
	return l
}

// findBestTile finds the tile on which the team is nearest to its next ritual.
func (t *team) findBestTile(l *lack, recipe *wire.Recipe, carried wire.Stock) {
	l.cause, l.held = stonesLacking, carried
	if t.pile != nil {
		if l.held = sum(carried, t.pile.stock); l.held.Covers(recipe.Stones) {
			l.cause = apart
		}
	}
	best := nobodyLeft
	for _, p := range t.living {
		if p.level != l.level {
			continue
		}
		here := p.tile
		crowd := max(here.muster.peers, min(here.seenPlayers, l.peers))
		reached, held := stonesLacking, sum(carried, here.stock)
		switch together := crowd >= recipe.Players; {
		case together && here.stock.Covers(recipe.Stones):
			reached = notCalled
		case together && sum(here.muster.carried, here.stock).Covers(recipe.Stones):
			reached = stonesNotSet
		case held.Covers(recipe.Stones):
			reached = apart
		}
		if reached > best || reached == best && crowd > l.crowd {
			best, l.at, l.crowd = reached, p.at, crowd
			if missing(held, recipe.Stones) <= missing(l.held, recipe.Stones) {
				l.held = held
			}
		}
	}
	l.cause = max(l.cause, best)
}

func sum(a, b wire.Stock) wire.Stock {
	for r, n := range b {
		a[r] += max(0, n)
	}
	return a
}

// missing returns how many stones are needed beyond those held.
func missing(held, need wire.Stock) (n int32) {
	for r := range need {
		n += max(0, need[r]-max(0, held[r]))
	}
	return n
}

// nextRitual returns the level from which the team must rise next.
func (t *team) nextRitual() int {
	level := 1
	for _, p := range t.living {
		if p.level < wire.MaxLevel {
			level = max(level, p.level)
		}
	}
	return level
}

func (t *team) short() bool { return t.eggs != view.Unknown && len(t.living)+t.eggs < wire.Winners }

// stillNeeded[level] is the stones of all the rituals from that level on, held once each.
var stillNeeded = func() (needed [wire.MaxLevel + 1]wire.Stock) {
	for level := wire.MaxLevel - 1; level >= 1; level-- {
		recipe, _ := wire.RecipeFrom(level, false)
		needed[level] = sum(needed[level+1], recipe.Stones)
	}
	return needed
}()
