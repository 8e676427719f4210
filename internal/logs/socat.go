package logs

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
	"example.com/rewind/record"
)

const (
	maxSocatBytes = 256 << 20 // The whole log is kept in memory.
	maxSocatConns = 1000
)

var (
	// socatMark is the line that "socat -v" prints before each block of bytes that it passes on.
	socatMark   = regexp.MustCompile(`([<>]) (\d{4}/\d\d/\d\d \d\d:\d\d:\d\d)\.(\d{1,9}) +length=(\d{1,9}) from=(\d{1,18}) to=-?\d+`)
	socatHeader = regexp.MustCompile(socatMark.String() + `\r?\n`)
	// socatNotice is a message of socat itself, which may follow a block.
	socatNotice = regexp.MustCompile(`^\d{4}/\d\d/\d\d [\d:.]+ socat\[`)
	socatHex    = regexp.MustCompile(`^( [0-9a-f]{2})+(  |\r?\n)`)
)

// A socatBlock is some bytes that one end of a connection sent.
type socatBlock struct {
	end      int // 0 for socat's first address, and 1 for its second.
	second   time.Time
	fraction int64
	offset   int64 // The number of bytes that this end sent before.
	data     []byte
	conn     *socatConn
}

// A socatConn is a connection. Socat does not name them, so the offsets must tell them apart.
type socatConn struct {
	offsets [2]int64
	start   [2][]byte // The first bytes from each end.
	last    int       // The index of its latest block.
	// doubt is the index of the first block that may be of another connection, or -1.
	doubt   int
	omitted bool
	// rivals took a block that would also have fitted this connection.
	rivals []socatRival
	out    *capture.Conn
}

type socatRival struct {
	conn  *socatConn
	block int
}

