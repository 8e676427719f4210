package zappy

import (
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/zappy/examine"
)

// CoursePlan implements [course.Planner].
func (g Game) CoursePlan() course.Plan {
	return course.Plan{
		Subjects: []int{2023, 2024, 2025, 2026},
		Main:     course.Part{Name: "server", Title: "server", Build: "make zappy_server", Groups: serverGroups},
		Others:   []course.Part{examine.AI(g), examine.GUI(g)},
	}
}

// serverGroups holds each required rule once. Their points add up to 60.
var serverGroups = []course.Group{
	{Name: "program-basics", Points: 8, Rules: []string{"cli-flags", "stays-up", "no-active-waiting", "one-thread"}},
	{Name: "handshake", Points: 4, Rules: []string{"welcome", "join-reply", "join-spawn"}},
	{Name: "commands", Points: 9, Rules: []string{"queue-order", "queue-limit", "reply-format", "command-cost", "unknown-command", "line-framing"}},
	{Name: "world", Points: 6, Rules: []string{"move-forward", "move-turn", "take", "set", "resource-density", "refill-period"}},
	{Name: "senses", Points: 6, Rules: []string{"look-order", "look-content", "inventory-content"}},
	{Name: "hunger", Points: 3, Rules: []string{"food-life", "death"}},
	{Name: "sound", Points: 4, Rules: []string{"broadcast-delivery", "sound-direction"}},
	{Name: "ejection", Points: 3, Rules: []string{"eject-push", "eject-direction", "eject-eggs"}},
	{Name: "eggs", Points: 3, Rules: []string{"fork-egg", "connect-nbr"}},
	{Name: "rituals", Points: 10, Rules: []string{"ritual-start", "ritual-notice", "ritual-frozen", "ritual-end", "end-win"}},
	{Name: "gui-protocol", Points: 4, Rules: []string{"gui-format", "gui-hash", "gui-answers", "gui-events"}},
}
