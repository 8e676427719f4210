package inspect

import (
	stdcmp "cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
)

// A Tree is a copy of a state, or of a part of it, which later steps do not change.
type Tree struct {
	Key      string
	Value    game.Value
	Children []Tree

	sum uint64 // A hash of the value and everything under it.
}

var treeSeed = maphash.MakeSeed()

// Copy copies a node and everything under it.
func Copy(node game.Node) Tree {
	var t Tree
	if node != nil {
		t.Value = node.Value()
	}
	t.sum = maphash.Comparable(treeSeed, t.Value)
	if t.Value.Kind != game.Branch {
		return t
	}
	keys := node.Keys()
	t.Children = make([]Tree, 0, len(keys))
	for _, key := range keys {
		if child := Copy(node.Child(key)); child.Value.Kind != game.Absent {
			child.Key = key
			t.Children = append(t.Children, child)
			t.sum = maphash.Comparable(treeSeed, [3]uint64{t.sum, maphash.String(treeSeed, key), child.sum})
		}
	}
	return t
}

// A Change is one path whose value differs between two states.
type Change struct {
	Path string     `json:"path"`
	Old  game.Value `json:"old"`
	New  game.Value `json:"new"`
}

// String shows the change as one line that is safe on a terminal.
func (c Change) String() string {
	return fmt.Sprintf("%s: %v → %v", safetext.Line(c.Path), c.Old, c.New)
}

// Diff lists the leaves that differ between two trees, in order of path. The
// paths begin with prefix, which is where the trees were copied from.
func Diff(prefix string, before, after Tree) []Change {
	r := &reporter{path: []string{prefix}}
	cmp.Equal(before, after, cmp.Reporter(r),
		cmp.FilterValues(func(a, b Tree) bool { return a.sum == b.sum }, cmp.Ignore()),
		cmp.Transformer("Open", Tree.open))
	slices.SortFunc(r.changes, func(a, b Change) int { return comparePaths(a.Path, b.Path) })
	return r.changes
}

// An opened value is a tree in the form that package cmp compares key by key.
type opened struct {
	Leaf     leaf
	Children map[string]Tree
}

// A leaf is a value that package cmp compares as a whole. A branch has no leaf.
type leaf game.Value

func (l leaf) Equal(other leaf) bool { return l == other }

func (t Tree) open() opened {
	o := opened{Children: make(map[string]Tree, len(t.Children))}
	if t.Value.Kind != game.Branch {
		o.Leaf = leaf(t.Value)
	}
	for _, child := range t.Children {
		o.Children[child.Key] = child
	}
	return o
}

// A reporter converts the differences that package cmp finds into Changes.
type reporter struct {
	steps   []cmp.PathStep
	path    []string // The state path at each depth.
	changes []Change
}

func (r *reporter) PushStep(step cmp.PathStep) {
	path := r.path[len(r.path)-1]
	if index, ok := step.(cmp.MapIndex); ok {
		path = join(path, index.Key().String())
	}
	r.steps, r.path = append(r.steps, step), append(r.path, path)
}

func (r *reporter) PopStep() { r.steps, r.path = r.steps[:len(r.steps)-1], r.path[:len(r.path)-1] }

func (r *reporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	path := r.path[len(r.path)-1]
	switch before, after := r.steps[len(r.steps)-1].Values(); {
	case !before.IsValid():
		tree, _ := after.Interface().(Tree)
		tree.Leaves(path, func(path string, v game.Value) { r.changes = append(r.changes, Change{Path: path, New: v}) })
	case !after.IsValid():
		tree, _ := before.Interface().(Tree)
		tree.Leaves(path, func(path string, v game.Value) { r.changes = append(r.changes, Change{Path: path, Old: v}) })
	default:
		was, _ := before.Interface().(leaf)
		is, _ := after.Interface().(leaf)
		r.changes = append(r.changes, Change{path, game.Value(was), game.Value(is)})
	}
}

// Leaves calls visit for each value in the tree. The given path is the path of the
// tree itself.
func (t Tree) Leaves(path string, visit func(path string, v game.Value)) {
	if t.Value.Kind != game.Branch {
		visit(path, t.Value)
	}
	for _, child := range t.Children {
		child.Leaves(join(path, child.Key), visit)
	}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// comparePaths orders paths as text, except that it puts 9 before 10.
func comparePaths(a, b string) int {
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		m, n := digits(a), digits(b)
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if order := stdcmp.Or(stdcmp.Compare(m, n), strings.Compare(a[:m], b[:n])); order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return stdcmp.Compare(len(a), len(b))
}

// Lookup finds a path in a machine's state. If the path is wrong, the error lists the
// valid keys.
func Lookup(m game.Machine, path string) (game.Node, error) {
	node, walked := m.State(), ""
	if path == "" {
		return node, nil
	}
	for key := range strings.SplitSeq(path, ".") {
		child := node.Child(key)
		if child == nil {
			return nil, noSuchKey(node, walked, key)
		}
		node, walked = child, join(walked, key)
	}
	return node, nil
}

func noSuchKey(parent game.Node, path, key string) error {
	const shown = 16
	err := fmt.Errorf("there is no %q in %s", safetext.Clip(key, 40), stdcmp.Or(safetext.Clip(path, 80), "the state"))
	keys := parent.Keys()
	if len(keys) > shown {
		keys = append(keys[:4:4], "…")
	}
	if len(keys) == 0 {
		return err
	}
	return fmt.Errorf("%w, which has %s", err, safetext.Line(strings.Join(keys, " ")))
}
