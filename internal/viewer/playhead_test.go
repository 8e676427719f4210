package viewer_test

import (
	"bytes"
	"image"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/rewind/board"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

func open(t rapid.TB, rec *replay.Recording) *viewer.Playhead {
	r, err := viewer.NewPlayhead(rec, "")
	must(t, err)
	return r
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func picture(r *viewer.Playhead, renderer *board.Renderer) []byte {
	img := image.NewRGBA(image.Rect(0, 0, 260, 260))
	renderer.Render(img, 1, r.Board(), r.Scene(board.Dark), board.Camera{})
	return img.Pix
}

func TestAnyWayToAMomentDrawsTheSamePicture(t *testing.T) {
	journal := zappytest.Hostile(t, 2, 400)
	lines := zappytest.Lines(t, journal)
	for name, rec := range map[string]*replay.Recording{
		"journal": journal, "capture": zappytest.Capture(t, lines), "untimed": zappytest.Text(t, zappytest.GUILog(lines, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			// One playhead wanders through all the cases, and each is compared with a fresh one.
			wanderer, used := open(t, rec), new(board.Renderer)
			must(t, wanderer.Go(replay.End()))
			end := wanderer.Now()
			rapid.Check(t, func(t *rapid.T) {
				fresh := open(t, rec)
				switch rapid.IntRange(0, 3).Draw(t, "move") {
				case 0, 1:
					to := wanderer.Now() + rapid.Float64Range(-3, 9).Draw(t, "by")
					if rapid.Bool().Draw(t, "jump") {
						to = rapid.Float64Range(0, end+5).Draw(t, "to")
					}
					must(t, wanderer.Seek(max(to, 0)))
					must(t, fresh.Seek(max(to, 0)))
				case 2:
					_, err := wanderer.Step(rapid.Bool().Draw(t, "forward"))
					must(t, err)
					must(t, fresh.Go(replay.AtStep(wanderer.Cursor().At())))
				default:
					step := replay.AtStep(rapid.Int64Range(0, rec.Last()).Draw(t, "step"))
					must(t, wanderer.Go(step))
					must(t, fresh.Go(step))
				}
				a, b := wanderer.Scene(board.Dark), fresh.Scene(board.Dark)
				if wanderer.Cursor().At() != fresh.Cursor().At() || !slices.EqualFunc(a.Events, b.Events, func(a, b board.Past) bool { return reflect.DeepEqual(a, b) }) {
					t.Fatalf("at %v: step %d with %d events, but afresh step %d with %d",
						a.Now, wanderer.Cursor().At(), len(a.Events), fresh.Cursor().At(), len(b.Events))
				}
				if !bytes.Equal(picture(wanderer, used), picture(fresh, new(board.Renderer))) {
					t.Fatalf("the pictures at %v differ", a.Now)
				}
			})
		})
	}
}

func TestSeekShowsTheLastStepNotAfterTheMoment(t *testing.T) {
	rec := zappytest.Hostile(t, 3, 200)
	r, c := open(t, rec), rec.Cursor()
	for _, now := range []float64{150.3, 150.9, 7, 99.5} {
		must(t, r.Seek(now))
		must(t, c.SeekStep(r.Cursor().At()+1))
		if shown, next := viewer.Moment(r.Cursor()), viewer.Moment(c); shown > now || next <= now {
			t.Errorf("at %v the step shown is at %v, and the next at %v", now, shown, next)
		}
		events := r.Scene(board.Dark).Events
		if len(events) == 0 || events[0].At < now-r.Board().Traits().Memory || events[len(events)-1].At > now {
			t.Errorf("at %v there are %d events, or some are out of range", now, len(events))
		}
	}
}

func TestAFailedMoveLeavesThePlayheadWhereItWas(t *testing.T) {
	r := open(t, zappytest.Hostile(t, 2, 100))
	must(t, r.Go(replay.AtTurn(40)))
	step := r.Cursor().At()
	if err := r.Go(replay.AtTurn(5000)); err == nil || r.Cursor().At() != step || int(r.Now()) != 40 {
		t.Errorf("got %v at step %d, want an error at step %d", err, r.Cursor().At(), step)
	}
}
