package observe

import (
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

func (o *Observer) seated(t *talk) {
	o.link(t)
	switch {
	case t.seat.Player == game.Nobody || o.playerOf(t) != nil:
	case o.gui != 0 && !t.Midway:
		o.owe(t, aboutJoining)
	case o.player(t.seat.Player) == nil:
		p := o.add(t.seat.Player)
		if p == nil {
			return
		}
		if p.Conn = t.ID; !t.Midway {
			p.Level, p.Team = 1, o.team([]byte(t.Team))
			o.born(p)
		}
	}
}

func (o *Observer) turnedAway(t *talk, name string) {
	reason := view.NoReason
	switch known := slices.Contains(o.teams, string(wire.Trim([]byte(name)))); {
	case o.over:
		reason = view.GameOver
	case known:
		reason = view.NoEgg
	case o.gui != 0 && len(o.teams) > 0:
		reason = view.NoSuchTeam
	}
	o.emit(view.JoinRefused, nil, int(t.ID), 0, 0, int(reason)).Text = name
}

// command reports an event about a command, whether or not its player is known.
func (o *Observer) command(kind string, t *talk, cmd *traffic.Command, reason view.Reason) {
	if o.out.Mute {
		return
	}
	e := o.emit(kind, o.playerOf(t))
	e.Player, e.Team, e.Args, e.Text = t.seat.Player, o.teamOf(t), view.CommandArgs(cmd.Command, reason), orderOf(cmd).line
}

func (o *Observer) sent(t *talk, cmd *traffic.Command) {
	if _, dropped := o.survey.hint(cmd.Line.Step); dropped || cmd.Ahead >= wire.QueueLimit && len(o.survey.hints) >= maxHints {
		t.dropped = append(t.dropped, cmd.Line.Step)
		o.command(view.CommandDropped, t, cmd, view.QueueFull)
		return
	}
	o.command(view.CommandReceived, t, cmd, view.NoReason)
	if first := t.first(); first == nil || first.Serial != cmd.Serial {
		return
	}
	// The player was idle, so the GUI cannot be ahead of its replies.
	if p := o.playerOf(t); p != nil {
		p.unheard[aboutItems], p.unheard[aboutPose], p.poses = 0, 0, p.poses[:0]
	}
	o.startNext(t)
}

// wasDropped reports whether a command that leaves the reader's queue was reported as dropped.
func (t *talk) wasDropped(cmd *traffic.Command) bool {
	i, found := slices.BinarySearch(t.dropped, cmd.Line.Step)
	if found {
		t.dropped = slices.Delete(t.dropped, i, i+1)
	}
	return found
}

func (o *Observer) ignored(t *talk, cmd *traffic.Command) {
	if !t.wasDropped(cmd) {
		o.command(view.CommandDropped, t, cmd, view.NoReason)
	}
}

func (o *Observer) startNext(t *talk) {
	if next := t.first(); next != nil && !t.Turn.Frozen {
		t.since = o.now
		o.command(view.CommandStarted, t, next, view.NoReason)
	}
}

// watched reports whether the GUI can be relied on for something that a dialect
// may leave unannounced.
func (o *Observer) watched(announces Told) bool { return o.gui != 0 && announces != No }

func (o *Observer) answered(t *talk, e *traffic.Event) {
	cmd, form := e.Command, e.Reply.Kind
	if t.wasDropped(cmd) && form == wire.ReplyKO && e.OutOfTurn {
		return
	}
	moves, items := cmd.Verb == wire.Forward || cmd.Verb == wire.Left || cmd.Verb == wire.Right, cmd.Verb == wire.Take || cmd.Verb == wire.Set
	switch ok := form == wire.ReplyOK; {
	case form == wire.ReplyUnderway:
		return
	case form == wire.ReplyLevel: // This server gives no notice of a ritual's start.
		o.began(t, cmd)
		return
	case form == wire.ReplyKO && cmd.Foreign:
		refused := orderOf(cmd)
		refused.cmd = wire.Command{Flaw: wire.UnknownWord}
		o.hear(t, refused, e.Reply, nil)
	case form != wire.ReplyKO && !cmd.Fits(form): // Nothing tells what the command did.
	case ok && moves && o.watched(o.dialect.Moves):
		o.owe(t, aboutPose)
	case ok && items && o.watched(o.dialect.Takes):
		o.owe(t, aboutItems)
	case ok && !moves && !items && o.gui != 0: // The GUI tells the rest, and nothing waits for it.
	default:
		o.hear(t, orderOf(cmd), e.Reply, e.Text)
	}
	if !e.OutOfTurn {
		o.startNext(t)
	}
}

func (o *Observer) wasPushed(t *talk, reply wire.Reply) {
	if o.gui != 0 {
		o.owe(t, aboutPose)
	} else {
		o.hear(t, order{}, reply, nil)
	}
}

// began takes the start of a player's ritual. Call is its Incantation, or nil.
func (o *Observer) began(t *talk, call *traffic.Command) {
	var called order
	if t.call = -1; call != nil {
		t.call, called = call.Line.Step, orderOf(call)
	}
	if o.gui != 0 {
		o.owe(t, aboutNotice)
	} else {
		o.hear(t, called, wire.Reply{Kind: wire.ReplyUnderway}, nil)
	}
}

func (o *Observer) ended(t *talk, reply wire.Reply) {
	if o.gui != 0 {
		o.owe(t, aboutResult)
	}
	o.hear(t, order{step: -1}, reply, nil)
	o.startNext(t)
}

func (o *Observer) closed(t *talk) {
	p := o.playerOf(t)
	if p == nil {
		return
	}
	p.Queued = t.waiting()
	if o.gui == 0 && !o.dialect.GUI || p.since < 0 {
		o.drain(true)
		o.die(p, o.causeOfDeath(p))
	} else if o.gui != 0 && !o.over {
		o.owe(t, aboutDeath)
	}
}

// hear takes a reply that tells what the GUI does not.
func (o *Observer) hear(t *talk, order order, reply wire.Reply, line []byte) {
	it := item{
		player: t.seat.Player, conn: t.ID, micros: o.micros, step: o.step,
		order: order, reply: reply.Kind, n: reply.N, team: t.Team,
	}
	if len(o.backlog) == 0 {
		o.understand(&it, line)
		return
	}
	if (reply.Kind == wire.ReplyLook || reply.Kind == wire.ReplyInventory) && len(line) <= maxHeldLine {
		it.line = string(line)
	}
	o.backlog = append(o.backlog, it)
}

func (o *Observer) apply(it *item) { o.understand(it, []byte(it.line)) }

func (o *Observer) understand(it *item, line []byte) {
	p := o.player(it.player)
	if p == nil || p.Conn != it.conn {
		o.stranger(it, line)
		return
	}
	switch it.reply {
	case wire.ReplyOK:
		o.carryOut(p, &it.order)
	case wire.ReplyLook:
		o.look(p, it, line)
	case wire.ReplyInventory:
		stock := o.readInventory(line)
		known := o.watched(o.dialect.Meals) && !slices.Contains(p.Inventory[:], view.Unknown)
		if stock != view.UnknownStock && !known && p.unheard[aboutItems] == 0 {
			o.carries(p, stock)
		}
		o.emit(view.Inventory, p, int(stock[wire.Food]))
	case wire.ReplyNumber:
		o.emit(view.Slots, p, it.n)
	case wire.ReplyEject:
		from := p.At
		o.place(p, view.Nowhere)
		o.emit(view.Pushed, nil, from.X, from.Y, it.n).Other = p.ID
	case wire.ReplyUnderway:
		var caller *player
		if isIncantation(it.order.cmd) {
			caller = p
		}
		o.begin(view.Nowhere, p.Level, caller, []*player{p})
	default:
		if it.order.step < 0 {
			o.result(p, it)
		} else {
			o.refuse(p, it)
		}
	}
}

// stranger reports a reply to a connection whose player is not known, or whose
// death the GUI has announced meanwhile.
func (o *Observer) stranger(it *item, line []byte) {
	var e *game.Event
	switch {
	case it.reply == wire.ReplyLook:
		e = o.emit(view.Look, nil, 0, view.Unknown)
	case it.reply == wire.ReplyInventory:
		e = o.emit(view.Inventory, nil, int(o.readInventory(line)[wire.Food]))
	case it.reply == wire.ReplyNumber:
		e = o.emit(view.Slots, nil, it.n)
	case it.reply != wire.ReplyKO || it.order.step < 0:
		return
	case isIncantation(it.order.cmd):
		e = o.emit(view.RitualRefused, nil, 0, view.Unknown, view.Unknown)
	default:
		e = o.refusal(nil, &it.order)
	}
	e.Player, e.Team = it.player, it.team
}

func (o *Observer) readInventory(line []byte) wire.Stock {
	if stock, ok := wire.ParseInventory(line); ok && validStock(stock) {
		return o.dialect.inItems(stock)
	}
	return view.UnknownStock
}

// carryOut applies a command that was answered ok, and that no GUI is told of.
func (o *Observer) carryOut(p *player, order *order) {
	if order.cmd.Flaw != wire.NoFlaw && order.cmd.Flaw != wire.ExtraWord {
		return
	}
	switch verb := order.cmd.Verb; verb {
	case wire.Forward:
		from := p.At
		o.place(p, o.ahead(from, p.Facing))
		o.emit(view.Move, p, from.X, from.Y, int(p.Facing))
	case wire.Left, wire.Right:
		facing := p.Facing
		if facing.Valid() && verb == wire.Left {
			facing = facing.Left()
		} else if facing.Valid() {
			facing = facing.Right()
		}
		o.turn(p, facing)
	case wire.Take:
		o.transfer(p, order.cmd.Object, -1)
	case wire.Set:
		o.transfer(p, order.cmd.Object, +1)
	case wire.Broadcast:
		o.emit(view.Broadcast, p, view.Unknown).Text = strings.TrimPrefix(order.line, "Broadcast ")
	case wire.Fork:
		o.emit(view.Fork, p)
	case wire.Eject:
		o.emit(view.Eject, p, view.Unknown, view.Unknown, int(p.Facing))
	default:
	}
}

// result takes a ritual's outcome as a member is told it. The GUI has told it
// already, unless none saw the ritual begin.
func (o *Observer) result(p *player, it *item) {
	rose := it.reply == wire.ReplyLevel && it.n > 1 && it.n <= wire.MaxLevel
	i := o.ritualIndex(p.Ritual)
	if !p.Frozen || i < 0 || o.rituals[i].At != view.Nowhere {
		if rose && !p.Frozen && it.n > p.Level {
			o.rise(p, it.n, view.Unknown)
		}
		return
	}
	r, _ := o.release(i)
	if rose {
		o.emitRitual(view.RitualEnd, r, r.ID, it.n-1, view.Unknown)
		o.rise(p, it.n, r.ID)
		return
	}
	o.emitRitual(view.RitualFailed, r, r.ID, r.Level, view.Unknown)
	o.emit(view.RitualMissed, p, r.ID, r.Level).Other = r.Caller
}

func (o *Observer) refuse(p *player, it *item) {
	at := p.At
	if len(p.poses) > 0 { // The GUI has shown what the player did next.
		at = p.poses[0]
	}
	if !isIncantation(it.order.cmd) {
		o.refusal(p, &it.order).Place = view.PlaceOf(at)
		return
	}
	peers := view.Unknown
	if at != view.Nowhere && p.Level != view.Unknown {
		peers = 1
		for _, other := range o.players {
			if other != p && other.At == at && other.Level == p.Level && !other.Frozen {
				peers++
			}
		}
	}
	o.emit(view.RitualRefused, p, 0, p.Level, peers, int(o.shortfall(at, p.Level, peers))).Place = view.PlaceOf(at)
}

// refusal reports a ko. The rules allow a well-formed command only one reason for it.
func (o *Observer) refusal(p *player, order *order) *game.Event {
	reason := view.NoReason
	if order.cmd.Flaw == wire.NoFlaw {
		switch order.cmd.Verb {
		case wire.Take:
			reason = view.NotOnTile
		case wire.Set:
			reason = view.NotCarried
		case wire.Eject:
			reason = view.NothingToEject
		default:
		}
	}
	e := o.emit(view.CommandRefused, p)
	e.Args, e.Text = view.CommandArgs(order.cmd, reason), order.line
	if order.cr && order.cmd.Flaw == wire.NoFlaw {
		e.Text += "\r" // We ignore it, and this server may not.
	}
	return e
}

// look learns from a Look what the GUI leaves out, above all silent refills. It
// trusts a tile only if the GUI has not spoken of it since the command was sent.
func (o *Observer) look(p *player, it *item, line []byte) {
	o.sights, o.cone = o.sights[:0], o.cone[:0]
	own := o.tile(p.At)
	stirred := own != nil && own.changed >= it.order.step && len(p.poses) == 0
	if own == nil || stirred || o.dialect.Refills != Yes || o.dialect.Takes == No {
		o.sights, _ = wire.ParseLook(o.sights, line)
	}
	if o.aim(p) {
		for i, at := range o.cone {
			if t := o.tile(at); t.changed < it.order.step && validStock(o.sights[i].Stock) {
				o.glimpse(at, o.sights[i].Stock)
			}
		}
	}
	e := o.emit(view.Look, p, int(p.Facing), p.Level)
	if stirred && len(o.sights) > 0 {
		for r, n := range own.stock {
			if n != view.Unknown && o.sights[0].Stock[r] > n {
				e.Args[Outrun] |= 1 << r
			}
		}
	}
	if p.At == view.Nowhere && !o.out.Mute {
		e.Text = string(line) // It is all that is known of the player's surroundings.
	}
}

// aim finds the tiles of the Look just parsed. It gives up unless the players in
// it are where the GUI has them, which also keeps a server's wrong Look out.
func (o *Observer) aim(p *player) bool {
	if p.At == view.Nowhere || !p.Facing.Valid() || p.Level < 1 || len(p.poses) > 0 || !o.sizeTold {
		return false
	}
	if extra := len(o.sights) - wire.ConeTiles(p.Level); extra < 0 || extra > 1 { // A trailing comma makes one more.
		return false
	}
	mirror := func(at wire.Point) wire.Point {
		if o.dialect.NorthUp == Yes {
			return o.size.Mirror(at)
		}
		return at
	}
	o.cone = o.size.Cone(o.cone, mirror(p.At), p.Facing, p.Level)
	for i := range o.cone {
		if o.cone[i] = mirror(o.cone[i]); o.tile(o.cone[i]).players != o.sights[i].Players {
			return false
		}
	}
	return true
}

func (o *Observer) glimpse(at wire.Point, seen wire.Stock) {
	t := o.tile(at)
	// Less than the GUI has shown is news only from a server that hides Takes.
	if o.watched(o.dialect.Takes) && !seen.Covers(t.stock) || seen != t.stock && o.setting(at) {
		return
	}
	for r := range wire.Resources {
		o.restock(at, r, seen[r])
	}
	t.seen = o.now
}

// setting reports whether a player on a tile has a Set under way, which a Look
// may show before the GUI does.
func (o *Observer) setting(at wire.Point) bool {
	if o.tile(at).players == 0 {
		return false
	}
	return slices.ContainsFunc(o.players, func(p *player) bool {
		if p.At != at {
			return false
		}
		if t := o.talkOf(p); t != nil && !t.Turn.Frozen {
			for cmd := range t.queue() {
				if cmd.Verb == wire.Set {
					return true
				}
			}
		}
		return false
	})
}
