package maps_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"example.com/rewind/internal/games/rails/maps"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/testkit"
)

const sample = `name: 'siding'
size: [100, 50]
points:
  - [10, 10]  # 1
  - [90, 10]
  - [50, 40]
lines:
  - [2, 1, 2]
  - [3, 3, 2]
posts:
  - point: 1
    name: Café
    type: 1
    population: 2
  - point: 3
    name: mill
    type: 2
    product: 30
`

var siding = &wire.Map{
	ID: 1, Name: "siding", Width: 100, Height: 50,
	Points: []wire.Point{{ID: 1, X: 10, Y: 10, Post: 1}, {ID: 2, X: 90, Y: 10}, {ID: 3, X: 50, Y: 40, Post: 2}},
	Lines:  []wire.Line{{ID: 1, Length: 2, From: 1, To: 2}, {ID: 2, Length: 3, From: 3, To: 2}},
	Sites: []wire.Site{
		{ID: 1, Point: 1, Name: "Café", Kind: wire.Town, Population: 2, Refill: 1},
		{ID: 2, Point: 3, Name: "mill", Kind: wire.Market, Product: 30, Refill: 1},
	},
}

func load(t *testing.T, text string) (*wire.Map, error) {
	path := filepath.Join(t.TempDir(), "map.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return maps.Load(path)
}

func TestAFileLoadsHoweverItWasSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"plain":         sample,
		"CRLF and BOM":  "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(sample, "\n", "\r"),
		"UTF-16":        utf16,
		"hard spaces":   strings.NewReplacer(": ", ":\u00a0", "- ", "-\u00a0", "  ", "\u00a0\u00a0").Replace(strings.ReplaceAll(sample, "  # 1", "")),
		"blank lines":   "---\n\n" + strings.ReplaceAll(sample, "\n", "  \n\n"),
		"other numbers": strings.NewReplacer("[2, 1, 2]", "['2', 1.0, 2]", "[10, 10]", "[10.2, 9.9]").Replace(sample),
	} {
		got, err := load(t, text)
		if diff := cmp.Diff(siding, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for _, c := range [][3]string{
		{"[3, 3, 2]", "[3, 3, 9]", "line 9: the map's line 2 ends at point 9, which does not exist"},
		{"[3, 3, 2]", "[0, 3, 2]", "line 9: the map's line 2 has length 0"},
		{"[3, 3, 2]", "[3, 3]", "line 9: the map's line 2 should be [length, start point, end point], and is a list of 2"},
		{"[90, 10]", "[90, ten]", `line 5: the y of point 2 should be a whole number`},
		{"point: 3", "point: 1", "line 15: the map's post 2 stands at point 1, which holds post 1"},
		{"type: 2", "type: 7", "line 15: the map's post 2 has type 7"},
		{"    type: 2\n", "", `line 15: post 2 has no "type"`},
		{"product: 30", "prodcut: 30", `line 18: post 2 has the unknown key "prodcut"`},
		{"product: 30", "product: -1", "line 15: the map's post 2 needs a population"},
		{"name: mill", "type: 3", "line 17: mapping key \"type\" already defined at line 16"},
		{"[2, 1, 2]", "[2, 3, 2]", "line 11: the map's post 1 is a town at point 1, which no line touches"},
		{"type: 1", "type: 3", "the map has no town"},
		{"lines:", "tracks:", `line 1: the key "lines" is missing`},
		{"    name: mill", "   name: mill", "line 1"},
		{sample, "", "the file is empty"},
		{"name: mill", "name: m\xe9ll", "line 16 is not UTF-8"},
		{"    name: mill", "\tname: mill", "line 16 is indented with a tab"},
		{sample, "name: a\r\n\x1a", "line 2 has the control character Ctrl-Z"},
		{sample, "n\x00a\x00", "UTF-16 without a byte order mark"},
		{sample, "name: a: b\n", "line 1: mapping values are not allowed"},
		{sample, "{\n\"points\": [\n{\"idx\": 1,,}", "line 3: invalid character ','"},
	} {
		if _, err := load(t, strings.Replace(sample, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestBareGraphKeepsItsIDsAndGetsAShape(t *testing.T) {
	grid, _ := maps.Load("grid")
	grid.Shift(56, 190, 16)
	for _, d := range []wire.Dialect{wire.Classic, wire.Final} {
		got, err := load(t, string(d.AppendGraph(nil, grid)[wire.HeaderSize:]))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(grid.Lines, got.Lines) + cmp.Diff(grid.Sites, got.Sites); diff != "" {
			t.Error(diff)
		}
		for _, l := range got.Lines {
			from, to := got.Point(l.From), got.Point(l.To)
			dx, dy := math.Abs(float64(from.X-to.X)), math.Abs(float64(from.Y-to.Y))
			if max(dx, dy) < 90 || min(dx, dy) > 45 {
				t.Fatalf("line %d of a square grid is drawn from %v to %v", l.ID, from, to)
			}
		}
	}
}

func TestBareGraphWithNoPostsIsFurnished(t *testing.T) {
	m, err := load(t, `{"points": [{"idx": 7}, {"idx": 3, "post_idx": null}, {"idx": 50}],
		"lines": [{"idx": 9, "length": 4, "points": [7, 3]}, {"idx": 2, "length": 1, "points": [50, 7]}]}`)
	if err != nil || len(m.Sites) != 3 || m.Towns() != 1 || m.Line(9).Length != 4 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestOurMapsAreSound(t *testing.T) {
	for name, towns := range map[string]int{"grid": 4, "wheel": 2, "yard": 2, "random": 4, "random:5": 4, "random:9:1": 1, "random:2:16": 16} {
		m, err := maps.Load(name)
		if err != nil || m.Check() != nil || m.Towns() != towns {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"random:x", "random:1:17", "nowhere"} {
		if _, err := maps.Load(name); err == nil {
			t.Errorf("%s loads", name)
		}
	}
}

func TestGeneratedMapsAreConnectedAndFixedByTheSeed(t *testing.T) {
	for seed := range uint64(40) {
		m := maps.Generate(seed, 1+int(seed%6))
		if !cmp.Equal(m, maps.Generate(seed, m.Towns())) || cmp.Equal(m.Lines, maps.Generate(seed+1, m.Towns()).Lines) {
			t.Fatalf("seed %d does not fix one map", seed)
		}
		reached, degree := map[int]bool{1: true}, map[int]int{}
		for range m.Points {
			for _, l := range m.Lines {
				if reached[l.From] || reached[l.To] {
					reached[l.From], reached[l.To] = true, true
				}
			}
		}
		for _, l := range m.Lines {
			degree[l.From]++
			degree[l.To]++
		}
		for _, p := range m.Points {
			if !reached[p.ID] || degree[p.ID] < 2 {
				t.Fatalf("seed %d: point %d is cut off or a dead end", seed, p.ID)
			}
		}
		if err := m.Check(); err != nil || len(m.Sites) != 3*m.Towns() {
			t.Fatalf("seed %d: %d posts, %v", seed, len(m.Sites), err)
		}
	}
}

func TestTheCoursesMapsLoad(t *testing.T) {
	for name, want := range map[string][3]int{
		"map01": {12, 12, 1}, "map02_v1": {12, 18, 1}, "map02_v2": {12, 18, 1}, "test01": {12, 18, 2},
		"map03": {100, 180, 1}, "map04": {100, 180, 4}, "map05": {52, 94, 4}, "map06": {20, 30, 1},
	} {
		m, err := maps.Load(testkit.Path(t, "rails/maps/"+name+".yaml"))
		if err != nil {
			t.Fatal(err)
		}
		if got := [3]int{len(m.Points), len(m.Lines), m.Towns()}; got != want {
			t.Errorf("%s has %v points, lines and towns, want %v", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(string(wire.Final.AppendGraph(nil, siding)[wire.HeaderSize:]))
	f.Add("a: &a [1, *a]\npoints: *a\nlines: [{<<: *a}]")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := maps.Parse([]byte(text), "fuzz"); err == nil && m.Check() != nil {
			t.Fatalf("an unsound map loads: %v", m.Check())
		}
	})
}

func TestAMappingWithTooManyKeysIsRefusedBeforeItIsDecoded(t *testing.T) {
	var keys strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&keys, "k%d: 1, ", i)
	}
	for _, text := range []string{"{" + keys.String() + "}", "<<: [{" + keys.String() + "}]", "&a {<<: *a}"} {
		if _, err := maps.Parse([]byte(text), "big"); err == nil || !strings.Contains(err.Error(), "has more than 64 keys") {
			t.Errorf("%.20s: the error is %.200v", text, err)
		}
	}
}
