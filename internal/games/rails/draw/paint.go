package draw

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// A painter draws one frame.
type painter struct {
	*Board
	c      *board.Canvas
	s      *board.Scene
	r      *rules.Room
	theme  *board.Theme
	colors []int
}

// Draw implements [board.Board].
func (b *Board) Draw(c *board.Canvas, s *board.Scene) {
	r := b.room(s)
	if r == nil {
		return
	}
	p := painter{b, c, s, r, s.Theme, colors(r)}
	c.Round(b.graph.Inset(-0.7), 0.25, p.theme.Ground)
	p.tracks()
	for i := range r.Posts {
		if post := &r.Posts[i]; post.Kind == wire.Town {
			p.town(post)
		} else {
			p.depot(post)
		}
	}
	for i := range r.Trains {
		p.train(&r.Trains[i])
	}
	p.effects()
	c.Legend(s, symbols)
}

func (p *painter) seatColor(seat int) board.Color {
	if seat < 0 {
		return p.theme.Line.Mix(p.theme.Muted, 0.4)
	}
	return p.theme.Team(p.colors[seat])
}

func (p *painter) cargoColor(kind wire.Kind) board.Color {
	switch {
	case kind == wire.Market && p.theme.Dark:
		return board.RGB(0xb5e35a)
	case kind == wire.Market:
		return board.RGB(0x5d9414)
	case p.theme.Dark:
		return board.RGB(0xb9a8ff)
	}
	return board.RGB(0x6f55d8)
}

// cargo draws the sign of one kind of goods: a round loaf, or a shield.
func (p *painter) cargo(at board.Point, radius float64, kind wire.Kind, color board.Color) {
	if kind == wire.Market {
		p.c.Circle(at, radius*0.85, color)
		return
	}
	corner := func(x, y float64) board.Point { return at.Add(board.Pt(x, y).Mul(radius)) }
	p.c.Polygon(color, corner(-0.8, -0.8), corner(0.8, -0.8), corner(0.8, 0.2), corner(0, 1), corner(-0.8, 0.2))
}

// tracks draws the lines with a tie at each position, and their ids when there is space.
func (p *painter) tracks() {
	c, m, seen := p.c, p.r.Map, p.c.Visible().Inset(-1)
	rail, small := p.theme.Line.Mix(p.theme.Muted, 0.2), board.Font{Size: min(0.14, c.Px(12)), Color: p.theme.Muted}
	for _, l := range m.Lines {
		from, to := p.point(l.From), p.point(l.To)
		box := board.Rect{Min: board.Pt(min(from.X, to.X), min(from.Y, to.Y)), Max: board.Pt(max(from.X, to.X), max(from.Y, to.Y))}
		way := to.Sub(from)
		if box.Inset(-0.1).Intersect(seen).Empty() || way.Len() == 0 {
			continue
		}
		c.Line(from, to, max(0.035, c.Px(1)), rail)
		across := board.Pt(-way.Y, way.X).Mul(1 / way.Len())
		for i := 1; i < l.Length && way.Len()/float64(l.Length) > c.Px(7); i++ {
			tie := from.Toward(to, float64(i)/float64(l.Length))
			c.Line(tie.Sub(across.Mul(0.05)), tie.Add(across.Mul(0.05)), 0.022, rail)
		}
		if way.Len() > c.Px(130) {
			beside, along := from.Toward(to, 0.5).Add(across.Mul(0.13+c.Px(6))), way.Mul(c.Px(1)/way.Len())
			c.Text(beside, strconv.Itoa(l.ID), small)
			c.Arrow(beside.Add(along.Mul(14)), beside.Add(along.Mul(28)), c.Px(1.2), p.theme.Muted) // The way of speed 1.
		}
	}
	for _, point := range m.Points {
		if at := p.point(point.ID); seen.Contains(at) {
			c.Circle(at, max(0.06, c.Px(1.5)), rail)
			if offset := 0.15; small.Size >= c.Px(9) && point.Post == 0 {
				c.Text(at.Add(board.Pt(offset+0.03, -offset)), strconv.Itoa(point.ID), board.Font{Size: small.Size, Color: small.Color.Alpha(0.6)})
			}
		}
	}
}

