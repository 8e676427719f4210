package examine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const (
	aiStaysUp = "ai-stays-up"
	aiChaos   = "ai-chaos"
	aiWins    = "ai-wins"
	team      = "red"

	// longestGame is the real time that one game may take.
	longestGame = 2 * time.Minute
)

// clientRules are the rules of package check that are about a player.
var clientRules = []string{"client-handshake", "client-command", "client-queue"}

func levelRule(level int) string { return fmt.Sprint("ai-level-", level) }

// AI returns the part of a course that tests the AI. The argument is Zappy's game.
func AI(zappy game.Game) course.Part {
	var levels []string
	for level := 2; level <= wire.MaxLevel; level++ {
		levels = append(levels, levelRule(level))
	}
	return course.Part{
		Name: "ai", Title: "AI", Build: "make zappy_ai", Command: "./zappy_ai -p {port} -n {team} -h {host}",
		Groups: []course.Group{
			{Name: "ai-protocol", Points: 3, Rules: clientRules},
			{Name: "ai-crashes", Points: 5, Rules: []string{aiStaysUp, aiChaos}},
			{Name: "ai-levels", Points: 12, Rules: append(levels, aiWins)},
		},
		Plays: &course.Playing{Games: 2, Limit: 10000, World: "-x 15 -y 15 -c 6"},
		Rules: func(subject int) ([]inspect.Rule, error) { return aiSheet(subject).judgement().Rules, nil },
		Examine: func(ctx context.Context, p course.Program) (report.Part, error) {
			return (&aiExam{Program: p, zappy: zappy, sheet: aiSheet(p.Subject)}).run(ctx)
		},
	}
}

func aiSheet(subject int) (s sheet) {
	for _, r := range check.Check(record.Header{}, nil, inspect.CheckOptions{Clients: true, Subject: subject}).Rules {
		if slices.Contains(clientRules, r.ID) {
			s = append(s, must(r.ID, r.Text))
		}
	}
	s = append(s, must(aiStaysUp, "No process of the AI crashes while its player lives."),
		must(aiChaos, "No process of the AI crashes when the server's lines are late, split or merged."))
	for level := 2; level <= wire.MaxLevel; level++ {
		s = append(s, must(levelRule(level), fmt.Sprintf("A player reaches level %d in at least one game.", level)))
	}
	return append(s, must(aiWins, "The team wins at least one game, with no rival."))
}

// An aiExam plays one student's AI on our server.
type aiExam struct {
	course.Program
	sheet
	zappy    game.Game
	match    course.Match // What all its games have in common.
	sections []report.Section

	games, best   int // best is the highest level of any player.
	won, cutShort bool
}

func (e *aiExam) run(ctx context.Context) (part report.Part, err error) {
	own := course.Team{Name: team, Command: e.Command, Env: e.Env, Folder: e.Folder, Players: 1}
	if e.Sandbox == nil { // A sandbox makes its own copy.
		place, err := e.Open(ctx)
		if err != nil {
			return part, err
		}
		defer place.Close()
		own.Folder = place.Dir
	}
	e.match = course.Match{Game: e.zappy, Teams: []course.Team{own}, Limit: e.Playing.Limit, Longest: longestGame, Sandbox: e.Sandbox}
	if e.match.Flags, err = process.Split(e.Playing.World); err != nil {
		return part, fmt.Errorf("the course's world for the AI: %w", err)
	}
	if err := e.getToKnow(ctx); err != nil {
		return part, err
	}
	for _, chaos := range []bool{false, true} {
		for n := range e.Playing.Games {
			if err := e.playAndJudge(ctx, uint64(n)+1, chaos); err != nil {
				return part, err
			}
		}
	}
	if len(e.rule(aiStaysUp).Findings) > 0 {
		e.rule(aiChaos).Findings = nil
		e.excuse(aiChaos, "The AI also crashes in plain games, so the cause cannot be told.", aiStaysUp)
	}
	e.judgeLevels()
	part.Judgement, part.Sections, part.CommandLine = e.judgement(), e.sections, strings.Join(e.Command, " ")
	part.Remarks = []string{fmt.Sprintf("Each game started with %d of its processes, and had the flags %s.", e.match.Teams[0].Players, e.Playing.World)}
	if e.match.RealClock {
		part.Remarks = append(part.Remarks, "It played on the real clock, because lockstep was slower than that for this AI.")
	}
	return part, nil
}

