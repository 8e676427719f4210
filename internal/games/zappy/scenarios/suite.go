// Package scenarios grades Zappy servers by experiment. Package grade runs it.
//
// Each rule that the specification requires has a list of named cases (cases.go). An
// experiment starts a new process of the server, sets up one situation through the
// public protocol, and judges its own cases from the tables and the geometry of
// package wire. It never uses our own rules.
//
//   - The first experiments also learn how the server must be started and spoken to
//     (profile.go). Later ones avoid the faults that are known, so that each fault is
//     charged once. An experiment that cannot avoid one says which fault blocked it.
//   - A finding counts only when a second process shows it too (ledger.go).
//   - A rule passes only when all its cases were tried and held (result.go).
//   - Load can only make a line late. So an early line and the order of lines are always
//     evidence, and a late line only under the conditions of clock.go.
//
// The rules that only the reference server follows are judged by package check, from
// the recordings of the experiments.
package scenarios

import (
	"context"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// Suite returns Zappy's scenarios. The argument is Zappy's game, whose package imports this one.
func Suite(zappy game.Game) grade.Suite {
	suite := grade.Suite{Title: "Zappy", ProgramName: "zappy_server", StartRule: starts.rule, Rules: rulesOf}
	for _, sc := range scenarios() {
		var rules []string
		for _, e := range sc.experiments {
			for _, c := range e.cases {
				if !slices.Contains(rules, c.rule) {
					rules = append(rules, c.rule)
				}
			}
		}
		suite.Scenarios = append(suite.Scenarios, grade.Scenario{Name: sc.name, About: sc.about, Rules: rules})
	}
	suite.Grade = func(ctx context.Context, job *grade.Job) (report.Server, error) {
		return newCandidate(zappy, job).grade(ctx)
	}
	return suite
}

// The rules about the process, which the subjects of some years state. No traffic shows them.
const (
	ruleSleeps    = "no-active-waiting"
	ruleOneThread = "one-thread"
)

// rulesOf lists the rules of package check, and those about the process if a year is named.
func rulesOf(year int) ([]inspect.Rule, error) {
	rules, err := check.RulesOf(year)
	if err != nil || year == 0 {
		return rules, err
	}
	for _, r := range []inspect.Rule{
		{ID: ruleSleeps, Authority: inspect.Must, Text: "The server sleeps while it has nothing to do."},
		{ID: ruleOneThread, Authority: inspect.Must, Text: "The server is one process with one thread."},
	} {
		r.Settle()
		rules = append(rules, r)
	}
	return rules, nil
}

// A scenario is a group of experiments that --only can choose.
type scenario struct {
	name, about string
	experiments []experiment
}

// An experiment is one short exchange with a new process of the server.
type experiment struct {
	// name follows the scenario's name in the name of the recording. One in each scenario has none.
	name string
	// cases are those that it decides. It may also find faults in others.
	cases []ruleCase
	// after are the cases that must be decided first, because it avoids their faults.
	after []ruleCase
	// needs are the cases that must have passed first.
	needs []ruleCase
	setup setup
	// owned means that it needs a server that we start ourselves.
	owned bool
	// long means that it takes seconds even at full speed, so it is repeated only when it must be.
	long bool
	// slow means that it is not long, but still too much for a server that is far too slow.
	slow bool
	// manual means that run starts the program itself.
	manual bool
	run    func(t *trial)

	scenario string
}

// likesOblong reports whether the experiment uses a map that is not square, if the server can make one.
func (e *experiment) likesOblong() bool {
	return e.setup.width != e.setup.height && !slices.Contains(e.cases, oblongMap)
}

func (e *experiment) fullName() string {
	if e.name == "" {
		return e.scenario
	}
	return e.scenario + "-" + e.name
}

// scenarios lists the scenarios, in the order in which a running server is taken through them.
func scenarios() []scenario {
	return []scenario{
		{"usage", "missing, unknown and bad flags, a port in use, and SIGINT", usageExperiments()},
		{"flags", "the standard flags, an oblong map, three teams, every slot, and the default f", flagExperiments()},
		{"handshake", "WELCOME, joins with and without a GUI, and names that are no team's", handshakeExperiments()},
		{"late-gui", "two GUIs, which must both hear of every event once", eventExperiments()},
		{"framing", "lines split over several writes, and merged into one", framingExperiments()},
		{"queue", "the order of answers, ten commands and more, and a second player meanwhile", queueExperiments()},
		{"timing", "the answer to each command, and its cost at a low f", slices.Concat(replyExperiments(), timingExperiments())},
		{"bad-commands", "unknown words, words with a suffix, and missing or unknown objects", badCommandExperiments()},
		{"garbage", "very long lines, blank lines, NUL and other bytes, beside a healthy player", garbageExperiments()},
		{"disconnects", "hanging up at each stage, from before WELCOME to mid-ritual", disconnectExperiments()},
		{"deaf-gui", "a GUI that asks for megabytes and reads none", deafExperiments()},
		{"gui-requests", "every request of a GUI, well and badly formed", requestExperiments()},
		{"speed", "sst, followed by timed commands", speedExperiments()},
		{"walk", "turns, every edge of the map, and Looks in all four facings", slices.Concat(walkExperiments(), lookExperiments())},
		{"sound", "broadcasts from many sides and across the edges, heard in all four facings", soundExperiments()},
		{"eject", "Eject on players of every facing, across every edge, and on eggs", ejectExperiments()},
		{"fork", "a full team, Fork, the player that hatches, and Connect_nbr", forkExperiments()},
		{"objects", "densities, Take and Set with and without the item, and refills", slices.Concat(objectExperiments(), groundExperiments())},
		{"starvation", "the time between meals, the length of a life, and death", hungerExperiments()},
		{"rituals", "rituals of one and of two players, and rituals that lack stones or players", ritualExperiments()},
		{"robbed", "a ritual whose stone is taken", robbedExperiments()},
		{"pushed", "a ritual whose caller is ejected", pushedExperiments()},
		{"summit", "the table of rituals; five players of one team and one of another reach level 8, which is no win", summitExperiments()},
		{"climb", "six players of one team climb to the win", climbExperiments()},
	}
}

// allExperiments lists the experiments of every scenario.
func allExperiments() (all []*experiment) {
	for _, sc := range scenarios() {
		for _, e := range sc.experiments {
			e.scenario = sc.name
			all = append(all, &e)
		}
	}
	return all
}
