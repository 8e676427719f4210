package logs_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/gopacket/gopacket/layers"
	"github.com/klauspost/compress/zstd"

	"example.com/rewind/game"
	"example.com/rewind/internal/logs"
	"example.com/rewind/record"
)

// compress leaves a file as it is, or compresses it in one of three ways.
func compress(tb testing.TB, file []byte, dice *rand.Rand) []byte {
	switch dice.IntN(4) {
	case 0:
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(file)
		must(tb, err)
		must(tb, w.Close())
		return packed.Bytes()
	case 1:
		return zstd.EncodeTo(nil, file)
	case 2:
		return zstd.EncodeTo([]byte("\x50\x2a\x4d\x18\x04\x00\x00\x00skip"), file)
	}
	return file
}

func expectTalks(t *testing.T, what string, log []byte, want [][]string, sessions int) {
	t.Helper()
	recs, err := read(log, logs.Options{})
	if err != nil || len(recs) != sessions {
		t.Fatalf("%s: %d sessions, want %d; error %v", what, len(recs), sessions, err)
	}
	var got [][]string
	for _, rec := range recs {
		if got = append(got, talks(traffic(t, rec))...); !rec.Complete() {
			t.Errorf("%s: %q", what, rec.Damage())
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(slices.Compare[[]string])); diff != "" {
		t.Fatalf("%s: the traffic differs (-sent +read):\n%.1500s", what, diff)
	}
}

func TestPacketsGiveTheSameTrafficBack(t *testing.T) {
	links := []layers.LinkType{layers.LinkTypeEthernet, layers.LinkTypeNull, layers.LinkTypeLinuxSLL, layers.LinkTypeLinuxSLL2, layers.LinkTypeRaw}
	for _, name := range []string{"zappy", "zappy-robbed", "rails", "gamma", "gal4xy-2", "zerozeroseven"} {
		lines, wire := fixture(t, name)
		for i := range lines { // Passwords are numbered in the order of their arrival, which may change.
			lines[i].Data = bytes.ReplaceAll(lines[i].Data, []byte("secret-2"), []byte("secret-1"))
		}
		for seed := range 10 {
			dice := rand.New(rand.NewPCG(uint64(seed), 0))
			m := medium{link: links[seed%len(links)], ipv6: seed%2 == 0, ng: dice.IntN(2) == 0}
			file := m.save(t, disturb(packets(lines, wire, dice), dice))
			expectTalks(t, fmt.Sprintf("%s, seed %d, %+v", name, seed, m), compress(t, file, dice), talks(lines), 1)
		}
	}
}

// A style saves the lines of one connection as text.
type style struct {
	head, tail string
	line       func(when time.Time, l record.Line) string
	timed      bool
}

func stamped(layout string) func(time.Time, record.Line) string {
	return func(when time.Time, l record.Line) string { return when.Format(layout) + string(l.Data) + "\n" }
}

var styles = map[string]style{
	"netcat":     {line: stamped("")},
	"header row": {head: "time,line\n", line: stamped("15:04:05,")},
	"ts":         {line: stamped("Jan 02 15:04:05 ")},
	"ISO time":   {line: stamped("[2006-01-02T15:04:05.000000Z] got: "), timed: true},
	"colours": {line: func(_ time.Time, l record.Line) string {
		return fmt.Sprintf("\x1b[1;32m[net]\x1b[0m \x1b[36m%s\x1b[m\n", l.Data)
	}},
	"arrows": {timed: true, line: func(when time.Time, l record.Line) string {
		return fmt.Sprintf("%d.%06d %s %s\n", when.Unix(), when.Nanosecond()/1000, []string{"->", "<-"}[sideOf(l)], l.Data)
	}},
	"typescript": {
		head: "Script started on 2026-03-01 23:59:59+00:00 [TERM=\"xterm\"]\n\x1b]0;ada\a\x1b[?2004h$ nc localhost 4242\r\n\x1b[?2004l\r",
		tail: "^C\r\n$ exit\r\n\nScript done on 2026-03-02 00:00:09+00:00 [COMMAND_EXIT_CODE=\"0\"]\n",
		line: func(_ time.Time, l record.Line) string {
			return []string{"x\b \b", ""}[sideOf(l)] + string(l.Data) + "\r\n"
		},
	},
}

func (s style) save(lines []record.Line) []byte {
	log := []byte(s.head)
	for _, l := range lines {
		if l.Kind != game.Connect {
			log = append(log, s.line(epoch.Add(time.Duration(l.Micros)*time.Microsecond), l)...)
		}
	}
	return append(log, s.tail...)
}

func TestTextsGiveTheSameTrafficBack(t *testing.T) {
	for _, name := range []string{"zappy", "zappy-capture", "zappy-robbed"} {
		all, _ := fixture(t, name)
		for seed := range 4 {
			dice := rand.New(rand.NewPCG(uint64(seed), 0))
			// Three connections follow each other in one file, and some show only the server's side.
			var sessions [][]record.Line
			var want [][]string
			for range 3 {
				conn, oneSide := all[dice.IntN(len(all))].Conn, len(sessions) > 0 && dice.IntN(3) == 0
				lines := slices.DeleteFunc(slices.Clone(all), func(l record.Line) bool { return l.Conn != conn || oneSide && l.Kind == game.Message })
				sessions, want = append(sessions, lines), append(want, talks(lines)...)
			}
			for form, s := range styles {
				var log []byte
				for _, lines := range sessions {
					log = append(log, s.save(lines)...)
				}
				expectTalks(t, fmt.Sprintf("%s, seed %d, %s", name, seed, form), compress(t, log, dice), want, len(sessions))
			}
			var relayed, table bytes.Buffer
			for _, lines := range sessions {
				relayed.Write(socat(lines, dice))
				table.WriteString("time\tconnection\tkind\ttext\n")
				table.Write(transcript(t, lines))
			}
			expectTalks(t, fmt.Sprintf("%s, seed %d, socat", name, seed), compress(t, relayed.Bytes(), dice), want, len(sessions))
			expectTalks(t, fmt.Sprintf("%s, seed %d, transcript", name, seed), compress(t, table.Bytes(), dice), want, len(sessions))
		}
	}
}

func TestOnlyExactTimesAreUsed(t *testing.T) {
	lines := script(1, "WELCOME|>GRAPHIC|msz 2 2|sgt 100|tna red")
	lines[len(lines)-1].Micros = 2_501_000
	for form, s := range styles {
		recs, err := read(s.save(lines), logs.Options{})
		must(t, err)
		got, want := traffic(t, recs[0]), map[bool]int64{true: 2_500_000}[s.timed]
		if last := got[len(got)-1].Micros; recs[0].Header().Untimed == s.timed || last != want {
			t.Errorf("%s: untimed is %v, and the last line comes at %d, want %d", form, recs[0].Header().Untimed, last, want)
		}
	}
}

func TestTextsOfOtherDialectsGiveTheSameTrafficBack(t *testing.T) {
	for _, talk := range []string{
		"BIENVENUE|>red|1|10 10|>avance|ok|>voir|{joueur nourriture,,,}|deplacement 3|>prend nourriture|ok|" +
			">incantation|elevation en cours|niveau actuel : 2|mort",
		"WELCOME|>red|1|10 10|>advance|ok|>see|{player food,,,}|moving 3|>take food|ok|" +
			">incantation|elevation in progress|current level : 2|death",
	} {
		lines := script(1, talk)
		for how, s := range styles {
			expectTalks(t, how+", "+talk, s.save(lines), talks(lines), 1)
		}
	}
}