// depot draws a market or a storage, inside a ring that shows its stock.
func (p *painter) depot(post *rules.Post) {
	c, at, color := p.c, p.point(post.Point), p.cargoColor(post.Kind)
	stock, capacity := post.Stock(post.Kind)
	c.Circle(at, postRadius, p.theme.Panel)
	c.Ring(at, postRadius, 0.05, color.Alpha(0.2))
	if share := board.Clamp(float64(*stock)/float64(max(capacity, 1)), 0, 1); share > 0 {
		c.Arc(at, postRadius, 0.05, 0, share, color)
	}
	p.cargo(at, 0.115, post.Kind, color)
	font := board.Font{Size: max(0.17, min(c.Px(10), 0.3)), Color: color, Bold: true, Align: board.Start}
	c.Text(at.Add(board.Pt(0.17, -postRadius-0.09)), strconv.Itoa(*stock), font)
	if c.Px(100) < 1 {
		font = board.Font{Size: min(0.12, c.Px(13)), Color: p.theme.Muted, Align: board.Start}
		c.Text(at.Add(board.Pt(0.1, postRadius+0.12)), c.Shorten(safetext.Line(post.Name), 0.8, font), font)
	}
}

// town draws a house with its population, and the card of its owner.
func (p *painter) town(post *rules.Post) {
	c, at, seat := p.c, p.point(post.Point), p.r.SeatOf(post.Owner)
	color := p.seatColor(seat)
	if seat >= 0 {
		card := p.cardOf(p.r, post)
		edge := board.Pt(board.Clamp(at.X, card.Min.X, card.Max.X), board.Clamp(at.Y, card.Min.Y+0.1, card.Max.Y-0.1))
		c.Line(at, edge, max(0.015, c.Px(1)), color.Alpha(0.45))
		p.townCard(card, post, seat, color)
	}
	if seat >= 0 && post.Population == 0 {
		color = color.Mix(p.theme.Ground, 0.6)
	}
	if p.house(at, townRadius, color); seat >= 0 {
		c.Text(at.Add(board.Pt(0, 0.15*townRadius)), strconv.Itoa(post.Population), board.Font{Size: 0.28, Color: color.Ink(), Bold: true})
	}
}

func (p *painter) house(at board.Point, radius float64, color board.Color) {
	corner := func(x, y float64) board.Point { return at.Add(board.Pt(x, y).Mul(radius)) }
	p.c.Polygon(color, corner(0, -1.1), corner(1.05, -0.25), corner(0.85, -0.25), corner(0.85, 0.85),
		corner(-0.85, 0.85), corner(-0.85, -0.25), corner(-1.05, -0.25))
}

