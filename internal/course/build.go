package course

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/submission"
)

// keptErrors is how many of a build's errors are shown.
const keptErrors = 12

// errorLine matches what compilers, linkers, make and the shell print when they fail.
var errorLine = regexp.MustCompile(`(?i)(^|[ :])error( at |[ :\[])|undefined reference|multiple definition|cannot find|not found|no such file|no space left|permission denied|\*\*\* `)

// prepare unpacks and builds what a student's waiting tasks need, in a new folder under work.
// A task that cannot be built gets its failure, which stops no other task.
func (r *run) prepare(ctx context.Context, s *student, work string) error {
	folder, err := os.MkdirTemp(work, "")
	if err != nil {
		return err
	}
	if s.built, err = r.source(s.Target).CopyTo(ctx, folder); err != nil {
		return s.failAll(ctx, err)
	}
	tasks := slices.DeleteFunc(s.waiting(), func(t *task) bool { return t.Build == "" })
	if len(tasks) == 0 {
		return nil
	}
	place := &Place{Dir: s.built}
	if r.sandbox != nil {
		limits := *r.sandbox
		limits.Time = time.Duration(len(tasks)+1) * tasks[0].BuildTime
		if place, err = (Program{Folder: s.built, Sandbox: &limits}).Open(ctx); err != nil {
			return s.failAll(ctx, err)
		}
		defer place.Close()
	}
	for i, t := range tasks {
		same := func(other *task) bool { return other.Build == t.Build && slices.Equal(other.Env, t.Env) }
		if first := slices.IndexFunc(tasks, same); first < i {
			t.failure = tasks[first].failure
			continue
		}
		r.say(s.Name + ": building with " + t.Build)
		if t.failure, err = build(ctx, place, t.recipe); err != nil {
			return err
		}
	}
	if place.Sandbox == nil {
		return nil
	}
	if !slices.ContainsFunc(s.waiting(), func(t *task) bool { return t.failure == nil }) {
		return os.RemoveAll(folder)
	}
	return r.takeOut(ctx, s, place.Sandbox, folder)
}

// takeOut replaces a folder's content with what the builds left in the sandbox.
func (r *run) takeOut(ctx context.Context, s *student, sandbox *process.Sandbox, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return err
	}
	root, err := sandbox.Folder(ctx)
	if err == nil {
		defer root.Close()
		s.built, err = submission.InFolder(root, r.sandbox.Disk).CopyTo(ctx, folder)
	}
	if err != nil {
		return s.failAll(ctx, err)
	}
	return nil
}

// build runs one build command. A build that fails is a failure, not an error.
func build(ctx context.Context, place *Place, r recipe) (failure *grade.StartError, err error) {
	var mu sync.Mutex
	var errorLines []string
	p, err := place.Start([]string{"sh", "-c", r.Build}, process.Options{Env: r.Env, OnLine: func(line string) {
		mu.Lock()
		defer mu.Unlock()
		if line = safetext.Plain(line); len(errorLines) < keptErrors && errorLine.MatchString(line) {
			errorLines = append(errorLines, safetext.Clip(line, 300))
		}
	}})
	if err != nil {
		return &grade.StartError{Err: err, CommandLine: r.Build}, ctx.Err()
	}
	timer := time.NewTimer(r.BuildTime)
	defer timer.Stop()
	select {
	case <-p.Done():
	case <-timer.C:
	case <-ctx.Done():
	}
	exit := p.Stop(0)
	if ctx.Err() != nil || exit.Code == 0 {
		return nil, ctx.Err()
	}
	mu.Lock()
	defer mu.Unlock()
	failure = &grade.StartError{Err: fmt.Errorf("its build ended with %v", exit), CommandLine: r.Build, Output: p.LastWords()}
	if exit.Stopped {
		failure.Err = fmt.Errorf("its build took longer than %v", r.BuildTime)
	} else if len(errorLines) > 0 {
		failure.FirstError, failure.Output = errorLines[0], errorLines
	}
	return failure, nil
}
