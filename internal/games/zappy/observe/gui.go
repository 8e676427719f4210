package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A greeting is the lines by which a server tells a new GUI how things stand.
// They are no events. It lasts until a line that no greeting holds, or a pause.
type greeting struct {
	open    bool
	last    game.Time // When its latest line came, in microseconds.
	eggs    bool      // It has come to the eggs, which follow the players.
	players bool      // It has named a player.
}

func (o *Observer) spectates(t *talk) {
	o.emit(view.Spectator, nil, int(t.ID))
	if t.ID != o.gui {
		return
	}
	// What happened while no GUI listened is lost, so the greeting starts afresh.
	o.greeting = greeting{open: !t.Midway, last: o.micros}
	for _, p := range o.players {
		p.missing = p.since >= 0
	}
	for len(o.rituals) > 0 && o.rituals[0].At != view.Nowhere {
		o.release(0)
	}
	o.eggs, o.eggsTold = o.eggs[:0], false
	o.recount()
}

// greet notes a line that may belong to the greeting.
func (o *Observer) greet(tag wire.Tag) {
	const pause = 100_000
	g := &o.greeting
	switch tag {
	case wire.Msz:
		g.last = o.micros
		return
	case wire.Sgt, wire.Bct, wire.Tna, wire.Pin, wire.Plv, wire.Smg, wire.Enw, wire.Pnw:
		if o.micros-g.last < pause && (tag != wire.Pnw || !g.eggs) {
			g.last, g.eggs, g.players = o.micros, g.eggs || tag == wire.Enw, g.players || tag == wire.Pnw
			return
		}
	default:
	}
	g.open = false
	for _, p := range slices.Clone(o.players) {
		if p.missing && (g.players || g.eggs) {
			o.die(p, view.NoReason)
		}
		p.missing = false
	}
}

func (o *Observer) announced(t *talk, line *wire.GUILine, leading bool) {
	sense := true
	switch {
	case line.Tag == wire.Sgt || line.Tag == wire.Sst:
		sense = validFrequency(line.Number) // The survey knows whether the speed has changed.
	case line.Tag == wire.Tna:
		o.team(line.Text)
	case leading:
		if o.greeting.open {
			o.greet(line.Tag)
		}
		sense = o.announce(t, line)
		o.shove.follow(line.Tag)
		if line.Tag != wire.Pie {
			o.lastPie = view.Nowhere
		}
		if line.Tag == wire.Bct || line.Tag == wire.Ppo {
			o.handled = view.Nowhere
		}
	}
	if !sense && leading {
		o.odd(t, UnexpectedLine, o.raw)
	}
}

// announce applies a line of the leading GUI, and reports whether it made sense.
func (o *Observer) announce(t *talk, line *wire.GUILine) bool {
	switch line.Tag {
	case wire.Msz:
		return o.mapSize(wire.Size{Width: line.At.X, Height: line.At.Y})
	case wire.Bct:
		return o.tileContent(line.At, line.Stock)
	case wire.Pnw:
		return o.newPlayer(line)
	case wire.Pic:
		return o.ritualStarts(line)
	case wire.Pie:
		return o.ritualEnds(line)
	case wire.Enw:
		return o.newEgg(line)
	case wire.Ebo:
		o.removeEgg(line.Egg)
	case wire.Edi:
		o.eggDestroyed(line.Egg)
	case wire.Seg:
		o.drain(true)
		o.over, o.winner = true, o.teamName(o.team(line.Text))
		o.emit(view.Win, nil, 0, 0, 0, int(o.winReason())).Team = o.winner
	case wire.Smg:
		o.emit(view.Message, nil).Text = string(line.Text)
	case wire.Suc, wire.Sbp:
	default:
		p := o.mention(line.Player)
		return p != nil && o.aboutPlayer(t, p, line)
	}
	return true
}

func (o *Observer) aboutPlayer(t *talk, p *player, line *wire.GUILine) bool {
	switch line.Tag {
	case wire.Ppo:
		return o.position(t, p, line.At, line.Facing)
	case wire.Plv:
		return o.level(p, line.Level)
	case wire.Pin:
		if !validStock(line.Stock) {
			return false
		}
		if p.At == view.Nowhere && o.admits(line.At) {
			o.place(p, line.At)
			o.sighted(p)
		}
		o.carries(p, o.dialect.inItems(line.Stock))
	case wire.Pgt:
		o.shown(p, aboutItems)
		o.transfer(p, line.Resource, -1)
		o.handled = p.At
	case wire.Pdr:
		o.shown(p, aboutItems)
		o.transfer(p, line.Resource, +1)
		o.handled = p.At
	case wire.Pex:
		o.ejects(p)
	case wire.Pbc:
		o.catchUp(p)
		if e := o.emit(view.Broadcast, p, len(o.players)-1); !o.out.Mute {
			e.Text = string(line.Text)
		}
	case wire.Pfk:
		o.catchUp(p)
		o.emit(view.Fork, p)
	case wire.Pdi:
		o.shown(p, aboutDeath)
		o.die(p, o.causeOfDeath(p))
	default:
	}
	return true
}

