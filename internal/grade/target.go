package grade

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/rewind/internal/submission"
)

// A Target is a server to grade: a program to start, or the address of one that runs.
type Target struct {
	Name    string // Unique in its batch.
	Folder  string // For its recordings; by default its name.
	Source  string // The path that the user gave.
	Program string
	Address string
	Flags   []string // For this program alone, before [Options.Flags].
}

// Targets names the servers at these paths and addresses. A path is a program, an archive,
// or a folder that holds a file called programName. A folder without one is still a target, whose
// result says so; a path that does not exist is taken for a typing mistake.
func Targets(programName string, paths, addresses []string) ([]Target, error) {
	var targets []Target
	var folders [][]string // The names on the way to each program.
	for _, path := range paths {
		source := filepath.Clean(path)
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if info.IsDir() {
			path = filepath.Join(path, programName)
		}
		if slices.ContainsFunc(targets, func(t Target) bool { return t.Program == path }) {
			continue
		}
		targets = append(targets, Target{Source: source, Program: path})
		path, _ = submission.CutArchiveSuffix(path)
		folders = append(folders, strings.Split(strings.TrimSuffix(path, "/"+programName), "/"))
	}
	for i := range targets {
		targets[i].Name = distinctName(folders, i)
	}
	for _, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return nil, fmt.Errorf("a server's address is HOST:PORT, not %q", address)
		}
		targets = append(targets, Target{Name: address, Source: address, Address: address})
	}
	taken := map[string]bool{"report.html": true, "report.json": true, "marks.csv": true, "junit.xml": true}
	named := map[string]bool{}
	for i := range targets {
		t := &targets[i]
		t.Name = unique(t.Name, named)
		t.Folder = unique(folderName(t.Name), taken)
	}
	return targets, nil
}

// unique takes a name, with a number after it if need be. Some file systems ignore case.
func unique(base string, taken map[string]bool) string {
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// distinctName returns the last name on a path that no other path has: "ada" of
// class/ada/build beside class/bob/build.
func distinctName(paths [][]string, i int) string {
	for _, name := range slices.Backward(paths[i]) {
		shared := false
		for j, other := range paths {
			shared = shared || j != i && slices.Contains(other, name)
		}
		if !shared {
			return name
		}
	}
	return paths[i][len(paths[i])-1]
}

func folderName(name string) string {
	const longest = 60
	runes := []rune(strings.TrimLeft(name, ".-"))
	for i, r := range runes {
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("._-", r) {
			runes[i] = '_'
		}
	}
	if len(runes) == 0 {
		return "server"
	}
	return string(runes[:min(len(runes), longest)])
}
