package zappy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
)

// Survey implements [game.Observable].
func (Game) Survey(args []string, timed bool) game.Survey { return observe.NewSurvey(args, timed) }
