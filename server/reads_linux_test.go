package server_test

import (
	"testing"
	"time"

	"example.com/rewind/server"
)

func TestLinesApartInGameTimeArriveInSeparateReads(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: giveUp})
	p := r.dial("join")
	p.say("begun\nwait 300\nwait 301\nwait 302\n")
	r.await("wait 302")
	buf := make([]byte, 100)
	for _, want := range []string{"begun\n", "done\n", "done\n", "done\n"} {
		time.Sleep(5 * time.Millisecond) // A late reader gives the next line its chance to come too.
		n, err := p.Read(buf)
		if got := string(buf[:n]); err != nil || got != want {
			t.Fatalf("one read gave %q, %v; want %q", got, err, want)
		}
	}
}

func TestClientThatNeverReadsDoesNotHangLockstep(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: 20 * time.Millisecond})
	r.dial("join").say("wait 1\nwait 2\nwait 3\nwait 1000\n")
	r.await("10000 0 timer")
}
