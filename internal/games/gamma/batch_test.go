package gamma_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma"
	termplay "example.com/rewind/internal/term/play"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// play runs "rewind play gamma" on a script, and records it if journal is not nil.
func play(tb testing.TB, script []byte, journal io.Writer, flags ...string) (stdout, stderr string) {
	tb.Helper()
	var out, errs strings.Builder
	o := termplay.Options{Game: gamma.Game{}, In: bytes.NewReader(script), Out: &out, Err: &errs}
	if journal != nil {
		o.Record = func(h record.Header) (*record.Writer, error) { return record.NewWriter(journal, h), nil }
	}
	fs := flag.NewFlagSet("gamma", flag.ContinueOnError)
	program := gamma.Game{}.PlayFlags(fs)
	if err := fs.Parse(flags); err != nil {
		tb.Fatal(err)
	}
	if err := termplay.Run(tb.Context(), o, program); err != nil {
		return out.String(), errs.String() + err.Error()
	}
	return out.String(), errs.String()
}

func TestTheCoursesTests(t *testing.T) {
	inputs, _ := filepath.Glob(filepath.Join(testkit.Path(t, "gamma"), "*.in"))
	if len(inputs) == 0 {
		t.Fatal("the folder holds no tests")
	}
	for _, input := range inputs {
		read := func(ext string) string {
			data, err := os.ReadFile(strings.TrimSuffix(input, ".in") + ext)
			if err != nil {
				t.Fatal(err)
			}
			return string(data)
		}
		for _, journal := range []io.Writer{nil, io.Discard} {
			if out, errs := play(t, []byte(read(".in")), journal); out != read(".out") || errs != read(".err") {
				t.Errorf("%s differs (recorded: %t)", filepath.Base(input), journal != nil)
			}
		}
	}
}

// FuzzRecordedBatch checks that recording changes no answer, and loses no line.
func FuzzRecordedBatch(f *testing.F) {
	f.Add("# c\n\nm 1 0 0\nB 0 1 1 1\nB 3 2 12 1\r\nm 1 0 0\nm 1 2 0\nm 12 2 1\ng 2 0 0\nq 2\nf 1\nb 2\nGRAPHIC\nI 1 1 1 1\n \np")
	f.Add("junk\n\x00\xff")
	f.Add("B 2 2 4294967295 4294967295\nm 4294967295 1 1\ng 3000000000 1 1\nm 0 0 0\nm 1 4294967295 0\np\n")
	f.Add("B " + strings.Repeat("0", 70_000) + "2 2 2 2\n#" + strings.Repeat("x", 5000) + "\nb 1" + strings.Repeat("\t", 5000))
	f.Fuzz(func(t *testing.T, script string) {
		var journal bytes.Buffer
		out, errs := play(t, []byte(script), nil, "--max-fields", "400")
		if out2, errs2 := play(t, []byte(script), &journal, "--max-fields", "400"); out != out2 || errs != errs2 {
			t.Fatalf("unrecorded %q and %q, but recorded %q and %q", out, errs, out2, errs2)
		}
		if journal.Len() == 0 {
			return // An I line needs a terminal.
		}
		rec, err := replay.New(bytes.NewReader(journal.Bytes()), game.Catalog{gamma.Game{}})
		if err != nil {
			t.Fatal(err)
		}
		defer rec.Close()
		c, lines := rec.Cursor(), 0
		for range strings.Lines(script) {
			lines++
		}
		for c.Next() {
			if c.Step().Input.Kind == game.Message {
				lines--
			}
		}
		if c.Err() != nil || lines != 0 {
			t.Fatalf("the recording lacks %d lines: %v", lines, c.Err())
		}
	})
}
