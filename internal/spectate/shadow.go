package spectate

import (
	"slices"

	"example.com/rewind/game"
)

// A shadow remembers what one node of a view held at the last reading.
type shadow struct {
	node  game.Node
	value game.Value
	keys  []string
	kids  []shadow // One for each key.
}

// update reads the node again and appends the lines that tell the difference.
// It does not look inside the children named in skip.
func (s *shadow) update(dst, path []byte, skip []string) []byte {
	var value game.Value
	if s.node != nil {
		value = s.node.Value()
	}
	if value != s.value && len(path) > 0 {
		dst = appendChange(dst, path, value)
	}
	if s.value = value; value.Kind != game.Branch {
		s.keys, s.kids = nil, nil
		return dst
	}
	if keys := s.node.Keys(); !slices.Equal(keys, s.keys) {
		dst = s.rekey(dst, path, keys)
	}
	for i, key := range s.keys {
		if !slices.Contains(skip, key) {
			dst = s.kids[i].update(dst, appendKey(path, key), nil)
		}
	}
	return dst
}

// rekey adopts a new list of children, and appends a line for each that is gone.
func (s *shadow) rekey(dst, path []byte, keys []string) []byte {
	old := make(map[string]shadow, len(s.keys))
	for i, key := range s.keys {
		old[key] = s.kids[i]
	}
	kids := make([]shadow, len(keys))
	for i, key := range keys {
		kid, ok := old[key]
		if !ok {
			kid.node = s.node.Child(key)
		}
		kids[i] = kid
		delete(old, key)
	}
	for _, key := range s.keys {
		if kid, gone := old[key]; gone && kid.value.Kind != game.Absent {
			dst = appendChange(dst, appendKey(path, key), game.Value{})
		}
	}
	s.keys, s.kids = slices.Clone(keys), kids
	return dst
}

// appendTree appends the lines that build all that is under a node.
func appendTree(dst, path []byte, node game.Node) []byte {
	for _, key := range node.Keys() {
		child := node.Child(key)
		if child == nil {
			continue
		}
		below := appendKey(path, key)
		value := child.Value()
		if value.Kind != game.Absent {
			dst = appendChange(dst, below, value)
		}
		if value.Kind == game.Branch {
			dst = appendTree(dst, below, child)
		}
	}
	return dst
}
