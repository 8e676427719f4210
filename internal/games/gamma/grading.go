package gamma

import (
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/gamma/exam"
	"example.com/rewind/internal/grade"
)

// GradingSuite implements [grade.Gradable].
func (Game) GradingSuite() grade.Suite { return exam.Suite() }

// CoursePlan implements [course.Planner].
func (Game) CoursePlan() course.Plan { return exam.Plan() }
