package record

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/internal/snap"
)

const (
	// seekBudget is the replay work between keyframes; see [frame.Cost].
	seekBudget = 48 << 10
	// keyframeBlocks bounds what damage can cost a slow game: ten seconds of flushes.
	keyframeBlocks = 50
	// snapshotBytesPerCost keeps a large, quiet state from filling the file: a
	// keyframe waits until replaying would cost about as much as restoring it.
	snapshotBytesPerCost = 8

	maxNoteBytes = 64 << 10
	queuedFrames = 64 // The game waits for the disk only beyond this many.
)

// A Writer writes one recording. Packing and writing happen on a goroutine of
// its own, which Close stops. After a failed write it drops all that follows,
// so the game can go on; Err tells. Only Err is safe for concurrent use.
type Writer struct {
	capture bool
	block   builder
	digest  frame.Digest
	end     End
	now     game.Time
	open    bool // Between Input and Stepped.
	closed  bool

	cost, blocks  int // Since the last keyframe.
	snapshotBytes int // Its size.

	out     io.Writer
	file    *os.File // If Create made it.
	jobs    chan *job
	spare   chan *job
	pending sync.WaitGroup
	done    chan struct{}
	err     atomic.Pointer[error]
}

// A job is one frame on its way to the file.
type job struct {
	label frame.Label
	plain []byte
	cuts  []int
}

// Create starts a recording in a new file. It never overwrites one: the error
// is then [os.ErrExist].
func Create(path string, h Header) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := NewWriter(file, h)
	w.file = file
	return w, nil
}

// NewWriter starts a recording on out, and has written its header by the time it returns.
func NewWriter(out io.Writer, h Header) *Writer {
	w := &Writer{
		capture: h.Capture, out: out,
		jobs: make(chan *job, queuedFrames), spare: make(chan *job, 4), done: make(chan struct{}),
	}
	go w.run()
	h.Format = Version
	if h.Created.IsZero() {
		h.Created = time.Now().UTC().Truncate(time.Microsecond)
	}
	header, err := json.Marshal(h)
	w.fail(err)
	// Twice, so that one damaged byte cannot cost the whole file.
	w.send(&job{label: frame.Label{Kind: frame.KindHeader}, plain: header})
	w.send(&job{label: frame.Label{Kind: frame.KindHeader}, plain: bytes.Clone(header)})
	w.pending.Wait()
	return w
}

// Input begins a step. In a journal, call it before the machine sees the
// input, and for timers too, which must fire at the very time they are due (or
// at the time of the last step, if that is later). In a capture it is the
// whole step, and now is in microseconds.
func (w *Writer) Input(now game.Time, in game.Input) { w.input(now, in, 0) }

// Line adds a line of a transcript to a capture, keeping its line number.
func (w *Writer) Line(l Line) {
	if l.Note != nil {
		w.Note(*l.Note)
	} else {
		w.input(game.Time(l.Micros), l.Input, l.Number)
	}
}

func (w *Writer) input(now game.Time, in game.Input, line int) {
	w.now = max(w.now, now)
	w.end.Steps++
	w.block.steps++
	w.open = !w.capture
	if in.Kind == game.Timer {
		return
	}
	if in.Kind == game.Message {
		w.end.Commands++
	}
	w.cost += frame.Cost(len(in.Data)) - 1
	w.block.entry(w.now, in, line)
	if w.capture && w.block.full() {
		w.Flush()
	}
}

// Draw adds a random draw to the step under way.
func (w *Writer) Draw(purpose string, bound, value int) {
	w.end.Draws++
	w.cost++
	w.block.draw(purpose, bound, value)
}

// Stepped finishes a journal's step, given what it sent and the machine that made it.
func (w *Writer) Stepped(out *game.Output, m game.Machine) {
	w.open = false
	w.digest.Add(out)
	w.cost += frame.Cost(len(out.Encoded()))
	if (w.cost >= seekBudget || w.blocks >= keyframeBlocks) && w.cost >= w.snapshotBytes/snapshotBytesPerCost {
		w.keyframe(m)
	} else if w.block.full() {
		w.Flush()
	}
}

