package record

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/internal/snap"
)

const (
	blockEntries = 1 << 13 // A block is cut at this many entries.
	ownTableFrom = 96      // A shorter section is not worth a code table of its own.
)

// A builder gathers one block.
type builder struct {
	first, firstDraw int64
	start            game.Time
	steps, entries   int
	time             game.Time // Of the latest entry.
	line             int
	sections         [frame.SectionCount][]byte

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

func (b *builder) empty() bool { return b.steps == 0 && len(b.sections[frame.SectionNotes]) == 0 }

func (b *builder) full() bool {
	s := &b.sections
	return b.entries >= blockEntries || b.steps >= frame.MaxBlockSteps ||
		len(s[frame.SectionTexts])+len(s[frame.SectionDrawValues])+len(s[frame.SectionNotes]) >= frame.BlockBytes
}

func (b *builder) put(section int, n uint64) {
	b.sections[section] = binary.AppendUvarint(b.sections[section], n)
}

func (b *builder) entry(now game.Time, in game.Input, line int) {
	b.entries++
	b.put(frame.SectionCodes, uint64(b.code(in)))
	b.put(frame.SectionTimes, uint64(now-b.time))
	b.put(frame.SectionConns, uint64(in.Conn))
	b.time = now
	if line > 0 {
		b.sections[frame.SectionLines] = snap.Int(b.sections[frame.SectionLines], line-b.line)
		b.line = line
	}
}

// code returns the number, from 1, of an earlier text equal to this one; or it
// adds the text and returns 0.
func (b *builder) code(in game.Input) int {
	stored := b.sections[frame.SectionTexts]
	slot := (xxhash.Sum64(in.Data) + uint64(in.Kind)) % uint64(len(b.slots))
	for ; b.slots[slot] != 0; slot = (slot + 1) % uint64(len(b.slots)) {
		if t := b.texts[b.slots[slot]-1]; t.kind == in.Kind && bytes.Equal(stored[t.start:t.end], in.Data) {
			return int(b.slots[slot])
		}
	}
	stored = snap.Text(append(stored, byte(in.Kind)), in.Data)
	b.sections[frame.SectionTexts] = stored
	b.texts = append(b.texts, text{in.Kind, uint32(len(stored) - len(in.Data)), uint32(len(stored))})
	b.slots[slot] = uint16(len(b.texts))
	return 0
}

func (b *builder) draw(purpose string, bound, value int) {
	// Looking only at recent pairs keeps this cheap when every bound is new.
	const recent = 32
	from := max(0, len(b.purposes)-recent)
	if i := slices.Index(b.purposes[from:], Draw{Purpose: purpose, Bound: bound}); i >= 0 {
		b.put(frame.SectionDrawCodes, uint64(from+i+1))
	} else {
		b.put(frame.SectionDrawCodes, 0)
		b.sections[frame.SectionPurposes] = snap.Int(snap.Text(b.sections[frame.SectionPurposes], purpose), bound)
		b.purposes = append(b.purposes, Draw{Purpose: purpose, Bound: bound})
	}
	b.put(frame.SectionDrawValues, uint64(value))
}

func (b *builder) note(n Note) {
	s := snap.Int(b.sections[frame.SectionNotes], b.steps)
	s = snap.Int(snap.Text(s, n.Kind), n.Conn)
	b.sections[frame.SectionNotes] = snap.Text(snap.Text(s, n.Team), n.Text)
}

// encode fills j with the block.
func (b *builder) encode(j *job, digest uint64) {
	head := snap.Uint(snap.Uint(b.sections[frame.SectionHead], uint64(b.start)), uint64(b.firstDraw))
	b.sections[frame.SectionHead] = snap.Uint(head, digest)
	j.label = frame.Label{Kind: frame.KindBlock, First: b.first, Steps: uint32(b.steps)}
	if len(b.sections[frame.SectionNotes]) > 0 {
		j.label.Flags = frame.FlagNotes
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
