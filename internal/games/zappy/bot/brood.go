package bot

import "example.com/rewind/internal/games/zappy/wire"

// chooseRole chooses the role of a player that asks to join a keeper.
func (b *Bot) chooseRole(a applicant) role {
	walkersWelcome := b.now-b.team.shortAt > recruitTime
	expendable := a.flags&hatched != 0
	switch {
	case a.level > 2, b.census().plan().recruits > 0 && b.team.plan.recruits > 0 && (a.native || walkersWelcome):
		return climber
	case expendable && a.native && b.missingDonors() > 0 && b.fetchers() >= min(2, b.wantedFetchers()):
		return donor
	case !expendable, a.native && b.fetchers() < b.wantedFetchers():
		return fetcher
	case !a.native && b.team.count(func(m *mate) bool { return m.role == fetcher }) < maxFetchers:
		return fetcher
	}
	return donor
}

// fetchers counts those that work near the nest.
func (b *Bot) fetchers() int {
	return b.team.count(func(m *mate) bool { return m.role == fetcher && m.native })
}

func (b *Bot) wantedFetchers() int {
	if b.held().Covers(stonesLeft(b.team.plan.level)) && b.now >= b.keeper.warUntil {
		return 0
	}
	return nativeFetchers
}

func (b *Bot) missingDonors() int {
	hungry := b.team.count(func(m *mate) bool { return m.role == climber && m.flags&fed == 0 })
	lack := max(nestFoodPerClimber*hungry, lowNestFood) - int(b.memory.at(b.nest.at).stock[wire.Food])
	return max((lack+wire.StartingFood-1)/wire.StartingFood-b.team.count(func(m *mate) bool { return m.role == donor }), 0)
}

// missing counts the players that the team lacks. Climbers come first, with one
// fetcher to start on the second ritual's stones.
func (b *Bot) missing() int {
	fetchers := max(b.wantedFetchers()-b.fetchers(), 0)
	if recruits := b.team.plan.recruits; recruits > 0 {
		return recruits + min(fetchers, 1)
	}
	return fetchers + b.missingDonors()
}

// breed lays an egg if the team lacks a player.
func (b *Bot) breed() bool {
	k := &b.keeper
	if b.missing() == 0 {
		return false
	}
	k.failedForks++
	k.awaited, k.helpers = 1+k.helpers, 0
	k.dueAt = b.now + units(wire.Fork.Cost()) + hatchTime
	b.do(wire.Fork)
	if k.probing = !k.probed; k.probing {
		b.do(wire.ConnectNbr)
	}
	return true
}

// onSlots takes the answer to the keeper's first Connect_nbr. Eggs hatch at
// random, so the nest is sure to get the next player only once no other egg is
// left. Where there are too many to fill, the team plays as solo players do.
func (b *Bot) onSlots(free int) {
	k := &b.keeper
	if b.role != keeper || !k.probing {
		return
	}
	k.probed, k.probing = true, false
	if free > maxDrain {
		b.becomeCaptain()
		b.spawn(max(b.census().plan().recruits-len(b.chief.applicants), 0))
		return
	}
	k.awaited, k.lent = max(free, 0), min(max(free-1, 0), wire.Winners-1)
	b.spawn(free)
}

// repaySlots lays up to so many eggs for the processes that the user starts late,
// whose slots the keeper has filled.
func (b *Bot) repaySlots(most int) bool {
	k := &b.keeper
	if k.repaid >= min(k.lent, most) {
		return false
	}
	k.repaid++
	b.do(wire.Fork)
	b.do(wire.ConnectNbr) // So that no connection is opened for this egg.
	return true
}
