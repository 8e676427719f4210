// Zappy_gui watches any Zappy server, and takes the flags of Epitech's program
// of that name. It exits 84 on an error.
package main

import (
	"os"

	"example.com/rewind/gui"
)

func main() { os.Exit(gui.ZappyMain(os.Args[1:])) }