func (p *painter) townCard(card board.Rect, town *rules.Post, seat int, color board.Color) {
	c, line := p.c, card.Size().Y/5.6
	c.Round(card, line/2, p.theme.Panel)
	c.Outline(card, line/2, max(line/14, c.Px(1)), color)
	left, right, y := card.Min.X+line*0.55, card.Max.X-line*0.55, card.Min.Y+line*0.85
	rating := board.Font{Size: line * 0.8, Color: p.theme.Text, Bold: true, Align: board.End}
	name, score := board.Font{Size: line * 0.8, Color: color.Mix(p.theme.Text, 0.25), Bold: true, Align: board.Start}, strconv.Itoa(p.r.Rating(seat))
	c.Text(board.Pt(right, y), score, rating)
	c.Text(board.Pt(left, y), c.Shorten(safetext.Line(p.r.Seats[seat].Name), right-left-c.Measure(score+" ", rating), name), name)
	small, status := board.Font{Size: line * 0.62, Color: p.theme.Muted, Align: board.Start}, fmt.Sprint("level ", town.Level)
	if p.r.Seats[seat].Present == 0 && !p.r.Observed && !p.r.Closed {
		status += ", absent"
	}
	status = c.Shorten(safetext.Line(town.Name), right-left-c.Measure(", "+status, small), small) + ", " + status
	c.Text(board.Pt(left, y+line*0.9), status, small)
	gauges := [...]struct {
		label            string
		amount, capacity int
		color            board.Color
		low              bool
	}{
		{"population", town.Population, town.PopulationCap, color, town.Population == 0},
		{"product", town.Product, town.ProductCap, p.cargoColor(wire.Market), town.Product < 5*town.Population},
		{"armor", town.Armor, town.ArmorCap, p.cargoColor(wire.Storage), town.Armor < 3},
	}
	for i, g := range gauges {
		bar := board.Box(left, y+line*(1.5+0.97*float64(i)), right-left, line*0.82)
		c.Round(bar, line/6, p.theme.Ground2)
		share := board.Clamp(float64(g.amount)/float64(max(g.capacity, 1)), 0, 1)
		c.Round(board.Box(left, bar.Min.Y, (right-left)*share, line*0.82), line/6, g.color.Alpha(0.35))
		value := board.Font{Size: small.Size, Color: p.theme.Text, Align: board.End}
		if g.low {
			value.Color, value.Bold = p.theme.Bad, true
		}
		c.Text(board.Pt(left+line/4, bar.Center().Y), g.label, board.Font{Size: small.Size, Color: p.theme.Text, Align: board.Start})
		c.Text(board.Pt(right-line/4, bar.Center().Y), fmt.Sprintf("%d / %d", g.amount, g.capacity), value)
	}
}

// train draws an engine with its number, pointed while it moves, and its cargo above it.
func (p *painter) train(t *rules.Train) {
	at, ok := p.pose(p.s, p.r, t)
	if !ok || !p.c.Visible().Inset(-1).Contains(at.at) {
		return
	}
	c, color := p.c, p.seatColor(t.Seat)
	number := board.Font{Size: 0.17, Color: color.Ink(), Bold: true}
	if at.parked {
		if number.Size = 0.13; t.Cooldown > 0 {
			c.Circle(at.at, at.reach()+0.03, p.theme.Bad)
		}
		c.Circle(at.at, at.reach(), color)
		c.Text(at.at, strconv.Itoa(t.ID), number)
		return
	}
	side := board.Pt(-at.heading.Y, at.heading.X)
	hull := func(length, width float64, color board.Color) {
		corner := func(x, y float64) board.Point { return at.at.Add(at.heading.Mul(x * length)).Add(side.Mul(y * width)) }
		nose := 0.75
		if t.Speed != 0 {
			nose = 1.35
		}
		c.Polygon(color, corner(-0.75, -1), corner(0.75, -1), corner(nose, 0), corner(0.75, 1), corner(-0.75, 1))
	}
	hull(trainLength/2+0.025, 0.135, p.theme.Ground)
	hull(trainLength/2, 0.115, color)
	c.Text(at.at, strconv.Itoa(t.ID), number)
	if t.Goods > 0 {
		badge := at.at.Add(board.Pt(-0.17, -0.19))
		size := 0.05 + 0.05*board.Clamp(float64(t.Goods)/float64(max(t.GoodsCap, 1)), 0, 1)
		p.cargo(badge, size+0.025, t.Cargo, p.theme.Ground)
		p.cargo(badge, size, t.Cargo, p.cargoColor(t.Cargo))
		if c.Px(90) < 1 {
			c.Text(badge.Add(board.Pt(-0.12, 0)), strconv.Itoa(t.Goods), board.Font{Size: 0.12, Color: p.cargoColor(t.Cargo), Align: board.End})
		}
	}
}

