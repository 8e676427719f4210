// Package wire is the text that Gamma reads: the lines of the course's batch
// mode, and those of the network protocol.
package wire

import (
	"bufio"
	"errors"
	"io"
	"math"

	"example.com/rewind/internal/games/gamma/engine"
)

// A Command is one line of batch mode.
type Command struct {
	Letter byte // One of "BImgbfqp", Ignored or Invalid.
	Args   [4]uint32
}

// The letters of lines that are no command.
const (
	Ignored = '#'
	Invalid = '?'
)

// Spec returns the game that a B or I line asks for.
func (c Command) Spec() engine.Spec {
	return engine.Spec{Width: c.Args[0], Height: c.Args[1], Players: c.Args[2], Areas: c.Args[3]}
}

// Arity returns how many numbers follow a letter, or -1 if it starts no command.
func Arity(letter byte) int {
	switch letter {
	case 'B', 'I':
		return 4
	case 'm', 'g':
		return 3
	case 'b', 'f', 'q':
		return 1
	case 'p':
		return 0
	}
	return -1
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\v' || b == '\f' || b == '\r' }

// ParseCommand reads a line of batch mode, given without its newline.
func ParseCommand(line []byte) (c Command) {
	c.Parse(line)
	return c
}

// Parse is like [ParseCommand], but fills in an existing command, which is faster for a long script.
func (c *Command) Parse(line []byte) {
	if len(line) == 0 || line[0] == '#' {
		*c = Command{Letter: Ignored}
		return
	}
	*c = Command{Letter: line[0]}
	if count, ok := numbers(line[1:], &c.Args); !ok || count != Arity(line[0]) {
		*c = Command{Letter: Invalid}
	}
}

// numbers reads unsigned 32-bit decimals, each of which follows white space.
func numbers(text []byte, into *[4]uint32) (count int, ok bool) {
	for i := 0; i < len(text); {
		if !isSpace(text[i]) {
			return 0, false
		}
		i++
		start, value := i, uint64(0)
		for ; i < len(text) && text[i]-'0' <= 9; i++ {
			if value = value*10 + uint64(text[i]-'0'); value > math.MaxUint32 {
				return 0, false
			}
		}
		if i > start {
			if count == len(into) {
				return 0, false
			}
			into[count] = uint32(value)
			count++
		}
	}
	return count, true
}

// A Script reads the lines of batch mode. They may be of any length.
type Script struct {
	in    *bufio.Reader
	short []byte
	ended bool
}

// NewScript reads from r. It reads ahead only what r has ready.
func NewScript(r io.Reader) *Script { return &Script{in: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line, without its newline and valid until the next
// call, or io.EOF. A line longer than MaxLine is given as a shorter one that
// means the same.
func (s *Script) Next() ([]byte, error) {
	if s.ended {
		return nil, io.EOF // A terminal would go on after its Ctrl-D.
	}
	line, err := s.in.ReadSlice('\n')
	if len(line) > MaxLine {
		s.short = squeeze(s.short[:0], line)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = s.in.ReadSlice('\n')
			s.short = squeeze(s.short, line)
		}
		line = s.short
	}
	if s.ended = err != nil; s.ended && (len(line) == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	if last := len(line) - 1; line[last] == '\n' {
		line = line[:last]
	}
	return line, nil
}

// squeeze appends text without repeated white space and leading zeros. It
// stops at a length that no command has, so that the line stays invalid, or a comment.
func squeeze(dst, text []byte) []byte {
	const beyondAnyCommand = 80
	for _, b := range text {
		switch n := len(dst); {
		case n >= beyondAnyCommand:
			return dst
		case n > 0 && isSpace(b) && isSpace(dst[n-1]):
		case n > 1 && b-'0' <= 9 && dst[n-1] == '0' && isSpace(dst[n-2]):
			dst[n-1] = b
		default:
			dst = append(dst, b)
		}
	}
	return dst
}
