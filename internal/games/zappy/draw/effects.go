package draw

import (
	"fmt"
	"math"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/safetext"
)

// How long effects last, in time units.
const (
	soundUnits   = 20
	ejectUnits   = 28
	outcomeUnits = 90
)

// maxEffects bounds each sort of effect in a picture; the newest are drawn.
const maxEffects = 24

func ritualColor(theme *board.Theme) board.Color {
	if theme.Dark {
		return board.RGB(0xc3a6ff)
	}
	return board.RGB(0x7443e0)
}

// lacking says what a ritual would fail for if it ended now, or "".
func lacking(w view.World, ritual view.Ritual) string {
	recipe, ok := wire.RecipeFrom(ritual.Level, w.Setup().NoSibur)
	if !ok {
		return ""
	}
	for r, have := range w.Tile(ritual.At).Stock {
		if have != view.Unknown && have < recipe.Stones[r] {
			return "lacks " + wire.Resource(r).String()
		}
	}
	present := 0
	for _, id := range ritual.Members {
		if member, alive := w.Player(id); alive && (member.At == ritual.At || member.At == view.Nowhere) {
			present++
		}
	}
	if present < min(recipe.Players, len(ritual.Members)) {
		return "lacks a player"
	}
	return ""
}

// halo is the radius of the ring around a ritual's tile.
func (p painter) halo() float64 {
	if p.s.Zoom < densityBelow {
		return max(0.72, p.c.Px(7))
	}
	return max(0.72, p.c.Px(11))
}

// haloAt is [painter.halo], made wide enough for the players of a tile.
func (p painter) haloAt(tile wire.Point) float64 {
	radius := p.halo()
	if seats := p.seatTile(p.s, tile); len(seats) > 1 && seats[0].leading {
		for _, seat := range seats {
			radius = max(radius, seat.at.Sub(middle(tile)).Len()+seat.radius*1.4)
		}
	}
	return radius
}

func (p painter) ritualGlows() {
	for _, ritual := range p.w.Rituals() {
		color := ritualColor(p.theme)
		if lacking(p.w, ritual) != "" {
			color = p.theme.Bad
		}
		halo := p.haloAt(ritual.At)
		for at := range p.s.Copies(p.c, middle(ritual.At), halo) {
			p.c.Stamp(board.Sprite{Name: "glow", Color: color}, at, 2*halo, func(c *board.Canvas) {
				c.Circle(board.Point{}, 1, color.Alpha(0.2))
			})
		}
	}
}

// ritualRings shows each ritual's progress, and warns of one that would fail if it ended now.
func (p painter) ritualRings() {
	rituals, width := p.w.Rituals(), board.Clamp(0.06, p.c.Px(2.5), p.c.Px(7))
	for i, ritual := range rituals {
		tier := 0 // Rituals on the same tile get rings of different sizes.
		for _, earlier := range rituals[:i] {
			if earlier.At == ritual.At {
				tier++
			}
		}
		color, text := ritualColor(p.theme), fmt.Sprintf("%d→%d", ritual.Level, ritual.Level+1)
		if ritual.Level == view.Unknown {
			text = "ritual"
		}
		if lack := lacking(p.w, ritual); lack != "" {
			color, text = p.theme.Bad, text+" "+lack
		}
		halo := p.haloAt(ritual.At)
		radius := halo + float64(min(tier, 3))*width*1.5
		for at := range p.s.Copies(p.c, middle(ritual.At), radius+p.c.Px(60)) {
			p.dial(at, radius, width, p.progress(ritual), color)
			if tier < 3 && p.s.Zoom >= freeMiddleFrom && p.c.Visible().Contains(at) {
				p.tag(at, halo, text, color, 1)
			}
		}
	}
}

// progress returns the share of a ritual's time that has passed, or 0 if that is unknown.
func (p painter) progress(ritual view.Ritual) float64 {
	if ritual.Start == view.Unknown || p.s.Untimed {
		return 0
	}
	return board.Clamp((p.s.Now-float64(ritual.Start)/float64(wire.Unit))/wire.RitualUnits, 0, 1)
}

