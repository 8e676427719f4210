package viewer

import (
	"cmp"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// Failures returns those that have the chosen cause and pass the filter, in order of step.
func (s *Session) Failures() []*Failure {
	chosen, filter := make([]*Failure, 0, len(s.outline.Failures)), s.Filter.parse(s.Board())
	for i := range s.outline.Failures {
		f := &s.outline.Failures[i]
		if (s.Cause == (Cause{}) || s.Cause == (Cause{f.Kind, f.Cause})) &&
			(filter.concerns(f.Team, f.Player) || filter.concerns(f.Team, f.Others...) || filter.concerns(f.Team, f.Culprits...)) &&
			filter.passes(f.Kind, f.Team, f.Text) {
			chosen = append(chosen, f)
		}
	}
	return chosen
}

// WorstFailures returns all the failures that the outline holds, the worst first.
func (s *Session) WorstFailures() []*Failure {
	all := make([]*Failure, len(s.outline.Failures))
	for i := range all {
		all[i] = &s.outline.Failures[i]
	}
	slices.SortStableFunc(all, func(a, b *Failure) int { return b.Weight - a.Weight })
	return all
}

// Failure returns the failure being looked at, or nil.
func (s *Session) Failure() *Failure { return s.failure }

// Same reports whether f and g are one failure, perhaps of different outlines.
func (f *Failure) Same(g *Failure) bool {
	return g != nil && f.Step == g.Step && f.Player == g.Player && f.Text == g.Text
}

// Inspect goes to the cause of a failure, marks its culprits and selects the player who failed.
func (s *Session) Inspect(f *Failure) { s.ShowClue(f, f.CauseStep) }

// ShowClue is [Session.Inspect] for any step of the failure's story.
func (s *Session) ShowClue(f *Failure, step int64) {
	s.Go(replay.AtStep(step))
	s.failure = f
	if selector, ok := s.Board().(board.PlaceSelector); ok && f.Place.Known {
		s.Select(selector.PlacePath(f.Place))
		return
	}
	if f.Player != game.Nobody {
		s.Select(board.PlayerPath(s.Board(), f.Player))
	}
	if len(f.Culprits) > 0 && step == f.CauseStep && step != f.Step { // At other steps, a culprit may be far away.
		s.reveal = board.PlayerPath(s.Board(), f.Culprits[0])
	}
}

// NextFailure goes to the failure after or before the step shown. Unless a cause is chosen, it
// skips failures with less than half the weight of the worst one. From the end, it goes on to the first.
func (s *Session) NextFailure(forward bool) {
	failures, worst := s.Failures(), 0
	for _, f := range failures {
		worst = max(worst, f.Weight)
	}
	if !forward {
		slices.Reverse(failures)
	}
	from := s.Step()
	if forward && s.atEnd() && s.failure == nil { // A finished game opens there.
		from = -1
	}
	for _, f := range failures {
		if f.Step != from && f.Step > from == forward && (s.Cause != (Cause{}) || 2*f.Weight >= worst) {
			s.ShowClue(f, f.Step)
			return
		}
	}
	s.notice = map[bool]string{true: "No later failure.", false: "No earlier failure."}[forward]
}

// failureAt returns the worst failure of a step, or nil.
func (s *Session) failureAt(step int64) (worst *Failure) {
	for i := range s.outline.Failures {
		if f := &s.outline.Failures[i]; f.Step == step && (worst == nil || f.Weight > worst.Weight) {
			worst = f
		}
	}
	return worst
}

func (s *Session) collectFailure() {
	if show := s.awaited; show != nil {
		if f := s.failureAt(s.Step()); f != nil {
			show(f)
			s.visits = nil // The user has not jumped yet.
		} else if s.outline.CaughtUp {
			s.awaited = nil
		}
	}
}

// ShowMarker goes to a marker's step, and looks at the failure there if there is one.
func (s *Session) ShowMarker(m Marker) {
	if f := s.failureAt(m.Step); f != nil {
		s.ShowClue(f, f.Step)
		return
	}
	s.Show(Entry{Step: m.Step, Player: m.Event.Player})
	s.failure = nil
}

// Bookmarks returns the user's and the recording's own, in order of step.
func (s *Session) Bookmarks() []Bookmark {
	all := slices.Concat(s.bookmarks, s.outline.Bookmarks)
	slices.SortStableFunc(all, func(a, b Bookmark) int { return cmp.Compare(a.Step, b.Step) })
	return all
}

// ToggleBookmark marks the step shown, or unmarks it. Bookmarks are kept beside
// the user's settings, and never change a recording.
func (s *Session) ToggleBookmark() {
	here := func(b Bookmark) bool { return b.Step == s.Step() }
	if slices.ContainsFunc(s.bookmarks, here) {
		s.bookmarks = slices.DeleteFunc(s.bookmarks, here)
	} else {
		s.bookmarks = append(s.bookmarks, Bookmark{Step: s.Step(), Moment: s.Now()})
	}
	err := s.store.Update(func(p *Prefs) {
		if p.Bookmarks[s.identity()] = s.bookmarks; len(s.bookmarks) == 0 {
			delete(p.Bookmarks, s.identity())
		}
	})
	if err != nil {
		s.notice = "The bookmark cannot be saved, and will be lost when this window closes: " + err.Error()
	}
}

// NextBookmark goes to the bookmark after the step shown, or round to the first.
func (s *Session) NextBookmark() {
	all := s.Bookmarks()
	if len(all) == 0 {
		s.notice = "There are no bookmarks yet. Press B to make one."
		return
	}
	i := slices.IndexFunc(all, func(b Bookmark) bool { return b.Step > s.Step() })
	s.Go(replay.AtStep(all[max(i, 0)].Step))
}
