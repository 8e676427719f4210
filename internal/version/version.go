// Package version names this build.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"example.com/rewind/record"
)

// release is set by the Makefile, through the linker.
var release string

// String names the build and the recording format that it writes.
func String() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); name == "" && ok && info.Main.Version != "(devel)" {
		name = info.Main.Version
	}
	if name == "" {
		name = "development build"
	}
	return fmt.Sprintf("%s (%s %s/%s), recording format %d", name, runtime.Version(), runtime.GOOS, runtime.GOARCH, record.Version)
}
