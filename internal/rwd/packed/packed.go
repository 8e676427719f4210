// Package packed reads files that may be compressed with gzip or zstd.
package packed

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"example.com/rewind/internal/rwd/frame"
)

// Open returns the content of r, decompressed if its first bytes say that it is
// compressed. The caller must call release when it has finished reading.
func Open(r io.Reader) (plain io.Reader, release func(), err error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(4) // A read error comes again with the first read.
	source := &counter{r: buffered}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		dec, err := gzip.NewReader(source)
		if err != nil {
			return nil, nil, fmt.Errorf("its gzip header is damaged: %w", err)
		}
		return &limiter{counter{r: dec}, source}, func() {}, nil
	case string(magic) == "\x28\xb5\x2f\xfd" || isSkippableFrame(magic):
		dec, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, nil, err
		}
		return &limiter{counter{r: dec}, source}, dec.Close, nil
	}
	return buffered, func() {}, nil
}

// isSkippableFrame reports whether a zstd frame without content starts here. pzstd
// begins its files with one.
func isSkippableFrame(magic []byte) bool {
	return len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18"
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// A limiter stops a compressed file that unpacks to far more than any real one.
type limiter struct {
	plain  counter
	packed *counter
}

func (l *limiter) Read(p []byte) (int, error) {
	if l.plain.n > frame.FreeBytes/4+frame.MaxRatio*l.packed.n {
		return 0, fmt.Errorf("%d packed bytes unpack to %d, limit is %d MiB and %d times the size",
			l.packed.n, l.plain.n, frame.FreeBytes/4>>20, frame.MaxRatio)
	}
	return l.plain.Read(p)
}
