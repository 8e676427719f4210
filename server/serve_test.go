package server_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// giveUp bounds a wait that only a bug can make long.
const giveUp = time.Minute

// A rig is a toy game being served.
type rig struct {
	*testing.T
	engine  *server.Engine
	address string
	cancel  context.CancelFunc
	done    chan struct{}
	result  server.Result
	err     error

	mu    sync.Mutex
	trace trace
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func serve(t *testing.T, cfg server.Config, opts server.ServeOptions, bots ...game.Bot) *rig {
	t.Helper()
	listener := listen(t)
	r := &rig{T: t, address: listener.Addr().String(), done: make(chan struct{})}
	cfg.Watch = func(now game.Time, in game.Input, out *game.Output) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(r.trace) < 1000 || in.Kind == game.Disconnect {
			r.trace.watch(now, in, out)
		}
	}
	var err error
	if r.engine, err = server.New(cfg); err != nil {
		t.Fatal(err)
	}
	for _, bot := range bots {
		r.engine.Join(bot)
	}
	ctx, cancel := context.WithCancel(t.Context())
	r.cancel = cancel
	go func() {
		defer close(r.done)
		r.result, r.err = r.engine.Serve(ctx, listener, opts)
		r.err = errors.Join(r.err, r.engine.Close())
	}()
	t.Cleanup(r.stop)
	return r
}

func (r *rig) stop() {
	r.cancel()
	<-r.done
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(giveUp); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await waits for a step whose trace holds text, and returns its machine time.
func (r *rig) await(text string) (now game.Time) {
	r.Helper()
	eventually(r.T, text, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		i := slices.IndexFunc(r.trace, func(step string) bool { return strings.Contains(step, text) })
		if i >= 0 {
			_, _ = fmt.Sscan(r.trace[i], &now)
		}
		return i >= 0
	})
	return now
}

// A peer is the test's end of a connection.
type peer struct {
	*testing.T
	*net.TCPConn
	lines *bufio.Reader
}

func dial(t *testing.T, address string) *peer {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(giveUp))
	return &peer{t, conn.(*net.TCPConn), bufio.NewReader(conn)}
}

func (r *rig) dial(role string) *peer {
	r.Helper()
	p := dial(r.T, r.address)
	p.expect("hello")
	if role != "" {
		p.ask(role, role)
	}
	return p
}

func (p *peer) say(text string) {
	p.Helper()
	if _, err := io.WriteString(p, text); err != nil {
		p.Fatal(err)
	}
}

func (p *peer) expect(lines ...string) {
	p.Helper()
	for _, want := range lines {
		if got, err := p.lines.ReadString('\n'); got != want+"\n" {
			p.Fatalf("heard %q, %v; want %q", got, err, want)
		}
	}
}

func (p *peer) ask(line string, answers ...string) {
	p.Helper()
	p.say(line + "\n")
	p.expect(answers...)
}

func (p *peer) expectClose() {
	p.Helper()
	if rest, err := io.ReadAll(p.lines); len(rest) > 0 || err != nil {
		p.Fatalf("heard %q, %v; want a clean close", rest, err)
	}
}

func TestLinesMayBeSplitMergedAndLeftUnfinished(t *testing.T) {
	server.OnEachPoller(t, func(t *testing.T) {
		r := serve(t, server.Config{Game: toy{}}, server.ServeOptions{})
		p := r.dial("")
		p.ask("one\ntwo\nsecret 1234\nthr"+"ee", "one", "two", "secret *", "three")
		p.say("five\nfo")
		p.expect("five")
		p.say("ur\nsecret 56")
		_ = p.CloseWrite()
		p.expect("four")
		p.expectClose()
		r.stop()
		equal(t, trace{"0 1 message four", "0 1 partial secret *", "0 1 disconnect"}, r.trace[6:])
	})
}

func TestLastWordsArriveBeforeTheClose(t *testing.T) {
	server.OnEachPoller(t, func(t *testing.T) {
		r := serve(t, server.Config{Game: toy{}}, server.ServeOptions{})
		p := r.dial("")
		p.say("big 900\nbye\n" + strings.Repeat("unheard\n", 5000))
		p.expect(slices.Repeat([]string{strings.Repeat("x", 999)}, 900)...)
		p.expect("big 900", "bye")
		p.expectClose()
		last := r.dial("")
		last.ask("quit", "quit")
		last.expectClose()
		<-r.done
		equal(t, server.Quit, r.result.End)
	})
}

