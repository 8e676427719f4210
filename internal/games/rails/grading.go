package rails

import (
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/rails/scenarios"
	"example.com/rewind/internal/grade"
)

// GradingSuite implements [grade.Gradable].
func (g Game) GradingSuite() grade.Suite { return scenarios.Suite(g) }

// CoursePlan implements [course.Planner].
func (Game) CoursePlan() course.Plan { return scenarios.Plan() }
