package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// The causes of a ritual's refusal or failure.
const (
	stoneMissing  = "stone-missing"
	stoneTaken    = "stone-taken"
	stoneConsumed = "stone-consumed"
	tooFewPlayers = "too-few-players"
	memberEjected = "member-ejected"
	memberDied    = "member-died"
	memberLeft    = "member-left"
	maxLevel      = "max-level"
)

// A ritual is what we remember of one under way.
type ritual struct {
	id             int32
	at             game.Place
	level          int
	recipe         wire.Recipe
	caller         game.Player
	began          moment
	sped           speedChange // The first rise of f while it ran.
	had            wire.Stock
	members        []member   // The caller first, if it is known.
	log            []entry    // The latest changes to the stones that it needs,
	added, removed wire.Stock // and the sums of all.
}

type member struct {
	id     game.Player
	team   uint16
	absent act // Why it no longer counts, if so.
	end    act // Its death.
}

type entry struct {
	act
	stone wire.Resource
}

func (r *ritual) witness(stone wire.Resource, a act) {
	const remembered = 32
	if r.recipe.Stones[stone] == 0 {
		return
	}
	r.added[stone], r.removed[stone] = r.added[stone]+max(a.change, 0), r.removed[stone]+max(-a.change, 0)
	if len(r.log) == remembered {
		r.log = slices.Delete(r.log, 0, 1)
	}
	r.log = append(r.log, entry{a, stone})
}

// review notes whether a member still counts, after something has happened to it.
func (r *ritual) review(l *life, a act) {
	i := slices.IndexFunc(r.members, func(m member) bool { return m.id == l.id })
	if i < 0 {
		return
	}
	m := &r.members[i]
	if a.way >= starvedThere {
		m.end = a
	}
	switch {
	case !m.end.happened() && l.at.Known && l.at == r.at && l.level == r.level:
		m.absent = act{}
	case !m.absent.happened(), m.absent.way == jumped && a.way == pushed && l.from == r.at:
		m.absent = a // An observer may see a push as a jump until its pex comes.
	}
}

func (q *Inquiry) began(e *game.Event) {
	if e.Kind == view.RitualStart {
		q.forgetRituals()
		r := &ritual{id: e.Args[0], at: e.Place, level: int(e.Args[1]), caller: e.Player, began: q.now}
		r.recipe, _ = wire.RecipeFrom(r.level, q.world.Setup().NoSibur)
		r.had, _ = q.stock(r.at)
		for stone, need := range r.recipe.Stones {
			if have := r.had[stone]; have != view.Unknown && have < need { // This server does without.
				r.recipe.Stones[stone] = have
			}
		}
		t := q.tile(r.at)
		q.rituals[r.id], t.rituals = r, append(t.rituals, r)
	} else if r := q.rituals[e.Args[0]]; r != nil {
		l := q.life(e.Player, e.Team)
		l.ritual, l.level = r, r.level
		r.members = append(r.members, member{id: l.id, team: l.team})
	}
}

// forgetRituals drops those whose end never came, as happens in a capture.
func (q *Inquiry) forgetRituals() {
	const spare = 64
	if !q.capture || len(q.rituals) < spare+2*len(q.world.Rituals()) {
		return
	}
	for id, r := range q.rituals {
		if _, underWay := view.FindRitual(q.world, int(id)); !underWay {
			q.release(r)
		}
	}
}

func (q *Inquiry) release(r *ritual) {
	delete(q.rituals, r.id)
	t := q.tile(r.at)
	t.rituals = slices.DeleteFunc(t.rituals, func(other *ritual) bool { return other == r })
	for _, m := range r.members {
		if l := q.lives[m.id]; l != nil && l.ritual == r {
			l.frozen += q.now.turn - max(r.began.turn, l.since.turn)
			l.ritual = nil
			l.resumed(q.now)
		}
	}
}

func (q *Inquiry) ended(e *game.Event) {
	r := q.rituals[e.Args[0]]
	if q.success = nil; r != nil {
		q.release(r)
	}
	switch seen := r != nil && len(r.members) > 0; {
	case e.Kind == view.RitualEnd && seen:
		q.success = r
	case e.Kind == view.RitualEnd:
	case seen:
		q.failed(r, e)
	default:
		q.report(q.failure(ritualFailed, e, 60), func() inspect.Story {
			return inspect.Story{Text: fmt.Sprintf("a ritual%s failed, and the recording does not show its start", at(e.Place))}
		})
	}
}

// A breach is a condition of a ritual that does not hold.
type breach struct {
	cause       string
	stone       wire.Resource // Food stands for the number of players.
	need, found int32
	by          act         // The change that broke it for good, if there was one.
	who         game.Player // The player that this change removed.
	doubtful    bool        // A silent refill may have mended it.
}

// absences returns the members who do not count, in the order in which they went.
func (r *ritual) absences() []member {
	absent := slices.DeleteFunc(slices.Clone(r.members), func(m member) bool { return !m.absent.happened() })
	slices.SortFunc(absent, func(a, b member) int { return cmp.Compare(a.absent.order, b.absent.order) })
	return absent
}

