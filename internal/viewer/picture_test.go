package viewer

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/png"
	"io"
	"strings"
	"testing"

	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

func TestAnAnimationEndsOnThePictureOfItsLastMoment(t *testing.T) {
	rec, o := zappytest.Hostile(t, 2, 200), PictureOptions{Size: "400x360", Theme: "light"}
	var still, moving bytes.Buffer
	if err := PNG(&still, rec, replay.AtTurn(150), o); err != nil {
		t.Fatal(err)
	}
	if err := GIF(t.Context(), &moving, rec, replay.AtTurn(50), replay.AtTurn(150), o); err != nil {
		t.Fatal(err)
	}
	want, err := png.Decode(&still)
	if err != nil {
		t.Fatal(err)
	}
	movie, err := gif.DecodeAll(&moving)
	if err != nil || len(movie.Image) < 20 || len(movie.Image) > 22 {
		t.Fatalf("a second of the game gave %d frames, %v", len(movie.Image), err)
	}
	got := image.NewRGBA(want.Bounds())
	for _, frame := range movie.Image {
		draw.Draw(got, got.Rect, frame, image.Point{}, draw.Over)
	}
	off := 0
	for y := range got.Rect.Dy() {
		for x := range got.Rect.Dx() {
			_, g, _, _ := want.At(x, y).RGBA()
			if d := int(g>>8) - int(got.RGBAAt(x, y).G); d > 24 || d < -24 {
				off++
			}
		}
	}
	if off > 400*360/100 {
		t.Errorf("%d pixels are off", off)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	rec := zappytest.Hostile(t, 2, 200)
	for want, o := range map[string]PictureOptions{
		"sides from 64 to 4096": {Size: "9000x10"},
		"is not WIDTHxHEIGHT":   {Size: "big"},
		"dark and light":        {Theme: "pink"},
		"no viewer to choose":   {Viewer: "1"},
		"must be above 0":       {Speed: -1},
		"or a speed of":         {Speed: 0.01},
	} {
		if err := GIF(t.Context(), io.Discard, rec, replay.Start(), replay.End(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	if err := GIF(t.Context(), io.Discard, rec, replay.AtTurn(90), replay.AtTurn(10), PictureOptions{}); err == nil {
		t.Error("an animation may end before it starts")
	}
}
