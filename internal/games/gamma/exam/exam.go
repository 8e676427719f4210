// Package exam grades a student's Gamma program against our engine.
//
// In batch mode it runs many short scripts. A script that gives another answer is shrunk until
// every line is needed, and what is left decides which rule is blamed. A rule whose own scripts
// fail for another rule's fault is untested. In interactive mode it plays through a terminal, and
// reads the screen.
package exam

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
)

// Suite returns the tests of a Gamma program.
func Suite() grade.Suite {
	suite := grade.Suite{Title: "Gamma", ProgramName: "gamma", Kind: "program", StartRule: startOK, Rules: allRules, Grade: gradeProgram}
	for _, sc := range scenarios() {
		suite.Scenarios = append(suite.Scenarios, sc.Scenario)
	}
	return suite
}

type scenario struct {
	grade.Scenario
	run func(*exam, context.Context)
}

func scenarios() []scenario {
	return []scenario{
		{grade.Scenario{Name: "lines", About: "comments, white space, bad lines and the start of a game", Rules: rulesOf(groupLines)}, (*exam).testLines},
		{grade.Scenario{Name: "engine", About: "seeded games, compared answer by answer with our engine", Rules: rulesOf(groupEngine)}, (*exam).testEngine},
		{grade.Scenario{Name: "large", About: "large boards and areas, time and memory", Rules: rulesOf(groupLarge)}, (*exam).testLarge},
		{grade.Scenario{Name: "interactive", About: "a game through a terminal", Rules: rulesOf(groupInteractive)}, (*exam).testInteractive},
	}
}

// An exam tests one program. One goroutine uses it.
type exam struct {
	job   *grade.Job
	rules []inspect.Rule
	model model
	// limitsMemory is false for a program that cannot start under a limit on its memory.
	limitsMemory bool
	timeouts     int // Runs that were stopped for taking too long.
	remarks      []string
	err          error // The first failure of our own machine.
}

func gradeProgram(ctx context.Context, job *grade.Job) (report.Server, error) {
	if job.Address != "" {
		return report.Server{}, errors.New("a Gamma program is no server: give its path instead of --server")
	}
	release, err := job.Reserve(ctx, grade.Light)
	if err != nil {
		return report.Server{}, err
	}
	defer release()
	e := &exam{job: job}
	if e.rules, err = allRules(job.Subject); err != nil {
		return report.Server{}, err
	}
	if unfit, ok := errors.AsType[grade.StartError](e.tryStarting(ctx)); ok {
		return Suite().NotGraded(job.Subject, unfit)
	}
	for i, sc := range scenarios() {
		if job.Progress(i, len(scenarios())); job.Selected(sc.Name) {
			sc.run(e, ctx)
		} else {
			e.leaveUntested("Its scenario was not chosen.", "", sc.Rules...)
		}
	}
	for i := range e.rules {
		e.rules[i].Settle()
	}
	return report.Server{
		Judgement:   inspect.Judgement{Rules: e.rules, Dialect: e.model.describe(), Remarks: e.remarks},
		CommandLine: job.CommandLine(nil, job.Flags),
	}, e.err
}

// tryStarting returns a [grade.StartError] for a program that the system cannot run. It also
// finds out which of the allowed answers the program gives.
func (e *exam) tryStarting(ctx context.Context) error {
	p, err := e.job.Start(ctx, nil, process.Options{})
	if err != nil {
		if _, unfit := errors.AsType[grade.StartError](err); !unfit {
			e.err = err
		}
		return err
	}
	p.Stop()
	const cannotRun = 126 // The shell and the loader of libraries exit with this code or the next.
	first := script{"B 1 1 1 1\n"}
	plain := e.run(ctx, first, limits{seconds: shortSeconds})
	if plain.exit.Code == cannotRun || plain.exit.Code == cannotRun+1 {
		line, _, _ := strings.Cut(string(plain.errors), "\n")
		return grade.StartError{Err: fmt.Errorf("it ends with %s", plain.exit), FirstError: line, CommandLine: e.job.CommandLine(nil, e.job.Flags)}
	}
	limited := e.run(ctx, first, limits{seconds: shortSeconds, megabytes: allowedMegabytes})
	if e.limitsMemory = limited.exit.Code == plain.exit.Code && slices.Equal(limited.output, plain.output); !e.limitsMemory {
		e.remarks = append(e.remarks, "It cannot start under a limit on its memory. That is usual for a build with a sanitizer.")
	}
	refuses := func(s script) bool { return string(e.run(ctx, s, e.usualLimits()).errors) == "ERROR 1\n" }
	e.model = model{refusesZeros: refuses(script{"B 01 1 1 1\n"}), refusesLastLine: refuses(script{"B 1 1 1 1"})}
	return nil
}

func (e *exam) rule(id string) *inspect.Rule {
	return &e.rules[slices.IndexFunc(e.rules, func(r inspect.Rule) bool { return r.ID == id })]
}

func (e *exam) fail(id string, f inspect.Finding) {
	r := e.rule(id)
	if !slices.ContainsFunc(r.Findings, func(old inspect.Finding) bool { return old.Group == f.Group }) {
		r.Findings = append(r.Findings, f)
	}
}

// leaveUntested gives rules a reason, unless they have one. A rule that has findings still fails.
func (e *exam) leaveUntested(reason, blockedBy string, ids ...string) {
	for _, id := range ids {
		if r := e.rule(id); r.Reason == "" && id != blockedBy {
			r.Reason, r.BlockedBy = reason, blockedBy
		}
	}
}

func (e *exam) block(by string, ids ...string) {
	e.leaveUntested("The fault in "+by+" is in the way.", by, ids...)
}
