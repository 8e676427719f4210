package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/replay"
)

// giveUp bounds a wait that only a bug can make long.
const giveUp = time.Minute

const asServer = "REWIND_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
	}
	os.Exit(m.Run())
}

// text is a program's output so far.
type text struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (t *text) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.Write(p)
}

func (t *text) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.String()
}

// A program is this command, running in a folder of its own.
type program struct {
	*testing.T
	cmd            *exec.Cmd
	console        io.WriteCloser
	stdout, stderr text
	address        string
}

// launch starts the program after a shell has run prelude. It stays on loopback.
func launch(t *testing.T, prelude, args string) *program {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	argv := []string{"-c", prelude + "\n" + `exec "$0" "$@"`, self}
	if argv = append(argv, strings.Fields(args)...); strings.Contains(args, "-x") {
		argv = append(argv, "--bind", "127.0.0.1")
	}
	p := &program{T: t, cmd: exec.Command("sh", argv...)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = t.TempDir(), &p.stdout, &p.stderr
	p.cmd.Env = append(os.Environ(), asServer+"=1", "TMPDIR="+t.TempDir())
	if p.console, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.stop(syscall.SIGKILL) })
	return p
}

const usual = "-p 0 -x 10 -y 12 -n red blue -c 200 --seed 1 "

func serve(t *testing.T, prelude, args string) *program {
	t.Helper()
	p := launch(t, prelude, usual+args)
	p.address = p.await(&p.stdout, `listening on (\S+)\n`)
	return p
}

// await waits for a pattern in some output, and returns its last group.
func (p *program) await(output *text, pattern string) string {
	p.Helper()
	re := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(giveUp); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if groups := re.FindStringSubmatch(output.String()); groups != nil {
			return groups[len(groups)-1]
		}
	}
	p.Fatalf("no %q in the output:\n%s%s", pattern, &p.stdout, &p.stderr)
	return ""
}

func (p *program) exitCode() int {
	_ = p.cmd.Wait() // The state tells.
	return p.cmd.ProcessState.ExitCode()
}

func (p *program) stop(signal syscall.Signal) int {
	_ = p.cmd.Process.Signal(signal) // It may have ended.
	return p.exitCode()
}

// recording opens the file that the server named, and proves that it replays.
func (p *program) recording() *replay.Recording {
	p.Helper()
	path := p.await(&p.stdout, `recording to (\S+)\n`)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.cmd.Dir, path)
	}
	rec, err := replay.Open(path, game.Catalog{zappy.Game{}})
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { rec.Close() })
	if verdict, err := rec.Verify(p.Context()); err != nil || verdict.Divergence != nil {
		p.Fatalf("the replay gave %+v, %v", verdict, err)
	}
	return rec
}

type client struct {
	*testing.T
	*net.TCPConn
	lines *bufio.Reader
	heard bytes.Buffer
}

func (p *program) dial() *client {
	p.Helper()
	conn, err := net.Dial("tcp", p.address)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(giveUp))
	c := &client{T: p.T, TCPConn: conn.(*net.TCPConn)}
	c.lines = bufio.NewReader(io.TeeReader(conn, &c.heard))
	return c
}

func (p *program) join(team string) *client {
	p.Helper()
	c := p.dial()
	c.ask(team+"\n", "WELCOME", `\d+`, `\d+ \d+`)
	return c
}

// ask sends bytes, and expects a line for each pattern.
func (c *client) ask(bytes string, patterns ...string) {
	c.Helper()
	if _, err := io.WriteString(c, bytes); err != nil {
		c.Fatal(err)
	}
	for _, pattern := range patterns {
		line, err := c.lines.ReadString('\n')
		if !regexp.MustCompile("^" + pattern + "\n").MatchString(line) {
			c.Fatalf("after %q heard %q, %v; want %s", bytes, line, err, pattern)
		}
	}
}

