package examine

import (
	"encoding/binary"
	"image/color"
	"testing"
)

// dump is a screen of one red and one blue pixel.
func dump() []byte {
	header := [25]uint32{0: 100, 4: 2, 5: 1, 11: 32, 12: 8}
	data, _ := binary.Append(nil, binary.BigEndian, header)
	return append(data, 0, 0, 255, 0, 255, 0, 0, 0)
}

func TestAScreenIsDecoded(t *testing.T) {
	picture, err := decodeScreen(dump())
	if err != nil || picture.At(0, 0) != (color.RGBA{R: 255, A: 255}) || picture.At(1, 0) != (color.RGBA{B: 255, A: 255}) {
		t.Errorf("got %v, %v", picture, err)
	}
}

func FuzzDecodeScreen(f *testing.F) {
	f.Add(dump())
	f.Fuzz(func(t *testing.T, data []byte) {
		if picture, err := decodeScreen(data); err == nil && 4*picture.Bounds().Dx()*picture.Bounds().Dy() > len(data) {
			t.Errorf("%d bytes gave a picture of %v", len(data), picture.Bounds())
		}
	})
}
