package scenarios

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// A profile is what the experiments so far have learned about how to start a server,
// speak to it and read its lines. Each trial works with a copy.
type profile struct {
	env          []string // Added to the program's environment.
	fastest      int      // The highest f at which experiments run.
	fixedSpeed   int      // If not 0, the server runs at this f whatever we ask for.
	refusesF     bool     // It does not start with -f.
	wholeSeconds bool     // Its clock counts whole seconds.
	spins        bool     // It keeps a processor busy while it waits.
	keepsClock   bool     // Its clock goes on while it has no processor.
	silent       bool     // It does not speak first.

	turnTime  time.Duration // The shortest Right at the fastest f. It is 0 if load may explain its length.
	stretch   float64       // How many times longer than its cost that was, at least 1.
	turnUnits float64       // The least time from one Right to the next, in units; 0 if unknown.

	mute, echoes [wire.Verbs]bool // The commands that get no answer, and those that get several.

	takesGUI     bool              // The server goes on after a GUI has connected.
	guiLast      bool              // Players must join before the GUI does.
	greetsPlayer bool              // A new GUI is sent a pnw for each player.
	greetsMap    bool              // A new GUI is sent every tile.
	hash         [wire.Tags]string // What goes before a player's number in each request.
	asks         [wire.Tags]bool
	poseByPpo    bool // The position in pnw is wrong, so ppo must be asked.
	facingShift  int  // Added to an orientation to make it 1 to 4.
	northIsUp    bool // North is y+1.

	tiles      tileSource // Where the true content of one tile comes from.
	ground     tileSource // Likewise for the whole map.
	transposed [tileSources]bool
	grows      bool // A refill adds items even when none is missing.

	blind       bool   // The first tile of a Look is not the player's own.
	exactGroups bool   // A ritual raises no more players than it needs.
	seesMore    bool   // A Look shows items that are not there.
	slowEggs    bool   // An egg cannot be used at once.
	slowRefusal bool   // A refused Incantation keeps the player busy, or has effects later.
	success     string // The result in the pie of a ritual that succeeded.

	// The game of a server that was already running.
	size  wire.Size
	teams []string
}

// A setup is the flags of a game. Its zero fields have defaults.
type setup struct {
	width, height int
	teams         []string
	slots         int
	speed         int  // By default, the fastest that the server can take.
	implied       bool // The speed is the default one, and -f is left out.
}

const (
	// topSpeed is the f of most experiments. Like every f that we use, it gives a unit a whole number of milliseconds.
	topSpeed = 500
	// calmSpeed is the f of the experiments that may wait long for an answer, and must not starve meanwhile.
	calmSpeed = 100
	// standardSpeed is the f of a server that is started without -f.
	standardSpeed = 100
)

// slower returns the f for an experiment that the load disturbed at this one.
func slower(speed int) int {
	for _, f := range []int{200, 100, 50, 20, 10, 5} {
		if f < speed {
			return f
		}
	}
	return speed
}

// filled gives the defaults, all of which the reference server accepts.
func (s setup) filled(p profile) setup {
	s.width, s.height = cmp.Or(p.size.Width, s.width, 10), cmp.Or(p.size.Height, s.height, 10)
	s.slots, s.speed = cmp.Or(s.slots, 4), cmp.Or(p.fixedSpeed, min(cmp.Or(s.speed, topSpeed), p.fastest))
	s.implied = s.implied || p.refusesF
	switch {
	case p.teams != nil:
		s.teams = p.teams
	case s.teams == nil:
		s.teams = []string{"red", "blue"}
	}
	return s
}

// flags returns the standard flags but for -p, in the specification's order.
func (s setup) flags() []string {
	flags := slices.Concat([]string{"-x", strconv.Itoa(s.width), "-y", strconv.Itoa(s.height), "-n"}, s.teams, []string{"-c", strconv.Itoa(s.slots)})
	if s.implied {
		return flags
	}
	return append(flags, "-f", strconv.Itoa(s.speed))
}
