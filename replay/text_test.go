package replay_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func openText(t *testing.T, text string) (*replay.Recording, error) {
	path := filepath.Join(t.TempDir(), "traffic")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	rec, err := replay.Open(path, catalog)
	if err == nil {
		t.Cleanup(func() { check(t, rec.Close()) })
	}
	return rec, err
}

func transcript(t *testing.T, rec *replay.Recording) string {
	var text strings.Builder
	check(t, record.WriteTranscript(&text, rec.Header(), false, rec.Traffic()))
	return text.String()
}

func TestTextReadsAlikeHoweverItWasSaved(t *testing.T) {
	journal := open(t, play(t, zappy.Game{}, 4, 200, 100).file)
	var log strings.Builder
	for line, err := range journal.Traffic() {
		if check(t, err); line.Kind == game.Reply && line.Conn == 1 && !bytes.HasPrefix(line.Data, []byte("pbc")) {
			log.WriteString(string(line.Data) + "\n")
		}
	}
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) func(string) string {
		return func(s string) string {
			s, err := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			check(t, err)
			return s
		}
	}
	lastLine := func(s string) string { return s[strings.LastIndexByte(s[:len(s)-1], '\n')+1:] }
	ways := map[string]func(string) string{
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":             func(s string) string { return "\xef\xbb\xbf" + s },
		"blank lines":     func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "\n \t\n") },
		"trimmed":         func(s string) string { return strings.ReplaceAll(s, "\t\n", "\n") },
		"no last newline": func(s string) string { return s[:len(s)-1] },
		"cut in the line": func(s string) string { return s + lastLine(s)[:3] },
		"cut in the text": func(s string) string { return s + strings.TrimSuffix(lastLine(s), " 10\n") },
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"zstd":            func(s string) string { return string(zstd.EncodeTo(nil, []byte(s))) },
	}
	for form, clean := range map[string]string{
		"transcript": transcript(t, journal) + "99999999\t1\tserver\tmsz 10 10\n",
		"log":        log.String() + "msz 10 10\n",
	} {
		rec, err := openText(t, clean)
		check(t, err)
		want := transcript(t, rec)
		if form == "transcript" && want != clean {
			t.Error("a transcript changes in being read and written")
		}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			_, err := openText(t, utf16(order, unicode.IgnoreBOM)(clean))
			if err == nil || !strings.Contains(err.Error(), "UTF-16 without a byte order mark") {
				t.Errorf("a %s in UTF-16 without a byte order mark gives %v", form, err)
			}
		}
		for name, save := range ways {
			if rec, err := openText(t, save(clean)); err != nil || transcript(t, rec) != want {
				t.Errorf("a %s saved with %s reads otherwise: %v", form, name, err)
			}
		}
	}
}

func TestOtherFilesAreNamedAsNoRecordings(t *testing.T) {
	for _, text := range []string{"", "\n\n", "Dear reader,\nthis is a letter.\n", "\x7fELF\x02\x01\x01\x00\x00", "# A heading\n\nSome prose.\n", "#!/bin/sh\n"} {
		if _, err := openText(t, text); !errors.Is(err, record.ErrNotRecording) {
			t.Errorf("opening %q gives %v", text, err)
		}
	}
}

func TestABadLineIsNamed(t *testing.T) {
	_, err := openText(t, "# game: zappy\n\n1\t1\topen\t\n2\t1\tsrver\tWELCOME\n")
	if err == nil || !strings.Contains(err.Error(), `line 4: expected a kind such as open, client or server, found "srver"`) {
		t.Errorf("the error is %v", err)
	}
}

func TestStepsKeepTheirLinesAndNotes(t *testing.T) {
	rec, err := openText(t, "# game: zappy\n\n1\t1\topen\t\n# deaf: connection 1: x\n2\t1\tserver\tWELCOME\n")
	check(t, err)
	c := rec.Cursor()
	if check(t, c.Go(replay.End())); c.At() != 1 || c.Step().Line != 5 {
		t.Errorf("the last step is %d, from line %d", c.At(), c.Step().Line)
	}
	c.Back()
	if want := (record.Note{Kind: "deaf", Conn: 1, Text: "x"}); c.Step().Notes[0] != want || !strings.Contains(transcript(t, rec), "\n# deaf: connection 1: x\n") {
		t.Errorf("the note reads as %+v, and is written as\n%s", c.Step().Notes, transcript(t, rec))
	}
}