// getToKnow plays a short game with one process. An AI that brings its own teammates needs no more
// processes. An AI that never sleeps makes lockstep wait all the time, so it gets the real clock.
func (e *aiExam) getToKnow(ctx context.Context) error {
	const short, realTime = 1000, 10 * time.Second // That many time units last so long at the default speed.
	m := e.match
	m.Seed, m.Limit, m.Longest, m.Path = 1, short, realTime, filepath.Join(e.Dir, "ai-first.rwd")
	played, err := e.Tools.Play(ctx, m)
	joined := 0
	if err == nil && played.Recorded {
		var rec *replay.Recording
		if rec, err = open(e.zappy, m.Path); err == nil {
			joined, _, err = survey(rec)
			err = errors.Join(err, rec.Close())
		}
	}
	own := &e.match.Teams[0]
	switch e.match.RealClock = played.CutShort; {
	case err != nil:
		return err
	case joined == 0:
		why := grade.StartError{Err: errors.New("no player of it joined the game"), CommandLine: strings.Join(e.Command, " ")}
		for _, crash := range played.Crashes {
			why.Output = crash.LastWords
			if n := len(crash.LastWords); n > 0 {
				why.FirstError = crash.LastWords[n-1]
			}
		}
		return why
	case e.Playing.Players > 0:
		own.Players = e.Playing.Players
	case joined == 1:
		own.Players = wire.Winners
	}
	own.Hatch = own.Players > 1
	return nil
}

// survey returns how many players joined a game, and the highest level that any reached.
func survey(rec *replay.Recording) (joins, best int, err error) {
	c := rec.Cursor()
	for step := range c.Steps() {
		for _, event := range step.Output.Events {
			switch event.Kind {
			case view.Join:
				joins++
			case view.Level:
				best = max(best, int(event.Args[0]))
			}
		}
	}
	return joins, max(best, 1), c.Err()
}

// playAndJudge plays one game, and judges the client rules and the crashes.
func (e *aiExam) playAndJudge(ctx context.Context, seed uint64, chaos bool) error {
	file, title, crashRule := fmt.Sprintf("ai-%d.rwd", seed), fmt.Sprint("Game ", seed), aiStaysUp
	if chaos {
		file, title, crashRule = fmt.Sprintf("ai-%d-chaos.rwd", seed), title+", with late, split and merged lines", aiChaos
	}
	m := e.match
	m.Seed, m.Chaos, m.Path = seed, chaos, filepath.Join(e.Dir, file)
	played, err := e.Tools.Play(ctx, m)
	if e.cutShort = e.cutShort || played.CutShort; err != nil || !played.Recorded {
		return err
	}
	rec, err := open(e.zappy, m.Path)
	if err != nil {
		return err
	}
	defer rec.Close()
	clients, err := checkClients(ctx, rec, file, e.Subject)
	if err != nil {
		return err
	}
	for _, id := range clientRules {
		if seen := clients.rule(id); seen.Checked > 0 || len(seen.Findings) > 0 {
			e.judge(id, seen.Findings...)
		}
	}
	diagnosis, err := inspect.Diagnose(ctx, rec, nil)
	if err != nil {
		return err
	}
	var text strings.Builder
	if report.PrintDiagnosis(&text, rec, diagnosis); played.CutShort {
		title += ", which was stopped early"
	}
	e.sections = append(e.sections, report.Section{Title: fmt.Sprintf("%s (%s)", title, file), Text: strings.TrimSpace(text.String())})
	e.judgeCrashes(crashRule, file, diagnosis.Habits, played.Crashes)
	_, best, err := survey(rec)
	e.games, e.best = e.games+1, max(e.best, best)
	e.won = e.won || slices.ContainsFunc(diagnosis.Teams, func(s inspect.Standing) bool { return s.Won })
	return err
}

// judgeCrashes looks for a crash that cost the team a player. Many AIs end with an error
// when they are told "dead" or when their team is full, and that is no fault.
func (e *aiExam) judgeCrashes(rule, file string, habits []inspect.Habit, crashes []course.Crash) {
	for _, habit := range habits {
		if habit.Kind != "hung-up" && habit.Kind != "quit-on-zero-slots" {
			continue
		}
		for _, crash := range crashes {
			if crash.Time >= habit.Time && crash.Time < habit.Time+wire.FoodUnits {
				f := inspect.Finding{Step: habit.Step, Recording: file, Group: "a process crashes", Text: habit.Text + "; a process ended with " + crash.Exit}
				if n := len(crash.LastWords); n > 0 {
					f.Text += fmt.Sprintf(", and its last output was %q", crash.LastWords[n-1])
				}
				e.judge(rule, f)
				return
			}
		}
		e.excuse(rule, "In "+file+", players left early, but no process ended with an error then. A thread may have crashed.", "")
	}
	e.judge(rule)
}

func (e *aiExam) judgeLevels() {
	reached := func(id string, ok bool, text string) {
		switch {
		case ok:
			e.judge(id)
		case e.cutShort || e.games == 0:
			e.excuse(id, fmt.Sprintf("The AI was so slow that a game was stopped after %v.", longestGame), "")
		default:
			e.judge(id, inspect.Finding{Text: fmt.Sprintf("%s in %d games of at most %d time units", text, e.games, e.Playing.Limit)})
		}
	}
	for level := 2; level <= wire.MaxLevel; level++ {
		reached(levelRule(level), level <= e.best, fmt.Sprintf("no player got beyond level %d", e.best))
	}
	reached(aiWins, e.won, "the team did not win")
}
