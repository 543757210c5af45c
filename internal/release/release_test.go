package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func unpack(t *testing.T, archive []byte) (files []file) {
	t.Helper()
	add := func(name string, mode os.FileMode, content io.Reader) {
		data, err := io.ReadAll(content)
		testkit.Must(t, err)
		files = append(files, file{name, data, mode&0o111 != 0})
	}
	if bytes.HasPrefix(archive, []byte("PK")) {
		reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		testkit.Must(t, err)
		for _, entry := range reader.File {
			content, err := entry.Open()
			testkit.Must(t, err)
			add(entry.Name, entry.Mode(), content)
		}
		return files
	}
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	testkit.Must(t, err)
	for reader := tar.NewReader(plain); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		testkit.Must(t, err)
		add(header.Name, header.FileInfo().Mode(), reader)
	}
}

func TestBothFormatsKeepNamesContentsAndModes(t *testing.T) {
	files := []file{{"a/run", []byte("x"), true}, {"a/docs/b.md", []byte("y"), false}}
	for _, pack := range []func([]file) ([]byte, error){zipped, tarred} {
		archive, err := pack(files)
		testkit.Must(t, err)
		if got := unpack(t, archive); !reflect.DeepEqual(got, files) {
			t.Errorf("got %v", got)
		}
	}
}

func TestHostsArchiveIsWholeReproducibleAndRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	build := func() (dir, sums string) {
		r := release{Version: "v1.2.3", Out: t.TempDir(), Targets: []string{runtime.GOOS + "/" + runtime.GOARCH}}
		testkit.Must(t, r.write())
		listed, err := os.ReadFile(filepath.Join(r.Out, "SHA256SUMS"))
		testkit.Must(t, err)
		return r.Out, string(listed)
	}
	dir, sums := build()
	if _, again := build(); again != sums {
		t.Errorf("one build gave %s and the next %s", sums, again)
	}
	sum, name, _ := strings.Cut(strings.TrimSpace(sums), "  ")
	archive, err := os.ReadFile(filepath.Join(dir, name))
	testkit.Must(t, err)
	if fmt.Sprintf("%x", sha256.Sum256(archive)) != sum {
		t.Errorf("the checksum of %s is wrong", name)
	}

	contents, program := map[string]string{}, ""
	for _, f := range unpack(t, archive) {
		_, inFolder, _ := strings.Cut(f.name, "/")
		contents[inFolder] = string(f.data)
		if f.executable {
			program = filepath.Join(dir, inFolder)
			testkit.Must(t, os.WriteFile(program, f.data, f.mode()))
		}
	}
	for _, paper := range []string{"LICENSE", "README.md", "CHANGELOG.md", "docs/hosting.md", "docs/battlesync.service"} {
		if contents[paper] == "" {
			t.Errorf("%s is missing", paper)
		}
	}
	linked, err := buildinfo.ReadFile(program)
	testkit.Must(t, err)
	owners := []string{"Go"}
	for _, module := range linked.Deps {
		owners = append(owners, module.Path+" "+module.Version)
	}
	for _, owner := range owners {
		if !strings.Contains(contents["NOTICES.txt"], "==== "+owner+": ") {
			t.Errorf("there is no notice of %s", owner)
		}
	}
	if strings.Contains(contents[filepath.Base(program)], filepath.ToSlash(testkit.RepositoryFile("cmd/battlesync"))) {
		t.Error("the program holds the path of the clone")
	}
	if said, err := output(t.TempDir(), nil, program, "version"); err != nil || !strings.HasPrefix(said, "battlesync v1.2.3 ") {
		t.Errorf("version says %q, %v", said, err)
	}
}

func TestBadVersionAndMissingLicenceAreRefused(t *testing.T) {
	if err := (release{Version: "1 -X y", Out: t.TempDir()}).write(); err == nil || !strings.Contains(err.Error(), "as in v1.0.0") {
		t.Errorf("got %v", err)
	}
	dir := t.TempDir()
	if err := (linkedPackage{Dir: dir, Root: dir}).gather(map[string][]byte{}); err == nil || !strings.Contains(err.Error(), "no licence") {
		t.Errorf("got %v", err)
	}
}
