package scenarios

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/capture"
	"example.com/rewind/internal/client"
	"example.com/rewind/record"
)

// Limits on what one trial takes from a server. Beyond them, the server is flooding.
const (
	maxTraffic = 48 << 20 // Bytes.
	maxKept    = 20_000   // Lines that are kept in memory, which are all but the GUIs' bct.
	maxLine    = 1 << 20  // Bytes.
	maxExhibit = 400      // Bytes of a line that a finding quotes.
)

// A line is one step of the recording: a line that either side sent, or a hang-up.
type line struct {
	text string // Without NUL bytes and a final carriage return, if the server sent it.
	raw  string
	step int64
	at   time.Duration // Since the start of the trial. We send after this time, and receive before it.
	conn game.Conn
	kind string // As in a transcript.
}

func (l line) exists() bool { return l.kind != "" }

// quoted returns the line for the sentence of a finding.
func (l line) quoted() string {
	if !l.exists() {
		return "nothing"
	}
	if l.kind == "server-close" {
		return "a closed connection"
	}
	return fmt.Sprintf("%.200q", l.text)
}

func (l line) exhibit() inspect.Exhibit {
	text := l.raw
	if len(text) > maxExhibit {
		text = text[:maxExhibit] + "…"
	}
	return inspect.Exhibit{Step: l.step, Micros: l.at.Microseconds(), Conn: l.conn, Kind: l.kind, Text: strings.ToValidUTF8(text, "\ufffd")}
}

// wiring is the connections of a trial, and their recording. The trial's lock guards it.
type wiring struct {
	ctx       context.Context
	address   string
	first     net.Conn // The connection that proved the server to listen, until it is used.
	recording string   // The path.
	writer    *record.Writer
	recorder  *capture.Recorder // Nil once the recording is closed.
	epoch     time.Time
	conns     []*conn
	readers   sync.WaitGroup

	heard, kept, traffic int  // Lines, lines and bytes from the server.
	padded               bool // An earlier trial found stray bytes in the lines to a player.
	flooded              bool
	// The evidence for a crash.
	lastSent, lastClosed, firstHangup line
	firstStress                       line // The first line that we sent to put the server under stress.
}

// record starts the recording of a server that listens.
func (t *trial) record(address string, first net.Conn, flags []string) {
	t.address, t.first = address, first
	stem, header := filepath.Join(t.Dir, t.experiment.fullName()), record.Header{Game: t.game.Info().Name, Capture: true, Args: flags}
	path := stem + ".rwd"
	writer, err := record.Create(path, header)
	for n := 2; errors.Is(err, os.ErrExist); n++ {
		path = fmt.Sprintf("%s-%d.rwd", stem, n)
		writer, err = record.Create(path, header)
	}
	t.must(err)
	framing, _ := t.game.Wire(nil) // Only settings can make it fail.
	t.recording, t.writer, t.recorder, t.epoch = path, writer, capture.New(writer, framing), time.Now()
	// These notes tell "rewind check" that nobody stopped the server, and that nobody had played on it.
	if writer.Note(record.Note{Kind: "supervised"}); !t.shared() {
		writer.Note(record.Note{Kind: "fresh"})
	}
}

// hangUp closes the recording, ends the program, and closes every connection.
func (t *trial) hangUp() (err error) {
	t.read(func() {
		if t.recorder != nil {
			t.writer.Note(record.Note{Kind: "jitter", Text: strconv.FormatInt(t.gauge.Jitter().Microseconds(), 10)})
			t.recorder, err = nil, t.writer.Close(nil, "the experiment was over")
		}
	})
	if t.program != nil {
		t.program.Kill()
	} else if t.gauge != nil {
		t.gauge.Stop()
	}
	for _, c := range t.conns {
		_ = c.socket.Close() // It may be closed already.
	}
	if t.first != nil {
		_ = t.first.Close() // Nothing was written to it.
	}
	t.readers.Wait()
	return err
}

// now returns the time since the start of the trial.
func (t *trial) now() time.Duration { return time.Since(t.epoch) }

