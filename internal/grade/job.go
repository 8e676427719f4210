package grade

import "slices"

// A Job is one target with the options that apply to it. It is safe for concurrent use.
type Job struct {
	Target
	// Dir is an existing folder for the target's recordings.
	Dir string
	// Flags are given to the program after the standard ones.
	Flags []string
	// Subject is the year of the specification to judge by; 0 means the newest.
	Subject int

	batch *batch
	index int // Of the target in its batch.
	place Place
}

// Selected reports whether the user asked for a scenario.
func (j *Job) Selected(scenario string) bool {
	return len(j.batch.Only) == 0 || slices.Contains(j.batch.Only, scenario)
}

// Progress says how much of the job is done.
func (j *Job) Progress(done, total int) {
	b := j.batch
	b.mu.Lock()
	defer b.mu.Unlock()
	b.progress[j.index] = done * wholeJob / max(1, total)
	sum := 0
	for _, part := range b.progress {
		sum += part
	}
	if b.Progress != nil {
		b.Progress(sum, wholeJob*len(b.progress))
	}
}
