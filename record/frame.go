package record

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	labelSize = 44
	// signature opens every label: a skippable frame's magic and size, then our name.
	signature = "\x52\x2a\x4d\x18\x24\x00\x00\x00RWND"

	kindHeader   = 'H'
	kindBlock    = 'B'
	kindKeyframe = 'K'
	kindEnd      = 'E'

	flagNotes = 1 // The block holds notes.

	maxBlockBytes    = 32 << 20 // Unpacked; also bounds the header and the end record.
	maxKeyframeBytes = 128 << 20
	maxBlockSteps    = 1 << 16
	maxBlockDraws    = 1 << 22
	maxStep          = 1 << 48

	// A file may unpack to freeBytes, and beyond that to maxRatio times its size.
	freeBytes = 256 << 20
	maxRatio  = 2000
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A label is the skippable frame that describes the zstd frame after it. The
// labels are the file's index, and what a reader looks for after damage.
type label struct {
	kind, flags   byte
	first         int64 // A block's first step, or the step after a keyframe.
	steps         uint32
	plain, packed uint32 // The frame's sizes.
	sum           uint32 // Of the packed frame.
}

func (l label) put(b []byte) {
	le := binary.LittleEndian
	copy(b, signature)
	b[12], b[13], b[14], b[15] = l.kind, l.flags, 0, 0
	le.PutUint64(b[16:], uint64(l.first))
	le.PutUint32(b[24:], l.steps)
	le.PutUint32(b[28:], l.plain)
	le.PutUint32(b[32:], l.packed)
	le.PutUint32(b[36:], l.sum)
	le.PutUint32(b[40:], crc32.Checksum(b[:40], castagnoli))
}

func parseLabel(b []byte) (label, bool) {
	le := binary.LittleEndian
	if len(b) < labelSize || string(b[:len(signature)]) != signature ||
		le.Uint32(b[40:]) != crc32.Checksum(b[:40], castagnoli) {
		return label{}, false
	}
	return label{
		kind: b[12], flags: b[13], first: int64(le.Uint64(b[16:])), steps: le.Uint32(b[24:]),
		plain: le.Uint32(b[28:]), packed: le.Uint32(b[32:]), sum: le.Uint32(b[36:]),
	}, true
}

// check refuses a label that claims more than the limits allow.
func (l label) check() error {
	limit := uint32(maxBlockBytes)
	if l.kind == kindKeyframe {
		limit = maxKeyframeBytes
	}
	switch {
	case l.plain > limit || l.packed > limit+limit/8:
		return fmt.Errorf("claims %d bytes, limit is %d", max(l.plain, l.packed), limit)
	case l.steps > maxBlockSteps:
		return fmt.Errorf("claims %d steps, limit is %d", l.steps, maxBlockSteps)
	case l.first < 0 || l.first > maxStep:
		return fmt.Errorf("claims to start at step %d, limit is %d", uint64(l.first), int64(maxStep))
	}
	return nil
}

var encoders = sync.Pool{New: func() any {
	return must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
		zstd.WithAllLitEntropyCompression(true)))
}}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxKeyframeBytes)))
})

// must is for constructors whose options are constants.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pack replaces the content of buf with a label and the frame for plain. At
// each of cuts it ends a zstd block, so that each column gets its own code table.
func pack(buf *bytes.Buffer, l label, plain []byte, cuts []int) error {
	enc, _ := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(enc)
	buf.Reset()
	buf.Write(make([]byte, labelSize))
	enc.Reset(buf)
	from := 0
	for _, cut := range cuts {
		if _, err := enc.Write(plain[from:cut]); err != nil {
			return err
		}
		if err := enc.Flush(); err != nil {
			return err
		}
		from = cut
	}
	if _, err := enc.Write(plain[from:]); err != nil {
		return err
	}
	if err := enc.Close(); err != nil {
		return err
	}
	frame := buf.Bytes()[labelSize:]
	l.plain, l.packed, l.sum = uint32(len(plain)), uint32(len(frame)), crc32.Checksum(frame, castagnoli)
	l.put(buf.Bytes())
	return nil
}

// unpack never yields more bytes than the label claims.
func unpack(l label, frame []byte) ([]byte, error) {
	if crc32.Checksum(frame, castagnoli) != l.sum {
		return nil, fmt.Errorf("its checksum is wrong")
	}
	plain, err := decoder().DecodeAll(frame, make([]byte, 0, l.plain))
	if err != nil {
		return nil, fmt.Errorf("it does not unpack to the %d bytes that it claims: %w", l.plain, err)
	}
	if len(plain) != int(l.plain) {
		return nil, fmt.Errorf("it unpacks to %d bytes, but claims %d", len(plain), l.plain)
	}
	return plain, nil
}
