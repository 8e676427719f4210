package record

import (
	"bytes"
	"errors"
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

	"example.com/rewind/game"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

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

func TestAPackedTranscriptThatNeverEndsIsRefused(t *testing.T) {
	bomb := bytes.Repeat(zstd.EncodeTo(nil, bytes.Repeat([]byte(strings.Repeat(" ", 1023)+"\n"), 16<<10)), 256)
	if _, err := ReadTranscript(bytes.NewReader(bomb)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("ReadTranscript gives %v", err)
	}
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

func TestEmptyCellsAfterATranscriptsRowAreNoText(t *testing.T) {
	text, err := ReadTranscript(strings.NewReader("# game: zappy\t\t\t\t\n1\t1\tclient\tLook\\x09\t\t\n"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for line, err := range text.Lines() {
		if got = append(got, string(line.Data)); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff([]string{"Look\t"}, got); diff != "" || text.Header.Game != "zappy" {
		t.Errorf("the game is %q\n%s", text.Header.Game, diff)
	}
}
