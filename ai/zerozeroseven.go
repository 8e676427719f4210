package ai

import (
	"example.com/rewind/ai/internal/zerozeroseven"
	"example.com/rewind/game"
)

func init() {
	breeds["zerozeroseven"] = breed{
		styles: []string{"remembering", "random"},
		hatch: func(o Options) (game.Bot, error) {
			return zerozeroseven.New(o.Name, o.Style == "remembering", o.Seed), nil
		},
	}
}
