package safetext_test

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"example.com/rewind/internal/safetext"
)

func TestLineLeavesOnlyVisibleText(t *testing.T) {
	for text, want := range map[string]string{
		"héllo → 世界":        "héllo → 世界",
		"\x1b[2J\r\n\a":     `\x1b[2J\x0d\x0a\x07`,
		"\u009b31m\xff":     `\xc2\x9b31m\xff`,
		"evil\u202egnp.exe": `evil\xe2\x80\xaegnp.exe`,
	} {
		if got := safetext.Line(text); got != want {
			t.Errorf("%q becomes %s, want %s", text, got, want)
		}
	}
	if got := safetext.Clip(strings.Repeat("é", 100), 3); got != "ééé…" {
		t.Errorf("Clip gives %s", got)
	}
}

func TestAShellReadsAWordBackAsItWas(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	for _, text := range []string{"game.rwd", "", "my game's $HOME `id` *.rwd", "a\\b'\n\x1b"} {
		if got, err := exec.Command(bash, "-c", "printf %s "+safetext.Word(text)).Output(); err != nil || string(got) != text {
			t.Errorf("%s reads as %q, %v", safetext.Word(text), got, err)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("\x1b]0;title\a\xc2")
	f.Fuzz(func(t *testing.T, text string) {
		if safe := safetext.Line(text) + safetext.Clip(text, 5); !utf8.ValidString(safe) || strings.ContainsFunc(safe, unicode.IsControl) {
			t.Errorf("%q becomes %q", text, safe)
		}
	})
}
