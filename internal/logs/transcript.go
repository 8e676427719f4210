package logs

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/rewind/record"
)

// maxLeadingNotes limits the notes that wait for the first traffic of their session.
const maxLeadingNotes = 2000

// readTranscript reads one transcript, or several that were joined.
func (r *reader) readTranscript(t *record.Transcript) error {
	var s *session
	var notes []record.Line
	header := t.Header
	for l, err := range t.Lines() {
		switch {
		case err != nil:
			return err
		case l.Note != nil && l.Note.Kind == record.NoteGame:
			if s != nil {
				s.close()
			}
			s, header = nil, record.Header{Game: cmp.Or(l.Note.Text, header.Game)}
		case s != nil:
			r.write(s, l)
		case l.Note != nil && l.Note.Kind == "args":
			header.Args = strings.Fields(l.Note.Text)
		case l.Note != nil && l.Note.Kind == "times":
			header.Untimed = l.Note.Text == "none"
		case l.Note != nil && len(notes) < maxLeadingNotes:
			notes = append(notes, l)
		default:
			if s, err = r.beginTranscript(header, append(notes, l)); err != nil {
				return err
			}
			notes = nil
		}
	}
	switch {
	case len(r.sessions) > 0:
		return nil
	case header.Game != "" || r.Game != "":
		_, err := r.beginTranscript(header, notes)
		return err
	case len(notes) > 0: // Many kinds of file have comment lines, so they do not identify a transcript.
		return refusef("it has only comments")
	}
	return refusef("it is empty")
}

func (r *reader) beginTranscript(h record.Header, first []record.Line) (*session, error) {
	if r.Game != "" && h.Game != "" && r.Game != h.Game {
		return nil, fmt.Errorf("the transcript says that its game is %q, not %s", h.Game, r.Game)
	}
	g, err := r.Catalog.Find(cmp.Or(h.Game, r.Game, r.Catalog.Default()))
	if err != nil {
		return nil, err
	}
	s, err := r.begin(g, h)
	if err != nil {
		return nil, err
	}
	for _, l := range first {
		r.write(s, l)
	}
	return s, nil
}
