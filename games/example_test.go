package games_test

import (
	"fmt"
	"log"

	"example.com/rewind/game"
	"example.com/rewind/games"
)

// A game is found by its name, and makes settings of its flags.
func ExampleCatalog() {
	zappy, err := games.Catalog().Find("zappy")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(zappy.Info().Turn)
	_, err = game.Configure(zappy, "-x", "500", "-y", "10", "-n", "red", "-c", "6")
	fmt.Println(err)
	// Output:
	// time unit
	// -x: Value must be between 1 and 200
}
