package diagnose

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	maxStretches = 1024 // Kept for one team.
	maxGone      = 24   // Dead players kept for one team: the first few and the latest.
)

// A team is what we remember of one.
type team struct {
	name    string
	began   moment // Its first player's arrival.
	living  []*player
	gone    []*player // Donors are left out.
	joined  int
	eggs    int    // Or view.Unknown.
	counted moment // When a player was last told that number.
	changed moment // The latest change since its lack was worked out.

	stretches []stretch     // The last one is still open.
	budget    [causes]int64 // Of the closed stretches.
	waited    [causes]int64 // The same since the latest advance, by what the ritual lacked.

	// An advance is a rise that brings the team further than it has ever been.
	record   int
	advanced moment
	rises    int
	pace     int64 // The time between its last two advances.
	slowest  wait  // The longest time between two advances.
	hatched  moment
	emptied  moment  // When it last had nobody left.
	setback  *player // Whose loss the team has not made up for.
	lost     *player // The latest loss since the lack was worked out.
	shortage moment  // Since when it is short of players,
	sixth    *player // and whose loss began that, if any.
	stocked  moment  // Since when it carries the stones of all the rituals to come.

	sent     [wire.Verbs]int64 // What its players did or tried.
	refusals refusals          // In the whole game,
	lately   refusals          // and since the latest advance.
	broken   []failure         // The rituals that failed since the latest advance; the latest few.
	pile     *tile             // Where it last set a stone.
	lastTook [wire.Resources]moment

	calling
	habits habits
	aims   [2]aim // At food, and at stones.
}

// A stretch is a period with one cause. Its details are those of its last moment.
type stretch struct {
	lack
	from, asOf moment
}

// A wait is the time between two advances.
type wait struct {
	from, to moment
	level    int // Of the ritual that ended it.
	waited   [causes]int64
	stocked  moment
}

func (w *wait) length() int64 { return w.to.time - w.from.time }

// team returns the team of that name, or nil if there are too many.
func (s *Study) team(name string) *team {
	if i := slices.IndexFunc(s.teams, func(t *team) bool { return t.name == name }); i >= 0 {
		return s.teams[i]
	}
	if len(s.teams) == maxTeams {
		return nil
	}
	t := &team{name: name, eggs: view.Unknown}
	s.teams = append(s.teams, t)
	return t
}

func (t *team) admit(p *player, now moment) {
	if !t.began.happened() {
		t.began, t.advanced = now, now
	}
	t.living, t.joined, t.hatched = append(t.living, p), t.joined+1, now
}

func (s *Study) eggsChanged(e *game.Event) {
	for _, t := range s.teams {
		change := 0
		if e.Kind == view.EggLaid && t.name == e.Team {
			change = 1
		}
		s.countEggs(t, change)
	}
}

// countEggs asks the world for a team's eggs. Where a capture does not say whose the
// starting eggs are, it counts on from what the team's players were last told.
func (s *Study) countEggs(t *team, change int) {
	before := t.eggs
	i := slices.Index(s.world.Teams(), t.name)
	switch eggs := s.world.Slots(i); {
	case eggs != view.Unknown && i >= 0:
		t.eggs = eggs
	case t.eggs != view.Unknown && change > 0:
		t.eggs += change
	}
	if t.eggs != before && t.began.happened() {
		t.changed = s.now
	}
}

// toldEggs takes a count of free slots. Counts that were sent to different players at
// about the same time can be read in any order, and the lowest is then the latest.
func (t *team) toldEggs(eggs int, now moment) {
	const lag = 40
	if t.eggs != view.Unknown && now.time-t.counted.time <= lag {
		eggs = min(eggs, t.eggs)
	}
	if t.counted = now; eggs != t.eggs && t.began.happened() {
		t.changed = now
	}
	t.eggs = eggs
}

// progress measures how far the team has come: its top level, and then the levels of the
// players that its next ritual needs.
func (t *team) progress() int {
	var heads [wire.MaxLevel + 1]int
	top := 0
	for _, p := range t.living {
		level := min(max(p.level, 1), wire.MaxLevel)
		heads[level]++
		top = max(top, level)
	}
	recipe, _ := wire.RecipeFrom(min(top, wire.MaxLevel-1), false)
	score, wanted := 100*top, recipe.Players
	for level := top; level > 1; level-- {
		n := min(heads[level], wanted)
		score, wanted = score+n*(level-1), wanted-n
	}
	return score
}

