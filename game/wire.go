package game

import (
	"bytes"
	"fmt"
)

// A Side is one end of a connection.
type Side uint8

// The sides.
const (
	FromClient Side = iota
	FromServer
)

// A Wire cuts a stream of bytes into messages.
type Wire interface {
	// Split returns the first message in buf and the number of bytes that it
	// takes up, or a size of 0 if more bytes are needed. An error, such as a
	// message beyond the game's limit, ends the connection; it must come before
	// buf has grown much past that limit. Split keeps no state.
	Split(from Side, buf []byte) (msg []byte, size int, err error)
	// Binary is true if a message is the very bytes on the wire, and false if
	// it is a line, which a newline follows.
	Binary() bool
}

// Frame appends a message to dst as it goes on the wire.
func Frame(w Wire, dst, msg []byte) []byte {
	dst = append(dst, msg...)
	if !w.Binary() {
		dst = append(dst, '\n')
	}
	return dst
}

// A Redactor is a wire whose messages can hold secrets.
type Redactor interface {
	// Redact returns a client's Message or Partial with its secrets replaced. It
	// is called before the journal or the rules see it, and does not change msg.
	Redact(msg []byte) []byte
}

// Lines is the wire of a protocol made of lines. Its fields are the longest
// line, in bytes without the newline, that each side may send.
type Lines struct {
	MaxClient, MaxServer int
}

// Split implements [Wire].
func (l Lines) Split(from Side, buf []byte) (msg []byte, size int, err error) {
	limit := l.MaxClient
	if from == FromServer {
		limit = l.MaxServer
	}
	end := bytes.IndexByte(buf, '\n')
	if end > limit || end < 0 && len(buf) > limit {
		return nil, 0, fmt.Errorf("a line is longer than the limit of %d bytes", limit)
	}
	if end < 0 {
		return nil, 0, nil
	}
	return buf[:end], end + 1, nil
}

// Binary implements [Wire].
func (Lines) Binary() bool { return false }

// A Recognizer is a game that knows its messages by sight. It lets the toolkit
// tell a plain log of that game from any other text, and tell whether a file's
// last line, if it lacks a newline, was cut short.
type Recognizer interface {
	// Recognize reports whether msg is surely a whole message of the protocol.
	Recognize(from Side, msg []byte) bool
}
