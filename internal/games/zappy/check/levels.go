package check

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/wire"
)

var (
	bornHigh      = breaks(ruleJoinSpawn, "a new player is not at level 1")
	riseNotKept   = breaks(ruleRitualEnd, "a player does not have the level that its rituals gave it")
	wrongNewLevel = breaks(ruleRitualEnd, "Current level is not the level that the player then has")
	winsTooSoon   = breaks(ruleEndWin, "seg names a team that lacks six players at level 8")
	winUntold     = breaks(ruleEndWin, "a team has six players at level 8, and no seg comes")
)

func (w *world) widenLevel(p *player) func(m *memory, at *when) {
	return func(m *memory, at *when) {
		// A player may rise unseen where no GUI tells of rituals, and only their callers are told.
		unseen := !w.told(at.to) && !w.watched(at) || m.claim.at.from < w.from && !w.untouched || !p.linked() && p.conn != 0 || w.known(ritualUntold, endUntold)
		if unseen && (p.conn == 0 || w.known(membersUntold) || w.gui == 0 || m.claim.at.from < w.from) || p.conn != 0 && p.hello == nil && w.mayPrecedeLog(p, m.claim.at.from) {
			m.high[0] = unlimited
		}
		if w.cuedAfter(m.claim.line, at.to, cueLevel) {
			m.amount = single(1, unlimited)
		}
	}
}

func (w *world) judgeLevel(p *player, now *claim) {
	if w.cued(now.at.from, now.at.to, cueLevel) {
		p.level.memories = nil
	}
	fits := w.compare(&p.level, now, gauge{widen: w.widenLevel(p), name: func(wire.Resource) string { return " as the level" }})
	if fits && now.low[0] == wire.MaxLevel && !p.crowned && !w.blamed(now.by) {
		w.crown(p, now)
	}
}

// levelAt returns the levels that a player may have had at a moment.
func (w *world) levelAt(p *player, at *when) (low, high int) {
	low, high = 1, wire.MaxLevel
	for m := range p.level.earlier(at) {
		if w.widenLevel(p)(m, at); !w.blamed(m.claim.by) {
			low, high = max(low, int(m.low[0])), min(high, int(m.high[0]))
		}
	}
	if low > high || w.blamed(byRise) {
		return 1, wire.MaxLevel
	}
	return low, high
}

// crowned counts the players of a team that surely have the last level, and those that may.
func (w *world) crowned(team string, at *when) (surely, maybe int) {
	for _, p := range w.living {
		if low, high := w.levelAt(p, at); !p.gone.before(&when{from: at.from - w.lag}) && (p.team == team || p.team == "") {
			surely += count(low == wire.MaxLevel && p.team == team && p.id >= 0 && p.gone.from > at.from-w.lag)
			maybe += count(high == wire.MaxLevel)
		}
	}
	return surely, maybe
}

func (w *world) judgeWin(g *sign) {
	at := when{from: g.at.to + w.lag, to: g.at.to + w.lag}
	switch surely, maybe := w.crowned(g.text, &when{from: g.at.from, to: at.to}); {
	case w.style.Flags.Duration > 0 || w.follows(winsTooSoon, wrongTeamTold):
	case maybe < wire.Winners && w.rosterKnown():
		w.fail(winsTooSoon, g.line, fmt.Sprint(wire.Winners), fmt.Sprintf("%d, in %s", maybe, quoted(g.line.Text)))
	case maybe >= wire.Winners && (surely > 0 || w.crowning):
		w.pass(ruleEndWin)
	}
}

// crown notes a player at the last level, and checks that its team's sixth ends the game.
func (w *world) crown(p *player, now *claim) {
	p.crowned = true
	n := 0
	for _, other := range w.living {
		n += count(other.crowned && other.team == p.team && other.id >= 0 && other.gone.from > now.at.from-w.lag)
	}
	if n >= wire.Winners && p.team != "" && w.told(now.at.to) && w.over > now.at.to+w.patience && !w.garbled[wire.Seg] && w.found[winUntold].count == 0 {
		w.fail(winUntold, now.line, quoted("seg "+p.team), "none")
	}
}
