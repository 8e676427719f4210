package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A call is an Incantation that was refused.
type call struct {
	caller *life
	at     game.Place
	level  int
	peers  int // The free players of its level on the tile, itself included.
	recipe wire.Recipe
	late   bool // What it lacked came so soon after that the capture shows it first.
}

func (q *Inquiry) refusedRitual(e *game.Event) {
	c := call{caller: q.life(e.Player, e.Team), at: e.Place, level: int(e.Args[1]), peers: int(e.Args[2])}
	f := q.failure(ritualRefused, e, 20+2*max(c.level, 0))
	var exists bool
	if c.recipe, exists = wire.RecipeFrom(c.level, q.world.Setup().NoSibur); !exists {
		why := "the recording does not show its level"
		if c.level == wire.MaxLevel {
			f.Cause, f.Weight, why = maxLevel, 15, "level 8 is the highest"
		}
		q.report(f, func() inspect.Story {
			return inspect.Story{Text: fmt.Sprintf("%s's Incantation%s was refused: %s", name(e.Player), at(e.Place), why)}
		})
		return
	}
	var room [wire.Resources]breach
	breaches := q.lacks(&c, room[:0])
	if len(breaches) == 0 {
		breaches = q.lackedUnseen(&c, breaches)
	}
	if blame(&f, breaches); len(f.Culprits) > 0 {
		f.Weight += 10
	}
	q.report(f, func() inspect.Story { return q.tellRefused(&c, breaches) })
}

// lacks appends the conditions that a call did not meet: players, then stones.
func (q *Inquiry) lacks(c *call, breaches []breach) []breach {
	stock, stale := q.stock(c.at)
	if seen := c.caller.look.underfoot; !c.at.Known && seen != nil {
		if stock = seen.Stock; int(seen.Players) < c.recipe.Players {
			c.peers = int(seen.Players)
		}
	}
	if c.peers != view.Unknown && c.peers < c.recipe.Players {
		b := breach{cause: tooFewPlayers, need: int32(c.recipe.Players), found: int32(c.peers)}
		// Counting back, the one who would have made up the number broke it.
		if gone := q.justLeft(c); len(gone) >= c.recipe.Players-c.peers {
			if d := gone[len(gone)-(c.recipe.Players-c.peers)]; d.after(c.caller.arrived.moment) {
				b.by, b.who = d.act, d.who
			}
		}
		breaches = append(breaches, b)
	}
	for stone := range wire.Resources {
		need := c.recipe.Stones[stone]
		if stock[stone] != view.Unknown && stock[stone] < need {
			b := breach{cause: stoneMissing, stone: stone, need: need, found: stock[stone], doubtful: stale}
			b.by = q.robbed(c, stone)
			breaches = append(breaches, b)
		}
	}
	if len(breaches) > 0 && breaches[0].stone != wire.Food && q.displaced(c) {
		breaches[0].by = c.caller.arrived
	}
	return breaches
}

// robbed returns the act that left too few of a stone, if the caller had reason
// to count on it: it came since its latest Look, or since it came to the tile.
func (q *Inquiry) robbed(c *call, stone wire.Resource) act {
	p := q.tile(c.at).piles[stone]
	if p == nil {
		return act{}
	}
	fell, l := p.fell[c.recipe.Stones[stone]-1], c.caller
	since := l.arrived.moment
	if q.sawTile(l, c.at) {
		since = l.look.moment
	}
	own := l.risen.happened() && max(fell.turn-l.risen.turn, l.risen.turn-fell.turn) <= 1 // Its own ritual used them.
	if !fell.after(since) || fell.way == consumed && (q.now.turn-fell.turn > justNow || own) {
		return act{}
	}
	return fell
}

// displaced reports whether the caller was just pushed, unawares, off a tile that has the stones.
func (q *Inquiry) displaced(c *call) bool {
	l := c.caller
	if !q.justPushed(l) || !l.from.Known {
		return false
	}
	stock, _ := q.stock(l.from)
	return stock.Covers(c.recipe.Stones)
}

// justRose reports whether the player has done nothing since a ritual raised it.
func (q *Inquiry) justRose(l *life) bool {
	return l.risen.after(l.look.moment) && l.risen.after(l.arrived.moment) && q.now.turn-l.risen.turn <= 1+max(0, q.slack())
}

func (q *Inquiry) justPushed(l *life) bool {
	return l.arrived.way == pushed && q.now.turn-l.arrived.turn <= justNow && l.arrived.after(l.look.moment)
}

// justLeft returns the players of the caller's level who have just left its tile, oldest first.
func (q *Inquiry) justLeft(c *call) (gone []departure) {
	for _, d := range q.tile(c.at).left {
		if d.level != c.level || d.who == c.caller.id || q.now.turn-d.turn > justNow {
			continue
		}
		if l := q.lives[d.who]; l == nil || l.at != c.at {
			gone = append(slices.DeleteFunc(gone, func(old departure) bool { return old.who == d.who }), d)
		}
	}
	return gone
}

