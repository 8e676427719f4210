// Package scenarios grades a rails server. Each scenario drives the server through some of its
// rules, on whatever map it has, and records the traffic. The checker then judges that recording.
// A scenario judges only what traffic cannot show, such as a connection that stays open.
package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/rails/check"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

const staysUp = "stays-up"

type scenario struct {
	name, about string
	points      float64
	// rules are the ids that it tests. One that ends in "-" stands for all that begin so.
	rules []string
	since wire.Dialect // The first dialect that has these rules.
	play  func(*run)
}

var all = []scenario{
	{"protocol", "bad requests, the shape of each reply, and LOGOUT", 4, []string{staysUp, "wire-", "json-", "map-bad-layer", "login-required"}, wire.Classic, (*run).protocol},
	{"lobby", "passwords, a full game, coming back, and waiting for every TURN", 2, []string{"login-secret", "login-refusals", "login-seat", "login-rejoin", "game-state-guard", "turn-barrier"}, wire.Contest, (*run).lobby},
	{"moves", "every kind of MOVE, accepted and refused", 4, []string{"move-", "tick-order", "turn-reply"}, wire.Classic, (*run).moves},
	{"crashes", "trains that meet at a point, on a line and head-on", 2, []string{"crash-"}, wire.Classic, (*run).crashes},
	{"goods", "loading, unloading and a full store", 3, []string{"load", "unload", "unload-", "post-refill", "fuel-inert"}, wire.Classic, (*run).goods},
	{"upgrades", "upgrades that work and that are refused", 2, []string{"upgrade-", "levels-", "rating-formula"}, wire.Classic, (*run).upgrades},
	{"events", "hijackers, parasites, refugees and hunger", 2, []string{"event-", "town-eat"}, wire.Classic, (*run).events},
	{"history", "the list of games, their length, and the observer", 1, []string{"games-list", "game-length", "observer-"}, wire.Final, (*run).history},
}

func (sc scenario) tests(id string) bool {
	return slices.ContainsFunc(sc.rules, func(rule string) bool {
		return rule == id || strings.HasSuffix(rule, "-") && strings.HasPrefix(id, rule)
	})
}

func allRules(subject int) ([]inspect.Rule, error) {
	if subject != 0 {
		return nil, errors.New("rails has no years: the grader finds out which dialect a server speaks")
	}
	return append(check.ServerRules(), inspect.Rule{ID: staysUp, Authority: inspect.Must, Text: "The server listens on its port, and no request ends it."}), nil
}

// rulesOf lists the rules of a scenario. With required, it leaves out those of the reference.
func rulesOf(sc scenario, required bool) (ids []string) {
	rules, _ := allRules(0) // Only another subject is an error.
	for _, r := range rules {
		if sc.tests(r.ID) && (!required || r.Authority == inspect.Must) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// Suite returns the tests of a rails server. It reads its own recordings as those of g.
func Suite(g game.Game) grade.Suite {
	suite := grade.Suite{Title: "Rails", ProgramName: "rails_server", StartRule: staysUp, Rules: allRules}
	for _, sc := range all {
		suite.Scenarios = append(suite.Scenarios, grade.Scenario{Name: sc.name, About: sc.about, Rules: rulesOf(sc, false)})
	}
	suite.Grade = func(ctx context.Context, job *grade.Job) (report.Server, error) {
		result, err := gradeServer(ctx, g, job)
		if unfit, ok := errors.AsType[grade.StartError](err); ok {
			return suite.NotGraded(job.Subject, unfit)
		}
		return result, err
	}
	return suite
}

// Plan says how a course marks a submission. Its points add up to 20.
func Plan() course.Plan {
	part := course.Part{Name: "server", Title: "server", Build: "make"}
	for _, sc := range all {
		part.Groups = append(part.Groups, course.Group{Name: sc.name, Points: sc.points, Rules: rulesOf(sc, true)})
	}
	return course.Plan{Main: part}
}

func gradeServer(ctx context.Context, g game.Game, job *grade.Job) (report.Server, error) {
	// A first login shows the dialect.
	first, err := play(ctx, g, job, scenario{name: "login", play: (*run).firstLogin}, nil)
	if err != nil {
		return report.Server{}, err
	}
	runs := make([]*run, len(all))
	var done atomic.Int32
	group, running := errgroup.WithContext(ctx)
	for i, sc := range all {
		if first.stopped != "" || !job.Selected(sc.name) || first.dialect < sc.since {
			continue
		}
		group.Go(func() (err error) {
			runs[i], err = play(running, g, job, sc, &first.dialect)
			job.Progress(int(done.Add(1)), len(all))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return report.Server{}, err
	}
	result := report.Server{CommandLine: first.commandLine}
	parts := []inspect.Judgement{first.judgement}
	for _, r := range append(runs, first) {
		if r != nil && r != first {
			parts = append(parts, r.judgement)
		}
		if r != nil && r.lastWords != nil {
			result.Output = r.lastWords
		}
	}
	result.Judgement = report.Merge(parts...)
	for i := range result.Rules {
		rule := &result.Rules[i]
		at := slices.IndexFunc(all, func(sc scenario) bool { return sc.tests(rule.ID) })
		rule.Reason = whyUntested(rule, all[at], first, runs[at], job)
		rule.Settle()
	}
	return result, nil
}

// whyUntested returns "" for a rule whose own scenario ran to its end and had a case of it. A
// case that came up elsewhere is not enough for a pass.
func whyUntested(rule *inspect.Rule, sc scenario, first, own *run, job *grade.Job) string {
	switch {
	case first.stopped != "":
		return "The first login did not work: " + first.stopped + "."
	case !job.Selected(sc.name):
		return "Its scenario was not chosen."
	case own == nil, rule.ID == "fuel-inert" && first.dialect == wire.Classic, rule.ID == "wire-empty-body" && first.dialect == wire.Final:
		return fmt.Sprintf("The %s dialect does not have this rule.", first.dialect)
	case own.stopped != "":
		return fmt.Sprintf("The scenario %s stopped early: %s.", sc.name, own.stopped)
	case own.lacks[rule.ID] != "":
		return own.lacks[rule.ID]
	case rule.Checked == 0:
		return "No clear case of it came up. The server's map or settings may not allow one, or another fault hid it."
	}
	return ""
}
