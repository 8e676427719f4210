package gamma_test

import (
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/internal/games/gamma"
	"example.com/rewind/internal/testkit/story"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestStories(t *testing.T) { story.Run(t, gamma.Game{}) }

func FuzzTable(f *testing.F) {
	f.Add("3+\n3 GRAPHIC\n1+\n1 join a\n1 view\n1-\n1+\n1 join \x1b\xff\n2+\n2 join b\n2 view\n1 move 0 0\n2 golden 0 0\n" +
		"2 pass\n1 move 9 9\n1!\n1 move 2 1\n2 board\n2 move 1 0\n4+\n4 join c\n1 quit\n2 move 2 0\n2-")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, gamma.Game{}, script, "--width", "3", "--height", "2", "--areas", "1", "--max-fields", "100")
	})
}
