package process

import (
	"crypto/rand"
	"errors"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// A family is a program and all that it starts. Most of it stays in the program's
// process group. A member that leaves the group still has the family's mark in its
// environment, and [Guard] makes it our child once its parent has ended.
type family struct {
	mark  string // NAME=VALUE
	birth int64  // When the program started, in the system's clock ticks.
}

// families holds the programs that have been started and not yet ended.
var families = struct {
	sync.Mutex

	variable string // The name in each mark. It differs between runs, which may be nested.
	started  int
	byPid    map[int]family
	guards   int
	watchdog *watchdog // Nil until a guarded program starts.
}{variable: "REWIND_RUN_" + rand.Text()[:10], byPid: map[int]family{}}

// Guard makes sure that no program outlives this one, even if it leaves its process
// group as a daemon does, and even if this process is killed. Only Linux can follow a
// program out of its group. The function returned kills every descendant of this
// process, so it is for a command that is about to exit, after each Stop.
func Guard() (sweep func()) {
	families.Lock()
	defer families.Unlock()
	families.guards++
	adoptOrphans(true)
	return func() {
		families.Lock()
		defer families.Unlock()
		if families.guards--; families.guards > 0 {
			return
		}
		families.watchdog.close()
		families.watchdog = nil
		endChildren(func(int) bool { return true })
		adoptOrphans(false)
	}
}

// startFamily starts a command in a process group of its own. The caller must call
// [endFamily] once it has killed that group and has waited for the command.
func startFamily(cmd *exec.Cmd) error {
	families.Lock()
	defer families.Unlock()
	if families.guards > 0 && families.watchdog == nil {
		families.watchdog = startWatchdog(families.variable)
	}
	families.started++
	mark := families.variable + "=" + strconv.Itoa(families.started)
	cmd.Env = append(cmd.Environ(), mark)
	if err := cmd.Start(); err != nil {
		return err
	}
	pid := cmd.Process.Pid
	families.byPid[pid] = family{mark, birth(pid)}
	families.watchdog.tell(pid)
	return nil
}

// endFamily ends and reaps what is left of a program's family.
func endFamily(pid int) {
	reap(-pid)
	families.Lock()
	defer families.Unlock()
	delete(families.byPid, pid)
	families.watchdog.tell(-pid)
	if families.guards > 0 {
		endChildren(isStray)
	}
}

// isStray reports whether a child of ours is an orphan that no living family owns.
func isStray(pid int) bool {
	group, err := syscall.Getpgid(pid)
	if _, living := families.byPid[group]; living || err != nil || group == syscall.Getpgrp() || pid == families.watchdog.pid() {
		return false // What is in our own group was started by other code, which waits for it.
	}
	if _, living := families.byPid[pid]; living {
		return false
	}
	// Without a mark, it can belong to any program that is not younger than it.
	mark, born := markOf(pid, families.variable), birth(pid)
	for _, f := range families.byPid {
		if f.mark == mark || mark == "" && f.birth <= born && !isZombie(pid) {
			return false
		}
	}
	return true
}

// endChildren kills and reaps the children that it is told to. Their own children then
// become ours, so it repeats until none is left.
func endChildren(doomed func(pid int) bool) {
	for again := true; again; {
		again = false
		for _, pid := range children(syscall.Getpid()) {
			if !doomed(pid) {
				continue
			}
			below := descendants(pid)
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				killAll(below)
				reap(pid)
				again = true
			}
		}
	}
}

func killAll(pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It fails only for what has ended already.
	}
}

// descendants lists the processes below pid, parents first.
func descendants(pid int) []int {
	below := children(pid)
	for i := 0; i < len(below); i++ {
		below = append(below, children(below[i])...)
	}
	return below
}

// reap waits for orphans that have been killed; who is the pid argument of wait4.
func reap(who int) {
	for {
		if _, err := syscall.Wait4(who, nil, 0, nil); err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
