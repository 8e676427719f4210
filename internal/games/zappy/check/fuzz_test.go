package check_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
)

// sound checks what holds of any judgement, whatever the traffic.
func sound(t *testing.T, l log) {
	t.Helper()
	for _, clients := range []bool{false, true} {
		for _, r := range l.judge(inspect.CheckOptions{Clients: clients}).Rules {
			if r.Checked < int64(len(r.Findings)) || (r.Verdict == inspect.Fail) != (r.Authority == inspect.Must && len(r.Findings) > 0) {
				t.Fatalf("%s is %s with %d findings in %d cases", r.ID, r.Verdict, len(r.Findings), r.Checked)
			}
		}
	}
}

func TestMangledTrafficSoak(t *testing.T) {
	for seed := range uint64(seeds(9, 300)) {
		l := sample(t, [...]string{"stroll", "won", "hostile"}[seed%3])
		from := int(seed/3%2) * 500
		l.lines = zappytest.Mangle(l.lines[from:3000], seed)
		sound(t, l)
	}
}

func FuzzTranscript(f *testing.F) {
	var text bytes.Buffer
	l := sample(f, "hostile")
	if err := record.WriteTranscript(&text, record.Header{Args: l.args}, false, func(yield func(record.Line, error) bool) {
		for _, line := range l.lines[:400] {
			yield(line, nil)
		}
	}); err != nil {
		f.Fatal(err)
	}
	f.Add(text.String())
	f.Add("msz 2 2\nbct 0 0 1 1 1 1 1 1 1\npnw #0 0 0 1 1 a\npic 0 0 1 #0ppo 0 1 1 2\npgt #0 1\npie 0 0 1\nplv #0 2\nseg a\n")
	f.Add("# staged: /tp 0 1 1\n0\t1\topen\t\n1\t1\tserver\tWELCOME\n2\t1\tclient\tGRAPHIC\n3\t1\tclient\tsst 5\n4\t1\tserver\tsgt 0\n")
	f.Fuzz(func(t *testing.T, text string) {
		transcript, err := record.ReadTranscript(strings.NewReader(text))
		if err != nil {
			return
		}
		l := log{args: transcript.Header.Args}
		for line, err := range transcript.Lines() {
			if line.Data = bytes.Clone(line.Data); err == nil {
				l.lines = append(l.lines, line)
			}
		}
		sound(t, l)
		check.Check(transcript.Header, slices.Values(l.lines), inspect.CheckOptions{})
	})
}

// FuzzOneLine keeps a real game around the line, so that it reaches the model.
func FuzzOneLine(f *testing.F) {
	l := sample(f, "hostile")
	for i, text := range []string{"pic 9 9 9 #0 #77", "pie -1 0 x", "ppo #1 -5 99 1", "bct 0 0 -1 0 0 0 0 0 2147483647", "plv #0 -3", "Current level: 99", "eject: 3", "[,,,]", "msz 1 1", "sgt 1000000"} {
		f.Add(uint16(100*i+60), uint8(1+2*(i/5)*(1-i/8)), text)
	}
	f.Fuzz(func(t *testing.T, at uint16, conn uint8, text string) {
		lines := slices.Clone(l.lines[:1500])
		line := &lines[int(at)%len(lines)]
		line.Input = game.Input{Kind: game.Reply, Conn: game.Conn(conn % 14), Data: []byte(text)}
		sound(t, log{l.args, lines})
	})
}

func BenchmarkCheck(b *testing.B) {
	for _, kind := range []string{"stroll", "won", "hostile"} {
		b.Run(kind, func(b *testing.B) {
			l := sample(b, kind)
			before := testkit.CPUTime()
			for b.Loop() {
				l.judge(inspect.CheckOptions{})
			}
			b.ReportMetric(float64(b.N*len(l.lines))/(testkit.CPUTime()-before).Seconds(), "lines/cpu-s")
		})
	}
}
