package server_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// A grazer is a Zappy bot with one thing to learn: how far to walk between turns.
type grazer struct {
	stride int
	plan   []string
	heard  int
}

func (*grazer) Start(game.Link) {}

func (g *grazer) Hear(msg []byte, link game.Link) {
	switch g.heard++; {
	case g.heard == 1: // WELCOME
		link.Send([]byte("red"))
	case g.heard == 2 || string(msg) == "dead":
	default: // The map's size, or the answer to the last command.
		if len(g.plan) == 0 {
			g.plan = strings.Split(strings.Repeat("Forward,Take food,", g.stride)+"Right", ",")
		}
		link.Send([]byte(g.plan[0]))
		g.plan = g.plan[1:]
	}
}

func zappy(flags ...string) server.Config {
	g, err := games.Catalog().Find("zappy")
	if err != nil {
		log.Fatal(err)
	}
	settings, err := game.Configure(g, flags...)
	if err != nil {
		log.Fatal(err)
	}
	return server.Config{Game: g, Settings: settings}
}

// A training loop: try each stride on the same seeds, and keep the one that
// lives longest. Games share nothing, so they could as well run side by side.
func ExamplePlay() {
	cfg := zappy("-x", "30", "-y", "30", "-n", "red", "-c", "1")
	cfg.Limit = 5000
	best, longest := 0, int64(0)
	for _, stride := range []int{0, 1, 2, 10} {
		var lived int64
		for cfg.Seed = range uint64(10) {
			result, err := server.Play(context.Background(), cfg, &grazer{stride: stride})
			if err != nil {
				log.Fatal(err)
			}
			lived += result.Turn
		}
		if lived > longest {
			best, longest = stride, lived
		}
	}
	fmt.Println("stride", best, "lives", longest/10, "time units")
	// Output: stride 10 lives 3780 time units
}

// A journal records the game, and Watch sees its events as they happen.
func ExampleConfig() {
	var file bytes.Buffer
	cfg := zappy("-x", "10", "-y", "10", "-n", "red", "-c", "1")
	cfg.Journal = record.NewWriter(&file, cfg.Header()) // Or record.Create.
	cfg.Watch = func(now game.Time, _ game.Input, out *game.Output) {
		for _, event := range out.Events {
			if event.Mark == game.Setback {
				fmt.Println(now/cfg.Game.Info().Resolution, cfg.Game.(game.Describer).Describe(event))
			}
		}
	}
	result, err := server.Play(context.Background(), cfg, &grazer{})
	fmt.Println(result.End, err)
	// Output:
	// 1260 #0 starved at (8,8), at level 1
	// deserted <nil>
}

// A bot and the clients of a port share one game.
func ExampleEngine_Serve() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	engine, err := server.New(zappy("-x", "10", "-y", "10", "-n", "red", "-c", "6"))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	engine.Join(&grazer{})
	result, err := engine.Serve(context.Background(), listener,
		server.ServeOptions{Lockstep: true, Finish: true, Terminal: os.Stdout})
	fmt.Println(result.End, "at", result.Turn, err)
	// Output: deserted at 1260 <nil>
}
