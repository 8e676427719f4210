package snap_test

import (
	"testing"

	"example.com/rewind/internal/snap"
)

// FuzzReader checks that values come back, and that no shorter input passes for them.
func FuzzReader(f *testing.F) {
	f.Add(int64(-1<<63), uint64(1<<64-1), true, "text")
	f.Add(int64(64), uint64(127), false, "")
	f.Fuzz(func(t *testing.T, signed int64, unsigned uint64, flag bool, text string) {
		data := snap.Text(snap.Bool(snap.Uint(snap.Int(nil, signed), unsigned), flag), text)
		for size := range len(data) + 1 {
			r := snap.NewReader(data[:size])
			a, b, c, d := r.Int64(), r.Uint(), r.Bool(), r.Text()
			if whole := r.Done() == nil; whole != (size == len(data)) || whole && (a != signed || b != unsigned || c != flag || d != text) {
				t.Errorf("%d of the bytes %x read as %v %v %v %q, %v", size, data, a, b, c, d, r.Err())
			}
		}
	})
}

func TestRangeRefusesWhatIsOutside(t *testing.T) {
	r := snap.NewReader(snap.Int(nil, 9))
	if got := r.Range(1, 8); got != 1 || r.Done() == nil {
		t.Errorf("9 reads as %d, %v", got, r.Err())
	}
}
