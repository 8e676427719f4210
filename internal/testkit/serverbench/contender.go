package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/rewind/internal/client"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
)

// A contender is a server program and the way to start it.
type contender struct {
	name, path string
	foreign    bool // It takes none of our own flags.
	records    bool
}

// A running server.
type running struct {
	*process.Process
	address   string
	recording string
}

func (b bench) start(ctx context.Context, c contender, gameArgs []string) (*running, error) {
	probe, address, err := host.Listen(host.Loopback, 0)
	if err != nil {
		return nil, err
	}
	probe.Close()
	s := &running{address: address, recording: filepath.Join(b.folder, "game.rwd")}
	argv := append([]string{c.path, "-p", strings.TrimPrefix(address, host.Loopback+":")}, gameArgs...)
	switch {
	case c.foreign:
	case c.records:
		os.Remove(s.recording)
		argv = append(argv, "--bind", host.Loopback, "--record", s.recording)
	default:
		argv = append(argv, "--bind", host.Loopback, "--no-record")
	}
	if s.Process, err = process.Start(argv, process.Options{KeepStdin: true}); err != nil {
		return nil, err
	}
	for range 500 {
		if conn, err := client.Dial(ctx, address); err == nil {
			return s, conn.Close()
		}
		if !client.Sleep(ctx, 20*time.Millisecond) {
			break
		}
	}
	exit := s.Stop(0)
	return nil, fmt.Errorf("it did not listen (%v): %q", exit, s.LastWords())
}

// cpuTime is how long the server's threads have run.
func (s *running) cpuTime() (total time.Duration, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.Pid())) // The pattern is valid.
	for _, path := range threads {
		text, _ := os.ReadFile(path) // A thread may just have ended.
		first, _, _ := strings.Cut(string(text), " ")
		ns, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(ns)
	}
	if total == 0 {
		return 0, errors.New("/proc tells nothing of its CPU time: has it exited?")
	}
	return total, nil
}

// megabytes is the most memory that the server has held.
func (s *running) megabytes() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}
