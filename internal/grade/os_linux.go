package grade

import (
	"fmt"
	"os"
	"time"
)

// longestCPUWait returns the longest that a thread of the process has waited for a
// processor since the last call. Waits holds each thread's total between calls.
func longestCPUWait(pid int, waits map[string]time.Duration) (longest time.Duration) {
	const mostThreads = 64
	dir := fmt.Sprintf("/proc/%d/task/", pid)
	threads, _ := os.ReadDir(dir) // A process that has ended has none.
	for _, thread := range threads[:min(len(threads), mostThreads)] {
		var ran, waited int64
		stat, _ := os.ReadFile(dir + thread.Name() + "/schedstat")
		if _, err := fmt.Sscan(string(stat), &ran, &waited); err == nil {
			longest = max(longest, time.Duration(waited)-waits[thread.Name()])
			waits[thread.Name()] = time.Duration(waited)
		}
	}
	return longest
}
