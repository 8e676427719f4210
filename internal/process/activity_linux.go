package process

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"example.com/rewind/server"
)

const (
	// maxThreads bounds the files that one watcher keeps open. A larger program is not watched.
	maxThreads = 2000
	// maxNewIDs is how many new ids are tried one by one. Beyond that, listing /proc is quicker.
	maxNewIDs = 500
)

// A Watcher tells what a program and all that it started are doing, from the system call
// that each of their threads is in. It is used by one goroutine at a time.
type Watcher struct {
	leader    int
	diag      *os.File              // A sock_diag socket of its sandbox, or nil.
	lastID    int                   // Threads up to this id have been looked for.
	loadavg   int                   // The open /proc/loadavg, which names the newest id.
	processes map[int]time.Duration // The processor time of each, as last read.
	ended     time.Duration         // That of the processes that have ended.
	threads   []*thread
	scannedAt time.Duration   // The processor time at the last scan,
	running   server.Activity // and its result if a thread wanted a processor.
	unseen    bool
	buf       [2048]byte
}

// Watch begins to watch the program. The caller must close the watcher.
func (p *Process) Watch() *Watcher {
	w := &Watcher{leader: p.Pid(), lastID: p.Pid() - 1, processes: map[int]time.Duration{}}
	var err error
	w.loadavg, err = unix.Open("/proc/loadavg", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if w.unseen = err != nil; p.sandbox != nil {
		w.diag, _ = p.sandbox.open(context.Background(), request{Kind: diagRequest}) // The clock can do without it.
	}
	return w
}

// SocketDiag returns the socket through which the kernel tells of the program's
// connections, or nil if the program is in our own network.
func (w *Watcher) SocketDiag() *os.File { return w.diag }

// Close frees the watcher's files.
func (w *Watcher) Close() {
	for _, t := range w.threads {
		unix.Close(t.fd)
	}
	if w.loadavg > 0 {
		unix.Close(w.loadavg)
	}
	w.diag.Close()
	w.threads, w.loadavg, w.diag, w.unseen = nil, 0, nil, true
}

// Activity implements [server.Program].
func (w *Watcher) Activity() (server.Activity, time.Duration) {
	for !w.unseen {
		// The newest id is read first. If no thread is then found at work, none is in the middle of making one with a lower id.
		newest, before := w.newestID(), w.cpu()
		if before == w.scannedAt && w.running != server.Unseen {
			return w.running, before // A thread that wants a processor cannot change until it has had one.
		}
		activity := w.scan()
		if w.scannedAt, w.running = before, server.Unseen; activity == server.Spinning || activity == server.Computing {
			w.running = activity
		}
		if activity == server.Computing {
			return activity, before
		}
		if w.discover(newest) {
			w.running = server.Unseen
			continue
		}
		// A thread that was read early may have been woken by one that was read later.
		after := w.cpu()
		if activity != server.Spinning && after != before {
			return server.Computing, after
		}
		if len(w.threads) == 0 {
			break // Whoever holds its connections is none of its children.
		}
		if !w.unseen {
			return activity, after
		}
	}
	return server.Unseen, 0
}

// scan sums up the known threads, and forgets those that have ended.
func (w *Watcher) scan() server.Activity {
	var all waits
	for i := len(w.threads) - 1; i >= 0; i-- {
		t := w.threads[i]
		n, err := unix.Pread(t.fd, w.buf[:], 0)
		if err != nil {
			w.unseen = w.unseen || errors.Is(err, unix.EPERM) && !t.gone(w.buf[:])
			unix.Close(t.fd)
			w.threads = slices.Delete(w.threads, i, i+1)
			continue
		}
		if all |= t.waitsFor(w.buf[:n], w.buf[:]); all&atWork != 0 {
			last := len(w.threads) - 1
			w.threads[i], w.threads[last] = w.threads[last], t // The next scan begins with it.
			return server.Computing
		}
	}
	switch {
	case all&inLoop != 0 && all&forLockOrTimer != 0: // Python's threads wait for their turn in this way.
		return server.Computing
	case all&inLoop != 0:
		return server.Spinning
	case all&(forTimer|forLockOrTimer) == 0:
		return server.Blocked
	case all&forInput != 0:
		return server.Polling
	}
	return server.Sleeping
}

// CPU returns the processor time that the program has used. For a process that has ended, it is what was last seen.
func (w *Watcher) CPU() time.Duration {
	if !w.unseen {
		w.discover(w.newestID())
	}
	return w.cpu()
}

// cpu returns the processor time of all the processes.
func (w *Watcher) cpu() time.Duration {
	total := w.ended
	for pid, used := range w.processes {
		var now unix.Timespec
		if unix.ClockGettime(int32(^pid<<3|2), &now) == nil { // The id that clock_getcpuclockid gives.
			used = time.Duration(now.Nano())
			w.processes[pid] = used
		} else {
			w.ended += used
			delete(w.processes, pid)
		}
		total += used
	}
	return total
}

func (w *Watcher) newestID() int {
	n, _ := unix.Pread(w.loadavg, w.buf[:], 0)
	text := bytes.TrimSpace(w.buf[:max(n, 0)])
	id, err := strconv.Atoi(string(text[bytes.LastIndexByte(text, ' ')+1:]))
	w.unseen = w.unseen || err != nil || id == 0
	return id
}

// discover adds the program's threads that have appeared, and reports whether there were any.
func (w *Watcher) discover(newest int) bool {
	known := len(w.threads)
	if newest >= w.lastID && newest-w.lastID <= maxNewIDs {
		for id := w.lastID + 1; id <= newest; id++ {
			w.adopt(id)
		}
	} else {
		for _, pid := range listIDs("/proc") {
			if _, ours := w.processes[pid]; ours || w.adopt(pid) {
				for _, id := range listIDs("/proc/" + strconv.Itoa(pid) + "/task") {
					w.adopt(id)
				}
			}
		}
	}
	w.lastID = newest
	return len(w.threads) > known
}

func listIDs(folder string) (ids []int) {
	entries, _ := os.ReadDir(folder) // The process may have just ended.
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// adopt watches a thread if it is new and belongs to the program.
func (w *Watcher) adopt(id int) bool {
	t := &thread{id: id}
	status := t.read("status", w.buf[:])
	pid := statusField(status, "Tgid")
	_, isOurs := w.processes[pid]
	_, isChild := w.processes[statusField(status, "PPid")]
	if !isOurs && !isChild && statusField(status, "NSpgid") != w.leader ||
		slices.ContainsFunc(w.threads, func(t *thread) bool { return t.id == id }) {
		return false
	}
	var err error
	if t.fd, err = unix.Open(t.path("syscall"), unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
		w.unseen = w.unseen || !t.gone(w.buf[:])
		return false
	}
	if w.threads = append(w.threads, t); !isOurs {
		w.processes[pid] = 0
	}
	w.unseen = w.unseen || len(w.threads) > maxThreads
	return true
}
