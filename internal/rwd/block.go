package rwd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/internal/snap"
	"example.com/rewind/record"
)

// An Entry is an input as a block holds it; see [Block.Input].
type Entry struct {
	Time game.Time
	Conn game.Conn
	Line int32 // Its line in the text file that it came from, or 0.
	text int32 // An index and no pointer, so the garbage collector need not read entries.
}

// A Block is a run of steps. Timers are not stored: they are the steps that Entries leaves over.
type Block struct {
	First, Steps int64
	Time         game.Time // That of the step before First.
	FirstDraw    int64
	Digest       uint64 // Of all that these steps sent, in a journal.
	Entries      []Entry
	Draws        []record.Draw
	Notes        []record.Note

	texts []game.Input // The distinct kinds and data.
}

// Input returns the input of one of the block's entries.
func (b *Block) Input(e *Entry) game.Input {
	text := &b.texts[e.text]
	return game.Input{Kind: text.Kind, Conn: e.Conn, Data: text.Data}
}

// A Keyframe is the state of a journal's machine between two blocks.
type Keyframe struct {
	Next     int64     // The step that comes next.
	Time     game.Time // That of the step before.
	NextDraw int64
	Snapshot []byte
}

// sections cuts an unpacked block into its sections, and passes over those that it does not know.
func sections(plain []byte) (all [frame.SectionCount][]byte, err error) {
	r := snap.NewReader(plain)
	for r.More() {
		if tag, section := r.Uint(), r.Bytes(); tag < frame.SectionCount {
			all[tag] = section
		}
	}
	return all, r.Err()
}

// decode replaces the block. The data of its inputs is part of plain.
func (b *Block) decode(l frame.Label, plain []byte) error {
	all, err := sections(plain)
	head := snap.NewReader(all[frame.SectionHead])
	*b = Block{
		First: l.First, Steps: int64(l.Steps),
		Time: game.Time(head.Uint()), FirstDraw: int64(head.Uint()), Digest: head.Uint(),
		Entries: b.Entries[:0], Draws: b.Draws[:0], texts: b.texts[:0],
	}
	if err := errors.Join(err, head.Err()); err != nil {
		return err
	}
	if b.Time < 0 || b.FirstDraw < 0 {
		return errors.New("its time or draw number is out of range")
	}
	b.Notes, err = decodeNotes(l, all[frame.SectionNotes])
	return errors.Join(b.decodeEntries(&all), b.decodeDraws(&all), err)
}

func (b *Block) decodeEntries(sections *[frame.SectionCount][]byte) error {
	texts, codes := snap.NewReader(sections[frame.SectionTexts]), snap.NewReader(sections[frame.SectionCodes])
	times, conns := snap.NewReader(sections[frame.SectionTimes]), snap.NewReader(sections[frame.SectionConns])
	lines := snap.NewReader(sections[frame.SectionLines])
	b.Entries = slices.Grow(b.Entries, min(len(sections[frame.SectionCodes]), int(b.Steps)))
	e := Entry{Time: b.Time}
	for codes.More() {
		if len(b.Entries) == int(b.Steps) {
			return fmt.Errorf("it holds more inputs than its %d steps", b.Steps)
		}
		code, delay, conn := codes.Uint(), times.Uint(), conns.Uint()
		if code == 0 {
			b.texts = append(b.texts, game.Input{Kind: game.InputKind(texts.Uint()), Data: texts.Bytes()})
			code = uint64(len(b.texts))
		}
		if code > uint64(len(b.texts)) || b.texts[code-1].Kind == game.Timer || conn > math.MaxInt32 || delay >= uint64(game.Never-e.Time) {
			return fmt.Errorf("the text, connection or time of input %d is out of range", len(b.Entries))
		}
		e.Time, e.Conn, e.text = e.Time+game.Time(delay), game.Conn(conn), int32(code-1)
		if lines.More() {
			e.Line += int32(lines.Int())
		}
		b.Entries = append(b.Entries, e)
	}
	return errors.Join(texts.Done(), codes.Err(), times.Done(), conns.Done(), lines.Done())
}

func (b *Block) decodeDraws(sections *[frame.SectionCount][]byte) error {
	purposes, codes := snap.NewReader(sections[frame.SectionPurposes]), snap.NewReader(sections[frame.SectionDrawCodes])
	values := snap.NewReader(sections[frame.SectionDrawValues])
	b.Draws = slices.Grow(b.Draws, min(len(sections[frame.SectionDrawCodes]), frame.MaxBlockDraws))
	var firsts []int32
	for codes.More() {
		if len(b.Draws) == frame.MaxBlockDraws {
			return fmt.Errorf("it holds more than the limit of %d draws", frame.MaxBlockDraws)
		}
		var d record.Draw
		switch code := codes.Uint(); {
		case code == 0:
			d.Purpose, d.Bound = purposes.Text(), purposes.Range(1, math.MaxInt32)
			firsts = append(firsts, int32(len(b.Draws)))
		case code <= uint64(len(firsts)):
			d = b.Draws[firsts[code-1]]
		default:
			return fmt.Errorf("draw %d names purpose %d of %d", len(b.Draws), code, len(firsts))
		}
		value := values.Uint()
		if value >= uint64(d.Bound) {
			return fmt.Errorf("draw %d is %d, but its bound is %d", len(b.Draws), value, d.Bound)
		}
		d.Value = int(value)
		b.Draws = append(b.Draws, d)
	}
	return errors.Join(purposes.Done(), codes.Err(), values.Done())
}

func decodeNotes(l frame.Label, section []byte) (notes []record.Note, err error) {
	if len(section) > 2*frame.BlockBytes {
		return nil, fmt.Errorf("its notes take %d bytes, limit is %d", len(section), 2*frame.BlockBytes)
	}
	r := snap.NewReader(section)
	for after := 0; r.More(); {
		after = r.Range(after, int(l.Steps))
		notes = append(notes, record.Note{
			Step: l.First + int64(after) - 1,
			Kind: r.Text(), Conn: game.Conn(r.Int()), Team: r.Text(), Text: r.Text(),
		})
	}
	return notes, r.Err()
}

func decodeKeyframe(l frame.Label, plain []byte) (Keyframe, error) {
	const digestSize = 8
	if len(plain) < digestSize {
		return Keyframe{}, errors.New("it is too short")
	}
	body, digest := plain[:len(plain)-digestSize], plain[len(plain)-digestSize:]
	r := snap.NewReader(body)
	k := Keyframe{Next: l.First, Time: game.Time(r.Uint()), NextDraw: int64(r.Uint())}
	k.Snapshot = r.Rest()
	if r.Err() != nil || k.Time < 0 || xxhash.Sum64(k.Snapshot) != binary.LittleEndian.Uint64(digest) {
		return Keyframe{}, errors.New("its snapshot does not match its digest")
	}
	return k, nil
}
