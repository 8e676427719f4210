// Command pig shows how to put a game of your own on the toolkit. It serves one
// game and records it to the file named. Then it proves that the file replays,
// and prints what the winning step changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: pig FILE [-goal N]")
	}
	if err := serve(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	if err := review(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(path string, flags []string) (err error) {
	cfg := server.Config{Game: pig{}, Seed: 1}
	if cfg.Settings, err = game.Configure(cfg.Game, flags...); err != nil {
		return err
	}
	if cfg.Journal, err = record.Create(path, cfg.Header()); err != nil {
		return err
	}
	engine, err := server.New(cfg)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		fmt.Println("listening on", listener.Addr())
		_, err = engine.Serve(context.Background(), listener, server.ServeOptions{Finish: true})
	}
	return errors.Join(err, engine.Close())
}

func review(path string) error {
	rec, err := replay.Open(path, game.Catalog{pig{}})
	if err != nil {
		return err
	}
	defer rec.Close()
	verdict, err := rec.Verify(context.Background())
	if err != nil {
		return err
	}
	fmt.Println("the replay matches:", verdict.Divergence == nil)

	c := rec.Cursor()
	won := inspect.Watch{Path: "winner"}
	if _, err := inspect.Forward(context.Background(), c, won); err != nil {
		return err
	}
	after := inspect.Copy(c.Machine().State())
	c.Back()
	for _, change := range inspect.Diff("", inspect.Copy(c.Machine().State()), after) {
		fmt.Println(change)
	}
	return c.Err()
}
