package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func frame(t testing.TB, l label, plain []byte) []byte {
	var buf bytes.Buffer
	if err := pack(&buf, l, plain, nil); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func header(t testing.TB) []byte {
	return frame(t, label{kind: kindHeader}, []byte(`{"format":1,"game":"x","seed":"0"}`))
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	type item struct {
		Time game.Time
		In   game.Input
	}
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		var want, got []item
		var wantDraws, gotDraws []Draw
		w := NewWriter(&file, Header{Game: "x", Capture: true})
		var now game.Time
		for range rapid.IntRange(0, 60).Draw(t, "inputs") {
			now += game.Time(rapid.Int64Range(0, 1<<40).Draw(t, "delay"))
			in := game.Input{
				Kind: game.InputKind(rapid.IntRange(1, 9).Draw(t, "kind")), Conn: game.Conn(rapid.Int32Min(0).Draw(t, "conn")),
				Data: rapid.SliceOfN(rapid.ByteRange(0, 2), 0, 3).Draw(t, "data"),
			}
			w.Input(now, in)
			want = append(want, item{now, in})
			d := Draw{Purpose: rapid.StringN(0, 1, 4).Draw(t, "purpose"), Bound: rapid.IntRange(1, 1<<31-1).Draw(t, "bound")}
			d.Value = rapid.IntRange(0, d.Bound-1).Draw(t, "value")
			w.Draw(d.Purpose, d.Bound, d.Value)
			if wantDraws = append(wantDraws, d); rapid.IntRange(0, 20).Draw(t, "flush") == 0 {
				w.Flush()
			}
		}
		closeErr := w.Close(nil, "done")
		f, err := Open(bytes.NewReader(file.Bytes()))
		if err := errors.Join(closeErr, err); err != nil {
			t.Fatal(err)
		}
		for _, frame := range f.Index().Blocks {
			b, err := f.Block(frame)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range b.Entries {
				got = append(got, item{e.Time, b.Input(&e)})
			}
			gotDraws = append(gotDraws, b.Draws...)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()) + cmp.Diff(wantDraws, gotDraws); diff != "" || f.Index().End.Steps != int64(len(want)) {
			t.Fatalf("the end is %+v\n%s", f.Index().End, diff)
		}
	})
}

func TestARecordingIsPlainZstd(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file, Header{Game: "x", Capture: true})
	w.Input(1, game.Input{Kind: game.Message, Conn: 1, Data: []byte("Forward")})
	closeErr := w.Close(nil, "done")
	plain, err := zstd.DecodeTo(nil, file.Bytes())
	if err != nil || closeErr != nil || !bytes.Contains(plain, []byte("Forward")) {
		t.Errorf("it unpacks to %q, %v, %v", plain, err, closeErr)
	}
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rwd")
	writeErr := os.WriteFile(path, []byte("precious"), 0o666)
	_, err := Create(path, Header{})
	if kept, _ := os.ReadFile(path); writeErr != nil || !errors.Is(err, os.ErrExist) || string(kept) != "precious" {
		t.Errorf("Create gives %v, and leaves %q", err, kept)
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestAFullDiskIsReportedAndNeverBlocks(t *testing.T) {
	w := NewWriter(&fullDisk{1000}, Header{Game: "x", Capture: true})
	for i := range 10 * queuedFrames {
		w.Input(game.Time(i), game.Input{Kind: game.Connect, Conn: 1})
		w.Flush()
	}
	if err := w.Close(nil, ""); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("Close gives %v", err)
	}
}

func TestANewerFormatIsNamedAsSuch(t *testing.T) {
	file := frame(t, label{kind: kindHeader}, []byte(`{"format":2,"game":{"now":"an object"}}`))
	if _, err := Open(bytes.NewReader(file)); !errors.Is(err, ErrNewer) {
		t.Errorf("Open gives %v", err)
	}
}

func TestUnknownFramesAndSectionsAreSkipped(t *testing.T) {
	var b builder
	var j job
	b.steps++
	b.entry(5, game.Input{Kind: game.Connect, Conn: 1}, 0)
	b.encode(&j, 0)
	file := append(header(t), frame(t, label{kind: 'Z', first: 99}, []byte("later"))...)
	file = append(file, frame(t, j.label, snap.Text(snap.Uint(j.plain, 77), "later"))...)
	f, err := Open(bytes.NewReader(file))
	if err != nil || len(f.Index().Damage) > 0 {
		t.Fatalf("Open gives %v", err)
	}
	if block, err := f.Block(f.Index().Blocks[0]); err != nil || len(block.Entries) != 1 {
		t.Errorf("the block is %+v, %v", block, err)
	}
}

