package probe

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"golang.org/x/sys/unix"
)

// sandboxModule is the folder of the Python module inside a sandbox. Its programs share it.
const sandboxModule = "/tmp/rewind-probe"

// A Sandbox is where a program runs that has other files and other process ids than we have.
type Sandbox interface {
	// Create makes a new file, or a named pipe if the mode says so, with the folders above it.
	Create(path string, mode fs.FileMode) (*os.File, error)
	Signal(pid int, sig syscall.Signal) error
}

// openIn makes the channel and the module inside a sandbox, which throws them away by itself.
// It returns the program's paths to both.
func (c *channel) openIn(s Sandbox) (folder, module string, err error) {
	if err := copyModule(s); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", "", err
	}
	folder = sandboxModule + "-" + rand.Text()
	pipe, err := s.Create(path.Join(folder, "channel"), fs.ModeNamedPipe)
	if err != nil {
		return "", "", err
	}
	defer pipe.Close()
	if c.fd, err = unix.FcntlInt(pipe.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return "", "", err
	}
	return folder, path.Join(sandboxModule, "python"), unix.SetNonblock(c.fd, true)
}

func copyModule(s Sandbox) error {
	return fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := s.Create(path.Join(sandboxModule, name), 0)
		if err != nil {
			return err
		}
		content, _ := embedded.ReadFile(name) // Embedded files can always be read.
		_, err = file.Write(content)
		return errors.Join(err, file.Close())
	})
}

// signal sends a signal to a process, by the id that its probe gave.
func (t *Tracker) signal(pid int, sig syscall.Signal) error {
	if t.opts.Sandbox != nil {
		return t.opts.Sandbox.Signal(pid, sig)
	}
	return syscall.Kill(pid, sig)
}