// Note adds a note after the latest step. A text beyond 64 KiB is cut.
func (w *Writer) Note(n Note) {
	for _, field := range []*string{&n.Kind, &n.Team, &n.Text} {
		*field = (*field)[:min(len(*field), maxNoteBytes)]
	}
	if n.Kind == NoteLost && w.end.Lost == "" {
		w.end.Lost = n.Text
	}
	w.block.note(n)
	if w.block.full() && !w.open {
		w.Flush()
	}
}

// Steps returns the number of steps begun so far.
func (w *Writer) Steps() int64 { return w.end.Steps }

// Lost returns the text of the first note of the kind [NoteLost], or "".
func (w *Writer) Lost() string { return w.end.Lost }

// Dirty reports whether anything awaits a Flush.
func (w *Writer) Dirty() bool { return !w.block.empty() }

// Flush ends the block and sends it on its way to the file, without waiting.
// Call it between steps.
func (w *Writer) Flush() {
	if w.block.empty() {
		return
	}
	j := w.job()
	var digest uint64
	if !w.capture {
		digest = w.digest.Take()
	}
	w.block.encode(j, digest)
	w.send(j)
	w.blocks++
	w.block.reset(w.end.Steps, w.end.Draws, w.now)
}

// Sync flushes, and waits until readers of the file can see everything.
func (w *Writer) Sync() error {
	w.Flush()
	w.pending.Wait()
	return w.Err()
}

func (w *Writer) keyframe(m game.Machine) {
	w.Flush()
	j := w.job()
	j.label = frame.Label{Kind: frame.KindKeyframe, First: w.end.Steps}
	j.plain = snap.Uint(snap.Uint(j.plain, uint64(w.now)), uint64(w.end.Draws))
	start := len(j.plain)
	j.plain = m.Snapshot(j.plain)
	w.cost, w.blocks, w.snapshotBytes = 0, 0, len(j.plain)-start
	j.plain = binary.LittleEndian.AppendUint64(j.plain, xxhash.Sum64(j.plain[start:]))
	if len(j.plain) <= frame.MaxKeyframeBytes { // Without it, seeking is only slower.
		w.send(j)
	}
}

// Close finishes the recording, with a last keyframe if m is not nil, and the
// reason why it stopped. If a step was begun and not finished, the end record
// says that the rules panicked in it. Close returns the first write error.
func (w *Writer) Close(m game.Machine, reason string) error {
	if w.closed {
		return w.Err()
	}
	if m != nil && !w.capture && !w.open && w.cost > 0 {
		w.keyframe(m)
	}
	w.Flush()
	w.end.Reason, w.end.Panic = reason[:min(len(reason), maxNoteBytes)], w.open
	end, err := json.Marshal(w.end)
	w.fail(err)
	w.send(&job{label: frame.Label{Kind: frame.KindEnd, First: w.end.Steps}, plain: end})
	w.closed = true
	close(w.jobs)
	<-w.done
	if w.file != nil {
		w.fail(w.file.Close())
	}
	return w.Err()
}

// Err returns the error that stopped the recording, or nil.
func (w *Writer) Err() error {
	if err := w.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *Writer) fail(err error) {
	if err != nil {
		w.err.CompareAndSwap(nil, &err)
	}
}

func (w *Writer) job() *job {
	select {
	case j := <-w.spare:
		j.plain, j.cuts = j.plain[:0], j.cuts[:0]
		return j
	default:
		return new(job)
	}
}

func (w *Writer) send(j *job) {
	if !w.closed {
		w.pending.Add(1)
		w.jobs <- j
	}
}

func (w *Writer) run() {
	defer close(w.done)
	var buf bytes.Buffer
	for j := range w.jobs {
		if w.Err() == nil {
			w.fail(w.write(&buf, j))
		}
		select {
		case w.spare <- j:
		default:
		}
		w.pending.Done()
	}
}

func (w *Writer) write(buf *bytes.Buffer, j *job) error {
	if j.label.Kind != frame.KindKeyframe && len(j.plain) > frame.MaxBlockBytes {
		return fmt.Errorf("a frame of %d bytes is beyond the format's limit of %d", len(j.plain), frame.MaxBlockBytes)
	}
	if err := frame.Pack(buf, j.label, j.plain, j.cuts); err != nil {
		return err
	}
	_, err := w.out.Write(buf.Bytes())
	return err
}