func absenceCause(a act) string {
	switch a.way {
	case pushed:
		return memberEjected
	case starvedThere, perished:
		return memberDied
	case hungUp, cutOff:
		return memberLeft
	default:
		return tooFewPlayers
	}
}

// breaches returns the conditions that broke while a ritual ran, first the one
// that doomed it first.
func (q *Inquiry) breaches(r *ritual) (breaches []breach) {
	absent, spare := r.absences(), max(0, len(r.members)-r.recipe.Players)
	if len(absent) > spare {
		m := absent[spare]
		breaches = append(breaches, breach{
			cause: absenceCause(m.absent), by: m.absent, who: m.id,
			need: int32(r.recipe.Players), found: int32(len(r.members) - len(absent)),
		})
	}
	stock, stale := q.stock(r.at)
	for stone := range wire.Resources {
		need := r.recipe.Stones[stone]
		if stock[stone] == view.Unknown || stock[stone] >= need {
			continue
		}
		b := breach{cause: stoneMissing, stone: stone, need: need, found: stock[stone], doubtful: stale}
		if fell := q.tile(r.at).pile(stone).fell[need-1]; fell.after(r.began) {
			b.by, b.cause = fell, lossCause(fell)
		}
		breaches = append(breaches, b)
	}
	slices.SortStableFunc(breaches, func(a, b breach) int {
		switch {
		case a.doubtful == b.doubtful:
			return cmp.Compare(a.by.order, b.by.order)
		case a.doubtful:
			return 1
		}
		return -1
	})
	return breaches
}

func lossCause(a act) string {
	switch a.way {
	case taken:
		return stoneTaken
	case consumed:
		return stoneConsumed
	default:
		return stoneMissing
	}
}

// blame fills in a failure's causes and culprits.
func blame(f *inspect.Failure, breaches []breach) {
	for i, b := range breaches {
		if i == 0 {
			f.Cause = b.cause
		}
		if len(breaches) > 1 && !slices.Contains(f.Causes, b.cause) {
			f.Causes = append(f.Causes, b.cause)
		}
		if !b.by.happened() {
			continue
		}
		if f.CauseStep == f.Step {
			f.CauseStep = b.by.step()
		}
		if b.by.by != game.Nobody && !slices.Contains(f.Culprits, b.by.by) {
			f.Culprits = append(f.Culprits, b.by.by)
		}
	}
}

func (q *Inquiry) failed(r *ritual, e *game.Event) {
	f := q.failure(ritualFailed, e, 60+5*max(r.level, 0))
	f.Player = r.members[0].id
	for _, m := range r.members[1:] {
		f.Others = append(f.Others, m.id)
	}
	breaches := q.breaches(r)
	if len(breaches) == 0 && r.level == 1 && (!r.at.Known || r.had[wire.Linemate] == view.Unknown) {
		// One player is enough and is there, which leaves only the stone.
		breaches = []breach{{cause: stoneMissing, stone: wire.Linemate, need: 1}}
	}
	if len(breaches) == 0 {
		breaches = q.neverHeld(r)
	}
	blame(&f, breaches)
	// It would have ended before that breach, if a change of speed had not made it longer.
	stretched := r.sped.happened() && len(breaches) > 0 && breaches[0].by.turn-r.began.turn > wire.RitualUnits+q.slack()
	if stretched {
		if len(f.Causes) == 0 {
			f.Causes = []string{f.Cause}
		}
		f.Cause, f.Causes, f.CauseStep = speedChanged, slices.Insert(f.Causes, 0, speedChanged), r.sped.step()
	}
	q.report(f, func() inspect.Story { return q.tellFailed(r, breaches, stretched) })
}

// neverHeld returns the conditions that a ritual lacked from its start. Some servers
// start every ritual, and check it only at its end.
func (q *Inquiry) neverHeld(r *ritual) (breaches []breach) {
	if !r.at.Known {
		return nil
	}
	recipe, _ := wire.RecipeFrom(r.level, q.world.Setup().NoSibur)
	present := 0
	for p := range q.world.PlayersAt(view.PointOf(r.at)) {
		if p.Level == r.level || p.Level == view.Unknown {
			present++
		}
	}
	if present = max(present, len(r.members)); present < recipe.Players {
		breaches = append(breaches, breach{cause: tooFewPlayers, need: int32(recipe.Players), found: int32(present)})
	}
	stock, stale := q.stock(r.at)
	for stone := range wire.Resources {
		if need := recipe.Stones[stone]; stock[stone] != view.Unknown && stock[stone] < need {
			breaches = append(breaches, breach{cause: stoneMissing, stone: stone, need: need, found: stock[stone], doubtful: stale})
		}
	}
	return breaches
}

