package viewer

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const (
	publishEvery = 100 * time.Millisecond // During a long pass.
	pollEvery    = 250 * time.Millisecond // A server, for what it does not push.
	// An unfinished file is checked often while it grows, and less and less often while it does
	// not.
	shortestCheckGap = 50 * time.Millisecond
	longestCheckGap  = time.Second
)

// An indexer makes the outline of a source, and follows it as it grows.
type indexer struct {
	published atomic.Pointer[Outline]
	stop      context.CancelFunc
	stopped   chan struct{}

	src     *Source
	room    string
	wake    func()
	board   board.Board
	cursor  *replay.Cursor
	inquiry inspect.Inquiry
	outline Outline

	sampleGap, nextSample float64
	weightFloor           int
	polls                 int
	polled                time.Time
}

func startIndexer(src *Source, room string, wake func()) *indexer {
	ctx, stop := context.WithCancel(context.Background())
	x := &indexer{
		stop: stop, stopped: make(chan struct{}), src: src, room: room, wake: wake,
		board: BoardOf(src.Rec.Game()), cursor: src.Rec.Cursor(), sampleGap: 1, weightFloor: -1,
		outline: Outline{Last: -1, Width: 1, Tally: map[Cause]int64{}},
	}
	if explainer, ok := src.Rec.Game().(inspect.Explainer); ok {
		x.inquiry = explainer.Explain(src.Rec, x.failed)
	}
	x.published.Store(&Outline{Last: -1, Width: 1})
	go x.run(ctx)
	return x
}

func (x *indexer) close() {
	x.stop()
	<-x.stopped
}

func (x *indexer) run(ctx context.Context) {
	defer close(x.stopped)
	o := &x.outline
	for !o.Done && ctx.Err() == nil {
		finished := x.src.Rec.End() != nil
		x.scan(ctx)
		o.CaughtUp, o.Err = true, x.cursor.Err()
		if !finished && o.Err == nil {
			x.publish()
			o.Err = x.await(ctx)
		}
		o.Done = finished || o.Err != nil
	}
	if ctx.Err() == nil {
		if x.inquiry != nil {
			o.Remarks = x.inquiry.Finish()
		}
		x.publish()
	}
}

func (x *indexer) scan(ctx context.Context) {
	for due := time.Now().Add(publishEvery); x.cursor.Next(); {
		if x.see(); x.cursor.At()&0x3ff != 0 {
			continue
		}
		if ctx.Err() != nil {
			return
		}
		if now := time.Now(); now.After(due) {
			x.publish()
			due = now.Add(publishEvery)
		}
	}
}

// await returns once the recording has grown, or its connection has changed state.
func (x *indexer) await(ctx context.Context) error {
	var grown <-chan struct{}
	if x.src.Link != nil {
		grown = x.src.Link.Grown()
	}
	for wait := shortestCheckGap; ; wait = min(wait*5/4, longestCheckGap) {
		if x.poll() {
			wait = pollEvery
		}
		told := false
		select {
		case <-ctx.Done():
			return nil
		case <-grown:
			told = true
		case <-time.After(wait):
		}
		if grew, err := x.src.Rec.Refresh(); grew || told || err != nil {
			return err
		}
	}
}

// poll asks the server for data that it does not send by itself, if it is time to ask. It reports
// whether this connection needs polling at all.
func (x *indexer) poll() bool {
	poller, ok := x.board.(board.ServerController)
	if !ok || x.src.Link == nil || x.src.Link.Err() != nil {
		return false
	}
	if time.Since(x.polled) >= pollEvery {
		if x.polls > 0 { // The greeting comes first.
			x.src.Link.Send(poller.Poll(x.cursor.Machine(), x.polls)...)
		}
		x.polls, x.polled = x.polls+1, time.Now()
	}
	return true
}

func (x *indexer) see() {
	o, step, moment := &x.outline, x.cursor.Step(), Moment(x.cursor)
	if moment > o.End && moment >= x.nextSample {
		x.sample(moment)
	}
	o.count(step.Number, max(moment, o.End))
	for i := range step.Output.Events {
		e := &step.Output.Events[i]
		if e.Player != game.Nobody {
			o.acts++
		}
		if e.Kind == "malformed" || e.Kind == "odd-line" { // As the observers name them.
			x.badLine(*e)
		}
		if pin := pinOf(x.board, *e); pin != board.NoPin && InRoom(x.cursor.Machine(), x.room, e.Room) {
			if len(o.Markers) >= maxMarkers {
				o.thinMarkers()
			}
			o.Markers = append(o.Markers, Marker{step.Number, moment, min(pin, board.Failure), *e})
		}
	}
	for _, note := range step.Notes {
		if note.Kind == record.NoteBookmark && len(o.Bookmarks) < maxMarkers {
			o.Bookmarks = append(o.Bookmarks, Bookmark{Step: step.Number, Moment: moment, Text: note.Text})
		}
	}
	if x.inquiry != nil {
		x.inquiry.See(x.cursor)
	}
}

func (x *indexer) badLine(e game.Event) {
	o := &x.outline
	if o.BadLineCount++; len(o.BadLines) < maxBadLines {
		o.BadLines = append(o.BadLines, Entry{Step: o.Last, Moment: o.End, Text: inspect.Describe(x.src.Rec.Game(), e), Tone: Trouble})
	}
}

func (x *indexer) scores(moment float64) (Sample, bool) {
	scorer, ok := x.board.(board.Summarizer)
	if !ok {
		return Sample{}, false
	}
	rows := scorer.Standings(x.cursor.Machine()).Rows
	sample := Sample{moment, make(map[string]int64, min(len(rows), maxRows))}
	for _, row := range rows[:min(len(rows), maxRows)] {
		sample.Scores[row.Name] = row.Score
	}
	return sample, true
}

func (x *indexer) sample(moment float64) {
	o := &x.outline
	if len(o.Samples) >= maxSamples {
		o.Samples, x.sampleGap = everyOther(o.Samples), max(2*x.sampleGap, 2*moment/maxSamples)
	}
	if sample, ok := x.scores(moment); ok {
		o.Samples = append(o.Samples, sample)
	}
	x.nextSample = moment + x.sampleGap
}

func (x *indexer) failed(f inspect.Failure, tell func() inspect.Story) {
	o := &x.outline
	o.Tally[Cause{f.Kind, f.Cause}]++
	if len(o.Failures) >= maxFailures {
		x.weightFloor = o.thinFailures()
	}
	if f.Weight > x.weightFloor {
		f.Culprits, f.Others = slices.Clone(f.Culprits), slices.Clone(f.Others)
		o.Failures = append(o.Failures, Failure{f, tell()})
	}
}

// publish shares the outline. Its lists are only ever appended to or replaced.
func (x *indexer) publish() {
	o, m := x.outline, x.cursor.Machine()
	o.Tally, o.Over = maps.Clone(o.Tally), m.Status().Over
	if house, ok := m.(game.House); ok {
		o.Rooms = slices.Clone(house.Rooms())
	}
	if latest, ok := x.scores(o.End); ok && o.Err == nil {
		o.Samples = append(slices.Clip(o.Samples), latest)
	}
	x.published.Store(&o)
	x.wake()
}
