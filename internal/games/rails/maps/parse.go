package maps

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// A reader walks a file's YAML nodes, which know their lines, and keeps the
// first fault. JSON is read as YAML too.
type reader struct {
	*builder
	err   error
	where map[string]int // The line of the file for "line 3", "post 2" and so on.
}

// Parse reads a map file: the course's YAML, or a layer 0 reply as JSON. The
// name is for a map that has none.
func Parse(text []byte, name string) (*wire.Map, error) {
	root, err := parseNodes(text)
	if err != nil {
		return nil, err
	}
	r := reader{builder: newBuilder(name, 0, 0), where: map[string]int{}}
	fields := r.mapping(root, "a map")
	if n := fields["name"]; !isNull(n) {
		r.Name = r.text(n, "the name")
	}
	points := r.list(cmp.Or(fields["points"], fields["point"]), root, "points")
	lines := r.list(cmp.Or(fields["lines"], fields["line"]), root, "lines")
	if len(points) > 0 && points[0].Kind == yaml.MappingNode {
		r.bare(fields, points, lines)
	} else {
		r.course(root, fields, points, lines)
	}
	if r.err == nil {
		r.locate(r.Check())
	}
	return &r.Map, r.err
}

var (
	tabIndent = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	// hardSpaces are the no-break spaces that text pasted from a web page has where YAML needs plain ones.
	hardSpaces = regexp.MustCompile(`(?m)^[ \x{a0}]+|[:,-]\x{a0}`)
)

// parseNodes parses YAML or JSON with any kind of line end.
func parseNodes(text []byte) (*yaml.Node, error) {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err := checkCharacters(text); err != nil {
		return nil, err
	}
	text = hardSpaces.ReplaceAllFunc(text, func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\u00a0"), []byte(" ")) })
	if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 && trimmed[0] == '{' {
		return parseJSON(text)
	}
	root, err := parseYAML(text)
	if tab := tabIndent.FindIndex(text); err != nil && tab != nil {
		return nil, fmt.Errorf("line %d is indented with a tab, which YAML does not allow; use spaces", 1+bytes.Count(text[:tab[0]], []byte("\n")))
	}
	return root, err
}

// checkCharacters names the line of a byte that YAML refuses. The YAML library does not.
func checkCharacters(text []byte) error {
	for i, line := range bytes.Split(text, []byte("\n")) {
		switch {
		case slices.Contains(line, 0):
			return fmt.Errorf("line %d: %w", i+1, safetext.ErrNotText)
		case !utf8.Valid(line):
			return fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", i+1)
		case slices.Contains(line, 0x1a):
			return fmt.Errorf("line %d has the control character Ctrl-Z; remove it", i+1)
		}
	}
	return nil
}

func parseYAML(text []byte) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		message := safetext.Line(strings.TrimPrefix(err.Error(), "yaml: "))
		if !strings.HasPrefix(message, "line ") && (strings.Contains(message, "cannot start") || strings.Contains(message, "not allowed in this context")) {
			message = "line 1: " + message // The library names every line but the first.
		}
		return nil, errors.New(message)
	}
	if len(document.Content) == 0 {
		return nil, errors.New("the file is empty")
	}
	return document.Content[0], nil
}

