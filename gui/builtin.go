package gui

import (
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/launch"
)

// This is the only file of the window that knows the built-in games.

// Main runs rewind-gui: it is [Run] with the built-in games.
func Main(arguments []string) int { return newProgram("rewind-gui", games.Catalog()).run(arguments) }

// ZappyMain is [Main] for zappy_gui, which has Epitech's flags and exit code.
func ZappyMain(arguments []string) int {
	parse := func(args []string) (launch.Request, error) {
		request, err := launch.ParsePortAndHost(args)
		request.Seat.Game = "zappy"
		return request, err
	}
	return program{catalog: games.Catalog(), name: "zappy_gui", usage: zappyUsage, parse: parse, failure: 84, strict: true}.run(arguments)
}

const zappyUsage = `USAGE: ./zappy_gui -p port -h machine
	-p port      port number
	-h machine   name of the machine; localhost by default
	--theme T    dark or light; as last time by default
	--size WxH   size of the window; 1280x800 by default, or what fits
	--scale N    enlarge everything N times, as for a projector
	--version    print the version
`
