package board_test

import (
	"fmt"

	"example.com/rewind/board"
	"example.com/rewind/game"
)

// Without an [board.EventMarker], an event's own mark chooses its marker on the timeline.
func ExamplePinOf() {
	fmt.Println(board.PinOf(nil, game.Event{Mark: game.Setback}) == board.Failure)
	// Output: true
}
