package main

import (
	"strconv"

	"example.com/rewind/game"
)

var _ game.Contest = pig{}

// TeamFlags makes one seat for each team of a match.
func (pig) TeamFlags(teams []string) []string {
	return []string{"--players", strconv.Itoa(len(teams))}
}

// Seating says that a team is one player, and that a game with no winner stops after 10,000 moves.
func (pig) Seating(game.Settings) (game.Seating, error) {
	return game.Seating{PerTeam: 1, Limit: 10_000}, nil
}
