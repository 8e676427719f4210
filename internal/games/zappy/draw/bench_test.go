package draw_test

import (
	"context"
	"fmt"
	"image"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/server"
)

// BenchmarkBoard draws 200 busy players at 1280x800, with moves and effects under way.
func BenchmarkBoard(b *testing.B) {
	for _, c := range []struct {
		side int
		zoom float64
	}{{42, 1}, {200, 1}, {42, 3}, {200, 2.6}} {
		b.Run(fmt.Sprintf("%dx%[1]d/zoom=%g", c.side, c.zoom), func(b *testing.B) {
			side := fmt.Sprint(c.side)
			r := last(b, zappytest.Journal(b, server.Config{Limit: 400}, []string{"-x", side, "-y", side, "-n", "a", "b", "c", "d", "-c", "60"}, func(e *server.Engine) {
				for _, bot := range zappytest.Crowd(1, 200, "a", "b", "c", "d") {
					e.Join(bot)
				}
				if _, err := e.Run(context.Background()); err != nil {
					b.Fatal(err)
				}
			}))
			if err := r.Seek(102.5); err != nil {
				b.Fatal(err)
			}
			img, scene, renderer := image.NewRGBA(image.Rect(0, 0, 1280, 800)), r.Scene(board.Dark), new(board.Renderer)
			b.ReportAllocs()
			start := testkit.CPUTime()
			for b.Loop() {
				renderer.Render(img, 1, r.Board(), scene, board.Camera{Zoom: c.zoom})
			}
			b.ReportMetric((testkit.CPUTime()-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(len(scene.Machine.State().Child("players").Keys())), "players")
		})
	}
}
