package wire_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/rewind/internal/games/zappy/wire"
)

func equal[T any](t *testing.T, line string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%q (-want +got):\n%s", line, diff)
	}
}

var commands = map[string]wire.Command{
	"\tSet  phiras \r": {Verb: wire.Set, Object: wire.Phiras},
	"Broadcast a b":    {Verb: wire.Broadcast},
	" ":                {Flaw: wire.EmptyLine},
	"look":             {Flaw: wire.UnknownWord},
	"Look\x00":         {Flaw: wire.UnknownWord},
	"Look up":          {Verb: wire.Look, Flaw: wire.ExtraWord},
	"Take":             {Verb: wire.Take, Flaw: wire.MissingWord},
	"Take egg":         {Verb: wire.Take, Flaw: wire.UnknownObject},
	"Take sibur sibur": {Verb: wire.Take, Object: wire.Sibur, Flaw: wire.ExtraWord},
}

func TestParseCommand(t *testing.T) {
	for line, want := range commands {
		got, _ := wire.ParseCommand([]byte(line))
		equal(t, line, want, got)
	}
}

var replies = map[string]wire.Reply{
	"ok\r":                {Kind: wire.ReplyOK},
	"3":                   {Kind: wire.ReplyNumber, N: 3},
	"10  12":              {Kind: wire.ReplySize, N: 10, M: 12},
	"Current level:4":     {Kind: wire.ReplyLevel, N: 4},
	"eject: 7":            {Kind: wire.ReplyEject, N: 7},
	"message 3,a, b":      {Kind: wire.ReplyMessage, N: 3, Text: []byte("a, b")},
	"[player,,food]":      {Kind: wire.ReplyLook},
	"[ food 1, sibur 2 ]": {Kind: wire.ReplyInventory},
	"message 3":           {},
	"1 2 3":               {},
	"2147483648":          {},
	"OK":                  {},
}

func TestParseReply(t *testing.T) {
	for line, want := range replies {
		equal(t, line, want, wire.ParseReply([]byte(line)))
	}
}

func TestListsTakeAnySpacingAndOrder(t *testing.T) {
	want := []wire.Sight{{Stock: wire.Stock{2}, Players: 1}, {}, {Eggs: 1, Strange: 1}, {Stock: wire.Stock{wire.Sibur: 1}}}
	for _, line := range []string{"[ player food food,, egg gold, sibur ]", "[food player  food , ,gold egg,sibur]\r"} {
		got, _ := wire.ParseLook(nil, []byte(line))
		equal(t, line, want, got)
	}
	stock, ok := wire.ParseInventory([]byte("[sibur  2 ,food 10]"))
	if !ok || stock != (wire.Stock{wire.Food: 10, wire.Sibur: 2}) {
		t.Errorf("got %v, %v", stock, ok)
	}
	for _, line := range []string{"[]", "food 1", "[food 1,]", "[food 1, food 2]", "[food]", "[gold 1]"} {
		if _, ok := wire.ParseInventory([]byte(line)); ok {
			t.Errorf("%q was taken for an inventory", line)
		}
	}
}

var guiLines = map[string]wire.GUILine{
	"pnw #3 1 2 4 5 red":    {Tag: wire.Pnw, Player: 3, At: wire.Point{X: 1, Y: 2}, Facing: wire.West, Level: 5, Text: []byte("red")},
	"bct 0 1 1 2 3 4 5 6 7": {Tag: wire.Bct, At: wire.Point{Y: 1}, Stock: wire.Stock{1, 2, 3, 4, 5, 6, 7}},
	"enw #8 #-1 0 0":        {Tag: wire.Enw, Egg: 8, Player: -1},
	"pic 0 0 2 #4 5 ":       {Tag: wire.Pic, Level: 2, Members: []int{4, 5}, Bare: true},
	"pie 0 0 ok":            {Tag: wire.Pie, Text: []byte("ok")},
	"pdi #1 ppo":            {Tag: wire.Pdi, Player: 1, Extra: []byte("ppo")},
	"pic 0 0 2":             {Tag: wire.Pic, Level: 2, Broken: true},
	"ppo #1 0 0 5":          {Tag: wire.Ppo, Player: 1, Broken: true},
	"pgt #1 7":              {Tag: wire.Pgt, Player: 1, Broken: true},
	"mct":                   {},
	"eht #1":                {},
}

func TestParseGUILine(t *testing.T) {
	var got wire.GUILine
	for line, want := range guiLines {
		got.Parse([]byte(line))
		equal(t, line, want, got)
	}
}

func FuzzParsers(f *testing.F) {
	for line := range commands {
		f.Add([]byte(line))
	}
	for line := range replies {
		f.Add([]byte(line))
	}
	for line := range guiLines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if cmd, text := wire.ParseCommand(line); cmd.Flaw == wire.NoFlaw {
			again, _ := wire.ParseCommand([]byte(cmd.String() + " " + string(text) + " "))
			equal(t, string(line), cmd, again)
		}
		if _, ok := wire.ParseInventory(line); ok && wire.ParseReply(line).Kind != wire.ReplyInventory {
			t.Error("an inventory is not classed as one")
		}
		if sights, ok := wire.ParseLook(nil, line); ok == (len(sights) == 0) {
			t.Errorf("a Look of %d tiles is well formed: %v", len(sights), ok)
		}
		var g wire.GUILine
		if g.Parse(line); g.Resource >= wire.Resources || g.Facing > wire.West {
			t.Errorf("out of range: %+v", g)
		}
		if g.ParseRequest(line); g.Tag > wire.Sst {
			t.Errorf("%v is no request", g.Tag)
		}
	})
}
