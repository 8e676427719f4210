//go:build !linux

package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
)

// NewSandbox always fails, since bubblewrap is for Linux alone.
func NewSandbox(context.Context, SandboxOptions) (*Sandbox, error) {
	return nil, fmt.Errorf("%w: it needs bubblewrap, which runs only on Linux", ErrNoSandbox)
}

func socketPair() (*net.UnixConn, *os.File, error) { return nil, nil, errors.ErrUnsupported }

func processID(*os.File) int { return 0 }
