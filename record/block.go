package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// The sections of a block. Like values stand together, which is what packs well.
const (
	sectionHead = iota + 1
	sectionTexts
	sectionCodes
	sectionTimes
	sectionConns
	sectionLines
	sectionPurposes
	sectionDrawCodes
	sectionDrawValues
	sectionNotes
	sectionCount
)

const (
	blockEntries = 1 << 13 // A block is cut at this many entries,
	blockBytes   = 1 << 20 // or once its texts, draws and notes take this much.
	ownTableFrom = 96      // A shorter section is not worth a code table of its own.
)

// A builder gathers one block.
type builder struct {
	first, firstDraw int64
	start            game.Time
	steps, entries   int
	time             game.Time // Of the latest entry.
	line             int
	sections         [sectionCount][]byte

	texts    []text                   // The distinct (kind, data) pairs, in order of first use.
	slots    [2 * blockEntries]uint16 // A hash table of indexes into texts, plus one.
	purposes []Draw                   // The distinct (purpose, bound) pairs.
}

type text struct {
	kind       game.InputKind
	start, end uint32 // In the section of texts.
}

func (b *builder) reset(first, firstDraw int64, now game.Time) {
	b.first, b.firstDraw, b.start, b.time = first, firstDraw, now, now
	b.steps, b.entries, b.line = 0, 0, 0
	for i := range b.sections {
		b.sections[i] = b.sections[i][:0]
	}
	b.texts, b.purposes = b.texts[:0], b.purposes[:0]
	clear(b.slots[:])
}

func (b *builder) empty() bool { return b.steps == 0 && len(b.sections[sectionNotes]) == 0 }

func (b *builder) full() bool {
	s := &b.sections
	return b.entries >= blockEntries || b.steps >= maxBlockSteps ||
		len(s[sectionTexts])+len(s[sectionDrawValues])+len(s[sectionNotes]) >= blockBytes
}

func (b *builder) put(section int, n uint64) {
	b.sections[section] = binary.AppendUvarint(b.sections[section], n)
}

func (b *builder) entry(now game.Time, in game.Input, line int) {
	b.entries++
	b.put(sectionCodes, uint64(b.code(in)))
	b.put(sectionTimes, uint64(now-b.time))
	b.put(sectionConns, uint64(in.Conn))
	b.time = now
	if line > 0 {
		b.sections[sectionLines] = snap.Int(b.sections[sectionLines], line-b.line)
		b.line = line
	}
}

// code returns the number, from 1, of an earlier text equal to this one; or it
// adds the text and returns 0.
func (b *builder) code(in game.Input) int {
	stored := b.sections[sectionTexts]
	slot := (xxhash.Sum64(in.Data) + uint64(in.Kind)) % uint64(len(b.slots))
	for ; b.slots[slot] != 0; slot = (slot + 1) % uint64(len(b.slots)) {
		if t := b.texts[b.slots[slot]-1]; t.kind == in.Kind && bytes.Equal(stored[t.start:t.end], in.Data) {
			return int(b.slots[slot])
		}
	}
	stored = snap.Text(append(stored, byte(in.Kind)), in.Data)
	b.sections[sectionTexts] = stored
	b.texts = append(b.texts, text{in.Kind, uint32(len(stored) - len(in.Data)), uint32(len(stored))})
	b.slots[slot] = uint16(len(b.texts))
	return 0
}

func (b *builder) draw(purpose string, bound, value int) {
	// Looking only at recent pairs keeps this cheap when every bound is new.
	const recent = 32
	from := max(0, len(b.purposes)-recent)
	if i := slices.Index(b.purposes[from:], Draw{Purpose: purpose, Bound: bound}); i >= 0 {
		b.put(sectionDrawCodes, uint64(from+i+1))
	} else {
		b.put(sectionDrawCodes, 0)
		b.sections[sectionPurposes] = snap.Int(snap.Text(b.sections[sectionPurposes], purpose), bound)
		b.purposes = append(b.purposes, Draw{Purpose: purpose, Bound: bound})
	}
	b.put(sectionDrawValues, uint64(value))
}

