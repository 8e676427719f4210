// Package frame is what the writer and the reader of recordings agree on: the
// labelled zstd frames, their limits, the sections of a block, and its digest.
// docs/format.md specifies the bytes.
package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// The layout of a label, the kinds of frame, and the limits of the format.
const (
	LabelSize = 44
	// Signature opens every label: a skippable frame's magic and size, then our name.
	Signature = "\x52\x2a\x4d\x18\x24\x00\x00\x00RWND"

	KindHeader   = 'H'
	KindBlock    = 'B'
	KindKeyframe = 'K'
	KindEnd      = 'E'

	FlagNotes = 1 // The block holds notes.

	MaxBlockBytes    = 32 << 20 // Unpacked; also bounds the header and the end record.
	MaxKeyframeBytes = 128 << 20
	MaxBlockSteps    = 1 << 16
	MaxBlockDraws    = 1 << 22
	BlockBytes       = 1 << 20 // A block is cut once its texts, draws and notes take this much.
	maxStep          = 1 << 48

	// A file may unpack to FreeBytes, and beyond that to MaxRatio times its size.
	FreeBytes = 256 << 20
	MaxRatio  = 2000
)

// The sections of a block. Like values stand together, which is what packs well.
const (
	SectionHead = iota + 1
	SectionTexts
	SectionCodes
	SectionTimes
	SectionConns
	SectionLines
	SectionPurposes
	SectionDrawCodes
	SectionDrawValues
	SectionNotes
	SectionCount
)

// Castagnoli is the table of the checksums.
var Castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Label is the skippable frame that describes the zstd frame after it. The
// labels are the file's index, and what a reader looks for after damage.
type Label struct {
	Kind, Flags   byte
	First         int64 // A block's first step, or the step after a keyframe.
	Steps         uint32
	Plain, Packed uint32 // The frame's sizes.
	Sum           uint32 // Of the packed frame.
}

func (l Label) put(b []byte) {
	le := binary.LittleEndian
	copy(b, Signature)
	b[12], b[13], b[14], b[15] = l.Kind, l.Flags, 0, 0
	le.PutUint64(b[16:], uint64(l.First))
	le.PutUint32(b[24:], l.Steps)
	le.PutUint32(b[28:], l.Plain)
	le.PutUint32(b[32:], l.Packed)
	le.PutUint32(b[36:], l.Sum)
	le.PutUint32(b[40:], crc32.Checksum(b[:40], Castagnoli))
}

// ParseLabel reads the label at the start of b, if a whole one is there.
func ParseLabel(b []byte) (Label, bool) {
	le := binary.LittleEndian
	if len(b) < LabelSize || string(b[:len(Signature)]) != Signature ||
		le.Uint32(b[40:]) != crc32.Checksum(b[:40], Castagnoli) {
		return Label{}, false
	}
	return Label{
		Kind: b[12], Flags: b[13], First: int64(le.Uint64(b[16:])), Steps: le.Uint32(b[24:]),
		Plain: le.Uint32(b[28:]), Packed: le.Uint32(b[32:]), Sum: le.Uint32(b[36:]),
	}, true
}

// Check refuses a label that claims more than the limits allow.
func (l Label) Check() error {
	limit := uint32(MaxBlockBytes)
	if l.Kind == KindKeyframe {
		limit = MaxKeyframeBytes
	}
	switch {
	case l.Plain > limit || l.Packed > limit+limit/8:
		return fmt.Errorf("claims %d bytes, limit is %d", max(l.Plain, l.Packed), limit)
	case l.Steps > MaxBlockSteps:
		return fmt.Errorf("claims %d steps, limit is %d", l.Steps, MaxBlockSteps)
	case l.First < 0 || l.First > maxStep:
		return fmt.Errorf("claims to start at step %d, limit is %d", uint64(l.First), int64(maxStep))
	}
	return nil
}

var encoders = sync.Pool{New: func() any {
	return must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
		zstd.WithAllLitEntropyCompression(true)))
}}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxKeyframeBytes)))
})

// must is for constructors whose options are constants.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Pack replaces the content of buf with a label and the frame for plain. At
// each of cuts it ends a zstd block, so that each column gets its own code table.
func Pack(buf *bytes.Buffer, l Label, plain []byte, cuts []int) error {
	enc, _ := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(enc)
	buf.Reset()
	buf.Write(make([]byte, LabelSize))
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
	frame := buf.Bytes()[LabelSize:]
	l.Plain, l.Packed, l.Sum = uint32(len(plain)), uint32(len(frame)), crc32.Checksum(frame, Castagnoli)
	l.put(buf.Bytes())
	return nil
}

// Unpack never yields more bytes than the label claims.
func Unpack(l Label, frame []byte) ([]byte, error) {
	if crc32.Checksum(frame, Castagnoli) != l.Sum {
		return nil, fmt.Errorf("its checksum is wrong")
	}
	plain, err := decoder().DecodeAll(frame, make([]byte, 0, l.Plain))
	if err != nil {
		return nil, fmt.Errorf("it does not unpack to the %d bytes that it claims: %w", l.Plain, err)
	}
	if len(plain) != int(l.Plain) {
		return nil, fmt.Errorf("it unpacks to %d bytes, but claims %d", len(plain), l.Plain)
	}
	return plain, nil
}
