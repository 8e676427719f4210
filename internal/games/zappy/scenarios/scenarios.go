package scenarios

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// A scenario is one way of driving a server, in a game of its own.
type scenario struct {
	Name  string
	About string

	setup setup
	units int              // About how long it takes, in time units.
	owned bool             // It needs a server that we start.
	bots  bool             // The built-in bots play it.
	play  func(s *session) // Nil for the one that tries flags, and needs no game.
}

// A setup is the flags of a game. Its zero fields have defaults.
type setup struct {
	width, height int
	teams         []string
	slots         int
	frequency     int
	implied       bool // The frequency is the default one, and -f is left out.
}

// all lists the scenarios, in the order in which one running server is taken through them.
func all() []scenario {
	return []scenario{
		{Name: "usage", About: "missing, unknown and bad flags, a port in use, and SIGINT", owned: true},
		{
			Name: "flags", About: "an oblong map, three teams, every slot, and the default f", units: 150, owned: true, play: playFlags,
			setup: setup{width: 13, height: 11, teams: []string{"red", "green", "blue"}, slots: 2, frequency: 100, implied: true},
		},
		{Name: "handshake", About: "a GUI and then players; wrong names, retries, and answers out of turn", units: 100, play: playHandshake},
		{Name: "late-gui", About: "players and then GUIs, which must all hear of every event", units: 200, play: playLateGUI, setup: setup{frequency: 100}},
		{Name: "framing", About: "lines split over several writes, and merged into one", units: 300, play: playFraming},
		{Name: "queue", About: "ten commands, an eleventh, and a second player meanwhile", units: 320, play: playQueue, setup: setup{frequency: 50}},
		{Name: "timing", About: "every command three times, at a low f", units: 200, play: playTiming, setup: setup{frequency: 50}},
		{Name: "bad-commands", About: "unknown words, wrong case, and missing or extra arguments", units: 300, play: playBadCommands},
		{Name: "garbage", About: "very long lines, NUL and other bytes, beside a healthy player", units: 200, play: playGarbage},
		{Name: "disconnects", About: "hanging up at each stage, from before WELCOME to mid-ritual", units: 800, play: playDisconnects},
		{
			Name: "deaf-gui", About: "a GUI that asks for megabytes and reads none", units: 300, play: playDeafGUI,
			setup: setup{width: 30, height: 30},
		},
		{Name: "gui-requests", About: "every request of a GUI, well and badly formed", units: 200, play: playRequests, setup: setup{width: 12}},
		{Name: "speed", About: "sst, followed by timed commands", units: 300, play: playSpeed, setup: setup{frequency: 100}},
		{Name: "walk", About: "across every edge of the map, with Looks in all four facings", units: 600, play: playWalk, setup: setup{width: 12}},
		{Name: "sound", About: "broadcasts from many sides, heard in all four facings", units: 600, play: playSound, setup: setup{width: 11, height: 13}},
		{Name: "eject", About: "Eject on players of every facing, on eggs, and on nothing", units: 700, play: playEject, setup: setup{frequency: 150}},
		{Name: "fork", About: "a full team, Fork, and the player that hatches", units: 250, owned: true, play: playFork, setup: setup{slots: 1, frequency: 50}},
		{
			Name: "objects", About: "densities, Take and Set with and without the item, and refills", units: 700, play: playObjects,
			setup: setup{width: 15, height: 14},
		},
		{Name: "starvation", About: "players who eat nothing, one more, and less", units: 1500, play: playStarvation},
		{Name: "rituals", About: "rituals that lack stones or players, and two that succeed", units: 1500, play: playRituals},
		{Name: "robbed", About: "a ritual whose stone is taken", units: 600, play: playRobbed},
		{Name: "pushed", About: "a ritual whose caller is ejected", units: 600, play: playPushed},
		{
			Name: "summit", About: "five bots of one team and one of another reach level 8, which is no win",
			units: 5000, owned: true, bots: true, play: playSummit, setup: setup{frequency: 300},
		},
		{Name: "climb", About: "one team of bots climbs to the win", units: 3500, bots: true, play: playClimb},
	}
}

// filled gives the defaults, all of which the reference server accepts.
func (s setup) filled() setup {
	s.width, s.height = cmp.Or(s.width, 10), cmp.Or(s.height, 10)
	s.slots, s.frequency = cmp.Or(s.slots, 8), cmp.Or(s.frequency, 200)
	if s.teams == nil {
		s.teams = []string{"red", "blue"}
	}
	return s
}

func (s setup) size() wire.Size { return wire.Size{Width: s.width, Height: s.height} }

// flags returns the standard flags but for -p, in the specification's order.
func (s setup) flags() []string {
	flags := slices.Concat([]string{"-x", strconv.Itoa(s.width), "-y", strconv.Itoa(s.height), "-n"}, s.teams, []string{"-c", strconv.Itoa(s.slots)})
	if s.implied {
		return flags
	}
	return append(flags, "-f", strconv.Itoa(s.frequency))
}

// length returns about how long the scenario takes.
func (sc scenario) length() time.Duration {
	return time.Duration(sc.units) * time.Second / time.Duration(sc.setup.filled().frequency)
}
