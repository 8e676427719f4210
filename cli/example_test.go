package cli_test

import (
	"fmt"

	"example.com/rewind/cli"
	"example.com/rewind/games"
)

// A program passes its own games and os.Args[1:], and exits with the result.
func ExampleMain() {
	code := cli.Main(games.Catalog(), []string{"verify", "../fixtures/gamma.rwd"})
	fmt.Println("exit code", code)
	// Output:
	// ok: the replay matches: 106 steps, 0 draws, 1 keyframe
	// exit code 0
}
