package bot

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// units is a time or a duration, in time units.
type units int64

const (
	longAgo units = -1 << 40
	step    units = 7 // What most commands cost.

	// maxBatch leaves one place in the server's queue for the closing Look or
	// Inventory, and one for a server that counts the queue differently.
	maxBatch = wire.QueueLimit - 2
)

// A pose is a tile and a facing. Every player is born on (0, 0) facing north in
// a frame of its own, which does not wrap. So a server's axes do not matter.
type pose struct {
	at     wire.Point
	facing wire.Facing
}

func (p pose) offset(ahead, right int) wire.Point {
	dx, dy := p.facing.Absolute(ahead, right)
	return wire.Point{X: p.at.X + dx, Y: p.at.Y + dy}
}

func (p pose) relative(to wire.Point) (ahead, right int) {
	return p.facing.Relative(to.X-p.at.X, to.Y-p.at.Y)
}

func (p pose) after(verb wire.Verb) pose {
	switch verb {
	case wire.Forward:
		p.at = p.offset(1, 0)
	case wire.Right:
		p.facing = p.facing.Right()
	case wire.Left:
		p.facing = p.facing.Left()
	default:
	}
	return p
}

// toward returns the first command of a shortest walk to another tile.
func (p pose) toward(to wire.Point) wire.Verb {
	switch ahead, right := p.relative(to); {
	case ahead > 0:
		return wire.Forward
	case right < 0:
		return wire.Left
	}
	return wire.Right
}

// commandsTo counts the commands of that walk.
func (p pose) commandsTo(to wire.Point) int {
	ahead, right := p.relative(to)
	n := abs(ahead) + abs(right)
	switch {
	case ahead < 0:
		n += 2
	case right != 0:
		n++
	}
	return n
}

func abs(n int) int { return max(n, -n) }

func distance(a, b wire.Point) int { return abs(a.X-b.X) + abs(a.Y-b.Y) }

// A body sends commands and keeps track of what they did.
//
// Commands go in batches that end with a Look or an Inventory. Those replies
// cannot be mistaken for any other, so a stray or missing "ko" confuses one
// batch at most.
type body struct {
	link game.Link
	size wire.Size

	pose          // After the commands answered so far.
	planned pose  // After those still pending too.
	now     units // The cost of all that the player has done.
	level   int   // Never falls.
	pocket  wire.Stock
	memory  memory

	pending   []wire.Command
	counted   bool  // An Inventory has been read.
	countedAt units // When the last one was.
	// lastMeal is the food count that is as good as none: 1 where the server
	// counts the food being eaten, as it may if the player was not seen newborn.
	lastMeal int32

	frozen   bool
	frozenAt units
	risen    bool // The level has changed since a role last cleared this.

	line   []byte
	sights []wire.Sight
}

func newBody() body {
	origin := pose{facing: wire.North}
	b := body{pose: origin, planned: origin, level: 1, countedAt: longAgo}
	b.pocket[wire.Food] = wire.StartingFood
	return b
}

// food returns the whole meals that the player is sure to have left.
func (b *body) food() int32 { return b.pocket[wire.Food] - b.lastMeal }

func (b *body) room() int { return maxBatch - len(b.pending) }

func (b *body) send(cmd wire.Command) {
	b.line = append(b.line[:0], cmd.String()...)
	b.queue(cmd)
}

func (b *body) queue(cmd wire.Command) {
	if len(b.pending) == 0 {
		b.planned = b.pose
	}
	b.planned = b.planned.after(cmd.Verb)
	b.pending = append(b.pending, cmd)
	b.link.Send(b.line)
}

func (b *body) do(verb wire.Verb) { b.send(wire.Command{Verb: verb}) }

func (b *body) broadcast(word []byte) {
	b.line = append(append(b.line[:0], "Broadcast "...), word...)
	b.queue(wire.Command{Verb: wire.Broadcast})
}

// move takes or sets as many of the items as fit in the batch, and reports
// whether there was any. It starts with the rarest.
func (b *body) move(verb wire.Verb, items wire.Stock) bool {
	before := len(b.pending)
	for r, n := range slices.Backward(items[:]) {
		for range min(int(n), b.room()) {
			b.send(wire.Command{Verb: verb, Object: wire.Resource(r)})
		}
	}
	return len(b.pending) > before
}

// walk heads for a tile with at most limit commands, and reports whether they reach it.
func (b *body) walk(to wire.Point, limit int) bool {
	if len(b.pending) == 0 {
		b.planned = b.pose
	}
	for n := min(limit, b.room()); n > 0 && b.planned.at != to; n-- {
		b.do(b.planned.toward(to))
	}
	return b.planned.at == to
}

// look ends the batch with a Look, after an Inventory if the food count is old.
func (b *body) look() {
	stale := units(wire.FoodUnits)
	if b.food() <= 5 {
		stale = 4 * step
	}
	if b.counted && b.now-b.countedAt > stale && b.room() > 0 {
		b.do(wire.Inventory)
	}
	b.do(wire.Look)
}

// endBatch adds the cheapest closing command, unless the batch has one.
func (b *body) endBatch() {
	if n := len(b.pending); n == 0 || !closes(b.pending[n-1].Verb) {
		b.do(wire.Inventory)
	}
}

