package process

import (
	"bytes"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// waits is a set of things that threads wait for. A thread that waits only for another thread has none.
type waits uint8

const (
	atWork waits = 1 << iota
	inLoop
	forInput
	forTimer
	forLockOrTimer
)

// A thread is in a busy loop if, for loopTicks hundredths of a second, it never waits, touches
// no new memory, and spends at least one part in loopShare in system calls.
const (
	loopTicks     = 8
	loopShare     = 8
	loopCheckTime = 20 * time.Millisecond
)

// A thread is one thread of a watched program.
type thread struct {
	id int
	fd int // Its open syscall file.

	loops     bool
	checkedAt time.Time
	run       usage // As of the start of its present run without a wait.
}

type usage struct{ user, system, faults, waits int }

func (t *thread) path(name string) string {
	id := strconv.Itoa(t.id)
	return "/proc/" + id + "/task/" + id + "/" + name
}

// read returns the start of one of the thread's files, or nothing if the thread has ended.
func (t *thread) read(name string, buf []byte) []byte {
	fd, err := unix.Open(t.path(name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	n, _ := unix.Read(fd, buf)
	return buf[:max(n, 0)]
}

// stat returns the fields of the thread's stat file, from its state on.
func (t *thread) stat(buf []byte) [][]byte {
	text := t.read("stat", buf)
	return bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
}

func (t *thread) gone(buf []byte) bool {
	fields := t.stat(buf)
	return len(fields) == 0 || fields[0][0] == 'Z' || fields[0][0] == 'X'
}

// statusField returns the first number of one line of a status file, or -1.
func statusField(status []byte, name string) int {
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":\t"))
	if n, err := strconv.Atoi(string(rest[:max(bytes.IndexAny(rest, "\t\n"), 0)])); err == nil {
		return n
	}
	return -1
}

// waitsFor reads the text of the thread's syscall file, which may lie in buf.
func (t *thread) waitsFor(text, buf []byte) waits {
	var call [7]uint64 // Its number and its arguments.
	count := 0
	for word := range bytes.FieldsSeq(text) {
		var err error
		if call[count], err = strconv.ParseUint(string(word), 0, 64); err != nil {
			break
		}
		if count++; count == len(call) {
			return waitsIn(call)
		}
	}
	switch {
	case !bytes.HasPrefix(text, []byte("running")) && t.gone(buf):
		return 0
	case t.inLoop(buf):
		return inLoop
	}
	return atWork
}

// inLoop reports whether a running thread is known to wait in a busy loop.
func (t *thread) inLoop(buf []byte) bool {
	if t.loops || time.Since(t.checkedAt) < loopCheckTime {
		return t.loops
	}
	t.checkedAt = time.Now()
	const faults, user, system = 7, 11, 12
	fields := t.stat(buf)
	if len(fields) <= system {
		return false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(string(fields[i]))
		return n
	}
	now := usage{user: number(user), system: number(system), faults: number(faults)}
	now.waits = statusField(t.read("status", buf), "voluntary_ctxt_switches")
	if now.waits != t.run.waits || now.faults != t.run.faults {
		t.run = now
	}
	inSystem := now.system - t.run.system
	total := now.user - t.run.user + inSystem
	t.loops = total >= loopTicks && inSystem > 1 && inSystem*loopShare >= total
	return t.loops
}

// waitsIn says what a thread in that system call waits for. An unknown call, such as a write, is work.
func waitsIn(call [7]uint64) waits {
	only := func(kind waits, has bool) waits {
		if has {
			return kind
		}
		return 0
	}
	// A select or a poll with no descriptors is a sleep.
	number, args := call[0], call[1:]
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_ACCEPT4:
		return forInput
	case unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_RT_SIGSUSPEND, sysPause:
		return 0
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP:
		return forTimer
	case unix.SYS_RT_SIGTIMEDWAIT:
		return only(forTimer, args[2] != 0)
	case unix.SYS_FUTEX:
		return only(forLockOrTimer, args[3] != 0)
	case sysPoll:
		return only(forInput, args[1] != 0) | only(forTimer, int32(args[2]) >= 0)
	case unix.SYS_PPOLL:
		return only(forInput, args[1] != 0) | only(forTimer, args[2] != 0)
	case sysSelect, unix.SYS_PSELECT6:
		return only(forInput, args[0] != 0) | only(forTimer, args[4] != 0)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		return forInput | only(forTimer, int32(args[3]) >= 0)
	case unix.SYS_EPOLL_PWAIT2:
		return forInput | only(forTimer, args[3] != 0)
	}
	return atWork
}
