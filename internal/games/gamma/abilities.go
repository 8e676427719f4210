package gamma

import (
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/gamma/draw"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/logs"
	"example.com/rewind/internal/term/screen"
)

// The toolkit looks for these interfaces at run time. These lines make the compiler check
// that the game implements them.
var (
	_ game.Game              = Game{}
	_ game.Contest           = Game{}
	_ game.Scorer            = Game{}
	_ game.BotMaker          = Game{}
	_ game.Observable        = Game{}
	_ game.SettingsDescriber = Game{}
	_ inspect.Forecaster     = Game{}
	_ inspect.ScoreFilter    = Game{}
	_ inspect.Explainer      = Game{}
	_ inspect.TextMapper     = Game{}
	_ board.Drawable         = Game{}
	_ logs.Greeter           = Game{}
	_ game.Describer         = Game{}
	_ game.BotSeater         = Game{}
	_ inspect.ReplyPairer    = Game{}
	_ screen.TerminalGame    = Game{}
	_ grade.Gradable         = Game{}
	_ course.Planner         = Game{}

	_ board.Summarizer         = (*draw.Board)(nil)
	_ board.Controllable       = (*draw.Board)(nil)
	_ board.PlaceSelector      = (*draw.Board)(nil)
	_ board.SelectionDescriber = (*draw.Board)(nil)
)
