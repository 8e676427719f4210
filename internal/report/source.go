package report

import (
	"example.com/rewind/internal/probe"
	"example.com/rewind/record"
)

// WithSource puts "file:line function" beside a line that tells of a command, if the source is known.
func WithSource(line string, source *probe.Source) string {
	if where := source.String(); where != "" {
		return line + "    [" + where + "]"
	}
	return line
}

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
