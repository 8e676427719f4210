package course

import (
	"context"
	"io"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/process"
	"example.com/rewind/replay"
)

// Tools are what [Part.Examine] may use of the other commands. They are handed in,
// so that a game need not import those commands.
type Tools struct {
	// Play plays one game on our own server.
	Play func(ctx context.Context, m Match) (Played, error)
	// Picture writes a PNG of the game at one step.
	Picture func(out io.Writer, rec *replay.Recording, step int64) error
}

// A Match is one game to play.
type Match struct {
	Game  game.Game
	Flags []string // The game's own.
	Teams []Team
	Seed  uint64
	Limit int64 // In turns.
	// RealClock plays in real time, and not in lockstep.
	RealClock, Chaos bool
	// Longest is the real time after which the game is stopped.
	Longest time.Duration
	Sandbox *process.SandboxOptions
	Path    string // Where its recording goes. A file that is there is replaced.
}

// A Team is a program, or our own bots if it has no Command.
type Team struct {
	Name, Style  string
	Command, Env []string
	Folder       string
	Players      int
	Hatch        bool
}

// Played says how a [Match] went.
type Played struct {
	Recorded bool // It is false if the game could not begin.
	CutShort bool // It was stopped because it took too long.
	Crashes  []Crash
}

// A Crash is a program that failed by itself.
type Crash struct {
	Time      int64
	Exit      string
	LastWords []string
}
