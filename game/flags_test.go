package game

import (
	"flag"
	"slices"
	"strings"
	"testing"
)

type list []string

func (l *list) Set(s string) error { *l = append(*l, s); return nil }
func (*list) String() string       { return "" }
func (*list) IsList() bool         { return true }

func TestListFlagsTakeTheWordsUpToTheNextFlag(t *testing.T) {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	fs.Var(new(list), "n", "")
	fs.Int("c", 0, "")
	got := expandLists(fs, strings.Fields("-c 1 -n a b c -c 2 stray"))
	if want := strings.Fields("-c 1 -n a -n b -n c -c 2 stray"); !slices.Equal(got, want) {
		t.Errorf("the arguments become %q", got)
	}
}
