package viewer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxRecent = 8

// A Bookmark is a step that somebody marked.
type Bookmark struct {
	Step   int64   `json:"step"`
	Moment float64 `json:"moment"`
	Text   string  `json:"text,omitempty"`
}

// Prefs are the window's memory.
type Prefs struct {
	Light     bool                  `json:"light,omitempty"`
	Recent    []string              `json:"recent,omitempty"` // Files, newest first.
	Address   string                `json:"address,omitempty"`
	Bookmarks map[string][]Bookmark `json:"bookmarks,omitempty"` // By recording.
}

// A Store is the file that holds them. "" keeps nothing.
type Store string

// UserStore returns the store in the user's configuration folder.
func UserStore() Store {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return Store(filepath.Join(dir, "rewind", "window.json"))
}

// Load returns what is stored; a missing or broken file gives the defaults.
func (s Store) Load() Prefs {
	p, _ := s.read()
	return p
}

func (s Store) read() (p Prefs, broken bool) {
	data, err := os.ReadFile(string(s))
	if err != nil || json.Unmarshal(data, &p) != nil {
		p, broken = Prefs{}, !errors.Is(err, fs.ErrNotExist)
	}
	if p.Bookmarks == nil {
		p.Bookmarks = map[string][]Bookmark{}
	}
	return p, broken
}

// Update changes the file. It reads it anew, since other windows write it too,
// and sets a broken one aside rather than lose its bookmarks.
func (s Store) Update(change func(p *Prefs)) error {
	if s == "" {
		return nil
	}
	p, broken := s.read()
	if broken {
		if err := os.Rename(string(s), string(s)+".broken"); err != nil {
			return err
		}
	}
	change(&p)
	data, err := json.MarshalIndent(p, "", "\t")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o750); err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(string(s)), "window-*.json")
	if err != nil {
		return err
	}
	_, err = fresh.Write(data)
	if err = errors.Join(err, fresh.Close()); err != nil {
		return errors.Join(err, os.Remove(fresh.Name()))
	}
	return os.Rename(fresh.Name(), string(s))
}

// Opened puts a file first among the recent ones.
func (p *Prefs) Opened(path string) {
	p.Recent = append([]string{path}, slices.DeleteFunc(p.Recent, func(old string) bool { return old == path })...)
	p.Recent = p.Recent[:min(len(p.Recent), maxRecent)]
}
