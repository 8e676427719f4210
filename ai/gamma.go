package ai

import (
	"example.com/rewind/ai/internal/gamma"
	"example.com/rewind/game"
)

func init() {
	breeds["gamma"] = breed{
		styles: []string{"greedy", "random"},
		hatch: func(o Options) (game.Bot, error) {
			return gamma.New(o.Name, o.Style == "greedy", o.Seed), nil
		},
	}
}
