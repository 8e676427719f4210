package examine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/capture"
	"example.com/rewind/internal/cast"
	"example.com/rewind/internal/client"
	zappycast "example.com/rewind/internal/games/zappy/cast"
	"example.com/rewind/internal/process"
	"example.com/rewind/record"
)

// Time limits for a GUI. They are long, because it draws without a graphics card.
const (
	startTime  = 30 * time.Second // To connect, and then again to send GRAPHIC.
	catchUp    = 10 * time.Second // To read what it has been sent.
	drawTime   = time.Second      // To draw what it has read.
	exitTime   = 2 * time.Second  // To end, once its server has gone.
	showingMax = 2 * time.Minute
)

// A showing is one run of the GUI against a cast game.
type showing struct {
	file      string // The recording of the traffic, in the student's folder.
	lastStep  int64
	connected bool
	greeted   bool // It has sent GRAPHIC.
	complete  bool // It stayed connected to the end.
	unread    int  // The bytes that it had not read at the end, or -1 if the system does not tell.
	busy      bool // It was using a processor for most of the time, so it may have been too slow for this machine.
	exit      process.Exit
	output    []string
}

// A tappedConn records the bytes of a connection.
type tappedConn struct {
	net.Conn
	start     time.Time
	mu        sync.Mutex
	recorded  *capture.Conn
	greetings int // The writes that had tiles.
}

func (c *tappedConn) note(from game.Side, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recorded.Data(game.Time(time.Since(c.start).Microseconds()), from, data); from == game.FromServer && strings.Contains(string(data), "bct ") {
		c.greetings++
	}
}

func (c *tappedConn) greeted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.greetings > 0
}

func (c *tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.note(game.FromClient, p[:n])
	return n, err
}

func (c *tappedConn) Write(p []byte) (int, error) {
	c.note(game.FromServer, p)
	return c.Conn.Write(p)
}

// show starts the GUI, casts the game to it, and hangs up. atStep is called at each of the pauses.
func (e *guiExam) show(ctx context.Context, name string, opts cast.Options, atStep func(step int64)) (s showing, err error) {
	listener, err := e.place.Listen(ctx, 0)
	if err != nil {
		return s, err
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	command := e.place.Command()
	for i, word := range command {
		command[i] = strings.NewReplacer("{port}", port, "{host}", "127.0.0.1").Replace(word)
	}
	program, err := e.place.Start(command, process.Options{Env: []string{"DISPLAY=" + e.screen.display, "WAYLAND_DISPLAY=", "ALSOFT_DRIVERS=null", "SDL_AUDIODRIVER=dummy"}, KeepStdin: true})
	if err != nil {
		return s, e.cannotStart(err, nil)
	}
	began := time.Now()
	defer func() {
		s.exit, s.output = program.Stop(0), program.LastWords()
		s.busy = s.exit.CPU > time.Since(began)/3
	}()
	conn := accept(ctx, listener, program)
	if conn == nil {
		return s, ctx.Err()
	}
	defer conn.Close()
	s.connected, s.file = true, "gui-"+name+".rwd"
	path := filepath.Join(e.Dir, s.file)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	writer, err := record.Create(path, record.Header{Game: e.zappy.Info().Name, Capture: true})
	if err != nil {
		return s, err
	}
	framing, _ := e.zappy.Wire(nil) // Only settings can make it fail.
	tapped := &tappedConn{Conn: conn, start: time.Now(), recorded: capture.New(writer, framing).Connect(0)}
	e.cast(ctx, &s, tapped, program, opts, atStep)
	s.greeted, s.lastStep = tapped.greeted(), max(0, writer.Steps()-1)
	select {
	case <-program.Done():
	case <-time.After(exitTime):
	}
	return s, cmp.Or(ctx.Err(), writer.Close(nil, "the server went away"))
}

// accept returns the program's connection, or nil if it ends or takes too long.
func accept(ctx context.Context, listener net.Listener, program *process.Process) net.Conn {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-program.Done():
		}
		listener.Close()
	}()
	conn, _ := listener.Accept() // It fails only when the listener is closed.
	return conn
}

func (e *guiExam) cast(ctx context.Context, s *showing, conn *tappedConn, program *process.Process, opts cast.Options, atStep func(step int64)) {
	var pausing sync.WaitGroup
	defer pausing.Wait()
	ctx, cancel := context.WithTimeout(ctx, showingMax)
	defer cancel()
	defer time.AfterFunc(startTime, func() {
		if !conn.greeted() {
			cancel()
		}
	}).Stop()
	opts.To, opts.HangUp = e.game.Last(), true
	opts.Pause = func(step int64) <-chan struct{} {
		over := make(chan struct{})
		pausing.Go(func() {
			defer close(over)
			for end := time.Now().Add(catchUp); unread(program.Pid(), conn) > 0 && time.Now().Before(end); {
				if !client.Sleep(ctx, drawTime/20) {
					return
				}
			}
			if !client.Sleep(ctx, drawTime) {
				return
			}
			if atStep != nil {
				atStep(step)
			}
			s.complete, s.unread = step == opts.To, unread(program.Pid(), conn)
		})
		return over
	}
	zappycast.Play(ctx, e.game, conn, opts)
}

// unread returns how many of the bytes that were written to a connection its peer has not read. It
// asks Linux about the network of the peer's process, and returns -1 on other systems.
func unread(pid int, conn net.Conn) int {
	ours, ok := conn.LocalAddr().(*net.TCPAddr)
	theirs, _ := conn.RemoteAddr().(*net.TCPAddr)
	if !ok || theirs == nil {
		return -1
	}
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, table))
		for line := range strings.Lines(string(text)) {
			const local, remote, queues = 1, 2, 4
			fields := strings.Fields(line)
			if len(fields) > queues && strings.HasSuffix(fields[local], fmt.Sprintf(":%04X", theirs.Port)) && strings.HasSuffix(fields[remote], fmt.Sprintf(":%04X", ours.Port)) {
				_, received, _ := strings.Cut(fields[queues], ":")
				n, _ := strconv.ParseInt(received, 16, 32)
				return int(n)
			}
		}
	}
	return -1
}

// machineLacks matches the last words of a program that has found no display, OpenGL, sound, library or font.
var machineLacks = regexp.MustCompile(`(?i)shared librar|open (the )?display|GLX|GLFW.*(error|fail)|opengl.*(support|version|fail)|vulkan|audio device|(failed to|could not|cannot|unable to) (load|find)`)

// killed reports whether the GUI died of a signal by itself.
func (s showing) killed() bool { return s.exit.Signal != 0 && !s.exit.Stopped }

func (s showing) finding(text string) inspect.Finding {
	return inspect.Finding{Step: s.lastStep, Recording: s.file, Text: text}
}

// breakdown returns a finding if the GUI did not get to the end of the game.
func (s showing) breakdown() []inspect.Finding {
	if s.complete {
		return nil
	}
	text := "the GUI hung up or stopped reading before the end of the game"
	if !s.exit.Stopped {
		text = "the GUI ended with " + s.exit.String() + " before the end of the game"
	}
	if n := len(s.output); n > 0 {
		text += fmt.Sprintf("; its last output was %q", s.output[n-1])
	}
	return []inspect.Finding{s.finding(text)}
}
