package traffic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
)

var header = record.Header{Capture: true, Args: strings.Fields("-x 10 -y 10 -n red -c 4 -f 100")}

// script reads lines such as "70 2 < ok": milliseconds, a connection, > or <, and the text.
func script(text string) (lines []record.Line) {
	for row := range strings.Lines(strings.TrimSpace(text)) {
		words := append(strings.SplitN(strings.Trim(row, "\t\n"), " ", 4), "")
		var line record.Line
		_, _ = fmt.Sscan(words[0]+" "+words[1], &line.Micros, &line.Conn)
		line.Micros, line.Step, line.Data = 1000*line.Micros, int64(len(lines)), []byte(words[3])
		line.Kind = map[string]game.InputKind{">": game.Message, "<": game.Reply, "+": game.Connect, "-": game.Disconnect}[words[2]]
		lines = append(lines, line)
	}
	return lines
}

func surveyed(lines []record.Line) *traffic.Survey {
	s := traffic.NewSurvey(header)
	for _, line := range lines {
		s.See(line)
	}
	s.Finish()
	return s
}

// tell words the events that pair lines.
func tell(events []traffic.Event) (told []string) {
	for _, e := range events {
		doubt := [...]string{"", "?", "??"}[e.Doubt]
		switch e.Kind {
		case traffic.Answered:
			told = append(told, fmt.Sprintf("%s: %s%s", e.Command.Text, e.Text, doubt))
		case traffic.Ignored:
			told = append(told, e.Command.Text+": nothing"+doubt)
		case traffic.Stray:
			told = append(told, "stray "+string(e.Text)+doubt)
		case traffic.Resolved:
			answer := "nothing"
			if e.Request.Answer != nil {
				answer = e.Request.Answer.Text
			}
			told = append(told, e.Request.Line.Text+": "+answer)
		default:
		}
	}
	return told
}

const joined = "0 2 +\n0 2 < WELCOME\n0 2 > red\n0 2 < 3\n0 2 < 10 10\n"

