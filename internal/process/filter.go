package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/internal/safetext"
)

const (
	filterTimeout   = 10 * time.Second
	maxFilterOutput = 64 << 20
	maxRemembered   = 32 << 20 // Bytes of texts and their results.
)

// A Filter is a user's program that turns one line of text into another, as sed does.
//
// It first gets many texts at once, one on each line. If it fails, or does not print
// as many lines as it got, it is run once for each text from then on.
type Filter struct {
	argv       []string
	oneByOne   bool
	results    map[string]string
	remembered int
	worked     bool
	failure    error // Of the first run that got a single text.
}

// NewFilter checks that the command's program exists. It does not start it.
func NewFilter(command string) (*Filter, error) {
	argv, err := Split(command)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", argv[0], startCause(err))
	}
	return &Filter{argv: argv, results: map[string]string{}}, nil
}

// Apply returns the result for each text, or "" where the program failed. No text may
// hold a newline.
func (f *Filter) Apply(ctx context.Context, texts []string) ([]string, error) {
	if f.remembered > maxRemembered {
		f.results, f.remembered = map[string]string{}, 0
	}
	var fresh []string
	listed := map[string]bool{}
	for _, text := range texts {
		if _, known := f.results[text]; !known && !listed[text] {
			fresh, listed[text] = append(fresh, text), true
		}
	}
	if err := f.learn(ctx, fresh); err != nil {
		return nil, err
	}
	results := make([]string, len(texts))
	for i, text := range texts {
		results[i] = f.results[text]
	}
	return results, nil
}

// Failure returns the program's first error, if it has failed on every text.
func (f *Filter) Failure() error {
	if f.worked {
		return nil
	}
	return f.failure
}

func (f *Filter) learn(ctx context.Context, texts []string) error {
	if len(texts) > 1 && !f.oneByOne {
		output, failure, err := f.run(ctx, texts)
		if err != nil {
			return err
		}
		lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
		if f.oneByOne = failure != nil || len(lines) != len(texts); !f.oneByOne {
			for i, text := range texts {
				f.remember(text, strings.TrimSuffix(lines[i], "\r"))
			}
			return nil
		}
	}
	for _, text := range texts {
		output, failure, err := f.run(ctx, []string{text})
		if err != nil {
			return err
		}
		if f.failure == nil {
			f.failure = failure
		}
		f.remember(text, strings.TrimRight(output, "\r\n"))
	}
	return nil
}

func (f *Filter) remember(text, result string) {
	f.results[text] = result
	f.remembered += len(text) + len(result)
	f.worked = f.worked || result != ""
}

// run runs the program once. A failure concerns only these texts, and err ends the work.
func (f *Filter) run(ctx context.Context, texts []string) (output string, failure, err error) {
	limited, cancel := context.WithTimeout(ctx, filterTimeout)
	defer cancel()
	stdout, stderr := &limitedBuffer{}, &limitedBuffer{}
	cmd := exec.CommandContext(limited, f.argv[0], f.argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(strings.Join(texts, "\n")+"\n"), stdout, stderr
	cmd.SysProcAttr, cmd.WaitDelay = attributes(), time.Second
	if err := startFamily(cmd); err != nil {
		return "", nil, fmt.Errorf("cannot start %s: %w", f.argv[0], startCause(err))
	}
	failure = cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It fails if the program left nothing running.
	endFamily(cmd.Process.Pid)
	switch {
	case ctx.Err() != nil:
		return "", nil, ctx.Err()
	case limited.Err() != nil:
		return "", nil, fmt.Errorf("%s did not finish in %v: it must read its standard input to the end, and then exit", f.argv[0], filterTimeout)
	case stdout.full:
		return "", nil, fmt.Errorf("%s printed more than %d MiB", f.argv[0], maxFilterOutput>>20)
	case failure != nil:
		if said := bytes.TrimSpace(stderr.data); len(said) > 0 {
			failure = fmt.Errorf("%w: %s", failure, safetext.Clip(said[bytes.LastIndexByte(said, '\n')+1:], 200))
		}
		return "", failure, nil
	}
	return string(stdout.data), nil, nil
}

// A limitedBuffer refuses what comes after its first maxFilterOutput bytes.
type limitedBuffer struct {
	data []byte
	full bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.full = b.full || len(b.data)+len(p) > maxFilterOutput; b.full {
		return 0, errors.New("too much output")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
