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
	"example.com/rewind/internal/narrate"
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
	// A live game is quiet after this long with no event of a player. At a low speed, it must also
	// be twice the board's memory.
	quietAfter = 3 * time.Second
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
	story   *historian
	outline Outline

	forkStep              int64  // -1 unless the recording is a branch.
	latest                Sample // At the outline's end.
	decided               bool   // The game was over after the last step,
	lastTurn              int64  // which was in this turn.
	acted                 bool   // A player has done something since actedAt.
	actedAt               time.Time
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
		outline: Outline{Last: -1, EndStep: -1, Width: 1, Tally: map[Cause]int64{}},
	}
	x.story, x.forkStep = newHistorian(src.Rec, x.board), -1
	if parent := src.Rec.Header().Parent; parent != nil {
		x.forkStep = parent.FirstStep
	}
	if explainer, ok := src.Rec.Game().(inspect.Explainer); ok {
		x.inquiry = explainer.Explain(src.Rec, x.failed)
	}
	x.published.Store(&Outline{Last: -1, EndStep: -1, Width: 1})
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

// await returns once the recording has grown, its connection has changed state, or there is
// something new to publish.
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
		if grew, err := x.src.Rec.Refresh(); grew || told || err != nil || x.story.due() || x.quiet() != x.outline.Quiet {
			return err
		}
	}
}

// quiet works out [Outline.Quiet]. A server does not tell its spectators that it is paused.
func (x *indexer) quiet() bool {
	if x.acted {
		x.acted, x.actedAt = false, time.Now()
	}
	controller, ok := x.board.(board.ServerController)
	if !ok || x.src.Link == nil || x.decided {
		return false
	}
	if players := x.cursor.Machine().State().Child("players"); players == nil || len(players.Keys()) == 0 || x.actedAt.IsZero() {
		x.actedAt = time.Now()
	}
	silence, speed := time.Since(x.actedAt), float64(controller.Speed(x.cursor.Machine()))
	return silence > quietAfter && silence.Seconds()*speed > 2*x.board.Traits().Memory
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
	if x.inquiry != nil {
		defer x.inquiry.See(x.cursor) // After the historian, which knows the team of a failure.
	}
	status := x.cursor.Machine().Status()
	if x.decided && status.Over && (status.Turn > x.lastTurn || x.src.Rec.Header().Untimed) {
		o.Last = step.Number
		return
	}
	x.decided, x.lastTurn = status.Over, status.Turn
	if moment > o.End && moment >= x.nextSample {
		x.sample(moment)
	}
	o.count(step.Number, max(moment, o.End))
	x.story.see(x.cursor, o.End)
	if x.decided && len(step.Output.Events) > 0 { // Later steps may take the players away.
		x.latest, _ = x.scores(o.End)
	}
	if x.forkStep == step.Number {
		o.Fork = Bookmark{Step: step.Number, Moment: o.End, Text: "the branch begins here"}
	}
	for i := range step.Output.Events {
		e := &step.Output.Events[i]
		if e.Player != game.Nobody {
			x.acted = true
		}
		if e.Kind == "malformed" || e.Kind == "odd-line" { // As the observers name them.
			x.badLine(*e)
		}
		if pin := pinOf(x.board, *e); pin != board.NoPin && InRoom(x.cursor.Machine(), x.room, e.Room) {
			if len(o.Markers) >= maxMarkers {
				o.thinMarkers()
			}
			o.Markers = append(o.Markers, Marker{step.Number, moment, min(pin, board.Failure), *e})
			x.story.marked(x.src.Rec.Game(), o.Markers[len(o.Markers)-1])
		}
	}
	for _, note := range step.Notes {
		if note.Kind == record.NoteBookmark && len(o.Bookmarks) < maxMarkers {
			o.Bookmarks = append(o.Bookmarks, Bookmark{Step: step.Number, Moment: moment, Text: note.Text})
		}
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
	standings := scorer.Standings(x.cursor.Machine())
	rows := standings.Rows
	x.outline.noteColors(rows)
	sample := Sample{Moment: moment, Scores: make(map[string]int64, min(len(rows), maxRows))}
	for _, row := range rows[:min(len(rows), maxRows)] {
		sample.Scores[row.Name] = row.Score
	}
	if narrator, ok := x.board.(narrate.Narrator); ok {
		sample.Charts = narrator.Charts(x.cursor.Machine())
	} else {
		chart := narrate.Reading{Title: standings.Title, Teams: map[string]int64{}, Unowned: -1}
		for name, score := range sample.Scores {
			chart.Teams[TeamName(name)] = score
		}
		sample.Charts = []narrate.Reading{chart}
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
		o.Failures = append(o.Failures, Failure{f, tell(), x.story.teams.of(f.Player)})
	}
}

// publish shares the outline. Its lists are only ever appended to or replaced.
func (x *indexer) publish() {
	m := x.cursor.Machine()
	if !x.decided {
		x.latest, _ = x.scores(x.outline.End)
	}
	x.story.judge(&x.outline, x.outline.Done || x.outline.Over != x.decided || x.outline.CaughtUp && !x.published.Load().CaughtUp)
	x.outline.Over, x.outline.Winner, x.outline.Quiet = x.decided, m.Status().Winner, x.quiet()
	o := x.outline
	o.Tally = maps.Clone(o.Tally)
	if house, ok := m.(game.House); ok {
		o.Rooms = slices.Clone(house.Rooms())
	}
	if x.latest.Scores != nil && o.Err == nil {
		o.Samples = append(slices.Clip(o.Samples), x.latest)
	}
	x.published.Store(&o)
	x.wake()
}
