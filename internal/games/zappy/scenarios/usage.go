package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
)

// refusalCode is the exit status by which Epitech's programs report an error.
const refusalCode = 84

// tryUsage judges how the program refuses bad flags, and how it stops.
func (c *candidate) tryUsage(ctx context.Context, o *outcome) error {
	port, err := c.FreePort(ctx)
	if err != nil {
		return err
	}
	busy, busyPort, err := c.ReservePort(ctx)
	if err != nil {
		return err
	}
	defer busy.Close()
	standard := func(port string) string { return "-p " + port + " " + strings.Join(setup{}.filled().flags(), " ") }
	good := standard(port)
	var results []string
	cases := map[string][]string{} // The wrong flags that gave each result.
	for _, wrong := range []struct{ what, flags string }{
		{"no flags", ""},
		{"--help", "--help"},
		{"an unknown flag", good + " -z 1"},
		{"no -n", strings.Replace(good, "-n red blue", "", 1)},
		{"-x 10x", strings.Replace(good, "-x 10", "-x 10x", 1)},
		{"-c 0", strings.Replace(good, "-c 8", "-c 0", 1)},
		{"two teams of one name", strings.Replace(good, "blue", "red", 1)},
		{"a port in use", standard(busyPort)},
	} {
		p, err := c.Launch(ctx, nil, strings.Fields(wrong.flags)...)
		if _, unfit := errors.AsType[grade.StartError](err); unfit {
			return nil // The other scenarios say so.
		} else if err != nil {
			return err
		}
		ended := p.EndsWithin(ctx, patience/2)
		exit, found := p.Kill(), ""
		switch {
		case !ended:
			found = "it keeps running"
		case exit.Code != refusalCode:
			found = exit.String()
		case len(p.LastWords()) == 0:
			found = "it prints nothing"
		}
		if cases[found] == nil {
			results = append(results, found)
		}
		cases[found] = append(cases[found], wrong.what)
	}
	for _, found := range results {
		o.judge("cli-errors", found == "", inspect.Finding{
			Text: fmt.Sprintf("started with %s: %s, where a message and exit status 84 are expected", strings.Join(cases[found], ", or "), found),
		})
	}
	return cmp.Or(ctx.Err(), c.tryInterrupt(ctx, o))
}

func (c *candidate) tryInterrupt(ctx context.Context, o *outcome) error {
	port, err := c.FreePort(ctx)
	if err != nil {
		return err
	}
	p, err := c.Launch(ctx, nil, slices.Concat([]string{"-p", port}, setup{}.filled().flags(), c.Flags)...)
	if err != nil {
		return err
	}
	defer p.Kill()
	conn := p.Connect(ctx, grade.Loopback(port))
	if conn == nil {
		return nil
	}
	defer conn.Close()
	// A program may listen before it has set its handlers.
	if p.EndsWithin(ctx, patience/10) || p.Signal(syscall.SIGINT) != nil {
		return nil //nolint:nilerr // It has ended by itself, which other scenarios report.
	}
	found := "it keeps running"
	if p.EndsWithin(ctx, patience) {
		found = p.Wait().String()
	}
	const want = "exit status 0"
	o.judge("cli-exit", found == want, inspect.Finding{Text: fmt.Sprintf("after SIGINT: %s, where %s is expected", found, want)})
	return nil
}
