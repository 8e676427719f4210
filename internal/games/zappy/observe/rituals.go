package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

func (o *Observer) ritualStarts(line *wire.GUILine) bool {
	if len(line.Members) > maxPlayers || !o.admits(line.At) {
		return false
	}
	var members []*player
	for _, id := range line.Members {
		if p := o.mention(id); p != nil && !slices.Contains(members, p) {
			members = append(members, p)
		}
	}
	level := o.ritualLevel(line.Level, members)
	if len(members) == 0 || level < 1 || level >= wire.MaxLevel {
		return false
	}
	for _, p := range members {
		o.shown(p, aboutNotice)
		if p.Level = level; p.At == view.Nowhere {
			o.place(p, line.At)
			o.sighted(p)
		}
	}
	// The server found the stones there, so a refill has brought those that we lack.
	// Only a server that needs sibur at level 2 proves anything about it.
	recipe, _ := wire.RecipeFrom(level, o.dialect.NoSibur != No)
	for r, need := range recipe.Stones {
		if have := o.tile(line.At).stock[r]; have != view.Unknown && have < need && o.dialect.Refills != Yes {
			o.restock(line.At, wire.Resource(r), need)
		}
	}
	o.begin(line.At, level, o.caller(members), members)
	return true
}

// ritualLevel returns the level before a ritual, whichever its pic gives.
func (o *Observer) ritualLevel(given int, members []*player) int {
	for _, p := range members {
		if p.Level == given || p.Level == given-1 && o.dialect.PicNewLevel != No && p.Level != view.Unknown {
			return p.Level
		}
	}
	if o.dialect.PicNewLevel == Yes {
		return given - 1
	}
	return given
}

// caller returns the member whose Incantation began a ritual, or nil if nothing tells.
func (o *Observer) caller(members []*player) *player {
	if len(members) == 1 || o.dialect.CallerFirst == Yes {
		return members[0]
	}
	var caller *player
	var best int64
	nearest := wire.QueueLimit
	for _, p := range members {
		t := o.talkOf(p)
		if t == nil {
			continue
		}
		// Replies to the commands before it may not have been read yet.
		call, ahead := t.nextCall()
		if call >= 0 && (ahead < nearest || ahead == nearest && call < best) {
			caller, best, nearest = p, call, ahead
		}
	}
	if caller == nil && !slices.IsSortedFunc(members, byNumber) {
		return members[0]
	}
	return caller
}

func byNumber(a, b *player) int { return int(a.ID) - int(b.ID) }

func (o *Observer) begin(at wire.Point, level int, caller *player, members []*player) {
	// A server that never ends its rituals must not keep their members frozen.
	const overdue = 10 * wire.RitualUnits * wire.Unit
	for len(o.rituals) >= maxRituals || len(o.rituals) > 0 && o.timed && o.now-o.rituals[0].Start > overdue {
		o.release(0)
	}
	r := view.Ritual{ID: o.begun, At: at, Level: level, Caller: game.Nobody, Start: o.after(0), End: o.after(wire.RitualUnits)}
	o.begun = (o.begun + 1) % (1 << 30)
	slices.SortFunc(members, byNumber)
	if i := slices.Index(members, caller); i >= 0 {
		r.Caller, members = caller.ID, slices.Insert(slices.Delete(members, i, i+1), 0, caller)
	}
	for _, p := range members {
		r.Members = append(r.Members, p.ID)
		p.Frozen, p.Ritual, p.risen = true, r.ID, false
	}
	o.rituals = append(o.rituals, r)
	count := len(members)
	if at == view.Nowhere {
		count = view.Unknown
	}
	o.emitRitual(view.RitualStart, r, r.ID, level, count)
	for _, p := range members {
		o.emit(view.RitualMember, p, r.ID, level).Other = r.Caller
	}
}

func (o *Observer) emitRitual(kind string, r view.Ritual, args ...int) {
	e := o.emit(kind, o.player(r.Caller), args...)
	e.Player, e.Place = r.Caller, view.PlaceOf(r.At)
}

// release ends the ritual at that index, and returns it and its living members.
func (o *Observer) release(i int) (r view.Ritual, members []*player) {
	r = o.rituals[i]
	o.rituals = slices.Delete(o.rituals, i, i+1)
	for _, id := range r.Members {
		if p := o.player(id); p != nil && p.Frozen && p.Ritual == r.ID {
			p.Frozen, p.Ritual = false, 0
			members = append(members, p)
		}
	}
	return r, members
}

