package rails

import (
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/branch"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/rails/draw"
	"example.com/rewind/internal/grade"
	"example.com/rewind/server"
)

// The toolkit looks for these interfaces at run time. These lines make the compiler check
// that the game implements them.
var (
	_ grade.Gradable          = Game{}
	_ course.Planner          = Game{}
	_ game.Game               = Game{}
	_ game.Contest            = Game{}
	_ game.Scorer             = Game{}
	_ game.BotMaker           = Game{}
	_ game.Observable         = Game{}
	_ game.SettingsDescriber  = Game{}
	_ inspect.Explainer       = Game{}
	_ inspect.TextMapper      = Game{}
	_ board.Drawable          = Game{}
	_ game.Describer          = Game{}
	_ game.Recognizer         = Game{}
	_ game.BotSeater          = Game{}
	_ server.Diverter         = Game{}
	_ inspect.Checker         = Game{}
	_ inspect.PlayerDescriber = Game{}
	_ inspect.Quoter          = Game{}
	_ branch.StaleAnswerer    = Game{}
	_ inspect.CommandComparer = Game{}

	_ board.Summarizer  = (*draw.Board)(nil)
	_ board.EventMarker = (*draw.Board)(nil)
)
