package client_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/client"
)

func TestABotThatIsNeverGreetedFails(t *testing.T) {
	for _, g := range games.Catalog() {
		for _, hangsUp := range []bool{true, false} {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			wire, _ := g.Wire(nil)
			visit := client.Visit{Game: g, Wire: wire, Address: listener.Addr().String(), Options: game.BotOptions{Name: "red"}}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			done := make(chan error)
			go func() { done <- visit.Play(ctx) }()
			conn, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if hangsUp {
				conn.Close()
			} else {
				stop()
			}
			if err := <-done; err == nil || !strings.Contains(err.Error(), "never greeted the bot") {
				t.Errorf("%s, with a server that hangs up: %v: the error is %v", g.Info().Name, hangsUp, err)
			}
		}
	}
}
