package course

import (
	"iter"
	"strings"
	"testing"

	"example.com/rewind/inspect"
)

// Worth yields each rule with its points.
func (c *Course) Worth() iter.Seq2[inspect.Rule, float64] {
	return func(yield func(inspect.Rule, float64) bool) {
		for _, part := range c.parts {
			for _, r := range c.rules[part.Name] {
				if !yield(r, c.worth[r.ID]) {
					return
				}
			}
		}
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add("subject = 2025\n[points]\n\"a.b\" = 1\n[[override]]\nstudent = 'x'\n[students.ada.ai]\nenv = {A = 'b'}\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseFile("course.toml", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "course.toml") {
			t.Errorf("the error does not name the file: %v", err)
		}
		for key, line := range file.lines {
			if line < 1 || line > 1+strings.Count(text, "\n") {
				t.Errorf("%q is on line %d", key, line)
			}
		}
	})
}
