package conform

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"example.com/rewind/internal/testkit"
)

// TestEveryPackageIsInALayer holds three things together: the folders, the table
// of layers in docs/architecture.md, and the linter's rule for each layer.
func TestEveryPackageIsInALayer(t *testing.T) {
	root := testkit.Root(t)
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	check(t, err)
	rules := depguardFiles(t, root)
	folders, layer := []string{"internal/testkit", "fixtures"}, ""
	for _, row := range regexp.MustCompile("(?m)^\\| ([a-z-]*) ?\\| (`.*?`) \\|").FindAllStringSubmatch(string(page), -1) {
		if row[1] != "" {
			layer = row[1]
		}
		for folder := range strings.SplitSeq(strings.ReplaceAll(row[2], "`", ""), ", ") {
			folders = append(folders, folder)
			if !slices.Contains(rules[layer], "${base-path}/"+folder+"/*.go") && !slices.Contains(rules[layer], "${base-path}/"+folder+"/**") {
				t.Errorf("the depguard rule %q in .golangci.yml does not cover %s", layer, folder)
			}
		}
	}
	check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		inside := func(folder string) bool { return strings.HasPrefix(path, folder+"/") }
		if strings.HasSuffix(path, ".go") && !slices.ContainsFunc(folders, inside) {
			t.Errorf("%s is in no layer of docs/architecture.md", path)
		}
		return err
	}))
}

// depguardFiles returns the patterns of files for each of the linter's import rules.
func depguardFiles(t *testing.T, root string) map[string][]string {
	text, err := os.ReadFile(filepath.Join(root, ".golangci.yml"))
	check(t, err)
	var config struct {
		Linters struct {
			Settings struct {
				Depguard struct {
					Rules map[string]struct{ Files []string }
				}
			}
		}
	}
	check(t, yaml.Unmarshal(text, &config))
	files := map[string][]string{}
	for name, rule := range config.Linters.Settings.Depguard.Rules {
		files[name] = rule.Files
	}
	return files
}
