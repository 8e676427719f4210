package gui

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/games"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

// asProgram makes the test binary stand in for a window program, which spares a second link with cgo.
const asProgram = "REWIND_TEST_PROGRAM"

func TestMain(m *testing.M) {
	switch os.Getenv(asProgram) {
	case "rewind-gui":
		os.Exit(Main(os.Args[1:]))
	case "zappy_gui":
		os.Exit(ZappyMain(os.Args[1:]))
	}
	os.Exit(m.Run())
}

func programCommand(t *testing.T, name, display, home string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"="+name, "DISPLAY="+display, "HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home, "FYNE_SCALE=1", "LANG=C")
	return cmd
}

func TestWithNoDisplayTheProgramsSaySo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only X has no display")
	}
	try := func(display, reason string) {
		for name, want := range map[string]int{"rewind-gui": 2, "zappy_gui -p 4242": 84} {
			words := strings.Fields(name)
			_, err := programCommand(t, words[0], display, t.TempDir(), words[1:]...).Output()
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok || exit.ExitCode() != want || !bytes.HasPrefix(exit.Stderr, []byte(words[0]+": there is no display"+reason)) {
				t.Errorf("%s at %q: got %v, want exit code %d and only the reason", name, display, err, want)
			}
		}
	}
	try("", " (DISPLAY is not set)")
	try("unix:59999", ": no X server answers")
	try(newDesk(t, "-extension", "GLX").display, ": OpenGL")
}

// A desk is an X server of the test's own.
type desk struct {
	t             *testing.T
	display, home string
}

func newDesk(t *testing.T, flags ...string) *desk {
	for _, tool := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the real window is driven by Xvfb and xdotool, and %s is not installed", tool)
		}
	}
	d := &desk{t: t, home: t.TempDir()}
	cmd := exec.Command("Xvfb", append(flags, "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-fbdir", d.home)...)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		must(t, cmd.Wait())
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	d.display = ":" + strings.TrimSpace(number)
	return d
}

func (d *desk) xdotool(args string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "xdotool", strings.Fields(args)...)
	cmd.Env = append(os.Environ(), "DISPLAY="+d.display)
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("xdotool %s: %v\n%s", args, err, out)
	}
}

// open starts a program, and returns the function that ends it as Ctrl-C does.
func (d *desk) open(name string, args ...string) (quit func()) {
	var said bytes.Buffer
	cmd := programCommand(d.t, name, d.display, d.home, append(args, "--size", "1280x800")...)
	cmd.Stderr = &said
	must(d.t, cmd.Start())
	d.await("the board", board.Dark.Ground, 50_000)
	d.xdotool("search --onlyvisible --name Rewind windowmove 0 0 windowfocus --sync")
	return func() {
		must(d.t, cmd.Process.Signal(os.Interrupt))
		if err := cmd.Wait(); err != nil {
			d.t.Errorf("%s ended with %v: %s", name, err, &said)
		}
	}
}

// await waits until the screen has that many pixels of a colour.
func (d *desk) await(what string, color board.Color, pixels int) {
	d.t.Helper()
	zappytest.Await(d.t, what, func() bool {
		dump, err := os.ReadFile(filepath.Join(d.home, "Xvfb_screen0"))
		must(d.t, err)
		want, found := uint32(color.R)<<16|uint32(color.G)<<8|uint32(color.B), 0
		for screen := dump[len(dump)-4*1280*800:]; len(screen) > 0; screen = screen[4:] {
			if binary.NativeEndian.Uint32(screen)&0xffffff == want {
				found++
			}
		}
		return found >= pixels
	})
}

// bookmark presses B, and so learns the step that the window shows.
func (d *desk) bookmark() (mark viewer.Bookmark) {
	store := viewer.Store(filepath.Join(d.home, "rewind", "window.json"))
	must(d.t, store.Update(func(p *viewer.Prefs) { clear(p.Bookmarks) }))
	d.xdotool("key b")
	zappytest.Await(d.t, "the bookmark", func() bool {
		for _, marks := range store.Load().Bookmarks {
			mark = marks[len(marks)-1]
			return true
		}
		return false
	})
	return mark
}

func TestTheRealWindow(t *testing.T) {
	d := newDesk(t)
	quit := d.open("rewind-gui", zappytest.Robbery(t))
	d.await("the failed ritual's marker", board.Dark.Bad, 30)
	d.xdotool("mousemove 1190 62 sleep 0.2 click 1")
	d.await("the list of failures", board.Dark.Accent, 2200)
	d.xdotool("mousemove 1050 215 sleep 0.2 click 1")
	d.await("the culprit's tag", board.Light.Bad, 300)
	if mark := d.bookmark(); int(mark.Moment) != zappytest.Theft {
		t.Errorf("two clicks led to %v, not to the theft", mark.Moment)
	}
	d.xdotool("mousemove 200 765 sleep 0.2 mousedown 1 mousemove 400 765 sleep 0.2 mousemove 697 765 sleep 0.2 mouseup 1")
	if mark := d.bookmark(); int(mark.Moment) != zappytest.End/2 {
		t.Errorf("a drag to the middle led to %v", mark.Moment)
	}
	quit()

	journal := filepath.Join(d.home, "served.rwd")
	address, stop := zappytest.Serve(t, zappytest.Engine(t, journal, "-x", "10", "-y", "10", "-n", "red", "-c", "3", "-f", "20"), "127.0.0.1:0")
	_, port, _ := strings.Cut(address, ":")
	d.await("the first window to go", board.RGB(0), 1200*800)
	quit = d.open("zappy_gui", "-p", port, "-h", "127.0.0.1")
	d.xdotool("key s sleep 0.5 type 77")
	d.xdotool("key Return")
	rec, err := replay.Open(journal, games.Catalog())
	must(t, err)
	defer rec.Close()
	zappytest.Await(t, "the server's new speed", func() bool {
		_, err := rec.Refresh()
		c := rec.Cursor()
		must(t, errors.Join(err, c.Go(replay.End())))
		return fmt.Sprint(c.Machine().State().Child("frequency").Value()) == "77"
	})
	stop()
	d.await("the notice that the server has gone", board.Dark.Changed, 80)
	quit()
}
