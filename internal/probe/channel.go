package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"
)

const (
	maxMessage = 64 << 10 // A longer line is dropped.
	maxReads   = 32       // Bounds one drain, since a program may never stop writing.
)

// A message is one line on the channel. Its kind says which fields it has.
type message struct {
	Kind    string `json:"kind"`
	Process int    `json:"process"`
	Thread  string `json:"thread"` // A key, which is the same in every run.
	Name    string `json:"name"`   // The thread's.
	Ident   uint64 `json:"ident"`  // The system's number for the thread.
	Port    int    `json:"port"`   // The program's own end of a connection.
	Key     string `json:"key"`
	Text    string `json:"text"`
	Data    string `json:"data"` // In hexadecimal.

	Stack       []Frame `json:"stack"`
	Sender      int     `json:"sender"`
	Read        *int64  `json:"read"`
	Cuts        []int64 `json:"cuts"`
	ThinkMicros int64   `json:"think_us"`
	CPUMicros   int64   `json:"cpu_us"`

	Child    int  `json:"child"`
	Signal   bool `json:"signal"`
	More     bool `json:"more"`
	Last     bool `json:"last"`
	Survived bool `json:"survived"`
}

// A channel is a private folder with a named pipe, to which the probes of one program write.
// It is read only when asked, so a message costs no switch between processes.
type channel struct {
	folder  string // It is "" in a sandbox.
	env     []string
	fd      int
	buf     []byte
	partial []byte
}

func openChannel(opts Options) (c *channel, err error) {
	c = &channel{fd: -1, buf: make([]byte, 64<<10)}
	var folder, module string
	if opts.Sandbox != nil {
		folder, module, err = c.openIn(opts.Sandbox)
	} else {
		folder, module, err = c.openHere(opts.Past)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	if opts.PythonPath != "" {
		module += string(os.PathListSeparator) + opts.PythonPath
	}
	key := xxhash.Sum64String(fmt.Sprintf("%d %d %s", opts.ProbeSeed, opts.Index, opts.Team))
	c.env = []string{"REWIND_PROBE=" + folder, fmt.Sprintf("REWIND_PROBE_KEY=%016x", key), "PYTHONPATH=" + module}
	if theirs := os.Getenv("PYTHONHASHSEED"); theirs == "" || theirs == "random" || opts.Sandbox != nil {
		c.env = append(c.env, "PYTHONHASHSEED="+strconv.FormatUint(key>>32, 10))
	}
	return c, nil
}

// openHere makes the channel in a temporary folder. It returns that folder, and that of the module.
func (c *channel) openHere(past *Past) (folder, module string, err error) {
	if c.folder, err = os.MkdirTemp("", "rewind-probe-"); err != nil {
		return "", "", err
	}
	module, err = moduleFolder(c.folder)
	if pipe := c.path("channel"); err == nil {
		if err = unix.Mkfifo(pipe, 0o600); err == nil {
			// For writing too, so that the pipe does not end when a process does.
			c.fd, err = unix.Open(pipe, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		}
	}
	if past != nil {
		for key, content := range past.files {
			err = errors.Join(err, os.WriteFile(c.path("past-"+key), content, 0o600))
		}
	}
	return c.folder, module, err
}

func (c *channel) path(name string) string { return filepath.Join(c.folder, name) }

// drain hands over the messages that have come, without waiting. It skips lines that are not JSON.
func (c *channel) drain(hear func(*message)) {
	for range maxReads {
		n, _ := unix.Read(c.fd, c.buf) // The usual error says that the pipe is empty.
		if n <= 0 {
			return
		}
		c.split(c.buf[:n], hear)
		if n < len(c.buf) {
			return
		}
	}
}

func (c *channel) split(read []byte, hear func(*message)) {
	for piece := range bytes.Lines(read) {
		if len(c.partial) <= maxMessage {
			c.partial = append(c.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			if m := new(message); len(c.partial) <= maxMessage && json.Unmarshal(c.partial, m) == nil {
				hear(m)
			}
			c.partial = c.partial[:0]
		}
	}
}

func (c *channel) close() {
	if c.fd >= 0 {
		unix.Close(c.fd)
		c.fd = -1
	}
	os.RemoveAll(c.folder)
}
