package launch

import (
	"strings"
	"testing"
)

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]Request{
		"rewind-gui":                             {},
		"rewind-gui game.rwd --at 12 --room a":   {File: "game.rwd", At: "12", Room: "a"},
		"rewind-gui game.rwd --failure 0":        {File: "game.rwd", At: "step:0", Cause: true},
		"rewind-gui --theme=light -- -odd:name":  {File: "-odd:name", Theme: "light"},
		"rewind-gui [::1]:5001 --play ada":       {Seat: Seat{Address: "[::1]:5001", Player: "ada"}},
		"rewind-gui a --failure 010":             {File: "a", At: "step:10", Cause: true},
		"rewind-gui a --failure 0x10":            {File: "a", At: "step:16", Cause: true},
		"zappy_gui -p4242 -hthere":               {Seat: Seat{Address: "there:4242"}},
		"zappy_gui -p 04242 -h -size":            {Seat: Seat{Address: "-size:4242"}},
		"zappy_gui --p 1 --h=a -theme light":     {Seat: Seat{Address: "a:1"}, Theme: "light"},
		"zappy_gui -p=1 -scale=2 -size 1280x800": {Seat: Seat{Address: "localhost:1"}, Scale: 2, SizeGiven: true},
		"zappy_gui -p 4242":                      {Seat: Seat{Address: "localhost:4242"}},
		"zappy_gui -h ::1 -p 5000 --theme light": {Seat: Seat{Address: "[::1]:5000"}, Theme: "light"},
	} {
		want.Width, want.Height = 1280, 800
		if got, err := parse(line); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"rewind-gui a b": "one game at a time", "rewind-gui a --at soon": "not a moment", "rewind-gui --at 3": "need a FILE",
		"rewind-gui a --play ada": "HOST:PORT", "rewind-gui --size 9x9": "sides from", "rewind-gui -h": "help",
		"zappy_gui": "-p is missing", "zappy_gui -p 42x": "from 1 to 65535", "zappy_gui -p 1 -h": "needs an argument",
		"zappy_gui -version": "version was", "zappy_gui help": "help was", "zappy_gui -help": "help", "zappy_gui --help": "help", "zappy_gui -p 1 extra": "unexpected",
	} {
		if _, err := parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func parse(line string) (Request, error) {
	words := strings.Fields(line)
	if words[0] == "zappy_gui" {
		return ParsePortAndHost(words[1:])
	}
	return Parse(words[1:])
}

func FuzzParse(f *testing.F) {
	f.Add("x.rwd --at step:4 --size 800x600")
	f.Add("-p 4242 -h there")
	f.Fuzz(func(t *testing.T, line string) {
		for _, program := range []string{"rewind-gui ", "zappy_gui "} {
			if r, err := parse(program + line); err == nil && (r.Width < 400 || r.File != "" && r.Seat.Address != "") {
				t.Errorf("%q gave %+v", line, r)
			}
		}
	})
}
