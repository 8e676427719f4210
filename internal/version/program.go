package version

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
)

// Toolkit is the name of this module's own command.
const Toolkit = "rewind"

// Program returns the command that messages tell the user to type. It is
// [Toolkit] in this module's own programs, even if their files are renamed. In an
// example, or a program of another module, it is the name of the running program.
func Program() string { return program() }

var program = sync.OnceValue(func() string {
	const module = "example.com/rewind/"
	info, ok := debug.ReadBuildInfo()
	if !ok || strings.HasPrefix(info.Path, module) && !strings.HasPrefix(info.Path, module+"examples/") {
		return Toolkit
	}
	return filepath.Base(os.Args[0])
})
