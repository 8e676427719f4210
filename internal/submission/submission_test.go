package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const roomy = 1 << 20

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func saved(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	must(tb, os.WriteFile(path, data, 0o600))
	return path
}

type member struct {
	tar.Header
	text string
}

func tarOf(tb testing.TB, members ...member) []byte {
	tb.Helper()
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, m := range members {
		m.Size = int64(len(m.text))
		must(tb, w.WriteHeader(&m.Header))
		_, err := w.Write([]byte(m.text))
		must(tb, err)
	}
	must(tb, w.Close())
	return data.Bytes()
}

func file(name, text string) member { return member{tar.Header{Name: name, Mode: 0o644}, text} }

func link(kind byte, name, target string) member {
	return member{Header: tar.Header{Name: name, Typeflag: kind, Linkname: target}}
}

func zipOf(tb testing.TB, mode fs.FileMode, names ...string) []byte {
	tb.Helper()
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range names {
		h := &zip.FileHeader{Name: name}
		if mode != 0 {
			h.SetMode(mode)
		}
		content, err := w.CreateHeader(h)
		must(tb, err)
		_, err = content.Write([]byte("text"))
		must(tb, err)
	}
	must(tb, w.Close())
	return data.Bytes()
}

func TestEveryFormatGivesTheSameFiles(t *testing.T) {
	dir := t.TempDir()
	script := `mkdir -p ada/src ada/.git ada/marks && echo 'int x;' > ada/src/a.c && echo run > ada/run && chmod +x ada/run &&
		ln -s src/a.c ada/link && echo secret > ada/.git/config && mkfifo ada/pipe`
	shell := func(script string) error {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = dir
		return cmd.Run()
	}
	must(t, shell(script))
	want, err := Open(filepath.Join(dir, "ada"), "", roomy).Hash(t.Context())
	must(t, err)
	for _, name := range []string{"ada", "ada.tar", "ada.tar.gz", "ada.tgz", "ada.tar.bz2", "ada.tar.xz", "ada.tar.zst"} {
		t.Run(name, func(t *testing.T) {
			if name != "ada" && shell("tar -caf "+name+" ada") != nil {
				t.Skip("this machine's tar cannot write the format")
			}
			folder, err := Open(filepath.Join(dir, name), "", roomy).CopyTo(t.Context(), t.TempDir())
			must(t, err)
			if got, err := Open(folder, "", roomy).Hash(t.Context()); got != want {
				t.Errorf("the copy has the hash %s, and the folder has %s: %v", got, want, err)
			}
			if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
				t.Error(".git was copied")
			}
		})
	}
	must(t, shell("echo result > ada/marks/marks.csv"))
	if got, _ := Open(filepath.Join(dir, "ada"), filepath.Join(dir, "ada/marks"), roomy).Hash(t.Context()); got != want {
		t.Error("the output folder changed the hash")
	}
	must(t, shell("rm -r ada/marks; chmod -x ada/run"))
	if got, _ := Open(filepath.Join(dir, "ada"), "", roomy).Hash(t.Context()); got == want {
		t.Error("the right to run a file did not change the hash")
	}
}

func TestZipFilesFromOtherSystems(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		runs bool
	}{
		"Windows": {zipOf(t, 0, `ada\run`), true},
		"macOS":   {zipOf(t, 0o644, "ada/run", "__MACOSX/ada/._run"), false},
		"Linux":   {zipOf(t, 0o755, "run"), true},
	} {
		folder, err := Open(saved(t, "ADA.ZIP", c.data), "", roomy).CopyTo(t.Context(), t.TempDir())
		must(t, err)
		if info, err := os.Stat(filepath.Join(folder, "run")); err != nil || (info.Mode()&0o100 != 0) != c.runs {
			t.Errorf("%s: the program is %v: %v", name, info, err)
		}
	}
}

func TestNothingLeavesTheCopy(t *testing.T) {
	outside := t.TempDir()
	secret := filepath.Join(outside, "secret")
	must(t, os.WriteFile(secret, []byte("kept"), 0o600))
	for name, c := range map[string]struct {
		members []member
		want    string
	}{
		"a name with dots":      {[]member{file("../x", "")}, "outside its folder"},
		"a full path":           {[]member{file(secret, "lost")}, "outside its folder"},
		"a file under a link":   {[]member{link(tar.TypeSymlink, "out", outside), file("out/secret", "lost")}, "cannot unpack"},
		"a hard link":           {[]member{link(tar.TypeLink, "x", secret)}, "cannot unpack"},
		"a file on a link":      {[]member{link(tar.TypeSymlink, "x", secret), file("x", "lost")}, ""},
		"too many bytes":        {[]member{file("a", strings.Repeat("x", roomy/2)), file("b", strings.Repeat("x", roomy/2+1))}, "more than 1 MiB"},
		"too many bytes in git": {[]member{file(".git/a", strings.Repeat("x", roomy+1))}, "more than 1 MiB"},
	} {
		_, err := Open(saved(t, "x.tar", tarOf(t, c.members...)), "", roomy).CopyTo(t.Context(), t.TempDir())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: the error is %v, want %q", name, err, c.want)
		}
		if text, _ := os.ReadFile(secret); string(text) != "kept" {
			t.Fatalf("%s: a file outside the copy now holds %q", name, text)
		}
	}
}

func TestANamedPipeIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ada.zip")
	must(t, syscall.Mkfifo(path, 0o600))
	if _, err := Open(path, "", roomy).Hash(t.Context()); err == nil || !strings.Contains(err.Error(), "is not a file") {
		t.Errorf("the error is %v", err)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(tarOf(f, file("a/b", "text"), link(tar.TypeSymlink, "c", ".."), link(tar.TypeLink, "d", "a/b")), false)
	f.Add(zipOf(f, 0o755, "a/b", "c"), true)
	f.Fuzz(func(t *testing.T, data []byte, zipped bool) {
		parent := t.TempDir()
		folder := filepath.Join(parent, "copy")
		must(t, os.Mkdir(folder, 0o700))
		_, _ = Open(saved(t, map[bool]string{false: "x.tar", true: "x.zip"}[zipped], data), "", roomy).CopyTo(t.Context(), folder)
		if entries, _ := os.ReadDir(parent); len(entries) != 1 {
			t.Errorf("the copy's parent holds %v", entries)
		}
	})
}
