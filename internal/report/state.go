package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

const (
	foldFrom  = 60  // In an overview, a branch with this many children is not expanded.
	lineWidth = 150 // A branch that fits is printed on one line.
)

// Where names the cursor's moment: "time unit 4312, step:90210".
func Where(c *replay.Cursor) string {
	if c.At() < 0 {
		return "before the first step"
	}
	if rec := c.Recording(); !rec.Header().Untimed {
		return fmt.Sprintf("%s %d, step:%d", rec.Game().Info().Turn, c.Turn(), c.At())
	}
	return fmt.Sprint("step:", c.At())
}

// Find copies the part of the cursor's state that is at path, which must exist now.
func Find(c *replay.Cursor, path string) (inspect.Tree, error) {
	node, err := inspect.Lookup(c.Machine(), path)
	if err != nil {
		return inspect.Tree{}, err
	}
	if node.Value().Kind == game.Absent {
		return inspect.Tree{}, fmt.Errorf("there is no %s at %s", safetext.Clip(path, 80), Where(c))
	}
	return inspect.Copy(node), nil
}

// State prints a tree that was found at path. If it prints the whole state, it does
// not expand large branches.
func State(out io.Writer, path string, tree inspect.Tree) {
	if path != "" {
		printTree(out, "", safetext.Line(path), tree)
		return
	}
	for _, child := range tree.Children {
		if key := safetext.Line(child.Key); len(child.Children) >= foldFrom {
			fmt.Fprintf(out, "%s: %s entries; ask for %s, or for one such as %s.%s\n",
				key, Number(len(child.Children)), key, key, safetext.Line(child.Children[0].Key))
		} else {
			printTree(out, "", key, child)
		}
	}
}

func printTree(out io.Writer, indent, key string, tree inspect.Tree) {
	nested := slices.ContainsFunc(tree.Children, func(t inspect.Tree) bool { return len(t.Children) > 0 })
	if !nested {
		if line := inline(tree); len(tree.Children) == 0 || len(line) <= lineWidth {
			fmt.Fprintf(out, "%s%s: %s\n", indent, key, line)
			return
		}
	}
	fmt.Fprintf(out, "%s%s:\n", indent, key)
	for _, child := range tree.Children {
		printTree(out, indent+"  ", safetext.Line(child.Key), child)
	}
}

func inline(tree inspect.Tree) string {
	if tree.Value.Kind != game.Branch {
		return tree.Value.String()
	}
	parts := make([]string, len(tree.Children))
	for i, child := range tree.Children {
		parts[i] = safetext.Line(child.Key) + ": " + inline(child)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// A Document is a tree that marshals as nested JSON objects, with its keys in order.
type Document inspect.Tree

// MarshalJSON implements [json.Marshaler].
func (d Document) MarshalJSON() ([]byte, error) {
	var buf bytes.Buffer
	err := writeJSON(&buf, inspect.Tree(d))
	return buf.Bytes(), err
}

func writeJSON(buf *bytes.Buffer, tree inspect.Tree) error {
	if tree.Value.Kind != game.Branch {
		return json.NewEncoder(buf).Encode(tree.Value)
	}
	buf.WriteByte('{')
	for i, child := range tree.Children {
		if i > 0 {
			buf.WriteByte(',')
		}
		err := json.NewEncoder(buf).Encode(child.Key)
		buf.WriteByte(':')
		if err := cmp.Or(err, writeJSON(buf, child)); err != nil {
			return err
		}
	}
	buf.WriteByte('}')
	return nil
}

// Changes prints one line for each change, up to limit if that is above 0.
func Changes(out io.Writer, indent string, changes []inspect.Change, limit int) {
	for i, change := range changes {
		if i == limit && limit > 0 {
			fmt.Fprintf(out, "%s… and %s\n", indent, Count(len(changes)-i, "more change"))
			return
		}
		fmt.Fprintf(out, "%s%v\n", indent, change)
	}
}

// Edit prints one result of blame.
func Edit(out io.Writer, rec *replay.Recording, e inspect.Edit) {
	stamp := Stamp(rec, e.Time, e.Step)
	indent := strings.Repeat(" ", len(stamp))
	fmt.Fprintf(out, "%s%v\n", stamp, e.Changes[0])
	Changes(out, indent, e.Changes[1:], 8)
	if !e.Timer || len(e.Events)+len(e.Draws) == 0 {
		fmt.Fprintf(out, "%s  %s\n", indent, e.Trigger)
	}
	for _, line := range slices.Concat(e.Events, e.Draws) {
		fmt.Fprintf(out, "%s  %s\n", indent, line)
	}
}

// Stamp returns the time and step columns that start a line of output.
func Stamp(rec *replay.Recording, turn, step int64) string {
	if rec.Header().Untimed {
		return fmt.Sprintf("step:%-8d ", step)
	}
	return fmt.Sprintf("%6d  step:%-8d ", turn, step)
}
