package scenarios

import (
	"slices"

	"example.com/rewind/inspect"
)

// A fault is what an experiment found wrong.
type fault struct {
	// what says what is wrong, in words that are the same each time that this fault shows.
	what string
	// detail, if any, follows it with the particulars of this time.
	detail          string
	expected, found string
	// shared is the reference server's bug, if the fault has all the signs of that bug.
	shared string
	// chance means that a refill or a meal at the wrong moment could give the same lines.
	// The fault is dropped if the same case holds when it is tried again.
	chance bool
}

// A sighting is one fault in one trial.
type sighting struct {
	fault
	ruleCase
	finding    inspect.Finding
	experiment *experiment
	trial      int // Numbers the trials of a candidate.
	heard      int // How many lines the server had sent by then.
}

// An excuse says why a case was not decided.
type excuse struct{ reason, blockedBy string }

// A ledger holds what all the trials of one server have shown.
type ledger struct {
	sightings []sighting
	held      map[ruleCase]bool
	excuses   map[ruleCase]excuse
	// showings is how many processes must show a fault that chance could explain.
	showings int
}

// confirmed reports whether enough different processes have shown the same fault.
func (l *ledger) confirmed(s sighting) bool {
	var trials []int
	for _, other := range l.sightings {
		if other.rule == s.rule && other.what == s.what && !slices.Contains(trials, other.trial) {
			trials = append(trials, other.trial)
		}
	}
	if s.chance {
		return len(trials) >= l.showings
	}
	return len(trials) >= 2
}

// add enters the outcome of a trial.
func (l *ledger) add(t *trial) {
	for c, why := range t.excuses {
		l.excuses[c] = why
	}
	for c := range t.decided {
		l.held[c] = true
	}
	// A fault of chance is explained once the experiment gets through its case without it.
	explained := func(s sighting) bool {
		again := slices.ContainsFunc(t.sightings, func(now sighting) bool { return now.rule == s.rule && now.what == s.what })
		return s.chance && s.experiment == t.experiment && !again && (t.finished || t.decided[s.ruleCase]) && !l.confirmed(s)
	}
	l.sightings = append(slices.DeleteFunc(slices.Clone(l.sightings), explained), t.sightings...)
}

// fails reports whether a rule has a confirmed fault that no waiver of a reference bug can remove.
func (l *ledger) fails(rule string) bool {
	return slices.ContainsFunc(l.sightings, func(s sighting) bool { return s.rule == rule && s.shared == "" && l.confirmed(s) })
}

// verdict returns the verdict on a case so far, and the excuse if it is untested.
func (l *ledger) verdict(c ruleCase) (inspect.Verdict, excuse) {
	var once *sighting
	for _, s := range l.sightings {
		if s.ruleCase == c && l.confirmed(s) {
			return inspect.Fail, excuse{}
		} else if s.ruleCase == c {
			once = &s
		}
	}
	switch {
	case once != nil:
		return inspect.Untested, excuse{reason: "In " + once.finding.Recording + ", " + once.what + ", but a new process did not show that again."}
	case l.held[c]:
		return inspect.Pass, excuse{}
	case l.excuses[c].reason != "":
		return inspect.Untested, l.excuses[c]
	}
	return inspect.Untested, excuse{reason: "The experiment did not get as far as this case."}
}

// obstacle returns why an experiment cannot rely on a case, or false if it can.
func (l *ledger) obstacle(c ruleCase) (excuse, bool) {
	verdict, why := l.verdict(c)
	if verdict == inspect.Fail {
		first := slices.IndexFunc(l.sightings, func(s sighting) bool { return s.ruleCase == c && l.confirmed(s) })
		why = blockedBy(c.rule, l.sightings[first].what)
	}
	return why, verdict != inspect.Pass
}

// suspects reports whether any trial has found a fault in a case.
func (l *ledger) suspects(c ruleCase) bool {
	return slices.ContainsFunc(l.sightings, func(s sighting) bool { return s.ruleCase == c })
}

func blockedBy(rule, what string) excuse {
	return excuse{"A fault of " + rule + " was in the way: " + what + ".", rule}
}
