package game

// A Tracker is a [Node] that can tell cheaply that a step has not changed it. With it,
// a watchpoint or blame on a large branch does not read the whole branch at each step.
type Tracker interface {
	// Track returns a function that is called after each step, with the step's events.
	// The function returns false only if nothing under the node has changed. It may keep
	// a copy of what it saw, so it is also called, with no events, after a restore.
	Track() (mayHaveChanged func(events []Event) bool)
}