func (b *builder) note(n Note) {
	s := snap.Int(b.sections[sectionNotes], b.steps)
	s = snap.Int(snap.Text(s, n.Kind), n.Conn)
	b.sections[sectionNotes] = snap.Text(snap.Text(s, n.Team), n.Text)
}

// encode fills j with the block.
func (b *builder) encode(j *job, digest uint64) {
	head := snap.Uint(snap.Uint(b.sections[sectionHead], uint64(b.start)), uint64(b.firstDraw))
	b.sections[sectionHead] = snap.Uint(head, digest)
	j.label = label{kind: kindBlock, first: b.first, steps: uint32(b.steps)}
	if len(b.sections[sectionNotes]) > 0 {
		j.label.flags = flagNotes
	}
	for tag, section := range b.sections {
		if len(section) > 0 {
			j.plain = snap.Text(snap.Uint(j.plain, uint64(tag)), section)
		}
		if len(section) >= ownTableFrom {
			j.cuts = append(j.cuts, len(j.plain))
		}
	}
}

// decodeBlock returns a block that shares the memory of plain.
func decodeBlock(l label, plain []byte) (*Block, error) {
	var sections [sectionCount][]byte
	r := snap.NewReader(plain)
	for r.More() {
		if tag, section := r.Uint(), r.Bytes(); tag < sectionCount {
			sections[tag] = section
		}
	}
	head := snap.NewReader(sections[sectionHead])
	b := &Block{
		First: l.first, Steps: int64(l.steps),
		Time: game.Time(head.Uint()), FirstDraw: int64(head.Uint()), Digest: head.Uint(),
	}
	if err := errors.Join(r.Err(), head.Err()); err != nil {
		return nil, err
	}
	if b.Time < 0 || b.FirstDraw < 0 {
		return nil, errors.New("its time or draw number is out of range")
	}
	if err := errors.Join(b.decodeEntries(&sections), b.decodeDraws(&sections), b.decodeNotes(sections[sectionNotes])); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Block) decodeEntries(sections *[sectionCount][]byte) error {
	texts, codes := snap.NewReader(sections[sectionTexts]), snap.NewReader(sections[sectionCodes])
	times, conns := snap.NewReader(sections[sectionTimes]), snap.NewReader(sections[sectionConns])
	lines := snap.NewReader(sections[sectionLines])
	b.Entries = make([]Entry, 0, min(len(sections[sectionCodes]), int(b.Steps)))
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

func (b *Block) decodeDraws(sections *[sectionCount][]byte) error {
	purposes, codes := snap.NewReader(sections[sectionPurposes]), snap.NewReader(sections[sectionDrawCodes])
	values := snap.NewReader(sections[sectionDrawValues])
	b.Draws = make([]Draw, 0, min(len(sections[sectionDrawCodes]), maxBlockDraws))
	var firsts []int32
	for codes.More() {
		if len(b.Draws) == maxBlockDraws {
			return fmt.Errorf("it holds more than the limit of %d draws", maxBlockDraws)
		}
		var d Draw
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

func (b *Block) decodeNotes(section []byte) error {
	if len(section) > 2*blockBytes {
		return fmt.Errorf("its notes take %d bytes, limit is %d", len(section), 2*blockBytes)
	}
	r := snap.NewReader(section)
	for after := 0; r.More(); {
		after = r.Range(after, int(b.Steps))
		b.Notes = append(b.Notes, Note{
			Step: b.First + int64(after) - 1,
			Kind: r.Text(), Conn: game.Conn(r.Int()), Team: r.Text(), Text: r.Text(),
		})
	}
	return r.Err()
}

func decodeKeyframe(l label, plain []byte) (Keyframe, error) {
	const digestSize = 8
	if len(plain) < digestSize {
		return Keyframe{}, errors.New("it is too short")
	}
	body, digest := plain[:len(plain)-digestSize], plain[len(plain)-digestSize:]
	r := snap.NewReader(body)
	k := Keyframe{Next: l.first, Time: game.Time(r.Uint()), NextDraw: int64(r.Uint())}
	k.Snapshot = r.Rest()
	if r.Err() != nil || k.Time < 0 || xxhash.Sum64(k.Snapshot) != binary.LittleEndian.Uint64(digest) {
		return Keyframe{}, errors.New("its snapshot does not match its digest")
	}
	return k, nil
}
