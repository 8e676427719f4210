package debug

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

const (
	prompt         = "(rewind) "
	maxCompletions = 200
)

// Script runs one command for each line, and prints each command as if it had been
// typed. If a command fails, the script continues, and Script returns an error at the
// end.
func (d *Debugger) Script(ctx context.Context, script io.Reader, errs io.Writer) error {
	lines := bufio.NewScanner(safetext.Decode(process.Input(ctx, script)))
	number, failed := 0, 0
	for lines.Scan() {
		number++
		line := strings.TrimSpace(lines.Text())
		if strings.Contains(line, "\x00") {
			return fmt.Errorf("line %d of the script: %w", number, safetext.ErrNotText)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if _, err := fmt.Fprintln(d.out, prompt+safetext.Line(line)); err != nil {
			return err
		}
		_, err := d.run(ctx, line)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, errQuit) {
			break
		}
		if err != nil {
			failed++
			fmt.Fprintf(errs, "line %d: %s\n", number, safetext.Lines(err.Error()))
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d of the script: %w", number+1, err)
	}
	if failed > 0 {
		return fmt.Errorf("%s of the script failed", report.Count(failed, "command"))
	}
	return nil
}

// Prompt reads commands from the terminal until the user quits or ctx ends. It
// leaves the terminal as it found it.
func (d *Debugger) Prompt(ctx context.Context) error {
	terminal := liner.NewLiner()
	defer terminal.Close()
	terminal.SetCtrlCAborts(true)
	terminal.SetTabCompletionStyle(liner.TabPrints)
	terminal.SetWordCompleter(d.complete)
	defer keepHistory(terminal)()
	rec := d.c.Recording()
	fmt.Fprintf(d.out, "%s, %s. Type help for the commands.\n", rec.Header().Game, report.Count(rec.Last()+1, "step"))
	report.Step(d.out, d.c)
	for again := ""; ; {
		line, err := process.Await(ctx, func() (string, error) { return terminal.Prompt(prompt) })
		switch line = strings.TrimSpace(line); {
		case errors.Is(err, liner.ErrPromptAborted), err == nil && line == "" && again == "":
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(d.out)
			return nil
		case err != nil:
			fmt.Fprintln(d.out)
			return err
		case line == "":
			line = again
		default:
			terminal.AppendHistory(line)
		}
		running, stop := process.Interruptible(ctx)
		repeats, err := d.run(running, line)
		stop()
		if again = ""; repeats {
			again = line
		}
		switch {
		case errors.Is(err, errQuit):
			return nil
		case errors.Is(err, context.Canceled):
			fmt.Fprintln(d.out, "interrupted")
		case err != nil:
			fmt.Fprintln(d.out, safetext.Lines(err.Error()))
		}
	}
}

// keepHistory loads the command history, and returns a function that saves it. Errors
// are ignored, because the debugger works without a history.
func keepHistory(terminal *liner.State) (save func()) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return func() {}
	}
	path := filepath.Join(dir, "rewind", "debug-history")
	if file, err := os.Open(path); err == nil {
		_, _ = terminal.ReadHistory(file)
		file.Close()
	}
	return func() {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if file, err := os.Create(path); err == nil {
			_, _ = terminal.WriteHistory(file)
			file.Close()
		}
	}
}

// complete returns the completions for the word that ends at caret. The caret's
// position is counted in characters, not bytes.
func (d *Debugger) complete(line string, caret int) (head string, words []string, tail string) {
	typed, tail := string([]rune(line)[:caret]), string([]rune(line)[caret:])
	start := strings.LastIndexAny(typed, " \t") + 1
	head, word := typed[:start], typed[start:]
	if name, _ := cutWord(head); name == "" {
		for _, c := range commands() {
			words = append(words, c.name+" ")
		}
	} else if c, err := find(name); err == nil && c.complete != nil {
		words = c.complete(d, word)
	}
	words = slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, word) || safetext.Line(w) != w })
	return head, words[:min(len(words), maxCompletions)], tail
}

func (d *Debugger) completePath(word string) (paths []string) {
	parent := word[:strings.LastIndexByte(word, '.')+1]
	node := game.Resolve(d.c.Machine().State(), strings.TrimSuffix(parent, "."))
	if node == nil {
		return nil
	}
	for _, key := range node.Keys() {
		if child := node.Child(key); child != nil && child.Value().Kind == game.Branch {
			key += "."
		}
		paths = append(paths, parent+key)
	}
	return paths
}

func (d *Debugger) completeKind(string) []string {
	return append(d.eventKinds(context.Background()), "output ", "player ", "team ", "tile ")
}

func (d *Debugger) completeFailure(string) []string {
	if explainer, ok := d.c.Recording().Game().(inspect.Explainer); ok {
		return slices.Clone(explainer.FailureKinds())
	}
	return nil
}
