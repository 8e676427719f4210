package grade

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// wrappers are the programs that only start the server and wait for it.
var wrappers = []string{"bwrap", "sh", "bash", "dash"}

// readThreadTimes updates the times of the threads that still run.
func readThreadTimes(times map[string]threadTimes) {
	for id, t := range times {
		stat, _ := os.ReadFile(t.file)
		if _, err := fmt.Sscan(string(stat), &t.ran, &t.waited); err == nil {
			times[id] = t
		}
	}
}

// listThreads adds the threads of a process and of its descendants.
// The server may be a child of a script or of a sandbox.
func listThreads(pid int, times map[string]threadTimes) {
	const mostThreads = 64
	read := 0
	for pids := []string{strconv.Itoa(pid)}; len(pids) > 0; pids = pids[1:] {
		dir := "/proc/" + pids[0] + "/task/"
		threads, _ := os.ReadDir(dir) // A process that has ended has none.
		for _, thread := range threads {
			if read++; read > mostThreads {
				return
			}
			if name, err := os.ReadFile(dir + thread.Name() + "/comm"); err == nil {
				t := times[thread.Name()]
				t.file, t.wrapper = dir+thread.Name()+"/schedstat", slices.Contains(wrappers, strings.TrimSpace(string(name)))
				times[thread.Name()] = t
			}
			children, _ := os.ReadFile(dir + thread.Name() + "/children")
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
}

// turn is how long a program that never sleeps may keep a processor that others wait for.
const turn = 200 * time.Microsecond

// hasShortTurns reports whether the kernel lets a thread choose the length of its turns, as Linux does from 6.12 on.
func hasShortTurns() bool {
	own, err := unix.SchedGetAttr(0, 0)
	return err == nil && own.Runtime != 0
}

func shortenTurns(thread string) {
	const niceness = 10
	id, _ := strconv.Atoi(thread)
	_ = unix.SchedSetAttr(id, &unix.SchedAttr{Nice: niceness, Runtime: uint64(turn / 2)}, 0) // The thread may have ended.
}

// endTurns wakes up on each processor once in a turn, until ctx ends. The kernel ends a turn
// only when something wakes up, or at its own tick, which may be 4 ms away.
func endTurns(ctx context.Context) {
	var allowed unix.CPUSet
	if !hasShortTurns() || unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	var waking sync.WaitGroup
	for cpu, found := 0, 0; found < min(allowed.Count(), cores()); cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		found++
		waking.Go(func() {
			// The thread is never unlocked, so it ends with this goroutine.
			runtime.LockOSThread()
			var one unix.CPUSet
			one.Set(cpu)
			_ = unix.SchedSetaffinity(0, &one) // Without it, turns are only longer.
			for pause := unix.NsecToTimespec(int64(turn)); ctx.Err() == nil; {
				_ = unix.Nanosleep(&pause, nil) // A signal only wakes it early.
			}
		})
	}
	waking.Wait()
}