// skipTo reads up to a line that begins so.
func (c *client) skipTo(prefix string) {
	c.Helper()
	for {
		if line, err := c.lines.ReadString('\n'); err != nil {
			c.Fatalf("waiting for %q: %v", prefix, err)
		} else if strings.HasPrefix(line, prefix) {
			return
		}
	}
}

func TestUsageAndExitCodes(t *testing.T) {
	for _, test := range []struct {
		args   string
		code   int
		stderr string
	}{
		{"", 84, ""}, {"help", 84, ""}, {"-h", 84, ""}, {"--help", 0, ""}, {"-help", 0, ""},
		{usual + "-z 1", 84, "unknown flag -z"},
		{usual + "-f", 84, ""},
		{"-x 10 -y 10 -n a -c 1", 84, "-p is missing"},
		{"-p 0 -x 10 -y 10 -n a", 84, "-c is missing"},
		{usual + "-x 10x", 84, `"10x" is not a whole number`},
		{usual + "-f 1.5", 84, `"1.5" is not a whole number`},
		{usual + "-p x", 84, `-p: "x" is not a whole number`},
		{usual + "-y 201", 84, "Value must be between 1 and 200"},
		{usual + "-c -1", 84, "Value must be between 1 and 10000"},
		{usual + "-p 80", 84, "Value must be between 1024 and 65535"},
		{usual + "-n GRAPHIC", 84, "reserved"},
		{usual + "stray", 84, `unexpected argument "stray"`},
	} {
		p := launch(t, "", test.args)
		code := p.exitCode()
		if code != test.code || !strings.HasPrefix(p.stdout.String(), "USAGE") || !strings.Contains(p.stderr.String(), test.stderr) {
			t.Errorf("%q: exit %d, want %d and %q:\n%s%s", test.args, code, test.code, test.stderr, &p.stderr, &p.stdout)
		}
	}
}

func TestBusyPortAndExistingFileAreLeftAlone(t *testing.T) {
	first := serve(t, "", "--record game.rwd")
	file := filepath.Join(first.cmd.Dir, "game.rwd")
	for args, want := range map[string]string{
		"-p " + strings.TrimPrefix(first.address, "127.0.0.1:"): "is in use",
		"--record " + file: "never overwrites",
	} {
		p := launch(t, "", usual+args)
		code := p.exitCode()
		left, _ := os.ReadDir(p.cmd.Dir)
		if code != 84 || !strings.Contains(p.stderr.String(), want) || len(left) > 0 {
			t.Errorf("%s: exit %d, files %v: %s", args, code, left, &p.stderr)
		}
	}
	first.join("red")
	if first.stop(syscall.SIGINT); !first.recording().Complete() {
		t.Error("the first server's file is incomplete")
	}
}

func TestProtocolOverSockets(t *testing.T) {
	p := serve(t, "", "-f 500 -x 11")
	fmt.Fprint(p.console, "/noFood true\r\n")
	gui := p.dial()
	gui.ask("GRAPHIC\n", "WELCOME", "msz 11 12", "sgt 500")
	ada := p.dial()
	ada.ask("green\n", "WELCOME", "ko")
	ada.ask("re")
	ada.ask("d\r\nConnect_nbr\nLe", "199", "11 12", "199")
	ada.ask("ft\nLook\nnonsense\nInventory\n", "ok", `\[ player.* \]`, "ko", `\[ food \d+, linemate 0.*`)
	bob := p.join("blue")
	bob.ask("Fork\n"+strings.Repeat("Connect_nbr\n", 14), "ok")
	bob.ask("Broadcast two words\n", "200", "200", "200", "200", "200", "200", "200", "200", "200", "ok")
	ada.ask("", `message \d, two words`)
	gui.ask("sst 1000\n")
	gui.skipTo("sst 1000")
	_ = bob.CloseWrite()
	bob.skipTo("dead")
	gui.skipTo("pdi #1")
	fmt.Fprint(p.console, "/kill 0\n/quit\n")
	ada.ask("", "dead")
	if code := p.exitCode(); code != 0 {
		t.Errorf("/quit gave exit %d", code)
	}

	regenerated := map[game.Conn][]byte{}
	for line, err := range p.recording().Traffic() {
		if err != nil {
			t.Fatal(err)
		} else if line.Kind == game.Reply {
			regenerated[line.Conn] = append(append(regenerated[line.Conn], line.Data...), '\n')
		}
	}
	for conn, c := range map[game.Conn]*client{1: gui, 2: ada, 3: bob} {
		if _, err := io.Copy(io.Discard, c.lines); err != nil || !bytes.Equal(c.heard.Bytes(), regenerated[conn]) {
			t.Errorf("connection %d (%v) heard\n%s\nand the journal gives\n%s", conn, err, &c.heard, regenerated[conn])
		}
	}
}

