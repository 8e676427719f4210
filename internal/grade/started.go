package grade

import (
	"context"
	"slices"
	"time"

	"example.com/rewind/internal/process"
)

// A Started is a process of a target that runs to its own end, such as a program that reads a script.
type Started struct {
	*process.Process
	Gauge *Gauge
}

// Start starts the job's program with its flags, and with the streams that the options give. A wrapper is
// the first words of a command that runs the program, or nil. The caller must call [Started.Stop].
func (j *Job) Start(ctx context.Context, wrapper []string, options process.Options) (*Started, error) {
	starting.Lock()
	p, err := j.place.Start(slices.Concat(wrapper, j.place.Command(), j.Flags), options)
	starting.Unlock()
	if exhausted(err) {
		return nil, err
	} else if err != nil {
		return nil, StartError{Err: err, CommandLine: j.CommandLine(nil, j.Flags)}
	}
	return &Started{p, j.newGauge(ctx, p.Pid())}, nil
}

// Await reports whether the process ends within that time, not counting the time that is lost to load.
func (s *Started) Await(ctx context.Context, within time.Duration) bool {
	return Closes(ctx, s.Gauge, s.Done(), within)
}

// Stop ends the process and all that it started, and says how it ended.
func (s *Started) Stop() process.Exit {
	s.Gauge.Stop()
	return s.Process.Stop(0)
}
