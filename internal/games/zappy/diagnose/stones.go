package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// ground holds the tiles that something has happened on.
type ground struct {
	rows [wire.MaxSide]*[wire.MaxSide]*tile
}

type tile struct {
	place       game.Place
	stock       wire.Stock
	known       bool
	seenPlayers int // What a Look showed, where no GUI tells the tiles.
	muster      muster
	pile        *pile
}

// A pile is the stones that a team has set on a tile.
type pile struct {
	owner   *team
	rituals int    // Of its owner, that used stones here.
	used    moment // The latest of them.
	thefts  [wire.Resources]theft
}

// A theft is the stones of one kind that rivals took from a pile.
type theft struct {
	count       int
	first, last moment
	by          []game.Player
	team        *team
}

func (g *ground) at(place game.Place) *tile {
	if !place.Known || uint32(place.X) >= wire.MaxSide || uint32(place.Y) >= wire.MaxSide {
		return new(tile)
	}
	row := &g.rows[place.Y]
	if *row == nil {
		*row = new([wire.MaxSide]*tile)
	}
	t := &(*row)[place.X]
	if *t == nil {
		*t = &tile{place: place}
	}
	return *t
}

func (t *tile) learn(stock wire.Stock) {
	t.stock, t.known = stock, !slices.Contains(stock[:], view.Unknown)
}

func (s *Study) stockChanged(e *game.Event) {
	t, r := s.ground.at(e.Place), wire.Resource(e.Args[0])
	if t.stock[r] = e.Args[1]; r == wire.Food {
		return
	}
	for _, team := range s.teams {
		if team.began.happened() {
			team.changed = s.now
		}
	}
}

// handling is what a player has done with items. Most of it starts again on each tile.
type handling struct {
	gave int32 // The food that it has set down, less what it took afterwards.
	peak hoard

	set      wire.Stock // The stones that it has set on this tile.
	firstSet moment
	lastSet  moment
	refusals repetitions
}

// A repetition is a command that was refused since the player last changed anything.
type repetition struct {
	action
	count int
	since moment
}

type repetitions [3]repetition

func (s *Study) handled(p *player, e *game.Event) {
	r, change := wire.Resource(e.Args[0]), e.Args[2]
	p.did(s.now, action{verb: choose(change < 0, wire.Take, wire.Set), object: r})
	p.stock[r], p.refusals = e.Args[3], repetitions{}
	if p.at.Known {
		s.stockChanged(e)
	} else {
		p.tile.stock[r], p.team.changed = max(0, p.tile.stock[r]+change), s.now
	}
	if change < 0 {
		p.team.lastTook[r] = s.now
		p.checkHoard(r, s.now)
	}
	switch {
	case r == wire.Food:
		p.gave = max(0, p.gave+change)
	case change > 0:
		if p.tile.pile == nil || p.tile.pile.owner != p.team && p.tile.pile.owner.pile != p.tile {
			p.tile.pile = &pile{owner: p.team}
		}
		if p.set[r]++; !p.firstSet.happened() {
			p.firstSet = s.now
		}
		p.lastSet, p.team.pile = s.now, p.tile
	default:
		s.checkRecipe(p, false)
		s.tookStone(p, r)
	}
}

func (s *Study) tookStone(p *player, r wire.Resource) {
	if pile := p.tile.pile; pile != nil && pile.owner != p.team && pile.owner.pile == p.tile {
		th := &pile.thefts[r]
		if th.count++; th.count == 1 {
			th.first, th.team = s.now, p.team
		}
		if th.last = s.now; !slices.Contains(th.by, p.id) && len(th.by) < maxNamed {
			th.by = append(th.by, p.id)
		}
	}
	if len(s.rituals) == 0 || !p.at.Known {
		return
	}
	for _, rite := range s.rituals {
		if rite.at == p.at && p.tile.stock[r] == s.recipe(rite.level).Stones[r]-1 {
			rite.harm = harm{moment: s.now, by: p, stone: r}
		}
	}
}

// checkRecipe looks at the stones that a player has set on its tile, once it has done so.
// Refused says that its Incantation has just been refused for lack of stones.
func (s *Study) checkRecipe(p *player, refused bool) {
	if !p.firstSet.happened() {
		return
	}
	set, first, last := p.set, p.firstSet, p.lastSet
	p.set, p.firstSet = wire.Stock{}, moment{}
	if level := s.otherRecipe(p, set, refused); level > 0 {
		if found := p.team.habits.note(wrongRecipe, p.id, first); found != nil {
			found.clue(first, "%s set %s until %d: the stones of ritual %s. At level %d it needs %s",
				phrase.Player(p.id), stones(set), last.time, ritualName(level), p.level, stones(s.recipe(p.level).Stones))
		}
	}
}

// otherRecipe returns the level whose stones a player has set in place of its own, or 0.
func (s *Study) otherRecipe(p *player, set wire.Stock, refused bool) int {
	own := s.recipe(p.level).Stones
	// Setting a part of its own recipe is a mistake only if it calls with the rest in its pocket.
	if p.tile.stock.Covers(own) || own.Covers(set) && (!refused || !sum(p.tile.stock, p.stock).Covers(own)) {
		return 0
	}
	for _, other := range p.team.living {
		if other.tile == p.tile && other.level > p.level {
			return 0 // It brings stones to a teammate.
		}
	}
	for level := 1; level < wire.MaxLevel; level++ {
		if recipe, _ := wire.RecipeFrom(level, false); level != p.level && recipe.Stones == set {
			return level
		}
	}
	return 0
}

// A hoard is the most that a player has carried of something that it has far too much of.
type hoard struct {
	moment
	of    wire.Resource
	count int32
}

const (
	// hoardedFood lasts six times as long as the seven rituals.
	hoardedFood = 100
	// hoardedStones is over three times what all the rituals use of any stone.
	hoardedStones = 35
)

func (p *player) checkHoard(r wire.Resource, now moment) {
	if n := p.stock[r]; n >= choose[int32](r == wire.Food, hoardedFood, hoardedStones) && (!p.peak.happened() || p.peak.of == r && n > p.peak.count) {
		if !p.peak.happened() {
			p.team.habits.note(hoarding, p.id, now)
		}
		p.peak = hoard{now, r, n}
	}
}
