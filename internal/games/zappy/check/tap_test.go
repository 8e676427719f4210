package check_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// dawdle passes connections on to a server, and holds each read back for a random time.
func dawdle(listener net.Listener, address string, seed uint64, all *sync.WaitGroup) {
	pass := func(to, from net.Conn, dice game.SeededDice) {
		defer to.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			time.Sleep(time.Duration(dice.Draw("", 1+3000<<(4*min(1, dice.Draw("", 40)/39)))) * time.Microsecond)
			if _, err := io.Copy(to, bytes.NewReader(buffer[:n])); err != nil {
				return
			}
		}
	}
	for ; ; seed += 2 {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			client.Close()
			continue
		}
		there, back := game.SeededDice{Seed: seed}, game.SeededDice{Seed: seed + 1}
		all.Go(func() { pass(upstream, client, there) })
		all.Go(func() { pass(client, upstream, back) })
	}
}

// A timekeeper is a GUI that ends the game once it has heard enough.
type timekeeper struct {
	poller
	lines int
	stop  func()
}

func (k *timekeeper) Hear(msg []byte, link game.Link) {
	if k.poller.Hear(msg, link); !bytes.HasPrefix(msg, []byte("bct")) {
		if k.lines++; k.lines == 1200 {
			k.stop()
		}
	}
}

// tapped plays a game on sockets, with random delays between the server and a tap.
func tapped(t *testing.T, seed uint64) log {
	t.Helper()
	const longest = 2000 // Time units, by when most players have starved.
	frequency := 250 << (seed % 3)
	args := slices.Concat(strollFlags[:len(strollFlags)-4], []string{"-f", fmt.Sprint(frequency), "--display-eggs", "true"})
	settings, err := game.Configure(zappy.Game{}, args...)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := server.New(server.Config{Game: zappy.Game{}, Settings: settings, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	framing, _ := zappy.Game{}.Wire(nil)
	var file bytes.Buffer
	capture := server.NewCapture(record.NewWriter(&file, record.Header{Game: "zappy", Capture: true}), framing)
	served, delayed, front := listen(t), listen(t), listen(t)
	serving, stopServer := context.WithCancel(t.Context())
	tapping, stopTap := context.WithTimeout(t.Context(), longest*time.Second/time.Duration(frequency))
	defer stopTap()
	var servers, clients sync.WaitGroup
	servers.Go(func() { _, _ = engine.Serve(serving, served, server.ServeOptions{}) })
	servers.Go(func() { dawdle(delayed, served.Addr().String(), seed<<16, &servers) })
	clients.Go(func() { _ = server.Tap{Server: delayed.Addr().String(), Capture: capture}.Serve(tapping, front) })
	bots := strollers(seed)
	if seed%2 == 1 {
		bots = zappytest.Crowd(seed, 8, "red", "blue")
	}
	bots[0] = &timekeeper{stop: stopTap}
	for _, bot := range bots {
		clients.Go(func() { _ = ai.Run(t.Context(), front.Addr().String(), framing, bot) })
	}
	clients.Wait()
	stopServer()
	delayed.Close()
	servers.Wait()
	rec, err := replay.New(bytes.NewReader(file.Bytes()), zappytest.Catalog)
	if err != nil || engine.Close() != nil {
		t.Fatal(err)
	}
	return log{args, zappytest.Lines(t, rec)}
}

func TestGamesThroughATapSoak(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const atOnce = 8
	var games sync.WaitGroup
	for first := range atOnce {
		games.Go(func() {
			for seed := first; seed < seeds(2, 200); seed += atOnce {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					j := tapped(t, uint64(seed)).innocent(t, fmt.Sprint("tapped game ", seed))
					t.Log("Looks judged:", ruleOf(j, "look-content").Checked)
				})
			}
		})
	}
	games.Wait()
}
