// Package locale is imported to name a language where the locale is C or
// POSIX. Fyne reads the locale as it initialises, and for those two writes an
// error to standard error. Packages initialise in order of import path as soon
// as their own imports have, so this one, which imports next to nothing, is first.
package locale

import "os"

func init() {
	for _, name := range [...]string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		if value := os.Getenv(name); value == "C" || value == "POSIX" || len(value) > 1 && value[:2] == "C." {
			_ = os.Setenv(name, "en_US.UTF-8") // At worst Fyne complains after all.
		}
	}
}
