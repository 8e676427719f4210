package check

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A log may begin on a server whose earlier players have all gone. They leave
// items beyond the map's share, and slots and numbers used up. So how a game
// begins is judged only where something shows that it is the beginning.

// unplayed reports whether nobody had played before a GUI came.
func (c *checker) unplayed(s *screen) bool {
	if !s.early || c.fresh {
		return s.early
	}
	eggs := s.greetedEggs()
	if worn(eggs) {
		return false
	}
	if i := slices.IndexFunc(s.signs, func(g sign) bool { return g.tag == wire.Pnw }); i >= 0 && s.signs[i].id == 0 {
		return true
	}
	// Some servers number their players otherwise, but then every starting egg must still lie there.
	return len(eggs) > 0 && len(eggs) == c.flags.Slots*len(c.flags.Teams) && eggs[0].n == 0
}

// greetedEggs returns the eggs that a GUI's greeting lists, by rising number.
func (s *screen) greetedEggs() []sign {
	var eggs []sign
	for _, g := range s.signs[:s.greeting] {
		if g.tag == wire.Enw {
			eggs = append(eggs, g)
		}
	}
	slices.SortFunc(eggs, func(a, b sign) int { return int(a.n) - int(b.n) })
	return eggs
}

// worn reports whether some of the starting eggs are gone, or others have been laid.
func worn(eggs []sign) bool {
	if len(eggs) == 0 {
		return false
	}
	first, last := eggs[0], eggs[len(eggs)-1]
	return first.n > 1 || int(last.n)-int(first.n) >= len(eggs) || last.id != first.id
}
