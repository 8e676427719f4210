package ai

import (
	"example.com/rewind/ai/internal/rails"
	"example.com/rewind/game"
)

func init() {
	breeds["rails"] = breed{
		styles: []string{"planner", "random"},
		hatch: func(o Options) (game.Bot, error) {
			return rails.New(rails.Options{
				Name: o.Name, Room: o.Room, Password: o.Key, Players: o.Players, Turns: o.Turns,
				Random: o.Style == "random", Seed: o.Seed,
			}), nil
		},
	}
}
