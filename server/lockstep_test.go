package server_test

import (
	"testing"
	"time"

	"example.com/rewind/server"
)

// At rate 1 a turn takes ten seconds, so these games end only if time jumps.

func TestLockstepWaitsForWhoeverHasTheMove(t *testing.T) {
	server.OnEachPoller(t, func(t *testing.T) {
		r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: -1})
		r.dial("watch")
		quick, slow := r.dial("join"), r.dial("join")
		quick.ask("wait 100\nsent", "sent")
		slow.ask("thinking", "thinking")
		slow.ask("wait 30", "done")
		slow.ask("again\nwait 500", "again")
		quick.expect("done")
		quick.ask("at last", "at last")
		equal(t, 0, r.await("thinking"))
		equal(t, 300, r.await("again"))
		equal(t, 1000, r.await("at last"))
	})
}

func TestIdlePlayerNeitherHangsTheGameNorIsOutrun(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1000}}, server.ServeOptions{Lockstep: true, Patience: time.Millisecond})
	r.dial("join")
	busy := r.dial("join")
	sent := time.Now()
	busy.ask("wait 5", "done")
	if took := time.Since(sent); took < 50*time.Millisecond {
		t.Errorf("five turns took %v, which is faster than the real clock", took)
	}
}

func TestResignedPlayerDoesNotHoldTheGameToItsRealSpeed(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: time.Second})
	r.dial("join").ask("resign", "resign")
	r.dial("join").ask("wait 100", "done")
}

func TestFreeCommandsAndSilentStrangersDoNotHangLockstep(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1000}}, server.ServeOptions{Lockstep: true, Patience: 20 * time.Millisecond})
	r.dial("")
	spinner, busy := r.dial("join"), r.dial("join")
	busy.say("wait 1\n")
	eventually(t, "the timer", func() bool {
		spinner.ask("free", "free")
		r.mu.Lock()
		defer r.mu.Unlock()
		last := r.trace[len(r.trace)-1]
		return last[0] != '0'
	})
	busy.expect("done")
}

func TestLockstepAwaitsANewSeat(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: giveUp})
	parent := r.dial("join")
	parent.ask("wait 1", "done")
	parent.ask("lay\nwait 100", "lay")
	child := r.dial("join")
	child.ask("born\nwait 200", "born")
	parent.expect("done")
	equal(t, 10, r.await("born"))
}

func TestSlowTakerOfASeatIsNotOutrun(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1000}}, server.ServeOptions{Lockstep: true, Patience: time.Millisecond})
	parent := r.dial("join")
	parent.ask("wait 1", "done")
	sent := time.Now()
	parent.ask("lay\nwait 5", "lay", "done")
	if took := time.Since(sent); took < 50*time.Millisecond {
		t.Errorf("five turns took %v, which is faster than the real clock", took)
	}
}

func TestUntakenSeatDoesNotHangEndlessPatience(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: -1})
	p := r.dial("join")
	for range 500 { // Waiting for each of them would outlast the test.
		p.ask("lay\nwait 1", "lay", "done")
	}
}

func TestQuorumKeepsTheFirstPlayerFromRunningAhead(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1}}, server.ServeOptions{Lockstep: true, Patience: -1, Quorum: 2},
		says("join", "wait 50", "win"))
	r.await("wait 50")
	r.dial("join").say("wait 100\n")
	equal(t, 0, r.await("2 message wait 100"))
	equal(t, 500, r.await("win"))
}

func TestChaosDelaysNobodyWhomTheClockIsWaitingFor(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1000}, Chaos: true}, server.ServeOptions{Lockstep: true, Quorum: 30})
	for range 30 {
		r.dial("").say("join\n")
	}
	equal(t, 0, r.await("30 message join"))
}

func TestServeEnds(t *testing.T) {
	for want, bot := range map[server.End]*parrot{
		server.Decided:    says("join", "wait 3", "win"),
		server.Deserted:   says("join", "wait 3", "(close)"),
		server.OutOfTurns: {lines: []string{"join", "wait 3"}, again: true},
		server.Stalled:    says("join"),
	} {
		opts := server.ServeOptions{Lockstep: true, Finish: true, Patience: time.Millisecond}
		if want == server.Stalled {
			opts.Stall = time.Millisecond
		}
		r := serve(t, server.Config{Game: toy{1}, Limit: 100000}, opts, bot)
		<-r.done
		equal(t, want, r.result.End)
	}
}
