// Package maps makes rails maps: from the course's YAML files, from bare layer
// 0 graphs, from the designs that come with the toolkit, and from a seed.
package maps

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// Default is the name of the map that a server plays unless told otherwise.
const Default = "grid"

// maxFile is the most bytes in a map file.
const maxFile = 4 << 20

// Names lists the built-in maps, for help texts.
const Names = "grid, wheel, yard, random[:SEED[:TOWNS]]"

// Load returns the built-in map of that name, or else the map in that file.
func Load(name string) (*wire.Map, error) {
	if design, ok := designs[name]; ok {
		return design(), nil
	}
	if name == "random" || strings.HasPrefix(name, "random:") {
		return loadRandom(name)
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("map %q is neither a file nor one of %s", name, Names)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(safetext.Decode(f), maxFile+1))
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", name, err)
	}
	if len(text) > maxFile {
		return nil, fmt.Errorf("map %s is larger than the limit of %d bytes", name, maxFile)
	}
	m, err := Parse(text, strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", name, err)
	}
	return m, nil
}

func loadRandom(name string) (*wire.Map, error) {
	parts := strings.Split(name, ":")
	parts = append(parts, []string{"", "1", "4"}[min(len(parts), 3):]...)
	seed, errSeed := strconv.ParseUint(parts[1], 10, 64)
	towns, errTowns := strconv.Atoi(parts[2])
	if len(parts) > 3 || errSeed != nil || errTowns != nil || towns < 1 || towns > maxTowns {
		return nil, fmt.Errorf("map %q should read random:SEED or random:SEED:TOWNS, with 1 to %d towns", name, maxTowns)
	}
	return Generate(seed, towns), nil
}

// A builder numbers points, lines and posts from 1 as they are added.
type builder struct{ wire.Map }

func newBuilder(name string, width, height int) *builder {
	return &builder{wire.Map{ID: 1, Name: name, Width: width, Height: height}}
}

func (b *builder) point(x, y int) {
	b.Points = append(b.Points, wire.Point{ID: len(b.Points) + 1, X: x, Y: y})
}

func (b *builder) line(length, from, to int) {
	b.Lines = append(b.Lines, wire.Line{ID: len(b.Lines) + 1, Length: length, From: from, To: to})
}

// site adds a post. Where it cannot stand, [wire.Map.Check] says so.
func (b *builder) site(s wire.Site) {
	s.ID = len(b.Sites) + 1
	if p := b.Point(s.Point); p != nil && p.Post == 0 {
		p.Post = s.ID
	}
	b.Sites = append(b.Sites, s)
}

var siteNames = map[wire.Kind][]string{
	wire.Town:    strings.Fields("Alder Birch Cedar Damson Elm Fir Gorse Hazel Ivy Juniper Kapok Larch Maple Nettle Oak Pine"),
	wire.Market:  strings.Fields("Barley Clover Dill Emmer Fennel Garlic Hops Kale Leek Millet Oats Pepper Quince Rye Sage Thyme"),
	wire.Storage: strings.Fields("Anvil Bronze Cobalt Forge Gauntlet Helm Iron Mail Nickel Pewter Rivet Steel Tin Visor Wolfram Zinc"),
}

// usualSite is the nth post of its kind, from 0, with the amounts that our maps have.
func usualSite(kind wire.Kind, n, point int) wire.Site {
	names := siteNames[kind]
	s := wire.Site{Kind: kind, Point: point, Name: names[n%len(names)]}
	if n >= len(names) {
		s.Name += " " + strconv.Itoa(n/len(names)+1)
	}
	switch kind {
	case wire.Market:
		s.Product, s.Refill = 400, 12
	case wire.Storage:
		s.Armor, s.Refill = 60, 4
	default:
		s.Population, s.Product, s.Armor = 2, 200, 100
	}
	return s
}

// sites adds the usual post of one kind at each point.
func (b *builder) sites(kind wire.Kind, points ...int) {
	for n, point := range points {
		b.site(usualSite(kind, n, point))
	}
}
