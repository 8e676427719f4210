package report

import (
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// Contains reports whether a line holds a text, in upper or lower case.
func Contains(line, text string) bool {
	return strings.Contains(strings.ToLower(line), strings.ToLower(text))
}

// A Search is an [inspect.Stop] that hits on each step in which the text appears: in its
// input, an event, a printed line, or the source of its command.
type Search struct{ Text string }

// Arm implements [inspect.Stop].
func (s Search) Arm(c *replay.Cursor) (func() bool, error) {
	return func() bool {
		return Contains(probe.Of(c.Step()).Beside(inspect.Trigger(c)), s.Text) ||
			slices.ContainsFunc(StepEntries(c), func(e Entry) bool { return Contains(e.Text, s.Text) })
	}, nil
}

// An OutputStop is an [inspect.Stop] that hits on each step after which a program printed a
// line that holds the text. An empty field matches every line.
type OutputStop struct {
	Players    []game.Player
	Team, Text string
}

// Arm implements [inspect.Stop].
func (s OutputStop) Arm(c *replay.Cursor) (func() bool, error) {
	return func() bool {
		_, found := s.Line(c)
		return found
	}, nil
}

// Line returns the first line that matches, of those that were printed after the cursor's step.
func (s OutputStop) Line(c *replay.Cursor) (line string, found bool) {
	for _, n := range c.Step().Notes {
		if n.Kind != record.NoteOutput || s.Team != "" && s.Team != n.Team || !Contains(safetext.Plain(n.Text), s.Text) {
			continue
		}
		if player, known := playerOf(c, n.Conn); len(s.Players) == 0 || known && slices.Contains(s.Players, player) {
			return safetext.Line(safetext.Plain(n.Text)), true
		}
	}
	return "", false
}
