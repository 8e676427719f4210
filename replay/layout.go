package replay

import (
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/rwd"
)

// A layout is a file's index, together with the ranges of steps that a cursor can
// reach.
type layout struct {
	revision *revision
	*rwd.Index
	spans []span // In order. The first starts at -1. Only a damaged file has more than one.
}

// A span is a range of steps whose states can be computed. Both ends are included.
type span struct{ from, to int64 }

func newLayout(index *rwd.Index, capture bool) *layout {
	l := &layout{Index: index, spans: []span{{-1, -1}}}
	keyframes := index.Keyframes
	resume := func(before int64) {
		for ; len(keyframes) > 0 && keyframes[0].First <= before; keyframes = keyframes[1:] {
			if step := keyframes[0].First - 1; step > l.last() && !capture {
				l.spans = append(l.spans, span{step, step})
			}
		}
	}
	for _, block := range index.Blocks {
		resume(block.First)
		switch {
		case block.First == l.last()+1:
			l.spans[len(l.spans)-1].to += block.Steps
		case capture && block.Steps > 0: // A capture needs no keyframe to continue after a gap.
			l.spans = append(l.spans, span{block.First, block.First + block.Steps - 1})
		}
	}
	resume(index.Steps())
	return l
}

func (l *layout) last() int64 { return l.spans[len(l.spans)-1].to }

// spanAt returns the index of the last span that starts at or before step.
func (l *layout) spanAt(step int64) int {
	return sort.Search(len(l.spans), func(i int) bool { return l.spans[i].from > step }) - 1
}

// blockAt returns the index of the first block that ends after step.
func (l *layout) blockAt(step int64) int {
	return sort.Search(len(l.Blocks), func(i int) bool { return l.Blocks[i].First+l.Blocks[i].Steps > step })
}

// keyframeAt returns the index of the last keyframe taken at or before step, or -1.
func (l *layout) keyframeAt(step int64) int {
	return sort.Search(len(l.Keyframes), func(i int) bool { return l.Keyframes[i].First-1 > step }) - 1
}

func (l *layout) damage() []string {
	damage := slices.Clone(l.Damage)
	for i := 1; i < len(l.spans); i++ {
		damage = append(damage, fmt.Sprintf("replay stops at step %d and resumes at step %d", l.spans[i-1].to, l.spans[i].from))
	}
	if l.last() < l.Steps()-1 {
		damage = append(damage, fmt.Sprintf("replay stops at step %d, as no keyframe follows the damage", l.last()))
	}
	return damage
}
