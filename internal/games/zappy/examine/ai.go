package examine

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/match"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	aiStaysUp = "ai-stays-up"
	aiChaos   = "ai-chaos"
	aiWins    = "ai-wins"
	team      = "red"

	// longestGame is the real time that one game may take.
	longestGame = 2 * time.Minute
	// patience is short, because a real server does not wait either, and an AI that never sleeps would make a game last for hours.
	patience = 10 * time.Millisecond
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
	folder   string // Where the program runs, or what its sandbox gets a copy of.
	scratch  string // Where match puts the recordings.
	games    []*match.Outcome
	sections []report.Section
	cutShort bool // Some game was stopped because it took too long.
}

func (e *aiExam) run(ctx context.Context) (part report.Part, err error) {
	if e.folder = e.Folder; e.Sandbox == nil {
		place, err := e.Open(ctx)
		if err != nil {
			return part, err
		}
		defer place.Close()
		e.folder = place.Dir
	}
	if e.scratch, err = os.MkdirTemp(e.Dir, "ai-games-"); err != nil {
		return part, err
	}
	defer os.RemoveAll(e.scratch)
	players, err := e.countProcesses(ctx)
	if err != nil {
		return part, err
	}
	e.cutShort = false
	for _, chaos := range []bool{false, true} {
		for n := range e.Playing.Games {
			g, err := e.play(ctx, players, uint64(n)+1, e.Playing.Limit, chaos) //nolint:gosec // It is not negative.
			if err == nil {
				err = e.judgeGame(ctx, g, chaos)
			}
			if err != nil {
				return part, err
			}
		}
	}
	if len(e.rule(aiStaysUp).Findings) > 0 {
		e.rule(aiChaos).Findings = nil
		e.excuse(aiChaos, "The AI also crashes in plain games, so the cause cannot be told.", aiStaysUp)
	}
	e.judgeLevels()
	part.Judgement, part.Sections = e.judgement(), e.sections
	part.CommandLine = strings.Join(e.Command, " ")
	part.Remarks = []string{fmt.Sprintf("Each game started with %d of its processes, and had the flags %s.", players, e.Playing.World)}
	return part, nil
}

// countProcesses plays a short game with one process. An AI that brings its own teammates needs no more.
func (e *aiExam) countProcesses(ctx context.Context) (int, error) {
	const short = 1000
	g, err := e.play(ctx, 1, 1, short, false)
	if err != nil {
		return 0, err
	}
	joined, err := e.countJoins(g)
	switch {
	case err != nil:
		return 0, err
	case joined == 0:
		why := grade.StartError{Err: errors.New("no player of it joined the game"), CommandLine: strings.Join(e.Command, " ")}
		for _, crash := range g.Crashes {
			why.Err, why.Output = fmt.Errorf("no player of it joined the game (%s)", crash.Exit), crash.LastWords
			if n := len(crash.LastWords); n > 0 {
				why.FirstError = crash.LastWords[n-1]
			}
		}
		return 0, why
	case e.Playing.Players > 0:
		return e.Playing.Players, nil
	case joined > 1:
		return 1, nil
	}
	return wire.Winners, nil
}

func (e *aiExam) countJoins(g *match.Outcome) (joins int, err error) {
	if g.Recording == nil {
		return 0, nil
	}
	rec, err := open(e.zappy, *g.Recording)
	if err != nil {
		return 0, err
	}
	defer rec.Close()
	c := rec.Cursor()
	for step := range c.Steps() {
		for _, event := range step.Output.Events {
			if event.Kind == view.Join {
				joins++
			}
		}
	}
	return joins, c.Err()
}

