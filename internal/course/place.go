package course

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"example.com/rewind/internal/client"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/submission"
)

// A Program is one built program of one student, as [Part.Examine] gets it.
type Program struct {
	// Folder holds the built submission. Nothing may run in it or change it: use [Program.Open].
	Folder string
	// Command starts the program from that folder. Its placeholders are not filled in.
	Command []string
	Env     []string
	// Sandbox is nil if the grader turned the sandbox off.
	Sandbox *process.SandboxOptions
	// Dir is the student's folder of results. Files of an earlier run may be there, and
	// are replaced. The names of new files begin with the name of the part.
	Dir     string
	Subject int
	Playing Playing
	Tools   Tools

	maxBytes int64
}

// A Place is a throwaway copy of a submission, in a sandbox or not. It is a [grade.Place].
type Place struct {
	// Sandbox is nil if the copy is the folder Dir of our own machine.
	Sandbox *process.Sandbox
	Dir     string
	program Program
}

// Open makes a new copy of the program's folder. The caller must close it.
func (p Program) Open(ctx context.Context) (place *Place, err error) {
	place = &Place{program: p}
	if p.Sandbox == nil {
		if place.Dir, err = os.MkdirTemp("", "rewind-course-"); err != nil {
			return nil, err
		}
		_, err = submission.Open(p.Folder, p.Dir, p.maxBytes).CopyTo(ctx, place.Dir)
	} else {
		if place.Sandbox, err = process.NewSandbox(ctx, *p.Sandbox); err != nil {
			return nil, err
		}
		if err = place.Sandbox.CopyFolder(ctx, p.Folder); err != nil && ctx.Err() == nil {
			err = grade.StartError{Err: fmt.Errorf("its files do not fit in the sandbox (%w)", err)}
		}
	}
	if err != nil {
		place.Close()
		return nil, err
	}
	return place, nil
}

// Command returns the words that start the program.
func (p *Place) Command() []string { return slices.Clone(p.program.Command) }

// Start runs a program in the copy, with the course's environment.
func (p *Place) Start(argv []string, options process.Options) (*process.Process, error) {
	options.Sandbox, options.Dir, options.Env = p.Sandbox, p.Dir, slices.Concat(p.program.Env, options.Env)
	return process.Start(argv, options)
}

// Dial connects to a TCP address, as a program in this place would.
func (p *Place) Dial(ctx context.Context, address string) (net.Conn, error) {
	if p.Sandbox != nil {
		return p.Sandbox.Dial(ctx, address)
	}
	return client.Dial(ctx, address)
}

// Listen opens a TCP port to which programs in this place can connect. Port 0 picks a free one.
func (p *Place) Listen(ctx context.Context, port int) (net.Listener, error) {
	if p.Sandbox != nil {
		return p.Sandbox.Listen(ctx, port)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", grade.Loopback(strconv.Itoa(port)))
}

// Close throws the copy away.
func (p *Place) Close() {
	if p.Sandbox != nil {
		p.Sandbox.Close()
	} else {
		_ = os.RemoveAll(p.Dir) // A leftover in the temporary folder is no reason to stop.
	}
}

// programFile returns the file of the submission that a command runs: its first
// word, or the script that follows an interpreter. It returns "" if there is none.
func programFile(root *os.Root, command []string) string {
	for _, word := range command {
		if info, err := root.Stat(word); err == nil && info.Mode().IsRegular() {
			return word
		}
	}
	return ""
}

// inspect returns the hash of the program's file, or a [grade.StartError] if its command cannot run.
func (p Program) inspect() (hash string, err error) {
	root, err := os.OpenRoot(p.Folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := checkCommand(root, p.Command[0]); err != nil {
		return "", grade.StartError{Err: err, CommandLine: shellLine(p.Env, p.Command)}
	}
	if file, err := root.Open(programFile(root, p.Command)); err == nil {
		defer file.Close()
		return hashOf(file)
	}
	return "", nil
}

func checkCommand(root *os.Root, name string) error {
	if !strings.Contains(name, "/") || filepath.IsAbs(name) {
		if _, err := exec.LookPath(name); err == nil {
			return nil
		} else if programFile(root, []string{name}) != "" {
			return fmt.Errorf("%s is not a program of the system; write ./%[1]s in the course file", name)
		}
		return fmt.Errorf("this machine has no program %s", name)
	}
	info, err := root.Lstat(name)
	switch below, _ := fs.Glob(root.FS(), "*/"+filepath.Base(name)); { // A bad pattern finds nothing.
	case errors.Is(err, fs.ErrNotExist) && len(below) > 0:
		return fmt.Errorf("%s does not exist, though %s does", name, below[0])
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%s does not exist", name)
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder, not a program", name)
	case err == nil && info.Mode()&0o111 == 0:
		return fmt.Errorf("%s is not executable; it needs chmod +x", name)
	}
	return nil
}