func TestPairing(t *testing.T) {
	for name, c := range map[string]struct{ lines, want string }{
		"a NUL after each line": {joined + "10 2 > Right\n80 2 < \x00ok", "Right: ok"},
		"a second ko for one Incantation": {
			joined + "10 2 > Incantation\n10 2 < ko\n20 2 > Look\n3010 2 < ko\n3080 2 < [player,,,]",
			"Incantation: ko|stray ko|Look: [player,,,]",
		},
		"a lost answer, which the next form gives away": {
			joined + "10 2 > Look\n11 2 > Right\n150 2 < ok\n200 2 > Inventory\n210 2 < [food 9]\n5000 2 -",
			"Look: nothing|Right: ok|Inventory: [food 9]",
		},
		"a log that begins with commands under way": {
			"0 2 > Take food\n10 2 < ko\n80 2 < ok\n90 2 > Look\n160 2 < [player,,,]\n170 2 > Right\n240 2 < ok",
			"stray ko??|Take food: ok??|Look: [player,,,]??|Right: ok??",
		},
		"a bad request that is answered shifts no refusal": {
			"0 1 +\n0 1 < WELCOME\n0 1 > GRAPHIC\n1 1 > bct 0 10\n2 1 < bct 0 0 0 0 0 0 0 0 0\n4 1 > foo\n5 1 < suc\n7 1 > bct a\n8 1 < sbp",
			"bct 0 10: nothing|foo: suc|bct a: sbp",
		},
	} {
		lines := script(c.lines)
		r := traffic.NewReader(header, surveyed(lines))
		var got []string
		for _, line := range lines {
			got = append(got, tell(r.Read(line))...)
		}
		if diff := cmp.Diff(strings.Split(c.want, "|"), append(got, tell(r.Finish())...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestPlayersThatJoinTogetherAreToldApartByWhatTheyDo(t *testing.T) {
	s := surveyed(script(`
		0 1 > GRAPHIC
		0 1 < msz 10 10
		1 2 +
		1 3 +
		1 2 < WELCOME
		1 3 < WELCOME
		2 2 > red
		2 3 > red
		3 2 < 3
		3 3 < 3
		3 1 < pnw #0 1 1 1 1 red
		3 1 < pnw #1 5 5 1 1 red
		4 2 > Forward
		4 3 > Left
		74 2 < ok
		74 3 < ok
		74 1 < ppo #1 5 6 1
		74 1 < ppo #0 1 1 4`))
	if two, three := s.Seat(2), s.Seat(3); two.Player != 1 || three.Player != 0 || !two.Sure || !three.Sure {
		t.Errorf("the seats are %+v and %+v, want players 1 and 0, for sure", two, three)
	}
	if up := s.Style().NorthUp; up != traffic.Yes {
		t.Errorf("NorthUp is %d, want Yes", up)
	}
}

func TestARestoredReaderGoesOnAlike(t *testing.T) {
	lines := zappytest.Lines(t, zappytest.Hostile(t, 3, 600))
	s := surveyed(lines)
	whole, restored := traffic.NewReader(header, s), traffic.NewReader(header, s)
	for i, line := range lines {
		if i%97 == 0 {
			snapshot := restored.Snapshot(nil)
			if restored = traffic.NewReader(header, s); restored.Restore(snapshot) != nil {
				t.Fatalf("line %d: the snapshot is refused", i)
			}
		}
		if want, got := tell(whole.Read(line)), tell(restored.Read(line)); !slices.Equal(got, want) {
			t.Fatalf("line %d reads %q, want %q", i, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(joined + "1 2 > Incantation\n1 2 > Look\n2 2 < Elevation underway\n3 2 < ko\n4 2 < [player]\n5 2 -")
	f.Add("0 1 > GRAPHIC\n0 1 < msz 2 2\n1 1 > sst 5\n1 1 < sgt 5\n2 1 < pic 0 0 1 #0ppo 0 1 1 2\n3 1 > mct\n3 1 < sbp")
	f.Fuzz(func(t *testing.T, text string) {
		if slices.ContainsFunc(strings.Split(strings.TrimSpace(text), "\n"), func(row string) bool { return strings.Count(row, " ") < 2 }) {
			return
		}
		lines := script(text)
		r, answered := traffic.NewReader(header, surveyed(lines)), map[*traffic.Line]bool{}
		for _, line := range lines {
			for _, e := range r.Read(line) {
				if e.Kind == traffic.Answered || e.Kind == traffic.Ignored {
					if answered[e.Command.Line] {
						t.Fatalf("%q is settled twice", e.Command.Text)
					}
					answered[e.Command.Line] = true
				}
			}
		}
	})
}

func TestTheLanguageIsTheOneThatTheServerObeys(t *testing.T) {
	french := strings.Replace(joined, "WELCOME", "BIENVENUE", 1)
	for name, c := range map[string]struct {
		lines, want string
		language    traffic.Language
	}{
		"French": {
			french + "10 2 > prend nourriture\n80 2 < ok\n90 2 > voir\n160 2 < {joueur,,,}\n170 2 > Left\n170 2 < ko",
			"Take food: ok|Look: [player,,,]|Left: ko", traffic.French,
		},
		"lower case": {
			joined + "10 2 > advance\n80 2 < ok\n90 2 > see\n160 2 < {player,,,}",
			"Forward: ok|Look: [player,,,]", traffic.LowerCase,
		},
		"a French AI on an English server": {joined + "10 2 > avance\n10 2 < ko", "avance: ko", traffic.English},
		"only the greeting is French":      {french + "10 2 > Left\n80 2 < ok", "Left: ok", traffic.English},
	} {
		lines := script(c.lines)
		s := surveyed(lines)
		r := traffic.NewReader(header, s)
		var got []string
		for _, line := range lines {
			got = append(got, tell(r.Read(line))...)
		}
		if language := s.Style().Language; language != c.language || strings.Join(got, "|") != c.want {
			t.Errorf("%s: read %q in %s, want %q in %s", name, got, language, c.want, c.language)
		}
	}
}
