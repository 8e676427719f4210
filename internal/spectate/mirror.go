package spectate

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// Limits on what a server can make a mirror hold.
const (
	maxPaths      = 4 << 20
	maxDepth      = 16
	maxFrameBytes = 128 << 20
	maxTextBytes  = 4096
)

// A Mirror rebuilds one view from the lines of its stream.
type Mirror struct {
	tree    tree
	viewer  game.Player
	status  game.Status
	pending []byte // The lines since the last sync, each with its newline.
}

// A Frame is the changes and events that one sync line completes.
type Frame struct {
	Events []game.Event
	Faults []error // Lines that were left out, and why.
}

// NewMirror returns a mirror of an empty view.
func NewMirror() *Mirror { return &Mirror{tree: newTree(), viewer: Public} }

// Root returns the view as of the last sync. The node stays live.
func (m *Mirror) Root() game.Node { return handle{tree: &m.tree} }

// Viewer returns whose view this is.
func (m *Mirror) Viewer() game.Player { return m.viewer }

// Status returns the turn and the outcome as of the last sync.
func (m *Mirror) Status() game.Status { return m.status }

// IsStream reports whether a server's line belongs to a stream, and so is not the game's own.
func IsStream(line []byte) bool {
	word, _, _ := bytes.Cut(line, []byte(" "))
	switch string(word) {
	case "view", "set", "del", "event", "sync":
		return true
	}
	return false
}

// Hear takes one line from the server, and ignores it if it is the game's own.
// The view changes only at a sync line, for which Hear returns a frame and true.
func (m *Mirror) Hear(line []byte) (Frame, bool) {
	line = bytes.TrimSuffix(line, []byte("\r"))
	if rest, ok := bytes.CutPrefix(line, []byte("sync ")); ok {
		return m.sync(string(rest)), true
	}
	if IsStream(line) && len(m.pending) <= maxFrameBytes {
		m.pending = append(append(m.pending, line...), '\n')
	}
	return Frame{}, false
}

func (m *Mirror) sync(rest string) Frame {
	const maxFaults = 8
	var frame Frame
	note := func(err error) {
		if err != nil && len(frame.Faults) < maxFaults {
			frame.Faults = append(frame.Faults, err)
		}
	}
	if len(m.pending) > maxFrameBytes {
		note(fmt.Errorf("more than %d bytes came without a sync line", maxFrameBytes))
	}
	for line := range bytes.Lines(m.pending) {
		note(m.apply(string(bytes.TrimSuffix(line, []byte("\n"))), &frame))
	}
	m.pending = nil
	note(m.setStatus(rest))
	return frame
}

func (m *Mirror) apply(line string, frame *Frame) error {
	word, rest, _ := strings.Cut(line, " ")
	switch word {
	case "view":
		viewer, ok := parseViewer(rest)
		if !ok {
			return fmt.Errorf("%.40q is not a viewer", rest)
		}
		m.tree, m.viewer = newTree(), viewer
	case "event":
		e, err := parseEvent(rest)
		if err != nil {
			return err
		}
		frame.Events = append(frame.Events, e)
	case "del":
		return m.change(rest, game.Value{})
	default:
		path, text, _ := strings.Cut(rest, " ")
		value, err := parseValue(text)
		if err != nil {
			return err
		}
		return m.change(path, value)
	}
	return nil
}

func (m *Mirror) change(path string, value game.Value) error {
	keys := strings.SplitN(path, ".", maxDepth+1)
	if path == "" || len(keys) > maxDepth || len(path)+len(value.Text) > maxTextBytes {
		return fmt.Errorf("path %.40q is empty, deeper than %d keys, or with its value longer than %d bytes", path, maxDepth, maxTextBytes)
	}
	for i, key := range keys {
		plain, err := url.PathUnescape(key)
		if err != nil || strings.Contains(plain, ".") {
			return fmt.Errorf("%.40q is not a key", key)
		}
		keys[i] = plain
	}
	if !m.tree.put(keys, value) {
		return fmt.Errorf("the view has more than %d paths", maxPaths)
	}
	return nil
}

func (m *Mirror) setStatus(text string) error {
	number, outcome, over := strings.Cut(text, " over ")
	turn, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return fmt.Errorf("%.40q is not a turn", number)
	}
	m.status = game.Status{Turn: max(m.status.Turn, turn), Over: over}
	if over {
		m.status.Winner, err = parseText(outcome)
	}
	return err
}

func parseViewer(text string) (game.Player, bool) {
	if text == "public" {
		return Public, true
	}
	n, err := strconv.ParseUint(text, 10, 31)
	return game.Player(n), err == nil
}

func (m *Mirror) snapshot(dst []byte) []byte {
	dst = snap.Int(snap.Int(dst, m.viewer), m.status.Turn)
	dst = snap.Text(snap.Bool(dst, m.status.Over), m.status.Winner)
	return m.tree.root.snapshot(snap.Text(dst, m.pending))
}

func (m *Mirror) restore(r *snap.Reader) {
	m.viewer = game.Player(r.Range(int(Public), math.MaxInt32))
	m.status = game.Status{Turn: r.Int64(), Over: r.Bool(), Winner: r.Text()}
	if m.status.Turn < 0 {
		r.Fail(errors.New("the turn is negative"))
	}
	m.pending = bytes.Clone(r.Bytes())
	m.tree = newTree()
	m.tree.restore(r, &m.tree.root, 0)
}
