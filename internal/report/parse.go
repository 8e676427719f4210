package report

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
)

// ParsePlayer reads "4" or "#4".
func ParsePlayer(text string) (game.Player, error) {
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 31)
	if err != nil {
		return game.Nobody, fmt.Errorf("%q is not a player's number", safetext.Clip(text, 40))
	}
	return game.Player(n), nil
}

// ParsePlace reads "7,2" or "(7, 2)".
func ParsePlace(text string) (game.Place, error) {
	left, right, _ := strings.Cut(strings.Trim(text, "() "), ",")
	x, errX := strconv.ParseUint(strings.TrimSpace(left), 10, 31)
	y, errY := strconv.ParseUint(strings.TrimSpace(right), 10, 31)
	if errX != nil || errY != nil {
		return game.Place{}, fmt.Errorf("%q is not a tile: write X,Y, such as 7,2", safetext.Clip(text, 40))
	}
	return game.At(int(x), int(y)), nil
}