// lackedUnseen looks for the cause of a refusal in a capture whose lines show none.
func (q *Inquiry) lackedUnseen(c *call, breaches []breach) []breach {
	slack := q.slack()
	settled := c.peers
	for _, l := range q.lives {
		if l != c.caller && c.at.Known && l.at == c.at && l.level == c.level && l.ritual == nil &&
			l.arrived.happened() && q.now.turn-l.arrived.turn <= slack {
			settled--
		}
	}
	if c.peers != view.Unknown && settled < c.recipe.Players {
		c.late = true
		return append(breaches, breach{cause: tooFewPlayers, need: int32(c.recipe.Players), found: int32(max(1, settled))})
	}
	stock, _ := q.stock(c.at)
	enough := c.peers >= c.recipe.Players || c.recipe.Players == 1
	for stone := range wire.Resources {
		need, p := c.recipe.Stones[stone], q.tile(c.at).piles[stone]
		switch {
		case need == 0:
		case stock[stone] == view.Unknown && enough: // Nothing else is left to be the cause.
			breaches = append(breaches, breach{cause: stoneMissing, stone: stone, need: need, found: view.Unknown})
		case p != nil && p.gained.happened() && q.now.turn-p.gained.turn <= slack && stock[stone] == need:
			c.late = true
			breaches = append(breaches, breach{cause: stoneMissing, stone: stone, need: need, found: need - 1})
		}
	}
	return breaches
}

func (q *Inquiry) tellRefused(c *call, breaches []breach) inspect.Story {
	l, s := c.caller, story{}
	s.Text = fmt.Sprintf("%s's ritual%s%s was refused: %s", name(l.id), levels(c.level), at(c.at), shortfalls(breaches, c.level, c.at))
	if c.late {
		s.Text += "; the rest came an instant too late"
	}
	if !c.at.Known && l.look.underfoot != nil {
		s.add(l.look.moment, "its last Look showed this, and it has not moved since")
	}
	switch {
	case !q.justRose(l):
	case l.rises > 1:
		s.add(l.risen, "it had just risen to level %d, in the last of %d rituals on this tile", c.level, l.rises)
	case l.risen.after(l.asked):
		s.add(l.risen, "a ritual had just raised it, and an Incantation that waited is judged at the new level")
	}
	if q.justPushed(l) {
		s.add(l.arrived.moment, "%s%s, and it has not looked since", q.absence(l.arrived, l.id), at(l.from))
	}
	for _, b := range breaches {
		switch {
		case b.stone == wire.Food:
			q.tellCompany(&s, c)
		case b.by.way != pushed:
			s.add(b.by.moment, "%s", q.stoneAct(b.by, b.stone, true))
		}
	}
	q.tellCarried(&s, l, breaches)
	return s.done()
}

// tellCompany says who was there and did not count, and who had just left.
func (q *Inquiry) tellCompany(s *story, c *call) {
	for _, d := range q.justLeft(c) {
		s.add(d.moment, "%s (it was level %d)", q.absence(d.act, d.who), d.level)
	}
	var excuses []string
	names := map[string][]string{}
	for p := range q.world.PlayersAt(view.PointOf(c.at)) {
		var excuse string
		switch l := q.lives[p.ID]; {
		case p.ID == c.caller.id:
		case p.Level != c.level && p.Level != view.Unknown:
			excuse = fmt.Sprint("at level ", p.Level)
		case l != nil && l.ritual != nil:
			excuse = "in another ritual"
		}
		if excuse != "" && names[excuse] == nil {
			excuses = append(excuses, excuse)
		}
		names[excuse] = append(names[excuse], name(p.ID))
	}
	for i, excuse := range excuses {
		excuses[i] = list(names[excuse]) + " " + excuse
	}
	if len(excuses) > 0 {
		s.add(q.now, "there, but of no use: %s", strings.Join(excuses, "; "))
	}
}

// tellCarried points out stones that the caller held instead of setting them down.
func (q *Inquiry) tellCarried(s *story, l *life, breaches []breach) {
	p, alive := q.world.Player(l.id)
	var held []string
	for _, b := range breaches {
		if alive && b.stone != wire.Food && p.Inventory[b.stone] > 0 {
			held = append(held, fmt.Sprint(p.Inventory[b.stone], " ", b.stone))
		}
	}
	if len(held) > 0 {
		s.add(q.now, "%s carried %s, but only stones on the ground count", name(l.id), list(held))
	}
}

// sawTile reports whether a player's latest Look took in a tile.
func (q *Inquiry) sawTile(l *life, place game.Place) bool {
	return place.Known && l.look.happened() && (l.look.at == place || slices.Contains(q.coneOf(&l.look), view.PointOf(place)))
}

// coneOf returns the tiles of a Look, which are good until the next call.
func (q *Inquiry) coneOf(l *look) []wire.Point {
	q.cone = cone(q.cone[:0], q.world, view.PointOf(l.at), l.facing, l.level)
	return q.cone
}

// cone appends the tiles of a Look by the server's own axes, or none if they are not known.
func cone(dst []wire.Point, w view.World, from wire.Point, facing wire.Facing, level int) []wire.Point {
	size := w.Size()
	if !size.Contains(from) || !facing.Valid() || level < 1 {
		return dst
	}
	if !w.Setup().NorthUp {
		return size.Cone(dst, from, facing, level)
	}
	dst = size.Cone(dst, size.Mirror(from), facing, level)
	for i := range dst {
		dst[i] = size.Mirror(dst[i])
	}
	return dst
}
