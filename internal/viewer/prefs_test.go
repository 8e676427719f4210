package viewer

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestRecentFilesAreFewAndNewestFirst(t *testing.T) {
	store := Store(filepath.Join(t.TempDir(), "new", "window.json"))
	for i := range 20 {
		if err := store.Update(func(p *Prefs) { p.Opened(fmt.Sprint(i % 11)) }); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(store.Load().Recent); got != "[8 7 6 5 4 3 2 1]" {
		t.Errorf("got %s", got)
	}
}

func TestABrokenFileIsSetAside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "window.json")
	if err := os.WriteFile(path, []byte(`{"bookmarks": {`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Store(path).Update(func(p *Prefs) { p.Light = true }); err != nil || !Store(path).Load().Light {
		t.Fatalf("the change was not stored: %v", err)
	}
	if old, err := os.ReadFile(path + ".broken"); err != nil || string(old) != `{"bookmarks": {` {
		t.Errorf("the old file is %q, %v", old, err)
	}
}