// mention returns the player that a line names. One who was never announced was
// there before the GUI, unless it has just died.
func (o *Observer) mention(id int) *player {
	p := o.player(game.Player(id))
	if p == nil && !slices.Contains(o.departed, game.Player(id)) {
		p = o.add(game.Player(id))
	}
	if p != nil && p.since < 0 {
		o.introduce(p)
	}
	return p
}

// introduce notes the GUI's first line about a player.
func (o *Observer) introduce(p *player) {
	if p.since = o.step; o.survey == nil {
		return
	}
	p.Conn = o.survey.traffic.ConnOf(int(p.ID), o.step+1)
	o.settle(p.ID, aboutJoining)
}

func (o *Observer) mapSize(size wire.Size) bool {
	if !onMap(wire.Point{X: size.Width - 1, Y: size.Height - 1}) || o.sizeTold && size != o.size && !o.greeting.open {
		return false
	}
	o.resize(size)
	o.sizeTold = true
	return true
}

func validStock(stock wire.Stock) bool {
	for _, n := range stock {
		if n < 0 || n > maxCount {
			return false
		}
	}
	return true
}

func (o *Observer) tileContent(at wire.Point, stock wire.Stock) bool {
	if !validStock(stock) || !o.admits(at) {
		return false
	}
	t := o.tile(at)
	if t.stock != stock {
		for r := range wire.Resources {
			if e := o.restock(at, r, stock[r]); e.Kind == view.Refill && at == o.handled {
				e.Args[3] = Belated
			}
		}
	}
	t.changed, t.seen = o.step, o.now
	return true
}

// restock sets a tile's count. A rise that nobody caused is a refill.
func (o *Observer) restock(at wire.Point, r wire.Resource, count int32) *game.Event {
	t := o.tile(at)
	before := t.stock[r]
	if t.stock[r] = count; before == count || before == view.Unknown {
		return &o.scrap
	}
	kind := view.Refill
	if count < before {
		kind = view.TileSet
	}
	e := o.emit(kind, nil, int(r), int(count), int(count-before))
	e.Place = view.PlaceOf(at)
	return e
}

// transfer moves one item to a player's tile (+1) or from it (-1).
func (o *Observer) transfer(p *player, r wire.Resource, change int32) {
	onTile := int32(view.Unknown)
	if t := o.tile(p.At); t != nil && t.stock[r] != view.Unknown {
		if t.stock[r]+change < 0 {
			o.restock(p.At, r, 1)
		}
		t.stock[r] = min(t.stock[r]+change, maxCount)
		onTile, t.changed = t.stock[r], o.step
	}
	if p.Inventory[r] != view.Unknown {
		p.Inventory[r] = min(max(0, p.Inventory[r]-change), maxCount)
	}
	kind := view.Set
	if change < 0 {
		kind = view.Take
	}
	o.emit(kind, p, int(r), int(onTile), int(change), int(p.Inventory[r]))
}

// carries sets an inventory. One food less is a meal.
func (o *Observer) carries(p *player, stock wire.Stock) {
	before := p.Inventory
	if p.Inventory = stock; before == stock {
		return
	}
	for r, n := range stock {
		switch change := n - before[r]; {
		case change == 0 || before[r] == view.Unknown:
		case r == int(wire.Food) && change == -1:
			if o.dialect.Meals != No {
				p.NextMeal = o.after(wire.FoodUnits)
			}
			o.emit(view.Meal, p, int(n))
		case r == int(wire.Food) && change < 0 && o.dialect.Meals == No:
			o.emit(view.Meal, p, int(n))
		case o.dialect.Takes != No: // If it is, the reply tells.
			o.emit(view.InventorySet, p, r, int(n), int(change))
		}
	}
}