func (t *team) rose(p *player, now moment) {
	if !slices.ContainsFunc(t.living, func(other *player) bool { return other.level > p.level }) {
		p.behind = lapse{}
	}
	progress := t.progress()
	if progress < t.record || progress == t.record && t.setback == nil {
		return
	}
	if t.record, t.setback = progress, nil; t.rises > 0 && now.time == t.advanced.time {
		t.advanced = now // Another member of the same ritual.
		return
	}
	t.close(now)
	w := wait{from: t.advanced, to: now, level: p.level - 1, waited: t.waited, stocked: t.stocked}
	if w.length() > t.slowest.length() {
		t.slowest = w
	}
	if t.rises > 0 {
		t.pace = w.length()
	}
	t.advanced, t.rises, t.waited, t.broken = now, t.rises+1, [causes]int64{}, nil
	t.calling, t.lately, t.stocked = calling{}, refusals{}, moment{}
	t.cutAll(now)
}

func (t *team) lose(p *player) {
	if t.changed = p.ended; len(t.living) == 0 {
		t.emptied = p.ended
	}
	if !p.donor() || p.level > 1 {
		if len(t.gone) == maxGone {
			// The least important of the older ones makes room.
			older := t.gone[maxGone/4 : maxGone*3/4]
			least := slices.MinFunc(older, func(a, b *player) int { return a.level - b.level })
			t.gone = slices.DeleteFunc(t.gone, func(gone *player) bool { return gone == least })
		}
		t.gone = append(t.gone, p)
	}
	if t.lost == nil {
		t.lost = p
	}
	if t.setback == nil && (len(t.living) == 0 || p.level > 1 && t.progress() < t.record) {
		t.setback = p
		t.cutAll(p.ended)
	}
}

func (t *team) cutAll(now moment) {
	for _, p := range t.living {
		p.cut(now)
	}
}

func (t *team) noteStock(carried wire.Stock, level int, now moment) {
	if !t.stocked.happened() && carried.Covers(stillNeeded[level]) {
		t.stocked = now
	}
}

// enter notes what the team lacks from that moment on.
func (t *team) enter(l lack, now moment) {
	switch {
	case !l.short:
		t.shortage, t.sixth = moment{}, nil
	case !t.shortage.happened():
		if t.shortage, t.sixth = now, t.lost; t.sixth != nil {
			t.shortage = t.sixth.ended
		}
	}
	if t.lost = nil; t.setback != nil && len(t.living) > 0 && t.record == 0 {
		t.setback = nil // A new player has replaced one who had not risen either.
	}
	if n := len(t.stretches); n > 0 {
		if last := &t.stretches[n-1]; last.like(&l) {
			last.lack, last.asOf = l, now
			return
		}
	} else {
		now.time = t.began.time
	}
	t.close(now)
	if n := len(t.stretches); n > 0 {
		t.stretches[n-1] = stretch{lack: l, from: now, asOf: now}
		return
	}
	t.stretches = append(t.stretches, stretch{lack: l, from: now, asOf: now})
}

// close ends the open stretch, and opens another like it.
func (t *team) close(now moment) {
	if len(t.stretches) == 0 {
		return
	}
	last := t.stretches[len(t.stretches)-1]
	length := now.time - last.from.time
	if length <= 0 {
		return
	}
	t.budget[last.blocker()] += length
	t.waited[last.cause] += length
	if len(t.stretches) >= maxStretches {
		t.stretches = thin(t.stretches)
	}
	t.stretches = append(t.stretches, stretch{lack: last.lack, from: now, asOf: now})
}

// thin halves a list of stretches. Each pair of short neighbours takes the cause of the
// longer one.
func thin(stretches []stretch) []stretch {
	last := len(stretches) - 1
	pairs := make([]int64, last-1)
	for i := range pairs {
		pairs[i] = stretches[i+2].from.time - stretches[i].from.time
	}
	limit := slices.Sorted(slices.Values(pairs))[len(pairs)*3/4]
	kept := stretches[:0]
	for i := 0; i <= last; i++ {
		st := stretches[i]
		if i < len(pairs) && pairs[i] <= limit {
			if next := stretches[i+1]; 2*(next.from.time-st.from.time) < pairs[i] {
				st.lack, st.asOf = next.lack, next.asOf
			}
			i++
		}
		kept = append(kept, st)
	}
	return kept
}
