package record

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
)

// sniffBytes is how far into a file a label is looked for, before deciding
// that the file is no recording.
const sniffBytes = 1 << 20

// A File is an open recording, which may still be growing. It is safe for concurrent use.
type File struct {
	Header Header

	src      io.ReaderAt
	scanning sync.Mutex
	index    atomic.Pointer[Index]
}

// An Index lists the whole frames found so far. It never changes; [File.Refresh] makes a new one.
type Index struct {
	Blocks    []Frame // In order, with gaps where steps were lost.
	Keyframes []Frame
	End       *End     // Nil unless the recording was finished.
	Damage    []string // What is wrong with the file, and where.
	Size      int64    // The bytes looked at.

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

	label  label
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
	for _, size := range []int{len(signature), sniffBytes} {
		head := make([]byte, size)
		n, err := src.ReadAt(head, 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if bytes.Contains(head[:n], []byte(signature)) || n > 0 && bytes.HasPrefix([]byte(signature), head[:n]) {
			return nil
		}
	}
	return ErrNotRecording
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
	head, err := r.Peek(labelSize)
	if x.End != nil && len(head) > 0 {
		x.Damage = append(x.Damage, fmt.Sprintf("byte %d: something follows the end record", x.Size))
		rest, _ := io.Copy(io.Discard, r) // Whatever it is, it is not read.
		x.Size += rest
		return io.EOF
	}
	if err != nil {
		return err
	}
	l, ok := parseLabel(head)
	if !ok {
		return skipDamage(r, x)
	}
	if err := l.check(); err != nil {
		return fmt.Errorf("the frame at byte %d %w", x.Size, err)
	}
	sum, err := skipFrame(r, l)
	if err != nil {
		return err
	}
	frame := Frame{First: l.first, Steps: int64(l.steps), Notes: l.flags&flagNotes != 0, label: l, offset: x.Size}
	x.Size += labelSize + int64(l.packed)
	if x.plain += int64(l.plain); x.plain > freeBytes+maxRatio*x.Size {
		return fmt.Errorf("the first %d bytes claim to unpack to %d, limit is %d MiB and %d times the size",
			x.Size, x.plain, freeBytes>>20, maxRatio)
	}
	if sum != l.sum {
		x.Damage = append(x.Damage, fmt.Sprintf("bytes %d to %d: wrong checksum", frame.offset, x.Size-1))
		return nil
	}
	return f.admit(x, frame, opening)
}

// skipFrame passes a label and its frame, and returns the frame's checksum.
func skipFrame(r *bufio.Reader, l label) (sum uint32, err error) {
	_, _ = r.Discard(labelSize) // It was peeked at.
	for left := int(l.packed); left > 0; {
		chunk, err := r.Peek(min(left, r.Size()/2))
		if err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, castagnoli, chunk)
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
		head, err := r.Peek(labelSize)
		if err != nil {
			x.Size += int64(len(head))
			return err
		}
		if _, ok := parseLabel(head); ok {
			return nil
		}
		buffered, _ := r.Peek(r.Buffered())
		skip := bytes.IndexByte(buffered[1:], signature[0]) + 1
		if skip == 0 {
			skip = len(buffered)
		}
		_, _ = r.Discard(skip)
		x.Size += int64(skip)
	}
}

// admit adds a whole frame to the index. Kinds that it does not know are passed over.
func (f *File) admit(x *Index, frame Frame, opening bool) error {
	kind := frame.label.kind
	if kind == kindHeader && opening && f.Header.Format == 0 {
		return f.readHeader(frame)
	}
	if kind != kindBlock && kind != kindKeyframe && kind != kindEnd {
		return nil
	}
	switch next := x.Steps(); {
	case frame.First < next:
		x.Damage = append(x.Damage, fmt.Sprintf("byte %d: a frame for step %d is out of order", frame.offset, frame.First))
		return nil
	case frame.First > next:
		x.Damage = append(x.Damage, fmt.Sprintf("steps %d to %d are missing", next, frame.First-1))
	}
	switch kind {
	case kindBlock:
		x.Blocks = append(x.Blocks, frame)
	case kindKeyframe:
		x.Keyframes = append(x.Keyframes, frame)
	default:
		end, err := readJSON[End](f, frame)
		if err != nil {
			return err
		}
		x.End = &end
	}
	return nil
}

func (f *File) readHeader(frame Frame) error {
	// Only the version is sure to have the same shape in a newer header.
	version, err := readJSON[struct {
		Format int `json:"format"`
	}](f, frame)
	if err != nil {
		return err
	}
	if version.Format > Version {
		return fmt.Errorf("the file has format %d and this program reads format %d: it was %w", version.Format, Version, ErrNewer)
	}
	f.Header, err = readJSON[Header](f, frame)
	return err
}

func readJSON[T any](f *File, frame Frame) (T, error) {
	return read(f, frame, func(_ label, plain []byte) (value T, err error) {
		err = json.Unmarshal(plain, &value)
		return value, err
	})
}

func read[T any](f *File, frame Frame, decode func(label, []byte) (T, error)) (value T, err error) {
	packed := make([]byte, frame.label.packed)
	var plain []byte
	if n, readErr := f.src.ReadAt(packed, frame.offset+labelSize); n < len(packed) {
		err = readErr
	} else if plain, err = unpack(frame.label, packed); err == nil {
		value, err = decode(frame.label, plain)
	}
	if err != nil {
		return value, fmt.Errorf("the frame at byte %d cannot be read: %w", frame.offset, err)
	}
	return value, nil
}

// Block reads one of the index's blocks.
func (f *File) Block(frame Frame) (*Block, error) { return read(f, frame, decodeBlock) }

// Keyframe reads one of the index's keyframes.
func (f *File) Keyframe(frame Frame) (Keyframe, error) { return read(f, frame, decodeKeyframe) }
