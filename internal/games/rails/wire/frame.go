package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"example.com/rewind/game"
)

// Sizes in bytes.
const (
	wordSize   = 4
	HeaderSize = 2 * wordSize
	MaxRequest = 64 << 10 // Of a request's body.
	MaxReply   = 15 << 20 // Of a reply's body.
)

// A Wire frames the messages of one server, tap or import, and keeps its
// passwords out of them. It is safe for concurrent use. The zero value frames
// every dialect.
type Wire struct {
	// Strict says that LOGOUT always has a length, as in the final dialect.
	Strict bool

	mu     sync.Mutex
	tokens map[secretHash]int
}

// Binary implements [game.Wire].
func (*Wire) Binary() bool { return true }

// Split implements [game.Wire].
func (w *Wire) Split(from game.Side, buf []byte) (msg []byte, size int, err error) {
	if len(buf) < wordSize {
		return nil, 0, nil
	}
	action := Action(binary.LittleEndian.Uint32(buf))
	if from == game.FromClient && action == ActLogout && !w.Strict && !hasLength(buf) {
		return buf[:wordSize], wordSize, nil
	}
	if len(buf) < HeaderSize {
		return nil, 0, nil
	}
	length := binary.LittleEndian.Uint32(buf[wordSize:])
	switch {
	case from == game.FromServer && length > MaxReply:
		return nil, 0, fmt.Errorf("a reply claims a body of %d bytes, and the limit is %d", length, MaxReply)
	case from == game.FromServer || length <= MaxRequest:
	case Final.Has(action):
		return nil, 0, fmt.Errorf("a %s claims a body of %d bytes, and the limit is %d", action, length, MaxRequest)
	default:
		// The numbers may be the tail of a password, behind a length that was too short.
		return nil, 0, errors.New("a request has an unknown action and an impossible length: the framing is lost")
	}
	if size = HeaderSize + int(length); len(buf) < size {
		return nil, 0, nil
	}
	return buf[:size], size, nil
}

// hasLength reports whether a LOGOUT that needs no length came with one, and
// not with the next request.
func hasLength(buf []byte) bool {
	if len(buf) < HeaderSize {
		return false
	}
	length, body := binary.LittleEndian.Uint32(buf[wordSize:]), buf[HeaderSize:]
	return length == 0 || length <= MaxRequest && int(length) <= len(body) && body[0] == '{' && body[length-1] == '}'
}

// Cut returns the first word and the body of a message. Whole is false unless
// its length is right, or it is a LOGOUT of four bytes.
func Cut(msg []byte) (word uint32, body []byte, whole bool) {
	if len(msg) < wordSize {
		return 0, nil, false
	}
	word = binary.LittleEndian.Uint32(msg)
	if len(msg) < HeaderSize {
		return word, nil, len(msg) == wordSize && Action(word) == ActLogout
	}
	body = msg[HeaderSize:]
	return word, body, int64(binary.LittleEndian.Uint32(msg[wordSize:])) == int64(len(body))
}

// Quote shows a message as text: its action or result, then its body on one line.
func Quote(from game.Side, msg []byte) string {
	word, body, whole := Cut(msg)
	name := Action(word).String()
	switch {
	case !whole:
		return fmt.Sprintf("%q", msg)
	case from == game.FromServer && word == 0:
		name = OK.String()
	case from == game.FromServer && word <= Classic.Code(NotFound):
		name = Result(word).String()
	case from == game.FromServer:
		name = fmt.Sprint("result ", word) // Its name depends on the dialect.
	}
	var compact bytes.Buffer
	if json.Compact(&compact, body) == nil {
		body = compact.Bytes()
	}
	return strings.TrimSuffix(name+" "+string(body), " ")
}

// Frame appends a message made of a first word and a body.
func Frame(dst []byte, word uint32, body string) []byte {
	return seal(begin(dst, word).raw(body), len(dst))
}

// begin appends a header whose length seal fills in.
func begin(dst []byte, word uint32) writer {
	return binary.LittleEndian.AppendUint64(dst, uint64(word))
}

func seal(w writer, start int) []byte {
	binary.LittleEndian.PutUint32(w[start+wordSize:], uint32(len(w)-start-HeaderSize))
	return w
}