// effects draws the events of the last few ticks, each fading with its age.
func (p *painter) effects() {
	stacked := map[board.Point]int{}
	var labels []board.Rect
	for i := len(p.s.Events) - 1; i >= 0; i-- {
		e := p.s.Events[i]
		age := p.s.Age(e, memory)
		if e.Room != p.r.Label || age >= 1 || !e.Place.Known {
			continue
		}
		at := p.place(e.Place)
		if e.Kind == rules.EventCrash {
			p.c.Ring(at, 0.25+0.5*age, 0.04, p.theme.Bad.Alpha(1-age))
			p.c.Star(at, 0.3, 0.13, 9, 0.2, p.theme.Bad.Alpha(1.3-1.3*age))
			p.c.Star(at, 0.16, 0.07, 7, 0.5, p.theme.Changed.Alpha(1-1.3*age))
		}
		if text, color := p.notice(e); text != "" && stacked[at] < 3 {
			font := board.Font{Size: max(0.15, min(p.c.Px(11), 0.35)), Color: color.Alpha(2 - 2*age), Bold: true}
			from, way := p.noticeBoard(e, at)
			middle, width := from.Add(board.Pt(0, way*1.7*font.Size*(float64(stacked[at])+0.7))), p.c.Measure(text, font)
			box := board.Box(middle.X-width/2, middle.Y-0.7*font.Size, width, 1.4*font.Size)
			if !slices.ContainsFunc(labels, func(newer board.Rect) bool { return !newer.Intersect(box).Empty() }) {
				p.c.Label(middle, text, font, p.theme.Panel.Alpha(1.8-1.8*age))
				labels, stacked[at] = append(labels, box), stacked[at]+1
			}
		}
	}
}

// noticeBoard returns where the labels of an event's place begin, and whether
// they go down (1) or up (-1). A town's go beside its card, clear of its trains.
func (p *painter) noticeBoard(e board.Past, at board.Point) (from board.Point, way float64) {
	way = math.Copysign(1, p.graph.Center().Y-at.Y+0.01)
	for seat := range p.r.Seats {
		if home := p.r.Home(seat); home != nil && p.r.Seats[seat].Player == e.Player && p.point(home.Point) == at {
			card := p.cardOf(p.r, home)
			return card.Center().Add(board.Pt(0, way*card.Size().Y/2)), way
		}
	}
	return at.Add(board.Pt(0, way*0.3)), way
}

// notice gives the few words that an event leaves on the board, if any.
func (p *painter) notice(e board.Past) (string, board.Color) {
	switch a, goods := e.Args, wire.Kind(e.Args[3]); e.Kind {
	case rules.EventCrash:
		return fmt.Sprintf("%d and %d crashed", a[0], a[1]), p.theme.Bad
	case rules.EventUnload:
		return fmt.Sprintf("+%d %s", a[2], goods.Goods()), p.cargoColor(goods)
	case rules.EventSpill:
		return fmt.Sprintf("%d %s wasted", a[2], goods.Goods()), p.theme.Changed
	case rules.EventRefugees:
		return fmt.Sprintf("refugees +%d", a[2]), p.theme.Good
	case rules.EventHijackers:
		return fmt.Sprintf("hijackers −%d", a[2]), p.theme.Changed
	case rules.EventParasites:
		return fmt.Sprintf("parasites −%d", a[2]), p.theme.Changed
	case rules.EventFamine:
		return fmt.Sprintf("starving: %d left", a[1]), p.theme.Bad
	case rules.EventKilled:
		return fmt.Sprintf("%d killed", a[3]), p.theme.Bad
	case rules.EventTownLevel:
		return fmt.Sprintf("town level %d", a[0]), p.theme.Good
	case rules.EventMoveRefused, rules.EventUpgradeRefused:
		return fmt.Sprintf("%s refused", wire.Action(a[1])), p.theme.Bad
	}
	return "", board.Color{}
}
