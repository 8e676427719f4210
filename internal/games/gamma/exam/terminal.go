package exam

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
)

const (
	columns, rows = 100, 40
	// screenPatience is how long a program may take to show something, or to end.
	screenPatience = 2 * time.Second
	// maxScreenBytes bounds what is drawn, since a program may draw for ever.
	maxScreenBytes = 8 << 20
)

// A terminal is a program that runs in interactive mode, and its screen.
type terminal struct {
	device  *process.Terminal
	ctx     context.Context
	program *grade.Started
	pause   time.Duration // The screen must stay the same for this long before the next key.
	readers sync.WaitGroup
	drained chan struct{} // Closed when everything that the program printed is on the screen.

	mu      sync.Mutex
	screen  *vt.Emulator
	changed time.Time
}

// openTerminal starts the program on a new terminal, and types a line. The caller must close it.
func (e *exam) openTerminal(ctx context.Context, line string, pause time.Duration) (*terminal, error) {
	device, inside, err := process.OpenTerminal(columns, rows)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	t := &terminal{device: device, ctx: ctx, pause: pause, screen: vt.NewEmulator(columns, rows), drained: make(chan struct{})}
	options := process.Options{Stdin: inside, Stdout: inside, Stderr: inside, Env: []string{"TERM=xterm", "NO_COLOR="}}
	if t.program, err = e.job.Start(ctx, e.limitsFor(patientSeconds, usualMegabytes).wrapper(), options); err != nil {
		device.Close()
		return nil, err
	}
	t.readers.Go(func() { _, _ = io.Copy(device, t.screen) }) // The answers to the program's questions, until the screen is closed.
	t.readers.Go(func() {
		defer close(t.drained)
		_, _ = io.CopyN(t, device, maxScreenBytes) // It ends with an error when the program has gone.
	})
	t.press(line + "\n")
	return t, nil
}

// Write draws what the program printed.
func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = time.Now()
	return t.screen.Write(p)
}

func (t *terminal) close() {
	t.program.Stop()
	t.device.Close()
	t.screen.Close()
	t.readers.Wait()
}

// press types keys one by one. Some programs throw away what is typed while they draw.
func (t *terminal) press(keys ...string) {
	for _, key := range keys {
		if _, err := t.device.Write([]byte(key)); err != nil {
			return // The program has gone, which the caller will see.
		}
		pressed := time.Now()
		for time.Since(pressed) < screenPatience/4 && client.Sleep(t.ctx, t.pause) {
			t.mu.Lock()
			quiet := time.Since(t.changed) >= t.pause
			t.mu.Unlock()
			if quiet {
				break
			}
		}
	}
}

func (t *terminal) lines() [][]rune {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := make([][]rune, rows)
	for y := range lines {
		lines[y] = make([]rune, columns)
		for x := range columns {
			if lines[y][x] = ' '; t.screen.CellAt(x, y) != nil {
				lines[y][x] = []rune(cmp.Or(t.screen.CellAt(x, y).Content, " "))[0]
			}
		}
	}
	return lines
}

// await reports whether a condition comes true in time.
func (t *terminal) await(condition func() bool) bool {
	for deadline := t.program.Gauge.Deadline(screenPatience); !condition(); {
		select {
		case <-t.drained:
			return condition()
		default:
		}
		if deadline.Left() == 0 || !client.Sleep(t.ctx, 2*time.Millisecond) {
			return false
		}
	}
	return true
}

// ends reports whether the program ends in time. Some wait for one more key after the game.
func (t *terminal) ends() bool {
	for _, key := range []string{"", "\n", ctrlD} {
		if t.press(key); t.program.Await(t.ctx, screenPatience/2) {
			t.await(func() bool { return false }) // Until its last words are on the screen.
			return true
		}
	}
	return false
}

// evidence returns the lines of the screen that are not empty.
func (t *terminal) evidence() (lines []inspect.Exhibit) {
	for y, line := range t.lines() {
		if text := strings.TrimRight(string(line), " "); text != "" {
			lines = append(lines, inspect.Exhibit{Line: y + 1, Kind: "screen", Text: text})
		}
	}
	return lines[max(len(lines)-2*shownLines, 0):]
}
