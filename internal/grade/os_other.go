//go:build !linux

package grade

// readThreadTimes does nothing: only Linux tells how long a process waited for a processor.
func readThreadTimes(int, map[string]threadTimes) {}
