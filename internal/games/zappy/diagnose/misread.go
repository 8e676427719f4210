package diagnose

import (
	"bytes"
	"math"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
)

// sight follows where a player walks after its latest Looks. It needs no map.
type sight struct {
	looks [2]look // The latest first.
	// The player's pose, from where it started.
	x, y   int
	facing wire.Facing
	walked bool // It has moved since its last Look or Take.
	took   bool // It has tried a Take since its first move after that Look.
}

type look struct {
	moment
	text   []byte
	x, y   int
	facing wire.Facing
}

func (s *sight) lose() { s.looks[0].moment, s.looks[1].moment = moment{}, moment{} }

func (s *sight) answered(p *player, l *line, text []byte) {
	const longest = 4096
	if !s.facing.Valid() {
		s.facing = wire.North
	}
	switch verb := l.to.verb; {
	case l.kind == wire.ReplyLook && len(text) > longest:
		s.lose()
	case l.kind == wire.ReplyLook:
		if bytes.Contains(text, []byte("food")) {
			p.foodSeen++
		}
		last := &s.looks[0]
		if last.x != s.x || last.y != s.y || last.facing != s.facing {
			s.looks[0], s.looks[1] = s.looks[1], s.looks[0]
		}
		*last, s.walked, s.took = look{l.moment, append(last.text[:0], text...), s.x, s.y, s.facing}, false, false
	case verb == wire.Take:
		if s.walked && s.looks[0].happened() {
			s.arrived(p, l)
		}
		s.walked, s.took = false, s.took || s.walked
	case l.kind != wire.ReplyOK:
	case verb == wire.Forward:
		dx, dy := s.facing.Vector()
		s.x, s.y, s.walked = s.x+dx, s.y+dy, true
	case verb == wire.Right:
		s.facing = s.facing.Right()
	case verb == wire.Left:
		s.facing = s.facing.Left()
	}
}

// A misreading is a way to get the wrong tile from a Look.
type misreading uint8

const (
	mirrored misreading = iota
	oneFurther
	oneBefore
	olderLook
	elsewhere // It aimed at a tile on which the Look showed nothing, for whatever reason.
	misreadings
)

var misreadingWords = [misreadings]string{
	mirrored:   ", its mirror image",
	oneFurther: ", one further in the list",
	oneBefore:  ", one before it in the list",
	olderLook:  " of a newer Look, made after it had moved or turned",
	elsewhere:  " of its Look, where that Look showed none",
}

// An aim weighs the ways in which a team's vain walks to food, or to stones, can be explained.
type aim struct {
	// evidence is the logarithm of the odds for each misreading, against a player who
	// takes blindly and matches it by chance.
	evidence [misreadings]float64
	hits     [misreadings]int64
	first    [misreadings]miss
	routes   int64 // The walks that were surely aimed, in vain or not.
	players  []game.Player
}

// A miss is a walk to a tile that did not have what a Look showed on another.
type miss struct {
	player       game.Player
	look, take   moment
	object       wire.Resource
	shown, tried int // Indexes into a Look.
}

// lookIndex is the inverse of [wire.ConeOffset], or -1 for a tile that no Look shows.
func lookIndex(ahead, right int) int {
	if ahead < 0 || ahead > wire.MaxLevel+1 || right < -ahead || right > ahead {
		return -1
	}
	return ahead*ahead + ahead + right
}

// showing returns the Look's tiles that have a resource.
func (l *look) showing(r wire.Resource) (shown tileSet) {
	name, tile := []byte(r.String()), 0
	for text := range bytes.SplitSeq(l.text, []byte{','}) {
		if l.happened() && tile < 64*len(shown) && bytes.Contains(text, name) {
			shown[tile/64] |= 1 << (tile % 64)
		}
		tile++
	}
	return shown
}

type tileSet [2]uint64

func (s tileSet) has(i int) bool { return i >= 0 && i < 64*len(s) && s[i/64]&(1<<(i%64)) != 0 }

// arrived takes the answer to the first Take after a walk.
func (s *sight) arrived(p *player, l *line) {
	r, last, before := l.to.object, &s.looks[0], &s.looks[1]
	a := &p.team.aims[min(r, wire.Linemate)]
	ahead, right := last.facing.Relative(s.x-last.x, s.y-last.y)
	index := lookIndex(ahead, right)
	// Only a client that aims at a tile walks ahead, turns, walks on, and then takes a stone.
	aimed := r != wire.Food && index >= 0 && right != 0 && !s.took && s.facing == choose(right < 0, last.facing.Left(), last.facing.Right())
	if aimed {
		a.routes++
	}
	if l.kind != wire.ReplyKO {
		return
	}
	shown, older := last.showing(r), before.showing(r)
	if shown.has(index) || older.has(lookIndex(before.facing.Relative(s.x-before.x, s.y-before.y))) {
		return // Somebody else was quicker.
	}
	sources := [misreadings]int{mirrored: lookIndex(ahead, -right), oneFurther: index - 1, oneBefore: index + 1, olderLook: index, elsewhere: -1}
	const faithful = 0.75 // How often a client with one of the bugs misses in just that way.
	chance := 1 - math.Exp(-float64(r.Density())/100)
	for m := range misreadings {
		matches := index >= 0 && choose(m == olderLook, older, shown).has(sources[m])
		if m == elsewhere {
			matches = aimed
		} else {
			a.evidence[m] += math.Log(choose(matches, faithful/chance, (1-faithful)/(1-chance)))
		}
		if !matches {
			continue
		}
		if a.hits[m]++; a.hits[m] == 1 {
			a.first[m] = miss{p.id, choose(m == olderLook, before, last).moment, l.moment, r, sources[m], index}
		}
		if len(a.players) < maxNamed && !slices.Contains(a.players, p.id) {
			a.players = append(a.players, p.id)
		}
	}
}

// judgeAim adds the habit of a team that keeps walking to the wrong tile.
func (h *habits) judgeAim(a *aim) {
	const certain = 4.5 // Odds of about 100 to 1.
	best := misreading(slices.Index(a.evidence[:], slices.Max(a.evidence[:])))
	if a.evidence[best] < certain || a.hits[best] < 3 {
		if best = elsewhere; a.hits[best] < 8 || 3*a.hits[best] < a.routes {
			return
		}
	}
	f, m := &h[lookMisread], a.first[best]
	for _, id := range a.players {
		h.note(lookMisread, id, m.look)
	}
	if f.count += a.hits[best] - int64(len(a.players)); best != elsewhere {
		f.clue(m.look, "%s's Look showed %s on tile %d", phrase.Player(m.player), m.object, m.shown)
		f.tellMiss(m, misreadingWords[best])
		return
	}
	// It has several bugs, or one that we have no name for.
	f.tellMiss(m, misreadingWords[best])
	if often := misreading(slices.Index(a.hits[:elsewhere], slices.Max(a.hits[:elsewhere]))); 4*a.hits[often] >= a.hits[elsewhere] {
		m = a.first[often]
		f.clue(m.look, "%s's Look showed %s on tile %d", phrase.Player(m.player), m.object, m.shown)
		f.tellMiss(m, misreadingWords[often])
	}
}

func (f *finding) tellMiss(m miss, how string) {
	f.clue(m.take, "%s's %s was refused on tile %d%s", phrase.Player(m.player), phrase.Quote("Take "+m.object.String()), m.tried, how)
}
