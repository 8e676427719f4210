package probe

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

// follow returns a tracker of a program that sends lines, and the notes that it has made.
func follow(tb testing.TB) (*Tracker, *[]record.Note) {
	tb.Helper()
	notes := new([]record.Note)
	tracker, err := NewTracker(Options{Wire: game.Lines{MaxClient: 100, MaxServer: 100}, Note: func(n record.Note) { *notes = append(*notes, n) }})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(tracker.Close)
	return tracker, notes
}

func sendMessage(data, frame string) string {
	return fmt.Sprintf(`{"kind":"send","process":7,"port":5000,"data":%q,"stack":[%q]}`+"\n", hex.EncodeToString([]byte(data)), frame)
}

// This is what docs/probe.md asks of a probe for another language.
func TestAnyProgramCanTellItsSourcesOnTheChannel(t *testing.T) {
	tracker, _ := follow(t)
	folder := strings.TrimPrefix(tracker.Env()[0], "REWIND_PROBE=")
	said := sendMessage("Look\nForw", "ai.c:10 explore") + "not JSON\n" + sendMessage("ard\nLeft\n", "ai.c:20 turn")
	if err := os.WriteFile(folder+"/channel", []byte(said), 0); err != nil {
		t.Fatal(err)
	}
	tracker.Connected(1, 5000)
	for _, want := range []string{"ai.c:10 explore", "ai.c:10 explore", "ai.c:20 turn", ""} {
		if got := tracker.Next(1).String(); got != want {
			t.Errorf("the source is %q, want %q", got, want)
		}
	}
}

func FuzzChannel(f *testing.F) {
	f.Add(sendMessage("Look\n", "a.py:1 \x1b[2Jf") + `{"kind":"output","process":7,"text":"\u001b[31mred","more":true}` + "\n")
	f.Add(`{"kind":"open","port":5000,"key":"../x"}` + "\n" + `{"kind":"send","port":5000,"data":"0a","sender":-3}` + "\n")
	f.Add(`{"kind":"crash","child":3}` + "\n" + `{"kind":"unrepeatable"}` + "\n" + `{"kind":"output","text":"\u001b]0;x\u0007"}` + "\n")
	f.Fuzz(func(t *testing.T, said string) {
		tracker, notes := follow(t)
		unlock := tracker.update()
		tracker.channel.split([]byte(said), tracker.hear)
		unlock()
		if key := tracker.Key(5000); strings.ContainsAny(key, "./") {
			t.Errorf("the key %q could name another file", key)
		}
		tracker.Connected(game.Conn(1), 5000)
		shown := tracker.Next(1).String()
		tracker.Closed(1, false)
		for _, n := range *notes {
			shown += n.Text
		}
		if strings.Contains(shown, "\x1b") {
			t.Errorf("an escape got through in %q", shown)
		}
	})
}