// A conn is one recorded connection. A goroutine of its own reads it, so that lines are
// timed as they come, whatever the experiment is doing.
type conn struct {
	t        *trial
	socket   net.Conn
	recorded *capture.Conn

	// The trial's lock guards the rest.
	hear     func(line) // Gets each line. By default, it adds it to lines.
	lines    []line
	received int
	reading  bool
	deaf     bool
	isGUI    bool
	hangup   line // The server's.
	closed   bool // By us.
	// unended is a line that was taken as whole because nothing followed it for a long time.
	unended line
}

// connect opens a connection.
func (t *trial) connect() *conn {
	t.sleep(0)
	socket, err := t.dial()
	if err != nil {
		t.giveUp(noRepeat, "The server refused a connection.")
	}
	return t.adopt(socket, nil)
}

func (t *trial) adopt(socket net.Conn, hear func(line)) *conn {
	t.lock.Lock()
	defer t.lock.Unlock()
	c := &conn{t: t, socket: socket, recorded: t.recorder.Connect(game.Time(t.now().Microseconds())), hear: hear, reading: true}
	if hear == nil {
		c.hear = func(l line) { c.lines = append(c.lines, l) }
	}
	t.conns = append(t.conns, c)
	t.readers.Go(c.listen)
	return c
}

// note records bytes, and returns the line that they are part of. The lock must be held.
func (c *conn) note(from game.Side, data []byte) line {
	t := c.t
	l := line{at: t.now(), conn: c.recorded.Number, kind: "server"}
	if from == game.FromClient {
		l.kind = "client"
	}
	if t.recorder == nil {
		return l
	}
	if data == nil {
		l.kind += "-close"
		c.recorded.End(game.Time(l.at.Microseconds()), from)
	} else {
		c.recorded.Data(game.Time(l.at.Microseconds()), from, data)
	}
	l.step = t.writer.Steps() - 1
	return l
}

func (c *conn) listen() {
	t, buffer := c.t, make([]byte, 16<<10)
	var pending []byte
	for open := true; open; {
		var limit time.Time
		if len(bytes.Trim(pending, "\x00")) > 0 {
			limit = time.Now().Add(grace / 2)
		}
		_ = c.socket.SetReadDeadline(limit) // The read reports a closed socket.
		client.Acknowledge(c.socket)
		n, err := c.socket.Read(buffer)
		t.lock.Lock()
		pending = c.receive(pending, buffer[:n])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			c.unended, pending, err = c.deliver(c.note(game.FromServer, []byte{}), pending), nil, nil
		}
		if err != nil && !c.closed {
			if c.hangup = c.note(game.FromServer, nil); !t.firstHangup.exists() {
				t.firstHangup = c.hangup
			}
		}
		if t.traffic += n; t.traffic > maxTraffic || t.kept > maxKept || len(pending) > maxLine {
			t.flooded = true
			t.stopLocked(excuse{reason: "The server sent a flood of lines, which ended the experiment."}, noRepeat)
		}
		open = err == nil && !t.flooded && !c.deaf
		c.reading = open
		t.announce()
		t.lock.Unlock()
	}
}

// receive cuts new bytes into lines, and returns the start of a line whose end has not come yet.
func (c *conn) receive(pending, data []byte) []byte {
	for piece := range bytes.Lines(data) {
		l := c.note(game.FromServer, piece)
		late := c.unended.exists() && len(pending) == 0 && len(bytes.TrimSpace(piece)) == 0
		if c.unended.exists() && !late {
			c.t.failLocked(c.form(), fault{what: "a line does not end in a newline", detail: c.unended.quoted()}, l)
		}
		c.unended = line{}
		if pending = append(pending, piece...); piece[len(piece)-1] == '\n' {
			if !late {
				c.deliver(l, pending[:len(pending)-1])
			}
			pending = pending[:0]
		}
	}
	return pending
}

// form returns the case that a stray byte on this connection counts against.
func (c *conn) form() ruleCase {
	if c.isGUI {
		return formOfJoins
	}
	return cleanLines
}