// dial draws a ring that is filled to a share. A small one, of which there may
// be hundreds, comes from a few stamps.
func (p painter) dial(at board.Point, radius, width, share float64, color board.Color) {
	const small, notches = 24, 48
	if radius > p.c.Px(small) {
		p.c.Ring(at, radius, width, color.Alpha(0.3))
		p.c.Arc(at, radius, width, 0, share, color)
		return
	}
	notch := int(share * notches)
	p.c.Stamp(board.Sprite{Name: "dial", Variant: notch, Color: color}, at, 2*radius+width, func(c *board.Canvas) {
		c.Ring(board.Point{}, 1-c.Px(1.25), c.Px(2.5), color.Alpha(0.3))
		c.Arc(board.Point{}, 1-c.Px(1.25), c.Px(2.5), 0, float64(notch)/notches, color)
	})
}

// tag writes a few words on a background, at a distance below or above a point.
func (p painter) tag(at board.Point, below float64, text string, color board.Color, opacity float64) {
	font := board.Font{Size: p.c.Px(board.Clamp(p.s.Zoom/5.5, 11, 15)), Bold: true, Color: color.Ink().Alpha(opacity)}
	p.c.Tag(at.Add(board.Pt(0, below)), math.Copysign(1, below), text, font, color.Alpha(opacity))
}

// selectDrawnEvents picks out the few events that are drawn from the thousands that are not.
func (p painter) selectDrawnEvents() {
	if p.moves == nil {
		p.moves = map[game.Player]board.Past{}
	}
	clear(p.moves)
	p.shown = p.shown[:0]
	for i := range p.s.Events {
		switch e := &p.s.Events[i]; e.Kind {
		case view.Move, view.Pushed:
			if p.s.Now-e.At < glideUnits {
				p.moves[mover(*e)] = *e
			}
		case view.Broadcast, view.Starved, view.Death, view.Take, view.Set, view.Eject, view.RitualEnd, view.RitualFailed, view.RitualRefused:
			if e.Place.Known {
				p.shown = append(p.shown, e)
			}
		}
	}
}

// recent calls draw for the newest events of these kinds, oldest first, at each
// place where they are in sight, with their age from 0 to 1.
func (p painter) recent(units float64, draw func(e board.Past, at board.Point, age float64), kinds ...string) {
	var found []*board.Past
	for i := len(p.shown) - 1; i >= 0 && len(found) < maxEffects && p.s.Now-p.shown[i].At < units; i-- {
		if slices.Contains(kinds, p.shown[i].Kind) {
			found = append(found, p.shown[i])
		}
	}
	for _, e := range slices.Backward(found) {
		for at := range p.s.Copies(p.c, middle(view.PointOf(e.Place)), p.halo()*2.4) {
			draw(*e, at, p.s.Age(*e, units))
		}
	}
}

func (p painter) colorOf(e board.Past) board.Color {
	return p.teamColor(slices.Index(p.w.Teams(), e.Team))
}

// fadeLate is the opacity of an effect that stays readable and then goes quickly.
func fadeLate(age float64) float64 { return board.Clamp(3*(1-age), 0, 1) }

func (p painter) effectsBelow() {
	p.recent(soundUnits, func(e board.Past, at board.Point, age float64) {
		color, radius := p.colorOf(e).Alpha(0.7*(1-age)), p.halo()*(0.62+1.7*age)
		if p.c.Ring(at, radius, p.c.Px(2), color); p.s.Zoom >= densityBelow {
			p.c.Ring(at, radius*0.8, p.c.Px(1), color.Alpha(0.6))
		}
	}, view.Broadcast)
	p.recent(outcomeUnits, func(e board.Past, at board.Point, age float64) {
		reach := max(0.17, p.c.Px(4))
		p.c.Circle(at, reach*2, p.theme.Background.Alpha(0.7*fadeLate(age)))
		p.c.Ring(at, reach*2, reach*0.2, p.colorOf(e).Alpha(fadeLate(age)))
		cross(p.c, at, reach*0.8, reach*0.45, p.theme.Text.Alpha(fadeLate(age)))
	}, view.Starved, view.Death)
	if p.s.Zoom >= freeMiddleFrom {
		p.recent(glideUnits, p.handling, view.Take, view.Set)
	}
}

