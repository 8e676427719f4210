// Command rewind records network games, and replays, explains and judges them.
package main

import (
	"os"

	"example.com/rewind/cli"
	"example.com/rewind/games"
)

func main() { os.Exit(cli.Main(games.Catalog(), os.Args[1:])) }
