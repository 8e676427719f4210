package zappy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
)

// Summary tells settings that [Game.Flags] made in one line, for a server to print.
func (Game) Summary(settings game.Settings) string {
	s, _ := rules.Parse(settings) // They were checked when they were made.
	return s.Summary()
}

// Teams lists the teams in settings that [Game.Flags] made.
func (Game) Teams(settings game.Settings) []string {
	s, _ := rules.Parse(settings) // They were checked when they were made.
	return s.Teams
}
