// Package check judges rails traffic, rule by rule. The observer follows the
// game and gives a verdict on each case; this package knows what the rules are
// called, and sums the verdicts up.
package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails/observe"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
)

// maxFindings is how many findings one rule keeps.
const maxFindings = 10_000

// A tally sums up verdicts.
type tally struct {
	rules   []inspect.Rule
	index   map[string]int
	omitted int
}

func newTally(catalog []rule) *tally {
	t := &tally{index: map[string]int{}}
	for i, r := range catalog {
		t.rules, t.index[r.id] = append(t.rules, inspect.Rule{ID: r.id, Authority: r.authority, Text: r.text}), i
	}
	return t
}

func (t *tally) add(v observe.Verdict) {
	i, known := t.index[v.Rule]
	if !known {
		panic("rails: a verdict on the unknown rule " + v.Rule)
	}
	r := &t.rules[i]
	switch r.Checked++; {
	case v.Text == "":
	case len(r.Findings) == maxFindings:
		t.omitted++
	default:
		// Repeats of one fault differ in their numbers.
		group := strings.Join(strings.FieldsFunc(v.Text, unicode.IsDigit), "#")
		r.Findings = append(r.Findings, inspect.Finding{
			Step: v.Step, Line: v.Line, Text: v.Text, Expected: v.Expected, Found: v.Found, Group: group,
		})
	}
}

func (t *tally) judgement(dialect, remarks []string) inspect.Judgement {
	for i := range t.rules {
		t.rules[i].Settle()
	}
	if t.omitted > 0 {
		remarks = append(remarks, fmt.Sprintf("A rule keeps its first %d findings; %d more are left out.", maxFindings, t.omitted))
	}
	return inspect.Judgement{Dialect: dialect, Remarks: remarks, Rules: t.rules}
}

func survey(hints observe.Hints, traffic iter.Seq[record.Line]) observe.Hints {
	s := observe.NewSurvey(hints)
	for line := range traffic {
		if s.See(game.Time(line.Micros), line.Input); s.Hints().DialectKnown {
			break
		}
	}
	return s.Hints()
}

// follow shows the observer one line.
func follow(o *observe.Observer, line record.Line) {
	if line.Note == nil && !line.Cut {
		o.At = observe.Source{Step: line.Step, Line: line.Number}
		o.Step(game.Time(line.Micros), line.Input, nil, &game.Output{Mute: true})
	}
}

// ServerRules lists the rules that [Server] judges, each with no verdict.
func ServerRules() []inspect.Rule { return newTally(serverRules).rules }

// Server judges the server's side of the traffic.
func Server(hints observe.Hints, traffic iter.Seq[record.Line]) inspect.Judgement {
	t := newTally(serverRules)
	o := observe.New(survey(hints, traffic), t.add)
	for line := range traffic {
		follow(o, line)
	}
	return t.judgement(o.Variations(), o.Remarks())
}

// Clients judges the clients' side of the traffic.
func Clients(hints observe.Hints, traffic iter.Seq[record.Line]) inspect.Judgement {
	hints = survey(hints, traffic)
	t, o := newTally(clientRules), observe.New(hints, nil)
	greeted := map[game.Conn]wire.Action{} // By LOGIN or OBSERVER, whose reply may be yet to come.
	for line := range traffic {
		verdict := func(rule string, err error) {
			v := observe.Verdict{Source: observe.Source{Step: line.Step, Line: line.Number}, Rule: rule}
			if err != nil {
				v.Text = fmt.Sprintf("connection %d: %v", line.Conn, err)
			}
			t.add(v)
		}
		switch {
		case line.Note != nil || line.Cut:
		case line.Kind == game.Message:
			verdict("client-framing", nil)
			judgeRequest(hints.Dialect, line, greeted, verdict)
		case line.Kind == game.Partial && o.Client(line.Conn).Role != game.Gone && slices.ContainsFunc(line.Data, nonzero):
			verdict("client-framing", fmt.Errorf("its last bytes make no whole request: %q", line.Data))
		case line.Kind == game.Disconnect || line.Kind == game.Hangup:
			delete(greeted, line.Conn)
		}
		follow(o, line)
	}
	return t.judgement(o.Variations()[:1], nil)
}

// nonzero is false for the length that some clients put after a LOGOUT that needs none.
func nonzero(b byte) bool { return b != 0 }

func judgeRequest(d wire.Dialect, line record.Line, greeted map[game.Conn]wire.Action, verdict func(string, error)) {
	request, flaw, err := d.ParseRequest(line.Data)
	if greeted[line.Conn] == wire.ActObserver {
		request, flaw, err = wire.ParseObserverRequest(line.Data)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", request.Action, err)
	} else if speed := request.Move.Speed; speed < -1 || speed > 1 {
		err = fmt.Errorf("MOVE: the speed is %d", speed)
	}
	verdict("client-request", err)
	switch action := request.Action; {
	case action == wire.ActLogin || action == wire.ActObserver && greeted[line.Conn] == 0:
		greeted[line.Conn] = action
	case flaw != wire.Sound || action == wire.ActGames:
	case greeted[line.Conn] == 0:
		verdict("client-login", fmt.Errorf("%s", rules.Screen(d, action, flaw, nil, 0).Text))
	default:
		verdict("client-login", nil)
	}
}
