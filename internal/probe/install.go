package probe

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/cespare/xxhash/v2"
)

//go:embed python/*.py python/rewind_probe/*.py
var embedded embed.FS

// cachedModule returns a folder in the user's cache that holds the Python module, or "" if
// none can be made. There Python compiles the module once, and not once for each program.
var cachedModule = sync.OnceValue(func() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	digest := xxhash.New()
	_ = fs.WalkDir(embedded, ".", func(path string, _ fs.DirEntry, _ error) error { // Embedded files can always be read.
		content, _ := embedded.ReadFile(path)
		_, _ = digest.Write(content)
		return nil
	})
	folder := filepath.Join(cache, "rewind", fmt.Sprintf("probe-%016x", digest.Sum64()))
	if hasModule(folder) {
		return folder
	}
	if os.MkdirAll(filepath.Dir(folder), 0o700) != nil {
		return ""
	}
	fresh, err := os.MkdirTemp(filepath.Dir(folder), "new-probe-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(fresh)
	if writeModule(fresh) == nil {
		_ = os.Rename(fresh, folder) // It fails if another Rewind was faster.
	}
	if !hasModule(folder) {
		return ""
	}
	return folder
})

func hasModule(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "sitecustomize.py"))
	return err == nil
}

func writeModule(folder string) error {
	module, err := fs.Sub(embedded, "python")
	if err != nil {
		return err
	}
	return os.CopyFS(folder, module)
}

// moduleFolder returns the folder to put on PYTHONPATH. Without a cache, it makes one in temporary.
func moduleFolder(temporary string) (string, error) {
	if folder := cachedModule(); folder != "" {
		return folder, nil
	}
	folder := filepath.Join(temporary, "python")
	return folder, writeModule(folder)
}
