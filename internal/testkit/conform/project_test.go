package conform

import (
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/internal/testkit"
)

var rewrite = flag.Bool("rewrite", false, "rewrite api.txt, and the output in docs/debugging.md")

func compareFile(t *testing.T, name, want string) {
	path := filepath.Join(testkit.Root(t), name)
	if *rewrite {
		check(t, os.WriteFile(path, []byte(want), 0o666))
	}
	got, err := os.ReadFile(path)
	check(t, err)
	if diff := cmp.Diff(strings.Split(string(got), "\n"), strings.Split(want, "\n")); diff != "" {
		t.Errorf("%s is out of date; if the change is meant, run 'make docs' (-file +code):\n%s", name, diff)
	}
}

// TestExportedNames holds the packages outside internal/ to api.txt.
func TestExportedNames(t *testing.T) {
	root := testkit.Root(t)
	text := "# Every exported name: a program written against them keeps working in later releases.\n"
	check(t, filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == root {
			return err
		}
		if name := entry.Name(); name == "internal" || name == "testdata" || name[0] == '.' {
			return filepath.SkipDir
		}
		if pkg := parsePackage(t, dir); pkg != nil && pkg.Name != "main" {
			if names := exported(pkg); names != "" {
				if _, err := os.Stat(filepath.Join(dir, "example_test.go")); err != nil {
					t.Errorf("package %s exports names, and needs an example: %v", pkg.Name, err)
				}
				text += "\npackage " + filepath.ToSlash(dir[len(root)+1:]) + "\n" + names
			}
		}
		return nil
	}))
	compareFile(t, "api.txt", text)
}

func parsePackage(t *testing.T, dir string) *doc.Package {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	check(t, err)
	var files []*ast.File
	set := token.NewFileSet()
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(set, path, nil, 0)
			check(t, err)
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil
	}
	pkg, err := doc.NewFromFiles(set, files, dir)
	check(t, err)
	return pkg
}

// exported lists a package's names: a line for each type with its members, and one for the rest.
func exported(pkg *doc.Package) (text string) {
	line := func(head string, names []string) {
		text += strings.TrimRight(fmt.Sprintf("  %s %s", head, strings.Join(names, " ")), " ") + "\n"
	}
	values, funcs := slices.Concat(pkg.Consts, pkg.Vars), pkg.Funcs
	for _, typ := range pkg.Types {
		values, funcs = slices.Concat(values, typ.Consts, typ.Vars), append(funcs, typ.Funcs...)
		if spec := typ.Decl.Specs[0].(*ast.TypeSpec); spec.Assign.IsValid() {
			line("type "+typ.Name+" =", []string{types.ExprString(spec.Type)})
			continue
		}
		members := memberNames(typ.Decl.Specs[0])
		for _, method := range typ.Methods {
			members = append(members, method.Name+"()")
		}
		line("type "+typ.Name+":", members)
	}
	var names []string
	for _, value := range values {
		names = append(names, value.Names...)
	}
	for _, f := range funcs {
		names = append(names, f.Name+"()")
	}
	if slices.Sort(names); len(names) > 0 {
		line("also:", names)
	}
	return text
}

func memberNames(spec ast.Spec) (names []string) {
	ast.Inspect(spec, func(n ast.Node) bool {
		field, ok := n.(*ast.Field)
		if !ok {
			_, isFunc := n.(*ast.FuncType)
			return !isFunc
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		if embedded, ok := field.Type.(*ast.SelectorExpr); ok && len(field.Names) == 0 {
			names = append(names, embedded.Sel.Name)
		} else if embedded, ok := field.Type.(*ast.Ident); ok && len(field.Names) == 0 {
			names = append(names, embedded.Name)
		}
		return false
	})
	return names
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	root := testkit.Root(t)
	pages, err := filepath.Glob(filepath.Join(root, "*", "*.md"))
	check(t, err)
	link := regexp.MustCompile(`\]\(([^)#: ]+)(#[^)]*)?\)`)
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		check(t, err)
		for _, match := range link.FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(match[1]))); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
