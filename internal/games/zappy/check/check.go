// Package check judges a Zappy server, or its clients, by their traffic.
//
// It shares tables and geometry with our server, and never the machine. Package traffic
// says what each line means. This package keeps a few seconds of that in memory, and has
// one file for each group of rules. Each file begins with the faults that it can find,
// and with the cases that must all be tried before one of its rules passes.
//
// The rules about the conversation are judged as each line arrives. The rules about the
// world are judged a moment later, when the other connections have had time to show the
// same instant (see [world]).
//
// No finding rests on a guess: whatever could have happened unseen widens what is accepted.
// One fault can make true lines look false, so a log that shows a fault is read again.
// Knowing the fault, the checker then leaves out the evidence that the fault spoils, and a
// rule that loses a finding in this way is untested.
package check

import (
	"fmt"
	"iter"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/record"
)

// The years whose subjects are known.
const (
	FirstSubject = 2023
	LastSubject  = 2026
)

// HashEverywhere reports whether the subject of that year writes # before every number of
// a player or an egg. In the server's lines, the subject of 2023 writes it only in pnw.
func HashEverywhere(year int) bool { return year != 2023 }

// Rules lists every rule for servers, untested.
func Rules() []inspect.Rule { return listRules(0, firstClientRule, 0) }

// RulesOf lists every rule for servers as the subject of that year states it, untested.
// The year 0 means the newest subject. It returns an error for a year that it does not know.
func RulesOf(year int) ([]inspect.Rule, error) {
	if year != 0 && (year < FirstSubject || year > LastSubject) {
		return nil, fmt.Errorf("the subject of %d is not known; the known years are %d to %d", year, FirstSubject, LastSubject)
	}
	return listRules(0, firstClientRule, year), nil
}

// Check judges traffic, which it reads several times. With none, it lists the rules as untested.
func Check(h record.Header, lines func(yield func(record.Line) bool), options inspect.CheckOptions) inspect.Judgement {
	if lines == nil {
		lines = func(func(record.Line) bool) {}
	}
	in := &input{header: h, lines: lines, options: options}
	if in.look(); in.unreadable != "" {
		return newReading(in, lessons{}).judgement()
	}
	best := in.settle(lessons{northUp: in.style.NorthUp == traffic.Yes})
	if in.style.NorthUp == traffic.Untold && best.geometryFaults() > 0 {
		if other := in.settle(lessons{northUp: true}); 2*other.geometryFaults() < best.geometryFaults() {
			best = other
		}
	}
	if best.omitted && options.Overflow != nil {
		last := newReading(in, best.given)
		last.overflow = options.Overflow
		best = last.read()
	}
	return best.judgement()
}

// An input is a log, and what a first look at it has shown.
type input struct {
	header  record.Header
	lines   iter.Seq[record.Line]
	options inspect.CheckOptions

	survey     *traffic.Survey
	style      *traffic.Style
	opening    opening
	unreadable string // Why nothing can be judged, if that is so.
}

// look lets a survey read the whole log, and decides whether it is Zappy's at all.
func (in *input) look() {
	var understood, strange, obeyed, obeyedStrange int
	in.survey = traffic.NewSurvey(in.header)
	for line := range in.lines {
		events := in.survey.See(line)
		for i := range events {
			e := &events[i]
			switch in.opening.hear(e); {
			case e.Kind == traffic.Answered && ran(e) && e.Command.Runnable():
				obeyed, understood = obeyed+1, understood+1
			case e.Kind == traffic.Answered && ran(e):
				obeyedStrange++
			case e.Kind == traffic.Unknown, e.Kind == traffic.Announced && e.Sign.Broken, foreignReply(e):
				strange++
			case e.Kind == traffic.Announced, e.Kind == traffic.Answered, e.Kind == traffic.Told, e.Kind == traffic.Stray, e.Kind == traffic.Sized:
				understood++
			}
		}
	}
	in.survey.Finish()
	in.style = in.survey.Style()
	const few = 4
	switch {
	case strange >= few && strange > 3*understood:
		in.unreadable = fmt.Sprintf("The log could not be read: %d of the server's %d lines are not Zappy's.", strange, strange+understood)
	case obeyedStrange >= few && obeyedStrange > 2*obeyed:
		in.unreadable = "The log could not be read: the server obeys commands of a dialect that is not known."
	}
}

// settle reads the log until a reading learns nothing that would have changed it. A sound
// server needs one reading.
func (in *input) settle(known lessons) *reading {
	const mostReadings = 8
	r := newReading(in, known).read()
	for n := 1; n < mostReadings && (r.outdated() || !slices.Equal(r.learned.culprits, r.given.culprits)); n++ {
		next := r.learned
		if next.guiLag = max(next.guiLag, r.given.guiLag); r.unfounded() {
			next = lessons{guiLag: next.guiLag, northUp: next.northUp, strangers: next.strangers}
		}
		r = newReading(in, next).read()
	}
	return r
}

// A topic is a group of rules that follows the traffic.
type topic interface {
	hear(e *traffic.Event)
	finish()
}

func (r *reading) read() *reading {
	topics := []topic{&clients{reading: r}}
	if !r.options.Clients {
		topics = []topic{newHandshakes(r), newQueues(r), newStopwatch(r), newScreens(r), newSurvival(r), &worlds{newWorld(r)}}
	}
	tell := func(events []traffic.Event) {
		for i := range events {
			r.hear(&events[i])
			for _, t := range topics {
				t.hear(&events[i])
			}
		}
	}
	for line := range r.lines {
		tell(r.reader.Read(line))
	}
	tell(r.reader.Finish())
	for _, t := range topics {
		t.finish()
	}
	r.weighSuspicions()
	r.findCulprits()
	return r
}
