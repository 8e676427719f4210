package client

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"example.com/rewind/game"
)

var lines = game.Lines{MaxClient: 64, MaxServer: 64}

// A fakeSocket gives the bytes of its reader, and fails each write with writeErr.
type fakeSocket struct {
	net.Conn
	reader   io.Reader
	writeErr error
}

func (s fakeSocket) Read(p []byte) (int, error)     { return s.reader.Read(p) }
func (s fakeSocket) Write(p []byte) (int, error)    { return len(p), s.writeErr }
func (fakeSocket) Close() error                     { return nil }
func (fakeSocket) SetWriteDeadline(time.Time) error { return nil }
func (fakeSocket) RemoteAddr() net.Addr             { return &net.TCPAddr{Port: 4242} }

type echoBot struct{}

func (echoBot) Start(game.Link)                 {}
func (echoBot) Hear(msg []byte, link game.Link) { link.Send(msg) }

func TestBotReportsEveryFailureButAClosedConnection(t *testing.T) {
	for name, c := range map[string]struct{ read, write, want error }{
		"server closes":      {read: io.EOF},
		"server resets":      {read: syscall.ECONNRESET},
		"write after close":  {read: io.EOF, write: syscall.EPIPE},
		"network goes down":  {read: syscall.ETIMEDOUT, want: syscall.ETIMEDOUT},
		"server never reads": {read: io.EOF, write: os.ErrDeadlineExceeded, want: os.ErrDeadlineExceeded},
	} {
		r := &runner{wire: lines}
		r.play(t.Context(), fakeSocket{reader: io.MultiReader(strings.NewReader("hello\n"), iotest.ErrReader(c.read)), writeErr: c.write}, echoBot{})
		if !errors.Is(r.err, c.want) {
			t.Errorf("%s: got %v, want %v", name, r.err, c.want)
		}
	}
}

func TestNextJoinsPiecesAndReturnsTheUnfinishedEnd(t *testing.T) {
	conn := NewConn(fakeSocket{reader: iotest.OneByteReader(strings.NewReader("one\n\ntw"))}, lines)
	for _, want := range []struct {
		msg string
		err error
	}{{"one", nil}, {"", nil}, {"tw", io.EOF}} {
		if msg, err := conn.Next(); string(msg) != want.msg || !errors.Is(err, want.err) {
			t.Errorf("got %q, %v; want %q, %v", msg, err, want.msg, want.err)
		}
	}
}
