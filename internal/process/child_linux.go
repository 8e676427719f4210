package process

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans makes a descendant our child when its parent ends.
func adoptOrphans(on bool) {
	var value uintptr
	if on {
		value = 1
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, value, 0, 0, 0) // Without it, only process groups are stopped.
}

// procFile reads a file about a process, which is empty if the process has just ended.
func procFile(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return data
}

// These are places in /proc/PID/stat, counted from after the program's name.
const (
	statState  = 0
	statParent = 1
	statBirth  = 19
)

func stat(pid int, field int) string {
	text := procFile(pid, "stat")
	if fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:]); field < len(fields) {
		return string(fields[field])
	}
	return ""
}

func isZombie(pid int) bool {
	return stat(pid, statState) == "Z" && len(numbersIn("/proc/"+strconv.Itoa(pid)+"/task")) <= 1
}

func birth(pid int) int64 {
	ticks, _ := strconv.ParseInt(stat(pid, statBirth), 10, 64)
	return ticks
}

// markOf returns NAME=VALUE for a variable that a process was started with, or "".
func markOf(pid int, variable string) string {
	for entry := range bytes.SplitSeq(procFile(pid, "environ"), []byte{0}) {
		if bytes.HasPrefix(entry, []byte(variable+"=")) {
			return string(entry)
		}
	}
	return ""
}

func numbersIn(folder string) (numbers []int) {
	entries, _ := os.ReadDir(folder) // The process may have just ended.
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func allProcesses() []int { return numbersIn("/proc") }

// listsChildren reports whether the kernel was built with the files that list children.
var listsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

func children(pid int) (pids []int) {
	if !listsChildren() {
		return slices.DeleteFunc(allProcesses(), func(other int) bool { return stat(other, statParent) != strconv.Itoa(pid) })
	}
	for _, thread := range numbersIn("/proc/" + strconv.Itoa(pid) + "/task") {
		for word := range bytes.FieldsSeq(procFile(pid, "task/"+strconv.Itoa(thread)+"/children")) {
			if child, err := strconv.Atoi(string(word)); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// IsCooked reports whether the terminal has its echo and its line mode, as a shell needs.
func (t *Terminal) IsCooked() (cooked bool) {
	const wanted = unix.ECHO | unix.ICANON
	t.control(func(fd int) {
		modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
		cooked = err == nil && modes.Lflag&wanted == wanted
	})
	return cooked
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
