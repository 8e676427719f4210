package game_test

import (
	"fmt"

	"example.com/rewind/game"
)

// Struct tags name the paths of a state. A node is resolved once, and then always tells the present value.
func ExampleTree() {
	type player struct {
		Score int `state:"score"`
	}
	type table struct {
		Players map[int]*player `state:"players"`
	}
	var state table
	root := game.Tree(func() *table { return &state })
	score := game.Resolve(root, "players.7.score")
	fmt.Println(score.Value())

	state.Players = map[int]*player{7: {Score: 12}}
	fmt.Println(score.Value())
	// Output:
	// absent
	// 12
}

// A wire cuts whole messages off the front of what has arrived.
func ExampleLines() {
	wire := game.Lines{MaxClient: 80, MaxServer: 80}
	for arrived := []byte("roll\nhold\nro"); ; {
		msg, size, err := wire.Split(game.FromClient, arrived)
		if size == 0 || err != nil {
			fmt.Printf("%s is still to be finished\n", arrived)
			break
		}
		fmt.Printf("%s\n", msg)
		arrived = arrived[size:]
	}
	// Output:
	// roll
	// hold
	// ro is still to be finished
}
