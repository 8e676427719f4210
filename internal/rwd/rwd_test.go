package rwd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/internal/snap"
	"example.com/rewind/record"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func packed(t testing.TB, l frame.Label, plain []byte) []byte {
	var buf bytes.Buffer
	if err := frame.Pack(&buf, l, plain, nil); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func header(t testing.TB) []byte {
	return packed(t, frame.Label{Kind: frame.KindHeader}, []byte(`{"format":1,"game":"x","seed":"0"}`))
}

// sampleBlock returns the unpacked frame of one step that has every section.
func sampleBlock(t testing.TB) (frame.Label, []byte) {
	var file bytes.Buffer
	w := record.NewWriter(&file, record.Header{Game: "x", Capture: true})
	start := file.Len()
	w.Line(record.Line{Input: game.Input{Kind: game.Message, Conn: 1, Data: []byte("Look")}, Micros: 5, Number: 3})
	w.Draw("die", 6, 2)
	w.Note(record.Note{Kind: record.NoteOutput, Text: "hm"})
	closeErr := w.Close(nil, "done")
	data := file.Bytes()[start:]
	l, _ := frame.ParseLabel(data)
	plain, err := frame.Unpack(l, data[frame.LabelSize:][:l.Packed])
	if err := errors.Join(closeErr, err); err != nil {
		t.Fatal(err)
	}
	return l, plain
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	type item struct {
		Time game.Time
		In   game.Input
	}
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		var want, got []item
		var wantDraws, gotDraws []record.Draw
		w := record.NewWriter(&file, record.Header{Game: "x", Capture: true})
		var now game.Time
		for range rapid.IntRange(0, 60).Draw(t, "inputs") {
			now += game.Time(rapid.Int64Range(0, 1<<40).Draw(t, "delay"))
			in := game.Input{
				Kind: game.InputKind(rapid.IntRange(1, 9).Draw(t, "kind")), Conn: game.Conn(rapid.Int32Min(0).Draw(t, "conn")),
				Data: rapid.SliceOfN(rapid.ByteRange(0, 2), 0, 3).Draw(t, "data"),
			}
			w.Input(now, in)
			want = append(want, item{now, in})
			d := record.Draw{Purpose: rapid.StringN(0, 1, 4).Draw(t, "purpose"), Bound: rapid.IntRange(1, 1<<31-1).Draw(t, "bound")}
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
		var b Block
		for _, at := range f.Index().Blocks {
			if err := f.Block(at, &b); err != nil {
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

func TestANewerFormatIsNamedAsSuch(t *testing.T) {
	file := packed(t, frame.Label{Kind: frame.KindHeader}, []byte(`{"format":2,"game":{"now":"an object"}}`))
	if _, err := Open(bytes.NewReader(file)); !errors.Is(err, record.ErrNewer) {
		t.Errorf("Open gives %v", err)
	}
}

func TestUnknownFramesAndSectionsAreSkipped(t *testing.T) {
	l, plain := sampleBlock(t)
	file := append(header(t), packed(t, frame.Label{Kind: 'Z', First: 99}, []byte("later"))...)
	file = append(file, packed(t, l, snap.Text(snap.Uint(plain, 77), "later"))...)
	f, err := Open(bytes.NewReader(file))
	if err != nil || len(f.Index().Damage) > 0 {
		t.Fatalf("Open gives %v", err)
	}
	var block Block
	if err := f.Block(f.Index().Blocks[0], &block); err != nil || len(block.Entries) != 1 {
		t.Errorf("the block is %+v, %v", block, err)
	}
}

// claim changes a field of a frame's label, and keeps the label whole.
func claim(data []byte, offset int, value uint32) []byte {
	binary.LittleEndian.PutUint32(data[offset:], value)
	binary.LittleEndian.PutUint32(data[40:], crc32.Checksum(data[:40], frame.Castagnoli))
	return data
}

func TestHugeClaimsAndBombsAreRefused(t *testing.T) {
	block := func(size int) []byte { return packed(t, frame.Label{Kind: frame.KindBlock}, make([]byte, size)) }
	for name, frames := range map[string][]byte{
		"4 GB unpacked":   claim(block(1), 28, 1<<32-1),
		"4 GB packed":     claim(block(1), 32, 1<<32-1),
		"4 billion steps": claim(block(1), 24, 1<<32-1),
		"many bombs":      bytes.Repeat(block(frame.MaxBlockBytes), 100),
	} {
		if _, err := Open(bytes.NewReader(append(header(t), frames...))); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: Open gives %v", name, err)
		}
	}
	f, err := Open(bytes.NewReader(append(header(t), claim(block(8<<20), 28, 100)...)))
	if err == nil {
		err = f.Block(f.Index().Blocks[0], new(Block))
	}
	if err == nil || !strings.Contains(err.Error(), "100 bytes that it claims") {
		t.Errorf("a frame that is larger than it claims gives %v", err)
	}
}

// FuzzFrames gives the decoders what a whole frame may hold.
func FuzzFrames(f *testing.F) {
	_, plain := sampleBlock(f)
	f.Add(plain, uint16(1))
	f.Fuzz(func(t *testing.T, plain []byte, steps uint16) {
		_, _ = decodeKeyframe(frame.Label{}, plain) // It must not panic.
		var block Block
		if block.decode(frame.Label{Steps: uint32(steps)}, plain) != nil {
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
