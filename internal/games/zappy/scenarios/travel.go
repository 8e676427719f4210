package scenarios

import "example.com/rewind/internal/games/zappy/wire"

// These methods find their way on a map that the server drew, by the protocol alone.

// meet walks to another player's tile, and reports whether it got there. It
// steers by the GUI, and by sight if that fails.
func (p *player) meet(other *player) bool {
	if goal, ok := other.pose(); ok && p.steer(goal.at) {
		return true
	}
	return p.roam(func(here wire.Sight) bool { return here.Players > 1 }, func(s wire.Sight) bool { return s.Players > 0 })
}

func (p *player) steer(goal wire.Point) bool {
	size := p.s.size
	now, ok := p.pose()
	for left := size.Width + size.Height + 8; ok && now.at != goal && left > 0; left-- {
		dx, dy := size.Delta(now.at, goal)
		if p.flipped {
			dy = -dy
		}
		command := "Right"
		if ahead, right := now.facing.Relative(dx, dy); ahead > 0 {
			command = "Forward"
		} else if right < 0 {
			command = "Left"
		}
		p.do(command)
		before := now
		if now, ok = p.pose(); now.at.Y != before.at.Y {
			p.flipped = now.at != size.Forward(before.at, before.facing)
		}
	}
	return ok && now.at == goal
}

// roam walks until the tile underfoot is good enough, heading for any tile of
// the first row that is promising. Failing that it sweeps the map in lanes.
func (p *player) roam(done, promising func(wire.Sight) bool) bool {
	const steps = 80
	for step := 1; step <= steps && !p.lost; step++ {
		sights := append(p.look(), make([]wire.Sight, 3)...)
		if sights[0].Stock[wire.Food] > 0 && int(p.carried[wire.Food]) < step/4 {
			p.do("Take food")
		}
		switch {
		case done(sights[0]):
			return true
		case promising(sights[2]):
			p.do("Forward")
		case promising(sights[1]):
			p.do("Forward", "Left", "Forward")
		case promising(sights[3]):
			p.do("Forward", "Right", "Forward")
		case step%p.s.size.Width == 0:
			p.do("Right", "Forward", "Forward", "Forward", "Left")
		default:
			p.do("Forward")
		}
	}
	return false
}

// seek walks to a tile that the test accepts.
func (p *player) seek(test func(wire.Stock) bool) bool {
	accepts := func(s wire.Sight) bool { return test(s.Stock) }
	return p.roam(accepts, accepts)
}

// collect gathers until the player carries that much, or gives up.
func (p *player) collect(need wire.Stock) {
	var wanted wire.Resource
	useful := func(ground wire.Stock) bool {
		for wanted = range wire.Resources {
			if ground[wanted] > 0 && p.carried[wanted] < need[wanted] {
				return true
			}
		}
		return false
	}
	for tries := 0; tries < 20 && !p.carried.Covers(need) && p.seek(useful); tries++ {
		p.do("Take " + wanted.String())
	}
}

// put sets down that much.
func (p *player) put(items wire.Stock) {
	for r := range wire.Resources {
		for range items[r] {
			p.do("Set " + r.String())
		}
	}
}

// strip takes every item of a resource from the tile.
func (p *player) strip(r wire.Resource) {
	for range min(p.look()[0].Stock[r], 8) {
		p.do("Take " + r.String())
	}
}

// standOff steps off the tile and turns round, so that one Forward comes back.
func (p *player) standOff() { p.do("Forward", "Right", "Right") }