func (o *Observer) newPlayer(line *wire.GUILine) bool {
	if !o.admits(line.At) || line.Level < 1 || line.Level > wire.MaxLevel {
		return false
	}
	p := o.player(game.Player(line.Player))
	if p == nil {
		if p = o.add(game.Player(line.Player)); p == nil {
			return false
		}
	}
	joins := p.since < 0 && p.Born == view.Unknown && p.Team == view.Unknown && !o.greeting.open
	o.place(p, line.At)
	p.Facing, p.Level, p.Team, p.missing = line.Facing, line.Level, o.team(line.Text), false
	if p.since < 0 {
		o.introduce(p)
	}
	if t := o.talks[p.Conn]; joins || t != nil && !t.Midway && p.Born == view.Unknown && t.Hello != nil && o.step > t.Hello.Step && !o.greeting.open {
		o.born(p)
	} else {
		o.sighted(p)
	}
	return true
}

func (o *Observer) born(p *player) {
	p.Born, p.NextMeal = o.after(0), o.after(wire.FoodUnits)
	if o.dialect.Meals == No {
		p.NextMeal = view.Unknown
	}
	p.Inventory = wire.Stock{wire.Food: view.Unknown}
	if o.dialect.StartFood > 0 {
		p.Inventory[wire.Food] = int32(o.dialect.StartFood)
	}
	o.emit(view.Join, p, int(p.Conn), view.Unknown, int(p.Facing), p.Level)
}

func (o *Observer) level(p *player, level int) bool {
	if level < 1 || level > wire.MaxLevel {
		return false
	}
	ritual := view.Unknown
	if p.Frozen && level == p.Level+1 {
		ritual, p.risen = p.Ritual, true
	}
	o.rise(p, level, ritual)
	return true
}

func (o *Observer) rise(p *player, level, ritual int) {
	before := p.Level
	if p.Level = level; before != level && (before != view.Unknown || ritual != view.Unknown) {
		o.emit(view.Level, p, level, before, ritual)
	}
}

func (o *Observer) newEgg(line *wire.GUILine) bool {
	i, known := o.eggIndex(line.Egg)
	if known || line.Egg < 0 || len(o.eggs) >= maxEggs || !o.admits(line.At) {
		return known
	}
	egg := view.Egg{ID: line.Egg, Team: view.Unknown, Parent: max(game.Player(line.Player), game.Nobody), At: line.At}
	parent := o.player(egg.Parent)
	if parent != nil {
		egg.Team = parent.Team
	}
	o.eggs = slices.Insert(o.eggs, i, egg)
	o.tile(egg.At).eggs++
	if o.greeting.open {
		o.eggsTold = true
	} else {
		o.emit(view.EggLaid, parent, egg.ID).Place = view.PlaceOf(egg.At)
	}
	return true
}

// causeOfDeath tells hunger from a disconnection, which a GUI is told alike.
func (o *Observer) causeOfDeath(p *player) view.Reason {
	ending := traffic.StillOpen
	if o.survey != nil {
		ending = o.survey.traffic.Seat(p.Conn).Ending
	}
	if t := o.talks[p.Conn]; t != nil {
		ending = max(ending, t.Ending)
	}
	food, counted := p.Inventory[wire.Food], o.dialect.Meals != No && p.Inventory[wire.Food] != view.Unknown
	if o.dialect.StartFood > wire.StartingFood {
		food-- // Such a server shows the food being eaten.
	}
	const early = 20_000 // Microseconds by which jitter may bring a meal forward.
	due := p.NextMeal == view.Unknown || p.NextMeal-o.now <= wire.Unit+o.span(early)
	switch {
	case p.ID == o.doomed:
		return view.Killed
	case ending == traffic.ClosedByClient:
		return view.HungUp
	case ending == traffic.ClosedByServer && (!counted || food > 0):
		return view.CutOff
	case ending != traffic.StillOpen && (!counted || food <= 0), counted && food <= 0 && due:
		return view.Hunger
	case ending == traffic.StillOpen && counted:
		return view.HungUp
	}
	return view.NoReason
}

func (o *Observer) die(p *player, reason view.Reason) {
	kind, ritual, lost := view.Death, view.Unknown, view.Unknown
	if reason == view.Hunger {
		kind = view.Starved
	}
	if p.Frozen {
		ritual = p.Ritual
	}
	if t := o.talkOf(p); t != nil {
		lost = t.waiting()
	} else if p.Conn != 0 {
		lost = p.Queued
	}
	o.emit(kind, p, p.Level, ritual, lost, int(reason))
	if i := o.ritualIndex(ritual); i >= 0 && o.rituals[i].At == view.Nowhere {
		o.release(i) // Only this player's own connection knew of it.
	}
	o.remove(p)
}

func (o *Observer) winReason() view.Reason {
	top := 0
	for _, p := range o.players {
		if p.Level == wire.MaxLevel && o.teamName(p.Team) == o.winner {
			top++
		}
	}
	if top >= wire.Winners {
		return view.SixAtTop
	}
	return view.NoReason
}
