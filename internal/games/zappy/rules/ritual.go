package rules

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

type ritual struct {
	id      int32
	at      wire.Point
	level   int
	caller  game.Player   // Nobody for the console.
	team    int           // The caller's; for the console, that of the first member.
	members []game.Player // Fixed at the start: the caller, then in rising number.
	start   game.Time
	end     timer
}

func (w *World) addRitual(r *ritual) {
	r.end = timer{kind: ritualTimer, ritual: r}
	w.pending = append(w.pending, r)
}

// obstacle returns why so many players of that level cannot rise on a tile, or NoReason.
func (w *World) obstacle(at wire.Point, level, players int) view.Reason {
	switch recipe, exists := wire.RecipeFrom(level, w.settings.Quirks); {
	case !exists || w.nextRitual == maxNumber:
		return view.TopLevel
	case players < recipe.Players:
		return view.FewPlayers
	case !w.tileAt(at).stock.Covers(recipe.Stones):
		return view.FewStones
	}
	return view.NoReason
}

// eligible returns the players of a level on a tile who are in no ritual, in rising number.
func (w *World) eligible(at wire.Point, level int) []*player {
	w.group = slices.DeleteFunc(w.appendCrowd(w.group[:0], at), func(p *player) bool {
		return p.level != level || p.ritual != nil
	})
	return w.group
}

// incant judges a player's Incantation as it reaches the head of the queue. A
// refusal is free, and only the caller learns of it.
func (w *World) incant(caller *player, length game.Time) {
	members := w.eligible(caller.at, caller.level)
	if reason := w.obstacle(caller.at, caller.level, len(members)); reason != view.NoReason {
		w.report(view.RitualRefused, caller, 0, caller.level, len(members), int(reason))
		w.out.Send(caller.conn, "ko\n")
		return
	}
	place := slices.Index(members, caller)
	copy(members[1:], members[:place])
	members[0] = caller
	w.startRitual(caller.id, members, length)
}

func (w *World) startRitual(caller game.Player, members []*player, length game.Time) {
	first := members[0]
	r := &ritual{id: w.nextRitual, at: first.at, level: first.level, caller: caller, team: first.team, start: w.now}
	w.nextRitual++
	w.addRitual(r)
	w.timers.set(&r.end, w.now+length, noLane)
	w.emit(w.ritualEvent(view.RitualStart, r, args(int(r.id), r.level, len(members), 0)))
	for _, p := range members {
		r.members = append(r.members, p.id)
		w.freeze(p, r)
		w.reportMember(view.RitualMember, p, r)
	}
	if w.watched() {
		w.announced(w.pic(w.announce(), r))
	}
	for _, p := range members {
		w.out.Send(p.conn, wire.Underway+"\n")
	}
}

// endRitual checks again: while the ritual ran, a stone may have been taken, and
// a member pushed away or lost.
func (w *World) endRitual(r *ritual) {
	w.pending = slices.DeleteFunc(w.pending, func(other *ritual) bool { return other == r })
	var living, present []*player
	for _, id := range slices.Sorted(slices.Values(r.members)) {
		if p := w.living(int(id)); p != nil {
			if living = append(living, p); p.at == r.at && p.level == r.level {
				present = append(present, p)
			}
		}
	}
	if reason := w.obstacle(r.at, r.level, len(present)); reason == view.NoReason {
		w.elevate(r, present)
	} else {
		w.emit(w.ritualEvent(view.RitualFailed, r, args(int(r.id), r.level, len(present), int(reason))))
		if present = nil; w.watched() {
			w.announced(wire.AppendPie(w.announce(), r.at, 0))
		}
	}
	for _, p := range living {
		if _, rose := slices.BinarySearchFunc(present, p, byNumber); rose {
			w.out.End(notice(w.out.Begin(p.conn), "Current level: ", p.level))
		} else {
			w.out.Send(p.conn, "ko\n")
			w.reportMember(view.RitualMissed, p, r)
		}
		w.thaw(p)
	}
	for _, p := range present {
		w.checkWin(p)
	}
	// Queues restart only after all members are free, because a waiting Incantation counts free players.
	for _, p := range living {
		w.advance(p)
	}
}

// elevate uses up the ritual's stones, and raises the members who are present.
func (w *World) elevate(r *ritual, present []*player) {
	w.emit(w.ritualEvent(view.RitualEnd, r, args(int(r.id), r.level, len(present), 0)))
	recipe, _ := wire.RecipeFrom(r.level, w.settings.Quirks)
	for stone, amount := range recipe.Stones {
		if amount > 0 {
			left := w.change(r.at, wire.Resource(stone), -amount)
			w.emit(w.ritualEvent(view.Consume, r, args(stone, left, int(-amount), int(r.id))))
		}
	}
	for _, p := range present {
		w.changeLevel(p, p.level+1)
		w.report(view.Level, p, p.level, r.level, int(r.id), 0)
	}
	if w.watched() {
		b := w.announce()
		for _, p := range present {
			b = plv(b, p)
		}
		w.announced(w.bct(wire.AppendPie(b, r.at, 1), r.at))
	}
}

func (w *World) ritualEvent(kind string, r *ritual, args [4]int32) game.Event {
	e := nobodys(kind, r.at, args)
	e.Player, e.Team = r.caller, w.settings.Teams[r.team]
	return e
}

func (w *World) reportMember(kind string, p *player, r *ritual) {
	e := w.event(kind, p, args(int(r.id), r.level, 0, 0))
	e.Other = r.caller
	w.emit(e)
}
