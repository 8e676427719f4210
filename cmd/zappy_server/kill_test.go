package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"

	"example.com/rewind/game"
)

// TestKillSoak kills servers at random moments. Every file must open, replay,
// and say that it is incomplete. The full soak also holds the loss to 250 ms,
// which needs a machine that is not overloaded.
func TestKillSoak(t *testing.T) {
	kills, soak := 4, os.Getenv("REWIND_SOAK") != ""
	if soak {
		kills = 200
	}
	var worst time.Duration
	for seed := range uint64(kills) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			lost := killOnce(t, time.Duration(rand.New(rand.NewPCG(seed, 0)).Int64N(int64(700*time.Millisecond))))
			if worst = max(worst, lost); soak && lost > 250*time.Millisecond {
				t.Errorf("the last %v were lost", lost)
			}
		})
	}
	t.Logf("the most lost in %d kills was %v", kills, worst)
}

// killOnce returns how long before the kill the first answer came that the file lacks.
func killOnce(t *testing.T, life time.Duration) time.Duration {
	t.Helper()
	p := serve(t, "", "-f 1000 --bots 5 --bot-style solo")
	c := p.join("red")
	answered := []time.Time{time.Now()}
	killed := make(chan time.Time, 1)
	time.AfterFunc(life, func() {
		killed <- time.Now()
		_ = p.cmd.Process.Signal(syscall.SIGKILL)
	})
	for err := error(nil); err == nil; {
		_, _ = io.WriteString(c, "Inventory\n") // If it fails, so does the read.
		for line := ""; err == nil && (line == "" || line[0] != '['); {
			line, err = c.lines.ReadString('\n')
		}
		answered = append(answered, time.Now())
	}
	at := <-killed
	p.exitCode()

	rec, sent := p.recording(), 0
	if rec.Complete() {
		t.Error("the file claims to be complete")
	}
	for line, err := range rec.Traffic() {
		if err != nil {
			t.Fatal(err)
		}
		if line.Kind == game.Message && line.Conn == 6 { // The first after the bots.
			sent++
		}
	}
	if sent >= len(answered) {
		return 0
	}
	return at.Sub(answered[sent])
}
