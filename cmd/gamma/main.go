// Gamma is the program that the course of that name asks for. It reads a B or an I line, and
// then plays in batch mode or in the terminal. It is "rewind play gamma --plain".
package main

import (
	"os"

	"example.com/rewind/cli"
	"example.com/rewind/games"
)

func main() {
	os.Exit(cli.Main(games.Catalog(), append([]string{"play", "gamma", "--plain"}, os.Args[1:]...)))
}
