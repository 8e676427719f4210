package course_test

import (
	"strings"
	"testing"

	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
)

func TestAMistakeGetsItsLineAndCause(t *testing.T) {
	c := newClass(t, nil)
	const override = "[[override]]\nstudent = 'a'\npoints = 1\nreason = 'r'\n\n[[override]]\n"
	for text, want := range map[string]string{
		"\ntitel = 'x'":                         `:2: there is no setting "titel"`,
		"[server]\nbuild = 'x'\nsubject = 2025": `:3: there is no setting "server.subject"`,
		"\n\nbuild = make":                      ":3: ",
		"subject = '2025'":                      ":1: subject must be a whole number",
		"build = 3":                             ":1: build must be a text in quotes",
		"waive = 'one'":                         ":1: waive must be a list of texts",
		"[points]\none = '1'":                   ":2: points.one must be a number",
		"\nsubject = 1999":                      ":2: that year is not known",
		"game = 'chess'":                        `:1: the game "chess" cannot be graded; these can: words`,
		"parts = ['ai']":                        ":1: parts must list one or more of these: server, gui",
		"\n[ai]\ngames = 2":                     ":2: Words has no [ai]",
		"untested = 'zero'":                     `:1: untested must be "undecided", "give" or "lose"`,
		"\nwaive = ['thre']":                    `:2: there is no rule "thre"; these have a similar name: three`,
		"[points]\none = 1\nfour = 2":           `:3: there is no rule or group "four"`,
		"points.one = -1":                       ":1: one must be from 0 to",
		"points = {one = nan}":                  ":1: one must be from 0 to",
		"[points]\none = 1\none = 2":            ":3: ",
		"[limits]\nmemory_mb = -5":              ":2: memory_mb must be from 0",
		"[limits]\nshow = ['here']":             ":2: show lists full paths",
		"[students.ada.server]\ncommand = ''":   ":2: the command is empty",
		"[gui]\nflags = '\"open'":               ":2: cannot split",
		"[env]\n'A=B' = 'c'":                    `:2: "A=B" cannot be a variable`,
		override + "student = 'a'\npoints = 1":  ":6: an override needs a student, points and a reason",
		override + "student = 'a'\nreason = 'r'\nrule = 'one'\npoints = 3": ":10: one is worth 2 points",
		override + "student = 'a'\nreason = 'r'\nrule = 'six'\npoints = 1": `:9: there is no rule or group "six"`,
		"a\x00": "NUL bytes",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := c.course(saved); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "course.toml") {
				t.Errorf("%q gives the error %v, want %q", saved, err, want)
			}
		}
	}
}

// The file that --init writes must be valid, and must give points to every required rule.
func TestExampleOfEveryGame(t *testing.T) {
	all := course.Games(append(games.Catalog(), words{}))
	for _, g := range all {
		c := newClass(t, nil)
		var plain course.File
		plain.Set(g.Info().Name, 0)
		rules, err := course.New(plain, all)
		c.must(err)
		var text strings.Builder
		c.must(rules.WriteExample(&text))
		// The examples in the comments must be right too.
		tail := text.String()[strings.Index(text.String(), "# [students"):]
		for _, line := range strings.Split(tail, "\n") {
			if strings.Contains(line, " = ") || strings.HasPrefix(line, "# [") {
				text.WriteString(line[2:] + "\n")
			}
		}
		c.write("course.toml", text.String())
		file, err := course.ReadFile(c.path("course.toml"))
		c.must(err)
		rules, err = course.New(file, all)
		c.must(err)
		for r, worth := range rules.Worth() {
			if (r.Authority == inspect.Must) != (worth > 0) {
				t.Errorf("%s: the %s rule %s is worth %v", g.Info().Name, r.Authority, r.ID, worth)
			}
		}
	}
}