func TestNoReplyIsEarly(t *testing.T) {
	server.OnEachPoller(t, func(t *testing.T) {
		// Machine time is coarse here, so rounding an arrival down would show.
		r := serve(t, server.Config{Game: toy{500}}, server.ServeOptions{}, &parrot{lines: []string{"wait 1"}, again: true})
		p := r.dial("join")
		for _, rate := range []int{500, 500, 500, 2000, 2000, 250, 250} {
			p.ask(fmt.Sprint("rate ", rate), fmt.Sprint("rate ", rate))
			sent := time.Now()
			p.ask("wait 1", "done")
			if took, least := time.Since(sent), toyTurn*time.Second/time.Duration(rate); took < least {
				t.Errorf("at rate %d a turn took %v, less than %v", rate, took, least)
			}
		}
	})
}

func TestPauseStopsTimersAndNotInputs(t *testing.T) {
	var console bytes.Buffer
	r := serve(t, server.Config{Game: toy{1000}}, server.ServeOptions{Terminal: &console})
	p := r.dial("join")
	p.ask("rate 0\nwait 1", "rate 0")
	for range 200 {
		p.ask("still", "still")
	}
	r.engine.Do(func() {
		_ = r.engine.Apply(r.engine.Now(), game.Input{Kind: game.Console, Data: []byte("rate 1000")})
	})
	p.expect("done")
	equal(t, r.await("rate 0"), r.await("console rate 1000"))
	r.stop()
	equal(t, "rate 1000\n", console.String())
}

func TestHostileClientsAreCutOffBesideAHealthyOne(t *testing.T) {
	server.OnEachPoller(t, func(t *testing.T) {
		r := serve(t, server.Config{Game: toy{10000}}, server.ServeOptions{})
		healthy, _, endless := r.dial("join"), r.dial("watch"), r.dial("")
		r.dial("") // Never says a word.
		var floods sync.WaitGroup
		for _, line := range []string{"big 1000\n", "\n"} {
			for _, reads := range []bool{true, false} {
				flooder := r.dial("")
				floods.Go(func() {
					for err := error(nil); err == nil; {
						_, err = io.WriteString(flooder, strings.Repeat(line, 1000))
					}
				})
				if reads {
					floods.Go(func() { _, _ = io.Copy(io.Discard, flooder.lines) })
				}
			}
		}
		endless.say(strings.Repeat("y", 5000))
		r.await("3 disconnect a line is longer than the limit")
		for range 20 {
			healthy.ask("wait 1", "done")
		}
		healthy.ask("shout 45000", "shout 45000")
		r.await("2 disconnect it left more than 32 MiB unread")
		healthy.ask("wait 1", "done")
		r.stop()
		floods.Wait()
	})
}

func TestTirelessBotsKeepNeitherSocketsNorTimersWaiting(t *testing.T) {
	for _, line := range []string{"pass", "a free command"} {
		for _, lockstep := range []bool{false, true} {
			r := serve(t, server.Config{Game: toy{1000}}, server.ServeOptions{Lockstep: lockstep},
				&parrot{lines: []string{"join", line}, again: true})
			// A bot that makes real moves has the right to keep the lockstep clock standing.
			if p := r.dial("join"); !lockstep || line != "pass" {
				p.ask("wait 1", "done")
			}
			r.stop()
		}
	}
}

// A disk takes writes until it is full.
type disk struct {
	sync.Mutex
	data []byte
	full bool
}

func (d *disk) Write(p []byte) (int, error) {
	d.Lock()
	defer d.Unlock()
	if d.full {
		return 0, syscall.ENOSPC
	}
	d.data = append(d.data, p...)
	return len(p), nil
}

func (d *disk) bytes() []byte {
	d.Lock()
	defer d.Unlock()
	return slices.Clone(d.data)
}

