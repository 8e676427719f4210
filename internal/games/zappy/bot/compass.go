package bot

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A compass finds the tile that a series of sounds came from. It keeps the tiles
// that fit every bearing so far, so a few sounds are enough for a long walk.
type compass struct {
	at   wire.Point // The source, or the middle of the candidates.
	sure bool       // The source was heard on the player's own tile.

	passed bool // The source was heard on this tile or, in mid-step, the next.

	candidates []wire.Point
	reach      int        // No source is further than this along an axis.
	lastFix    wire.Point // Where the player heard the last sound.
	// loose is set once bearings have contradicted each other: this server may
	// cut the circle into other sectors than the reference does.
	loose bool
}

func newCompass(size wire.Size) compass {
	return compass{reach: max(size.Width, size.Height, 10)/2 + 1}
}

// guess returns the likeliest tile, unless nothing has been heard.
func (c *compass) guess() (wire.Point, bool) { return c.at, c.sure || len(c.candidates) > 0 }

func (c *compass) forget() { c.sure, c.passed, c.candidates = false, false, nil }

// pin fixes the source.
func (c *compass) pin(at wire.Point) { c.at, c.sure, c.candidates = at, true, nil }

// suspect makes a tile the only candidate, for the next sound to confirm.
func (c *compass) suspect(at wire.Point) {
	c.at, c.sure, c.passed, c.lastFix = at, false, false, at
	c.candidates = append(c.candidates[:0], at)
}

// hear takes in a sound from direction k, heard while a command was running.
// Servers move a player either at the start of a command or at its end, so a
// bearing heard during a turn means nothing, and a 0 during a step is unsure.
func (c *compass) hear(k int, from pose, running wire.Verb) {
	walking := running == wire.Forward
	switch {
	case k < 0 || k > 8:
	case k == 0 && !walking:
		c.pin(from.at)
	case c.sure && (walking || from.at != c.at):
		// Counting steps is more exact than any bearing.
	case k == 0:
		c.suspect(from.at)
		c.candidates, c.passed = append(c.candidates, from.offset(1, 0)), true
	case running != wire.Left && running != wire.Right:
		c.narrow(k, from, from.after(running))
	}
}

// narrow keeps the candidates that fit a sound heard in one of two poses.
func (c *compass) narrow(k int, from, next pose) {
	fits := func(p wire.Point) bool { return c.fits(k, from, p) || c.fits(k, next, p) }
	reach := c.reach
	if _, had := c.guess(); had {
		reach = min(reach, 2*distance(from.at, c.lastFix)+3)
	}
	several := len(c.candidates) > 2
	c.sure, c.lastFix = false, from.at
	c.candidates = slices.DeleteFunc(c.candidates, func(p wire.Point) bool { return !fits(p) })
	if len(c.candidates) == 0 {
		c.passed = false
		c.loose = c.loose || several
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				if p := from.offset(y, x); fits(p) {
					c.candidates = append(c.candidates, p)
				}
			}
		}
	}
	c.at = middle(c.candidates)
}

// fits reports whether a sound from p may be heard from direction k.
func (c *compass) fits(k int, from pose, p wire.Point) bool {
	ahead, right := from.relative(p)
	ka, kr := wire.Bearing(k)
	along, across := ahead*ka+right*kr, abs(ahead*kr-right*ka)
	if c.loose {
		return across < along // Under 45 degrees.
	}
	return along > 0 && 2*across <= along // Up to 26.6 degrees.
}

// middle returns the point that is nearest to the mean of them all.
func middle(points []wire.Point) wire.Point {
	var sum wire.Point
	for _, p := range points {
		sum.X, sum.Y = sum.X+p.X-points[0].X, sum.Y+p.Y-points[0].Y
	}
	mean := wire.Point{X: points[0].X + sum.X/len(points), Y: points[0].Y + sum.Y/len(points)}
	return slices.MinFunc(points, func(p, q wire.Point) int { return distance(p, mean) - distance(q, mean) })
}
