package report

import "example.com/rewind/game"

// A BugLister is a game whose reference server has known bugs. Its checker marks
// the findings that match one, so that [Waive] can remove them.
type BugLister interface {
	// ReferenceBugs returns the ids of the bugs.
	ReferenceBugs() []string
}

// ReferenceBugs returns the ids of the known bugs of all these games.
func ReferenceBugs(games ...game.Game) (ids []string) {
	for _, g := range games {
		if lister, ok := g.(BugLister); ok {
			ids = append(ids, lister.ReferenceBugs()...)
		}
	}
	return ids
}