// deliver hands over a whole line. A NUL byte is charged here, and then left out.
func (c *conn) deliver(l line, raw []byte) line {
	l.raw = string(raw)
	l.text = strings.TrimSuffix(strings.ReplaceAll(l.raw, "\x00", ""), "\r")
	// A server that ends every line so, to players and GUIs alike, has one fault.
	if bytes.IndexByte(raw, 0) >= 0 && (!c.isGUI || !c.t.padded) {
		c.t.failLocked(c.form(), fault{what: "the server sends a NUL byte with its lines"}, l)
	}
	c.received++
	c.t.heard++
	c.t.kept++
	c.hear(l)
	return l
}

// write sends bytes in one piece, and returns their last line.
func (c *conn) write(text string) (l line) {
	t := c.t
	t.read(func() {
		l = c.note(game.FromClient, []byte(text))
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		l.text = lines[len(lines)-1]
		l.raw, t.lastClosed = l.text, line{}
		if t.lastSent = l; t.stress != survivesPlay && !t.firstStress.exists() {
			t.firstStress = l
		}
	})
	_ = c.socket.SetWriteDeadline(time.Now().Add(patience))
	_, _ = c.socket.Write([]byte(text)) // The reader notices a closed connection, and the wait for an answer a server that does not read.
	return l
}

// send writes one line.
func (c *conn) send(text string) line {
	c.t.sleep(0)
	return c.write(text + "\n")
}

// tell adds a note that tells "rewind check" what this connection's lines cannot.
func (c *conn) tell(kind string) {
	c.t.read(func() {
		c.t.writer.Note(record.Note{Kind: kind, Conn: c.recorded.Number, Text: strconv.Itoa(int(c.recorded.Number))})
	})
}

// sendMerged writes lines as one piece, and returns them.
func (c *conn) sendMerged(texts ...string) (lines []line) {
	c.tell("merged")
	last := c.write(strings.Join(texts, "\n") + "\n")
	for i, text := range texts {
		l := last
		l.text, l.raw, l.step = text, text, last.step-int64(len(texts)-1-i)
		lines = append(lines, l)
	}
	return lines
}

// sendSplit writes a line in pieces, so far apart that the server reads each alone.
func (c *conn) sendSplit(pieces ...string) (l line) {
	c.tell("split")
	for i, piece := range pieces {
		if i > 0 {
			c.t.until(grace/5, func() bool { return false })
		}
		l = c.write(piece)
	}
	l.text = strings.TrimSuffix(strings.Join(pieces, ""), "\n")
	l.raw = l.text
	return l
}

// close hangs up.
func (c *conn) close() {
	c.t.read(func() { c.closed, c.t.lastClosed = true, c.note(game.FromClient, nil) })
	_ = c.socket.Close() // The server may have closed first.
}

// reset hangs up as a killed program does, so that the server's next write fails.
func (c *conn) reset() {
	if tcp, ok := c.socket.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // At worst it is a plain close.
	}
	c.close()
}

// stopReading leaves what the server sends, after one more read, in the kernel's buffers.
func (c *conn) stopReading() {
	if tcp, ok := c.socket.(*net.TCPConn); ok {
		_ = tcp.SetReadBuffer(4096) // A larger one only takes longer to fill.
	}
	c.tell("deaf")
	c.t.read(func() { c.deaf = true })
}

// take removes and returns the oldest line, waiting up to d for one. It returns
// the hang-up if the server has closed the connection.
func (c *conn) take(d time.Duration) (l line) {
	c.t.until(d, func() bool {
		if l = c.hangup; len(c.lines) > 0 {
			l, c.lines = c.lines[0], c.lines[1:]
		}
		return l.exists()
	})
	return l
}

// welcome waits for the server's first line, whatever it is.
func (c *conn) welcome() {
	if c.t.known.silent {
		return
	}
	if l := c.take(patience); l.kind != "server" {
		c.t.fatal(welcomesMany, fault{what: "a new connection is not welcomed", expected: `"WELCOME"`, found: l.quoted()}, l, c.t.lastLine())
	}
}

func (t *trial) lastLine() (l line) {
	t.read(func() { l = t.lastSent })
	return l
}
