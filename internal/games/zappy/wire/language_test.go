package wire_test

import (
	"testing"

	"example.com/rewind/internal/games/zappy/wire"
)

func TestLinesAreTranslated(t *testing.T) {
	for line, want := range map[string]string{
		"avance": "Forward", "prend nourriture": "Take food", " pose  sibur\r": " Set  sibur\r", "put food": "Set food",
		"broadcast prend nourriture": "Broadcast prend nourriture", "see": "Look", "Look": "Look", "voirx": "voirx", "": "",
	} {
		if got := string(wire.AnyCommand([]byte(line))); got != want {
			t.Errorf("the command %q is %q, want %q", line, got, want)
		}
	}
	for line, want := range map[string]string{
		"BIENVENUE": "WELCOME", "mort": "dead", "death": "dead", "mortel": "mortel", "elevation in progress": "Elevation underway",
		"niveau actuel : 2": "Current level: 2", "current level: 3": "Current level: 3", "deplacement 5": "eject: 5", "moving on": "moving on",
		"{joueur nourriture,, sibur}": "[player food,, sibur]", "{food 9, sibur 0}": "[food 9, sibur 0]", "[joueur]": "[player]",
		"message 3,joueur mort": "message 3,joueur mort", "ok": "ok", "": "",
	} {
		if got := string(wire.AnyReply([]byte(line))); got != want {
			t.Errorf("the reply %q is %q, want %q", line, got, want)
		}
	}
}

func FuzzLanguage(f *testing.F) {
	f.Add([]byte("niveau actuel : 2"))
	f.Add([]byte("\tprend nourriture\r"))
	f.Fuzz(func(t *testing.T, line []byte) {
		wire.AnyReply(line)
		for l := range wire.Languages {
			if cmd, _ := wire.ParseCommand(l.Command(line)); l.VerbOf(line) != wire.NoVerb && cmd.Verb != l.VerbOf(line) {
				t.Errorf("in %s the verb is %s, and once translated it is %s", l, l.VerbOf(line), cmd.Verb)
			}
		}
	})
}
