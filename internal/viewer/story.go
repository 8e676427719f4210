package viewer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
)

// A Story is a part of a game with words that explain it. Its texts may quote what clients sent.
type Story struct {
	Title string
	Clues []inspect.Clue // In order of step.
	// First and Last are the steps to show. Step is the one that the title speaks of, and
	// CauseStep is the one to look at first.
	First, Last     int64
	Step, CauseStep int64
	Player          game.Player // The one to whom it happened, or game.Nobody.
	Culprits        []game.Player
	Place           game.Place
}

// FailureStory returns the story of one failure, from its first clue to its last.
func FailureStory(f inspect.Failure, told inspect.Story) Story {
	clues := append(slices.Clone(told.Clues), inspect.Clue{Time: f.Time, Step: f.Step, Text: told.Text})
	story := newStory(told.Text, clues, f.Step)
	story.CauseStep, story.Player, story.Culprits, story.Place = f.CauseStep, f.Player, f.Culprits, f.Place
	story.First = min(story.First, f.CauseStep)
	return story
}

// maxDiagnosisStories is the most teams whose diagnosis one page tells.
const maxDiagnosisStories = 3

// DiagnosisStories returns a story for each of the first few teams that played and did not win.
// Each runs from its first clue to the step last.
func DiagnosisStories(d inspect.Diagnosis, last int64) (stories []Story) {
	for _, team := range d.Teams {
		b := team.Blocker
		if b == nil || len(team.Stretches) == 0 || len(stories) == maxDiagnosisStories {
			continue
		}
		clues := slices.Concat(b.Clues, b.Meanwhile)
		for _, h := range d.Habits {
			if h.Team == team.Name {
				clues = append(clues, inspect.Clue{Time: h.Time, Step: h.Step, Text: strings.TrimSpace("A habit: " + h.Text + ". " + h.Advice)})
			}
		}
		story := newStory(team.Name+" did not win: "+b.Text, clues, b.Step)
		if story.Last = max(story.Last, last); len(b.Players) > 0 {
			story.Player = b.Players[0]
		}
		stories = append(stories, story)
	}
	return stories
}

// newStory returns a story of nobody in particular, which spans a step and its clues.
func newStory(title string, clues []inspect.Clue, step int64) Story {
	slices.SortStableFunc(clues, func(a, b inspect.Clue) int { return cmp.Compare(a.Step, b.Step) })
	story := Story{Title: title, Clues: clues, First: step, Last: step, Step: step, CauseStep: step, Player: game.Nobody}
	if len(clues) > 0 {
		story.First, story.Last = min(step, clues[0].Step), max(step, clues[len(clues)-1].Step)
	}
	return story
}

// Clip returns a story that has no clues, and only shows the game from one step to another.
func Clip(title string, first, last int64) Story {
	story := newStory(title, nil, first)
	story.Last = last
	return story
}

// subject returns the state path of what the story is about, or "".
func (s *Story) subject(b board.Board) string {
	if selector, ok := b.(board.PlaceSelector); ok && s.Place.Known {
		return selector.PlacePath(s.Place)
	}
	if s.Player == game.Nobody {
		return ""
	}
	return board.PlayerPath(b, s.Player)
}
