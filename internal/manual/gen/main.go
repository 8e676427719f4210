// Command gen writes manual pages into a folder: one for rewind, one for each
// of its commands, and one for each other program named that exists.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/rewind/internal/cli"
	"example.com/rewind/internal/manual"
)

var summaries = map[string]string{
	"zappy_server": "Zappy server that records its games",
	"zappy_ai":     "Zappy player",
	"zappy_gui":    "window that watches a Zappy server",
	"rewind-gui":   "window that watches a game live, or scrubs through its recording",
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: gen FOLDER [PROGRAM...]")
	}
	write := func(name, summary, help string) {
		if err := os.WriteFile(filepath.Join(os.Args[1], name+".1"), []byte(manual.Page(name, summary, help)), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	root := cli.Root()
	for _, cmd := range append(root.Commands(), root) {
		write(strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short, cmd.Long+"\n\n"+cmd.UsageString())
	}
	for _, program := range os.Args[2:] {
		help, err := exec.Command(program, "--help").CombinedOutput()
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			log.Fatalf("%s --help: %v\n%s", program, err, help)
		}
		write(filepath.Base(program), summaries[filepath.Base(program)], string(help))
	}
}
