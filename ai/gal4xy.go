package ai

import (
	"example.com/rewind/ai/internal/gal4xy"
	"example.com/rewind/game"
)

func init() {
	breeds["gal4xy"] = breed{
		styles: []string{gal4xy.Smart, gal4xy.Average, gal4xy.Dumb},
		hatch: func(o Options) (game.Bot, error) {
			return gal4xy.New(o.Name, o.Key, o.Style, o.Seed), nil
		},
	}
}
