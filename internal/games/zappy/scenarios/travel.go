package scenarios

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// upright converts between the server's coordinates and those of package wire, where north is y-1.
func (t *trial) upright(p wire.Point) wire.Point {
	if t.known.northIsUp {
		return t.size.Mirror(p)
	}
	return p
}

// ahead returns the tile in front of a pose.
func (t *trial) ahead(p pose) wire.Point {
	return t.upright(t.size.Forward(t.upright(p.at), p.facing))
}

// cone returns the tiles of a Look, in order.
func (t *trial) cone(p pose, level int) []wire.Point {
	tiles := t.size.Cone(nil, t.upright(p.at), p.facing, level)
	for i := range tiles {
		tiles[i] = t.upright(tiles[i])
	}
	return tiles
}

// middle returns a tile that is far from every edge.
func (t *trial) middle() wire.Point { return wire.Point{X: t.size.Width / 2, Y: t.size.Height / 2} }

// edge returns a pose from which one step crosses the edge on that side of the map.
func (t *trial) edge(side wire.Facing) pose {
	at := t.upright(t.middle())
	switch side {
	case wire.North:
		at.Y = 0
	case wire.East:
		at.X = t.size.Width - 1
	case wire.South:
		at.Y = t.size.Height - 1
	default:
		at.X = 0
	}
	return pose{t.upright(at), side}
}

var facings = []wire.Facing{wire.North, wire.East, wire.South, wire.West}

func show(p wire.Point) string { return fmt.Sprintf("(%d,%d)", p.X, p.Y) }

func (p pose) String() string { return show(p.at) + ", facing " + p.facing.String() }

// canSteer reports whether the player can be walked to a chosen tile.
func (p *player) canSteer() bool {
	return p.placed && p.facing.Valid() && p.t.sound(stepsAhead) && (p.t.sound(turnsRight) || p.t.sound(turnsLeft))
}

func (p *player) needSteering() {
	if !p.canSteer() {
		p.t.needGUI(p)
		p.t.need(stepsAhead, turnsRight, turnsLeft)
		p.t.giveUp(repeatSame, "The GUI was not told which way a player faces.")
	}
}

// move runs a command that moves or turns the player, and ends the trial if it is refused.
func (p *player) move(command string) answer {
	a := p.do("%s", command)
	if a.ko() {
		p.t.stop(blockedBy("reply-format", command+" is refused"), noRepeat)
	}
	return a
}

// face turns a player that can be steered. It uses only the turns that work.
func (p *player) face(to wire.Facing) {
	p.needSteering()
	p.turn(to)
}

func (p *player) turn(to wire.Facing) {
	for p.facing != to {
		if p.facing.Left() == to && p.t.sound(turnsLeft) || !p.t.sound(turnsRight) {
			p.move("Left")
		} else {
			p.move("Right")
		}
	}
}

// route returns the move from one tile to another. It crosses an edge only if that works.
func (t *trial) route(from, to wire.Point) (dx, dy int) {
	from, to = t.upright(from), t.upright(to)
	if t.sound(wraps) {
		return t.size.Delta(from, to)
	}
	return to.X - from.X, to.Y - from.Y
}

// walk takes the player to a tile.
func (p *player) walk(to wire.Point) {
	p.needSteering()
	for p.at != to {
		dx, dy := p.t.route(p.at, to)
		var useful []wire.Facing
		for _, f := range facings {
			if fx, fy := f.Vector(); fx*dx+fy*dy > 0 {
				useful = append(useful, f)
			}
		}
		if !slices.Contains(useful, p.facing) {
			if useful[0] == p.facing.Back() {
				useful[0] = useful[len(useful)-1]
			}
			p.face(useful[0])
		}
		p.move("Forward")
	}
}

// stand takes the player to a tile, and turns it.
func (p *player) stand(at pose) {
	p.walk(at.at)
	p.face(at.facing)
}

// meet takes the players to one tile, all at once.
func (t *trial) meet(at wire.Point, players ...*player) {
	t.together(players, func(_ int, p *player) { p.walk(at) })
}
