package main

import (
	"cmp"
	"fmt"

	"example.com/rewind/game"
)

var _ game.BotMaker = pig{}

func (pig) BotStyles() []string { return []string{"careful", "greedy"} }

func (pig) NewBot(o game.BotOptions) (game.Bot, error) {
	b := bot{name: cmp.Or(o.Name, o.Style), holdAt: 20}
	if o.Style == "greedy" {
		b.holdAt = 40
	}
	return b, nil
}

// A bot rolls until it has holdAt points in one turn, or enough to win.
type bot struct {
	name   string
	holdAt int
}

// Start does nothing, because the server speaks first.
func (bot) Start(game.Link) {}

func (b bot) Hear(msg []byte, link game.Link) {
	if string(msg) == "name?" {
		link.Send([]byte(b.name))
		return
	}
	var banked, risked, goal int
	if _, err := fmt.Sscanf(string(msg), prompt, &banked, &risked, &goal); err != nil {
		return // Other messages need no answer.
	}
	if risked >= b.holdAt || banked+risked >= goal {
		link.Send([]byte("hold"))
	} else {
		link.Send([]byte("roll"))
	}
}
