//go:build !linux

package grade

import (
	"time"
)

// longestCPUWait returns 0: only Linux tells how long a process waited for a processor.
func longestCPUWait(int, map[string]time.Duration) time.Duration { return 0 }
