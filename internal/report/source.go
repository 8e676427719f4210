package report

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"unique"
	"weak"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// addSource gives the source of the step's command to the first entry that is about its sender.
func (l *logger) addSource() {
	source := probe.Of(l.c.Step())
	if source == nil {
		return
	}
	sender, _ := playerOf(l.c, l.c.Step().Input.Conn)
	for i := range l.entries {
		e := &l.entries[i]
		if e.Kind != record.NoteOutput && e.Kind != probe.NoteWaiting && e.Kind != kindDraw && (e.Player == nil || *e.Player == sender) {
			e.Source = source
			return
		}
	}
}

// A sourceAt says where the command came from that was sent or answered in a step.
type sourceAt struct {
	step  int64
	where unique.Handle[string]
}

// sources holds the []sourceAt of each recording that is still in use, by weak pointer.
var sources sync.Map

// SourceAt returns "file:line function" for the command that was sent in a step, or else for
// the only one that was answered in it. It returns "" if that is not known. The first call
// reads the whole recording, if a probe has written to it.
func SourceAt(rec *replay.Recording, step int64) string {
	key := weak.Make(rec)
	stored, ok := sources.Load(key)
	if !ok {
		stored = indexSources(rec)
		sources.Store(key, stored)
		runtime.AddCleanup(rec, func(key weak.Pointer[replay.Recording]) { sources.Delete(key) }, key)
	}
	index, _ := stored.([]sourceAt)
	if i, found := findSource(index, step); found {
		return index[i].where.Value()
	}
	return ""
}

func findSource(index []sourceAt, step int64) (i int, found bool) {
	return slices.BinarySearchFunc(index, step, func(s sourceAt, step int64) int { return cmp.Compare(s.step, step) })
}

func indexSources(rec *replay.Recording) (index []sourceAt) {
	// A match starts its programs first. A branch may start them at any step.
	const firstSteps = 1 << 13
	talks := map[game.Conn]*Conversation{}
	for c := rec.Cursor(); c.Next() && (len(index) > 0 || c.At() < firstSteps || rec.Header().Parent != nil); {
		var answered []int64
		for line := range c.Lines() {
			if line.Kind == game.Connect {
				talks[line.Conn] = NewConversation(rec.Game(), Seat{Conn: line.Conn})
			}
			if talk := talks[line.Conn]; talk != nil && line.Note == nil {
				if command := talk.AddLine(c, line); command != nil && !slices.Contains(answered, command.Step) {
					answered = append(answered, command.Step)
				}
			}
		}
		if where := probe.Of(c.Step()).String(); where != "" {
			index = append(index, sourceAt{c.At(), unique.Make(where)})
		} else if len(answered) == 1 && c.Step().Input.Kind != game.Message {
			if i, found := findSource(index, answered[0]); found {
				index = append(index, sourceAt{c.At(), index[i].where})
			}
		}
	}
	return index
}

// sourced returns a clue with the source of its step's command after its text.
func sourced(rec *replay.Recording, clue inspect.Clue) inspect.Clue {
	if where := SourceAt(rec, clue.Step); where != "" {
		clue.Text += "  [" + where + "]"
	}
	return clue
}