// play plays one game. It is cut short after [longestGame].
func (e *aiExam) play(ctx context.Context, players int, seed uint64, limit int64, chaos bool) (*match.Outcome, error) {
	o := match.Options{
		Clock: host.Clock{Kind: host.Lockstep, Patience: patience}, Seed: seed, Games: 1, Limit: limit, Stall: longestGame / 4, Chaos: chaos, Sandbox: e.Sandbox,
		Teams:    []match.Team{{Name: team, Command: e.Command, Folder: e.folder, Env: e.Env, Players: players, Hatch: players > 1}},
		Forfeits: true, Jobs: 1, Keep: match.KeepAll, Folder: filepath.Join(e.scratch, "kept"),
	}
	if err := os.RemoveAll(o.Folder); err != nil {
		return nil, err
	}
	flags, err := process.Split(e.Playing.World)
	if err == nil {
		o.Setup, err = match.Configure(e.zappy, flags, o.Teams)
	}
	if err != nil {
		return nil, fmt.Errorf("the course's world for the AI: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, longestGame)
	defer cancel()
	result, err := match.Run(limited, o)
	if result == nil {
		return nil, err
	}
	defer result.Close()
	games := append(slices.Collect(result.Games()), result.Interrupted...)
	if limited.Err() != nil && ctx.Err() == nil {
		err, e.cutShort = nil, true
	}
	if err == nil && len(games) == 0 {
		err = grade.StartError{Err: fmt.Errorf("its game did not begin within %v", longestGame)}
	}
	if err != nil {
		return nil, err
	}
	e.cutShort = e.cutShort || games[0].End == server.Stalled
	return games[0], nil
}

// judgeGame keeps a game's recording, and judges the client rules and the crashes.
func (e *aiExam) judgeGame(ctx context.Context, g *match.Outcome, chaos bool) error {
	if g.Recording == nil {
		return nil
	}
	file, title, crashRule := fmt.Sprintf("ai-%d.rwd", g.Seed), fmt.Sprint("Game ", g.Seed), aiStaysUp
	if chaos {
		file, title, crashRule = fmt.Sprintf("ai-%d-chaos.rwd", g.Seed), title+", with late, split and merged lines", aiChaos
	}
	if err := os.Rename(*g.Recording, filepath.Join(e.Dir, file)); err != nil {
		return err
	}
	rec, err := open(e.zappy, filepath.Join(e.Dir, file))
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
	var text strings.Builder
	report.PrintDiagnosis(&text, rec, diagnosis)
	e.games = append(e.games, g)
	e.sections = append(e.sections, report.Section{Title: fmt.Sprintf("%s (%s)", title, file), Text: strings.TrimSpace(text.String())})
	e.judge(crashRule, crashesOf(g, file)...)
	if slices.ContainsFunc(g.Teams[0].Habits, func(h match.Finding) bool { return h.Kind == "hung-up" }) {
		e.excuse(crashRule, "In "+file+", players left with food, but no process ended with an error then. A thread may have crashed.", "")
	}
	return err
}

// crashesOf returns the first crash that cost the team a player. Many AIs end with an error
// when they are told "dead" or when their team is full, and that is no fault.
func crashesOf(g *match.Outcome, file string) []inspect.Finding {
	for _, habit := range g.Teams[0].Habits {
		if habit.Kind != "hung-up" && habit.Kind != "quit-on-zero-slots" {
			continue
		}
		for _, crash := range g.Crashes {
			if crash.Time >= habit.Time && crash.Time < habit.Time+wire.FoodUnits {
				f := inspect.Finding{Step: habit.Step, Recording: file, Group: "a process crashes", Text: habit.Text + "; a process ended with " + crash.Exit}
				if n := len(crash.LastWords); n > 0 {
					f.Text += fmt.Sprintf(", and its last output was %q", crash.LastWords[n-1])
				}
				return []inspect.Finding{f}
			}
		}
	}
	return nil
}

func (e *aiExam) judgeLevels() {
	best, won := 1, false
	for _, g := range e.games {
		for won = won || g.Winner != nil; best < wire.MaxLevel; best++ {
			if _, reached := g.Teams[0].Milestones[fmt.Sprint(view.Level, " ", best+1)]; !reached {
				break
			}
		}
	}
	played := fmt.Sprintf("in %d games of at most %d time units", len(e.games), e.Playing.Limit)
	reached := func(id string, ok bool, text string) {
		switch {
		case ok:
			e.judge(id)
		case e.cutShort:
			e.excuse(id, fmt.Sprintf("The AI was so slow that a game was stopped after at most %v.", longestGame), "")
		default:
			e.judge(id, inspect.Finding{Text: text + " " + played})
		}
	}
	for level := 2; level <= wire.MaxLevel; level++ {
		reached(levelRule(level), level <= best, fmt.Sprintf("no player got beyond level %d", best))
	}
	reached(aiWins, won, "the team did not win")
}
