package course_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit"
)

const (
	serverOnly = "parts = ['server']\n"
	// miscounts fails "two", and so leaves "three" untested.
	miscounts = "#!/bin/sh\nprintf 'starts\\none\\ntwo and a half\\nstyle of its own\\n'\n"
)

func TestPointsComeFromSavedResults(t *testing.T) {
	c := newClass(t, map[string]string{"class/ada/server": miscounts})
	c.expectPoints(c.mark(serverOnly)["ada"], report.Points{Earned: 4, Lost: 2, Undecided: 2, Total: 8})
	const override = "[[override]]\nstudent = 'ada'\nreason = 'She asked.'\n"
	for text, want := range map[string]report.Points{
		"untested = 'give'":                                       {Earned: 6, Lost: 2, Total: 8},
		"untested = 'lose'":                                       {Earned: 4, Lost: 4, Total: 8},
		"waive = ['two']":                                         {Earned: 5, Undecided: 3, Total: 8},
		"[points]\nnumbers = 3":                                   {Earned: 3, Lost: 1, Undecided: 1, Total: 5},
		"[points]\ntwo = 10\nstyle = 0.5":                         {Earned: 5, Lost: 10.5, Undecided: 3, Total: 18.5},
		"[points]\nserver = 20":                                   {Earned: 10, Lost: 5, Undecided: 5, Total: 20},
		override + "rule = 'two'\npoints = 1.5":                   {Earned: 5.5, Lost: 0.5, Undecided: 2, Total: 8},
		override + "rule = 'numbers'\npoints = 3":                 {Earned: 5, Lost: 3, Total: 8},
		override + "points = -1":                                  {Earned: 3, Lost: 3, Undecided: 2, Total: 8},
		strings.Replace(override, "ada", "bob", 1) + "points = 1": {Earned: 4, Lost: 2, Undecided: 2, Total: 8},
	} {
		c.expectPoints(c.mark(serverOnly + text)["ada"], want)
		c.expectText(c.log.String(), "keeping the saved results of 1 program", "!testing")
	}
}

func TestAChangeIsTestedAgain(t *testing.T) {
	c := newClass(t, map[string]string{"class/ada/server": miscounts, "class/ada/gui": "#!/bin/sh\necho draws", "class/bob/server": sound})
	c.mark("")
	c.write("class/ada/server", sound)
	c.expectPoints(c.mark("")["ada"], report.Points{Earned: 9, Total: 9})
	c.expectText(c.log.String(), "ada: testing the server", "!bob")
	c.mark("[gui]\nflags = '-v'")
	c.expectText(c.log.String(), "ada: testing the GUI", "!server")
	c.options.Again = true
	c.mark("")
	c.expectText(c.log.String(), "bob: testing the server")
}

// stopper ends a run when a line of progress has these words.
type stopper struct {
	words string
	stop  func()
}

func (s stopper) Write(line []byte) (int, error) {
	if strings.Contains(string(line), s.words) {
		s.stop()
	}
	return len(line), nil
}

func TestOnlyAStoppedRunGoesOnWithoutACourseFile(t *testing.T) {
	c := newClass(t, map[string]string{"class/ada/server": sound, "class/bob/server": sound})
	plain, err := course.New(course.File{}, course.Games(game.Catalog{words{}}))
	c.must(err)
	targets, _ := c.targets()
	ctx, stop := context.WithCancel(t.Context())
	stopping := c.options
	stopping.Jobs, stopping.Log = 1, stopper{"bob: testing", stop}
	if err := plain.Test(ctx, targets, stopping); !errors.Is(err, context.Canceled) {
		t.Fatalf("the stopped run returned %v", err)
	}
	if _, err := course.Join(t.Context(), c.path("all"), []string{c.options.Dir}); err == nil {
		t.Error("a stopped run was joined")
	}
	c.must(plain.Test(t.Context(), targets, c.options))
	c.expectText(c.log.String(), "bob: testing", "!ada")
	c.must(plain.Test(t.Context(), targets, c.options))
	c.expectText(c.log.String(), "ada: testing")
}

