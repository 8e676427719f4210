package zerozeroseven

import "example.com/rewind/internal/demo"

// DemoPlan implements [demo.Planner].
func (Game) DemoPlan() demo.Plan {
	return demo.Plan{Teams: []demo.Team{{Name: "red"}, {Name: "blue"}, {Name: "green"}, {Name: "gold"}}}
}
