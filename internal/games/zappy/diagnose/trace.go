package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// An account is a blocker while it is being put into words.
type account struct {
	cause   cause
	since   moment
	text    string
	players []*player
	during  span      // What the players did in it is told.
	silent  []*player // Those whose last silence a clue tells.
	clues
}

func (j *judge) finish(a *account) *inspect.Blocker {
	j.tellRefusals(a)
	return &inspect.Blocker{
		Cause: causeNames[a.cause].id, Since: a.since.time, Step: a.since.step(), Players: idsOf(a.players),
		Text: a.text, Clues: a.sorted(), Meanwhile: meanwhile(j.untold(a), a.during, j.end),
	}
}

// untold returns the players, less those whose silence a clue has already told.
func (j *judge) untold(a *account) []*player {
	return slices.DeleteFunc(slices.Concat(j.living, j.gone), func(p *player) bool { return slices.Contains(a.silent, p) })
}

// when words a moment: a time, or a step in a log that has no times.
func (j *judge) when(m moment) string {
	return choose(j.s.timed, fmt.Sprint(m.time), fmt.Sprint("step ", m.step()))
}

func (j *judge) neverJoined() *inspect.Blocker {
	a := &account{cause: nobodyLeft, text: "no player of it ever joined"}
	for _, st := range j.s.strays {
		switch {
		case len(a.clues) > 0:
		case st.reason == view.NoReason && strings.HasPrefix(st.text, j.name):
			a.clue(st.moment, "a client sent %s, and the server never took it for a team's name", phrase.Quote(st.text))
		case st.reason == view.NoSuchTeam || st.text == j.name:
			a.clue(st.moment, "a client could not join as %s: %s", phrase.Quote(st.text), st.reason)
		}
	}
	return j.finish(a)
}

func (j *judge) nobodyLeft() *inspect.Blocker {
	last := j.emptied
	a := &account{cause: nobodyLeft, since: last, players: j.gone, during: span{j.advanced, last}}
	a.text = fmt.Sprintf("its %d players were all gone by %s", j.joined, j.when(last))
	if j.joined == 1 {
		a.text = "its only player was gone at " + j.when(last)
	}
	if j.eggs > 0 {
		a.text += ", with " + count(j.eggs, "egg") + " unused"
	}
	a.tellFates(j.gone)
	return j.finish(a)
}

func (j *judge) outrun() *inspect.Blocker {
	top := j.lackAt(j.end).level
	a := &account{cause: outrun, since: j.advanced, players: j.atLevel(top), during: span{j.began, j.end}}
	a.text = fmt.Sprintf("it was still rising, at level %d, when %s at %s", top,
		choose(j.s.winner == "", "the recording ended", phrase.Clip(j.s.winner, 32)+" won"), j.when(j.end))
	risen := slices.DeleteFunc(slices.Clone(j.living), func(p *player) bool { return !p.risen.happened() || p.risen.time != j.advanced.time })
	if len(risen) > 0 {
		level := slices.MaxFunc(risen, func(a, b *player) int { return a.level - b.level }).level
		risen = slices.DeleteFunc(risen, func(p *player) bool { return p.level != level })
		a.clue(latest(risen, func(p *player) moment { return p.risen }), "its latest progress: %s at level %d", phrase.Players(idsOf(risen)), level)
	}
	w := j.slowest
	if open := (wait{from: j.advanced, to: j.end, level: top, waited: j.waited, stocked: j.stocked}); open.length() > w.length() {
		w = open
	}
	if w.waited[rising] = 0; slices.Max(w.waited[:]) < longStay {
		return j.finish(a)
	}
	a.during = span{w.from, w.to}
	st, since := j.prevailing(a.during)
	if i := j.longestIn(a.during); 3*(j.stretchEnd(i).time-j.stretches[i].from.time) > w.length() {
		st, since = &j.stretches[i], j.stretches[i].from
		a.during = span{since, j.stretchEnd(i)}
	}
	a.clue(w.from, "its longest wait for progress began, and lasted until %s", j.when(w.to))
	a.clue(since, "for much of that wait, %s", j.lackWords(st))
	j.tellStocked(a, w.stocked, w.to)
	return j.finish(a)
}

// longestIn returns the index of the stretch that fills most of a span.
func (j *judge) longestIn(within span) (best int) {
	for i, st := range j.stretches {
		if st.cause != rising && within.overlap(st.from, j.stretchEnd(i)) > within.overlap(j.stretches[best].from, j.stretchEnd(best)) {
			best = i
		}
	}
	return best
}

