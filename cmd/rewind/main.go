// Command rewind records network games, and replays, explains and judges them.
package main

import (
	"os"

	"example.com/rewind/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
