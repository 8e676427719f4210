package logs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"

	"example.com/rewind/game"
	"example.com/rewind/internal/logs"
	"example.com/rewind/record"
)

const (
	player = "WELCOME|>red|1|8 8|>Look|[ player,, food, ]|>Forward|ok"
	gui    = "WELCOME|>GRAPHIC|msz 8 8|sgt 100|tna red"
)

var (
	ethernet = medium{link: layers.LinkTypeEthernet}
	lineWire = game.Lines{}
)

// plainLogs are pairs of a log, with "|" for its newlines, and its story.
var plainLogs = [][2]string{
	{"WELCOME|red|1|8 8|Lok|ko|Broadcast ok|ok|", "WELCOME|>red|1|8 8|>Lok|ko|>Broadcast ok|ok"},
	{"WELCOME|42|1|8 8|Connect_nbr|1|", "WELCOME|>42|1|8 8|>Connect_nbr|1"},
	{"WELCOME|green|ko|red|1|8 8|", "WELCOME|>green|ko|>red|1|8 8"},
	{"WELCOME|1|8 8|ok|okay|ko|", "WELCOME|1|8 8|ok|okay|ko"},
	{"red|Look|$ nc localhost 4242|WELCOME|1|8 8|[ player ]|", ">red|>Look|WELCOME|1|8 8|[ player ]"},
	{"Trying ::1...|WELCOME|msz 8 8|bct 1|nonsense|sgt 1|Connection closed by foreign host.|", "WELCOME|msz 8 8|bct 1|nonsense|sgt 1"},
	{"WELCOME|GRAPHIC|msz 8 8|sst 5|sst 5|bct 1|pdi #1|sbp|", "WELCOME|>GRAPHIC|msz 8 8|>sst 5|sst 5|>bct 1|pdi #1|sbp"},
	{"WELCOME|GRAPHIC|msz 8 8|ppdi #1|lvpdi #2| #3|plv #3 1|", "WELCOME|>GRAPHIC|msz 8 8|pdi #1|pdi #2|>plv #3|plv #3 1"},
	{"WELCOME|red|1|8 8|Lomessage 1, hi|ok|[ player ]|", "WELCOME|>red|1|8 8|message 1, hi|>Look|[ player ]"},
	{"WELCOME|msz 8 8|bct 1 1 0^C|", "WELCOME|msz 8 8"},
	{"WELCOME|msz 8 8|bct 1 1WELCOME|msz 9 9|", "WELCOME|msz 8 8 // WELCOME|msz 9 9"},
	{"GRAPHIC|WELCOME|msz 8 8|GRAPHIC|WELCOME|msz 9 9|", ">GRAPHIC|WELCOME|msz 8 8 // >GRAPHIC|WELCOME|msz 9 9"},
	{"my log|msz 8 8|sgt 100|tna red|", "msz 8 8|sgt 100|tna red"},
	{"     1\tWELCOME|     2\tmsz 8 8|     3\tsgt 100|", "WELCOME|msz 8 8|sgt 100"},
	{"in: WELCOME|out: red|in: 1|in: 8 8|I am hungry|out: Look|in: [ player ]|", "WELCOME|>red|1|8 8|>Look|[ player ]"},
	{"WELCOME|msz 8 8|Loading the textures now|[DEBUG] x=3|eht 1 2|sgt 1|", "WELCOME|msz 8 8|eht 1 2|sgt 1"},
	{"WELCOME|red|1|8 8|Take food|I am hungry|ko|take the food|ko|", "WELCOME|>red|1|8 8|>Take food|ko|>take the food|ko"},
	{"msz 8 8|" + strings.Repeat("pbc #1 hi|", 20), "msz 8 8" + strings.Repeat("|pbc #1 hi", 20)},
	{"WELCOME|> red|1|8 8|> Look|[ player ]|", "WELCOME|>red|1|8 8|>Look|[ player ]"},
	{"< WELCOME|" + strings.Repeat("< ok|", 10) + "< dead|warning: ko|", "WELCOME|" + strings.Repeat("ok|", 10) + "dead / LOST"},
	{"1\t1\topen|2\t1\tserver\tWELCOME|1\t1\topen|2\t1\tserver\tko|", "WELCOME // ko"},
}

func expectStory(t *testing.T, log []byte, o logs.Options, want string) {
	t.Helper()
	sessions, err := read(log, o)
	if got := story(t, sessions); got != want {
		t.Errorf("%.200q\nreads as %s (%v)\n    want %s", log, got, err, want)
	}
}

func TestPlainLogs(t *testing.T) {
	for _, c := range plainLogs {
		expectStory(t, []byte(strings.ReplaceAll(c[0], "|", "\n")), logs.Options{}, c[1])
	}
}