func (j *judge) tellStocked(a *account, stocked, until moment) {
	if until.time-stocked.time >= stuckAfter {
		a.clue(stocked, "its players already carried the stones of all the rituals to come")
	}
}

// atLevel returns the players who ended the game, or their lives, at a level.
func (j *judge) atLevel(level int) []*player {
	return slices.DeleteFunc(slices.Clone(j.living), func(p *player) bool { return p.level != level })
}

// aliveAt returns the players, of those that are remembered, who lived at a moment.
func (j *judge) aliveAt(m moment) []*player {
	return slices.DeleteFunc(slices.Concat(j.living, j.gone), func(p *player) bool {
		return p.born.after(m) || p.ended.happened() && m.after(p.ended)
	})
}

func (j *judge) tooFew(loss *player) *inspect.Blocker {
	a := &account{cause: tooFewPlayers, since: j.shortage}
	switch loss {
	case nil:
		a.text = fmt.Sprintf("it never had more than %s, and needs 6", count(j.joined+max(0, j.eggs), "player"))
		if a.players = j.living; j.joined+j.eggs >= wire.Winners {
			a.text = fmt.Sprintf("its eggs were destroyed, which left it fewer than 6 players from %s on", j.when(a.since))
		}
	case j.sixth:
		a.players, a.since = []*player{loss}, loss.ended
		a.text = fmt.Sprintf("it had fewer than 6 players from %s on, and needs 6", j.when(a.since))
		if len(j.living) == wire.Winners-1 && j.eggs == 0 && a.since.after(j.hatched) {
			a.text = fmt.Sprintf("it had 5 players from %s on, and needs 6", j.when(a.since))
		}
	default:
		a.players, a.since = []*player{loss}, loss.ended
		a.text = fmt.Sprintf("it lost %s, of level %d, at %s, and never made up for it", phrase.Player(loss.id), loss.level, j.when(a.since))
	}
	a.during = span{choose(j.advanced.after(a.since), j.advanced, a.since), j.end}
	a.tellFates(j.gone)
	j.tellSurvivors(a)
	if len(j.living) > 0 && j.end.time-j.advanced.time >= longStay {
		// More players are not all that it may need.
		if st, since := j.prevailing(span{j.advanced, j.end}); st.cause > tooFewPlayers && st.cause != rising {
			a.clue(since, "besides, for much of the time from here on, %s", j.lackWords(st))
		}
	}
	return j.finish(a)
}

// tellSurvivors says who was left at the end, and why no more came.
func (j *judge) tellSurvivors(a *account) {
	var parts []string
	players := slices.Clone(j.living)
	slices.SortStableFunc(players, func(a, b *player) int { return cmp.Compare(b.level, a.level) })
	for _, group := range groupBy(players, func(p *player) int { return p.level }) {
		parts = append(parts, fmt.Sprintf("%s at level %d", phrase.Players(idsOf(group)), group[0].level))
	}
	text := "at the end it had " + cmp.Or(strings.Join(parts, "; "), "nobody")
	switch {
	case j.eggs > 0:
		text += ", and " + count(j.eggs, "egg") + " that no client took"
	case j.sent[wire.Fork] == 0:
		text += "; nobody ever sent Fork"
	}
	a.clue(j.end, "%s", text)
}

// stuck tells of a team that made no progress in a span.
func (j *judge) stuck(within span) *inspect.Blocker {
	st, since := j.prevailing(within)
	a := &account{cause: st.cause, since: since, during: span{since, within.to}}
	if st.cause == rising || st.cause == nobodyLeft {
		a.cause = choose(len(j.broken) > 0, ritualsFailing, outrun)
	}
	a.text = fmt.Sprintf("%sfrom %s on, %s", choose(j.unbroken(st, a.during), "", "for much of the time "), j.when(since), j.lackWords(st))
	// A team that calls again and again is not waiting for anything. Its calls say what is wrong.
	if r := &j.lately; r.count >= 3 && (2*r.top > r.count || j.sent[wire.Set] == 0) && st.cause >= apart && within.to.after(r.first) && (st.cause > apart || 2*r.carried > r.count) {
		a.cause, a.since = choose(2*r.carried > r.count, stonesNotSet, ritualsFailing), r.first
		a.text = fmt.Sprintf("from %s on, it called rituals %s", j.when(r.first),
			choose(a.cause == stonesNotSet, "without setting the stones down", "that were refused"))
	}
	a.players = slices.DeleteFunc(j.aliveAt(st.asOf), func(p *player) bool { return p.level != st.level })
	switch a.cause {
	case tooFewPlayers:
		j.tellLeftBehind(a, st)
	case stonesLacking:
		j.tellPile(a, st)
	case apart:
		j.tellNeverSent(a, wire.Broadcast)
	case stonesNotSet, notCalled:
		j.tellNeverSent(a, wire.Set, wire.Incantation)
		j.tellStocked(a, j.stocked, within.to)
	default:
	}
	j.tellBroken(a)
	j.tellLosses(a, st)
	if len(j.living) > 0 && (st.cause == tooFewPlayers || len(j.living) < wire.Winners) {
		j.tellSurvivors(a)
	}
	return j.finish(a)
}

