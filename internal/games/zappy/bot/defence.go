package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	// maxPushes in quick succession mean that a rival is driving the team along.
	maxPushes       = 3
	pushSpan  units = 5 * step
	warTime   units = 600
)

func (b *Bot) onKeeperPushed() {
	k := &b.keeper
	if b.now-k.pushedAt > pushSpan {
		k.pushes = 0
	}
	k.pushes++
	k.pushedAt, k.warUntil = b.now, b.now+warTime
}

// returnToNest brings the keeper home. Climbers that were ejected in a ritual
// cannot walk, but it still counts if they are back by its end: so it pushes them.
func (b *Bot) returnToNest() bool {
	switch k := &b.keeper; {
	case b.atNest():
		return false
	case k.pushes >= maxPushes:
		k.pushes = 0
		b.abandonNest()
	case b.now-k.pushedAt > wire.RitualUnits:
		b.goHome()
	case !b.fresh():
		b.look()
	case b.here().players < wire.Winners-1:
		b.goHome()
	default:
		p := b.pose
		for verb := p.toward(b.nest.at); verb != wire.Forward; verb = p.toward(b.nest.at) {
			p = p.after(verb)
			b.do(verb)
		}
		b.do(wire.Eject)
		b.do(wire.Forward)
		b.look()
	}
	return true
}

// abandonNest steps off the line along which the keeper was pushed, and starts a new nest.
func (b *Bot) abandonNest() {
	aside := wire.Point{X: b.at.X + 2, Y: b.at.Y}
	if abs(b.at.X-b.nest.at.X) > abs(b.at.Y-b.nest.at.Y) {
		aside = wire.Point{X: b.at.X, Y: b.at.Y + 2}
	}
	b.walk(aside, maxBatch)
	b.look()
	b.nest.forget()
	b.chief.rallying, b.chief.owed, b.chief.since = false, true, b.now-siteTime
}

// retaliate has a fetcher scatter the nest of a rival, once its own team has
// been pushed about. A team that is left in peace never ejects anybody else.
func (b *Bot) retaliate() bool {
	f := &b.fetcher
	if !b.nest.sure {
		return false
	}
	if t := b.foreignNest(); t != nil {
		f.rivalAt, f.knowsRival = t.at, true
	}
	rested := f.raidedAt == 0 || b.now-f.raidedAt > wire.RitualUnits
	if !b.member.call.has(war) || !f.knowsRival || !rested || b.food() < ritualFood {
		return false
	}
	switch {
	case b.at != f.rivalAt:
		b.walk(f.rivalAt, maxBatch)
	case !b.fresh():
	case b.here().players >= crowd && !b.sameTile(b.at, b.nest.at):
		f.raidedAt = b.now
		b.do(wire.Eject)
	default:
		f.knowsRival = false
	}
	b.look()
	return true
}
