package board_test

import (
	"fmt"

	"example.com/rewind/board"
)

// A team that is named after a colour gets that colour, wherever it is in the list.
func ExampleTeamColors() {
	colors := board.TeamColors([]string{"wolves", "red"})
	fmt.Println(board.Dark.Team(colors[1]) == board.RGB(0xd55e00))
	// Output: true
}