// unbroken reports whether a stretch fills nearly all of a span.
func (j *judge) unbroken(st *stretch, within span) bool {
	for i := range j.stretches {
		if &j.stretches[i] == st {
			return st.from.time <= within.from.time && 10*within.overlap(st.from, j.stretchEnd(i)) >= 9*within.length()
		}
	}
	return false
}

// tellLosses tells of the players that a stuck team lost. Those who starved after it was
// stuck are only a result, and share one clue.
func (j *judge) tellLosses(a *account, st *stretch) {
	var starved, others []*player
	for _, p := range j.gone {
		switch {
		case p.reason == view.Hunger && p.ended.after(a.during.from):
			starved = append(starved, p)
		case p.ended.after(j.advanced) || st.cause == tooFewPlayers:
			others = append(others, p)
		}
	}
	if a.tellFates(others); len(starved) == 1 {
		a.clue(starved[0].ended, "then %s starved", phrase.Player(starved[0].id))
	} else if len(starved) > 1 {
		a.clue(starved[0].ended, "then %s starved (the last at %s)", phrase.Players(idsOf(starved)), j.when(starved[len(starved)-1].ended))
	}
}

// lackWords says what a ritual lacked.
func (j *judge) lackWords(st *stretch) string {
	ritual, recipe := "ritual "+ritualName(st.level), j.s.recipe(st.level)
	switch st.cause {
	case tooFewPlayers:
		return fmt.Sprintf("it had %s at level %d, and %s needs %d", count(st.peers, "player"), st.level, ritual, recipe.Players)
	case stonesLacking:
		var parts []string
		for r := wire.Linemate; r < wire.Resources; r++ {
			if held := max(0, st.held[r]); held < recipe.Stones[r] {
				parts = append(parts, fmt.Sprintf("%d of %d %s", held, recipe.Stones[r], r))
			}
		}
		return fmt.Sprintf("it lacked stones for %s: it had %s", ritual, phrase.List(parts))
	case apart:
		if st.crowd >= recipe.Players {
			return fmt.Sprintf("it had the players for %s on one tile, but the stones were elsewhere", ritual)
		}
		return fmt.Sprintf("it had the players and the stones for %s, but not %d players on one tile", ritual, recipe.Players)
	case stonesNotSet:
		if recipe.Players == 1 {
			return "its players carried the linemate for " + ritual + ", and did not set it down"
		}
		return fmt.Sprintf("%d players stood%s with the stones for %s, and did not set them down", st.crowd, on(st.at), ritual)
	case notCalled:
		if recipe.Players == 1 {
			return "its players often stood on a linemate, which is all that " + ritual + " needs, and did not call it"
		}
		return fmt.Sprintf("all was in place for %s%s, and nobody called it", ritual, on(st.at))
	case ritualsFailing:
		return "its tries at " + ritual + " failed"
	default:
		return ritual + " was under way"
	}
}

func (j *judge) tellNeverSent(a *account, verbs ...wire.Verb) {
	var never []string
	for _, verb := range verbs {
		if j.sent[verb] == 0 && (verb != wire.Incantation || j.rises == 0) {
			never = append(never, verb.String())
		}
	}
	if len(never) > 0 {
		a.clue(j.end, "in the whole game, nobody sent %s", strings.Join(never, " or "))
	}
}

