// Package rwd reads the frames of a recording: its index, blocks and keyframes.
//
// Nothing in a file is trusted: every size is checked before it is allocated.
package rwd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/record"
)

// sniffBytes is how far into a file a label is looked for, before deciding
// that the file is no recording.
const sniffBytes = 1 << 20

// A File is an open recording, which may still be growing. It is safe for concurrent use.
type File struct {
	Header record.Header

	src      io.ReaderAt
	scanning sync.Mutex
	index    atomic.Pointer[Index]
}

// An Index lists the whole frames found so far. It never changes; [File.Refresh] makes a new one.
type Index struct {
	Blocks    []Frame // In order, with gaps where steps were lost.
	Keyframes []Frame
	End       *record.End // Nil unless the recording was finished.
	Damage    []string    // What is wrong with the file, and where.
	Size      int64       // The bytes looked at.

	plain int64 // What the frames claim to unpack to.
}

// Steps returns the number of the step after the last one that the file reaches.
func (x *Index) Steps() int64 {
	var steps int64
	if n := len(x.Blocks); n > 0 {
		steps = x.Blocks[n-1].First + x.Blocks[n-1].Steps
	}
	if n := len(x.Keyframes); n > 0 {
		steps = max(steps, x.Keyframes[n-1].First)
	}
	return steps
}

// A Frame locates a block or a keyframe.
type Frame struct {
	First int64 // A block's first step, or the step after a keyframe.
	Steps int64
	Notes bool // Whether the block holds notes.

	label  frame.Label
	offset int64
}

// Open reads a recording's labels and checks every frame's checksum. Damage is
// no error as long as a header survives: the index tells of it.
func Open(src io.ReaderAt) (*File, error) {
	if err := sniff(src); err != nil {
		return nil, err
	}
	f := &File{src: src}
	f.index.Store(new(Index))
	if _, err := f.scan(true); err != nil {
		return nil, err
	}
	if f.Header.Format == 0 {
		return nil, errors.New("the recording is cut short or damaged before the end of its header")
	}
	return f, nil
}

// sniff looks for a label at the start or, in case that one is damaged, near it.
func sniff(src io.ReaderAt) error {
	for _, size := range []int{len(frame.Signature), sniffBytes} {
		head := make([]byte, size)
		n, err := src.ReadAt(head, 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if bytes.Contains(head[:n], []byte(frame.Signature)) || n > 0 && bytes.HasPrefix([]byte(frame.Signature), head[:n]) {
			return nil
		}
	}
	return record.ErrNotRecording
}

// Index returns what the file is known to hold.
func (f *File) Index() *Index { return f.index.Load() }

// Refresh takes in the frames written since the last look, and reports whether there were any.
func (f *File) Refresh() (bool, error) { return f.scan(false) }

func (f *File) scan(opening bool) (grew bool, err error) {
	f.scanning.Lock()
	defer f.scanning.Unlock()
	x := *f.Index() // Appending is safe: older indexes do not see past their own lengths.
	start, size := x.Size, 16<<10
	if opening {
		size = 64 << 10
	}
	r := bufio.NewReaderSize(io.NewSectionReader(f.src, start, math.MaxInt64-start), size)
	for {
		err := f.scanFrame(r, &x, opening)
		if errors.Is(err, io.EOF) { // A frame that is cut short may yet be finished.
			f.index.Store(&x)
			return x.Size > start, nil
		}
		if err != nil {
			return false, err
		}
	}
}

func (f *File) scanFrame(r *bufio.Reader, x *Index, opening bool) error {
	head, err := r.Peek(frame.LabelSize)
	if x.End != nil && len(head) > 0 {
		x.Damage = append(x.Damage, fmt.Sprintf("byte %d: something follows the end record", x.Size))
		rest, _ := io.Copy(io.Discard, r) // Whatever it is, it is not read.
		x.Size += rest
		return io.EOF
	}
	if err != nil {
		return err
	}
	l, ok := frame.ParseLabel(head)
	if !ok {
		return skipDamage(r, x)
	}
	if err := l.Check(); err != nil {
		return fmt.Errorf("the frame at byte %d %w", x.Size, err)
	}
	sum, err := skipFrame(r, l)
	if err != nil {
		return err
	}
	at := Frame{First: l.First, Steps: int64(l.Steps), Notes: l.Flags&frame.FlagNotes != 0, label: l, offset: x.Size}
	x.Size += frame.LabelSize + int64(l.Packed)
	if x.plain += int64(l.Plain); x.plain > frame.FreeBytes+frame.MaxRatio*x.Size {
		return fmt.Errorf("the first %d bytes claim to unpack to %d, limit is %d MiB and %d times the size",
			x.Size, x.plain, frame.FreeBytes>>20, frame.MaxRatio)
	}
	if sum != l.Sum {
		x.Damage = append(x.Damage, fmt.Sprintf("bytes %d to %d: wrong checksum", at.offset, x.Size-1))
		return nil
	}
	return f.admit(x, at, opening)
}

// skipFrame passes a label and its frame, and returns the frame's checksum.
func skipFrame(r *bufio.Reader, l frame.Label) (sum uint32, err error) {
	_, _ = r.Discard(frame.LabelSize) // It was peeked at.
	for left := int(l.Packed); left > 0; {
		chunk, err := r.Peek(min(left, r.Size()/2))
		if err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, frame.Castagnoli, chunk)
		left -= len(chunk)
		_, _ = r.Discard(len(chunk))
	}
	return sum, nil
}

