package launch

import (
	"fmt"
	"image"
	"math/rand/v2"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"example.com/rewind/ai"
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/server"
)

// crowd seats bots on 30x30, in teams too small ever to win.
func crowd(b *testing.B, path, frequency string, bots int) *server.Engine {
	flags := []string{"-x", "30", "-y", "30", "-c", "5", "-f", frequency, "-n"}
	for team := range bots / 5 {
		flags = append(flags, fmt.Sprint("t", team))
	}
	e := zappytest.Engine(b, path, flags...)
	for i := range bots {
		bot, err := ai.New("zappy", ai.Options{Name: fmt.Sprint("t", i/5), Style: "solo", Seed: uint64(i)})
		must(b, err)
		e.Join(bot)
	}
	return e
}

func reportTimes(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, name+"-p99-ms")
}

// BenchmarkScrub seeks to random moments of a game of 200 players, and draws the board and the
// timeline as a window of 1280x800 does. The baseline draws only the board.
func BenchmarkScrub(b *testing.B) {
	path := filepath.Join(b.TempDir(), "crowd.rwd")
	e := crowd(b, path, "1000", 200)
	must(b, e.Apply(40_000*wire.Unit, game.Input{}))
	must(b, e.Close())
	s := openFile(b, path, viewer.SessionOptions{})
	panels.ToggleLanes(s)
	field, strip := image.NewRGBA(image.Rect(0, 0, 1280, 800)), image.NewRGBA(image.Rect(0, 0, 1280, 288))
	for _, name := range []string{"board", "board+lanes"} {
		b.Run(name, func(b *testing.B) {
			var timeline panels.Timeline
			var renderer board.Renderer
			var times, cpuTimes []time.Duration
			for dice := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
				start, cpu := time.Now(), testkit.CPUTime()
				s.Scrub(dice.Float64() * s.End())
				if s.Draw(field, 1); name != "board" {
					timeline.Wheel(s, board.Pt(0, 50), board.Pt(0, 4000*(dice.Float64()-0.5)), 1)
					timeline.Draw(renderer.Canvas(strip, 1, s.Theme), s)
				}
				times, cpuTimes = append(times, time.Since(start)), append(cpuTimes, testkit.CPUTime()-cpu)
			}
			reportTimes(b, "real", times)
			reportTimes(b, "cpu", cpuTimes)
			b.ReportMetric(float64(s.Rec.End().Commands), "commands")
		})
	}
}

// A recorder is a spectator that notes where in its stream each millisecond of a
// game at f = 10,000 begins.
type recorder struct {
	engine  *server.Engine
	stream  []byte
	lines   int64
	offsets []int
	counts  []int64
}

func (*recorder) Start(link game.Link) { link.Send([]byte(wire.Graphic)) }

func (r *recorder) Hear(msg []byte, _ game.Link) {
	for game.Time(len(r.offsets))*10*wire.Unit <= r.engine.Now() {
		r.offsets, r.counts = append(r.offsets, len(r.stream)), append(r.counts, r.lines)
	}
	r.stream, r.lines = append(append(r.stream, msg...), '\n'), r.lines+1
}

// send repeats the stream in real time, as a server that never falls behind would.
func (r *recorder) send(conn net.Conn, start time.Time) {
	for sent := 0; sent < r.offsets[len(r.offsets)-1]; time.Sleep(time.Millisecond) {
		due := r.offsets[min(int(time.Since(start).Milliseconds()), len(r.offsets)-1)]
		if _, err := conn.Write(r.stream[sent:due]); err != nil {
			return
		}
		sent = due
	}
}

func heapMB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

// BenchmarkLive watches a minute of 100 bots at f = 10,000 over a socket, drawing
// 30 frames a second at 1280x800. It reports how old each picture is, the share
// of a core that this takes, and what the heap has gained half way and at the end.
func BenchmarkLive(b *testing.B) {
	const length = time.Minute
	r := &recorder{engine: crowd(b, "", "10000", 100)}
	r.engine.Join(r)
	must(b, r.engine.Apply(game.Time(length.Seconds())*10_000*wire.Unit, game.Input{}))
	must(b, r.engine.Close())
	for b.Loop() {
		listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
		must(b, err)
		heap, cpu, start := heapMB(), testkit.CPUTime(), time.Now()
		go func() {
			if conn, err := listener.Accept(); err == nil {
				r.send(conn, start)
				conn.Close()
			}
		}()
		s, img := watch(b, listener.Addr().String()), image.NewRGBA(image.Rect(0, 0, 1280, 800))
		var ages []time.Duration
		for half := false; time.Since(start) < length-time.Second; time.Sleep(time.Second/30 - time.Since(start)%(time.Second/30)) {
			s.Tick(time.Now())
			s.Draw(img, 1)
			shown, _ := slices.BinarySearch(r.counts, s.Step())
			if ages = append(ages, time.Since(start)-time.Duration(shown)*time.Millisecond); !half && time.Since(start) > length/2 {
				half = true
				b.ReportMetric(heapMB()-heap, "heap-half-MB")
			}
		}
		b.ReportMetric(heapMB()-heap, "heap-end-MB")
		b.ReportMetric((testkit.CPUTime()-cpu).Seconds()/length.Seconds(), "cores")
		b.ReportMetric(float64(r.lines)/length.Seconds(), "lines/s")
		reportTimes(b, "age", ages)
		must(b, listener.Close())
	}
}