func (q *Inquiry) tellFailed(r *ritual, breaches []breach, stretched bool) inspect.Story {
	s := story{}
	s.Text = fmt.Sprintf("ritual%s%s failed: %s", levels(r.level), at(r.at), shortfalls(breaches, r.level, r.at))
	if stretched {
		s.Text += fmt.Sprintf("; a change of speed had made it last %d time units", q.now.turn-r.began.turn)
		r.sped.tell(&s, "the ritual")
	}
	s.add(r.began, "%s", r.opening(breaches))
	for _, b := range breaches {
		if b.stone == wire.Food {
			q.tellAbsences(&s, r, b.who)
			continue
		}
		q.tellStone(&s, r, b)
	}
	return s.done()
}

// tellStone tells the decisive change to a stone and the last few others. Those
// before them are summed up in one line.
func (q *Inquiry) tellStone(s *story, r *ritual, b breach) {
	const told = 3
	others := slices.DeleteFunc(slices.Clone(r.log), func(e entry) bool { return e.stone != b.stone || e.moment == b.by.moment })
	added, removed := r.added[b.stone], r.removed[b.stone]+b.by.change
	if added == 0 && removed == 0 {
		s.add(b.by.moment, "%s", q.stoneAct(b.by, b.stone, false))
		return
	}
	s.add(b.by.moment, "%s, and there was never enough again", q.stoneAct(b.by, b.stone, true))
	first := 0
	if len(others) > told+1 {
		first = len(others) - told + 1
	}
	for _, e := range others[first:] {
		s.add(e.moment, "%s", q.stoneAct(e.act, e.stone, true))
		added, removed = added-max(e.change, 0), removed-max(-e.change, 0)
	}
	switch {
	case first > 0:
		last := others[first-1]
		if last.after(b.by.moment) {
			removed -= b.by.change
		}
		s.add(last.moment, "so far %d %s had been added and %d removed, leaving %d", added, b.stone, removed, last.count)
	case added > 0 || removed > 0: // Changes to other stones have pushed them out of the log.
		s.add(r.began, "in changes not listed here, %d %s came and %d went", added, b.stone, removed)
	}
}

// opening tells how a ritual began, with the stones that it came to lack.
func (r *ritual) opening(breaches []breach) string {
	var others, had []string
	for _, m := range r.members {
		if m.id != r.caller {
			others = append(others, name(m.id))
		}
	}
	text := name(r.caller) + " began it"
	switch {
	case r.caller == game.Nobody:
		text = "it began with " + list(others)
	case len(others) > 0:
		text += " with " + list(others)
	case r.at.Known:
		text += " alone"
	}
	for _, b := range breaches {
		if b.stone != wire.Food && r.had[b.stone] != view.Unknown {
			had = append(had, fmt.Sprint(r.had[b.stone], " ", b.stone))
		}
	}
	if len(had) > 0 {
		text += "; the tile had " + list(had)
	}
	return text
}

func (q *Inquiry) tellAbsences(s *story, r *ritual, decisive game.Player) {
	absent := r.absences()
	for _, m := range absent {
		text := q.absence(m.absent, m.id)
		if m.id == decisive && len(absent) > 1 && slices.ContainsFunc(absent, func(o member) bool { return o.absent.by != m.absent.by }) {
			text += ", which left too few"
		}
		if s.add(m.absent.moment, "%s", text); m.end.after(m.absent.moment) {
			s.add(m.end.moment, "%s", q.absence(m.end, m.id))
		}
	}
}

// shortfalls words what a ritual lacked.
func shortfalls(breaches []breach, level int, place game.Place) string {
	var parts []string
	for _, b := range breaches {
		what := fmt.Sprint(b.need, " ", b.stone)
		if b.stone == wire.Food {
			what = fmt.Sprintf("%s of level %d", count(int(b.need), "player"), level)
		}
		switch {
		case b.found == view.Unknown, !place.Known && b.by.happened():
			parts = append(parts, fmt.Sprintf("needed %s on the tile", what))
		case b.doubtful && breaches[0].stone == wire.Food:
			parts = append(parts, fmt.Sprintf("needed %s, last seen %d", what, b.found))
		default:
			parts = append(parts, fmt.Sprintf("needed %s, found %d", what, b.found))
		}
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case place.Known:
		return "every condition seems to hold, so the server may be at fault"
	}
	return "the recording does not show the tile"
}

// missed explains the ko of a member whose fellows rose.
func (q *Inquiry) missed(e *game.Event) {
	r := q.success
	if r == nil || r.id != e.Args[0] {
		return
	}
	f := q.failure(ritualMissed, e, 50+5*r.level)
	f.Place = r.at
	var absent act
	if i := slices.IndexFunc(r.members, func(m member) bool { return m.id == e.Player }); i >= 0 {
		absent = r.members[i].absent
	}
	why := "the server left it out"
	if absent.happened() {
		blame(&f, []breach{{cause: absenceCause(absent), by: absent}})
		why = "it no longer counted as a member"
	}
	q.report(f, func() inspect.Story {
		s := story{}
		s.Text = fmt.Sprintf("ritual%s%s succeeded without %s: %s", levels(r.level), at(r.at), name(e.Player), why)
		s.add(r.began, "%s", r.opening(nil))
		s.add(absent.moment, "%s", q.absence(absent, e.Player))
		return s.done()
	})
}
