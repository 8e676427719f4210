// Command pig is the dice game Pig, with all the commands of rewind. It shows how
// to put a game of your own on the toolkit; docs/adding-a-game.md explains each file.
package main

import (
	"os"

	"example.com/rewind/cli"
	"example.com/rewind/game"
)

func main() { os.Exit(cli.Main(game.Catalog{pig{}}, os.Args[1:])) }
