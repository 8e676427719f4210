package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gamma/exam"
	"example.com/rewind/internal/grade"
)

// TestMain runs the program if the test binary has its name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "gamma" {
		main()
	}
	os.Exit(m.Run())
}

func TestItPassesEveryRuleOfTheCourse(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has terminals for grading")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "gamma")
	if err := os.Symlink(self, program); err != nil {
		t.Fatal(err)
	}
	results, err := grade.Run(t.Context(), exam.Suite(), []grade.Target{{Name: "ours", Program: program}}, grade.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results[0].Rules {
		if r.Verdict != inspect.Pass {
			t.Errorf("%s is %s: %s %+v", r.ID, r.Verdict, r.Reason, r.Findings)
		}
	}
}
