package diagnose

import (
	"cmp"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// floor is the time that the seven rituals take.
const floor = (wire.MaxLevel - 1) * wire.RitualUnits

const (
	// stuckAfter is longer than a new player lives without food.
	stuckAfter = 1500
	// longStuck is so long without progress that it needs no other sign.
	longStuck = 4000
)

// Diagnosis implements [inspect.Study].
func (s *Study) Diagnosis() (d inspect.Diagnosis) {
	if s.world == nil {
		return d
	}
	stopped := s.stopped()
	for _, t := range s.allTeams() {
		j := s.newJudge(t, stopped)
		standing := inspect.Standing{Name: t.name, Won: s.over && s.winner == t.name, Floor: floor}
		standing.Budget, standing.Stretches = j.timeline()
		if !standing.Won {
			standing.Blocker = j.blocker()
		}
		d.Teams, d.Habits = append(d.Teams, standing), append(d.Habits, j.habits(standing.Blocker)...)
	}
	slices.SortStableFunc(d.Teams, func(a, b inspect.Standing) int { return cmp.Compare(rank(a), rank(b)) })
	slices.SortStableFunc(d.Habits, func(a, b inspect.Habit) int { return cmp.Compare(a.Time, b.Time) })
	d.Remarks = s.remarks(stopped)
	return d
}

// rank puts first the teams that played and lost.
func rank(t inspect.Standing) int {
	return choose(t.Won, 1, choose(len(t.Stretches) == 0, 2, 0))
}

// allTeams returns the teams in the order of their arrival, and then those that nobody joined.
func (s *Study) allTeams() (teams []*team) {
	for _, name := range s.world.Teams()[:min(len(s.world.Teams()), maxTeams)] {
		i := slices.IndexFunc(s.teams, func(t *team) bool { return t.name == name })
		if i < 0 {
			teams = append(teams, &team{name: name, eggs: view.Unknown})
		} else {
			teams = append(teams, s.teams[i])
		}
	}
	slices.SortStableFunc(teams, func(a, b *team) int { return cmp.Compare(a.began.order, b.began.order) })
	return teams
}

// deserted is why our server ends a game that everybody has left by themselves.
const deserted = "no player was left"

// stopped returns the last players if it seems that somebody stopped their programs:
// they left together, nobody stayed, and nothing new had just been said to them.
func (s *Study) stopped() []*player {
	if end := s.rec.End(); len(s.players) > 0 || s.over || end != nil && end.Reason == deserted {
		return nil
	}
	var stopped []*player
	provoked := 0
	for _, p := range s.exodus.players {
		if p.quitOnZero() {
			continue
		}
		l := p.talk.suspect(p.ended)
		if stopped = append(stopped, p); l.novel && l.class() != handshake && l.after(p.talk.sent) && p.ended.time-l.time <= wire.RefillUnits {
			provoked++
		}
	}
	if 2*provoked > len(stopped) {
		return nil
	}
	return stopped
}

func (s *Study) remarks(stopped []*player) (remarks []string) {
	if len(stopped) > 0 {
		remarks = append(remarks, "The last players left together at the end. That is taken to mean that somebody stopped them, and not as a crash.")
	}
	if s.damaged {
		remarks = append(remarks, "A part of the file is damaged, so the diagnosis does not know what happened there.")
	}
	if len(s.teams) == 0 {
		return remarks
	}
	d := s.dialect()
	if !d.GUI {
		remarks = append(remarks, "Without a GUI, only a player's own Look shows who and what is on its tile, so the blocker is a best guess.")
	}
	if !d.Players {
		remarks = append(remarks, "Without the players' connections, the diagnosis cannot show what a player last sent or was told, nor most habits.")
	}
	if !s.timed {
		remarks = append(remarks, "Without times there is no time budget, and the blocker is what the team lacked at the end.")
	}
	return remarks
}

// A judge decides about one team. It works on a copy, so the study can go on.
type judge struct {
	*team
	s       *Study
	end     moment    // The end of the game, or when the last players were stopped.
	stopped []*player // Of this team. They count as living.
}

func (s *Study) newJudge(original *team, stopped []*player) *judge {
	t := *original
	t.stretches = slices.Clone(t.stretches)
	if t.changed.happened() && t.began.happened() {
		t.enter(s.lackOf(&t), t.changed)
	}
	t.close(s.now)
	j := &judge{team: &t, s: s, end: s.now}
	for _, p := range stopped {
		if p.team == original {
			j.stopped = append(j.stopped, p)
		}
	}
	if len(j.stopped) > 0 {
		j.end, t.living = j.stopped[0].ended, j.stopped
		t.gone = slices.DeleteFunc(slices.Clone(t.gone), func(p *player) bool { return slices.Contains(j.stopped, p) })
		if slices.Contains(j.stopped, t.setback) {
			t.setback = nil
		}
		if slices.Contains(j.stopped, t.sixth) {
			t.sixth, t.shortage = nil, moment{}
		}
	}
	return j
}

func (j *judge) timeline() (budget []inspect.Share, stretches []inspect.Stretch) {
	for c, time := range j.budget {
		if time > 0 {
			budget = append(budget, inspect.Share{Cause: causeNames[c].id, Label: causeNames[c].label, Time: time})
		}
	}
	slices.SortStableFunc(budget, func(a, b inspect.Share) int { return cmp.Compare(b.Time, a.Time) })
	for i, st := range j.stretches {
		id, to := causeNames[st.blocker()].id, j.stretchEnd(i).time
		if n := len(stretches); n > 0 && (stretches[n-1].Cause == id || to == st.from.time) {
			stretches[n-1].To = to
		} else {
			stretches = append(stretches, inspect.Stretch{Cause: id, From: st.from.time, To: to, Step: st.from.step()})
		}
	}
	return budget, stretches
}

func (j *judge) stretchEnd(i int) moment {
	if i+1 < len(j.stretches) {
		return j.stretches[i+1].from
	}
	return j.s.now
}

// loss returns the first player whose loss the team never made up for, or nil.
func (j *judge) loss() *player {
	if j.sixth != nil && (j.setback == nil || j.setback.ended.after(j.sixth.ended)) {
		return j.sixth
	}
	return j.setback
}

// blocker decides what kept the team from winning. Where one thing led to another, it is the first.
func (j *judge) blocker() *inspect.Blocker {
	loss, stall := j.loss(), span{j.advanced, j.end}
	switch {
	case !j.began.happened():
		return j.neverJoined()
	case loss != nil && j.stuckBefore(loss):
		return j.stuck(span{j.advanced, loss.ended})
	case len(j.living) == 0 && !j.outlived(loss):
		return j.nobodyLeft()
	case len(j.living) > 0 && j.stillRising():
		return j.outrun()
	case j.shortage.happened() || loss != nil:
		return j.tooFew(loss)
	}
	return j.stuck(stall)
}

// stuckBefore reports whether a loss only followed from the team's being stuck. A crash
// is a cause of its own, and so is a player that hangs or fails to feed itself.
func (j *judge) stuckBefore(loss *player) bool {
	stalled := loss.ended.time - j.advanced.time
	if loss.reason != view.Hunger || loss.sped.happened() || stalled < stuckAfter || j.shortage.happened() && j.sixth == nil {
		return false
	}
	if loss.hangs(loss.ended) && !loss.company {
		st, _ := j.prevailing(span{j.advanced, loss.ended})
		return st.cause == tooFewPlayers && loss.level < st.level
	}
	life := loss.life(loss.ended)
	if last := life[len(life)-1]; last.manner != roaming && last.length() >= longStay {
		return true // It starved while it waited.
	}
	return stalled >= longStuck && !j.gatheredAfter(loss)
}

// gatheredAfter reports whether the others only came together after a loss, and waited there.
func (j *judge) gatheredAfter(loss *player) bool {
	waiting := map[*tile]int{}
	for _, p := range slices.Concat(j.living, j.gone) {
		if p.arrived.time >= loss.ended.time-longStay && p.until(j.end).time-p.arrived.time >= stuckAfter {
			if waiting[p.tile]++; waiting[p.tile] > wire.Winners/2 {
				return true
			}
		}
	}
	return false
}

// outlived reports whether a team with nobody left was first stuck for lack of players.
// That is not so if they all went in the same way, one after another.
func (j *judge) outlived(loss *player) bool {
	if len(j.gone) == 0 {
		return false
	}
	last := j.gone[len(j.gone)-1]
	if j.shortage.happened() && j.sixth == nil {
		return last.reason == view.Hunger && last.ended.time-j.advanced.time >= longStuck
	}
	if loss == nil || last.ended.time-loss.ended.time < stuckAfter {
		return false
	}
	first, final := fateOf(loss), fateOf(last)
	return first.verb != final.verb || first.shared != final.shared || last.ended.time-loss.ended.time >= 2*longStuck
}

// stillRising reports whether the team made progress at its usual pace until the end.
func (j *judge) stillRising() bool {
	patience := min(max(stuckAfter, j.pace*3/2), longStuck)
	underWay := j.lackAt(j.end).cause == rising && len(j.broken) == 0
	switch {
	case j.shortage.happened() && j.end.time-j.hatched.time > patience && (j.sixth != nil || j.s.winner == ""):
		return false
	case j.setback != nil:
		return false
	case !j.s.timed:
		return j.rises > 0 && j.s.over
	}
	return underWay && (j.rises == 0 || j.lackAt(j.end).peers >= j.s.recipe(j.lackAt(j.end).level).Players) ||
		j.rises > 0 && j.end.time-j.advanced.time <= patience && !j.failing(span{j.advanced, j.end})
}

// failing reports whether the team's rituals were refused or broken again and again in a span.
func (j *judge) failing(within span) bool {
	return len(j.broken) >= 2 || j.refusals.last.after(within.from) && j.team.habits[repeatsRefused].count > 0 && within.length() > longStay
}

// lackAt returns the stretch in force just before a moment.
func (j *judge) lackAt(m moment) *stretch {
	for i := len(j.stretches) - 1; i > 0; i-- {
		if st := &j.stretches[i]; m.after(st.from) || m == j.s.now {
			return st
		}
	}
	return &j.stretches[0]
}

// prevailing returns what the team's next ritual lacked for most of the later half of a
// span. It returns the longest such stretch, and since when that cause prevailed.
func (j *judge) prevailing(within span) (longest *stretch, since moment) {
	var times [causes]int64
	var best [causes]int
	later := span{moment{time: (within.from.time + within.to.time) / 2}, within.to}
	overlap := func(s span, i int) int64 { return max(0, s.overlap(j.stretches[i].from, j.stretchEnd(i))) }
	for i, st := range j.stretches {
		if times[st.cause] == 0 || overlap(later, i) > overlap(later, best[st.cause]) {
			best[st.cause] = i
		}
		times[st.cause] += overlap(later, i)
	}
	times[rising], times[nobodyLeft] = 0, 0
	if len(j.broken) >= 2 {
		times[ritualsFailing] *= 4 // The time in which it prepares the next try is lost too.
	}
	c := cause(slices.Index(times[:], slices.Max(times[:])))
	if times[c] == 0 {
		last := j.lackAt(within.to)
		return last, last.from
	}
	longest = &j.stretches[best[c]]
	since = longest.from
	var lead, most int64
	for i := best[c] - 1; i >= 0 && j.stretchEnd(i).time > within.from.time; i-- {
		// Neighbouring causes take turns as players move about, so they count for little.
		if lead += choose(j.stretches[i].cause == c, 3*overlap(within, i), -overlap(within, i)); lead > most {
			most, since = lead, j.stretches[i].from
		}
	}
	return longest, choose(within.from.after(since), within.from, since)
}

// habits returns the team's habits, with those that only the end can show.
func (j *judge) habits(blocker *inspect.Blocker) []inspect.Habit {
	h := j.team.habits.clone()
	for _, p := range j.s.exodus.players {
		if p.team.name == j.name && !slices.Contains(j.stopped, p) {
			h.judgeEnd(p)
		}
	}
	for _, p := range j.living {
		h.judgeShift(p)
	}
	for i := range j.aims {
		h.judgeAim(&j.aims[i])
	}
	if blocker == nil {
		h[fellSilent] = finding{} // It did not cost the team.
		if h[harmsTeammate].count == 1 {
			h[harmsTeammate] = finding{} // One accident in a won game is no habit.
		}
		return h.list(j.team)
	}
	if blocker.Cause != causeNames[outrun].id {
		for _, p := range j.living {
			h.judgeLiving(p, j.end)
		}
		h.judgeCalls(j.team)
	}
	if loss := j.loss(); loss == nil || !j.gatheredAfter(loss) { // Otherwise it waits for the one that it lost.
		j.s.judgeNeverCalls(h, j.team, &j.waited)
	}
	return h.list(j.team)
}
