package testkit

import (
	"bytes"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Browse opens an HTML page in headless Chromium, which can reach no network. Once the page
// has loaded, it runs script as the body of a JavaScript function, and returns the text that
// the function returned. It skips the test if Chromium is not installed.
func Browse(tb testing.TB, page []byte, script string) string {
	tb.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	i := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if i < 0 {
		tb.Skip("Chromium is not installed; scripts/deps.sh browser installs it")
	}
	dir, err := os.MkdirTemp("", "rewind-browser-")
	if err != nil {
		tb.Fatal(err)
	}
	defer os.RemoveAll(dir) // Chromium's helpers may still be writing, so a failure here is no fault.
	path := filepath.Join(dir, "page.html")
	// The page's own policy would forbid our script. Without it, any script that a name smuggled in runs too.
	page = regexp.MustCompile(`<meta http-equiv="Content-Security-Policy"[^>]*>`).ReplaceAll(page, nil)
	probe := `<script>addEventListener("load", () => { let result;
		try { result = (() => {` + strings.ReplaceAll(script, "</", `<\/`) + `})(); } catch (e) { result = "the script failed: " + e; }
		document.documentElement.setAttribute("data-result", result); });</script>`
	if err := os.WriteFile(path, slices.Concat(page, []byte(probe)), 0o600); err != nil {
		tb.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium refuses to start as root with its sandbox.
		args = append(args, "--no-sandbox")
	}
	var messages bytes.Buffer
	browser := exec.CommandContext(tb.Context(), names[i], append(args, "file://"+path)...)
	browser.Stderr = &messages
	dom, err := browser.Output()
	result := regexp.MustCompile(`<html[^>]* data-result="([^"]*)"`).FindSubmatch(dom)
	if err != nil || result == nil {
		tb.Fatalf("Chromium gave no result: %v\n%s", err, &messages)
	}
	return html.UnescapeString(string(result[1]))
}