func TestSignalsFinishTheFileAndClosedStreamsAreHarmless(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := serve(t, "exec </dev/null", "-v")
		p.join("red").ask("Connect_nbr\n", "199")
		code := p.stop(signal)
		if rec := p.recording(); code != 0 || !rec.Complete() || rec.End().Commands != 2 {
			t.Errorf("%v: exit %d, and the file ends with %+v", signal, code, rec.End())
		}
	}
}

func TestUnwritableFolderCostsNoRecording(t *testing.T) {
	p := serve(t, "mkdir gone; cd gone; rmdir ../gone", "")
	p.await(&p.stderr, "no file can be created in this folder")
	if p.stop(syscall.SIGINT); !p.recording().Complete() {
		t.Error("the file is incomplete")
	}
}

func TestGameOutlastsAFullDisk(t *testing.T) {
	p := serve(t, "ulimit -f 4", "-f 1")
	c := p.join("red")
	for n := uint32(1); !strings.Contains(p.stderr.String(), "RECORDING HAS STOPPED"); n++ {
		c.ask(fmt.Sprintf("%x\n", n*2654435761), "ko")
	}
	c.ask("Connect_nbr\n", "199")
	if code := p.stop(syscall.SIGINT); code != 84 || p.recording().Complete() {
		t.Errorf("exit %d:\n%s", code, &p.stderr)
	}
}

func TestGameOutlastsRunningOutOfDescriptors(t *testing.T) {
	p := serve(t, "ulimit -n 40", "-f 1")
	healthy := p.join("red")
	for range 45 {
		p.dial() // And never says a word.
	}
	p.await(&p.stderr, "new clients must wait")
	healthy.ask("Connect_nbr\n", "199")
	p.join("blue")
	p.stop(syscall.SIGINT)
	for line, err := range p.recording().Traffic() {
		if err != nil {
			t.Fatal(err)
		}
		if line.Kind == game.Hangup && bytes.Contains(line.Data, []byte("file descriptors")) {
			return
		}
	}
	t.Error("the journal gives no reason for a cut-off")
}

func TestFloodOnTheLargestMapAndALeaverMidRitual(t *testing.T) {
	p := serve(t, "", "-x 200 -y 200 -f 1000")
	fmt.Fprint(p.console, "/noFood true\n")
	healthy, leaver, gui := p.join("red"), p.join("blue"), p.dial()
	gui.ask("GRAPHIC\n")
	fmt.Fprint(p.console, "/tp 0 0 0\n/tp 1 5 5\n/setTile linemate 1 5 5\n/send_ais staged\n")
	leaver.ask("", "staged")
	leaver.ask("Incantation\n", "Elevation underway")
	_ = leaver.SetLinger(0)
	leaver.Close()
	p.dial().ask("GRAPHIC\n" + strings.Repeat("mct\n", 4000))
	endless := p.dial()
	for err := error(nil); err == nil; {
		_, err = endless.Write(bytes.Repeat([]byte("x"), 1<<16))
		if errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal("a line without end was never cut off")
		}
	}
	healthy.ask("Forward\nForward\n", "staged", "ok", "ok")
	gui.skipTo("pie 5 5 0")
	p.stop(syscall.SIGINT)
	p.recording()
}