// ending returns the index of the ritual that a pie for that tile ends, or -1.
func (o *Observer) ending(at wire.Point) int {
	const stale = 2 * wire.RitualUnits * wire.Unit
	tests := [...]func(r view.Ritual) bool{
		func(r view.Ritual) bool { return r.At == at && (!o.timed || o.now-r.Start < stale+o.span(lag)) },
		func(r view.Ritual) bool { return r.At == at },
		func(r view.Ritual) bool { // Some servers give the tile that the caller was pushed to.
			p := o.player(r.Members[0])
			return p != nil && p.At == at && o.timed && o.now-r.Start > (wire.RitualUnits-wire.RefillUnits)*wire.Unit
		},
	}
	for _, test := range tests {
		if i := slices.IndexFunc(o.rituals, test); i >= 0 {
			return i
		}
	}
	return -1
}

func (o *Observer) ritualEnds(line *wire.GUILine) bool {
	if !o.admits(line.At) {
		return false
	}
	i, repeated := o.ending(line.At), o.lastPie == line.At
	if o.lastPie = line.At; i < 0 {
		if !repeated {
			o.unseenRitualEnds(line)
		}
		return !repeated
	}
	for _, id := range o.rituals[i].Members {
		if p := o.player(id); p != nil {
			o.shown(p, aboutResult)
		}
	}
	if i = o.ending(line.At); i < 0 {
		return true
	}
	r, members := o.release(i)
	announced := slices.ContainsFunc(members, func(p *player) bool { return p.risen })
	success := o.dialect.Succeeded(line.Text, r.Level)
	announced = announced && success // Then it is known who rose.
	var present, missed []*player
	for _, p := range members {
		if announced && p.risen || !announced && p.At == r.At {
			present = append(present, p)
		} else {
			missed = append(missed, p)
		}
	}
	if success {
		o.succeed(r, present)
		o.handled = r.At
	} else {
		o.emitRitual(view.RitualFailed, r, r.ID, r.Level, len(present), int(o.shortfall(r.At, r.Level, len(present))))
		missed = members
	}
	for _, p := range missed {
		o.emit(view.RitualMissed, p, r.ID, r.Level).Other = r.Caller
	}
	return true
}

// unseenRitualEnds reports the end of a ritual that began before the GUI listened.
func (o *Observer) unseenRitualEnds(line *wire.GUILine) {
	kind := view.RitualFailed
	if o.dialect.Succeeded(line.Text, view.Unknown) {
		kind = view.RitualEnd
	}
	o.emit(kind, nil, view.Unknown, view.Unknown, view.Unknown).Place = view.PlaceOf(line.At)
}

func (o *Observer) succeed(r view.Ritual, risers []*player) {
	o.emitRitual(view.RitualEnd, r, r.ID, r.Level, len(risers))
	recipe, _ := wire.RecipeFrom(r.Level, o.dialect.NoSibur == Yes)
	for res, need := range recipe.Stones {
		if need == 0 {
			continue
		}
		left := view.Unknown
		if t := o.tile(r.At); t != nil && t.stock[res] != view.Unknown {
			o.restock(r.At, wire.Resource(res), max(t.stock[res], need))
			t.stock[res] -= need
			left, t.changed = int(t.stock[res]), o.step
		}
		o.emitRitual(view.Consume, r, res, left, int(-need), r.ID)
	}
	for _, p := range risers {
		o.rise(p, r.Level+1, r.ID)
	}
}

// shortfall returns the first condition of a ritual that is known not to hold.
func (o *Observer) shortfall(at wire.Point, level, players int) view.Reason {
	recipe, exists := wire.RecipeFrom(level, o.dialect.NoSibur == Yes)
	t := o.tile(at)
	switch {
	case level == wire.MaxLevel:
		return view.TopLevel
	case !exists || t == nil:
		return view.NoReason
	case players < recipe.Players:
		return view.FewPlayers
	}
	for r, need := range recipe.Stones {
		if t.stock[r] != view.Unknown && t.stock[r] < need {
			return view.FewStones
		}
	}
	return view.NoReason
}
