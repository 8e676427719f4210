//go:build !linux

package grade

import (
	"net"
	"time"
)

// longestCPUWait returns 0: only Linux tells how long a process waited for a processor.
func longestCPUWait(int, map[string]time.Duration) time.Duration { return 0 }

// QuickAck does nothing: only Linux can turn delayed acknowledgements off.
func QuickAck(*net.TCPConn) {}
