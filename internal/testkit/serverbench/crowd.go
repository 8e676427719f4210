package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const (
	crowdTeams = 20 // Five to a team can never win, so the game lasts.
	seeks      = 1000
)

// crowd has a hundred built-in bots play over sockets, and measures the file.
func (b bench) crowd(ctx context.Context) error {
	l := load{f: 1000, players: 100}
	fmt.Printf("\ncrowd: %d built-in bots on 30x30 at f = %d\n", l.players, l.f)
	server, err := b.start(ctx, b.recorder(), l.gameArgs(crowdTeams))
	if err != nil {
		return err
	}
	defer server.Stop(0)
	if err := b.playCrowd(ctx, server, l.players); err != nil {
		return err
	}
	rec, err := replay.Open(server.recording, game.Catalog{zappy.Game{}})
	if err != nil {
		return err
	}
	defer rec.Close()
	file, err := os.Stat(server.recording)
	if err != nil || rec.End() == nil {
		return errors.Join(err, errors.New("the server did not finish its file"))
	}
	commands := float64(rec.End().Commands)
	fmt.Printf("  %.0f commands in %d bytes\n", commands, file.Size())
	verdict("bytes for each command", float64(file.Size())/commands, "at most 3")
	if err := timeSeeks(rec); err != nil {
		return err
	}
	size, err := packedTranscript(ctx, rec)
	if errors.Is(err, exec.ErrNotFound) {
		fmt.Println("  zstd is not installed, so the transcript is not measured")
		return nil
	} else if err == nil {
		fmt.Printf("  its transcript under zstd -19: %.1f bytes for each command, %.0f times the size\n",
			float64(size)/commands, float64(size)/float64(file.Size()))
	}
	return err
}

func (b bench) playCrowd(ctx context.Context, server *running, players int) error {
	wire, err := zappy.Game{}.Wire(nil)
	if err != nil {
		return err
	}
	playing, stop := context.WithCancelCause(ctx)
	var bots sync.WaitGroup
	defer bots.Wait()
	defer stop(nil)
	var sent atomic.Int64
	var lives atomic.Uint64
	for n := range players {
		bots.Go(func() {
			for playing.Err() == nil { // One that dies comes back.
				bot, err := ai.New("zappy", ai.Options{Name: teamName(n % crowdTeams), Style: "solo", Seed: lives.Add(1)})
				if err == nil {
					err = ai.Run(playing, server.address, wire, &counted{Bot: bot, sent: &sent})
				}
				if err != nil {
					stop(err)
				}
			}
		})
	}
	// Those on their way when the server stops never reach it.
	for sent.Load() < b.commands+int64(players*queueDepth) {
		if !client.Sleep(playing, 50*time.Millisecond) {
			return context.Cause(playing)
		}
	}
	server.Stop(time.Minute)
	return nil
}

// counted counts what a bot sends.
type counted struct {
	game.Bot
	game.Link
	sent *atomic.Int64
}

func (c *counted) Start(link game.Link) {
	c.Link = link
	c.Bot.Start(c)
}

func (c *counted) Hear(msg []byte, link game.Link) {
	c.Link = link
	c.Bot.Hear(msg, c)
}

func (c *counted) Send(msg []byte) {
	c.sent.Add(1)
	c.Link.Send(msg)
}

func timeSeeks(rec *replay.Recording) error {
	cursor, random := rec.Cursor(), rand.New(rand.NewPCG(1, 1))
	took := make([]time.Duration, seeks)
	for i := range took {
		began := time.Now()
		if err := cursor.SeekStep(random.Int64N(rec.Last() + 1)); err != nil {
			return err
		}
		took[i] = time.Since(began)
	}
	slices.Sort(took)
	fmt.Printf("  %d seeks at random: median %.1f ms, 99%% within %.1f ms\n", seeks, took[seeks/2].Seconds()*1e3, took[seeks*99/100].Seconds()*1e3)
	verdict("milliseconds for the slowest seek", took[seeks-1].Seconds()*1e3, "at most 20")
	return nil
}

func packedTranscript(ctx context.Context, rec *replay.Recording) (int, error) {
	var packed bytes.Buffer
	zstd := exec.CommandContext(ctx, "zstd", "-19", "-T0", "-c")
	zstd.Stdout = &packed
	in, err := zstd.StdinPipe()
	if err == nil {
		err = zstd.Start()
	}
	if err != nil {
		return 0, err
	}
	err = errors.Join(record.WriteTranscript(in, rec.Header(), false, rec.Traffic()), in.Close(), zstd.Wait())
	return packed.Len(), err
}
