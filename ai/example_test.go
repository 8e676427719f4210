package ai_test

import (
	"context"
	"fmt"
	"log"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/server"
)

// Six built-in bots play a game to its win, with no sockets.
func ExampleNew() {
	zappy, err := games.Catalog().Find("zappy")
	if err != nil {
		log.Fatal(err)
	}
	settings, err := game.Configure(zappy, "-x", "10", "-y", "10", "-n", "red", "-c", "6")
	if err != nil {
		log.Fatal(err)
	}
	team := make([]game.Bot, 6)
	for i := range team {
		if team[i], err = ai.New("zappy", ai.Options{Name: "red", Seed: uint64(i)}); err != nil {
			log.Fatal(err)
		}
	}
	result, err := server.Play(context.Background(), server.Config{Game: zappy, Settings: settings, Seed: 1}, team...)
	fmt.Println(result.Winner, err)
	// Output: red <nil>
}

// The same bot, or one of your own, plays on any server.
func ExampleRun() {
	bot, err := ai.New("zappy", ai.Options{Name: "red"})
	if err != nil {
		log.Fatal(err)
	}
	wire := game.Lines{MaxClient: 8 << 10, MaxServer: 1 << 20}
	if err := ai.Run(context.Background(), "localhost:4242", wire, bot); err != nil {
		log.Fatal(err)
	}
}
