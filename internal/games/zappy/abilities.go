package zappy

import (
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/branch"
	"example.com/rewind/internal/cast"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/demo"
	"example.com/rewind/internal/games/zappy/draw"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/logs"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/internal/profile"
	"example.com/rewind/internal/report"
)

// The toolkit finds these abilities at run time. The compiler checks here that none is lost.
var (
	_ game.Game               = Game{}
	_ game.Contest            = Game{}
	_ game.Scorer             = Game{}
	_ game.BotMaker           = Game{}
	_ game.Observable         = Game{}
	_ game.SettingsDescriber  = Game{}
	_ inspect.Explainer       = Game{}
	_ inspect.Diagnoser       = Game{}
	_ inspect.TextMapper      = Game{}
	_ board.Drawable          = Game{}
	_ game.Describer          = Game{}
	_ game.Recognizer         = Game{}
	_ host.DialectNamer       = Game{}
	_ logs.Talker             = Game{}
	_ inspect.Checker         = Game{}
	_ inspect.PlayerDescriber = Game{}
	_ inspect.PlayerLister    = Game{}
	_ inspect.Broadcaster     = Game{}
	_ inspect.MessageSorter   = Game{}
	_ inspect.ReplyPairer     = Game{}
	_ report.BugLister        = Game{}
	_ profile.CommandNamer    = Game{}
	_ branch.StaleAnswerer    = Game{}
	_ grade.Gradable          = Game{}
	_ course.Planner          = Game{}
	_ demo.Planner            = Game{}
	_ cast.Castable           = Game{}

	_ board.Summarizer         = (*draw.Board)(nil)
	_ board.EventMarker        = (*draw.Board)(nil)
	_ board.SelectionDescriber = (*draw.Board)(nil)
	_ board.ServerController   = (*draw.Board)(nil)
	_ board.SymbolLister       = (*draw.Board)(nil)
	_ narrate.Narrator         = (*draw.Board)(nil)
	_ narrate.ChangeDescriber  = (*draw.Board)(nil)
	_ narrate.Searchable       = (*draw.Board)(nil)
	_ narrate.RosterChooser    = (*draw.Board)(nil)
	_ narrate.SpeedWarner      = (*draw.Board)(nil)
)
