package spectate

import (
	"cmp"
	"errors"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// A tree is a view rebuilt from a stream. Keys stay in order of arrival.
type tree struct {
	root    entry
	size    int // Entries below the root.
	arrived int64
}

type entry struct {
	value game.Value
	order int64
	kids  map[string]*entry
}

func newTree() tree { return tree{root: entry{value: game.Value{Kind: game.Branch}}} }

func (t *tree) find(path []string) *entry {
	e := &t.root
	for _, key := range path {
		if e = e.kids[key]; e == nil {
			return nil
		}
	}
	return e
}

// put gives a path, which is not empty, a value; an absent one deletes it. It
// reports false if the tree is full.
func (t *tree) put(path []string, value game.Value) bool {
	if value.Kind == game.Absent {
		last := len(path) - 1
		if e := t.find(path); e != nil {
			t.size -= 1 + e.count()
			delete(t.find(path[:last]).kids, path[last])
		}
		return true
	}
	e := &t.root
	for _, key := range path {
		if e.kids[key] == nil && t.size >= maxPaths {
			return false
		}
		e = t.child(e, key)
	}
	if e.value = value; value.Kind != game.Branch {
		t.size -= e.count()
		e.kids = nil
	}
	return true
}

// child returns the entry under key, which it makes if need be.
func (t *tree) child(e *entry, key string) *entry {
	kid := e.kids[key]
	if kid == nil {
		if e.kids == nil {
			e.value, e.kids = game.Value{Kind: game.Branch}, map[string]*entry{}
		}
		t.size++
		t.arrived++
		kid = &entry{order: t.arrived}
		e.kids[key] = kid
	}
	return kid
}

func (e *entry) count() int {
	n := len(e.kids)
	for _, kid := range e.kids {
		n += kid.count()
	}
	return n
}

func (e *entry) keys() []string {
	type ordered struct {
		key   string
		order int64
	}
	kids := make([]ordered, 0, len(e.kids))
	for key, kid := range e.kids {
		kids = append(kids, ordered{key, kid.order})
	}
	slices.SortFunc(kids, func(a, b ordered) int { return cmp.Compare(a.order, b.order) })
	keys := make([]string, len(kids))
	for i, kid := range kids {
		keys[i] = kid.key
	}
	return keys
}

func (e *entry) snapshot(dst []byte) []byte {
	dst = snap.Len(dst, len(e.kids))
	for _, key := range e.keys() {
		kid := e.kids[key]
		dst = snap.Int(snap.Text(dst, key), kid.value.Kind)
		switch kid.value.Kind {
		case game.Branch:
			dst = kid.snapshot(dst)
		case game.Text:
			dst = snap.Text(dst, kid.value.Text)
		default:
			dst = snap.Int(dst, kid.value.Int)
		}
	}
	return dst
}

func (t *tree) restore(r *snap.Reader, e *entry, depth int) {
	for n := r.Len(); n > 0 && r.Err() == nil; n-- {
		if depth >= maxDepth || t.size >= maxPaths {
			r.Fail(errors.New("the view is too deep or too large"))
			return
		}
		kid := t.child(e, r.Text())
		kid.value = game.Value{Kind: game.ValueKind(r.Range(int(game.Unknown), int(game.Flag)))}
		switch kid.value.Kind {
		case game.Branch:
			t.restore(r, kid, depth+1)
		case game.Text:
			kid.value.Text = r.Text()
		default:
			kid.value.Int = r.Int64()
		}
	}
}

// A handle is the live node for one path of a tree.
type handle struct {
	tree *tree
	path []string
}

func (h handle) Value() game.Value {
	if e := h.tree.find(h.path); e != nil {
		return e.value
	}
	return game.Value{}
}

func (h handle) Keys() []string {
	if e := h.tree.find(h.path); e != nil {
		return e.keys()
	}
	return nil
}

func (h handle) Child(key string) game.Node {
	return handle{h.tree, append(slices.Clip(h.path), key)}
}