// skipDamage goes on to the next whole label, or to the end of the file.
func skipDamage(r *bufio.Reader, x *Index) error {
	from := x.Size
	defer func() { x.Damage = append(x.Damage, fmt.Sprintf("bytes %d to %d: unreadable", from, x.Size-1)) }()
	for {
		head, err := r.Peek(frame.LabelSize)
		if err != nil {
			x.Size += int64(len(head))
			return err
		}
		if _, ok := frame.ParseLabel(head); ok {
			return nil
		}
		buffered, _ := r.Peek(r.Buffered())
		skip := bytes.IndexByte(buffered[1:], frame.Signature[0]) + 1
		if skip == 0 {
			skip = len(buffered)
		}
		_, _ = r.Discard(skip)
		x.Size += int64(skip)
	}
}

// admit adds a whole frame to the index. Kinds that it does not know are passed over.
func (f *File) admit(x *Index, at Frame, opening bool) error {
	kind := at.label.Kind
	if kind == frame.KindHeader && opening && f.Header.Format == 0 {
		return f.readHeader(at)
	}
	if kind != frame.KindBlock && kind != frame.KindKeyframe && kind != frame.KindEnd {
		return nil
	}
	switch next := x.Steps(); {
	case at.First < next:
		x.Damage = append(x.Damage, fmt.Sprintf("byte %d: a frame for step %d is out of order", at.offset, at.First))
		return nil
	case at.First > next:
		x.Damage = append(x.Damage, fmt.Sprintf("steps %d to %d are missing", next, at.First-1))
	}
	switch kind {
	case frame.KindBlock:
		x.Blocks = append(x.Blocks, at)
	case frame.KindKeyframe:
		x.Keyframes = append(x.Keyframes, at)
	default:
		end, err := readJSON[record.End](f, at)
		if err != nil {
			return err
		}
		x.End = &end
	}
	return nil
}

func (f *File) readHeader(at Frame) error {
	// Only the version is sure to have the same shape in a newer header.
	version, err := readJSON[struct {
		Format int `json:"format"`
	}](f, at)
	if err != nil {
		return err
	}
	if version.Format > record.Version {
		return fmt.Errorf("the file has format %d and this program reads format %d: it was %w", version.Format, record.Version, record.ErrNewer)
	}
	f.Header, err = readJSON[record.Header](f, at)
	return err
}

func readJSON[T any](f *File, at Frame) (T, error) {
	return read(f, at, func(_ frame.Label, plain []byte) (value T, err error) {
		err = json.Unmarshal(plain, &value)
		return value, err
	})
}

func read[T any](f *File, at Frame, decode func(frame.Label, []byte) (T, error)) (value T, err error) {
	packed := make([]byte, at.label.Packed)
	var plain []byte
	if n, readErr := f.src.ReadAt(packed, at.offset+frame.LabelSize); n < len(packed) {
		err = readErr
	} else if plain, err = frame.Unpack(at.label, packed); err == nil {
		value, err = decode(at.label, plain)
	}
	if err != nil {
		return value, fmt.Errorf("the frame at byte %d cannot be read: %w", at.offset, err)
	}
	return value, nil
}

// Block reads one of the index's blocks into b, and uses its entries and draws
// again: a replay that made garbage would spend a sixth of its time on that.
func (f *File) Block(at Frame, b *Block) error {
	_, err := read(f, at, func(l frame.Label, plain []byte) (*Block, error) { return b, b.decode(l, plain) })
	return err
}

// Notes reads only the notes of one of the index's blocks.
func (f *File) Notes(at Frame) ([]record.Note, error) {
	return read(f, at, func(l frame.Label, plain []byte) ([]record.Note, error) {
		all, err := sections(plain)
		if err != nil {
			return nil, err
		}
		return decodeNotes(l, all[frame.SectionNotes])
	})
}

// Keyframe reads one of the index's keyframes.
func (f *File) Keyframe(at Frame) (Keyframe, error) { return read(f, at, decodeKeyframe) }
