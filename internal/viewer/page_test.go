package viewer

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// failedRitual returns the story of the failed ritual with the most clues.
func failedRitual(t *testing.T, rec *replay.Recording) (story Story) {
	t.Helper()
	_, err := inspect.Why(t.Context(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		if told := FailureStory(f, tell()); f.Kind == "ritual-failed" && len(told.Clues) > len(story.Clues) {
			story = told
		}
	})
	if err != nil || story.Title == "" {
		t.Fatalf("no ritual failed: %v", err)
	}
	return story
}

func pageOf(t *testing.T, rec *replay.Recording, title string, story Story) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := Page(t.Context(), &page, rec, title, []Story{story}, PictureOptions{}); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestThePageOfACrowdedRitualIsSmallAndCanBeScrubbed(t *testing.T) {
	t.Parallel()
	rec := zappytest.Hostile(t, 2, 1000)
	page := pageOf(t, rec, "a game", failedRitual(t, rec))
	if len(page) >= 2_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	got := testkit.Browse(t, page, `
		const picture = () => document.querySelector("canvas").toDataURL(), slider = document.querySelector("input");
		const drag = to => { slider.value = to; slider.dispatchEvent(new Event("input")); return picture(); };
		const first = drag(0), last = drag(slider.max), clues = document.querySelectorAll("[data-frame]");
		const facts = {moves: first != last, returns: drag(0) == first, frames: slider.max > 10};
		clues[clues.length - 1].click();
		facts.clue = picture() == last && clues[clues.length - 1].ariaCurrent == "true";
		facts.offline = performance.getEntriesByType("resource").length == 0;
		return Object.entries(facts).join(" ");`)
	if want := "moves,true returns,true frames,true clue,true offline,true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABroadcastStaysTextInThePage(t *testing.T) {
	t.Parallel()
	const text = "</li></script><b>x</b><img src=x onerror=alert(1)>"
	rec := zappytest.Text(t, "msz 5 5\ntna red\npnw #0 1 1 1 1 red\npbc #0 "+text+"\n")
	story := Clip(text, 0, rec.Last())
	story.Player, story.Clues = 0, []inspect.Clue{{Step: 1, Text: text}}
	got := testkit.Browse(t, pageOf(t, rec, text, story), `
		return [document.querySelectorAll("b, [onerror]").length, ...["h1", "h2", ".words", ".events"].map(
			part => document.querySelector(part).textContent.includes("</script><b>x</b>"))].join(" ");`)
	if want := "0 true true true true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPictureIsCroppedToAPlaceAndNamesTheCulprit(t *testing.T) {
	rec := zappytest.File(t, filepath.Join(testkit.Root(t), "fixtures", "zappy-robbed.rwd"))
	story := failedRitual(t, rec)
	draw := func(o PictureOptions) image.Image {
		var file bytes.Buffer
		if err := PNG(&file, rec, replay.AtStep(story.CauseStep), o); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		return img
	}
	labelInTheMiddle := func(img image.Image) bool { // The culprit's label is the only thing of that colour.
		wantR, wantG, wantB, _ := board.Light.Bad.RGBA()
		for y := 280; y < 520; y++ {
			for x := 540; x < 740; x++ {
				if r, g, b, _ := img.At(x, y).RGBA(); r == wantR && g == wantG && b == wantB {
					return true
				}
			}
		}
		return false
	}
	if !labelInTheMiddle(draw(PictureOptions{Story: &story})) || !labelInTheMiddle(draw(PictureOptions{Story: &story, Crop: "players.1"})) {
		t.Error("the culprit is not named in the middle of the picture")
	}
	if labelInTheMiddle(draw(PictureOptions{Crop: "0,1"})) || labelInTheMiddle(draw(PictureOptions{Story: &story, Crop: "3,4"})) {
		t.Error("a culprit is named in the middle of a picture with no story, or of another place")
	}
	for want, o := range map[string]PictureOptions{
		`cannot outline "players.999"`:     {Select: "players.999"},
		`cannot outline "players.0.wings"`: {Select: "players.0.wings"},
		`cannot crop to "500,2"`:           {Crop: "500,2"},
		`cannot crop to "players.999"`:     {Crop: "players.999"},
	} {
		if err := PNG(io.Discard, rec, replay.AtStep(story.Step), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
