package grade

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"example.com/rewind/internal/client"
	"example.com/rewind/internal/process"
)

// A Place is where the processes of one target run, such as a copy of its folder or a
// sandbox. A job starts and reaches its target only through it. Many calls run at once.
type Place interface {
	// Command returns the words that start the server from its own folder, without its flags.
	Command() []string
	// Start runs the words of Command and some flags. The options have no Dir and no Sandbox.
	Start(argv []string, options process.Options) (*process.Process, error)
	// Dial connects to a TCP address as a program in this place would.
	Dial(ctx context.Context, address string) (net.Conn, error)
	// Listen opens a TCP port, which programs in this place can then not have.
	Listen(ctx context.Context, port int) (net.Listener, error)
	// Close is called once, after every process was stopped.
	Close()
}

// network reaches servers on our own machine.
type network struct{}

func (network) Dial(ctx context.Context, address string) (net.Conn, error) {
	return client.Dial(ctx, address)
}

func (network) Listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", Loopback(strconv.Itoa(port)))
}

// running is the place of a server that somebody else has started.
type running struct{ network }

func (running) Command() []string { return nil }
func (running) Close()            {}

func (running) Start([]string, process.Options) (*process.Process, error) {
	return nil, errors.New("the server is already running")
}

// OpenCopy returns the place of a target that has no sandbox: a throwaway copy of its
// folder, without the folder of the reports. The error is a [StartError] if the program
// is missing or cannot be read.
func OpenCopy(target Target, reports string) (Place, error) {
	if target.Address != "" {
		return running{}, nil
	}
	dir, err := os.MkdirTemp("", "rewind-grade-")
	if err != nil {
		return nil, err
	}
	c := &folderCopy{dir: dir, program: target.Program}
	if err := c.fill(target.Program, reports); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *folderCopy) Command() []string { return []string{"./" + filepath.Base(c.program)} }

func (c *folderCopy) Start(argv []string, options process.Options) (*process.Process, error) {
	options.Dir = c.dir
	if !filepath.IsAbs(argv[0]) {
		argv = append([]string{filepath.Join(c.dir, argv[0])}, argv[1:]...)
	}
	p, err := process.Start(argv, options)
	if err != nil && !exhausted(err) {
		err = explainStartError(c.program, err)
	}
	return p, err
}

func (c *folderCopy) Close() {
	_ = os.RemoveAll(c.dir) // A leftover in the temporary folder is no reason to stop a batch.
}
