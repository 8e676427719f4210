package viewer

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
	"slices"

	"example.com/rewind/replay"
)

const (
	frameDelay = 5   // In hundredths of a second.
	lastDelay  = 150 // The last frame is held before the animation repeats.
	// An animation is held in memory, at a byte a pixel, until it is written.
	maxFrames = 600
	maxPixels = 400 << 20
)

// GIF writes the game from one moment to another, at twenty frames a second.
func GIF(ctx context.Context, out io.Writer, rec *replay.Recording, from, to replay.Moment, o PictureOptions) error {
	s, err := newExporter(rec, o, image.Pt(720, 720))
	if err != nil {
		return err
	}
	if err := s.prepare(to); err != nil {
		if _, isTurn := to.Turn(); !isTurn || !errors.Is(err, replay.ErrRange) {
			return err
		}
		return GIF(ctx, out, rec, from, replay.End(), o) // A turn beyond the end means the end.
	}
	end, last := s.Now(), s.Cursor().At()
	pace := s.Pace()
	if err := s.Go(from); err != nil {
		return err
	}
	if s.Cursor().At() > last {
		return fmt.Errorf("the animation would start at %v, which is after its end at %v", from, to)
	}
	start := s.Now()
	frames, err := s.frames((end - start) / pace)
	if err != nil {
		return err
	}
	var movie gif.GIF
	before := make([]byte, len(s.img.Pix))
	for i := range frames + 1 {
		switch {
		case i == frames:
			err = s.Go(to)
		case i > 0:
			err = s.Seek(start + (end-start)*float64(i)/float64(frames))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		s.draw()
		movie.Image, movie.Delay = append(movie.Image, changes(before, s.img)), append(movie.Delay, frameDelay)
		movie.Disposal = append(movie.Disposal, gif.DisposalNone)
		copy(before, s.img.Pix)
	}
	if err := s.checkSelection(); err != nil {
		return err
	}
	movie.Delay[frames] = lastDelay
	return gif.EncodeAll(out, &movie)
}

// frames returns how many follow the first, for a game that lasts that many seconds.
func (s *exporter) frames(seconds float64) (int, error) {
	limit := float64(min(maxFrames, maxPixels/(s.img.Rect.Dx()*s.img.Rect.Dy())))
	wanted, speed := seconds*100/frameDelay, s.options.Speed
	switch {
	case speed == 0:
		return int(math.Ceil(min(wanted, limit/2))), nil
	case !(speed > 0):
		return 0, fmt.Errorf("the speed must be above 0, not %g", speed)
	case wanted/speed > limit:
		return 0, fmt.Errorf("at speed %g that is %.0f frames, and the limit at this size is %.0f: choose less of the game, or a speed of %.3g or more",
			speed, wanted/speed, limit, wanted/limit*1.01)
	}
	return int(math.Ceil(wanted / speed)), nil
}

// changes returns the pixels that differ from before, with the rest transparent.
// Its palette is their 255 commonest colours, to six bits a channel.
func changes(before []byte, img *image.RGBA) *image.Paletted {
	type bin struct {
		pixels int
		color  color.RGBA
		index  uint8
	}
	bins, changed := map[uint32]*bin{}, make([]*bin, len(img.Pix)/4)
	var used []*bin
	for i := range changed {
		pixel := binary.LittleEndian.Uint32(img.Pix[4*i:])
		if pixel == binary.LittleEndian.Uint32(before[4*i:]) {
			continue
		}
		b := bins[pixel&0xfcfcfc]
		if b == nil {
			b = &bin{color: color.RGBA{uint8(pixel), uint8(pixel >> 8), uint8(pixel >> 16), 255}}
			bins[pixel&0xfcfcfc], used = b, append(used, b)
		}
		b.pixels++
		changed[i] = b
	}
	slices.SortStableFunc(used, func(a, b *bin) int { return b.pixels - a.pixels })
	palette := color.Palette{color.RGBA{}}
	for _, b := range used[:min(len(used), 255)] {
		palette = append(palette, b.color)
	}
	for _, b := range used {
		b.index = uint8(1 + palette[1:].Index(b.color))
	}
	frame := image.NewPaletted(img.Rect, palette)
	for i, b := range changed {
		if b != nil {
			frame.Pix[i] = b.index
		}
	}
	return frame
}
