// Rewind-gui is the window: it shows a recording or a live game, and lets a
// person play the games that are made for people.
package main

import (
	"os"

	"example.com/rewind/gui"
)

func main() { os.Exit(gui.Main(os.Args[1:])) }
