package server_test

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

func newCapture(file *disk) *server.Capture {
	wire, _ := toy{}.Wire(nil)
	return server.NewCapture(record.NewWriter(file, record.Header{Game: "toy", Capture: true}), wire)
}

// captured returns one connection's lines, without their times.
func captured(t *testing.T, file *disk, conn string) (lines []string) {
	t.Helper()
	inputs, _, _ := journaled(t, file.bytes())
	for _, input := range inputs {
		if fields := strings.SplitN(input, " ", 3); fields[1] == conn {
			lines = append(lines, fields[2])
		}
	}
	return lines
}

func TestTapRecordsBothSidesAndChangesNothing(t *testing.T) {
	upstream := serve(t, server.Config{Game: toy{}}, server.ServeOptions{})
	file, listener, done := new(disk), listen(t), make(chan error)
	tap := server.Tap{Server: upstream.address, Capture: newCapture(file), Spectate: "watch"}
	go func() { done <- tap.Serve(t.Context(), listener) }()

	half := dial(t, listener.Addr().String())
	half.expect("hello")
	half.ask("secret 1234", "secret *")
	half.say("last\nunfinis")
	_ = half.CloseWrite()
	half.expect("last")
	half.expectClose()
	shownOut := dial(t, listener.Addr().String())
	shownOut.expect("hello")
	shownOut.ask("quit", "quit")
	shownOut.expectClose()
	shownOut.Close()
	if err := <-done; err != nil {
		t.Fatal(err)
	}

	equal(t, []string{"connect", "reply hello", "message watch", "reply watch", "hangup"}, captured(t, file, "1"))
	lines := captured(t, file, "2")
	if !slices.Contains(lines, "reply last") {
		t.Errorf("the reply after the half-close is not in %q", lines)
	}
	equal(t, []string{"connect", "reply hello", "message secret *", "reply secret *", "message last", "partial unfinis", "disconnect"},
		slices.DeleteFunc(lines, func(line string) bool { return line == "reply last" }))
	equal(t, []string{"connect", "reply hello", "message quit", "reply quit", "hangup"}, captured(t, file, "3"))
}

func TestStoppedTapRecordsNoHangUps(t *testing.T) {
	upstream := serve(t, server.Config{Game: toy{}}, server.ServeOptions{})
	file, listener, done := new(disk), listen(t), make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { done <- server.Tap{Server: upstream.address, Capture: newCapture(file)}.Serve(ctx, listener) }()
	p := dial(t, listener.Addr().String())
	p.expect("hello")
	eventually(t, "a flush", func() bool { return len(captured(t, file, "1")) == 2 })
	stop()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	p.expectClose()
	equal(t, []string{"connect", "reply hello"}, captured(t, file, "1"))
}

type sink struct{ net.Conn }

func (sink) Write(p []byte) (int, error) { return len(p), nil }

// However a stream is cut into writes, the same messages are recorded.
func FuzzCapture(f *testing.F) {
	f.Add("one\n"+strings.Repeat("x", 300)+"\ntwo\n\nthr", uint8(7))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		file := new(disk)
		capture := newCapture(file)
		conn := capture.Wrap(sink{})
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			_, _ = conn.Write(piece)
		}
		if err := capture.Close(""); err != nil {
			t.Fatal(err)
		}
		var want trace
		lines := strings.Split(text, "\n")
		for _, line := range lines[:len(lines)-1] {
			if len(line) <= 100 {
				want.watch(0, game.Input{Kind: game.Message, Conn: 1, Data: toyWire{}.Redact([]byte(line))}, nil)
			}
		}
		var got trace
		for _, line := range captured(t, file, "1") {
			if strings.HasPrefix(line, "message") {
				got = append(got, "0 1 "+line)
			}
		}
		equal(t, want, got)
	})
}