func TestBuilds(t *testing.T) {
	for _, sandbox := range []bool{false, true} {
		t.Run(fmt.Sprint("sandbox=", sandbox), func(t *testing.T) {
			c := newClass(t, map[string]string{
				"ada/source":      "#!/bin/sh\necho starts; echo $WORD; echo $1; echo three",
				"ada/build":       "cp source server",
				"class/bob/build": "echo compiling; echo 'a.c:1: error: no x' >&2; echo 'a.c:2: error: no y'; exit 2",
				"class/bob/gui":   "#!/bin/sh\necho draws",
				"class/cy/source": sound,
				"class/dee/build": "exec sleep 600",
				"class/eve.zip":   "This is no archive.",
			})
			c.must(exec.Command("tar", "-C", c.dir, "-czf", c.path("class/ada.tar.gz"), "ada").Run())
			c.options.Sandbox = sandbox
			const text = "[server]\nbuild = 'sh build'\nflags = 'two'\nenv = {WORD = 'one'}\n" +
				"[students.cy.server]\nbuild = 'mkdir bin; cp source bin/s'\ncommand = 'bin/s'\n"
			slow := c.path("class/dee")
			c.must(os.Rename(slow, c.path("dee")))
			students := c.mark(text)
			c.expectPoints(students["ada"], report.Points{Earned: 8, Undecided: 1, Total: 9})
			c.expectPoints(students["bob"], report.Points{Earned: 1, Undecided: 8, Total: 9})
			c.expectPoints(students["cy"], report.Points{Earned: 8, Undecided: 1, Total: 9})
			c.expectText(c.read("marks/bob/report.html"), "exit status 2", "error: no x", "error: no y", "!compiling")
			c.expectText(c.read("marks/ada/report.html"), "./gui does not exist", "WORD=one ./server two", "sh build", students["ada"].Parts[0].Run.ProgramHash)
			c.expectText(c.read("marks/eve/report.html"), "Not graded", "not a valid zip file")
			c.expectText(c.read("marks/marks.csv"), "\nbob,1,0,8,9,not graded,1,", "\neve,not graded,")
			if _, err := os.Stat(c.path("class/cy/bin")); err == nil {
				t.Error("the build changed the student's own folder")
			}
			c.must(errors.Join(os.RemoveAll(c.path("class")), os.Mkdir(c.path("class"), 0o700), os.Rename(c.path("dee"), slow)))
			c.mark(text + "[limits]\nbuild_minutes = 0.02")
			c.expectText(c.read("marks/dee/report.html"), "not graded")
		})
	}
}

func TestAHostileProgramLosesOnlyItsOwnMarks(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	c := newClass(t, map[string]string{
		"class/ada/server":    sound,
		"class/forks/server":  "#!/bin/sh\nwhile :; do sleep 600 & done",
		"class/fills/server":  "#!/bin/sh\ncat /dev/zero > big || exit 3",
		"class/builds/server": sound,
	})
	port := listener.Addr().(*net.TCPAddr).Port
	c.write("class/spies/server", fmt.Sprintf("#!/bin/bash\nsh ../ada/server; sh %s; cat %s; touch %s; echo > /dev/tcp/127.0.0.1/%d && echo starts",
		c.path("class/ada/server"), c.path("course.toml"), c.path("marks/planted"), port))
	c.options.Sandbox = true
	students := c.mark(serverOnly + "[limits]\nprocesses = 40\ndisk_mb = 8\n[students.builds]\nbuild = 'cat /dev/zero > big'")
	for name, s := range students {
		if want := map[bool]float64{true: 8}[name == "ada"]; s.Mark.Earned != want {
			t.Errorf("%s has %v points, want %v", name, s.Mark.Earned, want)
		}
	}
	c.expectText(c.read("marks/forks/report.html"), "more than 40 processes")
	c.expectText(c.read("marks/spies/report.html"), "!disk_mb")
	if _, err := os.Stat(c.path("marks/planted")); err == nil {
		t.Error("a program wrote into the output folder")
	}
}

func TestAStudentsPageShowsOnlyTheirResultsAsText(t *testing.T) {
	const name, line = `<img src=x onerror=alert(1)>`, `<script>document.title="lost"</script><u>`
	c := newClass(t, map[string]string{
		"class/" + name + "/server": "#!/bin/sh\necho starts; echo 'one " + line + "'; echo two, no",
		"class/" + name + "/gui":    "#!/bin/sh\necho '" + line + "'",
		"class/zoe/server":          sound,
	})
	s := c.mark("title = '<u>Course'\n[[override]]\nstudent = 'zoe'\npoints = 1\nreason = 'A private reason.'")[name]
	page := c.read("marks/" + s.Folder + "/report.html")
	c.expectText(page, "!zoe", "!private")
	const script = `return document.querySelectorAll("img, u").length + " tags; " +
		[...document.querySelectorAll("article h3, h1")].map(h => h.firstChild.textContent).join("|") + document.body.textContent`
	withoutPolicy := func(page string) []byte { return []byte(strings.Replace(page, "Content-Security-Policy", "", 1)) }
	// The rule "two" comes first, because it also left "three" untested.
	c.expectText(testkit.Browse(t, withoutPolicy(page), script), "0 tags; "+name+"|two |one ", line, "rewind grade --game words ./server --only counting")
	c.expectText(testkit.Browse(t, withoutPolicy(c.read("marks/report.html")), script), "0 tags; <u>Course", name, line)
}
