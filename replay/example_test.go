package replay_test

import (
	"context"
	"fmt"
	"log"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/replay"
)

// A cursor goes to a moment, and steps either way from there.
func ExampleCursor() {
	rec, err := replay.Open("../fixtures/zappy-robbed.rwd", games.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	defer rec.Close()
	c := rec.Cursor()
	stones := game.Resolve(c.Machine().State(), "tiles.0,1.linemate")
	if err := c.Go(replay.AtStep(34)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("step", c.At(), "leaves", stones.Value())
	c.Back()
	fmt.Println("step", c.At(), "leaves", stones.Value())
	// Output:
	// step 34 leaves 0
	// step 33 leaves 1
}

func ExampleRecording_Verify() {
	rec, err := replay.Open("../fixtures/zappy.rwd", games.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	defer rec.Close()
	verdict, err := rec.Verify(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("replay matches:", verdict.Divergence == nil)
	// Output: replay matches: true
}