// handling shows an item on its way between its pile and the player.
func (p painter) handling(e board.Past, at board.Point, age float64) {
	r := wire.Resource(e.Args[0])
	if e.Args[0] < 0 || r >= wire.Resources {
		return
	}
	offset, size := slot(int(r), p.s.Zoom)
	pile := at.Add(offset).Sub(board.Pt(0.5, 0.5))
	p.c.Ring(pile, size*0.62, p.c.Px(1.5), resourceColor(p.theme, r).Alpha(1-age))
	if way := p.s.Glide(e, glideUnits); e.Kind == view.Take && way < 1 {
		stampResource(p.c, p.theme, r, pile.Toward(at, way), size)
	}
}

func (p painter) effectsAbove() {
	p.recent(ejectUnits, func(e board.Past, at board.Point, age float64) {
		color, way := p.theme.Changed.Alpha(fadeLate(age)), ahead(p.w, wire.Facing(e.Args[2]))
		p.c.Outline(board.Around(at, 0.5+0.1*age), 0.12, p.c.Px(2), color)
		p.c.Arrow(at.Add(way.Mul(0.36)), at.Add(way.Mul(max(0.8, p.c.Px(18)))), max(0.06, p.c.Px(2.5)), color)
	}, view.Eject)
	p.recent(outcomeUnits, p.success, view.RitualEnd)
	p.recent(outcomeUnits, p.failure, view.RitualFailed)
	if p.s.Zoom < freeMiddleFrom {
		return
	}
	p.recent(ejectUnits, func(_ board.Past, at board.Point, age float64) {
		if p.c.Visible().Contains(at) {
			p.tag(at, -0.5, "ritual refused", p.theme.Changed, fadeLate(age))
		}
	}, view.RitualRefused)
	p.speech()
}

// speech shows the selected player's latest broadcast.
func (p painter) speech() {
	speaker, alive := p.w.Player(board.PlayerOf(p.Board, p.s.Selected))
	for _, e := range slices.Backward(p.shown) {
		if alive && e.Kind == view.Broadcast && e.Player == speaker.ID && p.s.Age(*e, soundUnits) < 1 {
			for at := range p.s.Copies(p.c, middle(speaker.At), 0) {
				p.tag(at, -0.62, "“"+safetext.Clip(e.Text, 28)+"”", p.theme.Text, 1)
			}
			return
		}
	}
}

func (p painter) success(e board.Past, at board.Point, age float64) {
	color, radius := p.theme.Good.Alpha(1-age), p.haloAt(view.PointOf(e.Place))*(1+0.7*age)
	burst(p.c, at, radius, p.c.Px(3), color)
	if p.s.Zoom >= freeMiddleFrom && e.Args[1] != view.Unknown && p.c.Visible().Contains(at) {
		p.tag(at, -p.haloAt(view.PointOf(e.Place)), fmt.Sprintf("level %d", e.Args[1]+1), p.theme.Good, fadeLate(age))
	}
}

func (p painter) failure(e board.Past, at board.Point, age float64) {
	color, radius := p.theme.Bad.Alpha(fadeLate(age)), p.haloAt(view.PointOf(e.Place))*(1+0.25*age)
	p.c.Circle(at, radius, color.Alpha(0.16))
	brokenRing(p.c, at, radius, max(0.07, p.c.Px(3)), color)
	if text := "ritual failed"; p.s.Zoom >= densityBelow && p.c.Visible().Contains(at) {
		if reason := view.ReasonOf(e.Event); reason != view.NoReason && p.s.Zoom >= freeMiddleFrom {
			text = "failed: " + reason.String()
		}
		p.tag(at, -radius-p.c.Px(13), text, p.theme.Bad, fadeLate(age))
	}
}
