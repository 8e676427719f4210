// Package testkit lets tests find other people's test data, which is no part
// of the project. It is looked for in $REWIND_DATA, else in ../shared/data
// beside the checkout.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Root returns the folder that holds the project's go.mod.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run inside the checkout")
	return ""
}

// Path returns the path of a file or folder of outside data, such as
// "zappy/reference". It skips the test if that is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	data := os.Getenv("REWIND_DATA")
	if data == "" {
		data = filepath.Join(filepath.Dir(Root(tb)), "shared", "data")
	}
	path := filepath.Join(data, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("the outside test data %s is absent; set REWIND_DATA to its folder", name)
	}
	return path
}
