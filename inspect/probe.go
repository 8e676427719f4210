package inspect

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A probe finds the changes under a node. It keeps the values that it saw last, and
// looks up each child only once.
type probe struct {
	node     game.Node
	tracker  func([]game.Event) bool // Nil unless the node is a [game.Tracker].
	parent   *probe
	key      string // Under its parent. For the top probe, the whole path.
	value    game.Value
	keys     []string
	children []*probe
}

// A reading is one pass of a probe over its nodes.
type reading struct {
	events  []game.Event
	all     bool      // Every node is read, whatever its tracker says.
	changes *[]Change // If not nil, the changed values are added here.
}

// newProbe returns a probe that has seen the present values.
func newProbe(path string, node game.Node) *probe {
	p := emptyProbe(nil, path, node)
	p.catchUp()
	return p
}

func emptyProbe(parent *probe, key string, node game.Node) *probe {
	p := &probe{node: node, parent: parent, key: key}
	if t, ok := node.(game.Tracker); ok {
		p.tracker = t.Track()
	}
	return p
}

// catchUp reads the present values, after the cursor has jumped.
func (p *probe) catchUp() { p.read(&reading{all: true}) }

// changedBy reports whether the step has changed anything. It must be called after each
// step. If changes is not nil, it adds the changed values to it.
func (p *probe) changedBy(s *replay.Step, changes *[]Change) bool {
	return p.read(&reading{events: s.Output.Events, all: s.Lost || s.Output.Mute || s.Panic != "", changes: changes})
}

func (p *probe) read(r *reading) (changed bool) {
	if p.node == nil || p.tracker != nil && !p.tracker(r.events) && !r.all {
		return false
	}
	changed = p.set(p.node.Value(), r)
	if p.value.Kind != game.Branch {
		if len(p.keys) > 0 {
			p.setKeys(nil, r)
		}
		return changed
	}
	if keys := p.node.Keys(); !slices.Equal(keys, p.keys) {
		p.setKeys(keys, r)
		return true
	}
	for _, child := range p.children {
		changed = child.read(r) || changed
	}
	return changed
}

// set notes the node's value, and reports whether it has changed.
func (p *probe) set(value game.Value, r *reading) bool {
	if value == p.value {
		return false
	}
	if was, is := leafOf(p.value), leafOf(value); r.changes != nil && was != is {
		*r.changes = append(*r.changes, Change{p.path(), was, is})
	}
	p.value = value
	return true
}

// leafOf returns a value as a [Change] shows it: a branch has none of its own.
func leafOf(v game.Value) game.Value {
	if v.Kind == game.Branch {
		return game.Value{}
	}
	return v
}

// setKeys changes the list of children, and reads them all.
func (p *probe) setKeys(keys []string, r *reading) {
	var old map[string]*probe
	if len(p.children) > 0 {
		old = make(map[string]*probe, len(p.children))
	}
	for _, child := range p.children {
		old[child.key] = child
	}
	p.keys, p.children = slices.Clone(keys), make([]*probe, len(keys))
	whole := reading{events: r.events, all: true, changes: r.changes}
	for i, key := range keys {
		if p.children[i] = old[key]; p.children[i] != nil {
			delete(old, key)
			p.children[i].read(r)
		} else {
			p.children[i] = emptyProbe(p, key, p.node.Child(key))
			p.children[i].read(&whole)
		}
	}
	for _, gone := range old {
		gone.set(game.Value{}, r)
		gone.setKeys(nil, r)
	}
}

func (p *probe) path() string {
	if p.parent == nil {
		return p.key
	}
	return join(p.parent.path(), p.key)
}