// surrogates are escapes that JSON has and YAML lacks.
var surrogates = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\/`)

func parseJSON(text []byte) (*yaml.Node, error) {
	var syntax *json.SyntaxError
	err := json.Unmarshal(text, new(json.RawMessage))
	if err == nil {
		text = surrogates.ReplaceAllFunc(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), func(escape []byte) []byte {
			var char string
			_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &char) // The whole text is valid.
			return []byte(char)
		})
	}
	root, yamlErr := parseYAML(text)
	if yamlErr != nil && errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	return root, yamlErr
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
	}
}

// locate gives a fault of the finished map its line in the file.
func (r *reader) locate(err error) {
	var item *wire.MapError
	if r.err = err; errors.As(err, &item) {
		r.err = fmt.Errorf("line %d: the map's %w", r.where[fmt.Sprint(item.Item, item.ID)], err)
	}
}

func (r *reader) mark(item string, id int, n *yaml.Node) { r.where[fmt.Sprint(item, id)] = n.Line }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n == nil || n.Tag == "!!null" }

func show(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return fmt.Sprintf("a list of %d", len(n.Content))
	case yaml.MappingNode:
		return "a set of keys"
	default:
		return `"` + safetext.Clip(n.Value, 40) + `"`
	}
}

// maxKeys bounds the keys of one mapping, because the YAML library compares each key with
// every other. No mapping of the format has more than ten.
const maxKeys = 64

// countKeys counts the keys of a mapping and of those that it merges. It stops soon after most.
func countKeys(n *yaml.Node, most int) (keys int) {
	if n = resolve(n); n.Kind == yaml.SequenceNode {
		for i := 0; i < len(n.Content) && keys <= most; i++ {
			keys += 1 + countKeys(n.Content[i], most-keys-1)
		}
		return keys
	}
	for i := 0; i+1 < len(n.Content) && keys <= most; i += 2 {
		if keys++; n.Content[i].Value == "<<" {
			keys += countKeys(n.Content[i+1], most-keys)
		}
	}
	return keys
}

func (r *reader) mapping(n *yaml.Node, what string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s should be keys with values, and is %s", what, show(n))
		return fields
	}
	if countKeys(n, maxKeys) > maxKeys {
		r.fail(n, "%s has more than %d keys", what, maxKeys)
		return fields
	}
	var merged map[string]yaml.Node // Decode applies merge keys, and refuses a key given twice.
	if err := n.Decode(&merged); err != nil {
		r.fail(n, "%s: %s", what, safetext.Line(strings.Join(strings.Fields(err.Error()), " ")))
	}
	for key, value := range merged {
		fields[key] = resolve(&value)
	}
	return fields
}

func (r *reader) list(n, parent *yaml.Node, key string) []*yaml.Node {
	switch {
	case n == nil:
		r.fail(parent, "the key %q is missing", key)
	case n.Kind != yaml.SequenceNode:
		r.fail(n, "%q should be a list, and is %s", key, show(n))
	case len(n.Content) > wire.MaxLines:
		r.fail(n, "%q has more than %d items", key, wire.MaxLines)
	default:
		items := make([]*yaml.Node, len(n.Content))
		for i, item := range n.Content {
			items[i] = resolve(item)
		}
		return items
	}
	return nil
}

func (r *reader) text(n *yaml.Node, what string) string {
	if n.Kind != yaml.ScalarNode {
		r.fail(n, "%s should be text, and is %s", what, show(n))
	}
	return n.Value
}

// number reads a whole number, quoted or not. A coordinate may have a fraction.
func (r *reader) number(n *yaml.Node, what string, whole bool) int {
	f, err := strconv.ParseFloat(strings.TrimSpace(n.Value), 64)
	if err != nil || !(math.Abs(f) <= wire.MaxID) || whole && f != math.Round(f) {
		r.fail(n, "%s should be a whole number of at most %d, and is %s", what, wire.MaxID, show(n))
		return 0
	}
	return int(math.Round(f))
}

// numbers reads a list that has one number for each word of its form.
func (r *reader) numbers(n *yaml.Node, what, form string, whole bool) [3]int {
	var numbers [3]int
	names := strings.Split(form, ", ")
	if n.Kind != yaml.SequenceNode || len(n.Content) != len(names) {
		r.fail(n, "%s should be [%s], and is %s", what, form, show(n))
		return numbers
	}
	for i, item := range n.Content {
		numbers[i] = r.number(resolve(item), fmt.Sprintf("the %s of %s", names[i], what), whole)
	}
	return numbers
}

// An entry is the keys of one point, line or post.
type entry struct {
	*reader
	node   *yaml.Node
	what   string
	fields map[string]*yaml.Node
}

func (r *reader) entry(n *yaml.Node, what string) entry { return entry{r, n, what, r.mapping(n, what)} }

func (e entry) optional(key string, fallback int) int {
	if isNull(e.fields[key]) {
		return fallback
	}
	return e.number(e.fields[key], fmt.Sprintf("%q of %s", key, e.what), true)
}

func (e entry) required(key string) int {
	if isNull(e.fields[key]) {
		e.fail(e.node, "%s has no %q", e.what, key)
	}
	return e.optional(key, 0)
}

var postKeys = []string{"point", "name", "type", "population", "product", "armor", "replenishment"}

// course reads the course's own format (map-file).
func (r *reader) course(root *yaml.Node, fields map[string]*yaml.Node, points, lines []*yaml.Node) {
	for i, n := range points {
		xy := r.numbers(n, fmt.Sprint("point ", i+1), "x, y", false)
		r.point(xy[0], xy[1])
		r.mark("point", i+1, n)
		r.Width, r.Height = max(r.Width, xy[0]), max(r.Height, xy[1])
	}
	if n := fields["size"]; !isNull(n) {
		size := r.numbers(n, "the size", "width, height", false)
		r.Width, r.Height = size[0], size[1]
	}
	for i, n := range lines {
		l := r.numbers(n, fmt.Sprint("the map's line ", i+1), "length, start point, end point", true)
		r.line(l[0], l[1], l[2])
		r.mark("line", i+1, n)
	}
	for i, n := range r.list(fields["posts"], root, "posts") {
		e := r.entry(n, fmt.Sprint("post ", i+1))
		for k := 0; k < len(n.Content) && n.Kind == yaml.MappingNode; k += 2 {
			// A misspelt amount would silently be 0.
			if key := n.Content[k]; key.Value != "<<" && !slices.Contains(postKeys, key.Value) {
				r.fail(key, "%s has the unknown key %s; the keys are %s", e.what, show(key), strings.Join(postKeys, ", "))
			}
		}
		s := wire.Site{
			Point: e.required("point"), Kind: wire.Kind(e.required("type")), Name: e.what,
			Population: e.optional("population", 0), Product: e.optional("product", 0),
			Armor: e.optional("armor", 0), Refill: e.optional("replenishment", 1),
		}
		if name := e.fields["name"]; !isNull(name) {
			s.Name = r.text(name, "the name of "+e.what)
		}
		r.site(s)
		r.mark("post", i+1, n)
	}
}

// bare reads a layer 0 reply. It keeps the ids, and makes up what the reply lacks.
func (r *reader) bare(fields map[string]*yaml.Node, points, lines []*yaml.Node) {
	if n := fields["idx"]; !isNull(n) {
		r.ID = r.number(n, `"idx"`, true)
	}
	for _, n := range points {
		e := r.entry(n, "a point")
		p := wire.Point{ID: e.required("idx"), Post: e.optional("post_idx", e.optional("post_id", 0))}
		r.Points = append(r.Points, p)
		r.mark("point", p.ID, n)
		r.mark("post", p.Post, n)
	}
	for _, n := range lines {
		e := r.entry(n, "a line")
		l := wire.Line{ID: e.required("idx"), Length: e.required("length")}
		ends := r.numbers(cmp.Or(e.fields["points"], e.fields["point"], n), `"points" of a line`, "start point, end point", true)
		l.From, l.To = ends[0], ends[1]
		r.Lines = append(r.Lines, l)
		r.mark("line", l.ID, n)
	}
	slices.SortStableFunc(r.Points, func(a, b wire.Point) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(r.Lines, func(a, b wire.Line) int { return cmp.Compare(a.ID, b.ID) })
	if r.err == nil {
		r.locate(r.CheckGraph())
	}
	if r.err == nil {
		Layout(&r.Map)
		r.furnish()
	}
}

// furnish decides what a bare graph's posts are. As on the course's maps, the
// lowest ids are towns, then come markets, then storages.
func (b *builder) furnish() {
	posts := slices.DeleteFunc(slices.Clone(b.Points), func(p wire.Point) bool { return p.Post == 0 })
	if len(posts) == 0 {
		b.scatter(min(max(len(b.Points)/12, 1), 4), 0)
		return
	}
	slices.SortStableFunc(posts, func(a, b wire.Point) int { return cmp.Compare(a.Post, b.Post) })
	towns := 1
	if len(posts) >= 8 {
		towns = 4
	}
	markets := (len(posts) - towns + 1) / 2
	for i, p := range posts {
		s := usualSite(wire.Town, i, p.ID)
		if i >= towns+markets {
			s = usualSite(wire.Storage, i-towns-markets, p.ID)
		} else if i >= towns {
			s = usualSite(wire.Market, i-towns, p.ID)
		}
		s.ID = p.Post
		b.Sites = append(b.Sites, s)
	}
}
