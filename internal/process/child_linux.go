package process

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// Guard catches the programs that leave both their parent and its process
// group, as a daemon does. The function returned kills every descendant of this
// process, so it is for a command that is about to exit, after each Stop.
func Guard() (sweep func()) {
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return func() {}
	}
	return func() {
		for killed := true; killed; {
			killed = false
			for _, pid := range descendants(os.Getpid()) {
				if syscall.Kill(pid, syscall.SIGKILL) == nil {
					reap(pid)
					killed = true
				}
			}
		}
	}
}

// descendants lists the processes below pid, parents first.
func descendants(pid int) []int {
	entries, _ := os.ReadDir("/proc") // Without it, only the process group is stopped.
	children := map[int][]int{}
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // It may have just ended.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], id)
		}
	}
	family := children[pid]
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

func openTerminal() (ours, theirs *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	ours = os.NewFile(uintptr(fd), "/dev/ptmx")
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)); err == nil {
		// Not by os.OpenFile, which would leave it non-blocking for the program.
		name := "/dev/pts/" + strconv.Itoa(int(number))
		if fd, err = unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
			return ours, os.NewFile(uintptr(fd), name), nil
		}
	}
	ours.Close()
	return nil, nil, err
}