// claim changes a field of a frame's label, and keeps the label whole.
func claim(frame []byte, offset int, value uint32) []byte {
	binary.LittleEndian.PutUint32(frame[offset:], value)
	binary.LittleEndian.PutUint32(frame[40:], crc32.Checksum(frame[:40], castagnoli))
	return frame
}

func TestHugeClaimsAndBombsAreRefused(t *testing.T) {
	block := func(size int) []byte { return frame(t, label{kind: kindBlock}, make([]byte, size)) }
	for name, frames := range map[string][]byte{
		"4 GB unpacked":   claim(block(1), 28, 1<<32-1),
		"4 GB packed":     claim(block(1), 32, 1<<32-1),
		"4 billion steps": claim(block(1), 24, 1<<32-1),
		"many bombs":      bytes.Repeat(block(maxBlockBytes), 100),
	} {
		if _, err := Open(bytes.NewReader(append(header(t), frames...))); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: Open gives %v", name, err)
		}
	}
	f, err := Open(bytes.NewReader(append(header(t), claim(block(8<<20), 28, 100)...)))
	if err == nil {
		_, err = f.Block(f.Index().Blocks[0])
	}
	if err == nil || !strings.Contains(err.Error(), "100 bytes that it claims") {
		t.Errorf("a frame that is larger than it claims gives %v", err)
	}
}

func TestAPackedTranscriptThatNeverEndsIsRefused(t *testing.T) {
	bomb := bytes.Repeat(zstd.EncodeTo(nil, bytes.Repeat([]byte(strings.Repeat(" ", 1023)+"\n"), 16<<10)), 256)
	if _, err := ReadTranscript(bytes.NewReader(bomb)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("ReadTranscript gives %v", err)
	}
}

// FuzzFrames gives the decoders what a whole frame may hold.
func FuzzFrames(f *testing.F) {
	var b builder
	var j job
	b.steps++
	b.entry(5, game.Input{Kind: game.Message, Conn: 1, Data: []byte("Look")}, 3)
	b.draw("die", 6, 2)
	b.note(Note{Kind: NoteOutput, Text: "hm"})
	b.encode(&j, 9)
	f.Add(j.plain, uint16(1))
	f.Fuzz(func(t *testing.T, plain []byte, steps uint16) {
		_, _ = decodeKeyframe(label{}, plain) // It must not panic.
		block, err := decodeBlock(label{steps: uint32(steps)}, plain)
		if err != nil {
			return
		}
		now := block.Time
		for _, e := range block.Entries {
			if in := block.Input(&e); e.Time < now || in.Kind == game.Timer || in.Conn < 0 {
				t.Fatalf("after time %d comes %+v at %d", now, in, e.Time)
			}
			now = e.Time
		}
	})
}

// FuzzTranscript checks that whatever can be read is, once written, read the same again.
func FuzzTranscript(f *testing.F) {
	f.Add("# game: zappy\n# args: -x 1\n1\t1\topen\t\n2\t1\tclient\ta\\x5c\\x00 \n# staged: /tp\n3\t1\tserver-close\t\n")
	f.Add("WELCOME\r\nmsz 1 1\r\n")
	inputs := func(text io.Reader) (all []game.Input, err error) {
		t, err := ReadTranscript(text)
		if err != nil {
			return nil, err
		}
		for l, err := range t.Lines() {
			if err != nil {
				return nil, err
			}
			if l.Note == nil && l.Kind != game.Hangup {
				all = append(all, game.Input{Kind: l.Kind, Conn: l.Conn, Data: bytes.Clone(l.Data)})
			}
		}
		return all, nil
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := inputs(strings.NewReader(text))
		if err != nil {
			return
		}
		var written bytes.Buffer
		writeErr := WriteTranscript(&written, Header{Game: "x"}, false, func(yield func(Line, error) bool) {
			for _, in := range want {
				yield(Line{Input: in}, nil)
			}
		})
		got, err := inputs(&written)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != nil || writeErr != nil {
			t.Errorf("%v, %v\n%s", err, writeErr, diff)
		}
	})
}