func TestJournalIsFlushedUnaskedAndAFullDiskIsSurvived(t *testing.T) {
	file, warnings := new(disk), make(chan error, 1)
	cfg := server.Config{Game: toy{}}
	cfg.Journal = record.NewWriter(file, cfg.Header())
	r := serve(t, cfg, server.ServeOptions{Warn: func(err error) { warnings <- err }})
	p := r.dial("join")
	r.engine.Note(record.Note{Kind: record.NoteBookmark, Text: "here"})
	eventually(t, "a flush", func() bool {
		inputs, notes, _ := journaled(t, file.bytes())
		return len(inputs) == 2 && len(notes) == 1
	})
	file.Lock()
	file.full = true
	file.Unlock()
	p.ask("lost", "lost")
	if err := <-warnings; !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("the warning is %v", err)
	}
	p.ask("still here", "still here")
	if r.stop(); !errors.Is(r.err, syscall.ENOSPC) {
		t.Errorf("closing gave %v", r.err)
	}
}

func TestPanicEndsServeAndTheFile(t *testing.T) {
	file := new(disk)
	cfg := server.Config{Game: toy{}}
	cfg.Journal = record.NewWriter(file, cfg.Header())
	r := serve(t, cfg, server.ServeOptions{})
	p := r.dial("join")
	p.say("boom\n")
	p.expectClose()
	<-r.done
	if inputs, _, end := journaled(t, file.bytes()); r.err == nil || !end.Panic || inputs[2] != "0 1 message boom" {
		t.Errorf("Serve gave %v; the journal holds %q and ends with %+v", r.err, inputs, end)
	}
}

func TestDivertedConnectionLeavesTheGame(t *testing.T) {
	r := serve(t, server.Config{Game: toy{}}, server.ServeOptions{
		Divert: func(client game.Client, msg []byte) func(net.Conn) {
			if client.Role != game.Joining || string(msg) != "outside" {
				return nil
			}
			return func(conn net.Conn) { _, _ = io.Copy(conn, conn) }
		},
	})
	guest := r.dial("")
	guest.ask("inside\noutside\nboom", "inside", "outside", "boom")
	guest.ask("quit", "quit")
	r.await("1 disconnect it is answered outside")
	r.dial("join").ask("outside\nwait 0", "outside", "done")
	r.stop()
	guest.expectClose()
}

func TestAttachedSocketTakesOverAConnection(t *testing.T) {
	file := new(disk)
	cfg := server.Config{Game: toy{}}
	cfg.Journal = record.NewWriter(file, cfg.Header())
	r := serve(t, cfg, server.ServeOptions{}, says("join"))
	r.await("1 message join")
	listener := listen(t)
	p := dial(t, listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	r.engine.Do(func() {
		r.engine.Attach(server.Socket{Conn: conn, As: 1, Read: []byte("read alr"), Before: func(conn game.Conn) {
			r.engine.Note(record.Note{Conn: conn})
		}})
	})
	p.ask("eady", "read already")
	r.stop()
	inputs, notes, _ := journaled(t, file.bytes())
	equal(t, trace{"0 1 connect", "0 1 message join", "0 1 message read already"}, inputs)
	equal(t, record.Note{Step: 1, Conn: 1}, notes[0])
}

func TestAttachedSocketMissesNothingSentBeforeServe(t *testing.T) {
	e, err := server.New(server.Config{Game: toy{}})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	listener := listen(t)
	p := dial(t, listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	e.Attach(server.Socket{Conn: conn, As: 1, Read: []byte("quit\n")})
	if err := e.Apply(0, game.Input{Kind: game.Message, Conn: 1, Data: []byte("wait 0")}); err != nil {
		t.Fatal(err)
	}
	if err := e.Apply(0, game.Input{Kind: game.Message, Conn: 1, Data: []byte("early")}); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Serve(t.Context(), nil, server.ServeOptions{}); err != nil {
		t.Fatal(err)
	}
	p.expect("done", "early", "quit")
	p.expectClose()
}

func TestChaosSplitsLinesAndLosesNone(t *testing.T) {
	r := serve(t, server.Config{Game: toy{1000}, Chaos: true}, server.ServeOptions{Lockstep: true})
	p := r.dial("join")
	split := false
	for i := 0; i < 100 || !split; i++ {
		line := fmt.Sprint("line number ", i)
		p.say(line + "\nwait 1\n")
		if _, err := p.lines.Peek(1); err != nil {
			t.Fatal(err)
		}
		split = split || p.lines.Buffered() < len(line)
		p.expect(line, "done")
	}
	p.ask("bye", "bye")
	p.expectClose()
}