// tellLeftBehind traces a lack of players at a level back to the rituals that the others missed.
func (j *judge) tellLeftBehind(a *account, st *stretch) {
	behind := slices.DeleteFunc(j.aliveAt(st.asOf), func(p *player) bool { return p.level >= st.level || !p.behind.happened() || p.donor() })
	slices.SortStableFunc(behind, func(a, b *player) int { return cmp.Compare(b.level, a.level) })
	groups := groupBy(behind, func(p *player) moment { return p.behind.moment })
	for _, group := range groups[:min(len(groups), 2)] {
		l, where := group[0].behind, ""
		if len(group) == 1 {
			where = ", which was" + on(l.was)
		}
		risen := count(l.risen, "player")
		if l.rivals > 0 {
			risen += " and " + count(l.rivals, "rival")
		}
		a.clue(l.moment, "ritual %s%s raised %s without %s%s; %s stayed at level %d", ritualName(l.level), on(l.at),
			risen, phrase.Players(idsOf(group)), where, choose(len(group) == 1, "it", "they"), l.level)
	}
	if len(groups) > 0 {
		a.players = groups[0]
		if l := groups[0][0].behind; a.since.after(l.moment) {
			a.since = l.moment
		}
	}
}

// tellPile traces a lack of stones back to what became of those that the team had.
func (j *judge) tellPile(a *account, st *stretch) {
	need := j.s.recipe(st.level).Stones
	var lacking []wire.Resource
	for r := wire.Linemate; r < wire.Resources; r++ {
		if st.held[r] < need[r] {
			lacking = append(lacking, r)
		}
	}
	var names []string
	var took moment
	for _, r := range lacking {
		names, took = append(names, r.String()), choose(j.lastTook[r].after(took), j.lastTook[r], took)
		if j.pile == nil || j.pile.pile == nil || j.pile.pile.owner.name != j.name {
			continue
		}
		if th := &j.pile.pile.thefts[r]; th.count > 0 && a.during.to.after(th.first) {
			by := slices.Sorted(slices.Values(th.by))
			a.clue(th.first, "the rival%s %s took %d %s from its pile%s, until %s",
				choose(len(by) > 1, "s", ""), phrase.Players(by), th.count, r, on(j.pile.place), j.when(th.last))
		}
	}
	if j.pile != nil && j.pile.pile != nil && j.pile.pile.rituals > 1 && j.pile.pile.owner.name == j.name {
		a.clue(j.pile.pile.used, "%s had used stones of its pile%s", count(j.pile.pile.rituals, "ritual"), on(j.pile.place))
	}
	if kinds := strings.Join(names, " or "); !took.happened() {
		a.clue(j.end, "in the whole game, nobody took any %s", kinds)
	} else if a.since.after(took) {
		a.clue(took, "this was the last time that any of its players took %s", kinds)
	}
}

func (j *judge) tellBroken(a *account) {
	if len(j.broken) == 0 {
		return
	}
	for i, f := range []failure{j.broken[0], j.broken[len(j.broken)-1]}[:min(2, len(j.broken))] {
		why := choose(f.reason == view.NoReason, "", ": "+f.reason.String())
		if f.harm.happened() {
			why = fmt.Sprintf(": %s at %s", strings.TrimSuffix(f.harm.words(f.level, game.Place{}), "ritual "+ritualName(f.level))+"it", j.when(f.harm.moment))
		}
		a.clue(f.moment, "ritual %s%s failed%s%s", ritualName(f.level), on(f.at), choose(i > 0, " too", ""), why)
	}
}

// tellRefusals sums up the refused Incantations, if they went on after the team's last progress.
func (j *judge) tellRefusals(a *account) {
	r := &j.refusals
	if j.lately.count > 0 && r.count < 2*j.lately.count {
		r = &j.lately
	}
	if r.count == 0 || j.lately.count == 0 && r.count < 10 {
		return
	}
	most, why := max(r.alone, r.carried, r.bare), ""
	switch most {
	case 0:
	case r.alone:
		why = "too few players of the level were on the tile"
	case r.carried:
		why = "the caller carried the missing stones, but only stones on the ground count"
	default:
		why = "stones were missing"
	}
	if most > 0 {
		why = choose(most == r.count, ": ", "; "+count(most, "time")+", ") + why
	}
	a.clue(r.first, "%s refused%s%s", count(r.count, "Incantation")+choose(r.count == 1, " was", " were"),
		choose(r.last.time > r.first.time, ", until "+j.when(r.last), ""), why)
}