func (r *reader) readSocat(file io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(file, maxSocatBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxSocatBytes {
		return fmt.Errorf("a log of socat may have at most %d MiB", maxSocatBytes>>20)
	}
	blocks, garbled := parseSocat(text)
	conns, placed := assignBlocks(blocks)
	if placed < len(blocks) {
		blocks, garbled = blocks[:placed], true
	}
	for _, c := range conns {
		if g, server := r.identify(c.start); g != nil {
			r.omitDoubtful(g, server, conns)
			if err := r.writeSocat(g, server, blocks); err != nil || !garbled {
				return err
			}
			r.sessions[len(r.sessions)-1].lose("what follows block %d of the log, where socat's output is mixed up", len(blocks))
			return nil
		}
	}
	return refusef("it is the output of socat, but no game was found in it (Rewind reads \"socat -v\" without -x, exactly as socat wrote it, and only for games whose messages are text)")
}

// parseSocat returns the blocks of a log. It stops at a block that does not have the length in its
// header, which happens when several processes of socat print at the same time.
func parseSocat(text []byte) (blocks []socatBlock, garbled bool) {
	for at := socatHeader.FindSubmatchIndex(text); at != nil; {
		field := func(i int) string { return string(text[at[2*i]:at[2*i+1]]) }
		b := socatBlock{end: bytes.IndexByte([]byte("><"), text[at[2]])}
		b.second, _ = time.Parse("2006/01/02 15:04:05", field(2)) // The pattern lets only digits through.
		b.fraction, _ = strconv.ParseInt(field(3), 10, 64)
		b.offset, _ = strconv.ParseInt(field(5), 10, 64)
		length, _ := strconv.Atoi(field(4))
		text = text[at[1]:]
		body := text
		if at = socatHeader.FindSubmatchIndex(text); at != nil {
			body = text[:at[0]]
		}
		var rest []byte
		b.data, rest = unescapeSocat(body, length)
		short := len(b.data) < length && at != nil
		long := len(rest) > 0 && at != nil && !bytes.HasSuffix(b.data, []byte("\n")) && !socatNotice.Match(rest)
		if short || long || len(rest) > length && socatHex.Match(body) {
			return blocks, true
		}
		if len(b.data) < length { // The file ends here, and an editor may have added blank lines.
			b.data = b.data[:min(len(b.data), len(bytes.TrimRight(b.data, " \n"))+1)]
		}
		blocks = append(blocks, b)
	}
	return blocks, false
}

// unescapeSocat returns the bytes that the start of a text stands for, and the rest of the text.
func unescapeSocat(body []byte, length int) (data, rest []byte) {
	data = make([]byte, 0, min(length, len(body)))
	i := 0
	for ; i < len(body) && len(data) < length; i++ {
		b := body[i]
		if b == '\r' { // Socat escapes this byte, so an editor or a terminal added it.
			continue
		}
		if b == '\\' && i+1 < len(body) {
			if k := bytes.IndexByte([]byte(`abfrv\`), body[i+1]); k >= 0 {
				b, i = "\a\b\f\r\v\\"[k], i+1
			}
		}
		data = append(data, b)
	}
	return data, body[i:]
}

// assignBlocks gives each block to the connection whose bytes it continues. It returns
// the connections, and the number of blocks before the first one that continues none.
func assignBlocks(blocks []socatBlock) (conns []*socatConn, placed int) {
	for i := range blocks {
		b := &blocks[i]
		var fitting []*socatConn
		for _, c := range conns {
			if c.offsets[b.end] == b.offset {
				fitting = append(fitting, c)
			}
		}
		if len(fitting) == 0 {
			if b.offset != 0 || len(conns) == maxSocatConns {
				return conns, i
			}
			conns = append(conns, &socatConn{doubt: -1})
			fitting = conns[len(conns)-1:]
		}
		b.conn = slices.MaxFunc(fitting, func(a, b *socatConn) int { return a.last - b.last })
		for _, c := range fitting {
			if c != b.conn {
				c.rivals = append(c.rivals, socatRival{b.conn, i})
			}
		}
		b.conn.take(i, b)
	}
	return conns, len(blocks)
}

func (c *socatConn) take(i int, b *socatBlock) {
	// This connection was still open, so the blocks that its rivals took may have been its own.
	for _, rival := range c.rivals {
		for _, unsure := range []*socatConn{c, rival.conn} {
			if unsure.doubt < 0 || unsure.doubt > rival.block {
				unsure.doubt = rival.block
			}
		}
	}
	c.rivals, c.last = nil, i
	if c.offsets[b.end] += int64(len(b.data)); len(c.start[b.end]) < startBytes {
		c.start[b.end] = append(c.start[b.end], b.data...)
	}
}

// omitDoubtful leaves out the connections that cannot be told apart, if a spectator
// can still be read. Its log is then like one of a game whose players connected directly.
func (r *reader) omitDoubtful(g game.Game, server int, conns []*socatConn) {
	if !slices.ContainsFunc(conns, func(c *socatConn) bool {
		first, _, _ := bytes.Cut(c.start[1-server], []byte("\n"))
		return c.doubt < 0 && spectates(g, first)
	}) {
		return
	}
	left := 0
	for _, c := range conns {
		if c.omitted = c.doubt >= 0; c.omitted {
			left++
		}
	}
	if left > 0 {
		r.warnf("%d connections were left out: they were open at the same time, and socat does not say which one a block belongs to", left)
	}
}

// writeSocat records the blocks. Connections that overlap in time belong to one session.
func (r *reader) writeSocat(g game.Game, server int, blocks []socatBlock) (err error) {
	// Socat prints microseconds, but some versions pad them to nine digits.
	unit := time.Microsecond
	if slices.ContainsFunc(blocks, func(b socatBlock) bool { return b.fraction >= 1e6 }) {
		unit = time.Nanosecond
	}
	var s *session
	var start time.Time
	until := -1 // The index of the session's last block, as far as is known.
	for i, b := range blocks {
		if b.conn.omitted {
			continue
		}
		when := b.second.Add(time.Duration(b.fraction) * unit)
		if i > until {
			if s != nil {
				s.close()
			}
			if s, err = r.begin(g, record.Header{Created: created(when)}); err != nil {
				return err
			}
			start = when
		}
		now, c := game.Time(when.Sub(start).Microseconds()), b.conn
		if until = max(until, c.last); c.doubt >= 0 && i >= c.doubt {
			s.lose("connections that were open at the same time, because socat does not say which one a block belongs to")
			s.close()
			return nil
		}
		if c.out == nil {
			c.out = s.recorder.Connect(now)
		}
		c.out.Data(now, sideOf(b.end, server), b.data)
	}
	return nil
}

// sideOf returns the side of one end of a connection.
func sideOf(end, server int) game.Side {
	if end == server {
		return game.FromServer
	}
	return game.FromClient
}
