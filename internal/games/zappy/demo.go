package zappy

import (
	"slices"

	"example.com/rewind/internal/demo"
	"example.com/rewind/internal/report"
)

// DemoPlan implements [demo.Planner]. Blue has a raider, so that a ritual fails because a stone was taken.
func (Game) DemoPlan() demo.Plan {
	return demo.Plan{
		Flags: []string{"-x", "16", "-y", "12", "-c", "7"},
		Teams: []demo.Team{
			{Name: "red", Styles: slices.Repeat([]string{"colony"}, 7)},
			{Name: "blue", Styles: append(slices.Repeat([]string{"solo"}, 6), "raider")},
		},
		Wanted: report.WhyQuery{Kinds: []string{"ritual-failed"}, Causes: []string{"stone-taken"}},
	}
}
