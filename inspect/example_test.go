package inspect_test

import (
	"context"
	"fmt"
	"log"

	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

func robbed() *replay.Recording {
	rec, err := replay.Open("../fixtures/zappy-robbed.rwd", games.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	return rec
}

func ExampleWhy() {
	rec := robbed()
	defer rec.Close()
	_, err := inspect.Why(context.Background(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		if f.Kind == "ritual-failed" {
			fmt.Println(tell().Text)
			fmt.Println(f.Cause, "by", f.Culprits, "at step", f.CauseStep)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ritual 1→2 at (0,1) failed: needed 1 linemate, found 0
	// stone-taken by [1] at step 34
}

// A watchpoint runs backwards to the step that emptied a tile, and a diff shows all that it did.
func ExampleBackward() {
	rec := robbed()
	defer rec.Close()
	watch, err := inspect.ParseWatch("tiles.0,1.linemate == 0")
	if err != nil {
		log.Fatal(err)
	}
	c := rec.Cursor()
	if err := c.Go(replay.AtTurn(321)); err != nil {
		log.Fatal(err)
	}
	if _, err := inspect.Backward(context.Background(), c, watch); err != nil {
		log.Fatal(err)
	}
	after := inspect.Copy(c.Machine().State())
	c.Back()
	for _, change := range inspect.Diff("", inspect.Copy(c.Machine().State()), after) {
		fmt.Println(change)
	}
	// Output:
	// players.1.inventory.linemate: 1 → 2
	// players.1.queue.0: "Take linemate" → absent
	// tiles.0,1.linemate: 1 → 0
}
