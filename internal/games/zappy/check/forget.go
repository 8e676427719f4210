package check

import "slices"

// recent drops the stays that ended long ago, when the list is full.
func (w *world) recent(stays []*stay) []*stay {
	if len(stays) < cap(stays) {
		return stays
	}
	return slices.DeleteFunc(stays, w.past)
}

// past reports whether a stay ended too long ago to matter.
func (w *world) past(s *stay) bool {
	return s.next != nil && s.next.began.to < w.judged-w.delay || s.of.gone.to < w.judged-w.delay
}

// cutPast cuts the path here and there, far behind the oldest stay. A tile may still list a
// stay of long ago, and that stay would otherwise keep the whole path after it in memory.
func (t *track) cutPast(oldest *stay) {
	const every, kept = 32, 16
	if oldest.index%every != 0 {
		return
	}
	t.milestones = append(t.milestones, oldest)
	for len(t.milestones) > kept && !slices.ContainsFunc(t.guesses, func(g guess) bool { return g.root.index <= t.milestones[0].index }) {
		s := t.milestones[0]
		if s.act != nil { // Each move also leads back to the stay before it.
			s.act.first, s.act.last = s, s
		}
		began := *s.next.began
		s.next, t.milestones = &stay{of: s.of, index: s.next.index, spot: s.next.spot, began: &began}, t.milestones[1:]
	}
}

// forgetStay drops the stays before s, and moves the guesses on if no line has.
func (w *world) forgetStay(s *stay) {
	p := s.of
	if s.began.to > w.judged {
		return // It begins a fog that has not ended.
	}
	p.oldest = s
	p.cutPast(s)
	behind := func(h guess) bool { return h.at.index < s.index }
	if !slices.ContainsFunc(p.guesses, behind) {
		return
	}
	if p.unconfirmed |= s.by; p.dispute != nil {
		w.decide(p, true)
	}
	// The guess does not take the stay's pose, which a known fault may have made unknown.
	at := s.spot
	if h := p.guesses[0]; len(p.guesses) == 1 && h.at.next == s && s.by != byPush && !s.blurred {
		at = w.advance(h.spot(), s, 0)
	}
	p.guesses = append(slices.DeleteFunc(p.guesses, behind), guess{root: s, at: s, trail: []spot{at}})
}
