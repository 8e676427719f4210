package course

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

func (r *run) program(t *task) Program {
	p := Program{
		Folder: t.student.built, Command: t.Command, Env: t.Env, Sandbox: t.Sandbox, Dir: t.student.dir,
		Subject: t.Subject, Playing: t.Playing, Tools: r.Tools, maxBytes: r.file.Limits.sandbox().Disk,
	}
	if t.part.Examine != nil { // The suite puts the flags after its own.
		p.Command = slices.Concat(t.Command, t.Flags)
	}
	return p
}

// runSuite has the game's suite test the main programs that are still waiting.
func (r *run) runSuite(ctx context.Context) error {
	tasks := map[string]*task{}
	var targets []grade.Target
	for _, s := range r.students {
		if t := s.tasks[0]; !t.saved {
			s.Flags = t.Flags
			tasks[s.Name], targets = t, append(targets, s.Target)
		}
	}
	o := r.Options.Options
	o.Subject, o.Flags = r.file.Subject, nil
	o.Open = func(ctx context.Context, target grade.Target) (grade.Place, error) {
		t := tasks[target.Name]
		if r.begin(t); r.runsInPlace(target) {
			t.programHash = t.student.hash
			return grade.OpenCopy(target, r.Dir)
		}
		return r.program(t).Open(ctx)
	}
	o.Done = func(target grade.Target, result report.Server) error {
		t := tasks[target.Name]
		for _, rule := range result.Rules {
			for i, f := range rule.Findings {
				if inside, err := filepath.Rel(t.student.dir, f.Recording); err == nil && f.Recording != "" {
					rule.Findings[i].Recording = inside
				}
			}
		}
		if result.CommandLine != "" && len(t.Env) > 0 {
			result.CommandLine = shellLine(t.Env, nil) + " " + result.CommandLine
		}
		return r.finish(t, report.Part{Server: result, Repeat: r.repeatCommands(t)}, nil)
	}
	_, err := grade.Run(ctx, r.Game.Suite, targets, o)
	return err
}

// repeatCommands returns, for each rule of the suite, the command that tests it alone.
func (r *run) repeatCommands(t *task) map[string]string {
	words := []string{version.Program(), "grade", "--game", t.Game, t.Command[0]}
	if address := t.student.Address; address != "" {
		words = append(words[:4], "--server", address)
	}
	if t.Subject != 0 {
		words = append(words, "--subject", strconv.Itoa(t.Subject))
	}
	if flags := slices.Concat(t.Command[1:], t.Flags); len(flags) > 0 {
		words = append(words, "--flags", shellLine(nil, flags))
	}
	commands := map[string]string{}
	for _, rule := range r.rules[t.Part] {
		var scenarios []string
		for _, sc := range r.Game.Suite.Scenarios {
			if slices.Contains(sc.Rules, rule.ID) {
				scenarios = append(scenarios, sc.Name)
			}
		}
		if commands[rule.ID] = shellLine(t.Env, words); scenarios != nil {
			commands[rule.ID] += " --only " + strings.Join(scenarios, ",")
		}
	}
	return commands
}

// examine tests one of the other programs of each student.
func (r *run) examine(ctx context.Context, part Part) error {
	atOnce := runtime.GOMAXPROCS(0)
	if part.Alone {
		atOnce = 1
	}
	return r.each(ctx, atOnce, func(ctx context.Context, s *student) error {
		t := s.tasks[slices.IndexFunc(s.tasks, func(t *task) bool { return t.Part == part.Name })]
		if t.saved {
			return nil
		}
		r.begin(t)
		result, err := part.Examine(ctx, r.program(t))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return r.finish(t, result, err)
	})
}

func (r *run) begin(t *task) {
	t.began = time.Now()
	r.say(t.student.Name + ": testing the " + t.part.Title)
}

// finish saves the result of a task. If err is a [grade.StartError], the result is "not graded".
func (r *run) finish(t *task, result report.Part, err error) error {
	s := t.student
	if why, ok := errors.AsType[grade.StartError](err); ok {
		result.Server = r.notGraded(t, why)
	} else if err != nil {
		return fmt.Errorf("%s: the %s: %w", s.Name, t.part.Title, err)
	}
	result.Name, result.Part, result.Title, result.Graded = s.Name, t.Part, t.part.Title, result.NotGraded == nil
	result.Seconds = math.Round(time.Since(t.began).Seconds()*1000) / 1000
	result.Run = report.RunFacts{
		Date: t.began.Truncate(time.Second), Version: version.String(), Source: s.Source, ProgramHash: t.programHash,
		Build: t.Build, Subject: t.Subject, Sandbox: t.Sandbox != nil && s.Address == "", Key: t.key(s.hash),
	}
	if !r.runsInPlace(s.Target) {
		result.Run.SourceHash = s.hash
	}
	if err := savePart(s.dir, result); err != nil {
		return err
	}
	r.mu.Lock()
	r.done, t.saved = r.done+1, true
	r.mu.Unlock()
	r.say(fmt.Sprintf("%s: the %s: %s", s.Name, t.part.Title, result.Outcome()))
	return nil
}

func (r *run) notGraded(t *task, why grade.StartError) report.Server {
	rules := slices.Clone(r.rules[t.Part])
	for i := range rules {
		rules[i].Reason = "The " + t.part.Title + " was not graded."
		rules[i].Settle()
	}
	result := report.Server{
		NotGraded: &report.NotGraded{Reason: "The " + t.part.Title + " cannot be tested: " + why.Error() + ".", Error: why.FirstError},
		Judgement: inspect.Judgement{Rules: rules}, CommandLine: why.CommandLine, Output: why.Output,
	}
	if t.part.Examine == nil {
		result.NotGraded.Rule = r.Game.Suite.StartRule
	}
	return result
}

// shellLine writes variables and words as a shell needs them.
func shellLine(env, words []string) string {
	var line []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		line = append(line, safetext.Word(name)+"="+safetext.Word(value))
	}
	for _, word := range words {
		line = append(line, safetext.Word(word))
	}
	return strings.Join(line, " ")
}

// hashOfProgram returns "" for a file that cannot be read. The suite's runner says why.
func hashOfProgram(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash, _ := hashOf(file)
	return hash
}

func hashOf(content io.Reader) (string, error) {
	sum := sha256.New()
	if _, err := io.Copy(sum, content); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
