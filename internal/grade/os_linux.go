package grade

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// wrappers are the programs that only start the server and wait for it.
var wrappers = []string{"bwrap", "sh", "bash", "dash"}

// readThreadTimes updates the times of each thread of a process and of its descendants.
// The server may be a child of a script or of a sandbox.
func readThreadTimes(pid int, times map[string]threadTimes) {
	const mostThreads = 64
	read := 0
	for pids := []string{strconv.Itoa(pid)}; len(pids) > 0; pids = pids[1:] {
		dir := "/proc/" + pids[0] + "/task/"
		threads, _ := os.ReadDir(dir) // A process that has ended has none.
		for _, thread := range threads {
			if read++; read > mostThreads {
				return
			}
			var t threadTimes
			stat, _ := os.ReadFile(dir + thread.Name() + "/schedstat")
			name, _ := os.ReadFile(dir + thread.Name() + "/comm")
			if _, err := fmt.Sscan(string(stat), &t.ran, &t.waited); err == nil {
				t.wrapper = slices.Contains(wrappers, strings.TrimSpace(string(name)))
				times[thread.Name()] = t
			}
			children, _ := os.ReadFile(dir + thread.Name() + "/children")
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
}
