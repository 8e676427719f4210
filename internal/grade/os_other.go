//go:build !linux

package grade

import "context"

// Only Linux tells how long a process waited for a processor.

func listThreads(int, map[string]threadTimes) {}
func readThreadTimes(map[string]threadTimes)  {}

// Only Linux lets a thread choose the length of its turns on a processor.

func hasShortTurns() bool      { return false }
func shortenTurns(string)      {}
func endTurns(context.Context) {}
