package board

import (
	"encoding/binary"
	"image"

	"golang.org/x/image/vector"
)

const (
	maxSpriteSide  = 256      // Larger sprites are drawn directly.
	maxCachedBytes = 24 << 20 // Sprites and glyphs; beyond it the cache starts from nothing.
)

// A cache holds what canvases reuse from frame to frame. No picture depends on it.
type cache struct {
	sprites map[spriteKey]*image.RGBA
	faces   map[faceKey]*face
	bytes   int

	raster vector.Rasterizer
	mask   image.Alpha
	points []Point
	runs   []run
	tags   tags
}

func (k *cache) clear() {
	k.sprites, k.faces, k.bytes = map[spriteKey]*image.RGBA{}, map[faceKey]*face{}, 0
}

// A Sprite is the key under which a small picture is cached. Within one theme, equal keys must
// mean equal pictures.
type Sprite struct {
	Name    string
	Variant int
	Color   Color
}

type spriteKey struct {
	Sprite

	side int
}

// Stamp draws a square picture of that size from a cache, which is several times faster than
// drawing its shapes. If the picture is not cached yet, paint draws it on a canvas whose x and y
// go from -1 to 1. The position is rounded to whole pixels.
func (c *Canvas) Stamp(name Sprite, center Point, size float64, paint func(c *Canvas)) {
	side, at := round(size*c.zoom), c.pixel(center)
	corner := image.Pt(round(at.X-float64(side)/2), round(at.Y-float64(side)/2))
	box := image.Rectangle{corner, corner.Add(image.Pt(side, side))}.Intersect(c.clip)
	if box.Empty() {
		return
	}
	half := float64(side) / 2
	if side > maxSpriteSide {
		paint(&Canvas{img: c.img, clip: box, origin: at, zoom: half, scale: c.scale, cache: c.cache})
		return
	}
	sprite := c.cache.sprites[spriteKey{name, side}]
	if sprite == nil {
		sprite = image.NewRGBA(image.Rect(0, 0, side, side))
		paint(&Canvas{img: sprite, clip: sprite.Rect, origin: Pt(half, half), zoom: half, scale: c.scale, cache: c.cache})
		c.cache.sprites[spriteKey{name, side}] = sprite
		c.cache.bytes += len(sprite.Pix) + 128
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := c.row(y, box.Min.X, box.Max.X)
		from := sprite.Pix[sprite.PixOffset(box.Min.X-corner.X, y-corner.Y):][:len(row)]
		for i := 0; i+4 <= len(row); i += 4 {
			if src := binary.LittleEndian.Uint32(from[i:]); src>>24 == 255 {
				binary.LittleEndian.PutUint32(row[i:], src)
			} else if src != 0 {
				over(row[i:], src)
			}
		}
	}
}