func TestARefusalNamesTheFileAndTheTap(t *testing.T) {
	web := ethernet.save(t, packets(script(1, ">GET / HTTP/1.1|HTTP/1.1 200 OK"), lineWire, nil))
	for log, want := range map[string]string{
		"":                                     "it is empty",
		"listening on 4242\nclient 4 left\n":   "a program's own messages",
		"test 1: ok\ntest 2: ok\ntest 3: ko\n": "a program's own",
		"fd 4: WELCOME\nfd 5: WELCOME\nfd 4: ok\nfd 4: ko\n": "mixes several connections",
		"{\"map\": [1, 2]}\n":                                "JSON",
		"\xfd7zXZ\x00":                                       "xz",
		"12:00:00.1 IP ::1.4242 > ::1.5: Flags [P.]\nWELCOME\nmsz 1 1\n":        "tcpdump -w",
		"> 2026/03/01 10:00:00.000001  length=2 from=0 to=1\n 6f 0a   o.\n":     "without -x",
		"??" + string(ethernet.save(t, packets(script(1, gui), lineWire, nil))): "NUL bytes",
		"[gui] [WELCOME]\n[gui] [msz 1 1]\n[gui] [sgt 1]\n":                     "a program's own",
		"====\nFollow: tcp,ascii\n\t8\nWELCOME\n":                               "tshark",
		strings.ReplaceAll(string(socat(script(1, gui), nil)), "\n", " \n"):     "exactly as socat wrote it",
		string(web):      "TCP ports [7777]",
		string(web[:24]): "none of its 0 packets",
		string(web[:10]): "header is damaged",
	} {
		_, err := read([]byte(log), logs.Options{})
		if !errors.Is(err, record.ErrNotRecording) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "rewind tap") {
			t.Errorf("%.60q gives %v, want a word on %q", log, err, want)
		}
	}
}

func TestPacketCaptures(t *testing.T) {
	whole := packets(script(1, player), lineWire, nil)
	hangUp := whole[len(whole)-1]
	hangUp.Seq, hangUp.FIN, hangUp.data = hangUp.Seq+uint32(len(hangUp.data)), true, nil
	refusal := packets(script(2, "x"), lineWire, nil)[:2]
	refusal[1].SYN, refusal[1].RST = false, true
	later := func(seconds int64, all []packet) []packet {
		for i := range all {
			all[i].micros += seconds * 1e6
		}
		return all
	}
	second := later(2, packets(script(3, gui), lineWire, nil))
	odd := packets(script(1, "Hello|>red|what?"), lineWire, nil)
	for name, c := range map[string]struct {
		packets []packet
		options logs.Options
		want    string
	}{
		"a command is missing":   {packets: slices.Delete(slices.Clone(whole), 6, 7), want: "WELCOME|>red|1|8 8 / LOST"},
		"it begins in the game":  {packets: whole[6:], want: ">Look|[ player,, food, ]|>Forward|ok"},
		"the server goes on":     {packets: slices.Concat(whole, []packet{hangUp}, second), want: player + " / " + gui},
		"the server is started":  {packets: slices.Concat(whole, []packet{hangUp}, later(1, refusal), second), want: player + " // " + gui},
		"the user names it":      {packets: odd, options: logs.Options{Port: serverPort, Game: "zappy"}, want: "Hello|>red|what?"},
		"another port is wanted": {packets: whole, options: logs.Options{Port: 1}},
	} {
		t.Run(name, func(t *testing.T) { expectStory(t, ethernet.save(t, c.packets), c.options, c.want) })
	}
	file := ethernet.save(t, whole)
	expectStory(t, file[:len(file)-2], logs.Options{}, strings.TrimSuffix(player, "|ok")+" / LOST")
}

func TestSocatDoesNotGuessTheConnectionOfABlock(t *testing.T) {
	a, b, watcher := script(1, player), script(2, player), script(3, gui)
	players := slices.Concat(a[:2], b[:2], a[2:], b[2:])
	expectStory(t, socat(players, nil), logs.Options{}, "WELCOME / WELCOME / LOST")
	expectStory(t, socat(slices.Concat(watcher[:5], players, watcher[5:]), nil), logs.Options{}, gui)
	expectStory(t, socat(slices.Concat(watcher[:5], a, watcher[5:]), nil), logs.Options{}, gui+" / "+player)
}

func TestSocatStopsAtABlockOfTheWrongLength(t *testing.T) {
	for _, wrong := range []string{"sgt 1", "sgt  100"} {
		log := strings.Replace(string(socat(script(1, gui), nil)), "sgt 100", wrong, 1)
		expectStory(t, []byte(log), logs.Options{}, "WELCOME|>GRAPHIC|msz 8 8 / LOST")
	}
}

func TestARowWithAWrongTimeIsNoHeader(t *testing.T) {
	if _, err := read([]byte("n/a\t1\topen\n2\t1\tserver\tWELCOME\n"), logs.Options{}); err == nil || !strings.Contains(err.Error(), "line 1: expected a time") {
		t.Errorf("the error is %v", err)
	}
}

// fuzz checks that any file is refused or gives captures that can be opened.
func fuzz(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		sessions, err := read(log, logs.Options{})
		if err == nil && len(sessions) == 0 || err != nil && strings.Contains(err.Error(), "cannot be opened") {
			t.Errorf("%d sessions, error %v", len(sessions), err)
		}
		story(t, sessions)
	})
}

func FuzzPcap(f *testing.F) { fuzz(f, ethernet.save(f, packets(script(1, player), lineWire, nil))) }

func FuzzPcapng(f *testing.F) {
	fuzz(f, medium{layers.LinkTypeLinuxSLL2, true, true}.save(f, packets(script(1, gui), lineWire, nil)))
}

func FuzzSocat(f *testing.F) { fuzz(f, socat(slices.Concat(script(1, player), script(2, gui)), nil)) }

func FuzzPlainLog(f *testing.F) {
	var seeds [][]byte
	for _, c := range plainLogs {
		seeds = append(seeds, []byte(strings.ReplaceAll(c[0], "|", "\n")))
	}
	for _, s := range styles {
		seeds = append(seeds, s.save(script(1, player)))
	}
	fuzz(f, seeds...)
}

func FuzzJoinedTranscripts(f *testing.F) {
	fuzz(f, []byte("time\tconn\n# game: zappy\n5\t1\topen\n# game: gamma\n# times: none\n0\t1\topen\n"))
}