func closes(verb wire.Verb) bool { return verb == wire.Look || verb == wire.Inventory }

// running returns the verb that the server is working on.
func (b *body) running() wire.Verb {
	if len(b.pending) == 0 {
		return wire.NoVerb
	}
	return b.pending[0].Verb
}

// pop accounts for the oldest pending command.
func (b *body) pop(ok bool) wire.Command {
	cmd := b.pending[0]
	b.pending = slices.Delete(b.pending, 0, 1)
	if cmd.Verb != wire.Incantation { // A ritual is counted when it starts.
		b.now += units(cmd.Cost())
	}
	b.pose = b.after(cmd.Verb)
	ground, held := &b.here().stock[cmd.Object], &b.pocket[cmd.Object]
	switch {
	case cmd.Verb == wire.Take && ok:
		*ground, *held = max(*ground-1, 0), *held+1
	case cmd.Verb == wire.Take:
		*ground = 0
	case cmd.Verb == wire.Set && ok:
		*ground, *held = *ground+1, max(*held-1, 0)
	case cmd.Verb == wire.Set:
		*held = 0
	}
	return cmd
}

// settle takes an "ok" or a "ko", and returns the command that it answers. That
// is none if the running command cannot have this answer.
func (b *body) settle(ok bool) wire.Command {
	switch b.running() {
	case wire.NoVerb:
		return wire.Command{}
	case wire.Look, wire.Inventory:
		// This ends a ritual that the player was not told of, or the server has
		// refused the closing command. The answer to one more tells which.
		if last := len(b.pending) - 1; !ok && last < wire.QueueLimit-1 && closes(b.pending[last].Verb) {
			b.do(wire.ConnectNbr)
		}
		return wire.Command{}
	case wire.Forward, wire.Right, wire.Left:
		if !ok {
			return wire.Command{}
		}
	case wire.Incantation:
		if ok {
			return wire.Command{}
		}
	default:
	}
	return b.pop(ok)
}

// answered drops the pending commands up to the first with this verb, and
// reports whether there was one.
func (b *body) answered(verb wire.Verb) bool {
	i := slices.IndexFunc(b.pending, func(c wire.Command) bool { return c.Verb == verb })
	for range i + 1 {
		b.pop(true)
	}
	return i >= 0
}

// list matches a bracketed reply with the next Look or Inventory, and reports
// whether it is of the kind asked for. An odd list must not leave the player
// waiting for ever.
func (b *body) list(kind wire.Verb) bool {
	i := slices.IndexFunc(b.pending, func(c wire.Command) bool { return closes(c.Verb) })
	if i < 0 {
		return false
	}
	asked := b.pending[i].Verb
	return b.answered(asked) && asked == kind
}

func (b *body) count(line []byte) {
	if !b.list(wire.Inventory) {
		return
	}
	if stock, ok := wire.ParseInventory(line); ok {
		for r, n := range stock {
			b.pocket[r] = min(max(n, 0), maxPile)
		}
	}
	if !b.counted && (b.level > 1 || b.pocket != wire.Stock{wire.Food: wire.StartingFood}) {
		b.lastMeal = 1
	}
	b.counted, b.countedAt = true, b.now
}

func (b *body) see(line []byte) {
	if !b.list(wire.Look) {
		return
	}
	b.sights, _ = wire.ParseLook(b.sights[:0], line)
	// The cone tells the level of a player that was handed over, or not told that it rose.
	for b.level < wire.MaxLevel && len(b.sights) >= wire.ConeTiles(b.level+1) {
		if b.counted {
			b.rise(b.level + 1)
		} else {
			b.level++
		}
	}
	for i, sight := range b.sights[:min(len(b.sights), wire.ConeTiles(b.level))] {
		b.memory.note(b.offset(wire.ConeOffset(i)), sight, b.now)
	}
}

// here returns what the player remembers of its own tile.
func (b *body) here() *tile { return b.memory.at(b.at) }

// fresh reports whether the player has just looked at its own tile.
func (b *body) fresh() bool { return b.now-b.here().seenAt <= 2 }

// pushed follows an ejection that came from direction k.
func (b *body) pushed(k int) {
	ahead, right := wire.Bearing(k)
	b.at = b.offset(-ahead, -right)
}

func (b *body) freeze() {
	if b.running() == wire.Incantation {
		b.pop(true)
	}
	b.now += wire.RitualUnits
	b.frozen, b.frozenAt = true, b.now
}

func (b *body) thaw() {
	b.frozen, b.countedAt = false, longAgo
}

func (b *body) rise(level int) {
	if level <= b.level || level > wire.MaxLevel {
		b.thaw()
		return
	}
	if !b.frozen { // Some servers tell only the caller that a ritual has begun.
		b.freeze()
	}
	b.thaw()
	b.level, b.risen = level, true
	b.here().stock = minus(b.here().stock, recipe(level-1).Stones)
}

// stillFrozen reports whether a ritual is under way, in which a server may let
// the running command finish. It stops believing so once any ritual would be over.
func (b *body) stillFrozen() bool {
	if b.frozen && b.now-b.frozenAt > wire.RitualUnits {
		b.thaw()
	}
	return b.frozen
}
