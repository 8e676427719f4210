package course

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/submission"
)

// heartbeat is the longest time without a line of progress.
const heartbeat = time.Minute

// Options say how a class is tested.
type Options struct {
	// Options are for the game's suite. The run sets their Subject, Open, Progress and Done.
	grade.Options
	Sandbox bool
	// Again tests every program, even one whose result is saved.
	Again bool
	// Others are the paths of submissions that this run does not test. The sandbox hides them too.
	Others []string
	Tools  Tools
	// Log gets a line whenever a step begins or ends.
	Log io.Writer
}

// A run is one call of [Course.Test].
type run struct {
	*Course
	Options
	sandbox  *process.SandboxOptions
	students []*student

	mu          sync.Mutex
	done, total int // Of the programs that need testing.
	spoke       time.Time
}

type student struct {
	grade.Target
	dir   string // Its folder of results.
	built string // The folder that holds its built programs. It is "" for a program that runs where it is.
	hash  string // Of the whole submission, or of such a program.
	tasks []*task
}

// A task is one program of one student.
type task struct {
	recipe
	part        Part
	student     *student
	saved       bool
	failure     *grade.StartError // Why it cannot be tested.
	began       time.Time
	programHash string
}

// Test builds and tests the targets, and saves each result in the output folder as soon as it
// is known. It skips a program whose saved result is still right. Without a course file, it
// does that only to finish a run that was stopped.
func (c *Course) Test(ctx context.Context, targets []grade.Target, o Options) error {
	r := &run{Course: c, Options: o}
	if err := errors.Join(c.Game.Suite.CheckNames(o.Only), r.trySandbox(ctx, targets)); err != nil {
		return err
	}
	resumed, err := markUnfinished(o.Dir)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "rewind-course-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	defer r.beat()()
	for _, target := range targets {
		r.students = append(r.students, r.newStudent(target))
	}
	reuse := !o.Again && (resumed || c.HasFile())
	if err := r.each(ctx, runtime.GOMAXPROCS(0), func(ctx context.Context, s *student) error { return r.look(ctx, s, reuse) }); err != nil {
		return err
	}
	if kept := len(targets)*len(c.parts) - r.total; kept > 0 {
		r.say("keeping the saved results of " + report.Count(kept, "program") + "; --again would test them again")
	}
	// All builds come first, so that they do not slow down a server whose timing is being tested.
	err = r.each(ctx, runtime.GOMAXPROCS(0), func(ctx context.Context, s *student) error { return r.getReady(ctx, s, work) })
	for _, part := range c.parts {
		if err == nil && part.Examine == nil {
			err = r.runSuite(ctx)
		} else if err == nil {
			err = r.examine(ctx, part)
		}
	}
	if err != nil {
		return err
	}
	return markFinished(o.Dir)
}

// trySandbox fails at once if a sandbox is wanted, and this machine cannot have one.
func (r *run) trySandbox(ctx context.Context, targets []grade.Target) error {
	if !r.Sandbox {
		return nil
	}
	limits := r.file.Limits.sandbox()
	limits.Hide = append(slices.Clone(r.Others), r.Dir)
	for _, target := range targets {
		limits.Hide = append(limits.Hide, target.Source)
	}
	if r.HasFile() {
		limits.Hide = append(limits.Hide, r.file.path)
	}
	sandbox, err := process.NewSandbox(ctx, limits)
	if err != nil {
		return fmt.Errorf("%w. With --no-sandbox, the programs run with your own rights", err)
	}
	sandbox.Close()
	r.sandbox = &limits
	return nil
}

func (r *run) newStudent(target grade.Target) *student {
	s := &student{Target: target, dir: filepath.Join(r.Dir, target.Folder)}
	for _, part := range r.parts {
		t := &task{recipe: r.recipeFor(s.Name, part), part: part, student: s}
		if t.Sandbox = r.sandbox; part.Examine == nil {
			t.Flags, t.Only = append(t.Flags, r.Flags...), r.Only
			if _, packed := submission.CutArchiveSuffix(s.Program); !packed && !r.HasFile() {
				t.Command = []string{"./" + filepath.Base(s.Program)}
			}
		}
		s.tasks = append(s.tasks, t)
	}
	return s
}

// runsInPlace reports whether a target needs no unpacking, building or sandbox.
// The suite's runner then copies the folder that is around its program.
func (r *run) runsInPlace(target grade.Target) bool {
	_, packed := submission.CutArchiveSuffix(target.Program)
	return target.Address != "" || !packed && !r.HasFile() && !r.Sandbox
}

func (r *run) source(target grade.Target) submission.Source {
	return submission.Open(target.Source, r.Dir, r.file.Limits.sandbox().Disk)
}

// look finds out which of a student's programs need testing.
func (r *run) look(ctx context.Context, s *student, reuse bool) (err error) {
	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return err
	}
	if r.runsInPlace(s.Target) {
		s.hash = hashOfProgram(s.Program)
	} else if s.hash, err = r.source(s.Target).Hash(ctx); err != nil {
		if err = s.failAll(ctx, err); err != nil {
			return err
		}
	}
	for _, t := range s.tasks {
		saved, err := loadPart(s.dir, t.Part)
		if t.saved = reuse && err == nil && s.hash != "" && saved.Name == s.Name && saved.Run.Key == t.key(s.hash); t.saved {
			continue
		}
		if err := forgetPart(s.dir, t.Part); err != nil {
			return err
		}
		r.mu.Lock()
		r.total++
		r.mu.Unlock()
	}
	return nil
}

// getReady builds a student's programs, and saves the result of those that cannot be tested.
func (r *run) getReady(ctx context.Context, s *student, work string) error {
	if r.runsInPlace(s.Target) || len(s.waiting()) == 0 {
		return nil
	}
	if s.hash != "" {
		if err := r.prepare(ctx, s, work); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	for _, t := range s.waiting() {
		var err error
		if t.began = time.Now(); t.failure != nil {
			err = *t.failure
		} else {
			t.programHash, err = r.program(t).inspect()
		}
		if err != nil {
			if err := r.finish(t, report.Part{}, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *student) waiting() []*task {
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.saved })
}

// failAll blames the submission for an error, unless the cause is on the grader's side.
func (s *student) failAll(ctx context.Context, err error) error {
	if ctx.Err() != nil || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, process.ErrNoSandbox) {
		return err
	}
	for _, t := range s.tasks {
		if t.failure == nil {
			t.failure = &grade.StartError{Err: fmt.Errorf("the submission cannot be read: %w", err)}
		}
	}
	return nil
}

// each does some work for every student, several at once, and stops at the first error.
func (r *run) each(ctx context.Context, atOnce int, work func(context.Context, *student) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, s := range r.students {
		group.Go(func() error {
			if err := running.Err(); err != nil {
				return err
			}
			return work(running, s)
		})
	}
	return group.Wait()
}

// say writes a line of progress. The run goes on even if nobody reads them any more.
func (r *run) say(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spoke = time.Now()
	fmt.Fprintf(r.Log, "[%d/%d] %s\n", r.done, r.total, safetext.Clip(line, 200))
}

// beat says that the run goes on whenever it has been silent for long, until stop is called.
func (r *run) beat() (stop func()) {
	began, stopped := time.Now(), make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(heartbeat / 4); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
			}
			r.mu.Lock()
			silent := time.Since(r.spoke)
			r.mu.Unlock()
			if silent > heartbeat*3/4 {
				r.say(fmt.Sprint("still working, after ", time.Since(began).Round(time.Second)))
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}
