package zerozeroseven_test

import (
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/zerozeroseven"
	"example.com/rewind/internal/games/zerozeroseven/bot"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/testkit/story"
)

func TestStories(t *testing.T) { story.Run(t, zerozeroseven.Game{}) }

func FuzzLines(f *testing.F) {
	f.Add("3+\n3 GRAPHIC\n1+\n1 join a\n1 view\n2+\n2 join b\n1-\n1+\n1 join \x1b\n1 view\n1 ready\n2 ready\n0.\n1 shield\n0.\n" +
		"2 fire 1 final\n2 load\n0.\n1!\n0.\n1 fire 3\n2-\n0.\n0.\n0.\n0.\n0.\n0.")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, zerozeroseven.Game{}, script, "--bots", "1", "--players", "2", "--rounds", "4")
	})
}

func FuzzLegacy(f *testing.F) {
	f.Add("3+\n1+\n1 adé\n3 GRAPHIC\n1 \x02\n0.\n0.\n1 \x02\n0.\n0.\n1 \x02\x01\n0.\n0.\n1 \xff\n0.\n0.\n0.")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, zerozeroseven.Game{}, script, "--bots", "1", "--legacy", "--rounds", "3")
	})
}

func FuzzServerLines(f *testing.F) {
	f.Add("player 1 ready a b", "did 1 fire 2")
	f.Add("player 1 waiting a", "holds 1 loaded 99")
	f.Fuzz(func(t *testing.T, first, second string) {
		var table wire.Table
		table.Hear([]byte(first))
		table.Hear([]byte(second))
		for _, r := range table.Players {
			if r.Shields < 0 || r.Shields > wire.MaxShields {
				t.Fatalf("a player has %d shields", r.Shields)
			}
		}
	})
}

func TestAnImportedMatchIsTheSameGame(t *testing.T) {
	for seed := range uint64(8) {
		ada := &story.Clumsy{Bot: bot.New("ada", false, seed), Mistakes: []string{"fire 9 final", "fire 1 final", "shield"}}
		paths := []string{"round", "winner"}
		for _, key := range []string{"name", "died", "loaded", "shields", "action", "target"} {
			paths = append(paths, "players.1."+key, "players.2."+key, "players.3."+key)
		}
		story.SurvivesImport(t, zerozeroseven.Game{}, seed, "--players 3", paths, ada, bot.New("bob", true, seed+10), bot.New("eve", false, seed+20))
	}
}

// The rosters are as Python 3 pickles them.
const (
	emptyRoster = "\x80\x05}\x94."
	fullRoster  = "\x80\x05\x95\x1c\x00\x00\x00\x00\x00\x00\x00}\x94(K\x00\x8c\x03ada\x94\x89\x86\x94K\x01\x8c\x04bot1\x94\x88\x86\x94u."
)

func TestTheOriginalWireBecomesOurLines(t *testing.T) {
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	// The client is player 0, whose own shield looks like the start of the separator.
	messages := []string{
		emptyRoster, zeros(2), fullRoster[:20], fullRoster[20:], zeros(10),
		"*###", "\x01" + zeros(2) + zeros(7) + "\x00\x01", "*##", "\x02\x01\x00" + zeros(7) + "\x01",
	}
	want := "zerozeroseven|id 1|player 1 waiting ada|player 2 ready bot1|start 3000|" +
		"round 1 2000 empty 3|seven 1|did 1 shield|did 2 load|alive 1 2|" +
		"round 2 2000 empty 2|seven 2|did 1 load|did 2 fire 1|died 1|alive 2|over winner 2"
	for _, reads := range [][]string{messages, {strings.Join(messages, "")}} {
		var translation wire.Translation
		var lines []string
		for _, read := range reads {
			lines = append(lines, translation.Hear([]byte(read))...)
		}
		if got := strings.Join(lines, "|"); got != want {
			t.Errorf("in %d reads:\n got %s\nwant %s", len(reads), got, want)
		}
	}
}

func FuzzCapture(f *testing.F) {
	f.Add("1<zerozeroseven\n1<id 1\n1<player 1 ready a\n1<player 2 ready b\n1<start 1\n1<round 1 1 empty 3\n1>fire 2\n1<seven 1\n" +
		"1<did 1 load\n1<did 2 shield\n1<alive 1 2\n1<over draw 1 2\n1-")
	f.Add("1<" + emptyRoster + "\n1<\x01\x01" + fullRoster + "\n1<\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01*###\n1>\x00\n1<\x01\x00\x01\x01\x01\x01\x01\x00\x00\x01")
	f.Fuzz(func(t *testing.T, script string) { story.Overhear(t, zerozeroseven.Game{}, script) })
}

func TestAFireKeyKeepsItsMeaning(t *testing.T) {
	type opponent struct{ id, died int }
	opponents := make([]opponent, len(wire.Keys)+2)
	for i := range opponents {
		opponents[i].id = i
	}
	holders := func(list []opponent) (ids []int) {
		for _, o := range wire.Targets(list, func(o opponent) int { return o.died })[:3] {
			ids = append(ids, o.id)
		}
		return ids
	}
	opponents[1].died = 1
	if got := holders(opponents[:3]); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("after a death the first keys fire at %v", got)
	}
	opponents[0].died = 2
	if got := holders(opponents); !slices.Equal(got, []int{21, 20, 2}) {
		t.Errorf("with too few keys, the first ones fire at %v", got)
	}
}

// On the original's wire a bot sends its name, its id to be ready, and an id for each choice.
func TestABotPlaysOnTheOriginalWire(t *testing.T) {
	ours, theirs := net.Pipe()
	defer ours.Close()
	go func() {
		defer theirs.Close()
		_, _ = io.WriteString(theirs, emptyRoster) // A failure shows as the wrong dialect.
	}()
	usual, err := zerozeroseven.Game{}.Wire(nil)
	if err != nil {
		t.Fatal(err)
	}
	_, dialect := client.Detect(t.Context(), ours, usual)
	if !dialect.Wire.Binary() {
		t.Fatal("the original's wire was not detected")
	}
	link, b := new(listeningLink), dialect.Adapt(bot.New("ada", true, 1))
	b.Start(link)
	separator := strings.Repeat("\x00", 7)
	for _, msg := range []string{
		emptyRoster, "\x00\x00" + fullRoster, strings.Repeat("\x00", 10),
		"*###", "\x01\x01\x01" + separator + "\x00\x01", "*###!", "\x02\x00\x01" + separator + "\x00",
	} {
		b.Hear([]byte(msg), link)
	}
	if want := []string{"ada", "\x00", "\x01", "closed"}; !slices.Equal(link.sent, want) {
		t.Errorf("the bot sent %q, want %q", link.sent, want)
	}
}

type listeningLink struct {
	game.Link

	sent []string
}

func (l *listeningLink) Send(msg []byte) { l.sent = append(l.sent, string(msg)) }
func (l *listeningLink) Close()          { l.sent = append(l.sent, "closed") }
